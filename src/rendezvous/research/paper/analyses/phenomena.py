"""Table 2: the linguistic phenomena that patterns can find."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rendezvous.evaluation.datasets import Row
from rendezvous.research.paper.analyses.city import City
from rendezvous.research.paper.analyses.counting import mean, per_cent
from rendezvous.research.paper.analyses.sketch import Patterns, read_data, sketch_of

_DATA = read_data("phenomena.toml")
_PHENOMENA = {name: Patterns(patterns) for name, patterns in _DATA["automatic"].items()}


def count_phenomena(rows: Sequence[Row], city: City) -> dict[str, Any]:
    """For each phenomenon, the per cent of descriptions that have it, and its mean count in one."""
    sketches = [sketch_of(row, city) for row in rows]
    found = {}
    for name, patterns in _PHENOMENA.items():
        counts = [sum(1 for _ in patterns.find(sketch)) for sketch in sketches]
        found[name] = {"per_cent": per_cent(sum(map(bool, counts)), len(rows)), "mean": mean(counts)}
    return {"count": len(rows), "automatic": found, "not_automatic": dict(_DATA["not_automatic"])}
