"""From a city's rows and map to finished runs."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from rendezvous.errors import InputError
from rendezvous.evaluation.datasets import Row
from rendezvous.files import DRAFT_SUFFIX
from rendezvous.geo import Point
from rendezvous.maps.mapfile import MapFile
from rendezvous.progress import Progress
from rendezvous.research.graph.graph import MapGraph
from rendezvous.research.paper.t5 import runs
from rendezvous.research.paper.t5.fitting import fit
from rendezvous.research.paper.t5.graph_codes import GraphCodes
from rendezvous.research.paper.t5.grid import Grid
from rendezvous.research.paper.t5.network import T5Network
from rendezvous.research.paper.t5.paths import Paths
from rendezvous.research.paper.t5.predicting import T5System
from rendezvous.research.paper.t5.scoring import ends_on, score
from rendezvous.research.paper.t5.sequences import Sequences
from rendezvous.research.paper.t5.settings import T5_GRAPH, Settings
from rendezvous.research.paper.t5.splitting import hold_out


class Trainer:
    """Trains either system with any seed on one city, and finds the rows' paths only once."""

    def __init__(
        self,
        rows: Sequence[Row],
        map_file: MapFile,
        settings: Settings,
        progress: Progress = lambda *_: None,
    ) -> None:
        self._rows, self._map, self._settings, self._progress = rows, map_file, settings, progress
        self.grid = Grid(map_file.info.bounds, settings.level)
        self._ends = ends_on(self.grid, rows)

    @cached_property
    def _paths(self) -> list[list[Point]]:
        finder, paths = Paths(MapGraph(self._map)), []
        for start, goal in self._ends:
            paths.append(finder.between(start, goal, self._settings.landmarks))
            self._progress("Finding paths", len(paths), len(self._ends))
        return paths

    def train(
        self, system: str, seed: int, folder: Path, on_epoch: Callable[[runs.History], None] = lambda _: None
    ) -> runs.History:
        """Train into `folder`, going on from whatever the same run left there."""
        content = ascii([(row.text, row.start, row.goal) for row in self._rows]).encode()
        hashes = hashlib.sha256(content).hexdigest(), self._map.sha256
        run = runs.Run(system, seed, self._settings, *hashes, self.grid.bounds)
        is_held = hold_out([goal for _, goal in self._ends], self._settings.held_out, seed)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(folder / runs.LOCK, blocking=False):
                history = _earlier_history(run, folder) or self._fit(run, is_held, folder, on_epoch)
                replace(run, history=history).save(folder)
                (folder / runs.CHECKPOINT).unlink(missing_ok=True)
        except Timeout as error:
            raise InputError(f"another command is training in {folder}") from error
        return history

    def _fit(
        self, run: runs.Run, is_held: list[bool], folder: Path, on_epoch: Callable[[runs.History], None]
    ) -> runs.History:
        network = T5Network.from_base(run.settings, with_graph=run.system == T5_GRAPH, seed=run.seed)
        run.save(folder)
        codes = self._codes(run, folder) if run.system == T5_GRAPH else None
        sequences = Sequences(network.tokenizer, self.grid, codes)
        system = T5System(run.system, network, sequences)
        held = [row for row, is_out in zip(self._rows, is_held, strict=True) if is_out]
        examples = [
            (source, sequences.target(path))
            for row, path, is_out in zip(self._rows, self._paths, is_held, strict=True)
            if not is_out and (source := sequences.source(row))
        ]
        return fit(
            network,
            examples,
            (lambda: score(system, held)) if held else None,
            folder,
            seed=run.seed,
            report=lambda done, total: self._progress(f"Training {run.system}, seed {run.seed}", done, total),
            on_epoch=on_epoch,
        )

    def _codes(self, run: runs.Run, folder: Path) -> GraphCodes:
        path = folder / runs.GRAPH
        if not path.exists():
            GraphCodes.from_map(self._map, run.settings, seed=run.seed, progress=self._progress).save(path)
        with runs.reading(folder):
            return GraphCodes.from_file(path)


def _earlier_history(run: runs.Run, folder: Path) -> runs.History | None:
    """The history of this run if `folder` holds it finished. Anything else there is refused, and kept."""
    if not (folder / runs.RECORD).exists():
        if any(path.name != runs.LOCK and path.suffix != DRAFT_SUFFIX for path in folder.iterdir()):
            raise InputError(f"{folder} holds other files: choose another folder")
        return None
    earlier = runs.Run.from_folder(folder)
    if earlier != run:
        old, new = (
            {"system": one.system, "seed": one.seed, "rows": one.rows_sha256, "map": one.map_sha256}
            | asdict(one.settings)
            for one in (earlier, run)
        )
        changed = ", ".join(name for name in new if old[name] != new[name])
        raise InputError(f"{folder} holds a run that differs in its {changed}: choose another folder")
    return earlier.history
