"""A scene: an area with its gazetteer, and what is worked out once for each meaning in it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from rendezvous.geo import Array, as_xy
from rendezvous.language.gazetteer import Gazetteer, Meaning
from rendezvous.maps.area import Area
from rendezvous.maps.nearest import Nearest
from rendezvous.maps.sheet import PLACE, SPOT, STREET

CELL_M = 40
# Nearness falls off over NEAR_M, and ends at REACH_CELLS; for a common kind of place, at a third of that.
NEAR_M, REACH_CELLS, COMMON_CELLS = 130, 18, 250
STREET_NEAR_M, BESIDE_STREET = 70, 0.25
# Added to the share of sites that are near a meaning, so that no one name outweighs all the others.
RAREST = 0.002
# Referents that fit a phrase this well, next to the best, are searched apart from the rest.
BEST_FIT = 0.85

PIECE = np.dtype(
    [("middle", "<c8"), ("half", "<c8"), ("site", "<i4"), ("quality", "<f4"), ("is_outline", "?")], align=True
)


@dataclass(frozen=True, eq=False)
class Shapes:
    """The outlines, lines and points of some sites, as PIECE records in order of site."""

    pieces: Array

    @cached_property
    def sites(self) -> Array:
        return self.pieces["site"].astype(np.intp)

    @cached_property
    def site_count(self) -> int:
        return 1 + int(np.count_nonzero(np.diff(self.sites)))

    @cached_property
    def nearest(self) -> Nearest:
        return Nearest(self.pieces["middle"])


@dataclass(frozen=True)
class Nearness:
    """The log odds that a site is the goal, given what is near the goal: partly by cell, partly by site."""

    cells: Array
    by_cell: Array
    sites: Array
    by_site: Array


class Scene:
    """Arrays "by site" have one value for each row in `rows`, the sites that can be an answer."""

    def __init__(self, area: Area) -> None:
        self.area = area
        self.gazetteer = Gazetteer(area)
        self.rows = area.standing
        self.at = area.at[self.rows]
        self.east, self.north = self.at.real.copy(), self.at.imag.copy()
        sites = area.sites.take(self.rows)
        self.kind = sites["kind"].copy()
        self.groups = self.gazetteer.groups[self.rows]
        self._street = sites["street"].astype(np.intp)
        self._side_street = np.where(np.abs(sites["to_corner"]) < 45, sites["cross_street"], -1).astype(
            np.intp
        )
        self.blocks = area.sites["block"].copy()
        self.index_of = np.full(len(area.sites), -1)
        self.index_of[self.rows] = np.arange(len(self.rows))

        xy = as_xy(self.at) if len(self.at) else np.zeros((1, 2))
        margin = 2 * REACH_CELLS + 1
        self._corner = complex(*xy.min(axis=0)) - margin * CELL_M * (1 + 1j)
        width, height = (np.ptp(xy, axis=0) // CELL_M).astype(int) + 2 * margin + 1
        self._shape = int(height), int(width)
        self._cell = self._cells(self.at)
        # Only the cells with sites in them are numbered. The others share the number after the last.
        occupied, self._cell_number, crowd = np.unique(self._cell, return_inverse=True, return_counts=True)
        self._crowd = crowd.astype(np.float32)
        self._numbers = np.full(height * width, len(occupied), np.int32)
        self._numbers[occupied] = np.arange(len(occupied))
        self._has_no_edges = np.bincount(area.edges["site"], minlength=len(area.sites)) == 0
        self._places, self._spots = (self._counts_around(self.kind == kind) for kind in (PLACE, SPOT))
        self.shapes = lru_cache(maxsize=1024)(self._shapes)
        self.nearness = lru_cache(maxsize=1024)(self._nearness)

    def _cells(self, at: Array, margin: int = 0) -> Array:
        """The raster cell of each position, or -1 within `margin` cells of the raster's edge or beyond it."""
        offset = (at - self._corner) / CELL_M
        x, y = np.floor(offset.real).astype(np.intp), np.floor(offset.imag).astype(np.intp)
        height, width = self._shape
        inside = (x >= margin) & (y >= margin) & (x < width - margin) & (y < height - margin)
        return np.where(inside, y * width + x, -1)

    def _counts_around(self, chosen: Array) -> Array:
        counts = np.bincount(self._cell[chosen], minlength=self._shape[0] * self._shape[1])
        sums = np.pad(counts.reshape(self._shape), (6, 5)).cumsum(axis=0).cumsum(axis=1)
        within = sums[11:, 11:] - sums[:-11, 11:] - sums[11:, :-11] + sums[:-11, :-11]
        return np.asarray(within.ravel(), np.float32)

    def density(self, at: Array) -> tuple[Array, Array]:
        """How many places, and how many spots, lie within about 200 m of each position."""
        cells = self._cells(at)
        return self._places[cells], self._spots[cells]

    def _shapes(self, meaning: Meaning) -> tuple[Shapes, ...]:
        """The shapes of the referents that fit best, then of any others."""
        area = self.area
        edge_rows = area.edges_of(meaning.rows)
        edges, points = area.edges.take(edge_rows), meaning.rows[self._has_no_edges[meaning.rows]]
        pieces = np.zeros(len(edges) + len(points), PIECE)
        pieces["middle"] = np.concatenate([area.edge_at[edge_rows], area.at[points]])
        pieces["site"] = np.concatenate([edges["site"], points])
        for field in ("half", "is_outline"):
            pieces[field][: len(edges)] = edges[field]
        pieces["quality"] = meaning.quality[np.searchsorted(meaning.rows, pieces["site"])]
        pieces = pieces.take(np.argsort(pieces["site"], kind="stable"))
        is_best = pieces["quality"] >= BEST_FIT * meaning.quality.max(initial=0)
        return tuple(Shapes(pieces.compress(tier)) for tier in (is_best, ~is_best) if tier.any())

    def _nearness(self, meaning: Meaning) -> Nearness:
        at, quality = (
            np.concatenate([shapes.pieces[field] for shapes in self.shapes(meaning)])
            for field in ("middle", "quality")
        )
        if self.area.sites["kind"][meaning.rows[0]] != STREET:
            at, quality = np.append(at, self.area.at[meaning.rows]), np.append(quality, meaning.quality)
            return self.nearness_to(at, quality**2)
        cells, near = self._spread(at, BESIDE_STREET * quality, STREET_NEAR_M)
        by_street = np.zeros(len(self.area.sites) + 1, np.float32)
        by_street[meaning.rows] = meaning.quality
        on_street = np.maximum(by_street[self._street], by_street[self._side_street])
        sites = np.flatnonzero(on_street > 0)
        usual = self._usual(cells, near) + len(sites) / max(len(self.rows), 1)
        beside = BESIDE_STREET * on_street[sites]
        return Nearness(cells, np.log1p(near / usual), sites, np.log1p(on_street[sites] / (usual + beside)))

    def nearness_to(self, at: Array, weights: Array | None = None) -> Nearness:
        cells, near = self._spread(at, np.ones(len(at), np.float32) if weights is None else weights, NEAR_M)
        return Nearness(cells, np.log1p(near / self._usual(cells, near)), cells[:0], near[:0])

    def total(self, weighted: Iterable[tuple[float, Nearness]]) -> Array:
        """By site: the weighted sum of some nearnesses."""
        by_cell, by_site = np.zeros(len(self._crowd), np.float32), np.zeros(len(self.rows), np.float32)
        for weight, nearness in weighted:
            np.add.at(by_cell, nearness.cells, weight * nearness.by_cell)
            np.add.at(by_site, nearness.sites, weight * nearness.by_site)
        return np.asarray(by_site + by_cell.take(self._cell_number))

    def _usual(self, cells: Array, near: Array) -> float:
        return float(self._crowd[cells] @ near) / max(len(self.rows), 1) + RAREST

    def _spread(self, at: Array, weights: Array, scale_m: float) -> tuple[Array, Array]:
        """The numbers of the cells in reach, and the greatest weight in each, fading with distance."""
        cells = self._cells(at, REACH_CELLS)
        order = np.argsort(-weights[keep := cells >= 0], kind="stable")
        cells, first = np.unique(cells[keep][order], return_index=True)
        reach = REACH_CELLS // 3 if len(cells) > COMMON_CELLS or scale_m < NEAR_M else REACH_CELLS
        dy, dx, fade = _stamp(reach, scale_m)
        greatest = np.zeros(len(self._crowd) + 1, np.float32)
        reached = self._numbers.take(cells[:, None] + (dy * self._shape[1] + dx))
        np.maximum.at(greatest, reached.ravel(), (weights[keep][order][first, None] * fade).ravel())
        numbers = np.flatnonzero(greatest[:-1] > 0)
        return numbers, greatest[numbers]


@lru_cache
def _stamp(reach: int, scale_m: float) -> tuple[Array, Array, Array]:
    dy, dx = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    distance = np.hypot(dx, dy)
    disc = distance <= reach
    return dy[disc], dx[disc], ((1 + (distance[disc] * CELL_M / scale_m) ** 2) ** -1.5).astype(np.float32)
