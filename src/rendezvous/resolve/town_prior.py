"""How likely prose with no start is to be about this map's town at all.

The network and its calibration take that for granted. But every town has a cafe by a bank, and most have a
5th Avenue, so only names that few towns share can show it.
"""

from __future__ import annotations

import math

from rendezvous.link.mentions import Kind
from rendezvous.resolve.choice import is_short
from rendezvous.resolve.posterior import Posterior
from rendezvous.resolve.support import Match

# Log odds, set on Manhattan's training rows, read on their own map and on other cities'.
UNSHOWN = 0.8
FOUND = {Kind.STREET: 0.85, Kind.INTERSECTION: 1.7, Kind.ADDRESS: 1.7, Kind.COORDINATES: 9.0}
RARE_NAME, COMMON_NAME, ASTRAY, MISSING = 1.2, 0.6, -0.5, -1.0
GOOD_FIT, FEW_BEARERS = 0.75, 3


def chance_of_this_town(posterior: Posterior, matches: list[Match]) -> float:
    query, scores = posterior.query, posterior.scores
    is_placed = query.start is not None or any(one.is_on_map for one in query.reading.constraints)
    # A few words are typed for the map at hand.
    if is_placed or not scores or is_short(scores.encoding.wording.words):
        return 1
    distinct = {match.mention.referents or match.mention: match for match in matches}
    log_odds = UNSHOWN + sum(map(_worth, distinct.values()))
    log_odds += MISSING * sum(mention.fit for mention in query.reading.of_kind(Kind.UNMATCHED))
    return 1 / (1 + math.exp(-log_odds))


def _worth(match: Match) -> float:
    mention = match.mention
    if mention.kind == Kind.CATEGORY or not match.supports:
        return 0 if mention.kind == Kind.CATEGORY or mention.is_plain else ASTRAY
    if mention.kind in FOUND:
        return FOUND[mention.kind] * (mention.kind != Kind.STREET or match.quality >= GOOD_FIT)
    if match.quality < GOOD_FIT or (mention.is_plain and mention.length == 1):
        return 0
    is_rare = mention.length > 1 and mention.referents and len(mention.referents.rows) <= FEW_BEARERS
    return RARE_NAME if is_rare else COMMON_NAME
