"""Vectors to cluster numbers: a linear projection, then k-means by cosine similarity."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rendezvous.geo import Array

MOST_ROUNDS = 50


@dataclass(frozen=True)
class Quantisers:
    """Several clusterings of the same vectors, each after a projection of its own."""

    projections: Array
    """By quantiser, dimension of the vectors and projected dimension."""
    centres: Array
    """Unit vectors, by quantiser and cluster."""

    @classmethod
    def fit(cls, vectors: Array, *, count: int, clusters: int, width: int, seed: int) -> Quantisers:
        rng = np.random.default_rng(seed)
        projections = rng.standard_normal((count, vectors.shape[1], width), np.float32)
        centres = [_k_means(_unit(vectors @ projection), clusters, rng) for projection in projections]
        return cls(projections, np.stack(centres))

    def codes(self, vectors: Array) -> Array:
        """The cluster of each vector (rows) by each quantiser (columns)."""
        return np.asarray((vectors @ self.projections @ self.centres.swapaxes(1, 2)).argmax(2).T)


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))


def _k_means(directions: Array, clusters: int, rng: np.random.Generator) -> Array:
    centres = rng.choice(directions, clusters, replace=len(directions) < clusters)
    members = None
    for _ in range(MOST_ROUNDS):
        earlier, members = members, (directions @ centres.T).argmax(1)
        if earlier is not None and (earlier == members).all():
            break
        sums = np.zeros_like(centres)
        np.add.at(sums, members, directions)
        centres = np.where(sums.any(1, keepdims=True), _unit(sums), centres)
    return centres
