"""Points that a description may state by arithmetic: an offset from a landmark, or a midpoint."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np

from rendezvous.geo import unit
from rendezvous.language import vocabulary as v
from rendezvous.language.mentions import Kind, Mention
from rendezvous.language.quantities import Quantity
from rendezvous.maps.sheet import STREET
from rendezvous.resolve.query import PINPOINTS, Query

# Kinds of candidate beyond the kinds of site. A stated point is a typed coordinate or an unmapped house number.
STATED, OFFSET, MIDPOINT = range(STREET + 1, STREET + 4)
MOST_OFFSETS, MOST_MIDPOINTS = 12, 6
# How many tokens may part a distance from its direction, and "between" from its landmarks.
DIRECTION_GAP, BETWEEN_GAP = 8, 14
FARTHEST_APART_M = 2500


@dataclass(frozen=True)
class Reckoned:
    at: complex
    kind: int
    anchors: tuple[Mention | None, ...]
    """The mentions that it is measured from. None is the start."""


def reckon(query: Query) -> list[Reckoned]:
    stated = [Reckoned(m.position, STATED, (m,)) for m in query.landmarks if m.position is not None]
    return [*stated, *islice(_offsets(query), MOST_OFFSETS), *islice(_midpoints(query), MOST_MIDPOINTS)]


def _gap(one: Mention | Quantity, other: Mention | Quantity) -> int:
    return max(one.first - other.stop, other.first - one.stop)


def _offsets(query: Query) -> Iterator[Reckoned]:
    reading = query.reading
    directions = reading.of_kind(Kind.DIRECTION)
    pinpoints = [mention for mention in query.landmarks if mention.kind in PINPOINTS]
    # Stated metres are exact, and so come before blocks.
    for quantity in sorted(reading.quantities, key=lambda quantity: not quantity.metres):
        # A direction more often follows its distance.
        direction = min(
            directions, key=lambda m: _gap(m, quantity) + (m.first < quantity.first) / 2, default=None
        )
        if direction is None or _gap(direction, quantity) > DIRECTION_GAP:
            continue
        heading = reading.direction(direction)
        nearby = sorted(pinpoints, key=lambda m: (m.is_rival, m.is_plain, _gap(m, direction)))[:2]
        for anchor in nearby:
            for origin in query.positions(anchor, 2):
                step = _step(query, complex(origin), heading, quantity)
                yield Reckoned(origin + step, OFFSET, (anchor,))
                if anchor.first < direction.first:
                    # "The bank is 200 m north of me"
                    yield Reckoned(origin - step, OFFSET, (anchor,))
        if query.start is not None:
            yield Reckoned(query.start + _step(query, query.start, heading, quantity), OFFSET, (None,))


def _step(query: Query, origin: complex, heading: complex, quantity: Quantity) -> complex:
    if quantity.metres:
        return heading * quantity.metres
    area = query.scene.area
    around = area.sites.take(area.sites_near(origin, 200))
    if not len(around):
        return 0
    across = np.median(around["block_size"].real), np.median(around["block_size"].imag)
    along_grid = complex(heading.real * across[0], heading.imag * across[1])
    return complex(along_grid * quantity.blocks * unit(around["grid"].mean()))


def _midpoints(query: Query) -> Iterator[Reckoned]:
    tokens = query.reading.tokens
    cue = next(
        (index for index, token in enumerate(tokens) if token.word in v.BETWEEN_WORDS - {"middle"}), None
    )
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
                yield Reckoned(complex(a + b) / 2, MIDPOINT, (one, other))
