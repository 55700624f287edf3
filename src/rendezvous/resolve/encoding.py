"""A query and its candidates as the scorer's input. Training and locating both come through here.

The geometric features are defined in kernels/candidate_features.hpp and kernels/pair_features.hpp.
"""

from __future__ import annotations

from dataclasses import dataclass

from rendezvous._kernels import OWN_FEATURES, PAIR_FEATURES
from rendezvous.geo import Array
from rendezvous.language.mentions import Kind, Mention
from rendezvous.resolve.query import Query
from rendezvous.resolve.shortlist import Candidates
from rendezvous.resolve.wording import MENTION_FEATURES, TOKEN_FEATURES, Wording, wording_of

FEATURES = {
    "tokens": list(TOKEN_FEATURES),
    "phrases": list(MENTION_FEATURES),
    **dict(zip(("pair_scalars", "pair_vectors"), PAIR_FEATURES, strict=True)),
    **dict(zip(("own_scalars", "own_vectors"), OWN_FEATURES, strict=True)),
}
# How many of the best-fitting referents a mention has. It has one more if others fit less well.
REFERENTS = {Kind.CATEGORY: 3, Kind.NAME: 2}
_OF_THE_START = (Kind.START, Kind.DIRECTION)
_START = Mention(Kind.START, -1, 0)


@dataclass(frozen=True)
class Encoding:
    """A phrase is one of `mentions`, of which the first is the start, or a quantity."""

    mentions: list[Mention]
    wording: Wording
    owners: list[int]
    """By referent: the mention that it belongs to, in order."""
    sightings: Array
    """By referent, then candidate: its `site` (-1 for a bare position), `nearest` point, and so on."""
    fits: Array
    """By mention, then candidate: how well the candidate itself fits the mention."""
    pairs: Array
    """By referent, candidate and feature."""
    own: Array
    """By candidate and feature."""


def encode(query: Query, candidates: Candidates) -> Encoding:
    mentions = [_START, *query.reading.mentions]
    landmarks = set(query.landmarks)
    # The landmarks that a mention's own place is compared with.
    fellows = [
        (index, mention)
        for index, mention in enumerate(mentions)
        if mention in landmarks and not mention.is_rival and mention.kind != Kind.INTERSECTION
    ]
    anchored: dict[Mention | None, list[int]] = {}
    for column, point in enumerate(candidates.reckoned):
        for anchor in point.anchors:
            anchored.setdefault(anchor, []).append(column)
    fields = []
    for mention in mentions:
        meaning, is_start = mention.meaning, mention.kind in _OF_THE_START
        previous = following = -1
        for index, other in fellows:
            if other.stop <= mention.first:
                previous = index
            elif other.first >= mention.stop:
                following = index
                break
        fields.append(
            (
                query.scene.footprint(meaning) if meaning and mention in landmarks else None,
                query.start if is_start else mention.position,
                mention.fit,
                1 if mention.is_rival else REFERENTS.get(mention.kind, 1),
                meaning.group if meaning else -1,
                previous,
                following,
                anchored.get(None if is_start else mention, []),
            )
        )
    geometry = query.scene.ground.encode(
        fields, candidates.sites, candidates.rows, candidates.rule_score, query.start
    )
    return Encoding(mentions, wording_of(query, mentions), *geometry)
