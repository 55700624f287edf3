"""The shortlist: every site is scored by rule, and a varied few go on to the scorer."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rendezvous.geo import Array
from rendezvous.language.mentions import Kind
from rendezvous.maps.sheet import PLACE
from rendezvous.resolve.query import PINPOINTS, Query
from rendezvous.resolve.reckoning import STATED, Reckoned, reckon
from rendezvous.resolve.scene import Nearness

SIZE = 96
POOL = 1500
MOST_CERTAIN = 32

# The rule's weights, tuned for recall on the training rows.
WEIGHT = {
    Kind.CATEGORY: 1.0,
    Kind.NAME: 0.8,
    Kind.STREET: 1.0,
    Kind.INTERSECTION: 0.3,
    Kind.ADDRESS: 0.8,
    Kind.COORDINATES: 1.5,
}
RIVAL, PLAIN, RECKONED, HEAD_NEARNESS = 0.3, 0.6, 0.2, 0.35
HEAD_BONUS, MEMBER_BONUS, GROUP_BONUS, BARE_BONUS = 3.0, 1.0, 0.5, 0.6
# Beyond USUAL_REACH_M from the start a site loses up to FAR_PENALTY, over the next FAR_RAMP_M.
USUAL_REACH_M, FAR_RAMP_M, FAR_PENALTY = 1900, 500, 4.0
HEADING_BONUS = 1.5
# What a site loses for each better one in the same cell, by the cell's size in metres.
CROWDING = ((50, 1.5), (200, 0.3))


@dataclass(frozen=True)
class Candidates:
    """`rows` are rows of the area's sites, or -1 for the reckoned points, which come first."""

    at: Array
    rows: Array
    sites: Array
    rule_score: Array
    reckoned: list[Reckoned]

    def __len__(self) -> int:
        return len(self.at)


def shortlist(query: Query, size: int = SIZE) -> Candidates:
    scene = query.scene
    reckoned = [point for point in reckon(query) if query.allows(np.array([point.at]))[0]]
    reckoned_at = np.array([point.at for point in reckoned], np.complex64)
    score, is_member = _rule_scores(query, reckoned)
    # Measured from the best site anywhere, so that a limit does not make a poor site look good.
    score -= score.max(initial=-1e3)
    if query.limit:
        score[~query.allows(scene.at)] = -np.inf

    pool = np.argpartition(-score, POOL)[:POOL] if len(score) > POOL else np.arange(len(score))
    pool = pool[np.lexsort((pool, -score[pool]))]
    varied = score[pool]
    for cell_m, penalty in CROWDING:
        cell = scene.at[pool] / cell_m
        key = (np.floor(cell.real).astype(np.int64) << 24) + np.floor(cell.imag).astype(np.int64)
        varied = varied - penalty * _earlier_with_same(2 * key + is_member[pool])
    certain = scene.index_of[np.concatenate([np.zeros(0, int), *_certain_rows(query)])]
    chosen = np.concatenate(
        [certain[certain >= 0][:MOST_CERTAIN], pool[np.argsort(-varied, kind="stable")[:size]]]
    )
    chosen = chosen[np.sort(np.unique(chosen, return_index=True)[1])]
    chosen = chosen[np.isfinite(score[chosen])][: max(size - len(reckoned), 0)]

    rows = np.concatenate([np.full(len(reckoned), -1), scene.rows[chosen]])
    sites = scene.area.sites.take(rows)
    if reckoned:
        sites[: len(reckoned)] = scene.area.bare_sites(reckoned_at, STATED)
        sites["kind"][: len(reckoned)] = [point.kind for point in reckoned]
    return Candidates(
        np.concatenate([reckoned_at, scene.at[chosen]]),
        rows,
        sites,
        np.concatenate([np.zeros(len(reckoned)), score[chosen]]),
        reckoned,
    )


def _rule_scores(query: Query, reckoned: list[Reckoned]) -> tuple[Array, Array]:
    """By site: its score, and whether it is itself one of the places mentioned."""
    scene = query.scene
    score = (scene.kind != PLACE) * np.float32(BARE_BONUS)
    near: list[tuple[float, Nearness]] = []
    bonus = np.zeros(len(score), np.float32)
    head = next((m for m in query.reading.of_kind(Kind.CATEGORY, Kind.NAME) if not m.is_rival), None)
    seen = set()
    for mention in query.landmarks:
        meaning = mention.meaning
        if meaning in seen:
            continue
        weight = (
            WEIGHT[mention.kind] * (RIVAL if mention.is_rival else 1) * (PLAIN if mention.is_plain else 1)
        )
        if meaning is None:
            near.append((weight, scene.nearness_to(np.array([mention.position]))))
            continue
        seen.add(meaning)
        is_head = head is not None and mention.overlaps(head)
        if not (mention.is_rival and mention.kind == Kind.CATEGORY):
            is_goal = is_head and mention.kind == Kind.CATEGORY
            near.append((weight * HEAD_NEARNESS if is_goal else weight, scene.nearness(meaning)))
        members = scene.index_of[meaning.rows]
        quality, members = meaning.quality[members >= 0], members[members >= 0]
        bonus[members] = np.maximum(bonus[members], quality * (HEAD_BONUS if is_head else MEMBER_BONUS))
        if mention is head and meaning.group >= 0:
            score += np.float32(GROUP_BONUS) * (scene.groups == meaning.group)
    if computed := [point.at for point in reckoned if point.kind != STATED]:
        near.append((RECKONED, scene.nearness_to(np.array(computed))))
    score += scene.total(near)
    if query.start is not None:
        east, north = scene.east - np.float32(query.start.real), scene.north - np.float32(query.start.imag)
        distance = np.sqrt(east * east + north * north)
        score -= FAR_PENALTY / FAR_RAMP_M * np.clip(distance - USUAL_REACH_M, 0, FAR_RAMP_M) + distance * 1e-4
        if heading := _heading(query):
            score += HEADING_BONUS * np.minimum(
                (east * heading.real + north * heading.imag) / (distance + 1), 0.7
            )
    return score + bonus, bonus > 0


def _heading(query: Query) -> complex:
    """The direction from the start that the text seems to state, or zero."""
    stated = [query.reading.direction(mention) for mention in query.reading.headings()]
    total = sum(direction / (1 + order) ** 2 for order, direction in enumerate(stated))
    return complex(total / max(abs(total), 1))


def _certain_rows(query: Query) -> Iterator[Array]:
    """Sites listed whatever their score: the ones named, and the nearest of the first kinds named."""
    pinpoints = [m for m in query.landmarks if m.kind in PINPOINTS and not m.is_rival]
    is_brief = len(pinpoints) <= 2
    for mention in pinpoints:
        if mention.meaning:
            yield query.best_rows(mention, 3 if is_brief else 1)
    origins = [complex(at) for mention in pinpoints[:2] for at in query.positions(mention, 1)]
    origins += [] if query.start is None else [query.start]
    for mention in [m for m in query.landmarks if m.kind == Kind.CATEGORY and not m.is_rival][:2]:
        for origin in origins:
            yield query.best_rows(mention, 1, near=origin)


def _earlier_with_same(keys: Array) -> Array:
    """For each key, how many earlier ones equal it."""
    order = np.argsort(keys, kind="stable")
    ranks = np.empty(len(keys), np.float32)
    index = np.arange(len(keys))
    ranks[order] = index - np.maximum.accumulate(index * (np.diff(keys[order], prepend=0) != 0))
    return ranks
