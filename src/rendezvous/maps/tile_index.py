"""A tile's index: what locating needs from it, worked out once and stored as arrays."""

from __future__ import annotations

import io
import json
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple
from zipfile import ZipFile

import numpy as np

from rendezvous.geo import Array

# The kinds of site. A spot is a place to stand beside a street or on a path.
PLACE, INTERSECTION, SPOT, STREET = range(4)

# Offsets (`to_*`) are metres from the site. `street`, `cross_street` and `address_street` are rows of
# STREET sites, or -1.
SITE = np.dtype(
    [
        ("lat", "<f8"),
        ("lon", "<f8"),
        ("id", "<i8"),  # a place's row in the map file, or minus a hash of a street's name; otherwise 0
        ("kind", "u1"),
        ("is_home", "?"),  # false for a place whose centre is in another tile
        ("size_m", "<f4"),  # the radius of a circle of the same area
        ("prominence", "<f4"),
        ("fill", "<f4"),
        ("stretch", "<f4"),
        ("grid", "<c8"),
        ("street", "<i4"),
        ("cross_street", "<i4"),
        ("address_street", "<i4"),
        ("street_importance", "<f4"),
        ("street_direction", "<c8"),
        ("to_street", "<c8"),
        ("to_corner", "<c8"),
        ("to_street_end", "<c8"),
        ("block", "<i8"),  # the same in every tile; 0 outside any block
        ("to_block_centre", "<c8"),
        ("block_size", "<c8"),  # of its own or the nearest block, along the two axes of the grid
        ("block_fill", "<f4"),
    ]
)
STREET_FIELDS = ("street", "cross_street", "address_street")
OFFSET_FIELDS = ("to_street", "to_corner", "to_street_end", "to_block_centre")

# A segment of a street, a line or an outline, or a small place as one point. An area lies to the left.
EDGE = np.dtype([("lat", "<f8"), ("lon", "<f8"), ("half", "<c8"), ("site", "<i4"), ("is_outline", "?")])


class MappedAddress(NamedTuple):
    """One house number of a site."""

    row: int
    number: str
    """As tagged: "221B", "37-12", "63 ter"."""
    street: str
    """Folded. It may be a square or a hamlet, and no road need have the name."""
    is_street_guessed: bool = False
    """The site names no street, and this is the road that it clearly stands on."""


class PlaceLabel(NamedTuple):
    """A place in words. The parts of its address are as tagged, and empty where they are not."""

    label: str
    category: str
    osm_id: str | None
    house_number: str = ""
    street: str = ""
    postcode: str = ""
    city: str = ""


@dataclass(frozen=True)
class TileIndex:
    """Sites and edges, with the text that belongs to rows of `sites`."""

    sites: Array
    edges: Array
    names: list[tuple[int, str, int]]
    """Row, folded name, and which sort of name it is (see `tags.names`)."""
    kinds: dict[str, list[int]]
    """The rows that have each "key=value"."""
    addresses: list[tuple[int, str, str, int]]
    """The fields of each `MappedAddress`."""
    street_labels: list[tuple[int, str]]
    place_labels: bytes
    """A line of JSON for each place, in order: the fields of its `PlaceLabel`, less empty last ones."""
    localities: bytes
    """What `locality_rows` gives, as JSON. Few descriptions need it, so it is read late."""

    def locality_rows(self) -> list[tuple[str, str, list[int]]]:
        """Each key (such as "postcode") and value in the sites' addresses, with the rows that have it."""
        return read_localities(self.localities)

    def to_bytes(self) -> bytes:
        text = json.dumps([self.names, self.kinds, self.addresses, self.street_labels], separators=(",", ":"))
        buffer = io.BytesIO()
        # Compressing would save a third of a map's size, and more than double the time to read a tile.
        np.savez(
            buffer,
            sites=self.sites,
            edges=self.edges,
            text=np.frombuffer(text.encode(), np.uint8),
            labels=np.frombuffer(self.localities + b"\n" + self.place_labels, np.uint8),
        )
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> TileIndex:
        with ZipFile(io.BytesIO(data)) as stored:
            sites, edges = _array(stored, "sites", SITE), _array(stored, "edges", EDGE)
            text, labels = (_array(stored, name, np.dtype(np.uint8)) for name in ("text", "labels"))
        names, kinds, addresses, street_labels = json.loads(text.tobytes())
        # Unlike lists, tuples of plain values are soon left out of garbage collections.
        names, addresses = list(map(tuple, names)), list(map(tuple, addresses))
        localities, _, places = labels.tobytes().partition(b"\n")
        return cls(sites, edges, names, kinds, addresses, street_labels, places, localities)


def _array(stored: ZipFile, name: str, dtype: np.dtype[Any]) -> Array:
    """`np.load` would parse each tile's list of fields, which takes longer than all the rest."""
    npy = stored.read(f"{name}.npy")
    # The header is one line, after ten bytes that give its version and its length.
    first = npy.index(b"\n", 10) + 1
    if npy.find(_description(dtype), 0, first) < 0:
        raise ValueError("a tile's index has the wrong fields")
    return np.frombuffer(npy, dtype, offset=first)


@cache
def _description(dtype: np.dtype[Any]) -> bytes:
    return repr(np.lib.format.dtype_to_descr(dtype)).encode()


def read_localities(text: bytes) -> list[tuple[str, str, list[int]]]:
    return [(key, value, rows) for key, value, rows in json.loads(text)]
