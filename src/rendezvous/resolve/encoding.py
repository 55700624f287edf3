"""A query and its candidates as the scorer's input. Training and locating both come through here.

The geometric features are defined in kernels/candidate_features.hpp and kernels/pair_features.hpp.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from rendezvous._kernels import OWN_FEATURES, PAIR_FEATURES
from rendezvous.geo import Array
from rendezvous.link.mentions import Kind, Mention
from rendezvous.resolve.query import Query
from rendezvous.resolve.shortlist import Candidates
from rendezvous.resolve.text_features import MENTION_FEATURES, TOKEN_FEATURES, TextFeatures, text_features

FEATURES = {
    "tokens": list(TOKEN_FEATURES),
    "phrases": list(MENTION_FEATURES),
    **dict(zip(("pair_scalars", "pair_vectors"), PAIR_FEATURES, strict=True)),
    **dict(zip(("own_scalars", "own_vectors"), OWN_FEATURES, strict=True)),
}
# How many of the best-fitting referents a mention has. It has one more if others fit less well.
REFERENTS = {Kind.CATEGORY: 3, Kind.NAME: 2}
OF_THE_START = (Kind.START, Kind.DIRECTION)
_START = Mention(Kind.START, -1, 0)


@dataclass(frozen=True)
class Encoding:
    """A phrase is one of `mentions`, of which the first is the start, or a quantity."""

    mentions: list[Mention]
    wording: TextFeatures
    owners: list[int]
    """By referent: the mention that it belongs to, in order."""
    sightings: Array
    """By referent, then candidate: its `site` (-1 for a bare position), `nearest` point, and so on."""
    is_mentioned: list[bool]
    """By candidate: whether it fits some mention itself."""
    pairs: Array
    """By referent, candidate and feature."""
    own: Array
    """By candidate and feature."""


class Encoder:
    def __init__(self, query: Query, candidates: Candidates) -> None:
        self._query, self._candidates = query, candidates
        self._mentions = [_START, *query.reading.mentions]
        self._fields = _fields(query, candidates, self._mentions)
        self.wording = text_features(query, self._mentions)

    def encode(self, count: int) -> Encoding:
        """The first `count` candidates, at least the favourites. Each has the same features in any count."""
        query, listed = self._query, self._candidates
        geometry = query.index.spatial.encode(
            self._fields, listed.sites, listed.rows, listed.rule_score, listed.favourites, count, query.start
        )
        return Encoding(self._mentions, self.wording, *geometry)


def _fields(query: Query, candidates: Candidates, mentions: list[Mention]) -> list[tuple[Any, ...]]:
    """Each mention as a `Mention` of kernels/referents.hpp."""
    landmarks = set(query.landmarks)
    # The landmarks that a mention's own place is compared with.
    fellows = [
        (index, mention)
        for index, mention in enumerate(mentions)
        if mention in landmarks and not mention.is_rival and mention.kind != Kind.INTERSECTION
    ]
    anchored: dict[Mention | None, list[int]] = {}
    for column, point in enumerate(candidates.derived):
        for anchor in point.anchors:
            anchored.setdefault(anchor, []).append(column)
    fields = []
    for mention in mentions:
        referents, is_start = mention.referents, mention.kind in OF_THE_START
        previous = following = -1
        for index, other in fellows:
            if other.stop <= mention.first:
                previous = index
            elif other.first >= mention.stop:
                following = index
                break
        fields.append(
            (
                query.index.footprint(referents) if referents and mention in landmarks else None,
                query.start if is_start else mention.position,
                mention.fit,
                1 if mention.is_rival else REFERENTS.get(mention.kind, 1),
                referents.group if referents else -1,
                previous,
                following,
                anchored.get(None if is_start else mention, []),
            )
        )
    return fields
