"""Find a corner, or a stretch of street between two others, on a map."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from rendezvous.index.area_index import AreaIndex
from rendezvous.index.referents import Referents
from rendezvous.link.frames.proposal import FIT_POWER, FramePoint, Proposal
from rendezvous.link.frames.slots import SaidStreet, StreetSlots
from rendezvous.link.mentions import Kind, Mention
from rendezvous.text.concepts import Span
from rendezvous.text.frames.corner import Corner, Segment

CORNER_SPREAD_M, RANGE_SPREAD_M = 30, 160
# Streets that share no node may still meet: one passes over the other, or stops at its service road.
TOUCHING_M, TOUCHING_TRUST, TOUCHING_WEIGHT = 45, 0.92, 0.05
# Farther apart than that, their nearest approach is only a guess. Parallel streets have none.
APPROACHING_M, APPROACHING_TRUST, PARALLEL = 250, 0.4, 0.9
# Two names that fit this badly, between them, may meet by chance.
SURE_FIT, LOOSE_TRUST = 0.3, 0.75
UNSTATED_FIT = 0.6
SHORTEST_SEGMENT_M, LONGEST_SEGMENT_M = 25, 3000
# An address that is given by its block is more often near the middle than near an end.
SEGMENT_SPREAD = 0.4


def crossings(said: SaidStreet, other_said: SaidStreet, index: AreaIndex) -> list[FramePoint]:
    """Where two streets meet, or else nearly do."""
    one, other = said.fits, other_said.fits
    if not one.roads or not other.roads:
        return []
    found = index.gazetteer.crossing_rows(one.roads, other.roads)
    points = [
        FramePoint(
            index.area.at.item(row),
            CORNER_SPREAD_M,
            "corner",
            fit**FIT_POWER,
            1 if fit > SURE_FIT else LOOSE_TRUST,
            row,
        )
        for row, fit in found.items()
    ]
    best_fit = max(one.roads.values()) * max(other.roads.values())
    if max(found.values(), default=0) < best_fit * SURE_FIT * 2:
        points += _approach(one.best_roads, other.best_roads, best_fit**FIT_POWER, index)
    return points


def _approach(
    rows: tuple[int, ...], others: tuple[int, ...], weight: float, index: AreaIndex
) -> Iterator[FramePoint]:
    if not (others := tuple(row for row in others if row not in rows)):
        return
    if found := index.shapes(rows).approach(index.shapes(others), APPROACHING_M, PARALLEL):
        at, gap_m = found
        is_touching = gap_m <= TOUCHING_M
        weight *= TOUCHING_WEIGHT if is_touching else TOUCHING_WEIGHT**3
        yield FramePoint(
            at,
            CORNER_SPREAD_M + gap_m / 2,
            "corner",
            weight,
            TOUCHING_TRUST if is_touching else APPROACHING_TRUST,
        )


def _stands_alone(said: SaidStreet, slots: StreetSlots) -> bool:
    """With only a comma to say that it is a street, "Central Park" is not Central Park West."""
    text, kinds = slots.text, slots.index.gazetteer.classes.category_words
    last = text.tokens[said.span.stop - 1]
    after = text.word(said.span.stop)
    runs_on = (
        not text.pauses_at(said.span.stop)
        and len(after) > 2
        and text.tokens[said.span.stop].bearing_deg is None
    )
    if (
        runs_on
        and not said.name.type
        and after not in text.say.function_word
        and after not in text.say.filler
        and after not in text.say.loose_joiner
    ):
        return False
    return said.fit > UNSTATED_FIT and (bool(said.name.type) or last.key not in kinds or said.fit == 1)


def propose_corner(frame: Corner, slots: StreetSlots) -> Proposal | None:
    if not (one := slots.street(frame.one, "last")) or not (other := slots.street(frame.other, "first")):
        return None
    if not frame.is_stated and not (_stands_alone(one, slots) and _stands_alone(other, slots)):
        return None
    span, points = Span(one.span.first, other.span.stop), crossings(one, other, slots.index)
    best = max(points, key=lambda point: point.weight, default=None)
    failure = "no_corner" if best is None or best.trust <= APPROACHING_TRUST else None
    is_listed = (
        one.name.type
        and other.name.type
        and slots.text.pauses_at(one.span.first)
        and slots.text.pauses_at(span.stop)
    )
    # "E 60-66th St and Madison" is a stretch, of which this is one end.
    if any(
        slots.text.tokens[said.span.first].gap == "-" and slots.text.tokens[said.span.first - 1].number
        for said in (one, other)
    ):
        points = [replace(point, spread_m=RANGE_SPREAD_M) for point in points]
    # Speech has no capitals to make a name firm.
    is_firm = other.is_firm or (slots.text.is_call and bool(one.name.type) and other.fit > UNSTATED_FIT)
    if failure and not ((frame.is_stated or is_listed) and one.is_firm and is_firm):
        return None
    mention = Mention(Kind.INTERSECTION, *span)
    if best and best.row >= 0:
        qualities = {
            p.row: p.weight ** (1 / FIT_POWER) for p in points if p.row >= 0 and p.weight > best.weight / 100
        }
        mention = Mention(
            Kind.INTERSECTION, *span, Referents.from_qualities(qualities), fit=max(qualities.values())
        )
    elif best and not failure:
        mention = Mention(Kind.INTERSECTION, *span, position=best.at, fit=best.trust)
    return Proposal(frozenset(span.indices), mention, points, (one.mention, other.mention), failure)


def propose_segment(frame: Segment, slots: StreetSlots) -> Proposal | None:
    is_street_first = frame.street.first < frame.one.first
    street = slots.street(frame.street, "last" if is_street_first else "first")
    one, other = slots.street(frame.one, "both"), slots.street(frame.other, "first")
    if not (street and one and other):
        return None
    points = []
    for a, b in product(*(crossings(street, end, slots.index) for end in (one, other))):
        if SHORTEST_SEGMENT_M < (length_m := abs(a.at - b.at)) < LONGEST_SEGMENT_M:
            at, road = slots.index.shapes(street.best_roads).nearest((a.at + b.at) / 2)
            spread_m = max(CORNER_SPREAD_M, SEGMENT_SPREAD * length_m)
            # Of two stretches between streets of these names, the shorter is meant.
            weight = a.weight * b.weight / length_m**2
            trust = max(a.trust * b.trust, APPROACHING_TRUST)
            points.append(FramePoint(at, spread_m, "block", weight, trust, street=road))
    if not points:
        return None
    span = Span(min(street.span.first, one.span.first - 1), max(street.span.stop, other.span.stop))
    say, words = slots.text.say, slots.text.words
    first = say.between.before(words, say.definite_article.before(words, one.span.first))
    parts = street.mention, one.mention, other.mention
    return Proposal(
        frozenset(range(min(span.first, first), span.stop)), Mention(Kind.STREET, *span), points, parts
    )
