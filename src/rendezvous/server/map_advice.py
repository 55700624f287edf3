"""Advice on the web map's choice of map: whether it shows the start, and whether another knows more."""

from __future__ import annotations

from rendezvous.answer import Answer
from rendezvous.geo import Point
from rendezvous.server.map_set import MapSet


def map_for_start(map_set: MapSet, start: Point, chosen: str | None) -> tuple[str | None, bool]:
    """The map to ask, and whether the start is in its mapped area. The chosen one stays if none is better."""
    near = {name: one.is_mapped(start) for name, one in map_set.locators.items() if one.map.covers(start)}
    best = max(near, key=lambda name: (near[name], name == chosen), default=None)
    return best, best is not None and near[best]


def better_map(map_set: MapSet, text: str, chosen: str) -> str | None:
    """A map on which more of a description's names and coordinates are found than on the chosen one."""
    names = dict.fromkeys([chosen, *map_set.locators])
    best = max(names, key=lambda name: _found_length(map_set.locate(text, top=0, map_name=name)[1]))
    return None if best == chosen else best


def _found_length(answer: Answer) -> int:
    if answer.reason == "off_map":
        return 0
    # Every town has a cafe.
    named = (item for item in answer.evidence if item.kind not in ("category", "distance", "denied"))
    return len({at for item in named if item.supports for at in range(*item.span)})
