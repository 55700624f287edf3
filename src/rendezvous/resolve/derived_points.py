"""Points that a description may state by arithmetic: an offset from a landmark, or a midpoint."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, islice

from rendezvous.link.mentions import PINPOINTS, Kind, Mention
from rendezvous.maps.tile_index import STREET
from rendezvous.resolve.query import Query
from rendezvous.text.frames.offset import gap_between
from rendezvous.text.quantities import Quantity

# Kinds of candidate beyond the kinds of site. A stated point is a typed coordinate or an unmapped house
# number. An offset goes by the compass, by the street grid, or in two legs. kernels/spatial_index.hpp repeats
# them.
STATED, OFFSET, GRID_OFFSET, TWO_LEGS, MIDPOINT = range(STREET + 1, STREET + 6)
MOST_OFFSETS, MOST_MIDPOINTS = 14, 6
# How many tokens may part "between" from its landmarks.
BETWEEN_GAP = 14
FARTHEST_APART_M = 2500


@dataclass(frozen=True)
class DerivedPoint:
    at: complex
    kind: int
    anchors: tuple[Mention | None, ...]
    """The mentions that it is measured from. None is the start."""
    length_m: float = 0
    """How far it is from them."""


def derive_points(query: Query) -> list[DerivedPoint]:
    stated = [DerivedPoint(m.position, STATED, (m,)) for m in query.landmarks if m.position is not None]
    return [*stated, *islice(_offsets(query), MOST_OFFSETS), *islice(_midpoints(query), MOST_MIDPOINTS)]


def _offsets(query: Query) -> Iterator[DerivedPoint]:
    legs = query.reading.legs
    if len(legs) == 2 and legs[0][1] is not legs[1][1]:
        for anchor, origin in _origins(query, legs[1][1], 1):
            step = sum((_step(query, origin, *leg) for leg in legs), 0j)
            yield DerivedPoint(origin + step, TWO_LEGS, (anchor,), abs(step))
    # Stated metres are exact, and so come before blocks.
    for quantity, direction in sorted(legs, key=lambda leg: not leg[0].metres):
        for anchor, origin in _origins(query, direction, 2):
            step, kind = _step(query, origin, quantity, direction), OFFSET if quantity.metres else GRID_OFFSET
            yield DerivedPoint(origin + step, kind, (anchor,), abs(step))
            if anchor and anchor.kind == Kind.INTERSECTION and quantity.metres:
                yield DerivedPoint(
                    origin + step * query.index.grid_at(origin)[0], GRID_OFFSET, (anchor,), abs(step)
                )
            if anchor and anchor.first < direction.first:
                # "The bank is 200 m north of me"
                yield DerivedPoint(origin - step, kind, (anchor,), abs(step))


def _origins(query: Query, direction: Mention, most: int) -> Iterator[tuple[Mention | None, complex]]:
    """What a direction may be measured from: the landmarks named nearest it, a street, the start."""
    pinpoints = [mention for mention in query.landmarks if mention.kind in PINPOINTS]
    for anchor in sorted(
        pinpoints, key=lambda m: (m.is_rival, m.is_plain and m.fit < 1, gap_between(m.span, direction.span))
    )[:2]:
        yield from ((anchor, origin) for origin in query.positions(anchor, most))
    streets = [mention for mention in query.landmarks if mention.kind == Kind.STREET and not mention.is_rival]
    if len(streets) == 1 and streets[0].referents:
        yield streets[0], query.index.footprint(streets[0].referents).middle()
    text = query.reading.text
    # "North of the mill" is not measured from the start, even if the map has no mill.
    has_origin = (
        text.word(direction.stop) in text.say.of
        and text.word(direction.stop + 1) in text.say.definite_article
    )
    if query.start is not None and not (has_origin and text.is_brief):
        yield None, query.start


def _step(query: Query, origin: complex, quantity: Quantity, direction: Mention) -> complex:
    heading = query.reading.direction(direction)
    if quantity.metres:
        return heading * quantity.metres
    turn, block = query.index.grid_at(origin)
    return complex(heading.real * block.real, heading.imag * block.imag) * quantity.blocks * turn


def _midpoints(query: Query) -> Iterator[DerivedPoint]:
    cue = query.reading.parse.midpoint_cue
    if cue is None:
        return
    ends = [m for m in query.landmarks if m.kind in PINPOINTS and m.stop > cue - BETWEEN_GAP]
    ends = sorted(ends, key=lambda m: (m.is_rival, m.stop <= cue, abs(m.stop - cue)))[:4]
    for one, other in combinations(ends, 2):
        if one.overlaps(other) and one.kind != Kind.INTERSECTION:
            continue
        pairs = [(a, query.positions(other, 1, near=a)[0]) for a in query.positions(one, 6)]
        for a, b in sorted(pairs, key=lambda pair: abs(pair[0] - pair[1]))[:2]:
            if 0 < abs(a - b) < FARTHEST_APART_M:
                yield DerivedPoint((a + b) / 2, MIDPOINT, (one, other), abs(a - b) / 2)
