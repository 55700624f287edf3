"""Vectors for the nodes of a graph: node2vec with p = q = 1, whose walks are uniform."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from gensim.models import Word2Vec
from scipy import sparse

from rendezvous.geo import Array
from rendezvous.research.paper.t5.settings import Settings


@dataclass(frozen=True)
class Walks:
    """`count` walks from every node. They are drawn again for each pass, the same, and never all held."""

    adjacency: sparse.csr_array
    count: int
    length: int
    seed: int
    tick: Callable[[], None] = lambda: None

    def __iter__(self) -> Iterator[list[int]]:
        rng = np.random.default_rng(self.seed)
        first, degree = self.adjacency.indptr[:-1], np.diff(self.adjacency.indptr)
        for _ in range(self.count):
            steps = [rng.permutation(len(first))]
            while len(steps) < self.length:
                steps.append(self.adjacency.indices[first[steps[-1]] + rng.integers(degree[steps[-1]])])
            yield from np.transpose(steps).tolist()
            self.tick()


def embed(
    adjacency: sparse.csr_array,
    settings: Settings,
    *,
    seed: int,
    workers: int,
    report: Callable[[int, int], None],
) -> Array:
    """A row for each node. Only with one worker does a seed give the same vectors every time."""
    # One pass counts the nodes, and the others train.
    rounds = settings.walks * (1 + settings.graph_epochs)
    done = iter(range(1, rounds + 1))
    model = Word2Vec(
        Walks(adjacency, settings.walks, settings.walk_length, seed, lambda: report(next(done), rounds)),
        vector_size=settings.embedding,
        window=settings.window,
        batch_words=settings.word_batch,
        epochs=settings.graph_epochs,
        sg=1,
        min_count=1,
        seed=seed,
        workers=workers,
    )
    return np.asarray(model.wv.vectors[[model.wv.key_to_index[node] for node in range(adjacency.shape[0])]])
