"""The extents of named areas. Each gives, for positions, how likely a person there is to name the area."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from rendezvous._kernels import Nearest
from rendezvous.geo import Array

Extent = Callable[[Array], Array]

# An outline's distance is measured to at most about this many points along it.
OUTLINE_POINTS = 20_000
# A disc is a guess at a shape, so its margin is this large a share of its radius.
DISC_MARGIN = 0.6


def fade(beyond: Array) -> Array:
    """1 up to an edge, 0.6 one margin beyond it, and 0.01 three margins beyond."""
    return np.asarray(np.exp(-0.5 * np.square(np.maximum(beyond, 0))))


def everywhere(positions: Array, /) -> Array:
    return np.ones(len(positions))


def nowhere(positions: Array) -> Array:
    return np.zeros(len(positions))


def union(extents: Sequence[Extent]) -> Extent:
    def holds(positions: Array) -> Array:
        best = extents[0](positions)
        for extent in extents[1:]:
            if len(doubted := np.flatnonzero(best < 1)):
                best[doubted] = np.maximum(best[doubted], extent(positions[doubted]))
        return best

    return holds


def disc(centre: complex, radius_m: float) -> Extent:
    return lambda positions: fade((np.abs(positions - centre) / radius_m - 1) / DISC_MARGIN)


class PointSet:
    """Some positions, of which there must be at least one."""

    def __init__(self, at: Array) -> None:
        self.at = np.ascontiguousarray(at, np.complex64)
        self.tree = Nearest(self.at)

    def nearest(self, positions: Array) -> Array:
        return self.tree.to(np.asarray(positions, np.complex64))[:, 0]

    def distances_m(self, positions: Array) -> Array:
        return np.asarray(np.abs(self.at[self.nearest(positions)] - positions))


def cell(own: PointSet, rivals: PointSet | None, margin_m: float, slack: float, reach_m: float) -> Extent:
    """Where the area's own signs are about as near as those of any rival, and within `reach_m`.

    The farther the nearest rival, the less is known of the border, so the margin grows by `slack` of that.
    """

    def holds(positions: Array) -> Array:
        own_m = own.distances_m(positions)
        beyond = own_m / reach_m - 1
        if rivals is not None:
            rival_m = rivals.distances_m(positions)
            beyond = np.maximum(beyond, (own_m - (1 + slack) * rival_m) / (margin_m + slack * rival_m))
        return fade(beyond)

    return everywhere if rivals is None and reach_m == math.inf else holds


class Outline:
    """What an odd number of closed rings enclose."""

    def __init__(self, rings: Sequence[Array], margin_m: float) -> None:
        self._margin_m = margin_m
        self._from = np.concatenate([ring[:-1] for ring in rings])
        self._to = np.concatenate([ring[1:] for ring in rings])
        # Edges are listed by the east-west bands that they cross, so that a position meets only a few.
        is_sloped = self._from.imag != self._to.imag
        start, end = self._from[is_sloped], self._to[is_sloped]
        low, high = np.minimum(start.imag, end.imag), np.maximum(start.imag, end.imag)
        self._south, self._bands = float(self._from.imag.min()), len(start) + 1
        self._band_m = max(float(np.ptp(self._from.imag)), 1) / self._bands
        first = self._band(low)
        edge, step = _repeats(self._band(high) - first + 1)
        band = first[edge] + step
        _, slot = _repeats(np.bincount(band))
        order = np.argsort(band, kind="stable")
        slope = (end - start).real / (end - start).imag
        self._edges = np.zeros((4, self._bands, slot.max(initial=0) + 1))
        columns = np.stack([low, high, slope, start.real - slope * start.imag])
        self._edges[:, band[order], slot] = columns[:, edge[order]]

    def __call__(self, positions: Array) -> Array:
        low, high, slope, offset = self._edges[:, self._band(positions.imag)]
        east, north = positions.real[:, None], positions.imag[:, None]
        crossings = ((low <= north) & (north < high) & (offset + slope * north > east)).sum(axis=1)
        holds = np.ones(len(positions))
        if len(outside := np.flatnonzero(crossings % 2 == 0)):
            holds[outside] = fade(self._points.distances_m(positions[outside]) / self._margin_m)
        return holds

    def contains(self, position: complex) -> bool:
        east, north = position.real, position.imag
        band = math.floor((north - self._south) / self._band_m)
        if not 0 <= band < self._bands:
            return False
        edges = zip(*self._edges[:, band].tolist(), strict=True)
        return sum(low <= north < high and x + slope * north > east for low, high, slope, x in edges) % 2 == 1

    def _band(self, north: Array) -> Array:
        band = (north.astype(float) - self._south) / self._band_m
        return np.asarray(np.minimum(np.maximum(band, 0), self._bands - 1).astype(np.intp))

    @cached_property
    def _points(self) -> PointSet:
        along = self._to - self._from
        step_m = max(self._margin_m / 2, float(np.abs(along).sum()) / OUTLINE_POINTS)
        counts = (np.abs(along) // step_m).astype(np.intp) + 1
        edge, step = _repeats(counts)
        return PointSet(self._from[edge] + along[edge] * step / counts[edge])


def _repeats(counts: Array) -> tuple[Array, Array]:
    """Each index as often as its count, and with each the number of times that it came before."""
    index = np.repeat(np.arange(len(counts)), counts)
    return index, np.arange(len(index)) - (np.cumsum(counts) - counts)[index]
