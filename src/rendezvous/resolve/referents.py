"""For each mention and each candidate, the few referents nearest that candidate."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rendezvous.geo import Array, as_xy
from rendezvous.language.mentions import Kind, Mention
from rendezvous.resolve.query import Query
from rendezvous.resolve.scene import PIECE
from rendezvous.resolve.shortlist import Candidates

PIECES_SEARCHED = 8
# How many of the best-fitting referents a mention has. It has one more if others fit less well.
REFERENTS = {Kind.CATEGORY: 3, Kind.NAME: 2}
MOST_REFERENTS = 4


@dataclass(frozen=True)
class Referents:
    """`mention` and `rank` have one value for each referent. The rest are by referent, then candidate."""

    mention: Array
    rank: Array
    is_present: Array
    site: Array
    """A row of the area's sites, or -1 for a bare position."""
    nearest: Array
    """Its point nearest the candidate, which is the candidate's own position when that is inside it."""
    direction: Array
    quality: Array
    is_inside: Array
    # Over all the mention's nearby referents but the candidate itself:
    within_60m: Array
    within_150m: Array
    on_block: Array
    away_from_others: Array
    """The sum of the unit offsets from them, the nearer ones weighing more."""


def find_referents(query: Query, mentions: list[Mention], candidates: Candidates) -> Referents:
    pieces, referents = _search(query, mentions, candidates)
    at = candidates.at[:, None]
    middle, half, site = pieces["middle"], pieces["half"], pieces["site"]
    relative = (at - middle) * half.conj()
    nearest = middle + half * np.clip(relative.real / (np.abs(half) ** 2 + 1e-6), -1, 1)
    is_self = (site == candidates.rows[:, None]) & (site >= 0)
    distance = np.where(is_self, -1, np.abs(at - nearest))

    order = np.argsort(distance, axis=2, kind="stable")
    flat = order + PIECES_SEARCHED * np.arange(order[..., 0].size).reshape(*order.shape[:2], 1)
    site = np.ascontiguousarray(site).take(flat)
    is_first = np.ones(site.shape, bool)
    for back in range(1, PIECES_SEARCHED):
        is_first[..., back:] &= site[..., back:] != site[..., :-back]
    distance = distance.take(flat)
    is_other = is_first & (distance >= 0)
    block = candidates.sites["block"][:, None]
    away = (at - nearest.take(flat)) / (distance + 5) * (is_other / (1 + (distance / 100) ** 2))

    mention, search, rank, number = np.array(referents, np.intp).reshape(-1, 4).T
    is_wanted = (np.cumsum(is_first, axis=2) * is_first)[search] == rank[:, None, None] + 1
    chosen = np.take_along_axis(flat[search], is_wanted.argmax(axis=2)[..., None], axis=2)[..., 0]
    piece = pieces.take(chosen)
    is_inside = piece["is_outline"] & (relative.take(chosen).imag > 0)
    return Referents(
        mention,
        number,
        is_wanted.any(axis=2),
        piece["site"],
        np.where(is_inside | is_self.take(chosen), candidates.at, nearest.take(chosen)),
        piece["half"] / (np.abs(piece["half"]) + 1e-3),
        piece["quality"],
        is_inside,
        (is_other & (distance < 60)).sum(axis=2)[search],
        (is_other & (distance < 150)).sum(axis=2)[search],
        (is_other & (query.scene.area.sites["block"][site] == block) & (block != 0)).sum(axis=2)[search],
        away.sum(axis=2)[search],
    )


def _search(
    query: Query, mentions: list[Mention], candidates: Candidates
) -> tuple[Array, list[tuple[int, int, int, int]]]:
    """Pieces by search, candidate and nearness; and each referent's mention, search, rank and number."""
    found: list[Array] = []
    referents: list[tuple[int, int, int, int]] = []
    xy = as_xy(candidates.at).astype(float)
    searched: dict[object, int] = {}
    for index, mention in enumerate(mentions):
        position = query.start if mention.kind in (Kind.START, Kind.DIRECTION) else mention.position
        if position is not None:
            if position not in searched:
                searched[position] = len(found)
                found.append(np.array((position, 0, -1, mention.fit, False), PIECE))
            referents.append((index, searched[position], 0, 0))
        number = 0
        for tier, shapes in enumerate(query.scene.shapes(mention.meaning) if mention.meaning else ()):
            if shapes not in searched:
                searched[shapes] = len(found)
                count = len(shapes.pieces)
                if count <= PIECES_SEARCHED:
                    found.append(shapes.pieces.take(np.arange(PIECES_SEARCHED), mode="clip"))
                else:
                    near = shapes.tree.query(xy, k=PIECES_SEARCHED)[1]
                    # The outline of a large place may be far from its own centre.
                    own = np.minimum(np.searchsorted(shapes.pieces["site"], candidates.rows), count - 1)
                    near[:, -1] = np.where(shapes.pieces["site"][own] == candidates.rows, own, near[:, -1])
                    found.append(shapes.pieces.take(near))
            for rank in range(
                1 if tier or mention.is_rival else min(REFERENTS.get(mention.kind, 1), shapes.site_count)
            ):
                referents.append((index, searched[shapes], rank, number))
                number += 1
    pieces = np.empty((len(found), len(candidates), PIECES_SEARCHED), PIECE)
    for search, some in enumerate(found):
        pieces[search] = some
    return pieces, referents
