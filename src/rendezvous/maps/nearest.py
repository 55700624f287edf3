"""Nearest neighbours, for locating. SciPy's tree takes longer to import than a map takes to open."""

from __future__ import annotations

import os

import numpy as np

from rendezvous.geo import Array

# pykdtree reads this as it loads. Its queries here are too small to share between threads.
_threads = os.environ.get("OMP_NUM_THREADS")
os.environ["OMP_NUM_THREADS"] = "1"
try:
    from pykdtree.kdtree import KDTree
finally:
    if _threads is None:
        del os.environ["OMP_NUM_THREADS"]
    else:
        os.environ["OMP_NUM_THREADS"] = _threads


class Nearest:
    def __init__(self, positions: Array) -> None:
        self._tree = KDTree(_as_rows(positions))

    def to(self, positions: Array, count: int = 1) -> Array:
        """For each position, the indices of its `count` nearest, of which there must be that many."""
        indices = self._tree.query(_as_rows(positions), k=count)[1]
        return np.asarray(indices, np.intp).reshape(len(positions), count)


def _as_rows(positions: Array) -> Array:
    return np.ascontiguousarray(positions, np.complex64).view(np.float32).reshape(-1, 2)
