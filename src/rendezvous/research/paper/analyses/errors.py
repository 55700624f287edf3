"""Table 7: what a predicted point has in common with the true goal."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rendezvous.evaluation.datasets import Row
from rendezvous.evaluation.metrics import HIT_M
from rendezvous.geo import Point, distance_m
from rendezvous.research.paper.analyses.city import AT_PLACE_M, City
from rendezvous.research.paper.analyses.counting import per_cent
from rendezvous.research.paper.analyses.sketch import sketch_of
from rendezvous.research.paper.t5.grid import cell_at

CELL_LEVEL = 16
SAME_DIRECTION = math.cos(math.radians(45))
# A system may answer with a point beside the place that it means.
SAME_TYPE_M = 25
TYPES = ("same_cell", "same_direction", "same_street", "same_named_street", "same_type")


@dataclass(frozen=True)
class _Comparison:
    is_miss: bool
    shared: dict[str, bool]
    """Those of TYPES that can be asked of the row, and whether each holds."""


def error_types(rows: Sequence[Row], predictions: Sequence[Point | None], city: City) -> dict[str, Any]:
    """The types over all rows with a goal, and over those missed. No answer is judged at the start."""
    comparisons = [
        _compare(row, row.goal, prediction or row.start, city)
        for row, prediction in zip(rows, predictions, strict=True)
        if row.goal
    ]
    return {"all": _tally(comparisons), "misses": _tally([each for each in comparisons if each.is_miss])}


def _compare(row: Row, goal: Point, point: Point | None, city: City) -> _Comparison:
    goal_at, at = city.position(goal), city.position(point) if point else None
    shared = {"same_cell": point is not None and cell_at(point, CELL_LEVEL) == cell_at(goal, CELL_LEVEL)}
    if row.start and at is not None:
        true, taken = (end - city.position(row.start) for end in (goal_at, at))
        if abs(true) > AT_PLACE_M:
            along = (taken * true.conjugate()).real
            shared["same_direction"] = abs(taken) > AT_PLACE_M and along >= SAME_DIRECTION * abs(taken * true)
    if streets := city.streets_at(goal_at).keys():
        common = streets & (city.streets_at(at) if at is not None else {})
        shared["same_street"] = bool(common)
        named = (entity.sites.tolist() for entity in sketch_of(row, city).entities if entity.slot == "street")
        if said := {street for sites in named for street in streets & sites}:
            shared["same_named_street"] = bool(common & said)
    if goal_type := city.type_at(goal):
        near = city.places_near(at, SAME_TYPE_M) if at is not None else []
        shared["same_type"] = any(city.place(site).category == goal_type for site in near)
    return _Comparison(point is None or distance_m(point, goal) > HIT_M, shared)


def _tally(comparisons: Sequence[_Comparison]) -> dict[str, Any]:
    types = {}
    for name in TYPES:
        asked = [each.shared[name] for each in comparisons if name in each.shared]
        types[name] = {"count": sum(asked), "of": len(asked), "per_cent": per_cent(sum(asked), len(asked))}
    return {"count": len(comparisons), "types": types}
