"""A statement: a text that its frames account for, so that the network need not read it."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import dataclass, replace

from rendezvous.geo import heading
from rendezvous.index.area_index import AreaIndex
from rendezvous.link.frames.proposal import FramePoint, Proposal
from rendezvous.link.mentions import NEARLY_WHOLE, Kind, Mention
from rendezvous.text.concepts import Span
from rendezvous.text.frames.address import unit_tokens
from rendezvous.text.parse import Parse
from rendezvous.text.speech.chatter import is_telling

# Two frames agree when their points are this near, beyond their spreads. One in so many is mistaken.
AGREEING_M, MISTAKEN = 60, 0.03
# A place that is named beside a frame is the goal if it is this near it, and no larger than this.
NAMED_M, LARGEST_GOAL_M = 110, 70
# A kind of place this near a frame may be the goal, and the network must choose.
CATEGORY_M = 100
# The weight, beside the frame's, of a place that is named first, has few namesakes, and is far from the
# frame.
DISSENT, FEW = 0.4, 2
# How far a corner or a side is from the middle of the street.
CORNER_M, SIDE_M = 14, 9
LONGEST_CODE = 2
SHORTEST_TOWN, LONGEST_TOWN = 4, 2


@dataclass(frozen=True)
class Statement:
    points: list[FramePoint]
    mentions: list[Mention]
    """Those that the points rest on."""
    unread: int = 0
    """How many words say something that was not used."""
    failure: tuple[str, Span] | None = None
    """Why the points are only guesses, and the words in question."""
    has_start: bool = False
    """Whether the points are already weighed by the start."""


def read_statement(
    parse: Parse, proposals: list[Proposal], mentions: list[Mention], skipped: Set[int], index: AreaIndex
) -> Statement | None:
    """None unless the goal is at the frames' points, and not some way from them."""
    if not proposals:
        return None
    covered = frozenset().union(*(proposal.covered for proposal in proposals))
    sides = [
        side for side in parse.sides if covered.isdisjoint(side.span.indices) or len(side.span.indices) > 1
    ]
    used = covered.union(skipped, unit_tokens(parse.phrasing), *(side.span.indices for side in sides))
    rest = [position for position in range(len(parse.phrasing.tokens)) if position not in used]
    if is_displaced(parse, rest):
        return None
    found = [proposal for proposal in proposals if not proposal.failure]
    points = _agreed(found or proposals)
    if bearings := [side.bearing_deg for side in sides if side.bearing_deg is not None]:
        points = [_on_side(point, bearings[0], index) for point in points]
    unread = [position for position in rest if _says_something(parse, position)]
    others = [m for m in mentions if m.is_landmark and not m.is_rival and set(m.span.indices) <= set(rest)]
    others = [mention for mention in others if not set(mention.span.indices).isdisjoint(unread)]
    if any(_may_be_goal(mention, parse, points, min(covered), index) for mention in others):
        return None
    own = [one for p in found or proposals for one in ((p.mention,) if p.mention.is_landmark else p.parts)]
    if not found:
        # A landmark may yet place a text whose frame the map refutes.
        is_saved = any(mention.kind != Kind.STREET and mention.is_whole_name for mention in others)
        failure = proposals[0].failure or "", proposals[0].mention.span
        return None if is_saved else Statement(points, own, len(unread), failure)
    for name in others:
        if (
            name.kind == Kind.NAME
            and name.fit > 0.5
            and (named := _with_name(points, name, min(covered), index))
        ):
            points, unread = named, [position for position in unread if position not in name.span.indices]
            own.append(name)
    town = _unknown_town(parse, unread, mentions, max(covered))
    return Statement(points, own, len(unread), ("unknown_area", town) if town else None)


def is_displaced(parse: Parse, rest: list[int]) -> bool:
    text = parse.phrasing
    harmless = {index for span in text.say.no_displacement.find(text.words) for index in span.indices}
    if text.is_call:
        # "After he fell" and "from the fall" lead to no place.
        articles, left = text.say.definite_article, {*rest, len(text.words)}
        following = {index: articles.after(text.words, index + 1) for index in rest}
        harmless |= {
            index
            for index, at in following.items()
            if text.pauses_at(at) or (at in left and not is_telling(text.tokens[at], text.language))
        }
    return any(
        index in text.measured
        or text.tokens[index].point
        or (text.words[index] in text.say.displacement and index not in harmless)
        or (text.tokens[index].bearing_deg is not None and text.word(index + 1) in text.say.origin_cue)
        for index in rest
    )


def _says_something(parse: Parse, index: int) -> bool:
    """Codes do not: "PH177", "- A, C, E", "FS"."""
    text = parse.phrasing
    token = text.tokens[index]
    is_code = len(token.folded) <= LONGEST_CODE or token.is_count
    return not (is_code or token.word in text.say.function_word or token.word in text.say.filler)


def _agreed(proposals: list[Proposal]) -> list[FramePoint]:
    """The points of several frames, each weighed by the others' support. The more exact counts for more."""
    proposals = [proposal for proposal in proposals if proposal.points]
    if len(proposals) == 1:
        return proposals[0].points
    totals = [sum(point.weight for point in proposal.points) for proposal in proposals]
    pooled = []
    for proposal, own_total in zip(proposals, totals, strict=True):
        for point in proposal.points:
            weight, doubt = point.weight / own_total * point.trust / point.spread_m**2, 1 - point.trust
            for other, total in zip(proposals, totals, strict=True):
                if other is not proposal:
                    reach_m = AGREEING_M + point.spread_m
                    near = [one for one in other.points if abs(one.at - point.at) < reach_m + one.spread_m]
                    support = sum(one.weight * one.trust for one in near) / total
                    weight, doubt = weight * (MISTAKEN + support), doubt * (1 - support)
            pooled.append(replace(point, weight=weight, trust=1 - doubt))
    return pooled


def _on_side(point: FramePoint, bearing_deg: float, index: AreaIndex) -> FramePoint:
    """A named corner of a crossing, or a named side of a street. Both go by the street grid."""
    if point.precision == "address" or (point.precision == "point" and point.street < 0):
        return point
    turn, _ = index.grid_at(point.at)
    metres = CORNER_M if bearing_deg % 90 else SIDE_M
    return replace(point, at=point.at + metres * heading(bearing_deg) * turn)


def _nearest(mention: Mention, point: FramePoint, index: AreaIndex) -> tuple[int, float]:
    assert mention.referents is not None
    row = index.footprint(mention.referents).best(1, point.at)[0]
    return row, abs(index.area.at.item(row) - point.at)


def _may_be_goal(
    mention: Mention, parse: Parse, points: list[FramePoint], first: int, index: AreaIndex
) -> bool:
    """ "The cafe at A and B" is a cafe, if there is one."""
    is_subject = (
        mention.first < first or not parse.phrasing.text[parse.phrasing.tokens[mention.first].start].isupper()
    )
    if mention.kind != Kind.CATEGORY or not is_subject:
        return False
    return any(_nearest(mention, point, index)[1] < CATEGORY_M for point in points)


def _with_name(points: list[FramePoint], name: Mention, first: int, index: AreaIndex) -> list[FramePoint]:
    """The points as a name beside the frame changes them; none if it has no bearing on them."""
    assert name.referents is not None
    area, changed = index.area, []
    for point in points:
        row, apart_m = _nearest(name, point, index)
        size_m = area.sites["size_m"].item(row)
        if apart_m > NAMED_M + size_m + point.spread_m / 2:
            changed.append(replace(point, weight=point.weight * MISTAKEN))
        elif name.first < first and size_m < LARGEST_GOAL_M:
            changed.append(FramePoint(area.at.item(row), max(size_m, 20), "place", point.weight, row=row))
        else:
            changed.append(replace(point, trust=point.trust**0.5))
    if any(new.weight == old.weight for new, old in zip(changed, points, strict=True)):
        return changed
    rows = name.referents.rows[name.referents.quality >= NEARLY_WHOLE].tolist()
    if name.first < first and name.is_whole_name and name.length > 1 and 0 < len(rows) <= FEW:
        weight = DISSENT * sum(point.weight for point in points) / len(rows)
        return [*points, *(FramePoint(area.at.item(row), 20, "place", weight, row=row) for row in rows)]
    return []


def _unknown_town(parse: Parse, unread: list[int], mentions: list[Mention], last: int) -> Span | None:
    """A strange name after a comma may be a town that is too small for the world list."""
    text = parse.phrasing
    for mention in mentions:
        tokens = text.tokens[mention.first : mention.stop]
        if mention.kind == Kind.UNMATCHED and mention.first > last and mention.first in unread:
            is_apart = text.pauses_at(mention.stop) and text.text[: tokens[0].start].rstrip().endswith(",")
            is_strange = all(
                len(t.word) >= SHORTEST_TOWN and t.word not in text.language.common_words for t in tokens
            )
            if is_apart and is_strange and len(tokens) <= LONGEST_TOWN:
                return mention.span
    return None
