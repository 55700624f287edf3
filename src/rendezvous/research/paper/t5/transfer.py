"""The paper's Table 8: both systems, trained on one city and tested on another."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from rendezvous.errors import InputError
from rendezvous.evaluation.datasets import Row
from rendezvous.maps.mapfile import MapFile
from rendezvous.research.paper.t5.grid import Grid
from rendezvous.research.paper.t5.predicting import is_same_city, load_system
from rendezvous.research.paper.t5.runs import History, seed_folder
from rendezvous.research.paper.t5.scoring import ends_on, score
from rendezvous.research.paper.t5.settings import T5, T5_GRAPH
from rendezvous.research.paper.t5.training import Trainer


def train_and_test(
    trainer: Trainer,
    rows: Sequence[Row],
    map_file: MapFile,
    output: Path,
    seeds: Sequence[int],
    on_epoch: Callable[[History], None],
) -> dict[str, list[dict[str, float]]]:
    """Each system's metrics on the other city's `rows`, seed by seed."""
    # Whatever is wrong with the test shows before the hours of training.
    if is_same_city(trainer.grid.bounds, map_file):
        raise InputError("both maps are of one city: use `paper train` and `evaluate` for that")
    if len(ends_on(Grid(map_file.info.bounds, trainer.grid.level), rows)) < 2:
        raise InputError("the test needs at least two rows")

    def scored(system: str, seed: int) -> dict[str, float]:
        folder = seed_folder(output / system, seed)
        trainer.train(system, seed, folder, on_epoch)
        return score(load_system(folder, map_file), rows)

    return {system: [scored(system, seed) for seed in seeds] for system in (T5, T5_GRAPH)}
