"""From the options that name a system to the system itself."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rendezvous.cli.options import open_locator, progress_bar, required_map
from rendezvous.errors import InputError
from rendezvous.extras import needs_extra
from rendezvous.geo import Point
from rendezvous.maps.cache import open_map
from rendezvous.maps.mapfile import MapFile

if TYPE_CHECKING:
    from rendezvous.evaluation.datasets import Row
    from rendezvous.evaluation.systems import System

SYSTEMS = ("rendezvous", "stop", "center", "landmark", "t5", "t5-graph")
LEARNED = ("rendezvous", "t5", "t5-graph")

RegionOption = Annotated[
    str | None,
    typer.Option(
        "--region",
        metavar="W,S,E,N|FILE",
        help="The region of Center: a box, or GeoJSON polygons. By default, the extent of the map's places.",
    ),
]


def check_system(name: str) -> str:
    if (known := name.strip().lower().replace("+", "-").replace("_", "-")) not in SYSTEMS:
        raise InputError(f"there is no system {name!r}: choose from {', '.join(SYSTEMS)}")
    return known


@dataclass
class Resources:
    """The `--map` and `--region` options, each opened only if a system needs it."""

    map_path: Path | None
    region: str | None

    @cached_property
    def map_file(self) -> MapFile:
        with progress_bar() as progress:
            return open_map(required_map(self.map_path), progress=progress)

    def system(self, name: str, model: Path | None = None) -> System:
        from rendezvous.evaluation.systems import System
        from rendezvous.research.benchmark.baselines import BASELINES, baseline
        from rendezvous.research.benchmark.regions import Regions

        if name == "rendezvous":
            return System.from_locator(open_locator(self.map_path, model))
        if name in BASELINES:
            regions = None if self.region is None else Regions.from_option(self.region)
            return baseline(name, lambda: self.map_file, regions)
        if model is None:
            raise InputError(f"the system {name} needs --model FOLDER, which `rendezvous paper train` writes")
        system = self.t5(model)
        if system.name != name:
            raise InputError(f"{model} holds a {system.name} model, not {name}: give --system {system.name}")
        return system

    def t5(self, folder: Path) -> System:
        from rendezvous.evaluation.systems import System

        with needs_extra("paper"):
            from rendezvous.research.paper.t5.predicting import load_system
            from rendezvous.research.paper.t5.runs import WEIGHTS, find_run

            loaded = load_system(folder, self.map_file)
        with (find_run(folder) / WEIGHTS).open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        return System.from_points(loaded.name, loaded.predict, digest)

    def saved(self, path: Path, rows: Sequence[Row]) -> System:
        from rendezvous.evaluation.systems import System

        points = self.predictions(path, rows)
        return System.from_points(path.name, lambda _: points)

    def predictions(self, path: Path, rows: Sequence[Row]) -> list[Point | None]:
        """A file's answers to the rows that are about the map. It need not hold the others."""
        from rendezvous.evaluation.predictions import read_predictions
        from rendezvous.evaluation.run import rows_about

        others = set(rows).difference(rows_about(rows, self.map_file if self.map_path else None))
        points = read_predictions(path, rows, optional=others)
        return [point for row, point in zip(rows, points, strict=True) if row not in others]
