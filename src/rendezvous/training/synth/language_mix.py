"""Which languages a map's generated texts are written in."""

from __future__ import annotations

import re
from collections.abc import Collection

from rendezvous.describe.wordbook import load_wordbook, written_languages
from rendezvous.text.language_codes import ENGLISH

# The share of a map's own language, if that is not English, and that of all the others but English together.
HOME_SHARE, ABROAD_SHARE = 0.4, 0.12
# A language is at home where this share of the streets, and more than for any other, are named in it.
LEAST_OWN_STREETS = 0.25


def home_language(streets: Collection[str]) -> str:
    counts = {
        code: sum(
            map(
                bool,
                map(re.compile(load_wordbook(code).words["own_streets"], re.IGNORECASE).search, streets),
            )
        )
        for code in written_languages()
    }
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] >= LEAST_OWN_STREETS * len(streets) else ENGLISH


def language_shares(streets: Collection[str]) -> dict[str, float]:
    """Each language's share of the texts, on a map with streets of these names."""
    home = home_language(streets)
    abroad = [code for code in written_languages() if code not in (ENGLISH, home)]
    shares = {code: ABROAD_SHARE / len(abroad) for code in abroad} | (
        {} if home == ENGLISH else {home: HOME_SHARE}
    )
    return {ENGLISH: 1 - sum(shares.values())} | shares
