"""Make plain OSM XML of what editors and Overpass save, parts of which osmium passes over in silence."""

from __future__ import annotations

import bz2
import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, SubElement, iterparse, tostring

from rendezvous.errors import MapError

_OPENERS: dict[str, Callable[..., Any]] = {".osm": open, ".gz": gzip.open, ".bz2": bz2.open}
_NOT_PLAIN = re.compile(rb"<(?:remark|center|(?:nd|member)\s[^<>]*lat\s*=)")
_DELETED = re.compile(rb"action\s*=\s*[\"']delete")
_CHUNK_BYTES, _OVERLAP_BYTES = 1 << 22, 1000
# Points that come with no id are numbered from here, above every real id.
_FIRST_FREE_ID = 1 << 49


def plain_xml(path: Path, folder: Path) -> Path | None:
    """A plain copy of the file in `folder`, or None if it needs none. A broken file raises ValueError."""
    opener = _OPENERS.get(path.suffix.lower())
    if opener is None:
        return None
    copy = folder / "plain.osm"
    try:
        with opener(path, "rb") as file:
            if _is_plain(file):
                return None
        with opener(path, "rb") as file, copy.open("w", encoding="utf-8") as out:
            out.write('<osm version="0.6">')
            out.writelines(tostring(element, "unicode") for element in _plain_objects(file, path))
            out.write("</osm>")
    except (ParseError, EOFError, OSError, LookupError, zlib.error) as error:
        raise ValueError(error) from error
    return copy


def _is_plain(file: Any) -> bool:
    text = b""
    while chunk := file.read(_CHUNK_BYTES):
        # Without its zero bytes, the markup of UTF-16 is that of UTF-8.
        text = text[-_OVERLAP_BYTES:] + chunk.replace(b"\0", b"")
        if _NOT_PLAIN.search(text) or _DELETED.search(text):
            return False
    return True


def _plain_objects(file: Any, path: Path) -> Iterator[Element]:
    events = iterparse(file, ("start", "end"))
    _, root = next(events)
    if root.tag != "osm":
        raise ValueError(f"it begins with <{root.tag}>")
    free_ids: dict[tuple[str, str], str] = {}
    for event, element in events:
        if event == "start":
            continue
        if element.tag == "remark":
            remark = " ".join((element.text or "").split())[:200]
            if not remark.startswith("runtime remark"):
                raise MapError(
                    f"{path} is incomplete, as Overpass gave up ({remark}): ask for a smaller area"
                )
        elif element.tag in ("node", "way", "relation"):
            if element.get("action") != "delete":
                yield from _with_its_geometry(element, free_ids)
            root.clear()


def _with_its_geometry(element: Element, free_ids: dict[tuple[str, str], str]) -> Iterator[Element]:
    """An object, after the nodes and ways that Overpass's `out geom` writes inside it."""
    for point in element.iter("nd"):
        if "lat" in point.attrib:
            lat, lon = point.attrib.pop("lat"), point.attrib.pop("lon")
            if "ref" not in point.attrib:
                point.set("ref", free_ids.setdefault((lat, lon), str(_FIRST_FREE_ID + len(free_ids))))
            yield Element("node", id=point.attrib["ref"], lat=lat, lon=lon)
    for member in element.findall("member"):
        # `out geom(box)` leaves the points outside the box empty.
        if len(member) and all("ref" in point.attrib for point in member):
            way = Element("way", id=member.attrib["ref"])
            for point in member:
                SubElement(way, "nd", point.attrib)
            yield way
        del member[:]
    element[:] = [child for child in element if child.tag in ("tag", "nd", "member")]
    yield element
