"""Table 4: the tokens of one city's descriptions that another's never use."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from rendezvous.evaluation.datasets import Row
from rendezvous.research.paper.analyses.city import City
from rendezvous.research.paper.analyses.counting import find_tokens, per_cent, tidy, token_counts
from rendezvous.research.paper.analyses.sketch import Entity, sketch_of

SHOWN_TYPES = 3


def compare_vocabularies(
    rows: Sequence[Row], seen: Sequence[Row], city: City | None, *, top: int
) -> dict[str, Any]:
    """The tokens of `rows` that `seen` lacks and, given the city of `rows`, what they name there."""
    counts, known = token_counts(rows), token_counts(seen)
    unseen = Counter({token: count for token, count in sorted(counts.items()) if token not in known})
    types = _types_named(rows, unseen, city) if city else {}
    named_count = sum(kinds.total() for kinds in types.values())
    return {
        "vocabulary": len(counts),
        "seen_vocabulary": len(known),
        "unseen": len(unseen),
        "unseen_per_cent": per_cent(len(unseen), len(counts)),
        "unseen_occurrences_per_cent": per_cent(unseen.total(), counts.total()),
        "named_per_cent": per_cent(len(types), len(unseen)) if city else None,
        "named_occurrences_per_cent": per_cent(named_count, unseen.total()) if city else None,
        "top": [
            {
                "token": token,
                "count": count,
                "types": [kind for kind, _ in types.get(token, Counter()).most_common(SHOWN_TYPES)],
            }
            for token, count in unseen.most_common(top)
        ],
    }


def _types_named(rows: Sequence[Row], tokens: Counter[str], city: City) -> dict[str, Counter[str]]:
    """For each of the tokens that is ever part of a proper name, how often it names each type of thing."""
    types: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        found = [token for token in find_tokens(tidy(row.text)) if token[0] in tokens]
        for entity in sketch_of(row, city).entities if found else ():
            for token in found:
                if entity.slot != "kind" and entity.span[0] <= token.start() < entity.span[1]:
                    types[token[0]][_type_of(entity, row, city)] += 1
    return dict(types)


def _type_of(entity: Entity, row: Row, city: City) -> str:
    if entity.slot == "street":
        return "street"
    if not len(entity.sites):
        return "unmapped"
    point = row.goal or row.start
    nearest = np.abs(city.area.at[entity.sites] - city.position(point)).argmin() if point else 0
    return city.place(int(entity.sites[nearest])).category
