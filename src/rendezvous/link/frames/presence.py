"""Where a speaker stands who names what is around them, given a rough position.

Every place that is named, and lies in reach, is a candidate. It is weighed by the start's likelihood there,
and by how near the other things that are named stand. Against them all stands the chance that the speaker is
by things that the map lacks, which is the greater the commoner they are and the rougher the start is.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from rendezvous.geo import Array
from rendezvous.index.area_index import AreaIndex
from rendezvous.index.referents import Referents
from rendezvous.link.frames.proposal import FramePoint
from rendezvous.link.mentions import NEARLY_WHOLE, Kind, Mention
from rendezvous.link.reading import Reading
from rendezvous.link.start_fix import STANDING_M, StartFix
from rendezvous.link.statement import Statement, is_displaced
from rendezvous.text.frames.presence import Presence

# How near the speaker a thing is that is beside them, that they see, or that they are on.
BESIDE_M, SEEN_M, ON_STREET_M = 60, 90, 35
# The share of places that a map lacks, and the radius within which their namesakes tell how common they are.
UNMAPPED, NEIGHBOURHOOD_M = 0.2, 1500
# The likelihood of a phrase where nothing fits it: a sure name, a kind of place, and doubtful words.
STRAY_NAME, STRAY_KIND, STRAY_WORDS = 0.0005, 0.02, 0.2
SOLE_STRAY, QUALITY_POWER = 0.01, 3
# A place of a larger radius is ground to stand on, as a street is.
GROUND_M = 100
CANDIDATES_EACH, REFERENTS_EACH, START_SAMPLES = 32, 96, 64
PLACE_SPREAD_M, CORNER_SPREAD_M, SEEN_SPREAD_M = 20, 30, 50
# The start itself is the guess when nothing that is named is near it, and is never more than a guess.
START_TRUST = 0.6


@dataclass(frozen=True, eq=False)
class _Sign:
    """A phrase as evidence. `rows` are its referents that are nearest the start, the likeliest first."""

    mention: Mention
    rows: Array
    quality: Array
    reach_m: float
    stray: float
    """Its likelihood where none of them is near."""
    unmapped: float
    """The part of that which is the chance of one that the map lacks."""

    def is_ground(self, index: AreaIndex) -> bool:
        is_large = index.area.sites["size_m"].item(self.rows.item(0)) > GROUND_M
        return self.mention.kind == Kind.STREET or (self.mention.kind == Kind.NAME and is_large)

    def likelihood(self, at: Array, index: AreaIndex) -> Array:
        best = np.zeros(len(at))
        levels = self.quality.round(1)
        for level in np.unique(levels):
            rows = tuple(sorted(self.rows[levels == level].tolist()))
            apart = index.shapes(rows).distance_m(at) / self.reach_m
            best = np.maximum(best, level**QUALITY_POWER / (1 + apart**6))
        return best + self.stray


def with_start(reading: Reading, fix: StartFix, index: AreaIndex) -> Reading:
    """The reading with the statement that its landmarks and the start make together, if they make one."""
    presence, route = reading.parse.presence, reading.parse.route
    if presence and not presence.is_stated and route and route.steps and not route.is_loose:
        # Directions lead away from the start, so their end is not kept within its accuracy.
        return replace(reading, parse=replace(reading.parse, presence=None))
    if (stated := reading.statement) and stated.failure and not stated.points and reading.text.is_call:
        return replace(reading, statement=replace(stated, points=_on_streets(stated.mentions, fix, index)))
    if reading.statement or not reading.text.is_brief or reading.quantities:
        return reading
    if fix.accuracy_m is None and not reading.text.is_call and reading.of_kind(Kind.DIRECTION):
        # Nearness alone is weighed here. The network also reads "on its west side" and "move north".
        return reading
    statement = None
    if presence and (presence.is_stated or fix.accuracy_m is not None):
        statement = _surrounded(reading, presence, fix, index)
    if fix.accuracy_m is not None and not statement:
        statement = _nearest(reading, fix, index)
    return replace(reading, statement=statement) if statement else reading


def _on_streets(mentions: list[Mention], fix: StartFix, index: AreaIndex) -> list[FramePoint]:
    """The guesses when only the streets are found: where those in reach pass the start."""
    streets = [one.referents for one in mentions if one.kind == Kind.STREET and one.is_landmark]
    feet = [index.shapes(tuple(one.rows.tolist())).foot(fix.at)[0] for one in streets if one]
    return [
        FramePoint(at, fix.reach_m, "street", 1, START_TRUST) for at in feet if abs(at - fix.at) < fix.reach_m
    ]


def _nearest(reading: Reading, fix: StartFix, index: AreaIndex) -> Statement | None:
    """ "The nearest bank" is each bank as often as it is the nearest to where the start may truly be."""
    mentions = [one for one in reading.mentions if not one.is_rival]
    if len(mentions) != 1 or not mentions[0].is_landmark or not (referents := mentions[0].referents):
        return None
    is_asked = reading.parse.presence or not reading.text.say.nearest.isdisjoint(reading.text.words)
    rows = referents.rows[referents.quality >= NEARLY_WHOLE * referents.quality.max()]
    if not is_asked or mentions[0].kind == Kind.STREET or len(rows) < 2 or reading.constraints:
        return None
    if mentions[0].fit < NEARLY_WHOLE:
        return None
    nearest = np.abs(fix.samples(START_SAMPLES)[:, None] - index.area.at[rows]).argmin(axis=1)
    found, counts = np.unique(rows[nearest], return_counts=True)
    points = [_place(row, count, index) for row, count in zip(found.tolist(), counts.tolist(), strict=True)]
    return Statement(points, mentions, has_start=True)


def _place(row: int, weight: float, index: AreaIndex) -> FramePoint:
    spread_m = PLACE_SPREAD_M + index.area.sites["size_m"].item(row)
    return FramePoint(index.area.at.item(row), spread_m, "place", weight, row=row)


def _surrounded(reading: Reading, presence: Presence, fix: StartFix, index: AreaIndex) -> Statement | None:
    named = [one for one in reading.mentions if one.is_landmark and one.referents and not one.is_rival]
    taken = reading.skipped.union(*(one.span.indices for one in named))
    if is_displaced(reading.parse, [at for at in range(len(reading.text.tokens)) if at not in taken]):
        return None
    phrases = [_with_namesakes(one, reading) for one in named if one.kind != Kind.INTERSECTION]
    signs = [_sign(one, presence, fix, index) for one in phrases]
    spots = [sign for sign in signs if sign.mention.kind != Kind.STREET]
    corners = [_sign(one, presence, fix, index) for one in named if one.kind == Kind.INTERSECTION]
    if not spots or not _is_plain_enough(reading, spots, fix):
        return None
    points = [point for sign in (*spots, *corners) for point in _candidates(sign, spots, index)]
    at, sizes = np.array([one.at for one in points]), np.array([one.spread_m for one in points])
    apart_m = np.maximum(np.abs(at - fix.at) - (sizes - PLACE_SPREAD_M), 0)
    if not presence.is_stated and apart_m.min() > fix.reach_m:
        return None
    weights = fix.density(apart_m) * np.pi * BESIDE_M**2 * [point.weight for point in points]
    for sign in signs:
        weights *= sign.likelihood(at, index)
    # A street or a park is mapped, and takes up a known share of the start's circle.
    samples = fix.samples(START_SAMPLES)
    ground = [sign for sign in signs if sign.is_ground(index) and len(signs) > 1]
    unmapped = float(np.prod([sign.stray for sign in signs if sign not in ground]))
    if len(signs) == 1:
        # The one thing that is named is no stray word.
        unmapped = signs[0].unmapped + SOLE_STRAY * unmapped
    if ground:
        unmapped *= float(np.prod([sign.likelihood(samples, index) for sign in ground], axis=0).mean())
    if len(signs) == 1 and not _may_have_namesakes(signs[0], reading):
        unmapped = 0
    points = [replace(one, weight=weight) for one, weight in zip(points, weights.tolist(), strict=True)]
    guesses = _on_streets(phrases, fix, index) or [FramePoint(fix.at, fix.reach_m, "point", 1, START_TRUST)]
    failure = ("not_by_start", spots[0].mention.span) if unmapped > weights.sum() else None
    # Beside places that fit, the start is a doubt about them and no alternative to them.
    is_doubt = not failure and guesses[0].precision == "point"
    points.append(replace(guesses[0], weight=unmapped, trust=0 if is_doubt else START_TRUST))
    unknown = sum(not one.is_rival for one in reading.of_kind(Kind.UNMATCHED))
    return Statement(points, phrases, unknown, failure, has_start=True)


def _with_namesakes(mention: Mention, reading: Reading) -> Mention:
    """ "A Subway" is a station or a sandwich shop, whichever is there."""
    qualities: dict[int, float] = {}
    for one in reading.of_kind(Kind.NAME) if mention.kind == Kind.CATEGORY else ():
        if one.span == mention.span and one.fit == 1 and one.referents and mention.referents:
            qualities |= dict(mention.referents.items()) | dict(one.referents.items())
    return replace(mention, referents=Referents.from_qualities(qualities)) if qualities else mention


def _is_plain_enough(reading: Reading, spots: list[_Sign], fix: StartFix) -> bool:
    """Whether the start has something to choose between, and the text has no name that may be the point."""
    if any(one.fit >= NEARLY_WHOLE or not reading.text.is_call for one in reading.of_kind(Kind.UNMATCHED)):
        return False
    is_sure = any(sign.mention.fit >= NEARLY_WHOLE for sign in spots)
    if fix.accuracy_m is None:
        return is_sure and len(spots[0].rows) > 1
    return is_sure or reading.text.is_call


def _may_have_namesakes(sign: _Sign, reading: Reading) -> bool:
    is_one_of_many = reading.text.word(sign.mention.first - 1) in reading.text.say.indefinite_article
    return is_one_of_many or not sign.mention.is_whole_name or (sign.quality >= NEARLY_WHOLE).sum() > 1


def _sign(mention: Mention, presence: Presence, fix: StartFix, index: AreaIndex) -> _Sign:
    assert mention.referents is not None
    rows, quality = mention.referents.rows, mention.referents.quality / mention.referents.quality.max()
    apart_m = np.maximum(np.abs(index.area.at[rows] - fix.at) - index.area.sites["size_m"][rows], 0)
    kept = np.argsort(-fix.density(apart_m) * quality**QUALITY_POWER + apart_m * 1e-20)[:REFERENTS_EACH]
    if mention.kind == Kind.STREET:
        reach_m, common = ON_STREET_M, 0.0
    else:
        reach_m = SEEN_M if any(map(mention.is_within, presence.seen)) else BESIDE_M
        around_m = max(NEIGHBOURHOOD_M, fix.reach_m)
        # A map that has none around may lack the only one.
        count = max(float((quality[apart_m < around_m] ** QUALITY_POWER).sum()), 1)
        common = count * (reach_m / around_m) ** 2
    is_doubtful = mention.is_plain and mention.fit < NEARLY_WHOLE
    stray = STRAY_KIND if mention.kind == Kind.CATEGORY else STRAY_WORDS if is_doubtful else STRAY_NAME
    return _Sign(
        mention, rows[kept], quality[kept], reach_m, min(stray + UNMAPPED * common, 1), UNMAPPED * common
    )


def _candidates(sign: _Sign, spots: list[_Sign], index: AreaIndex) -> list[FramePoint]:
    """The first place that is named is where the speaker is. The others stand in, if the map lacks it."""
    is_seen = sign.reach_m == SEEN_M
    rows = sign.rows[: CANDIDATES_EACH if len(spots) == 1 else REFERENTS_EACH].tolist()
    if sign.mention.kind == Kind.INTERSECTION:
        return [FramePoint(index.area.at.item(row), CORNER_SPREAD_M, "corner", 0.3, row=row) for row in rows]
    points = [_place(row, 1 if sign is spots[0] or is_seen else 0.3, index) for row in rows]
    return (
        [replace(one, spread_m=one.spread_m + SEEN_SPREAD_M - STANDING_M) for one in points]
        if is_seen
        else points
    )
