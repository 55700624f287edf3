"""An area: neighbouring sheets joined in one plane, ready to be searched."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rendezvous._kernels import Nearest
from rendezvous.geo import Array, Plane
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.tile_index import EDGE, OFFSET_FIELDS, PLACE, SITE, STREET, STREET_FIELDS
from rendezvous.maps.tiles import tile_bounds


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
    addresses: list[tuple[int, str, str]]
    street_labels: dict[int, str]
    place_labels: bytes
    label_starts: Array
    """By site: where its line of `place_labels` begins, or -1 if it is no place."""

    @classmethod
    def from_map(cls, map_file: MapFile, tiles: Sequence[int] | None = None) -> MapArea:
        """Join the sheets of `tiles`, or of the whole map."""
        tiles = map_file.tiles() if tiles is None else tiles
        sheets = [map_file.sheet(tile) for tile in tiles]
        firsts = np.cumsum([0] + [len(sheet.sites) for sheet in sheets])
        # As bytes, since NumPy would join records field by field.
        sites = np.frombuffer(bytearray().join(sheet.sites.data for sheet in sheets), SITE)
        edges = np.frombuffer(bytearray().join(sheet.edges.data for sheet in sheets), EDGE)

        # A street or a large place has a row in each of its tiles: keep one, from its home tile if at hand.
        identity = np.where(sites["id"] != 0, sites["id"], np.arange(len(sites)) + (1 << 60))
        order = np.argsort(~sites["is_home"], kind="stable")
        _, first, inverse = np.unique(identity[order], return_index=True, return_inverse=True)
        row_of = np.empty(len(sites), dtype=np.int32)
        row_of[order] = inverse
        for field in STREET_FIELDS:
            rows = sites[field] + np.repeat(firsts[:-1], np.diff(firsts))
            sites[field] = np.where(sites[field] >= 0, row_of[rows], -1)
        edges["site"] = row_of[edges["site"] + np.repeat(firsts[:-1], [len(sheet.edges) for sheet in sheets])]
        place_labels = b"".join(sheet.place_labels for sheet in sheets)
        label_starts = np.full(len(sites), -1)
        label_starts[sites["kind"] == PLACE] = _line_starts(place_labels)
        sites, label_starts = sites.take(order[first]), label_starts.take(order[first])
        edges = edges.take(np.argsort(edges["site"], kind="stable"))

        names: dict[tuple[int, str], int] = {}
        kinds: dict[str, list[int]] = defaultdict(list)
        addresses: set[tuple[int, str, str]] = set()
        labels: dict[int, str] = {}
        has_edges = np.bincount(edges["site"], minlength=len(sites)).tolist()
        for sheet, begin in zip(sheets, firsts, strict=False):
            row = row_of[begin : begin + len(sheet.sites)].tolist()
            names |= {(row[own], name): sort for own, name, sort in sheet.names if has_edges[row[own]]}
            for kind, members in sheet.kinds.items():
                kinds[kind] += [row[own] for own in members if has_edges[row[own]]]
            addresses |= {(row[own], number, street) for own, number, street in sheet.addresses}
            labels |= {row[own]: label for own, label in sheet.street_labels}

        plane = Plane(tile_bounds(tiles[len(tiles) // 2]).centre)
        return cls(
            plane,
            sites,
            plane.project(sites["lat"], sites["lon"]).astype(np.complex64),
            edges,
            plane.project(edges["lat"], edges["lon"]).astype(np.complex64),
            [(row, name, sort) for (row, name), sort in names.items()],
            {kind: np.array(sorted(set(members)), np.int32) for kind, members in kinds.items() if members},
            sorted(addresses),
            labels,
            place_labels,
            label_starts,
        )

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


def _line_starts(lines: bytes) -> Array:
    return np.append(0, np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n")) + 1)[:-1]
