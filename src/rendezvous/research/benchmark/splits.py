"""The RVS benchmark: its splits, the paper's figures, and the layout of a folder that holds it."""

from __future__ import annotations

import hashlib
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

from rendezvous.errors import InputError
from rendezvous.maps.importer.osm import SUFFIXES

_DATA = tomllib.loads((files(__package__) / "data" / "benchmark.toml").read_text(encoding="utf-8"))
CREDIT: str = _DATA["credit"]
PUBLISHED_URL: str = _DATA["url"]


@dataclass(frozen=True)
class Split:
    """One file of the data set. The paper's figures are by system, and a training set has none."""

    file: str
    city: str
    title: str
    published: dict[str, list[float]] = field(default_factory=dict)
    spread: dict[str, list[float]] = field(default_factory=dict)


SPLITS = tuple(Split(**split) for split in _DATA["splits"])


def splits_of(cities: Sequence[str]) -> list[Split]:
    """The splits of these cities, or of all if none is named."""
    known = list(dict.fromkeys(split.city for split in SPLITS))
    wanted = [city.strip().lower() for city in cities] or known
    if unknown := [city for city in wanted if city not in known]:
        raise InputError(f"the data set has no city {unknown[0]!r}: choose from {', '.join(known)}")
    return [split for split in SPLITS if split.city in wanted]


@dataclass(frozen=True)
class Folder:
    """Descriptions in `rvs/` and maps in `maps/`."""

    path: Path

    def descriptions(self, split: Split) -> Path:
        return self.path / "rvs" / split.file

    @property
    def pins(self) -> Path:
        return self.path / "rvs" / "follower_pins.json"

    @property
    def regions(self) -> Path:
        return self.path / "maps" / "regions.geojson"

    def downloaded_map(self, city: str) -> Path:
        return self.path / "maps" / f"{city}.rvmap"

    def maps(self, city: str) -> list[Path]:
        """Every map whose name begins with the city's."""
        paths = sorted((self.path / "maps").glob("*"))
        endings = (".rvmap", *SUFFIXES)
        return [
            path for path in paths if (name := path.name.lower()).startswith(city) and name.endswith(endings)
        ]


def known_bias(map_path: Path) -> str | None:
    """Whether a map "flatters" or "understates" a system, if it is one of which that is known."""
    with map_path.open("rb") as file:
        bias: str | None = _DATA["map_bias"].get(hashlib.file_digest(file, "sha256").hexdigest())
    return bias
