"""Clues: a relation with its landmarks, and the way in which it holds.

A clue that is strictly true of one place and not even loosely of another tells them apart.
"""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

import numpy as np

from rendezvous.geo import Array, heading
from rendezvous.relations import RELATIONS
from rendezvous.relations.naming import Naming, Reference
from rendezvous.relations.view import (
    LOOSE,
    Detail,
    View,
)

MUCH_NEARER_M = 70


class Clue(NamedTuple):
    relation: str
    detail: Detail = Detail()
    landmarks: tuple[Reference, ...] = ()
    span_m: float = 0
    """From the goal to its farthest landmark."""


def true_clues(
    naming: Naming, relation: str, goal: Reference, start: complex | None, *landmarks: Reference
) -> list[Clue]:
    """Every clue of one relation that is true of the goal and these landmarks."""
    view = View(naming, goal.site, goal.category, start, tuple(mark.site for mark in landmarks))
    holds, _, reach_m = RELATIONS[relation]
    span_m = max(map(abs, view.offsets), default=0)
    return [Clue(relation, detail, landmarks, span_m) for detail in holds(view)] if span_m <= reach_m else []


def fitting(naming: Naming, clue: Clue, rows: Array, category: int | None, start: complex | None) -> Array:
    """Those of `rows` that the clue loosely fits, whichever of its look-alikes each landmark is taken for."""
    geometry, (holds, _, reach_m) = naming.geometry, RELATIONS[clue.relation]
    sites, at = geometry.area.sites, geometry.area.at
    if (street := clue.detail.street) is not None:
        is_on = [sites[field][rows] == street for field in ("street", "address_street", "cross_street")]
        rows = rows[is_on[0] | is_on[1] | is_on[2]]
    reach_m *= LOOSE
    if clue.relation not in ("not_by", "on_the_way", "same_block"):
        # Of two places that fit a landmark, a follower takes the one that is much the nearer to it.
        reach_m = min(reach_m, LOOSE * clue.span_m + MUCH_NEARER_M)
    reachable = []
    for landmark in clue.landmarks:
        marks = naming.look_alikes(landmark)
        offsets, extent_m = at[rows, None] - at[marks], geometry.extent_m[marks]
        is_near = np.abs(offsets) < reach_m + extent_m
        if clue.detail.direction is not None:
            is_near &= (offsets * heading(45 * clue.detail.direction).conjugate()).real > -extent_m
        reachable.append((marks, is_near))

    def fits(index: int) -> bool:
        here = geometry.site(int(rows[index]))
        choices = [
            [geometry.site(mark) for mark in marks[is_near[index]].tolist()] for marks, is_near in reachable
        ]
        for chosen in product(*choices):
            view = View(naming, here, category, start, chosen, loose=True)
            if here not in chosen and any(_agree(clue.detail, detail) for detail in holds(view)):
                return True
        return False

    possible = np.ones(len(rows), dtype=bool)
    for _, is_near in reachable:
        possible &= is_near.any(axis=1)
    return np.asarray(rows[[index for index in np.flatnonzero(possible).tolist() if fits(index)]])


def _agree(said: Detail, found: Detail) -> bool:
    return said[:-1] == found[:-1] and abs(said.distance_m - found.distance_m) <= 0.35 * said.distance_m
