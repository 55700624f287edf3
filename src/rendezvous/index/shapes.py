"""The lines, outlines and points of some sites, for measuring how positions lie from them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from rendezvous._kernels import Nearest
from rendezvous.geo import Array, unit
from rendezvous.maps.area import MapArea

# The segment nearest a position is among those of this many nearest middles.
SEARCHED = 3


class SiteShapes:
    """`middle` and `half` are the segments, of which a point is one of no length."""

    def __init__(self, area: MapArea, rows: Sequence[int]) -> None:
        sites = np.array(rows, np.int64)
        edges = area.edges_of(sites)
        bare = np.setdiff1d(sites, area.edges["site"][edges])
        self.middle = np.concatenate([area.edge_at[edges], area.at[bare]])
        self.half, self._is_outline = (
            np.pad(area.edges[f][edges], (0, len(bare))) for f in ("half", "is_outline")
        )
        self.site = np.concatenate([area.edges["site"][edges], bare])
        self._nearest = Nearest(self.middle)

    def feet(self, positions: Array) -> tuple[Array, Array]:
        """For each position: the nearest point of the shapes, and the index of the segment that it is on."""
        near = self._nearest.to(positions, min(SEARCHED, len(self.middle)))
        middle, half = self.middle[near], self.half[near]
        share = ((positions[:, None] - middle) * half.conj()).real / (np.abs(half) ** 2 + 1e-6)
        feet = middle + half * share.clip(-1, 1)
        best = np.arange(len(near)), np.abs(feet - positions[:, None]).argmin(axis=1)
        return feet[best], near[best]

    def foot(self, position: complex) -> tuple[complex, complex]:
        """The nearest point, and the direction of its segment."""
        (foot,), segment = self.feet(np.array([position]))
        return complex(foot), complex(unit(self.half[segment])[0])

    def distance_m(self, positions: Array) -> Array:
        """It is 0 inside an outline."""
        feet, segment = self.feet(positions)
        offset = positions - feet
        is_inside = self._is_outline[segment] & ((offset * self.half[segment].conj()).imag > 0)
        return np.where(is_inside, 0, np.abs(offset))
