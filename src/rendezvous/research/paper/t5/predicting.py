"""A trained run as a system that answers rows."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from rendezvous.errors import ModelError
from rendezvous.evaluation.datasets import Row
from rendezvous.geo import Bounds, Point
from rendezvous.maps.cache_folder import cache_dir
from rendezvous.maps.mapfile import MapFile
from rendezvous.research.paper.t5 import runs
from rendezvous.research.paper.t5.graph_codes import GraphCodes
from rendezvous.research.paper.t5.grid import Grid
from rendezvous.research.paper.t5.network import T5Network
from rendezvous.research.paper.t5.sequences import Sequences
from rendezvous.research.paper.t5.settings import T5_GRAPH


@dataclass(frozen=True)
class T5System:
    name: str
    network: T5Network
    sequences: Sequences

    def predict(self, rows: Sequence[Row]) -> list[Point | None]:
        """The centre of each goal's cell: None without a start on the map, or for undecodable output."""
        sources = [self.sequences.source(row) for row in rows]
        written = iter(self.network.write([source for source in sources if source]))
        return [self.sequences.goal(next(written)) if source else None for source in sources]


def load_system(folder: str | PathLike[str], map_file: MapFile) -> T5System:
    """Open a run for the rows of a map.

    In the city where it was trained, it keeps the grid and graph that it learned, whichever map of that city
    is given. In any other, it takes them from the map.
    """
    folder = runs.find_run(Path(folder))
    run = runs.Run.from_folder(folder)
    if run.history is None:
        raise ModelError(f"the run in {folder} has not finished: repeat its `rendezvous paper train` command")
    with runs.reading(folder):
        network = T5Network.from_folder(folder, run.settings)
        codes = GraphCodes.from_file(folder / runs.GRAPH) if run.system == T5_GRAPH else None
    is_home = is_same_city(run.bounds, map_file)
    grid = Grid(run.bounds if is_home else map_file.info.bounds, run.settings.level)
    if codes and not is_home:
        codes = _codes_abroad(run, codes, map_file)
    return T5System(run.system, network, Sequences(network.tokenizer, grid, codes))


def is_same_city(trained_on: Bounds, map_file: MapFile) -> bool:
    return trained_on.contains(map_file.info.bounds.centre)


def _codes_abroad(run: runs.Run, home: GraphCodes, map_file: MapFile) -> GraphCodes:
    """Cached, because with the paper's settings a graph takes hours to embed."""
    key = repr((runs.FORMAT_VERSION, run.settings, run.seed, map_file.sha256)).encode()
    digest = hashlib.sha256(key + home.quantisers.centres.tobytes()).hexdigest()
    path = cache_dir() / f"t5-graph-{digest[:24]}.safetensors"
    if not path.exists():
        GraphCodes.from_map(map_file, run.settings, seed=run.seed, quantisers=home.quantisers).save(path)
    with runs.reading(path):
        return GraphCodes.from_file(path)
