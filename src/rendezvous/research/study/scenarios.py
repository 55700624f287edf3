"""Draw scenarios from a map: a goal, a start within a walk of it, and the landmarks that its writer sees."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import zip_longest
from typing import Any

import numpy as np
import shapely

from rendezvous.geo import Array, Bounds, Point, as_xy, distance_m
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.prominence import prominence_rank
from rendezvous.research.graph.graph import MapGraph, Walk
from rendezvous.research.study import rules
from rendezvous.research.study.places import Neighbourhoods, is_marked, names_of, popup, type_of
from rendezvous.research.study.records import Scenario

TRIED_STARTS = 8
# How near a landmark is to the route, or, if it is beyond the goal or in the area, to the goal.
ROUTE_M, BEYOND_M, AREA_M = 60, 500, 1000
# The cosine of the widest angle from the line of travel at which a landmark is still beyond the goal.
BEYOND_COSINE = 0.5
# Markers closer together than this would hide each other.
APART_M = 30


class ScenarioMaker:
    """Draws scenarios whose start and goal are inside `area`."""

    def __init__(self, map_file: MapFile, area: Bounds) -> None:
        self._graph = MapGraph(map_file, area.padded(rules.LONGEST_WALK_M))
        everything = map_file.places(area.padded(rules.LONGEST_WALK_M))
        self._neighbourhoods = Neighbourhoods(everything, self._graph.plane)
        self._numbers = np.flatnonzero([is_marked(place) for place in everything])
        self._places = [everything[number] for number in self._numbers]
        self._points = [Point(*(round(degrees, 7) for degrees in place.point)) for place in self._places]
        self._at = self._graph.plane.project(*np.reshape(self._points, (-1, 2)).T)
        self._rank = np.array([prominence_rank(place.tags) for place in self._places])

        shapes = self._neighbourhoods.shapes[self._numbers]
        is_small = shapely.hausdorff_distance(shapes, shapely.points(as_xy(self._at))) <= rules.VALID_M
        self._starts = np.flatnonzero(is_small & np.array([*map(area.contains, self._points)], bool))
        self._is_generic = np.array([type_of(place).is_generic for place in self._places], bool)
        self._goals = self._starts[self._is_generic[self._starts]]

    def draw(self, rng: np.random.Generator, used: Collection[Point] = ()) -> Iterator[Scenario]:
        """Scenarios in random order, until every goal that is not `used` has been tried once."""
        taken = set(used)
        for goal in rng.permutation(self._goals).tolist():
            if self._points[goal] not in taken and (found := self._start_for(goal, rng)):
                taken.add(self._points[goal])
                start, walk = found
                shown = self._shown(start, goal, walk)
                yield Scenario(self._points[start], self._points[goal], round(walk.length_m, 1), shown)

    def _start_for(self, goal: int, rng: np.random.Generator) -> tuple[int, Walk] | None:
        straight_m = np.abs(self._at[self._starts] - self._at[goal])
        # In a straight line too, or else pinning the start could validate a description.
        starts = self._starts[(straight_m > rules.SHORTEST_WALK_M) & (straight_m < rules.LONGEST_WALK_M)]
        for start in rng.choice(starts, min(TRIED_STARTS, len(starts)), replace=False).tolist():
            ends = self._points[start], self._points[goal]
            walk = self._graph.walk(*ends)
            if walk and distance_m(*ends) > rules.SHORTEST_WALK_M and walk.length_m <= rules.LONGEST_WALK_M:
                return start, walk
        return None

    def _shown(self, start: int, goal: int, walk: Walk) -> dict[str, Any]:
        withheld = names_of(self._neighbourhoods.places_near(self._points[goal]))

        def shown(row: int) -> dict[str, Any]:
            return popup(self._places[row], withheld) | self._points[row]._asdict()

        landmarks = [shown(row) | {"zone": zone} for zone, row in self._landmarks(start, goal, walk)]
        return {"start": shown(start), "goal": shown(goal), "landmarks": landmarks}

    def _landmarks(self, start: int, goal: int, walk: Walk) -> list[tuple[str, int]]:
        """The zones take turns to add their most prominent place, so a sparse one leaves room."""
        chosen: list[tuple[str, int]] = []
        marked = [start, goal]

        def spaced(zone: str, rows: Array) -> Iterator[tuple[str, int]]:
            for row in rows.tolist():
                if np.abs(self._at[marked] - self._at[row]).min() >= APART_M:
                    marked.append(row)
                    yield zone, row

        for turn in zip_longest(*(spaced(*zone) for zone in self._zones(start, goal, walk).items())):
            chosen += filter(None, turn)
            if len(chosen) >= rules.MOST_LANDMARKS:
                break
        return chosen[: rules.MOST_LANDMARKS]

    def _zones(self, start: int, goal: int, walk: Walk) -> dict[str, Array]:
        """The rows in each zone, by prominence and then by nearness to the goal."""
        offset = self._at - self._at[goal]
        is_near = np.isin(self._numbers, self._neighbourhoods.near(self._points[goal]))
        # Without its name, a famous building is only "a building".
        rows = np.flatnonzero(np.where(is_near, self._is_generic, np.abs(offset) <= rules.LONGEST_WALK_M))
        rows = rows[np.lexsort((np.abs(offset[rows]), -self._rank[rows]))]
        away_m = np.abs(offset[rows])
        onward_m = -(offset[rows] * offset[start].conjugate()).real / abs(offset[start])
        route = shapely.linestrings(as_xy(self._graph.plane.project(*np.transpose(walk.points))))
        shapely.prepare(route)
        belongs = {
            "near": is_near[rows],
            "route": shapely.dwithin(route, shapely.points(as_xy(self._at[rows])), ROUTE_M),
            "beyond": (away_m <= BEYOND_M) & (onward_m >= BEYOND_COSINE * away_m),
            "area": away_m <= AREA_M,
        }
        first = np.select(list(belongs.values()), range(len(belongs)), default=-1)
        return {zone: rows[first == number] for number, zone in enumerate(belongs)}
