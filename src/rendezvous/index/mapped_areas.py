"""Named areas as a map has them: boundaries, the tags of addresses, and place nodes."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, cast

import numpy as np

from rendezvous.geo import Array
from rendezvous.index.extents import Extent, Outline, PointSet, cell, disc, everywhere, nowhere, union
from rendezvous.index.keeping import kept
from rendezvous.index.locality_tags import LocalityTags, plain_code
from rendezvous.maps.area import MapArea
from rendezvous.maps.boundaries import Boundary
from rendezvous.maps.words import fold

AreaKind = Literal["postcode", "district", "town", "state", "country"]

SAMPLE = 1000
# How far outside an area people still name it. A district's margin is also a share of its radius.
MARGIN_M = {"postcode": 120, "district": 250, "town": 150, "state": 200, "country": 200}
DISTRICT_MARGIN, WIDEST_MARGIN_M = 0.4, 800
# How far from its nearest tag or node an area holds where it has no rival, and the slack of `cell`.
REACH_M = {"postcode": 3000, "district": 1000, "town": 3000, "state": math.inf, "country": math.inf}
SLACK = 0.5
# A district that is only a node reaches this share of the way to its third nearest peer, within limits.
PEER_SHARE, NODE_RADIUS_M, LARGE_NODE_RADIUS_M = 0.65, (400, 1200), (700, 1800)
LARGE_DISTRICTS = ("place=borough", "place=suburb", "place=quarter")
# Fewer tags than this do not say how far an area reaches.
TELLING_TAGS = 5
# Where few addresses give a district, a state or a country, stray ones have no neighbours to outvote them.
# So these need one more tag for each so many addresses on the map, up to a limit.
ADDRESSES_PER_TAG, MOST_TAGS_NEEDED = 20, 8
ON_MAP_M = 500


@dataclass(frozen=True, eq=False)
class NamedArea:
    label: str
    kind: AreaKind
    presence: Literal["here", "elsewhere", "unknown"]
    """Some of it is in the map area; surely none of it is; the map cannot tell."""
    is_mapped: bool
    """Whether the map names it, and not only the world list."""
    population: int
    """To about 5%, or 0 if it is not known."""
    centre: complex | None
    """A point on the map to answer with, when the area is named alone."""
    radius_m: float
    """Holds nine tenths of it, or is 0 if that is not known."""
    extent: Extent = field(repr=False)

    def holds(self, positions: Array) -> Array:
        """For each position, the likelihood from 0 to 1 that a person there would give this area."""
        return self.extent(positions)


def united(parts: list[NamedArea]) -> NamedArea:
    """Areas of one name as one, which goes by the first."""
    answer = next((part for part in parts if part.centre is not None), parts[0])
    extents = [part.extent for part in parts]
    return replace(
        parts[0],
        is_mapped=any(part.is_mapped for part in parts),
        population=max(part.population for part in parts),
        centre=answer.centre,
        radius_m=answer.radius_m,
        extent=everywhere if everywhere in extents else union(extents),
    )


class MappedAreas:
    """A boundary is known by its number in the map area's list."""

    def __init__(self, area: MapArea) -> None:
        self.area = area
        self.tags, self._outline = kept(self._read_tags, None), kept(self._read_outline, None)

    @cached_property
    def sites(self) -> PointSet:
        return PointSet(self.area.at[self.area.standing])

    @cached_property
    def sample(self) -> Array:
        """An even choice of the positions of the sites."""
        return self.sites.at[:: 1 + len(self.sites.at) // SAMPLE]

    def boundaries(self, kind: AreaKind) -> dict[int, Boundary]:
        return {n: boundary for n, boundary in enumerate(self.area.boundaries) if _kind(boundary) == kind}

    def has_name(self, folded: str) -> bool:
        """Whether any boundary or address gives this name."""
        return folded in self._by_name or folded in self._tagged_names

    def numbers(self, folded: str) -> list[int]:
        """The boundaries that have a name."""
        return self._by_name.get(folded, [])

    def parts(self, kind: AreaKind, numbers: list[int], values: list[str]) -> Iterator[NamedArea]:
        """The parts of an area, given its boundaries and the values of its tags, the surest first."""
        boundaries = self.area.boundaries
        outlined = [number for number in numbers if boundaries[number].rings]
        for number in sorted(outlined, key=lambda number: -boundaries[number].radius_m):
            yield self._from_outline(number)
        nodes = [] if outlined else [boundaries[number] for number in numbers]
        if kind == "district":
            yield from map(self._from_node, nodes)
        # The node of a state or a country says nothing of its extent.
        nodes = nodes if kind == "town" else []
        if values or nodes:
            # An address may give a town from just outside its boundary.
            yield self._from_signs(kind, values, nodes, MARGIN_M[kind] if outlined else REACH_M[kind])

    def enclosing(self, kind: AreaKind, position: complex) -> str | None:
        """The name of the smallest boundary around a position."""
        x, y = position.real, position.imag
        for number, (west, east, south, north) in self._boxes.get(kind, ()):
            if west <= x <= east and south <= y <= north and self._outline(number).contains(position):
                return self.area.boundaries[number].names[0]
        return None

    def _from_outline(self, number: int) -> NamedArea:
        boundary, outline = self.area.boundaries[number], self._outline(number)
        # A circle of the same area leaves out the corners.
        found = NamedArea(
            boundary.names[0],
            _kind(boundary),
            "here",
            True,
            0,
            boundary.centre,
            1.2 * boundary.radius_m,
            outline,
        )
        if self.sites.distances_m(np.array([boundary.centre]))[0] < ON_MAP_M:
            return found
        if np.any(outline(self.sample) == 1) or np.any(outline(self.sites.at) == 1):
            return replace(found, centre=None)
        return replace(found, presence="elsewhere", centre=None, extent=nowhere)

    def _from_node(self, node: Boundary) -> NamedArea:
        """A district, whose peers of the same rank say how large it is."""
        rows = [row for kind in LARGE_DISTRICTS for row in self.area.kinds.get(kind, ())]
        peers, (least_m, most_m) = self.area.at[rows], LARGE_NODE_RADIUS_M
        if not np.any(np.abs(peers - node.centre) < 1):
            peers = np.array([peer.centre for peer in self.boundaries("district").values()])
            least_m, most_m = NODE_RADIUS_M
        third_m = np.sort(np.abs(peers - node.centre))[1:4].max(initial=0)
        radius_m = float(np.clip(PEER_SHARE * third_m or most_m, least_m, most_m))
        extent = disc(node.centre, radius_m)
        return NamedArea(node.names[0], "district", "here", True, 0, node.centre, radius_m, extent)

    def _from_signs(
        self, kind: AreaKind, values: list[str], nodes: list[Boundary], reach_m: float
    ) -> NamedArea:
        """The area around some tags and nodes, as far as those of others."""
        tags, centres = self.tags(kind), [node.centre for node in nodes]
        tagged, rivals = tags.split(values)
        own = PointSet(np.append(tagged, centres))
        if kind == "town":
            peers = [peer.centre for peer in self.boundaries(kind).values() if not peer.rings]
            rivals = np.append(rivals, [peer for peer in peers if peer not in centres])
        extent = cell(own, PointSet(rivals) if len(rivals) else None, MARGIN_M[kind], SLACK, reach_m)
        label = nodes[0].names[0] if nodes else tags.labels[max(values, key=tags.counts.__getitem__)]
        if kind in ("state", "country"):
            return NamedArea(label, kind, "here", True, 0, None, 0, extent)
        middle = complex(np.median(own.at.real), np.median(own.at.imag))
        centre = centres[0] if nodes else own.at.item(np.abs(own.at - middle).argmin())
        spread = own.at if len(tagged) >= TELLING_TAGS else self.sample[extent(self.sample) == 1]
        radius_m = float(np.quantile(np.abs(spread - centre), 0.9)) if len(spread) else 0
        return NamedArea(label, kind, "here", True, 0, centre, max(radius_m, MARGIN_M[kind]), extent)

    def _read_tags(self, kind: AreaKind) -> LocalityTags:
        if kind == "postcode":
            return LocalityTags(self.area, kind, plain_code)
        if kind == "town":
            return LocalityTags(self.area, "city", fold)
        least = min(2 + len(self.area.addresses) // ADDRESSES_PER_TAG, MOST_TAGS_NEEDED)
        return LocalityTags(self.area, kind, fold, least)

    def _read_outline(self, number: int) -> Outline:
        boundary = self.area.boundaries[number]
        loose_m = (
            min(DISTRICT_MARGIN * boundary.radius_m, WIDEST_MARGIN_M) if boundary.kind == "district" else 0
        )
        return Outline(boundary.rings, max(MARGIN_M[_kind(boundary)], loose_m))

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        numbers = defaultdict(list)
        for number, boundary in enumerate(self.area.boundaries):
            for name in set(map(fold, boundary.names)):
                numbers[name].append(number)
        return numbers

    @cached_property
    def _tagged_names(self) -> set[str]:
        return {fold(value) for key, value in self.area.localities if key != "postcode"}

    @cached_property
    def _boxes(self) -> dict[str, list[tuple[int, list[float]]]]:
        """By kind, the number and the box of each outline, the smallest first."""
        boxes = defaultdict(list)
        for number, boundary in sorted(enumerate(self.area.boundaries), key=lambda pair: pair[1].radius_m):
            if boundary.rings:
                at = np.concatenate(boundary.rings)
                box = (at.real.min(), at.real.max(), at.imag.min(), at.imag.max())
                boxes[boundary.kind].append((number, list(map(float, box))))
        return boxes


def _kind(boundary: Boundary) -> AreaKind:
    return cast(AreaKind, "state" if boundary.kind == "county" else boundary.kind)
