"""The bundled list of the world's countries, states and towns, made by scripts/build_world_list.py."""

from __future__ import annotations

import io
import math
from bisect import bisect_left, bisect_right
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from rendezvous.geo import Array

PATH = Path(__file__).parents[1] / "data" / "world.npz"
# Positions are stored to about 100 m, and populations as a logarithm, to about 5%.
STEPS_PER_DEGREE, POPULATION_STEPS = 1000, 25
IS_SURE, IS_LABEL = 1, 2
# One name in so many is kept as an object, to be searched first.
MARK_STEP = 64


class World:
    """Rows are countries, then states, then towns. Each part of the file is unpacked when first needed."""

    def __init__(self) -> None:
        self._stored = np.load(io.BytesIO(PATH.read_bytes()), allow_pickle=False)
        self._by_initial: dict[str, tuple[_Lines, Array, Array]] = {}
        self._country_of_state, self._state_of_town = self._stored["country_of_state"], self._stored["state"]
        self._population = self._stored["population"]
        self._first_town = len(self._population) - len(self._state_of_town)
        self._first_state = self._first_town - len(self._country_of_state)

    def named(self, folded: str) -> dict[int, bool]:
        """The rows of a name, and for each whether the name is well enough known to mean it from afar."""
        found: dict[int, bool] = {}
        if names := self._names(folded[:1]):
            keys, rows, flags = names
            for entry in keys.find(folded.encode()):
                found[rows.item(entry)] = bool(flags.item(entry) & IS_SURE)
        return found

    def kind(self, row: int) -> Literal["town", "state", "country"]:
        return "town" if row >= self._first_town else "state" if row >= self._first_state else "country"

    def label(self, row: int) -> str:
        # An initial alone stands for a label that is its key with capitals.
        label = self._labels[row].decode()
        if len(label) == 1 and (names := self._names(label.lower())):
            keys, rows, flags = names
            for entry in np.flatnonzero(rows == row).tolist():
                if flags[entry] & IS_LABEL:
                    return keys[entry].decode().title()
        return label

    def population(self, rows: Array | int) -> Array:
        return np.asarray(10 ** (self._population[rows] / POPULATION_STEPS))

    def states(self, towns: Array | int) -> Array:
        return np.asarray(self._state_of_town[towns - self._first_town])

    def town_count(self, state: int) -> int:
        return int(np.count_nonzero(self._state_of_town == state))

    def countries(self, states: Array | int) -> Array:
        return np.asarray(self._country_of_state[states - self._first_state])

    def counties(self, towns: Array) -> Array:
        """A number that the towns of one second-level division share."""
        return np.asarray(np.searchsorted(self._county_starts, towns - self._first_town, "right"))

    def towns_around(self, lat: float, lon: float, reach_deg: float) -> tuple[Array, Array, Array]:
        """The rows, latitudes and longitudes of the towns in a box."""
        lats, lons = self._steps
        band = np.flatnonzero(np.abs(lats - round(lat * STEPS_PER_DEGREE)) < reach_deg * STEPS_PER_DEGREE)
        lats, lons = lats[band] / STEPS_PER_DEGREE, lons[band] / STEPS_PER_DEGREE
        is_near = np.abs((lons - lon + 180) % 360 - 180) * math.cos(math.radians(lat)) < reach_deg
        return band[is_near] + self._first_town, lats[is_near], lons[is_near]

    def _names(self, initial: str) -> tuple[_Lines, Array, Array] | None:
        if initial not in self._by_initial:
            if f"keys_{initial}" not in self._stored.files:
                return None
            keys, rows, flags = (self._stored[f"{part}_{initial}"] for part in ("keys", "rows", "flags"))
            self._by_initial[initial] = _Lines(keys), _unpacked(rows), flags
        return self._by_initial[initial]

    @cached_property
    def _labels(self) -> _Lines:
        return _Lines(self._stored["labels"])

    @cached_property
    def _county_starts(self) -> Array:
        return np.flatnonzero(self._stored["begins_county"])

    @cached_property
    def _steps(self) -> list[Array]:
        return [np.cumsum(_unpacked(self._stored[axis]), dtype=np.int32) for axis in ("lat", "lon")]


@cache
def world() -> World:
    return World()


class _Lines:
    """The lines of a text as a sequence, without an object for each."""

    def __init__(self, text: Array) -> None:
        self._text, self._ends = text.tobytes(), np.flatnonzero(text == ord("\n"))

    def find(self, line: bytes) -> range:
        """Where a line is, if they are in order."""
        after = bisect_left(self._marks, line)
        first, stop = max(after - 1, 0) * MARK_STEP, bisect_right(self._marks, line, after) * MARK_STEP
        begin = self._ends.item(first - 1) + 1 if first else 0
        block = self._text[begin : self._ends.item(min(stop, len(self._ends)) - 1) + 1] if stop else b""
        if line + b"\n" not in block:
            return range(0)
        lines = block[:-1].split(b"\n")
        return range(first + bisect_left(lines, line), first + bisect_right(lines, line))

    @cached_property
    def _marks(self) -> list[bytes]:
        return [self[line] for line in range(0, len(self._ends), MARK_STEP)]

    def __getitem__(self, line: int) -> bytes:
        return self._text[self._ends.item(line - 1) + 1 if line else 0 : self._ends.item(line)]


def _unpacked(planes: Array) -> Array:
    """Whole numbers from three rows of bytes, the lowest first."""
    low, middle, high = planes
    return np.asarray(high.view(np.int8).astype(np.int32) << 16 | middle.astype(np.int32) << 8 | low)
