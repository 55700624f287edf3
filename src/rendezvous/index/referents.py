"""Referents: the sites of an area that a phrase could stand for."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from rendezvous.geo import Array


@dataclass(frozen=True, eq=False)
class Referents:
    """The sites that a phrase could mean, in order of row, and how well it fits each, from 0 to 1."""

    rows: Array
    quality: Array
    group: int = -1
    """For a category, its index in the language's `groups`."""

    @classmethod
    def from_qualities(cls, qualities: Mapping[int, float], group: int = -1) -> Referents:
        rows = sorted(qualities)
        return cls(np.array(rows, np.int32), np.array([qualities[row] for row in rows], np.float32), group)

    def only(self, is_kept: Array) -> Referents:
        return self if is_kept.all() else Referents(self.rows[is_kept], self.quality[is_kept], self.group)

    def items(self) -> Iterator[tuple[int, float]]:
        """Each row with its quality."""
        return zip(self.rows.tolist(), self.quality.tolist(), strict=True)
