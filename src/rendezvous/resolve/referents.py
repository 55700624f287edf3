"""For each mention and each candidate, the few referents nearest that candidate."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rendezvous.geo import Array
from rendezvous.language.mentions import Kind, Mention
from rendezvous.resolve.query import Query
from rendezvous.resolve.scene import PIECE
from rendezvous.resolve.shortlist import Candidates

PIECES_SEARCHED = 8
# How many of the best-fitting referents a mention has. It has one more if others fit less well.
REFERENTS = {Kind.CATEGORY: 3, Kind.NAME: 2}
MOST_REFERENTS = 4
_NTH = np.arange(PIECES_SEARCHED, dtype=np.int8)[:, None, None]
_IS_EARLIER = _NTH[:, None] > _NTH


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
    at = candidates.at
    middle, half, site = (np.ascontiguousarray(pieces[field]) for field in ("middle", "half", "site"))
    relative = (at - middle) * half.conj()
    nearest = middle + half * np.clip(relative.real / (np.abs(half) ** 2 + 1e-6), -1, 1)
    is_self = (site == candidates.rows.astype(site.dtype)) & (site >= 0)
    offset = at - nearest
    distance = np.where(is_self, np.float32(-1), np.abs(offset))

    # A site's nearest piece stands for it. Comparing all pairs of so few pieces is quicker than sorting them.
    is_nearer = np.where(_IS_EARLIER, distance <= distance[:, None], distance < distance[:, None])
    is_first = ~(is_nearer & (site == site[:, None])).any(axis=1)
    ranks = (is_nearer & is_first).sum(axis=1, dtype=np.int8)
    is_other = is_first & ~is_self
    block = candidates.sites["block"].copy()
    on_block = (query.scene.blocks.take(site) == block) & (block != 0)
    away = offset * (is_other / ((distance + 5) * (1 + (distance / 100) ** 2)))

    mention, search, rank, number = np.array(referents, np.intp).reshape(-1, 4).T
    is_wanted = is_first[:, search] & (ranks[:, search] == rank[:, None].astype(np.int8))
    is_present = is_wanted.any(axis=0)
    nth = (np.where(is_present, is_wanted, ranks[:, search] == 0) * _NTH).sum(axis=0, dtype=np.int8)
    chosen = (nth.astype(np.intp) * site.shape[1] + search[:, None]) * len(at) + np.arange(len(at))
    piece = pieces.take(chosen)
    is_inside = piece["is_outline"] & (relative.take(chosen).imag > 0)
    within_60m, within_150m, sharing_block = (
        (is_other & counted).sum(axis=0, dtype=np.int8)[search]
        for counted in (distance < 60, distance < 150, on_block)
    )
    return Referents(
        mention,
        number,
        is_present,
        site.take(chosen),
        np.where(is_inside | is_self.take(chosen), at, nearest.take(chosen)),
        piece["half"] * (1 / (np.abs(piece["half"]) + np.float32(1e-3))),
        piece["quality"],
        is_inside,
        within_60m,
        within_150m,
        sharing_block,
        away.sum(axis=0)[search],
    )


def _search(
    query: Query, mentions: list[Mention], candidates: Candidates
) -> tuple[Array, list[tuple[int, int, int, int]]]:
    """Pieces by nearness, search and candidate; and each referent's mention, search, rank and number."""
    found: list[Array] = []
    referents: list[tuple[int, int, int, int]] = []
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
                    found.append(shapes.pieces.take(_NTH[:, 0], mode="clip"))
                else:
                    near = shapes.nearest.to(candidates.at, PIECES_SEARCHED)
                    # The outline of a large place may be far from its own centre.
                    own = np.minimum(shapes.sites.searchsorted(candidates.rows), count - 1)
                    near[:, -1] = np.where(shapes.sites[own] == candidates.rows, own, near[:, -1])
                    found.append(shapes.pieces.take(near.T))
            for rank in range(
                1 if tier or mention.is_rival else min(REFERENTS.get(mention.kind, 1), shapes.site_count)
            ):
                referents.append((index, searched[shapes], rank, number))
                number += 1
    pieces = np.empty((PIECES_SEARCHED, len(found), len(candidates)), f"V{PIECE.itemsize}")
    for search, some in enumerate(found):
        # As plain bytes, records are copied whole and not field by field.
        pieces[:, search] = some.view(pieces.dtype)
    return pieces.view(PIECE), referents
