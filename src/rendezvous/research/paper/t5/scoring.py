"""The paper's metrics for a trained system."""

from __future__ import annotations

from collections.abc import Sequence

from rendezvous.errors import InputError
from rendezvous.evaluation.datasets import Row
from rendezvous.evaluation.metrics import paper_metrics
from rendezvous.geo import Point, distance_m
from rendezvous.research.paper.t5.grid import Grid
from rendezvous.research.paper.t5.predicting import T5System

METRICS = ("accuracy_100m", "accuracy_250m", "mean_m", "median_m", "max_m", "auc")


def ends_on(grid: Grid, rows: Sequence[Row]) -> list[tuple[Point, Point]]:
    """Each row's start and goal, which must both lie on the grid."""
    ends = []
    for row in rows:
        if row.start is None or row.goal is None:
            raise InputError(f'row "{row.key}" needs both a start and a goal')
        if not (grid.position(row.start) and grid.position(row.goal)):
            raise InputError(f'row "{row.key}" starts or ends outside the map: is it the map of this city?')
        ends.append((row.start, row.goal))
    return ends


def score(system: T5System, rows: Sequence[Row]) -> dict[str, float]:
    """The six metrics of two or more rows, and the per cent "undecodable", which count as their start."""
    ends, points = ends_on(system.sequences.grid, rows), system.predict(rows)
    metrics = paper_metrics(
        [distance_m(point or start, goal) for point, (start, goal) in zip(points, ends, strict=True)]
    )
    return {name: metrics[name] for name in METRICS} | {"undecodable": 100 * points.count(None) / len(rows)}
