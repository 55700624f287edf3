"""Results in Nominatim's three JSON formats."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from rendezvous.geo import Bounds
from rendezvous.server import results
from rendezvous.server.results import Hit
from rendezvous.suggest.entries import DirectoryEntry

Format = Literal["json", "jsonv2", "geojson"]

# Nominatim gives even a point a box, for clients to zoom to.
POINT_BOX_M = 5
_RANKS = {
    "house": 30,
    "street": 26,
    "locality": 25,
    "other": 21,
    "district": 19,
    "city": 16,
    "county": 12,
    "state": 8,
    "country": 4,
}
# The parts of an address in Nominatim's order, with its names for them.
_PARTS = {
    "house_number": "house_number",
    "street": "road",
    "locality": "locality",
    "district": "suburb",
    "city": "city",
    "county": "county",
    "state": "state",
    "postcode": "postcode",
    "country": "country",
    "country_code": "country_code",
}


@dataclass(frozen=True)
class Formatter:
    format: Format
    languages: Sequence[str]
    licence: str
    with_address: bool
    with_names: bool

    def many(self, hits: Sequence[Hit]) -> Any:
        # Clients that sort by importance must keep the order.
        places = [self._place(hit, round(0.5 * 0.9**rank, 4)) for rank, hit in enumerate(hits)]
        if self.format != "geojson":
            return places
        return {"type": "FeatureCollection", "licence": self.licence, "features": places}

    def one(self, hit: Hit) -> Any:
        listed = self.many([hit])
        return listed if self.format == "geojson" else listed[0]

    def _place(self, hit: Hit, importance: float) -> dict[str, Any]:
        entry, (key, value) = hit.entry, results.osm_tag(hit.entry)
        name = "" if entry.layer == "house" and _is_only_an_address(entry) else entry.name_in(self.languages)
        part = "postcode" if entry.layer == "other" else entry.layer
        address_type = _PARTS.get(part, key)
        parts = {**entry.address, part: name}
        address = {own: parts[ours] for ours, own in _PARTS.items() if parts.get(ours)}
        if name and entry.layer == "house":
            address = {key: name} | address
        place: dict[str, Any] = {"place_id": entry.id}
        if osm := results.osm_reference(entry):
            place |= {"osm_type": osm[0], "osm_id": osm[1]}
        place |= {
            "class" if self.format == "json" else "category": key,
            "type": value,
            "place_rank": _RANKS[entry.layer],
            "importance": importance,
            "addresstype": address_type,
            "name": name,
            "display_name": ", ".join(text for own, text in address.items() if own != "country_code"),
        }
        if self.with_address:
            place["address"] = address
        if self.with_names:
            place["namedetails"] = {"name": entry.name} | {
                f"name:{code}": text for code, text in entry.translations.items()
            }
        place |= results.verdict(hit)
        box = entry.extent or Bounds.around(entry.point, POINT_BOX_M)
        if self.format == "geojson":
            geometry = {"type": "Point", "coordinates": [entry.lon, entry.lat]}
            return {
                "type": "Feature",
                "properties": place,
                "bbox": [round(edge, 7) for edge in box],
                "geometry": geometry,
            }
        edges = [f"{edge:.7f}" for edge in (box.south, box.north, box.west, box.east)]
        return place | {
            "licence": self.licence,
            "lat": f"{entry.lat:.7f}",
            "lon": f"{entry.lon:.7f}",
            "boundingbox": edges,
        }


def _is_only_an_address(entry: DirectoryEntry) -> bool:
    number = entry.address.get("house_number")
    return entry.name in (number, f"{number} {entry.address.get('street')}")
