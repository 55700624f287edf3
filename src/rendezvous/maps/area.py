"""An area: neighbouring tiles joined in one plane, ready to be searched."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from operator import itemgetter

import numpy as np

from rendezvous._kernels import Nearest
from rendezvous.geo import Array, Plane
from rendezvous.maps.boundaries import Boundary
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.records import WayLines
from rendezvous.maps.tile_index import (
    EDGE,
    OFFSET_FIELDS,
    PLACE,
    SITE,
    STREET,
    STREET_FIELDS,
    MappedAddress,
    PlaceLabel,
    TileIndex,
    read_localities,
)
from rendezvous.maps.tiles import tile_bounds

_decode = json.JSONDecoder().raw_decode


@dataclass(frozen=True, eq=False)
class MapArea:
    """The fields are those of `TileIndex`. `at` and `edge_at` are the positions of `sites` and `edges`."""

    plane: Plane
    sites: Array
    at: Array
    edges: Array
    edge_at: Array
    names: list[tuple[int, str, int]]
    kinds: dict[str, Array]
    addresses: list[MappedAddress]
    """In the order of their rows."""
    street_labels: dict[int, str]
    place_labels: bytes
    label_starts: Array
    """By site: where its line of `place_labels` begins, or -1 if it is no place."""
    read_localities: Callable[[], dict[tuple[str, str], Array]]
    read_boundaries: Callable[[], list[Boundary]]
    read_ways: Callable[[], WayLines]

    @classmethod
    def from_map(
        cls,
        map_file: MapFile,
        tiles: Sequence[int] | None = None,
        read_tile: Callable[[int], TileIndex] | None = None,
    ) -> MapArea:
        """Join the indexes of `tiles`, or of the whole map. `read_tile` may have some of them at hand."""
        tiles = map_file.tiles() if tiles is None else tiles
        indexes = list(map(read_tile or map_file.tile_index, tiles))
        firsts = np.cumsum([0] + [len(index.sites) for index in indexes])
        # As bytes, since NumPy would join records field by field.
        sites = np.frombuffer(bytearray().join(index.sites.data for index in indexes), SITE)
        edges = np.frombuffer(bytearray().join(index.edges.data for index in indexes), EDGE)

        # A street or a large place has a row in each of its tiles: keep one, from its home tile if at hand.
        identity = np.where(sites["id"] != 0, sites["id"], np.arange(len(sites)) + (1 << 60))
        order = np.argsort(~sites["is_home"], kind="stable")
        _, first, inverse = np.unique(identity[order], return_index=True, return_inverse=True)
        row_of = np.empty(len(sites), dtype=np.int32)
        row_of[order] = inverse
        for field in STREET_FIELDS:
            rows = sites[field] + np.repeat(firsts[:-1], np.diff(firsts))
            sites[field] = np.where(sites[field] >= 0, row_of[rows], -1)
        edges["site"] = row_of[
            edges["site"] + np.repeat(firsts[:-1], [len(index.edges) for index in indexes])
        ]
        place_labels = b"".join(index.place_labels for index in indexes)
        label_starts = np.full(len(sites), -1)
        label_starts[sites["kind"] == PLACE] = _line_starts(place_labels)
        is_kept = np.zeros(len(sites), dtype=bool)
        is_kept[order[first]] = True
        sites, label_starts = sites.take(order[first]), label_starts.take(order[first])
        edges = edges.take(np.argsort(edges["site"], kind="stable"))

        names: dict[tuple[int, str], int] = {}
        kinds: dict[str, list[int]] = defaultdict(list)
        addresses: list[MappedAddress] = []
        labels: dict[int, str] = {}
        has_edges = np.bincount(edges["site"], minlength=len(sites)).tolist()
        for index, begin in zip(indexes, firsts, strict=False):
            row = row_of[begin : begin + len(index.sites)].tolist()
            names |= {(row[own], name): sort for own, name, sort in index.names if has_edges[row[own]]}
            for kind, members in index.kinds.items():
                kinds[kind] += [row[own] for own in members if has_edges[row[own]]]
            kept = is_kept[begin : begin + len(index.sites)].tolist()
            addresses += [
                MappedAddress(row[own], number, street, guessed == 1)
                for own, number, street, guessed in index.addresses
                if kept[own]
            ]
            labels |= {row[own]: label for own, label in index.street_labels}

        plane = Plane(tile_bounds(tiles[len(tiles) // 2]).centre)
        return cls(
            plane,
            sites,
            plane.project(sites["lat"], sites["lon"]).astype(np.complex64),
            edges,
            plane.project(edges["lat"], edges["lon"]).astype(np.complex64),
            [(row, name, sort) for (row, name), sort in names.items()],
            {kind: np.array(sorted(set(members)), np.int32) for kind, members in kinds.items() if members},
            sorted(addresses, key=itemgetter(0)),
            labels,
            place_labels,
            label_starts,
            partial(_joined_localities, [index.localities for index in indexes], firsts, row_of),
            partial(map_file.boundaries, tiles, plane),
            partial(map_file.way_lines, tiles),
        )

    @cached_property
    def localities(self) -> dict[tuple[str, str], Array]:
        """The rows of the sites whose address has a key and a value, such as ("postcode", "10010").

        The keys are "city", "district", "postcode", "state" and "country". Values are as tagged.
        """
        return self.read_localities()

    @cached_property
    def boundaries(self) -> list[Boundary]:
        """The named areas that touch this one, and the nodes that stand for others."""
        return self.read_boundaries()

    def place_label(self, row: int) -> PlaceLabel | None:
        """None for a site that is no place."""
        start = self.label_starts.item(row) if row >= 0 else -1
        if start < 0:
            return None
        return _place_label(self.place_labels[start : self.place_labels.index(b"\n", start)])

    @cached_property
    def standing(self) -> Array:
        """The rows of the sites that can be an answer."""
        return np.flatnonzero((self.sites["kind"] != STREET) & self.sites["is_home"])

    @cached_property
    def _nearest(self) -> Nearest:
        return Nearest(self.at[self.standing])

    @cached_property
    def _edge_ranges(self) -> Array:
        return np.searchsorted(self.edges["site"], np.arange(len(self.sites) + 1))

    def edges_of(self, rows: Array) -> Array:
        """The rows of `edges` that belong to the given sites."""
        first = self._edge_ranges[rows]
        count = self._edge_ranges[rows + 1] - first
        return np.asarray(np.repeat(first - (np.cumsum(count) - count), count) + np.arange(count.sum()))

    def sites_near(self, position: complex, radius_m: float) -> Array:
        """The rows of the standing sites within a circle."""
        return np.asarray(self.standing.take(self._nearest.inside(position, radius_m)))

    def has_site_near(self, position: complex, radius_m: float) -> bool:
        return self._nearest.has_any(position, radius_m)

    def bare_sites(self, positions: Array, kind: int) -> Array:
        """Site records for points that are no mapped thing, each with the setting of the nearest site."""
        if not len(self.standing) or not len(positions):
            return np.zeros(len(positions), dtype=self.sites.dtype)
        rows = self.standing[self._nearest.to(positions)[:, 0]]
        sites: Array = self.sites.take(rows)
        shift = self.at[rows] - positions
        for field in OFFSET_FIELDS:
            sites[field] += shift
        direction = sites["street_direction"]
        sites["to_street"] -= direction * (sites["to_street"] * direction.conj()).real
        for field in ("id", "size_m", "prominence", "fill", "stretch"):
            sites[field] = 0
        sites["kind"], sites["address_street"] = kind, -1
        far = np.abs(shift) > 100
        sites["block"][far], sites["street"][far], sites["cross_street"][far] = 0, -1, -1
        sites["to_block_centre"][sites["block"] == 0] = 0
        return sites


@lru_cache(1024)
def _place_label(line: bytes) -> PlaceLabel:
    """An answer asks for most of its labels more than once."""
    return PlaceLabel(*_decode(line.decode())[0])


def _joined_localities(texts: list[bytes], firsts: Array, row_of: Array) -> dict[tuple[str, str], Array]:
    found: dict[tuple[str, str], list[int]] = defaultdict(list)
    for text, begin in zip(texts, firsts.tolist(), strict=False):
        for key, value, rows in read_localities(text):
            found[key, value] += [begin + row for row in rows]
    return {
        locality: np.array(sorted(set(row_of[rows].tolist())), np.int32) for locality, rows in found.items()
    }


def _line_starts(lines: bytes) -> Array:
    return np.append(0, np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n")) + 1)[:-1]
