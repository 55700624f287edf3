"""Put an OSM file in the order that osmium needs: nodes, ways, relations, each once and by rising id.

Extracts come that way. Overpass may list a way before its nodes or list it twice, and editors give new
objects negative ids.
"""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import osmium
from osmium.osm import mutable

_RANK = {"n": 0, "w": 1, "r": 2}
_KINDS = osmium.osm.NODE | osmium.osm.WAY | osmium.osm.RELATION
# Negative ids are moved above this, and so above every real id.
_NEW_IDS = 1 << 50


def original_id(number: int) -> int:
    """The id that an object had before its file was put in order."""
    return _NEW_IDS - number if number > _NEW_IDS else number


def _positive(number: int) -> int:
    return _NEW_IDS - number if number < 0 else number


def in_order(file: osmium.io.File, folder: Path) -> osmium.io.File:
    """The file itself if it is in order, or else a copy in `folder` that is."""
    if _is_in_order(file, folder):
        return file
    latest: dict[tuple[int, int], tuple[tuple[int, int], Any]] = {}
    item: Any
    for item in _objects(file):
        key, worth = (_RANK[item.type_str()], _positive(item.id)), (item.version, len(item.tags))
        if key not in latest or worth > latest[key][0]:
            latest[key] = worth, _copy(item) if item.visible else None
    path = str(folder / "in-order.osm.pbf")
    with _writer(osmium.io.File(path)) as writer:
        for key in sorted(latest):
            if copy := latest[key][1]:
                writer.add(copy)
    return osmium.io.File(path)


@contextmanager
def _writer(file: osmium.io.File) -> Iterator[osmium.SimpleWriter]:
    writer = osmium.SimpleWriter(file)
    try:
        yield writer
    finally:
        try:
            writer.close()
        except RuntimeError as error:
            # A writer that met a full disk throws again when it is destroyed, which aborts the process.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(writer))
            # Only its first error gives the cause.
            raise error.__context__ or error from None


def _objects(file: osmium.io.File) -> Any:
    return osmium.FileProcessor(file, _KINDS)


def _is_in_order(file: osmium.io.File, folder: Path) -> bool:
    header = _objects(file).header
    if header.get("sorting") == "Type_then_ID" and not header.has_multiple_object_versions:
        return True
    # Osmium lists the objects, as lines that begin "n12 v3 dV", sooner than it hands them to Python.
    listing = folder / "objects.opl"
    target = osmium.io.File(str(listing), "opl,add_metadata=version")
    with osmium.io.Reader(file, _KINDS) as reader, _writer(target) as writer:
        osmium.apply(reader, writer)
    last = (0, -1)
    with listing.open(encoding="latin-1", newline="\n") as lines:
        for line in lines:
            name, _, state, _ = line.split(" ", 3)
            key = _RANK[name[0]], int(name[1:])
            if key <= last or key[1] < 0 or state != "dV":
                return False
            last = key
    return True


def _copy(item: Any) -> Any:
    """Osmium frees an object when it reads the next."""
    fields = {"id": _positive(item.id), "timestamp": item.timestamp, "tags": dict(item.tags)}
    if item.is_node():
        return mutable.Node(location=(item.lon, item.lat) if item.location.valid() else None, **fields)
    if item.is_way():
        return mutable.Way(nodes=[_positive(node.ref) for node in item.nodes], **fields)
    return mutable.Relation(members=[(m.type, _positive(m.ref), m.role) for m in item.members], **fields)
