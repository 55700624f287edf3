"""What can be seen from a spot of one area: names on signs, things known at a glance, streets and corners."""

from __future__ import annotations

import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import Literal, NamedTuple

import numpy as np

from rendezvous.geo import Array
from rendezvous.index.keeping import kept
from rendezvous.maps.area import MapArea
from rendezvous.maps.tile_index import INTERSECTION, STREET

_TAGS = tomllib.loads((files("rendezvous.maps") / "data" / "sights.toml").read_text(encoding="utf-8"))
# The chance that a mapped thing is still there, and that someone beside it makes it out.
STREET_TRUST, CORNER_TRUST, KIND_TRUST = 0.93, 0.9, 0.8
LASTING_TRUST, CHAIN_TRUST, SHOP_TRUST = 0.8, 0.7, 0.5
# The least `prominence` of a place with a brand.
CHAIN_PROMINENCE = 0.6
LONGEST_NAME = 40
# How many of the places around a spot are worth trying, and how far off they may be.
PLACES_TRIED, KINDS_TRIED, SEARCH_M = 2, 1, 70
# Someone this far inside a circle of a place's area is in the place.
INSIDE = 0.8
OUT_OF_SIGHT_M = 180

Sort = Literal["place", "kind", "street", "corner"]


class Sight(NamedTuple):
    """Something to ask about. It means the same in every area, and stands for all that bear its name."""

    sort: Sort
    name: str | frozenset[str]
    """Folded; or one of the kinds in sights.toml; or the folded names of a corner's two streets."""


class Sighting(NamedTuple):
    sight: Sight
    row: int
    trust: float


class Sights:
    """A shape is an array of segments, each a row of its middle, half of its length, and its radius."""

    def __init__(self, area: MapArea) -> None:
        self._area, count = area, len(area.sites)
        self._name_of = {
            row: name for row, name, sort in area.names if not sort and len(name) <= LONGEST_NAME
        }
        # Few names are ever looked up, and a list of bearers for each would take long to make.
        self._hashes = np.array([hash(name) for _, name, _ in area.names], np.int64)
        is_signed = np.zeros(count, bool)
        is_signed[list(self._name_of)] = True
        is_hidden = self._tagged(_TAGS["unsigned"])
        is_signed &= self._tagged(_TAGS["signed"]) & ~is_hidden
        self._trust = is_signed * np.select(
            [self._tagged(_TAGS["lasting"]), area.sites["prominence"] >= CHAIN_PROMINENCE],
            [LASTING_TRUST, CHAIN_TRUST],
            SHOP_TRUST,
        )
        self._kinds = list(_TAGS["kinds"])
        self._kind_of = np.full(count, -1, np.int8)
        for number, tags in enumerate(_TAGS["kinds"].values()):
            self._kind_of[self._tagged(tags) & ~is_hidden] = number
        self._is_corner = area.sites["kind"] == INTERSECTION
        rows = np.flatnonzero(self._is_corner)
        self._corners: dict[frozenset[int], list[int]] = defaultdict(list)
        for row, *streets in zip(
            rows.tolist(),
            *(area.sites[field][rows].tolist() for field in ("street", "cross_street")),
            strict=True,
        ):
            self._corners[frozenset(streets)].append(row)
        self.shape, self.around = kept(self._shape, 4096), kept(self._around, 4096)

    def _tagged(self, tags: list[str]) -> Array:
        found, prefixes = np.zeros(len(self._area.sites), bool), tuple(t[:-1] for t in tags if t[-1] == "*")
        kinds = self._area.kinds
        for kind in [
            *(kinds.keys() & tags),
            *(kind for kind in (kinds if prefixes else ()) if kind.startswith(prefixes)),
        ]:
            found[kinds[kind]] = True
        return found

    def _around(self, position: complex, street: int) -> list[Sighting]:
        """The few things best seen from a position, which is on the street of this row or on none."""
        area = self._area
        rows = area.sites_near(position, 2 * SEARCH_M)
        apart = np.abs(area.at[rows] - position)
        nearness = (1 - ((apart - area.sites["size_m"][rows]).clip(0) / SEARCH_M) ** 2).clip(0)
        found = [
            Sighting(Sight("place", self._name_of[row]), row, self._trust.item(row))
            for row in _best(rows, self._trust[rows] * nearness, PLACES_TRIED)
        ]
        found += [
            Sighting(Sight("kind", self._kinds[self._kind_of.item(row)]), row, KIND_TRUST)
            for row in _best(rows, (self._kind_of[rows] >= 0) * nearness, KINDS_TRIED)
        ]
        streets = [street]
        for row in _best(rows, self._is_corner[rows] * nearness, 1):
            crossing = [area.sites[field].item(row) for field in ("street", "cross_street")]
            streets += crossing
            names = frozenset(self._name_of[one] for one in crossing if one in self._name_of)
            if len(names) == 2:
                found.append(Sighting(Sight("corner", names), row, CORNER_TRUST))
        return found + [
            Sighting(Sight("street", self._name_of[row]), row, STREET_TRUST)
            for row in dict.fromkeys(streets)
            if row in self._name_of
        ]

    def rows(self, sight: Sight) -> Array:
        if isinstance(sight.name, frozenset):
            return self._corners_of(sight.name)
        if sight.sort == "kind":
            return np.flatnonzero(self._kind_of == self._kinds.index(sight.name))
        alike = (self._area.names[at] for at in np.flatnonzero(self._hashes == hash(sight.name)).tolist())
        rows = np.array([row for row, name, _ in alike if name == sight.name], int)
        return np.asarray(rows[(self._area.sites["kind"][rows] == STREET) == (sight.sort == "street")])

    def _corners_of(self, names: frozenset[str]) -> Array:
        first, last = (self.rows(Sight("street", name)) for name in names)
        return np.array(
            [row for a in first for b in last for row in self._corners.get(frozenset((a, b)), ())], int
        )

    def _shape(self, sight: Sight) -> Array:
        return self.shape_of_rows(self.rows(sight))

    def shape_of_rows(self, rows: Array) -> Array:
        area = self._area
        edges, solid = area.edges_of(rows), rows[area.sites["kind"][rows] != STREET]
        shape = np.zeros((len(edges) + len(solid), 3), np.complex64)
        lines, discs = shape[: len(edges)], shape[len(edges) :]
        lines[:, 0], lines[:, 1] = area.edge_at[edges], area.edges["half"][edges]
        discs[:, 0], discs[:, 2] = area.at[solid], INSIDE * area.sites["size_m"][solid]
        return shape


def _best(rows: Array, worth: Array, most: int) -> Iterator[int]:
    return (rows.item(at) for at in (-worth).argsort(kind="stable")[:most].tolist() if worth.item(at) > 0)


def shape_of_points(positions: Sequence[complex], radius_m: Sequence[float] | float = 0) -> Array:
    shape = np.zeros((len(positions), 3), np.complex64)
    shape[:, 0], shape[:, 2] = positions, radius_m
    return shape


def _offsets(segments: Array, positions: Array) -> Array:
    """From each segment to its position."""
    offset, half = positions - segments[:, 0], segments[:, 1]
    along = (offset * half.conj()).real / (half.real**2 + half.imag**2 + 1e-6)
    return np.asarray(offset - half * along.clip(-1, 1))


def nearest_point(shape: Array, position: complex) -> complex:
    offsets = _offsets(shape, np.array([position]))
    return position - complex(offsets[np.abs(offsets).argmin()])


def distances_m(shapes: Sequence[Array], positions: Array) -> Array:
    """By shape, then position. None is over OUT_OF_SIGHT_M."""
    result = np.full(len(shapes) * len(positions), OUT_OF_SIGHT_M, np.float32)
    if len(result):
        segments = np.concatenate(shapes)
        owner = np.repeat(np.arange(len(shapes)), [len(shape) for shape in shapes])
        reach = np.abs(segments[:, 1]) + segments[:, 2].real + OUT_OF_SIGHT_M
        middle, x, y = segments[:, 0], positions.real, positions.imag
        near = np.flatnonzero(
            (np.abs(middle.real - (x.max() + x.min()) / 2) < reach + (x.max() - x.min()) / 2)
            & (np.abs(middle.imag - (y.max() + y.min()) / 2) < reach + (y.max() - y.min()) / 2)
        )
        squared = (middle.real[near, None] - x) ** 2 + (middle.imag[near, None] - y) ** 2
        pairs, position = np.divmod(np.flatnonzero(squared < reach[near, None] ** 2), len(positions))
        paired = segments.take(near[pairs], axis=0)
        apart = (np.abs(_offsets(paired, positions[position])) - paired[:, 2].real).clip(0)
        np.minimum.at(result, owner[near[pairs]] * len(positions) + position, apart.astype(np.float32))
    return result.reshape(len(shapes), len(positions))
