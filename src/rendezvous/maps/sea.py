"""The sea, which OpenStreetMap gives only as coastlines with the water on their right."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

PROBE_DEG = 1e-7
# A face with more than this share of the roads is land behind a coastline that an extract cut short.
MOST_ROAD_SHARE = 0.1


def sea_in(
    box: shapely.Polygon, coast: Sequence[shapely.Geometry], roads: Sequence[shapely.LineString]
) -> shapely.Geometry:
    """The part of a box that is sea. `roads` are those that run on land."""
    lines = shapely.get_parts(shapely.clip_by_rect(np.array(coast, dtype=object), *box.bounds))
    lines = lines[shapely.get_dimensions(lines) == 1]
    if not len(lines):
        return shapely.Polygon()
    loose_ends = shapely.get_parts(shapely.multilinestrings(lines).boundary)
    closings = shapely.shortest_line(loose_ends, box.exterior)
    edges = shapely.union_all([box.exterior, *lines, *closings], grid_size=PROBE_DEG / 100)
    faces = shapely.get_parts(shapely.polygonize([edges]))

    xy, line = shapely.get_coordinates(lines, return_index=True)
    is_segment = line[1:] == line[:-1]
    middles, steps = ((xy[1:] + xy[:-1]) / 2)[is_segment], np.diff(xy, axis=0)[is_segment]
    to_right = steps[:, ::-1] * (1, -1) / np.maximum(np.hypot(*steps.T), 1e-12)[:, None] * PROBE_DEG
    on_roads = shapely.get_coordinates(roads)

    def count(face: shapely.Polygon, points: np.ndarray) -> int:
        return int(shapely.contains_xy(face, points).sum())

    return shapely.MultiPolygon(
        [
            face
            for face in faces
            if count(face, middles + to_right) > count(face, middles - to_right)
            and count(face, on_roads) <= MOST_ROAD_SHARE * len(on_roads)
        ]
    )
