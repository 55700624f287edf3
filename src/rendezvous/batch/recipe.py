"""What a worker is told of a run, and how it opens the same map and model."""

from __future__ import annotations

import platform
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path, PurePath
from typing import NamedTuple, Protocol

from rendezvous.batch.queries import Languages, Locate
from rendezvous.errors import InputError
from rendezvous.maps.mapfile import MapFile

DISTRIBUTION = "rendezvous-geo"
# A cluster's worker may serve two runs at once.
_KEPT_LOCATORS = 2
# Its threads share one locator, which the first of them opens.
_opening = threading.Lock()


class Locating(Protocol):
    """What a batch uses of a `Locator`, which lies above this package."""

    @property
    def from_file(self) -> Callable[..., Locating]: ...
    @property
    def locate(self) -> Locate: ...
    @property
    def map(self) -> MapFile: ...
    @property
    def model_sha256(self) -> str: ...


class File(NamedTuple):
    path: str | None
    """Absolute, with forward slashes. None stands for the shipped model."""
    sha256: str


@dataclass(frozen=True)
class LocatorSpec:
    """All that decides the answer to a query, in a form that can be sent to another process."""

    open_locator: Callable[..., Locating]
    """`Locator.from_file`."""
    map: File
    model: File
    radius_m: float | None
    top: int
    languages: Languages = field(default_factory=Languages)
    release: str = field(default_factory=lambda: version(DISTRIBUTION))

    @classmethod
    def from_locator(
        cls, locator: Locating, model: Path | None, radius_m: float | None, top: int
    ) -> LocatorSpec:
        map_path, model_path = (
            None if path is None else path.expanduser().absolute().as_posix()
            for path in (locator.map.path, model)
        )
        files = File(map_path, locator.map.sha256), File(model_path, locator.model_sha256)
        return cls(locator.from_file, *files, radius_m, top)

    def locator(self) -> Locating:
        """This process's own, opened once. Anything that would change its answers is refused."""
        with _opening:
            return _open(self.open_locator, self.map, self.model, self.release)


def check_release(who: str, theirs: str, ours: str) -> None:
    if theirs != ours:
        raise InputError(f"{who} has {DISTRIBUTION} {theirs}, not {ours}: install the same release there")


@lru_cache(maxsize=_KEPT_LOCATORS)
def _open(open_locator: Callable[..., Locating], map_file: File, model: File, release: str) -> Locating:
    who = f"a worker on {platform.node()}"
    check_release(who, version(DISTRIBUTION), release)
    map_path, model_path = _find(who, "map", map_file), _find(who, "model", model)
    locator = open_locator(map_path, model=model_path)
    for role, path, found, wanted in (
        ("map", map_path, locator.map.sha256, map_file.sha256),
        ("model", model_path or "its package", locator.model_sha256, model.sha256),
    ):
        if found != wanted:
            raise InputError(
                f"{who} has another {role} in {path} than the run began with: "
                "give it the same file, and run again"
            )
    return locator


def _find(who: str, role: str, file: File) -> Path | None:
    if file.path is None:
        return None
    places = Path(file.path), Path.cwd() / PurePath(file.path).name
    for place in places:
        if place.is_file():
            return place
    raise InputError(
        f"{who} cannot see the {role}: copy it to {places[0]} or {places[1]} there, and run again"
    )
