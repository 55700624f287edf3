"""Follow a route's legs over the streets, keeping only the likeliest few ways after each."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rendezvous.geo import Array, heading
from rendezvous.index.junctions import Link
from rendezvous.index.walk_graph import StraightRun, WalkGraph, turn_deg
from rendezvous.link.frames.route import RouteClue
from rendezvous.resolve.routes.counting import CLOSE, CLOSE_M, chance_counted, count_fits, count_weights
from rendezvous.resolve.routes.sightings import RunPart, clue_fit, is_along, is_rare
from rendezvous.resolve.routes.turning import ways_out
from rendezvous.text.frames.route import Bearing, Ending, Leg, Route

# The beam keeps so many ways, and none that is this much less likely than the best.
BEAM, LEAST_SHARE = 6, 0.01
STRIDE_M = 6
# The likelihood of a turn that is said and not made, and of one that is made and not said.
IDLE_TURN, UNSAID_TURN = 0.02, 0.02
# So many of the likeliest ways may make one, within so many links, and so many such turns are tried.
DETOURING, DETOUR_LINKS, MOST_DETOURS = 2, 4, 3
_UNMARKING = (Bearing.START, Bearing.ON, Bearing.TOWARD)
# A start is about this far from the street that it is on, and a junction this near it may lie behind.
START_M, AT_START_M, AT_START = 14, 14, 0.25
# Nobody is sent to stop at the corner that they stand on, which reaches this far.
OWN_CORNER_M, OWN_CORNER = 25, 0.05
NO_ROAD_END, UNCOUNTED, PATH_START = 0.15, 0.1, 0.3
# Degrees off a heading or a stated direction, and the likelihood there. A street grid's "north" is loose.
HEADING = ([0, 25, 60, 110], [1, 0.9, 0.15, 0.01])
COMPASS = ([0, 35, 65, 100], [1, 0.9, 0.25, 0.02])
# Metres past the last junction, or short of the next, and the likelihood of stopping there.
AT_JUNCTION = ([0, 8, 25, 50], [4, 3.5, 0.5, 0.08])
JUST_PAST = ([0, 12, 24, 45, 80], [1, 3, 3, 0.6, 0.08])
SHORT_OF = ([0, 10, 22, 45, 80], [1, 3, 3, 0.6, 0.08])
SHARE_ERROR, LENGTH_ERROR, USUAL_BLOCK_M = 0.13, 0.2, 90


class Walker(NamedTuple):
    """A way so far, which now sets out `offset_m` along a link."""

    weight: float
    link: Link
    offset_m: float = 0
    walked: tuple[Walked, ...] = ()
    detour: StraightRun | None = None
    """Its run, if that takes a turn that the text leaves out."""


class Walked(NamedTuple):
    """One leg of a way."""

    run: StraightRun
    first_m: float
    last_m: float
    leg: int
    fit: float
    """How well its turn and its count fit, landmarks aside."""


class Ends(NamedTuple):
    """Where one way may stop on its last leg."""

    walker: Walker
    run: StraightRun
    along_m: Array
    weights: Array
    fits: Array


@dataclass(frozen=True)
class Follower:
    graph: WalkGraph
    route: Route
    clues: list[RouteClue]

    def follow(self, starts: list[tuple[complex, float]], heading_deg: float | None) -> list[Ends]:
        """`starts` are positions with their weights."""
        beam = _pruned([one for start in starts for one in self._set_out(*start, heading_deg)])
        for number in range(len(self.route.legs) - 1):
            beam += self._unsaid_turns(beam, number)
            beam = _pruned(
                [one for walker in beam for one in self._turn(walker, number, is_free=heading_deg is None)]
            )
        return [self._stop(walker) for walker in beam + self._unsaid_turns(beam, len(self.route.legs) - 1)]

    def _unsaid_turns(self, beam: list[Walker], number: int) -> list[Walker]:
        """Turns that the text leaves out, which lead to a street or a name that the leg would miss."""
        named = [
            clue.senses[0]
            for clue in self.clues
            if clue.leg == number and clue.bearing not in _UNMARKING and is_rare(clue.senses[0])
        ]
        found = []
        for walker in beam[:DETOURING] if named else ():
            run = self.graph.run(walker.link)
            links = run.links[: self.route.legs[number].count + DETOUR_LINKS]
            if not (missed := [sense for sense in named if not is_along(links, sense)]):
                break
            for index, link in enumerate(links):
                for way in link.head.exits:
                    if way is link.back or way in links or not way.road.is_street:
                        continue
                    onward = self.graph.run(way)
                    if any(is_along(onward.links[:DETOUR_LINKS], sense) for sense in missed):
                        detour = run.turning(index, onward)
                        found.append(walker._replace(weight=walker.weight * UNSAID_TURN, detour=detour))
        return found[:MOST_DETOURS]

    @cached_property
    def _count_weights(self) -> list[list[float]]:
        marked = {clue.leg for clue in self.clues if clue.bearing not in _UNMARKING}
        return [
            count_weights(leg, is_last=leg is self.route.legs[-1], is_marked=number in marked)
            for number, leg in enumerate(self.route.legs)
        ]

    def _set_out(self, start: complex, weight: float, heading_deg: float | None) -> Iterator[Walker]:
        footholds = list(self.graph.footholds(start))
        nearest_m = min((one.away_m for one in footholds if one.link.road.is_street), default=0)
        ways: dict[Link, Walker] = {}
        for link, along_m, away_m, direction in footholds:
            fit = math.exp(-((max(away_m - nearest_m, 0) / START_M) ** 2) / 2)
            fit *= 1 if link.road.is_street else PATH_START
            if fit > LEAST_SHARE:
                fit *= 1 if heading_deg is None else _agreement(direction, heading_deg, HEADING)
                ways[link] = Walker(weight * fit, link, along_m)
        # One walk is not begun twice, from two of its links. The earlier can still turn at their junction.
        for link, walker in list(ways.items()):
            for onward in self.graph.run(link).links[1:2]:
                if link in ways and onward in ways:
                    is_at_junction = link.length_m - walker.offset_m + ways[onward].offset_m < AT_START_M
                    if is_at_junction or walker.weight >= ways[onward].weight:
                        del ways[onward]
                    else:
                        del ways[link]
        yield from ways.values()

    def _stretch(
        self, walker: Walker, number: int
    ) -> tuple[StraightRun, RunPart, list[float], list[float], list[float]]:
        """The links that a leg could take; the chance that each one's head counts; the count's fits."""
        leg, run = self.route.legs[number], walker.detour or self.graph.run(walker.link)
        weights = self._count_weights[number]
        chances, total, last_m = [], 0.0, walker.offset_m
        for link, end_m in zip(run.links, run.ends_m, strict=True):
            chance = chance_counted(link, leg.counted, self.graph)
            if len(self.route.legs) == 1 and leg.count == 1 and end_m - walker.offset_m < OWN_CORNER_M:
                chance *= OWN_CORNER
            elif not total and not walker.walked:
                chance *= AT_START if end_m - last_m < AT_START_M else 1
            elif end_m - last_m < CLOSE_M:
                chance *= CLOSE
            last_m = end_m if link.head.arms > 2 else last_m
            chances.append(chance)
            if (total := total + chance) > len(weights) - 1 or 0 < 2 * leg.length_m < end_m - walker.offset_m:
                break
        begins_m = [begin_m - walker.offset_m for begin_m in (0, *run.ends_m[: len(chances) - 1])]
        return run, RunPart(run.links[: len(chances)], begins_m), chances, *count_fits(chances, weights)

    def _evidence(
        self, number: int, run: StraightRun, walker: Walker, stretch: RunPart, ends_m: Array
    ) -> Array:
        """Of a leg's landmarks, its length and its direction, for each of some ends."""
        leg, fit = self.route.legs[number], np.ones(len(ends_m))
        is_last = number == len(self.route.legs) - 1
        for clue in self.clues:
            if clue.leg == number:
                fit *= clue_fit(clue, stretch, ends_m, len(self.graph.links), is_last=is_last)
        if leg.length_m:
            fit *= 0.03 + 2 * np.exp(
                -(((ends_m - leg.length_m) / (LENGTH_ERROR * leg.length_m + 8)) ** 2) / 2
            )
        if leg.bearing_deg is not None:
            ahead = np.diff(run.at(walker.offset_m + np.array([-1, 60])))[0]
            fit *= _agreement(ahead, leg.bearing_deg, COMPASS)
        return fit

    def _turn(self, walker: Walker, number: int, *, is_free: bool) -> Iterator[Walker]:
        """Walk a leg, and take the turn that begins the next."""
        leg, turn = self.route.legs[number], self.route.legs[number + 1].turn
        assert turn
        run, stretch, chances, at, _ = self._stretch(walker, number)
        ends_m = np.array([walker.offset_m, *run.ends_m[: len(chances)]]) - walker.offset_m
        here, *evidence = self._evidence(number, run, walker, stretch, ends_m).tolist()
        # With no heading, "turn left" as one sets out says nothing: every way out is tried already.
        is_idle = not (leg.count or leg.length_m) and (
            (not number and is_free) or not turn.is_sure or turn.is_slight
        )
        link, offset_m, stay = walker.link, walker.offset_m, 1 if is_idle else IDLE_TURN ** (1 + leg.count)
        if turn.is_back and not leg.count:
            link, offset_m, stay = link.back, link.length_m - offset_m, 1
        still = Walked(run, walker.offset_m, walker.offset_m, number, stay)
        if not walker.detour:
            yield Walker(walker.weight * stay * here, link, offset_m, (*walker.walked, still))
        fits = [
            count * max(chance, UNCOUNTED) * _road_end_fit(leg, run, index)
            for index, (count, chance) in enumerate(zip(at, chances, strict=True))
        ]
        least = LEAST_SHARE * max(fit * seen for fit, seen in zip(fits, evidence, strict=True))
        for link, end_m, fit, seen in zip(stretch.links, run.ends_m, fits, evidence, strict=False):
            if fit * seen > least and len(link.head.exits) > 1:
                for way, turning in ways_out(link, turn):
                    walked = Walked(run, walker.offset_m, end_m, number, fit * turning)
                    yield Walker(walker.weight * fit * seen * turning, way, 0, (*walker.walked, walked))

    def _stop(self, walker: Walker) -> Ends:
        number = len(self.route.legs) - 1
        leg = self.route.legs[number]
        run, stretch, chances, at, before = self._stretch(walker, number)
        heads_m = np.array(run.ends_m[: len(chances)]) - walker.offset_m
        along_m = np.append(np.arange(0, heads_m[-1], STRIDE_M), heads_m[-1])
        is_corner = np.array(
            [link.head.arms > 2 or chance > 0.5 for link, chance in zip(stretch.links, chances, strict=True)]
        )
        is_corner[-1] = True
        corners_m, corners = np.append(0, heads_m[is_corner]), np.flatnonzero(is_corner)
        block = np.searchsorted(corners_m, along_m).clip(1, len(corners))
        past_m, short_m = along_m - corners_m[block - 1], corners_m[block] - along_m
        reached = np.array(
            [
                at[index] * max(chances[index], UNCOUNTED) * _road_end_fit(leg, run, index)
                for index in corners.tolist()
            ]
        )
        passed = np.array(before)[np.searchsorted(heads_m, along_m).clip(0, len(chances) - 1)]
        if leg.ending is Ending.SHORT_OF:
            fits = (reached[block - 1] if leg.is_at_junction else passed) * np.interp(short_m, *SHORT_OF)
        elif leg.is_at_junction or (leg.ends_with_road and not leg.ending):
            beyond = JUST_PAST if leg.ending else AT_JUNCTION
            fits = np.maximum(
                reached[block - 1] * np.interp(short_m, *AT_JUNCTION),
                np.append(0, reached)[block - 1] * np.interp(past_m, *beyond),
            )
        elif leg.block_share:
            error = (past_m / (past_m + short_m + 1e-6) - leg.block_share) / SHARE_ERROR
            fits = passed * (0.08 + 2.5 * np.exp(-(error**2) / 2))
        elif leg.ending or not self._says_where(number):
            fits = passed * np.interp(past_m, *JUST_PAST)
        else:
            fits = passed
        weights = walker.weight * fits * self._evidence(number, run, walker, stretch, along_m)
        return Ends(walker, run, along_m + walker.offset_m, weights * STRIDE_M / USUAL_BLOCK_M, fits)

    def _says_where(self, number: int) -> bool:
        """Whether the last leg's words name anything that its end is by, on the map or not."""
        phrases = (one for one in self.route.phrases if one.leg == number or one.bearing is Bearing.GOAL)
        return bool(self.route.legs[number].length_m) or any(
            one.bearing not in (Bearing.ON, Bearing.NEAR) for one in phrases
        )


def _road_end_fit(leg: Leg, run: StraightRun, index: int) -> float:
    if not leg.ends_with_road:
        return 1
    link = run.links[index]
    if index + 1 == len(run.links):
        return 3 if run.is_blocked else NO_ROAD_END
    onward = run.links[index + 1]
    if link.road.is_street > onward.road.is_street or abs(turn_deg(link.arriving, onward.leaving)) > 45:
        return 3
    # People call a side street a T too.
    return 3 * NO_ROAD_END if link.head.arms == 3 else NO_ROAD_END


def _agreement(direction: complex, bearing_deg: float, profile: tuple[list[int], list[float]]) -> float:
    return float(np.interp(abs(turn_deg(heading(bearing_deg), direction)), *profile))


def _pruned(walkers: list[Walker]) -> list[Walker]:
    """The likeliest few. Ways that have come to the same place are one from there on."""
    joined: dict[tuple[Link, float], Walker] = {}
    for walker in sorted(walkers, key=lambda one: -one.weight):
        best = joined.get(key := (walker.link, walker.offset_m))
        joined[key] = best._replace(weight=best.weight + walker.weight) if best else walker
    kept = sorted(joined.values(), key=lambda one: -one.weight)[:BEAM]
    return [walker for walker in kept if walker.weight > LEAST_SHARE * kept[0].weight]
