"""A map graph as GraphML, which NetworkX and Gephi read."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple, TextIO
from xml.sax.saxutils import escape

import numpy as np

from rendezvous.maps.prominence import prominence_rank
from rendezvous.maps.records import MapInfo
from rendezvous.research.graph.graph import MapGraph

FORMAT_VERSION = 1
_ATTRIBUTES = {
    "graph": {"format_version": "int", "source": "string", "date": "string", "attribution": "string"},
    "node": {
        **dict.fromkeys(("kind", "osm_id", "name", "category"), "string"),
        "lat": "double",
        "lon": "double",
        "prominence": "int",
    },
    "edge": {**dict.fromkeys(("kind", "osm_id", "name", "highway"), "string"), "length_m": "double"},
}
# XML cannot hold these, even escaped.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _Element(NamedTuple):
    tag: str
    identity: str
    values: dict[str, Any]


def write_graphml(graph: MapGraph, info: MapInfo, file: TextIO) -> Counter[str]:
    """Write an element at a time, and return how many there are of each kind, such as "street edge"."""
    file.write('<?xml version="1.0" encoding="utf-8"?>\n')
    file.write('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for tag, types in _ATTRIBUTES.items():
        for name, kind in types.items():
            file.write(f'<key id="{tag}_{name}" for="{tag}" attr.name="{name}" attr.type="{kind}"/>\n')
    about = {"source": info.source, "date": info.date, "attribution": info.attribution}
    file.write(
        f'<graph edgedefault="undirected">{_data("graph", about | {"format_version": FORMAT_VERSION})}\n'
    )
    counts: Counter[str] = Counter()
    for elements in (_nodes(graph), _edges(graph)):
        for tag, identity, values in elements:
            file.write(f"<{tag} {identity}>{_data(tag, values)}</{tag}>\n")
            counts[f"{values['kind']} {tag}"] += 1
    file.write("</graph>\n</graphml>\n")
    return counts


def _data(tag: str, values: dict[str, Any]) -> str:
    return "".join(
        f'<data key="{tag}_{name}">{escape(_NOT_XML.sub(" ", str(value)))}</data>'
        for name, value in values.items()
        if value is not None
    )


def _nodes(graph: MapGraph) -> Iterator[_Element]:
    def node(name: str, kind: str, at: complex, /, **values: Any) -> _Element:
        return _Element("node", f'id="{name}"', {"kind": kind, **graph.plane.point(at)._asdict(), **values})

    for osm_node, at in zip(graph.node_ids.tolist(), graph.node_at.tolist(), strict=True):
        yield node(f"s{osm_node}", "street", at, osm_id=f"node/{osm_node}")
    for number, (place, at) in enumerate(zip(graph.landmarks, graph.landmark_at.tolist(), strict=True)):
        about = {
            "osm_id": place.osm_id,
            "category": place.category,
            "prominence": prominence_rank(place.tags),
        }
        yield node(f"l{number}", "landmark", at, name=place.name, **about)
    for number, at in enumerate(graph.landmark_links.foot.tolist()):
        yield node(f"p{number}", "projection", at)


def _edges(graph: MapGraph) -> Iterator[_Element]:
    def edge(one: str, other: str, kind: str, offset: complex, /, **values: Any) -> _Element:
        values |= {"kind": kind, "length_m": round(abs(offset), 3)}
        return _Element("edge", f'source="{one}" target="{other}"', values)

    links = graph.landmark_links
    stops = defaultdict(list)
    along_m = np.abs(links.foot - graph.node_at[graph.segments[links.segment, 0]])
    for number in np.argsort(along_m, kind="stable").tolist():
        foot, landmark = complex(links.foot[number]), links.source[number]
        stops[links.segment[number]].append((f"p{number}", foot))
        yield edge(f"l{landmark}", f"p{number}", "link", foot - complex(graph.landmark_at[landmark]))
    for number, ends in enumerate(graph.segments):
        way = graph.ways[graph.segment_way[number]]
        about = {"osm_id": way.osm_id, "name": way.name, "highway": way.tags.get("highway")}
        first, last = ((f"s{graph.node_ids[end]}", complex(graph.node_at[end])) for end in ends)
        for (one, here), (other, there) in pairwise([first, *stops.get(number, ()), last]):
            yield edge(one, other, "street", there - here, **about)
