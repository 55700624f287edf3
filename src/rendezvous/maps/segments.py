"""Lines cut into short straight segments, so that "nearest point on a line" is a nearest-neighbour search."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely

from rendezvous.geo import Array, Plane, as_positions, as_xy


@dataclass(frozen=True)
class Segments:
    """Each segment runs from `middle - half` to `middle + half`, and is part of line number `line`."""

    middle: Array
    half: Array
    line: Array

    @classmethod
    def cut(cls, lines: Array, *, longest_m: float, tolerance_m: float = 1.0) -> Segments:
        pieces = lines.copy()
        shapely.simplify(lines, tolerance_m, out=pieces, where=shapely.get_num_coordinates(lines) > 2)
        shapely.segmentize(pieces, longest_m, out=pieces, where=shapely.length(pieces) > longest_m)
        xy, line = shapely.get_coordinates(pieces, return_index=True)
        at = as_positions(xy)
        joined = line[1:] == line[:-1]
        return cls((at[1:] + at[:-1])[joined] / 2, (at[1:] - at[:-1])[joined] / 2, line[1:][joined])

    def select(self, keep: Array) -> Segments:
        return Segments(self.middle[keep], self.half[keep], self.line[keep])


def nearest_on_segment(at: Array, middle: Array, half: Array) -> Array:
    """The point of each segment that is nearest to `at`."""
    along = ((at - middle) * half.conj()).real / np.maximum(half.real**2 + half.imag**2, 1e-9)
    return np.asarray(middle + np.clip(along, -1, 1) * half)


def to_plane(geometries: Array, plane: Plane) -> Array:
    """Geometries in (lon, lat) as geometries in metres."""

    def project(xy: Array) -> Array:
        # A node must land on one position, whether its longitude is written past 180 or not.
        lon = np.where(xy[:, 0] >= 180, np.round(xy[:, 0] - 360, 7), xy[:, 0])
        return as_xy(plane.project(xy[:, 1], lon))

    return np.asarray(shapely.transform(geometries, project))


def to_degrees(geometries: Array, plane: Plane) -> Array:
    """Geometries in metres as geometries in (lon, lat)."""
    return np.asarray(
        shapely.transform(geometries, lambda xy: np.stack(plane.unproject(as_positions(xy))[::-1], axis=-1))
    )


def fill_and_stretch(polygons: Array) -> tuple[Array, Array]:
    """Each polygon's share of its tightest rectangle (0.5 for a triangle), and that rectangle's aspect."""
    boxes = shapely.oriented_envelope(polygons)
    area, half_length = np.maximum(shapely.area(boxes), 1e-6), shapely.length(boxes) / 2
    long_side = (half_length + np.sqrt(np.maximum(half_length**2 - 4 * area, 0))) / 2
    return shapely.area(polygons) / area, np.maximum(long_side**2 / area, 1)
