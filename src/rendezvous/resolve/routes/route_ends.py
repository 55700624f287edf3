"""Where a route ends, and how that meets what the network makes of the same text.

The network has read the same landmarks, so its probability only tempers the ends:

    end      = way x (unseen + AGREEMENT x the network's probability near the end)
    odds     = (prior + agreement) x how well the steps fit x the landmarks that only the network explains
    goal     = trust x ends + (1 - trust) x network,   where trust = odds / (1 + odds)
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rendezvous.geo import Array
from rendezvous.index.views import SiteView
from rendezvous.link.frames.proposal import FramePoint
from rendezvous.link.frames.route import RouteClue, link_route
from rendezvous.link.mentions import PINPOINTS, Kind, Mention
from rendezvous.resolve.choice import RIGHT_M
from rendezvous.resolve.query import Query
from rendezvous.resolve.routes.following import Ends, Follower, Walked
from rendezvous.resolve.routes.sightings import MISSED, RunPart, is_rare, seen_from
from rendezvous.text.concepts import Span
from rendezvous.text.frames.route import Bearing, Route

# The odds that the goal is where the steps lead: if the caller gives a heading, if the text gives its start,
# for other directions, and for a description with a few steps in it. Agreeing with the network adds the last.
HEADING_ODDS, START_ODDS, ODDS, LOOSE_ODDS, AGREED_ODDS = 100, 25, 2, 0.1, 60
# A route fits fully when its ends weigh one over this much.
FIT_SCALE = 20
# For each last landmark that the way misses and the network's answer is near.
RIVAL_KIND, RIVAL_NAME = 0.2, 0.08
# With no sure start: how much it costs to be vaguer than the network, and to disagree when it is sure.
VAGUENESS, DISSENT = 3, 0.8
# How much an end counts that the network has not seen.
UNSEEN, LOOSE_UNSEEN = 0.6, 0.02
# Each step allows generously for mistakes, and together they allow for more than people make.
SHARPENING = 1.4
SETTLED, SETTLED_WEIGHT = 0.85, 0.2
AGREEMENT, AGREEMENT_M = 2, 60
# Even a route that fits the map well is misread this often.
MISREAD = 0.02
# One that does not fit still gives a guess.
LEAST_TRUST = 0.1
# A leg that fits worse than this is not followed at all.
BROKEN_FIT = 0.03
# A description with more landmarks than this can do without its steps.
FEW_CLUES = 3
BORNE_OUT = 0.7
MOST_SAMPLES, MOST_ENDS, LEAST_END = 160, 10, 0.002
END_M, END_SPREAD_M, PLACE_SPREAD_M, GOAL_REACH_M = 22, 35, 20, 30
# A start that the text names this far from the caller's is a rival to it, with this weight.
SAME_START_M, OTHER_START, MOST_STARTS = 200, 0.3, 3
SIGHT_M = 60
# From the middle of a street: to a front, and to the farthest point that still stands for a shop on it.
FRONT_M, SET_BACK_M = 12, 34


class FollowedWay(NamedTuple):
    legs: tuple[Walked, ...]

    @property
    def line(self) -> list[complex]:
        points = [at for leg in self.legs for at in leg.run.between(leg.first_m, leg.last_m)]
        return [at for index, at in enumerate(points) if not index or abs(at - points[index - 1]) > 0.5]

    def sighting(self, clue: RouteClue) -> tuple[Mention, SiteView] | None:
        """What a clue's words stand for along the way, and where. Its distance is from the end of the leg."""
        run, first_m, last_m, _, _ = self.legs[clue.leg]
        stretch = RunPart(run.links, [begin_m - first_m for begin_m in (0, *run.ends_m[:-1])])
        reach_m = last_m - first_m + SIGHT_M * (4 if clue.bearing in (Bearing.TOWARD, Bearing.TOO_FAR) else 1)
        for sense in clue.senses:
            views = [view for view in seen_from(stretch, sense, clue.side) if view.along_m < reach_m]
            views += [
                SiteView(begin_m, 0, 1, link.road.street)
                for link, begin_m in zip(*stretch, strict=True)
                if link.road.street in sense.roads and begin_m < reach_m
            ]
            if views:
                views = [view._replace(along_m=view.along_m + first_m - last_m) for view in views]
                return sense.mention, max(views, key=lambda view: view.quality / (20 + abs(view.along_m)))
        return None


@dataclass(frozen=True)
class RouteEnds:
    clues: list[RouteClue]
    points: list[FramePoint]
    """Their weights add up to 1, or a little less."""
    ways: dict[complex, FollowedWay]
    """By the position of each point."""
    trust: float
    """The probability that the goal is at one of the ends."""
    broken: Span | None
    """The step at which directions could not be followed."""

    def nearness(self, at: Array) -> Array:
        """How much of the ends' weight is near each of some positions."""
        ends, weights = np.array([(point.at, point.weight) for point in self.points]).T
        return _near(at, ends, weights.real)


def _near(at: Array, others: Array, weights: Array) -> Array:
    return np.asarray(np.exp(-((np.abs(at[:, None] - others) / AGREEMENT_M) ** 2) / 2) @ weights)


def follow_route(query: Query) -> Stops | None:
    """None if the text has too little of a route, or there is nowhere to set out from."""
    route, has_heading = query.reading.parse.route, query.heading_deg is not None
    if not route or not (has_heading or (route.turns if route.is_loose else route.steps)):
        return None
    if not (starts := _starts(query)):
        return None
    clues = link_route(route, query.reading.mentions, query.index)
    found = Follower(query.index.walks, route, clues).follow(starts, query.heading_deg)
    return Stops(query, route, clues, found) if any(one.weights.any() for one in found) else None


class Stops:
    """The likeliest positions at which a route may stop, before the network has its say."""

    def __init__(self, query: Query, route: Route, clues: list[RouteClue], found: list[Ends]) -> None:
        self._query, self._route, self._clues, self._found = query, route, clues, found
        self._is_loose = route.is_loose and query.heading_deg is None
        columns = [
            (np.full(len(one.fits), number), one.along_m, one.weights, one.fits, one.run.at(one.along_m))
            for number, one in enumerate(found)
        ]
        joined = [np.concatenate(column) for column in zip(*columns, strict=True)]
        kept = np.argsort(-joined[2], kind="stable")[:MOST_SAMPLES]
        self._owner, self._along_m, self._weights, self._fits, self._at = (one[kept] for one in joined)

    def _way(self, sample: int) -> FollowedWay:
        stop, leg = self._found[self._owner.item(sample)], len(self._route.legs) - 1
        last = Walked(
            stop.run, stop.walker.offset_m, self._along_m.item(sample), leg, self._fits.item(sample)
        )
        return FollowedWay((*stop.walker.walked, last))

    def _missed(self, way: FollowedWay) -> list[RouteClue]:
        """The landmarks of the last leg that are not on a way."""
        last = len(self._route.legs) - 1
        return [clue for clue in self._clues if clue.leg == last and not way.sighting(clue)]

    def _start_error_m(self, way: FollowedWay) -> float:
        """A way is as far out as its start is, unless it comes to a street or a name that the text gives."""
        error_m = self._query.fix.accuracy_m if self._query.fix else None
        if not error_m or any(is_rare(clue.senses[0]) and way.sighting(clue) for clue in self._clues):
            return 0
        return error_m

    @property
    def is_settled(self) -> bool:
        """Whether plain directions lead so clearly to one spot that the network need not run."""
        if self._is_loose or not (self._route.has_start or self._query.heading_deg is not None):
            return False
        near = _sharpened(self._weights) @ (np.abs(self._at - self._at[0]) < RIGHT_M)
        if near < SETTLED or self._weights.sum() < SETTLED_WEIGHT:
            return False
        return self._query.heading_deg is not None or not self._missed(self._way(0))

    def ends(self, at: Array, probability: Array) -> RouteEnds:
        """`at` and `probability` are the network's candidates."""
        query, clues, is_loose = self._query, self._clues, self._is_loose
        nearby = _near(self._at, at, probability)
        weights = self._weights * ((LOOSE_UNSEEN if is_loose else UNSEEN) + AGREEMENT * nearby)
        points: list[FramePoint] = []
        ways: dict[complex, FollowedWay] = {}
        for sample, weight in _peaks(self._at, _sharpened(weights)):
            way = self._way(sample)
            point = _point(query, way, clues, self._at.item(sample), weight)
            points.append(replace(point, spread_m=math.hypot(point.spread_m, self._start_error_m(way))))
            ways.setdefault(points[-1].at, way)
        way, agreed = ways[points[0].at], float(weights @ nearby / weights.sum())
        prior = (
            HEADING_ODDS if query.heading_deg is not None else START_ODDS if self._route.has_start else ODDS
        )
        if not any(clue.leg == len(self._route.legs) - 1 for clue in clues):
            # The network has nothing to go by at the end.
            prior = max(prior, START_ODDS)
        # Landmarks show whether the steps were followed, but the network has the benefit of them too.
        fit = min(FIT_SCALE * weights.sum() / MISSED ** (len(clues) / 2), 1)
        odds = fit * ((LOOSE_ODDS if is_loose else prior) + AGREED_ODDS * agreed**2)
        if len(at):
            best = at.item(probability.argmax())
            if query.heading_deg is None and (
                is_loose or not (self._route.has_start or _is_borne_out(way, clues))
            ):
                # Steps that could end in many places do not overrule a reading that ends in one.
                ours = sum(point.weight for point in points if abs(point.at - points[0].at) < RIGHT_M)
                theirs = float(probability @ (np.abs(at - best) < RIGHT_M))
                odds *= (ours / max(ours, theirs)) ** VAGUENESS * (1 - theirs * (1 - agreed) * DISSENT)
            for clue in self._missed(way) if abs(best - points[0].at) > RIGHT_M else ():
                odds *= _rival_fit(query, clue, best)
        trust = max((1 - MISREAD) * odds / (1 + odds), 0 if is_loose else LEAST_TRUST)
        return RouteEnds(clues, points, ways, trust, _broken(self._route, way, clues, fit, is_loose=is_loose))


def _is_borne_out(way: FollowedWay, clues: list[RouteClue]) -> bool:
    """Whether the way comes to most of the streets and names that the text gives, and to several."""
    seen = [bool(way.sighting(clue)) for clue in clues if is_rare(clue.senses[0])]
    return sum(seen) >= max(FEW_CLUES, BORNE_OUT * len(seen))


def _sharpened(weights: Array) -> Array:
    sharp = (weights / weights.max()) ** SHARPENING
    return np.asarray(sharp / sharp.sum())


def _rival_fit(query: Query, clue: RouteClue, rival: complex) -> float:
    """How a landmark that the way misses counts against it, given where the network puts the goal."""
    mention = clue.senses[0].mention
    if mention.kind == Kind.STREET and mention.referents:
        at = query.index.shapes(tuple(mention.referents.rows.tolist())).foot(rival)[0]
    else:
        at = query.positions(mention, 1, near=rival)[0]
    return (RIVAL_KIND if mention.kind == Kind.CATEGORY else RIVAL_NAME) if abs(at - rival) < RIGHT_M else 1


def _starts(query: Query) -> list[tuple[complex, float]]:
    if (given := query.given_start) is not None:
        is_rival = query.start is not None and abs(query.start - given) > SAME_START_M
        return [(given, 1), *([(query.start, OTHER_START)] if query.start is not None and is_rival else [])]
    route = query.reading.parse.route
    assert route
    opening = {i for phrase in route.phrases if phrase.bearing is Bearing.START for i in phrase.span.indices}
    named = [
        one for one in query.landmarks if one.kind in PINPOINTS and one.first in opening and not one.is_rival
    ]
    named.sort(
        key=lambda one: (one.kind != Kind.INTERSECTION, len(one.referents.rows) if one.referents else 1)
    )
    if mention := query.start_mention or next(iter(named), None):
        positions = query.positions(mention, MOST_STARTS)
        return [(position, 1 / len(positions)) for position in positions]
    return []


def _peaks(at: Array, weights: Array) -> list[tuple[int, float]]:
    """The samples that have the most weight around them, each with that weight."""
    apart_m = np.abs(at[:, None] - at)
    closeness, peaks = np.exp(-((apart_m / END_M) ** 2)), list[tuple[int, float]]()
    while len(peaks) < MOST_ENDS and weights.sum() > LEAST_END:
        peak = int(((closeness @ weights) * (weights > 0)).argmax())
        is_near = apart_m[peak] <= END_SPREAD_M
        peaks.append((peak, float(weights @ is_near)))
        weights = weights * ~is_near
    return peaks


def _point(query: Query, way: FollowedWay, clues: list[RouteClue], end: complex, weight: float) -> FramePoint:
    """The end itself, or the place there that the text gives as the goal."""
    area = query.index.area
    for clue in clues:
        if clue.bearing is Bearing.GOAL and not clue.senses[0].roads and (seen := way.sighting(clue)):
            row = seen[1].row
            if row >= 0 and abs(seen[1].along_m) < GOAL_REACH_M:
                offset = area.at.item(row) - end
                # One arrives at the front of a building, and not at its middle.
                if abs(offset) > (FRONT_M if area.sites["size_m"].item(row) else SET_BACK_M):
                    return FramePoint(
                        end + FRONT_M * offset / abs(offset), END_SPREAD_M, "place", weight, row=row
                    )
                return FramePoint(end + offset, PLACE_SPREAD_M, "place", weight, row=row)
    return FramePoint(end, END_SPREAD_M, "point", weight)


def _broken(
    route: Route, way: FollowedWay, clues: list[RouteClue], fit: float, *, is_loose: bool
) -> Span | None:
    worst = min(way.legs, key=lambda leg: leg.fit)
    if is_loose and (len(clues) > FEW_CLUES or route.is_goal_first):
        return None
    if worst.fit > BROKEN_FIT and (is_loose or fit > BROKEN_FIT):
        return None
    if worst.fit > BROKEN_FIT:
        # Every step can be taken, so the way went astray where its landmarks are first missed.
        lost = next((clue.leg for clue in clues if not way.sighting(clue)), worst.leg)
        worst = way.legs[lost]
    return route.legs[worst.leg].span
