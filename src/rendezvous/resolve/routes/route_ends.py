"""Where a route ends, and how that meets what the network makes of the same text.

The network has read the same landmarks, so its probability only tempers the ends:

    end      = way x (unseen + AGREEMENT x the network's probability near the end)
    odds     = prior x the sum of the ends
    goal     = trust x ends + (1 - trust) x network,   where trust = odds / (1 + odds)
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rendezvous.geo import Array
from rendezvous.index.views import SiteView
from rendezvous.link.frames.proposal import FramePoint
from rendezvous.link.frames.route import RouteClue, link_route
from rendezvous.link.mentions import PINPOINTS, Kind, Mention
from rendezvous.resolve.query import Query
from rendezvous.resolve.routes.following import Follower, Walked
from rendezvous.resolve.routes.sightings import MISSED, RunPart, seen_from
from rendezvous.text.concepts import Span
from rendezvous.text.frames.route import Bearing, Route

# The odds that a text is to be followed step by step, and how much an end counts that the network has not
# seen: for directions, and for a description of a meeting place that has a few steps in it.
PRIOR, UNSEEN = 150, 0.6
LOOSE_PRIOR, LOOSE_UNSEEN = 0.5, 0.01
AGREEMENT, AGREEMENT_M = 2, 60
# Even a route that fits the map well is misread this often.
MISREAD = 0.02
# A leg that fits worse than this is not followed at all.
BROKEN_FIT = 0.03
MOST_SAMPLES, MOST_ENDS, LEAST_END = 160, 10, 0.002
END_M, END_SPREAD_M, PLACE_SPREAD_M, GOAL_REACH_M = 22, 35, 20, 30
# A start that the text names this far from the caller's is a rival to it, with this weight.
SAME_START_M, OTHER_START, MOST_STARTS = 200, 0.3, 3
SIGHT_M = 60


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


def is_followed(query: Query) -> bool:
    """Whether the text has enough of a route to be worth following."""
    if not (route := query.reading.parse.route):
        return False
    if route.steps or query.heading_deg is not None:
        return True
    is_placed = any(one.side or one.bearing in (Bearing.BEFORE, Bearing.AFTER) for one in route.phrases)
    is_directed = route.legs[0].bearing_deg is not None and not route.is_goal_first
    return is_placed and is_directed and query.reading.text.is_brief


def find_ends(query: Query, at: Array, probability: Array) -> RouteEnds | None:
    """`at` and `probability` are the network's candidates. None if there is nowhere to set out from."""
    route = query.reading.parse.route
    assert route
    clues = link_route(route, query.reading.mentions, query.index)
    follower = Follower(query.index.walks, route, clues)
    if not (stops := follower.follow(_starts(query), query.heading_deg)):
        return None
    owner = np.repeat(np.arange(len(stops)), [len(one.along_m) for one in stops])
    along_m, weights, fits, ends = (
        np.concatenate(column)
        for column in zip(
            *((one.along_m, one.weights, one.fits, one.run.at(one.along_m)) for one in stops), strict=True
        )
    )
    kept = np.argsort(-weights, kind="stable")[:MOST_SAMPLES]
    is_loose = route.is_meeting and query.heading_deg is None
    nearby = _near(ends[kept], at, probability)
    weighed = weights[kept] * ((LOOSE_UNSEEN if is_loose else UNSEEN) + AGREEMENT * nearby)
    # A landmark that is missed may have closed, so it speaks less against the route than for another way.
    odds = (LOOSE_PRIOR if is_loose else PRIOR) * weighed.sum() / MISSED ** (len(clues) / 2 * (not is_loose))
    points, ways = [], []
    for sample, weight in _peaks(ends[kept], weighed / max(weighed.sum(), 1e-300)):
        end = kept[sample]
        stop = stops[owner[end]]
        last = Walked(stop.run, stop.walker.offset_m, along_m.item(end), len(route.legs) - 1, fits.item(end))
        ways.append(FollowedWay((*stop.walker.walked, last)))
        points.append(_point(query, ways[-1], clues, ends.item(end), weight))
    if not ways:
        return None
    trust = (1 - MISREAD) * odds / (1 + odds)
    return RouteEnds(
        clues,
        points,
        {point.at: way for point, way in reversed(list(zip(points, ways, strict=True)))},
        trust,
        _broken(route, ways[0], clues, trust, is_loose=is_loose),
    )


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
            if row >= 0 and abs(seen[1].along_m) < GOAL_REACH_M and abs(area.at.item(row) - end) < SIGHT_M:
                return FramePoint(area.at.item(row), PLACE_SPREAD_M, "place", weight, row=row)
    return FramePoint(end, END_SPREAD_M, "point", weight)


def _broken(
    route: Route, way: FollowedWay, clues: list[RouteClue], trust: float, *, is_loose: bool
) -> Span | None:
    worst = min(way.legs, key=lambda leg: leg.fit)
    if (
        route.is_goal_first
        or (trust > 0.5 and worst.fit > BROKEN_FIT)
        or (is_loose and worst.fit > BROKEN_FIT)
    ):
        return None
    if worst.fit > BROKEN_FIT:
        # Every step can be taken, so the way went astray where its landmarks are first missed.
        lost = next((clue.leg for clue in clues if not way.sighting(clue)), worst.leg)
        worst = way.legs[lost]
    return route.legs[worst.leg].span
