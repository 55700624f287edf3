"""The sea, which OpenStreetMap gives only as coastlines with the water on their right."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

PROBE_DEG = 1e-7
# A face with more than this share of the roads is land behind a coastline that an extract cut short.
MOST_ROAD_SHARE = 0.1
# Where a shore is missing, the land reaches this far from its roads, and fills gaps of twice the second.
VERGE_DEG, INFILL_DEG = 2e-4, 1.5e-3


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

    def count(face: shapely.Geometry, points: np.ndarray) -> int:
        return int(shapely.contains_xy(face, points).sum())

    sea = shapely.MultiPolygon(
        [
            face
            for face in faces
            if count(face, middles + to_right) > count(face, middles - to_right)
            and count(face, on_roads) <= MOST_ROAD_SHARE * len(on_roads)
        ]
    )
    return sea.difference(_shoreless_land(sea, box, lines, roads)) if count(sea, on_roads) else sea


def _shoreless_land(
    sea: shapely.Geometry, box: shapely.Polygon, coast: np.ndarray, roads: Sequence[shapely.LineString]
) -> shapely.Geometry:
    """The land around roads that lie in the sea, because the extract lacks their own coastline."""
    shapely.prepare(sea)
    flooded = np.array(roads, dtype=object)[shapely.intersects(sea, roads)]
    patches = shapely.get_parts(shapely.union_all(shapely.buffer(flooded, VERGE_DEG, quad_segs=2)))
    # A pier or a quay starts from a shore that is mapped, and has no land around it.
    is_offshore = ~shapely.intersects(patches, shapely.multilinestrings(coast))
    offshore = shapely.multipolygons(patches[is_offshore])
    # Such land goes on past the edge at which its coastline was cut off.
    edge = box.exterior.intersection(offshore.buffer(INFILL_DEG / 2)).buffer(VERGE_DEG)
    return shapely.union_all([*patches, offshore.union(edge).buffer(INFILL_DEG).buffer(-INFILL_DEG)])
