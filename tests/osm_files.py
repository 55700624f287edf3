"""Write an OSM file object by object, for what a drawing cannot show. Positions are metres east and north."""

from xml.etree.ElementTree import Element, ElementTree, SubElement

from rendezvous.geo import Plane, Point
from rendezvous.maps.area import MapArea
from rendezvous.maps.build import build_map
from rendezvous.maps.mapfile import MapFile


def square(corner, side_m):
    return [corner + side_m * step for step in (0, 1, 1 + 1j, 1j, 0)]


class OsmFile:
    def __init__(self, path):
        self.path, self.plane = path, Plane(Point(48.011, 11.003))
        self.root, self._nodes = Element("osm", version="0.6"), {}

    def _add(self, kind, tags, **fields):
        element = SubElement(self.root, kind, id=str(len(self.root) + 1), **fields)
        for key, value in (tags or {}).items():
            SubElement(element, "tag", k=key, v=value)
        return element

    def node(self, at, tags=None):
        """Ways that pass the same position share the node."""
        if at not in self._nodes:
            lat, lon = self.plane.point(complex(at))
            self._nodes[at] = self._add("node", tags, lat=str(lat), lon=str(lon))
        return self._nodes[at]

    def way(self, positions, tags=None):
        nodes, way = [self.node(at) for at in positions], self._add("way", tags)
        for node in nodes:
            SubElement(way, "nd", ref=node.get("id"))
        return way

    def street(self, name, *positions):
        return self.way(positions, {"highway": "residential", "name": name})

    def relation(self, tags, **members):
        relation = self._add("relation", tags)
        for role, elements in members.items():
            for element in elements:
                SubElement(relation, "member", type=element.tag, ref=element.get("id"), role=role)
        return relation

    def save(self, encoding="utf-8"):
        ElementTree(self.root).write(self.path, encoding, xml_declaration=True)
        return self.path

    def build(self, **options):
        build_map(self.save(), self.path.with_suffix(".rvmap"), **options)
        self.map = MapFile(self.path.with_suffix(".rvmap"))
        self.area = MapArea.from_map(self.map)
        return self.area

    def position(self, row):
        """Of a site, in the metres that the file was written in."""
        return self.plane.position(self.area.plane.point(self.area.at[row]))

    def in_area(self, at):
        return self.area.plane.position(self.plane.point(complex(at)))
