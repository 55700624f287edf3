"""The towns, districts, postcodes, states and countries that words can name, and where each is on a map."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from rendezvous.geo import Array
from rendezvous.index.extents import PointSet, cell, disc, everywhere, nowhere
from rendezvous.index.keeping import kept
from rendezvous.index.mapped_areas import MARGIN_M, SLACK, AreaKind, MappedAreas, NamedArea, united
from rendezvous.index.nearby_towns import NearbyTowns
from rendezvous.index.postcodes import find_postcode
from rendezvous.index.world import world
from rendezvous.maps.area import MapArea
from rendezvous.maps.words import fold

__all__ = ["NamedArea", "NamedAreas"]

KEPT = 4096
# Areas of one name are united, and go by the first of these kinds.
KINDS: tuple[AreaKind, ...] = ("town", "district", "state", "country")
# People in the suburbs of a city of this size may name it, whatever their own address says.
METROPOLIS, SUBURB_HOLDS = 100_000, 0.3
# `at` takes the word of addresses within these distances.
TOWN_AT_M, POSTCODE_AT_M = 600, 150


class NamedAreas:
    """Goes by boundaries, then address tags, then place nodes, then the world list. Threads may share it."""

    def __init__(self, area: MapArea) -> None:
        self._area, self._mapped = area, MappedAreas(area)
        self._named, self._postcode = kept(self._find, KEPT), kept(self._find_postcode, KEPT)

    def named(self, folded: str) -> NamedArea | None:
        """The area of a folded name. Of several, those on the map win, and are united."""
        return self._named(folded)

    @staticmethod
    def may_be_named(folded: str) -> bool:
        """Whether the world list has the name at all, if only for a small town that ordinary words name."""
        return bool(world().named(folded))

    def postcode(self, folded: str) -> NamedArea:
        """The area of a folded postcode, however it is spaced."""
        return self._postcode(folded)

    def at(self, position: complex) -> tuple[str | None, str | None]:
        """The town and the postcode of a position, each only if the map itself has it."""
        enclosing, tags = self._mapped.enclosing, self._mapped.tags
        return (
            enclosing("town", position) or tags("town").agreed(position, TOWN_AT_M),
            enclosing("postcode", position) or tags("postcode").agreed(position, POSTCODE_AT_M),
        )

    @cached_property
    def _nearby(self) -> NearbyTowns:
        return NearbyTowns(self._area.plane, self._mapped.sites, self._mapped.sample)

    def _find_postcode(self, folded: str) -> NamedArea:
        return find_postcode(self._mapped, folded)

    def _find(self, folded: str) -> NamedArea | None:
        listed = world().named(folded)
        if not len(self._area.standing):
            rows = [row for row, is_sure in listed.items() if is_sure]
            return replace(_elsewhere(rows), presence="unknown", extent=everywhere) if rows else None
        if not listed and not self._mapped.has_name(folded):
            return None
        near = [row for row in listed if world().kind(row) != "town" or self._nearby.reaches(row)]
        # What one town is called counts for more than a name that its neighbour once had.
        if any(listed[row] and world().kind(row) == "town" for row in near):
            near = [row for row in near if listed[row] and not self._nearby.is_municipality(row)]
        parts = [part for kind in KINDS for part in self._parts(kind, folded, near)]
        if here := [part for part in parts if part.presence == "here"]:
            return united(here)
        return parts[0] if parts else self._absent(folded, listed)

    def _parts(self, kind: AreaKind, folded: str, near: list[int]) -> Iterator[NamedArea]:
        """The areas of one kind that have a name, or another name of the same rows of the world list."""
        rows = [row for row in near if world().kind(row) == ("town" if kind == "district" else kind)]

        def is_meant(name: str) -> bool:
            return name == folded or bool(rows and not world().named(name).keys().isdisjoint(rows))

        def meant(kind: AreaKind) -> list[int]:
            named = self._mapped.numbers(folded)
            boundaries = self._mapped.boundaries(kind).items() if rows or named else ()
            return [n for n, boundary in boundaries if n in named or is_meant(fold(boundary.names[0]))]

        tags, numbers = self._mapped.tags(kind), meant(kind)
        values = list(filter(is_meant, tags.counts)) if any(map(is_meant, tags.labels)) else []
        for part in self._mapped.parts(kind, numbers, values):
            if rows and kind in ("state", "country") and not numbers:
                # An address gives only the code, which another country's state may have too.
                row = max(rows, key=lambda row: (self._nearby.has_region(row), _population(row)))
                yield replace(part, label=world().label(row), population=_population(row))
            else:
                yield replace(part, population=max(map(_population, rows), default=0))

        numbers += meant("district") if kind == "town" else []
        if kind == "district" or any(self._area.boundaries[number].rings for number in numbers):
            return
        for row in rows:
            if kind == "town":
                yield from self._listed_town(row, values, has_node=bool(numbers))
            elif not values and self._nearby.has_region(row) and (extent := self._nearby.region(row)):
                yield NamedArea(world().label(row), kind, "here", False, _population(row), None, 0, extent)

    def _listed_town(self, row: int, values: list[str], *, has_node: bool) -> Iterator[NamedArea]:
        """A town of the world list, if it is here: its disc, less where the addresses give another town."""
        if (town := self._nearby.town(row)) is None:
            return
        tags = self._mapped.tags("town")
        # The addresses in a borough may all give the city that it is part of.
        host = tags.prevailing(town.centre, town.radius_m)
        is_large = town.population >= METROPOLIS
        if not is_large and (host in values or (has_node and town.is_district)):
            return
        own, rivals = tags.split([*values, host] if host else values)
        around, addressed = disc(town.centre, town.radius_m), everywhere
        if len(own) and len(rivals):
            addressed = cell(PointSet(own), PointSet(rivals), MARGIN_M["town"], SLACK, math.inf)
        least = SUBURB_HOLDS if is_large and host in values else 0

        def extent(positions: Array) -> Array:
            return np.asarray(around(positions) * np.maximum(addressed(positions), least))

        kind: AreaKind = "district" if town.is_district else "town"
        centre = town.centre if town.is_centre_on_map else None
        yield NamedArea(
            world().label(row), kind, "here", False, _population(row), centre, town.radius_m, extent
        )

    def _absent(self, folded: str, listed: dict[int, bool]) -> NamedArea | None:
        """The best known area of a name that is not known to be on the map."""
        rows = [row for row, is_sure in listed.items() if is_sure]
        if len(folded.replace(" ", "")) == 2:
            # Abroad, two letters are more likely a province that the list lacks: "Milano MI".
            states = [row for row in rows if world().kind(row) == "state"]
            rows = [row for row in states if self._nearby.has_region(int(world().countries(row)))]
        if near := [row for row in rows if world().kind(row) != "town" and self._may_be_in(row)]:
            return replace(_elsewhere(near), presence="unknown", extent=everywhere)
        return _elsewhere(rows) if rows else None

    def _may_be_in(self, region: int) -> bool:
        """Whether a state or a country is so near that it may reach onto a map that does not say."""
        kind, sample = world().kind(region), self._mapped.sample
        if self._mapped.tags(kind).cover(sample):
            return False
        extent = self._nearby.region(region)
        return self._nearby.is_empty if extent is None else bool(np.any(extent(sample) == 1))


def _elsewhere(rows: list[int]) -> NamedArea:
    row = max(rows, key=_population)
    return NamedArea(
        world().label(row), world().kind(row), "elsewhere", False, _population(row), None, 0, nowhere
    )


def _population(row: int) -> int:
    people = float(world().population(row))
    return int(float(f"{people:.2g}")) if people > 1 else 0
