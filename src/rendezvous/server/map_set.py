"""The maps that one server holds, and which of them answers a request."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from rendezvous.answer import Alternative, Answer
from rendezvous.describe.description import Description
from rendezvous.errors import InputError
from rendezvous.geo import Bounds, Point, distance_m
from rendezvous.locator import Locator
from rendezvous.points import find_points

# The same place, found on two maps that overlap, is no rival of itself.
SAME_PLACE_M = 100


class MapSet:
    """Locators by the name of their map. Where maps overlap, the first one answers."""

    def __init__(self, locators: Mapping[str, Locator]) -> None:
        self.locators = dict(locators)

    def covering(self, point: Point) -> str | None:
        """The name of a map that holds the point, or else of one that it is just outside."""
        near = [name for name, locator in self.locators.items() if locator.map.covers(point)]
        return min(near, key=lambda name: not self._bounds(name).contains(point), default=None)

    def complete(self, point: Point | str, map_name: str | None = None) -> Point:
        """A point as it is, or the one spot of these maps that a short plus code names."""
        if not isinstance(point, str):
            return point
        names = self._choose("", None, map_name)
        if len(names) == 1:
            return self.locators[names[0]].read_point(point)
        spots = set()
        for name in names:
            with suppress(InputError):
                spots.add(self.locators[name].read_point(point))
        if len(spots) != 1:
            raise InputError(
                f"the short plus code fits {'several maps' if spots else 'no map'}: give the full code"
            )
        return spots.pop()

    def locate(
        self,
        text: str,
        start: Point | str | None = None,
        *,
        radius_m: float | None = None,
        top: int,
        map_name: str | None = None,
    ) -> tuple[str, Answer]:
        """The answer, and the name of the map that gave it."""
        start = None if start is None else self.complete(start, map_name)
        answers = {
            name: self.locators[name].locate(text, start=start, radius_m=radius_m, top=top)
            for name in self._choose(text, start, map_name)
        }
        return _best(answers, top)

    def describe(
        self, point: Point | str, start: Point | str | None = None, *, map_name: str | None = None
    ) -> tuple[str, Description]:
        """The description, and the name of the map that gave it."""
        point = self.complete(point, map_name)
        (name,) = self._choose("", point, map_name, role="point")
        return name, self.locators[name].describe(point, start)

    def _bounds(self, name: str) -> Bounds:
        return self.locators[name].map.info.bounds

    def _choose(
        self, text: str, start: Point | None, map_name: str | None, *, role: str = "start"
    ) -> list[str]:
        if map_name is not None:
            if map_name not in self.locators:
                raise InputError(f"map: there is no map of that name; choose from {', '.join(self.locators)}")
            return [map_name]
        if len(self.locators) == 1:
            return list(self.locators)
        if start is None:
            quoted = find_points(text)
            name = self.covering(quoted[0][2]) if quoted else None
            return [name] if name else list(self.locators)
        if name := self.covering(start):
            return [name]
        if name := self.covering(Point(start.lon, start.lat)) if abs(start.lon) <= 90 else None:
            raise InputError(f"the {role} is on no map, but is on {name} when swapped: give latitude first")
        centres = {name: self._bounds(name).centre for name in self.locators}
        where = "; ".join(f"{name} is around {lat:.2f},{lon:.2f}" for name, (lat, lon) in centres.items())
        raise InputError(f"the {role} is on no map: {where}")


def _best(answers: Mapping[str, Answer], top: int) -> tuple[str, Answer]:
    """The answer of the map that lacks the fewest phrases. Another that lacks as few makes it ambiguous."""

    def misfit(answer: Answer) -> tuple[bool, int]:
        return answer.status == "not_found", sum(item.matched is None for item in answer.evidence)

    name, best = min(answers.items(), key=lambda item: (misfit(item[1]), -item[1].confidence))
    if best.lat is None or best.lon is None:
        return name, best
    rivals = {
        other: Alternative(a.lat, a.lon, a.confidence, a.place, a.street, a.cross_street)
        for other, a in answers.items()
        if misfit(a) == misfit(best)
        and a.lat is not None
        and a.lon is not None
        and distance_m((a.lat, a.lon), (best.lat, best.lon)) > SAME_PLACE_M
    }
    if not rivals:
        return name, best
    # Each map's confidence assumes that the goal is on that map.
    share = 1 / (1 + len(rivals))
    others = sorted([*rivals.values(), *best.alternatives], key=lambda other: -other.confidence)
    return name, replace(
        best,
        status="ambiguous",
        confidence=round(best.confidence * share, 3),
        alternatives=tuple(replace(one, confidence=round(one.confidence * share, 3)) for one in others[:top]),
        message=f"it fits on several maps ({', '.join([name, *rivals])}): give a start or name the map",
    )
