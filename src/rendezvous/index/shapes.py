"""The lines, outlines and points of some sites, for measuring how positions lie from them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from rendezvous._kernels import Nearest
from rendezvous.geo import Array
from rendezvous.maps.area import MapArea

# The segment nearest a position is among those of this many nearest middles.
SEARCHED = 3


class SiteShapes:
    """`middle` and `half` are the segments, of which a point is one of no length."""

    def __init__(self, area: MapArea, rows: Sequence[int]) -> None:
        sites = np.array(rows, np.int64)
        edges = area.edges_of(sites)
        records = area.edges.take(edges)
        self.middle, self.half = area.edge_at.take(edges), records["half"].copy()
        self.site, self._is_outline = records["site"], records["is_outline"]
        if bare := sorted(set(rows).difference(self.site.tolist())):
            self.middle, self.site = np.append(self.middle, area.at[bare]), np.append(self.site, bare)
            self.half = np.append(self.half, np.zeros(len(bare), self.half.dtype))
            self._is_outline = np.append(self._is_outline, np.zeros(len(bare), bool))
        self._nearest = Nearest(self.middle)

    def feet(self, positions: Array) -> tuple[Array, Array]:
        """For each position: the nearest point of the shapes, and the index of the segment that it is on."""
        near = self._nearest.to(positions, min(SEARCHED, len(self.middle)))
        middle, half = self.middle.take(near), self.half.take(near)
        share = ((positions[:, None] - middle) * half.conj()).real / (np.abs(half) ** 2 + 1e-6)
        feet = middle + half * np.minimum(np.maximum(share, -1), 1)
        best = np.arange(len(near)), np.abs(feet - positions[:, None]).argmin(axis=1)
        return feet[best], near[best]

    @cached_property
    def box(self) -> tuple[complex, complex]:
        """The centre of the middles' bounding box, and the offset of its north-east corner."""
        x, y = self.middle.real, self.middle.imag
        low, high = complex(x.min(), y.min()), complex(x.max(), y.max())
        return (low + high) / 2, (high - low) / 2

    def nearest(self, position: complex) -> tuple[complex, int]:
        """`feet` of one position, for which arrays are slow."""
        found = []
        for segment in self._nearest.to(np.array([position]), min(SEARCHED, len(self.middle)))[0].tolist():
            middle, half = self.middle.item(segment), self.half.item(segment)
            share = ((position - middle) * half.conjugate()).real / (abs(half) ** 2 + 1e-6)
            found.append((middle + half * min(max(share, -1), 1), segment))
        return min(found, key=lambda pair: abs(pair[0] - position))

    def foot(self, position: complex) -> tuple[complex, complex]:
        """The nearest point, and the direction of its segment."""
        foot, segment = self.nearest(complex(position))
        half = self.half.item(segment)
        return foot, half / max(abs(half), 1e-6)

    def distance_m(self, positions: Array) -> Array:
        """It is 0 inside an outline."""
        feet, segment = self.feet(positions)
        offset = positions - feet
        is_inside = self._is_outline[segment] & ((offset * self.half[segment].conj()).imag > 0)
        return np.where(is_inside, 0, np.abs(offset))
