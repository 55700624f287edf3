"""Table 1: the size of a data set, of its region and of its descriptions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from rendezvous.errors import InputError
from rendezvous.evaluation.datasets import Row
from rendezvous.geo import Plane, as_xy, distance_m
from rendezvous.maps.segments import to_plane
from rendezvous.progress import Progress
from rendezvous.research.benchmark.regions import Regions
from rendezvous.research.graph.graph import MapGraph
from rendezvous.research.paper.analyses.city import City
from rendezvous.research.paper.analyses.counting import mean, token_counts
from rendezvous.research.paper.analyses.sketch import sketch_of


def data_statistics(
    rows: Sequence[Row],
    city: City,
    regions: Regions | None,
    progress: Progress,
) -> dict[str, Any]:
    graph = MapGraph(city.map_file, city.bounds)
    outline = _outline(rows, regions, graph.plane)
    straight_m, walks_m, entities = [], [], []
    for done, row in enumerate(rows, 1):
        entities.append(len(sketch_of(row, city).entities))
        if row.start and row.goal:
            straight_m.append(distance_m(row.start, row.goal))
            if walk := graph.walk(row.start, row.goal):
                walks_m.append(walk.length_m)
        progress("Measuring", done, len(rows))
    tokens = token_counts(rows)
    return {
        "area_km2": outline.area / 1e6,
        "landmarks": int(shapely.intersects_xy(outline, as_xy(graph.landmark_at)).sum()),
        "count": len(rows),
        "mean_path_m": mean(walks_m),
        "without_path": len(rows) - len(walks_m),
        "mean_straight_m": mean(straight_m),
        "mean_tokens": tokens.total() / len(rows),
        "mean_entities": mean(entities),
        "vocabulary": len(tokens),
    }


def _outline(rows: Sequence[Row], regions: Regions | None, plane: Plane) -> shapely.Geometry:
    """In metres: the regions that hold any start or goal or, without regions, the convex hull of those."""
    points = [point for row in rows for point in (row.start, row.goal) if point]
    ends = shapely.multipoints(as_xy(plane.project(*np.transpose(points))))
    if regions is None:
        return shapely.convex_hull(ends)
    shapes = to_plane(np.array(regions.shapes, dtype=object), plane)
    if not (holds := shapely.intersects(shapes, ends)).any():
        raise InputError("no start or goal lies in the region: a box is W,S,E,N, longitude first")
    return shapely.union_all(shapes[holds])
