"""The RVS paper's ranking of landmarks by prominence (Section 6)."""

from __future__ import annotations

from rendezvous.maps.tags import Tags

# The most important first.
PROMINENT_KEYS = ("wikipedia", "wikidata", "brand", "tourism", "amenity", "shop")


def prominence_rank(tags: Tags) -> int:
    """From 6, for a landmark with a Wikipedia page, down to 1 for a shop. 0 is not prominent."""
    for index, key in enumerate(PROMINENT_KEYS):
        if tags.get(key, "no") != "no":
            return len(PROMINENT_KEYS) - index
    return 0
