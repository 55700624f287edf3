"""The locator's answers as entries of a directory, with the tags and the address that other APIs give."""

from __future__ import annotations

from rendezvous.answer import Alternative, Answer
from rendezvous.geo import Point
from rendezvous.suggest.directory import Directory
from rendezvous.suggest.entries import DirectoryEntry, EntryFilter

# The street and the town of a bare point are those of what lies this near.
CONTEXT_M = 500
_STREETS = EntryFilter(layers=frozenset({"street"}))


def lone_street(answer: Answer) -> str | None:
    """The street that is all that a text names, but for its town."""
    named = [item for item in answer.evidence if item.kind != "area"]
    is_lone = answer.precision == "street" and [item.kind for item in named] == ["street"]
    return named[0].matched if is_lone and all(item.supports for item in answer.evidence) else None


def _number_asked(answer: Answer) -> tuple[str, str] | None:
    """The number and the street of an address that the map lacks, and the locator has placed."""
    for item in answer.evidence if answer.precision == "address" else ():
        for street in filter(None, (answer.street, answer.cross_street)):
            said = item.matched if item.kind == "address" else None
            if said and (number := said.removesuffix(f" {street}").removeprefix(f"{street} ")) != said:
                return number, street
    return None


def entry_of(spot: Answer | Alternative, point: Point, directory: Directory) -> DirectoryEntry:
    """One of the locator's spots, as the directory would list it."""
    number, street_name, whole_street = spot.house_number, spot.street, None
    if isinstance(spot, Answer):
        if spot.precision == "area":
            return _area(spot, point, directory)
        if not spot.place:
            number, street_name = _number_asked(spot) or (number, street_name)
        if whole_street := lone_street(spot):
            street_name = whole_street
    known = directory.of_osm_id(spot.place.osm_id, spot.place.category) if spot.place else None
    parts = {"house_number": number, "postcode": spot.postcode, "city": spot.city}
    told = {part: value for part, value in parts.items() if value}
    if known:
        # The address of a place may be on another street than its nearest.
        has_own = "house_number" in known.address and not spot.house_number
        told |= {"street": spot.street} if spot.street and not has_own else {}
        return directory.in_full(known)._replace(
            lat=point.lat, lon=point.lon, address={**known.address, **told}
        )
    streets = directory.nearest(point, CONTEXT_M, limit=4, wanted=_STREETS)
    street = next((one for one in streets if one.name == street_name), None)
    address = {**(streets[0].address if streets else {}), "street": street_name, **told}
    bare = DirectoryEntry(
        *point, "", "house", "place=house", None, {part: text for part, text in address.items() if text}
    )
    if spot.place:
        return bare._replace(name=spot.place.label, category=spot.place.category, osm_id=spot.place.osm_id)
    if number and street_name:
        return bare._replace(name=f"{number} {street_name}")
    if street and whole_street:
        return street._replace(lat=point.lat, lon=point.lon)
    name = " & ".join(filter(None, (spot.street, spot.cross_street)))
    if not name:
        return bare._replace(
            name=f"{point.lat:.5f}, {point.lon:.5f}", layer="locality", category="place=locality"
        )
    return bare._replace(name=name, layer="street", category=street.category if street else "highway=road")


def _area(answer: Answer, point: Point, directory: Directory) -> DirectoryEntry:
    names = [item.matched for item in answer.evidence if item.kind == "area" and item.matched]
    areas = EntryFilter(layers=frozenset({"other", "district", "city", "county", "state", "country"}))
    for name in names:
        for one in directory.suggest(name, point, limit=1, wanted=areas):
            if one.match == "name":
                return one.entry
    around = [entry.address for entry in directory.nearest(point, CONTEXT_M)]
    address = {
        part: parts[part]
        for parts in around
        for part in ("city", "state", "country", "country_code")
        if part in parts
    }
    name = names[0] if names else answer.city or answer.postcode or ""
    if name == answer.postcode:
        return DirectoryEntry(*point, name, "other", "place=postcode", None, address | {"postcode": name})
    if name == answer.city:
        return DirectoryEntry(*point, name, "city", "place=city", None, address)
    return DirectoryEntry(*point, name, "locality", "place=locality", None, address)
