"""A query and its candidates as the scorer's input. Training and locating both come through here."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rendezvous.geo import Array
from rendezvous.language.mentions import Kind, Mention
from rendezvous.resolve.features import Features, candidate_features, membership, referent_features
from rendezvous.resolve.query import Query
from rendezvous.resolve.referents import MOST_REFERENTS, Referents, find_referents
from rendezvous.resolve.shortlist import Candidates
from rendezvous.resolve.wording import MENTION_FEATURES, TOKEN_FEATURES, phrases, words_and_features


@dataclass(frozen=True)
class Encoding:
    """A phrase is one of `mentions`, of which the first is the start, or a quantity."""

    mentions: list[Mention]
    referents: Referents
    fits: Array
    """By mention, then candidate: how well the candidate itself fits the mention."""
    words: list[str]
    arrays: dict[str, Array]
    """The other inputs. `pairs` is by feature, referent and candidate; `own` by feature and candidate."""
    names: dict[str, list[str]]
    """The names of the features in `tokens`, `phrases`, `pairs` and `own`."""


def encode(query: Query, candidates: Candidates) -> Encoding:
    mentions = [Mention(Kind.START, -1, 0), *query.reading.mentions]
    words, tokens = words_and_features(query)
    spans, phrase_features, stated = phrases(query, mentions)
    referents = find_referents(query, mentions, candidates)
    fits = membership(mentions, candidates)
    pair_names, pairs = _stack(
        *referent_features(query, mentions, candidates, referents, fits), referents.site.shape
    )
    own_names, own = _stack(*candidate_features(query, candidates, fits), (len(candidates),))
    slots = np.full((len(spans), MOST_REFERENTS), -1, np.int64)
    slots[referents.mention, referents.rank] = np.arange(len(referents.rank))
    arrays = {
        "tokens": tokens,
        "spans": spans,
        "phrases": phrase_features,
        "stated": stated,
        "slots": slots,
        "owners": referents.mention.astype(np.int64),
        "pairs": pairs,
        "own": own,
    }
    names = {
        "tokens": [*TOKEN_FEATURES],
        "phrases": [*MENTION_FEATURES],
        "pairs": pair_names,
        "own": own_names,
    }
    return Encoding(mentions, referents, fits, words, arrays, names)


def _stack(features: Features, vectors: Features, shape: tuple[int, ...]) -> tuple[list[str], Array]:
    planes = features | {f"{name}.x": vector.real for name, vector in vectors.items()}
    planes |= {f"{name}.y": vector.imag for name, vector in vectors.items()}
    stacked = np.empty((len(planes), *shape), np.float32)
    for row, plane in enumerate(planes.values()):
        stacked[row] = plane
    return list(planes), stacked
