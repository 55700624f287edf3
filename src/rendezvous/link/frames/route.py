"""The landmarks of a route, each with the leg that it bears on and the links that it is seen from."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rendezvous.index.area_index import AreaIndex
from rendezvous.index.views import Views
from rendezvous.link.mentions import Kind, Mention
from rendezvous.text.frames.route import Bearing, Route

MOST_CLUES = 24
# How far to trust a reading that a likelier one overlaps, and a name that may be only common words.
RIVAL, PLAIN = 0.3, 0.15
_KINDS = (Kind.NAME, Kind.CATEGORY, Kind.STREET, Kind.ADDRESS, Kind.COORDINATES)


class Sense(NamedTuple):
    """One reading of a clue's words. A street has `roads`, and any other landmark has `views`."""

    mention: Mention
    trust: float
    views: Views | None
    roads: dict[int, float]


@dataclass(frozen=True, eq=False)
class RouteClue:
    leg: int
    bearing: Bearing
    side: int
    senses: list[Sense]


def link_route(route: Route, mentions: list[Mention], index: AreaIndex) -> list[RouteClue]:
    phrases = {token: phrase for phrase in route.phrases for token in phrase.span.indices}
    usable = [
        one
        for one in mentions
        if one.kind in _KINDS and one.is_landmark and not route.taken.issuperset(one.span.indices)
    ]
    clues: list[RouteClue] = []
    for mention in sorted(usable, key=lambda one: one.is_rival):
        phrase = next((phrases[token] for token in mention.span.indices if token in phrases), None)
        if phrase is None:
            continue
        if same := next(
            (
                one
                for one in clues
                if _is_same(one.senses[-1].mention, mention, route)
                or _is_same(one.senses[0].mention, mention, route)
            ),
            None,
        ):
            same.senses.append(_sense(mention, index))
        elif len(clues) < MOST_CLUES:
            clues.append(
                RouteClue(phrase.leg % len(route.legs), phrase.bearing, phrase.side, [_sense(mention, index)])
            )
    return _with_end(route, sorted(clues, key=lambda clue: clue.senses[0].mention.first))


def _is_same(one: Mention, other: Mention, route: Route) -> bool:
    """Whether they are readings of one landmark: the map may know only parts of "Andrews Coffee Shop"."""
    joint = max(one.first, other.first)
    is_joined = joint == min(one.stop, other.stop) and Kind.STREET not in (one.kind, other.kind)
    return one.overlaps(other) or (
        is_joined and any(p.span.first < joint < p.span.stop for p in route.phrases)
    )


def _with_end(route: Route, clues: list[RouteClue]) -> list[RouteClue]:
    """Directions that never say where to stop end at the last place that they name, or just past it."""
    leg = route.legs[-1]
    places = [one for one in clues if one.leg == len(route.legs) - 1 and not one.senses[0].roads]
    if leg.ending or leg.block_share or leg.length_m or leg.is_at_junction or not places:
        return clues
    if any(one.bearing in (Bearing.GOAL, Bearing.AT, Bearing.AFTER) for one in places):
        return clues
    if seen := [one for one in places if one.bearing in (Bearing.SEEN, Bearing.ON)]:
        clues[clues.index(seen[-1])] = replace(seen[-1], bearing=Bearing.GOAL)
    elif places[-1].bearing is Bearing.PASSED and _is_last_named(route, places[-1]):
        clues[clues.index(places[-1])] = replace(places[-1], bearing=Bearing.AFTER)
    return clues


def _is_last_named(route: Route, clue: RouteClue) -> bool:
    """False if the route goes on to a place that the map lacks."""
    ends = (Bearing.GOAL, Bearing.AT, Bearing.AFTER, Bearing.BEFORE)
    return not any(
        one.bearing in ends and one.span.first > clue.senses[0].mention.first for one in route.phrases
    )


def _sense(mention: Mention, index: AreaIndex) -> Sense:
    referents = mention.referents
    if referents is None or not len(referents.rows):
        return Sense(
            mention, 1, index.walks.views_of(np.array([mention.position]), np.array([-1]), np.ones(1)), {}
        )
    if mention.kind == Kind.STREET:
        best = float(referents.quality.max())
        return Sense(mention, 1, None, {row: quality / best for row, quality in referents.items()})
    is_doubtful = mention.kind == Kind.NAME and mention.is_plain and not mention.is_whole_name
    trust = (RIVAL if mention.is_rival else 1) * (PLAIN if is_doubtful else 1)
    return Sense(mention, trust, index.walks.views(referents), {})
