"""Blocks: the faces of the road network, without the slivers between carriageways."""

from __future__ import annotations

import numpy as np
import shapely

from rendezvous._kernels import Nearest
from rendezvous.geo import Array, as_positions
from rendezvous.maps.streets import Streets

NARROWEST_BLOCK_M = 9
SMALLEST_BLOCK_M2 = 350
LARGEST_BLOCK_M2 = 1_000_000
WIDEST_MEDIAN_M = 32
MEDIAN_BULGE_M = 8
# A narrow face with this much of its edge on one street lies between that street's carriageways.
MEDIAN_EDGE_SHARE = 0.55
EDGE_SAMPLES = 40


def find_blocks(streets: Streets) -> Array:
    """The blocks that the streets enclose, as polygons in metres."""
    network = shapely.union_all(streets.lines[streets.bounds_blocks])
    faces = shapely.get_parts(shapely.polygonize([network]))
    if not len(faces):
        return np.asarray(faces)
    area = shapely.area(faces)
    width = 2 * area / shapely.length(faces)
    keep = (width > NARROWEST_BLOCK_M) & (area > SMALLEST_BLOCK_M2) & (area < LARGEST_BLOCK_M2)
    segments = streets.segments.select(streets.bounds_blocks[streets.segments.line])
    tree = Nearest(segments.middle)
    narrow = np.flatnonzero(keep & (width < WIDEST_MEDIAN_M))
    edges = shapely.get_exterior_ring(faces[narrow])[:, None]
    shares = np.linspace(0, 1, EDGE_SAMPLES, endpoint=False)
    points = shapely.get_coordinates(shapely.line_interpolate_point(edges, shares, normalized=True))
    beside = streets.of_way[segments.line[tree.to(as_positions(points))]].reshape(-1, EDGE_SAMPLES)
    most_alike = (beside[:, :, None] == beside[:, None, :]).sum(axis=2).max(axis=1)
    medians = narrow[most_alike >= MEDIAN_EDGE_SHARE * EDGE_SAMPLES]
    # Area over edge also makes a small square block look narrow, but a wide circle fits in that.
    radius = shapely.length(shapely.maximum_inscribed_circle(faces[medians], tolerance=1))
    keep[medians] = 2 * radius >= WIDEST_MEDIAN_M + MEDIAN_BULGE_M
    return np.asarray(faces[keep])
