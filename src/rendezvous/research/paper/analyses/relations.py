"""Table 6: how many of the spatial relations that a description states hold at the predicted point."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from rendezvous.evaluation.datasets import Row
from rendezvous.geo import Array, Point, heading, unit
from rendezvous.maps.tile_index import PLACE
from rendezvous.research.paper.analyses.city import City
from rendezvous.research.paper.analyses.counting import mean, per_cent
from rendezvous.research.paper.analyses.sketch import Entity, Patterns, read_data, sketch_of

# How far from a landmark a relation to it can hold. There is a restaurant north of nearly everything, so a
# kind of place must be nearer than a name.
REACH_M = {"kind": 150, "name": 500, "street": 500}
NEAR_M, ACROSS_M, CORNER_M = 100, 80, 40
# An offset agrees with a compass point within 45°, and two landmarks are on either side from 120°.
AGREES, EITHER_SIDE = math.cos(math.radians(45)), math.cos(math.radians(120))
# A shorter offset has no direction.
LEAST_OFFSET_M = 1

_PATTERNS = {kind: Patterns(patterns) for kind, patterns in read_data("relations.toml").items()}


@dataclass(frozen=True)
class StatedRelation:
    kind: str
    direction: complex
    """The unit offset that is stated, towards the goal; zero if none is."""
    landmarks: list[Entity]


@dataclass(frozen=True)
class Standpoint:
    """A position at which relations are judged. Each method judges the relation of its name."""

    city: City
    at: complex
    start: complex | None

    @cached_property
    def _streets(self) -> dict[int, complex]:
        return self.city.streets_at(self.at)

    @cached_property
    def _frames(self) -> Array:
        return np.array([1, self.city.grid_at(self.at)])

    def satisfies(self, relation: StatedRelation) -> bool:
        judge: Callable[[StatedRelation], bool] = getattr(self, relation.kind)
        return bool(judge(relation))

    def from_start(self, relation: StatedRelation) -> bool:
        return self.start is not None and self._agrees(np.array([self.at - self.start]), relation)

    def direction(self, relation: StatedRelation) -> bool:
        (landmark,) = relation.landmarks
        sites, offsets = self._within(landmark)
        if landmark.slot != "street":
            offsets = np.append(offsets, self.at - self.city.area.at[sites])
        return self._agrees(offsets, relation)

    def on_street(self, relation: StatedRelation) -> bool:
        return not self._streets.keys().isdisjoint(relation.landmarks[0].sites.tolist())

    def side_of_street(self, relation: StatedRelation) -> bool:
        return self._agrees(np.array([*self._streets.values()]), relation)

    def corner(self, _relation: StatedRelation) -> bool:
        return self.city.has_corner_within(self.at, CORNER_M)

    def mid_block(self, relation: StatedRelation) -> bool:
        return bool(self._streets) and not self.corner(relation)

    def same_block(self, relation: StatedRelation) -> bool:
        own = self.city.block_at(self.at)
        return own is not None and own in self._blocks(relation.landmarks[0], REACH_M["name"])

    def across_street(self, relation: StatedRelation) -> bool:
        return bool(self._blocks(relation.landmarks[0], ACROSS_M) - {self.city.block_at(self.at)})

    def near(self, relation: StatedRelation) -> bool:
        (landmark,) = relation.landmarks
        records = self.city.area.sites[landmark.sites]
        wide = landmark.sites[(records["kind"] == PLACE) & (records["size_m"] > NEAR_M)].tolist()
        lat, lon = self.city.area.plane.point(self.at)
        return len(self._within(landmark, NEAR_M)[0]) > 0 or any(
            shapely.contains_xy(self.city.place(site).geometry, lon, lat) for site in wide
        )

    def between(self, relation: StatedRelation) -> bool:
        one, other = (unit(self._within(landmark)[1]) for landmark in relation.landmarks)
        return bool(((one[:, None] * other.conj()).real <= EITHER_SIDE).any())

    def _within(self, landmark: Entity, reach_m: float | None = None) -> tuple[Array, Array]:
        """Those of a landmark's referents that are in reach, and the offsets from them."""
        sites, offsets = self.city.offsets(landmark.sites, self.at)
        is_near = np.abs(offsets) <= (reach_m or REACH_M[landmark.slot])
        return sites[is_near], offsets[is_near]

    def _blocks(self, landmark: Entity, reach_m: float) -> set[int | None]:
        sites, _ = self._within(landmark, reach_m)
        return set(map(self.city.block_at, self.city.area.at[sites].tolist()))

    def _agrees(self, offsets: Array, relation: StatedRelation) -> bool:
        """Whether any offset goes the stated way, by the compass or along the street grid."""
        ways = relation.direction * self._frames
        offsets = unit(offsets[np.abs(offsets) >= LEAST_OFFSET_M])
        return bool(((offsets[:, None] * ways.conj()).real >= AGREES).any())


def stated_relations(row: Row, city: City) -> list[StatedRelation]:
    """The relations that the patterns find in a row's text. One that is said twice counts once."""
    sketch = sketch_of(row, city, goal_site=city.place_at(row.goal) if row.goal else None)
    found = {}
    for kind, patterns in _PATTERNS.items():
        for match in patterns.find(sketch):
            groups = {name: int(number) for name, number in match.groupdict().items()}
            point = (groups["back"] + 4) % 8 if "back" in groups else groups.get("direction")
            landmarks = [sketch.entities[groups[name]] for name in ("place", "other") if name in groups]
            identity = kind, point, *(landmark.sites.tobytes() or landmark.first for landmark in landmarks)
            found[identity] = StatedRelation(kind, 0 if point is None else heading(45 * point), landmarks)
    return list(found.values())


def satisfied_relations(
    rows: Sequence[Row], predictions: Sequence[Point | None], city: City
) -> dict[str, Any]:
    """Judge each prediction by the relations that hold at its goal. No answer is judged at the start.

    A relation that fails at the goal is misread, is about something else, or is not shown by the map.
    """
    read: Counter[str] = Counter()
    judged: Counter[str] = Counter()
    satisfied: Counter[str] = Counter()
    counts = []
    for row, prediction in zip(rows, predictions, strict=True):
        if row.goal is None:
            continue
        start = city.position(row.start) if row.start else None
        relations = stated_relations(row, city)
        true = list(filter(Standpoint(city, city.position(row.goal), start).satisfies, relations))
        point = prediction or row.start
        met = list(filter(Standpoint(city, city.position(point), start).satisfies, true)) if point else []
        for counter, chosen in ((read, relations), (judged, true), (satisfied, met)):
            counter.update(relation.kind for relation in chosen)
        counts.append((len(true), len(met)))

    def tally(kinds: Sequence[str]) -> dict[str, Any]:
        said, true, met = (sum(counter[kind] for kind in kinds) for counter in (read, judged, satisfied))
        return {"read": said, "judged": true, "satisfied": met, "per_cent": per_cent(met, true)}

    return {
        "count": len(counts),
        **tally(list(_PATTERNS)),
        "judged_per_row": _spread([true for true, _ in counts]),
        "satisfied_per_row": _spread([met for _, met in counts]),
        "kinds": {kind: tally([kind]) for kind in _PATTERNS},
    }


def _spread(counts: list[int]) -> dict[str, float | None]:
    return {"min": min(counts, default=None), "max": max(counts, default=None), "mean": mean(counts)}
