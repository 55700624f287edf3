"""What T5+Graph knows of a city: the clusters of each S2 cell's vector in the graph."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save_file

from rendezvous.errors import InputError
from rendezvous.files import atomic_rewrite
from rendezvous.geo import Point
from rendezvous.maps.mapfile import MapFile
from rendezvous.progress import Progress
from rendezvous.research.paper.t5.cell_graph import MIDDLE, CellGraph
from rendezvous.research.paper.t5.grid import cell_at
from rendezvous.research.paper.t5.quantising import Quantisers
from rendezvous.research.paper.t5.settings import Settings


@dataclass(frozen=True)
class GraphCodes:
    quantisers: Quantisers
    by_cell: dict[int, list[int]]

    @classmethod
    def from_map(
        cls,
        map_file: MapFile,
        settings: Settings,
        *,
        seed: int,
        quantisers: Quantisers | None = None,
        progress: Progress = lambda *_: None,
    ) -> GraphCodes:
        """Embed a map's graph, and cluster it anew unless a trained run's `quantisers` are given."""
        from rendezvous.research.paper.t5.node2vec import embed  # gensim takes seconds to import

        if not (places := map_file.places()):
            raise InputError(f"{map_file.path} has no places, and T5+Graph needs some")
        graph = CellGraph.from_places(places)
        vectors = embed(
            graph.adjacency,
            settings,
            seed=seed,
            workers=torch.get_num_threads(),
            report=lambda done, total: progress("Embedding the graph", done, total),
        )
        # Skip-gram vectors share a large common part, which would swamp their cosines.
        vectors -= vectors.mean(0)
        nodes = graph.middle_cells()
        vectors = vectors[list(nodes.values())]
        quantisers = quantisers or Quantisers.fit(
            vectors,
            count=settings.quantisers,
            clusters=settings.clusters,
            width=settings.projection,
            seed=seed,
        )
        return cls(quantisers, dict(zip(nodes, quantisers.codes(vectors).tolist(), strict=True)))

    @classmethod
    def from_file(cls, path: Path) -> GraphCodes:
        saved = load_file(path)
        by_cell = dict(zip(saved["cells"].tolist(), saved["codes"].tolist(), strict=True))
        return cls(Quantisers(saved["projections"], saved["centres"]), by_cell)

    def save(self, path: Path) -> None:
        arrays = {
            "projections": self.quantisers.projections,
            "centres": self.quantisers.centres,
            "cells": np.array(list(self.by_cell), np.uint64),
            "codes": np.array(list(self.by_cell.values()), np.int32),
        }
        with atomic_rewrite(path) as draft:
            save_file(arrays, draft)

    def at(self, point: Point) -> list[int]:
        """The cluster of a point's cell by each quantiser, or none where the graph does not reach."""
        return self.by_cell.get(cell_at(point, MIDDLE), [])
