"""The shortlist: every site is scored by rule, and a varied few go on to the scorer.

This module says what each mention counts for. kernels/ranking.hpp applies that to the sites.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rendezvous._kernels import Rule
from rendezvous.geo import Array
from rendezvous.link.mentions import PINPOINTS, Kind, Mention
from rendezvous.link.reading import Reading
from rendezvous.resolve.derived_points import STATED, DerivedPoint, derive_points
from rendezvous.resolve.query import Query

SIZE = 96
# The favourites are the derived points and this many sites. Most descriptions need no others scored.
FAVOURITE_SITES = 32

# The rule's weights, tuned for recall on the training rows.
WEIGHT = {
    Kind.CATEGORY: 1.0,
    Kind.NAME: 0.6,
    Kind.STREET: 1.0,
    Kind.INTERSECTION: 0.3,
    Kind.ADDRESS: 0.8,
    Kind.COORDINATES: 1.5,
}
RIVAL, PLAIN, DERIVED, HEAD_NEARNESS = 0.3, 0.85, 0.2, 0.35
HEAD_BONUS, MEMBER_BONUS = 3.0, 1.0
# How many tokens may part "meet" from the goal.
HEAD_GAP = 6
# An area is searched to this many times its radius.
AREA_REACH = 1.5


@dataclass(frozen=True)
class Candidates:
    """`rows` are rows of the index's sites, or -1 for the derived points, which come first."""

    rows: Array
    sites: Array
    rule_score: Array
    derived: list[DerivedPoint]

    @cached_property
    def at(self) -> Array:
        return np.ascontiguousarray(self.sites["at"])

    @property
    def favourites(self) -> int:
        """How many of the first candidates are favourites."""
        return min(len(self.derived) + FAVOURITE_SITES, len(self.rows))

    def __len__(self) -> int:
        return len(self.rows)


def shortlist(query: Query, size: int = SIZE) -> Candidates:
    index = query.index
    derived = [point for point in derive_points(query) if query.is_within_limit(point.at)]
    rows, scores = index.spatial.rank(_rule(query, derived), max(size - len(derived), 0))
    if not derived:
        return Candidates(rows, index.sites.take(rows), scores, derived)
    rows = np.concatenate([np.full(len(derived), -1, rows.dtype), rows])
    sites = index.sites.take(rows)
    sites[: len(derived)] = index.bare_sites(
        np.array([point.at for point in derived], np.complex64), [point.kind for point in derived]
    )
    return Candidates(rows, sites, np.concatenate([np.zeros(len(derived), scores.dtype), scores]), derived)


def _rule(query: Query, derived: list[DerivedPoint]) -> Rule:
    head = _head(query.reading)
    near, member, near_points, group, seen = [], [], [], -1, set()
    for mention in query.landmarks:
        referents = mention.referents
        weight = (
            WEIGHT[mention.kind] * (RIVAL if mention.is_rival else 1) * (PLAIN if mention.is_plain else 1)
        )
        if mention.position is not None:
            near_points.append((weight, [mention.position]))
        if referents is None or referents in seen:
            continue
        seen.add(referents)
        footprint = query.index.footprint(referents)
        is_head = head is not None and mention.overlaps(head)
        if not (mention.is_rival and mention.kind == Kind.CATEGORY):
            is_goal = is_head and mention.kind == Kind.CATEGORY
            near.append((weight * HEAD_NEARNESS if is_goal else weight, footprint))
        member.append((HEAD_BONUS if is_head else MEMBER_BONUS, footprint))
        if mention is head:
            group = referents.group
    if computed := [point.at for point in derived if point.kind != STATED]:
        near_points.append((DERIVED, computed))
    certain = list(_certain_rows(query))
    return Rule(
        near,
        member,
        near_points,
        group,
        query.start,
        _heading(query),
        query.limit or _area_of_streets(query),
        certain,
    )


def _head(reading: Reading) -> Mention | None:
    """The mention that is likeliest to be the goal: that after "meet me" or "I'm", or else the first."""
    places = [one for one in reading.of_kind(Kind.CATEGORY, Kind.NAME) if not one.is_rival]
    if len(places) > 1:
        say, words = reading.text.say, reading.text.words
        for cue in sorted([*say.summons.find(words), *say.speaker.find(words)]):
            for one in places:
                if 0 <= one.first - cue.stop <= HEAD_GAP and (one.kind == Kind.CATEGORY or not one.is_plain):
                    return one
    return next(iter(places), None)


def _area_of_streets(query: Query) -> tuple[complex, float] | None:
    """The circle of the area that is named, if only streets are named besides. They may run far beyond it."""
    areas = [(one.centre, one.radius_m) for one in query.reading.constraints if one.centre is not None]
    if not areas or any(one.kind != Kind.STREET and not one.is_rival for one in query.landmarks):
        return None
    centre, radius_m = min(areas, key=lambda area: area[1])
    return centre, AREA_REACH * radius_m


def _heading(query: Query) -> complex:
    """The direction from the start that the text seems to state, or zero."""
    stated = [query.reading.direction(mention) for mention in query.reading.headings]
    total = sum(direction / (1 + order) ** 2 for order, direction in enumerate(stated))
    return complex(total / max(abs(total), 1))


def _certain_rows(query: Query) -> Iterator[int]:
    """Sites listed whatever their score: the ones named, and the nearest of the first kinds named."""
    pinpoints = [m for m in query.landmarks if m.kind in PINPOINTS and not m.is_rival]
    is_brief = len(pinpoints) <= 2
    for mention in pinpoints:
        if mention.referents:
            yield from query.best_rows(mention, 3 if is_brief else 1)
    origins = [at for mention in pinpoints[:2] for at in query.positions(mention, 1)]
    origins += [] if query.start is None else [query.start]
    for mention in [m for m in query.landmarks if m.kind == Kind.CATEGORY and not m.is_rival][:2]:
        for origin in origins:
            yield from query.best_rows(mention, 1, near=origin)
