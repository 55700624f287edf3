"""Sites in words that can be read aloud."""

from __future__ import annotations

import json

from rendezvous.answer import Place
from rendezvous.geo import Array
from rendezvous.maps.area import MapArea
from rendezvous.maps.tile_index import INTERSECTION

# A street or a corner farther than this from a point does not say where it is.
STREET_REACH_M, CORNER_REACH_M = 150, 300
_decode = json.JSONDecoder().raw_decode


class Labels:
    def __init__(self, area: MapArea) -> None:
        self.area = area

    def place(self, row: int) -> Place | None:
        start = self.area.label_starts.item(row) if row >= 0 else -1
        if start < 0:
            return None
        label, category, osm_id, _ = self._line_at(start)
        return Place(label, category, osm_id)

    def address(self, row: int) -> str:
        """The address of a site that is a place."""
        return self._line_at(self.area.label_starts.item(row))[-1]

    def _line_at(self, start: int) -> list[str]:
        lines = self.area.place_labels
        fields: list[str] = _decode(lines[start : lines.index(b"\n", start)].decode())[0]
        return fields

    def street_or_corner(self, row: int) -> str | None:
        if row >= 0 and self.area.sites["kind"].item(row) == INTERSECTION:
            return " and ".join(filter(None, self.streets(self.area.sites, row)))
        return self.area.street_labels.get(row)

    def streets(self, sites: Array, row: int) -> tuple[str | None, str | None]:
        """The street that one of some sites is on, and the nearest that crosses it."""
        if abs(sites["to_street"].item(row)) > STREET_REACH_M + sites["size_m"].item(row):
            return None, None
        street, cross_street = (sites[field].item(row) for field in ("street", "cross_street"))
        labels, is_near_corner = self.area.street_labels, abs(sites["to_corner"].item(row)) <= CORNER_REACH_M
        return labels.get(street), labels.get(cross_street) if is_near_corner else None
