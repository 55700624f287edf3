"""The maps that one server holds, and which of them answers a request."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Unpack

from rendezvous.answer import Answer
from rendezvous.describe.description import Description
from rendezvous.errors import InputError
from rendezvous.geo import Bounds, Point
from rendezvous.locator import Locator, locate_among
from rendezvous.points import find_points
from rendezvous.suggest.directory import Directory
from rendezvous.text.fields import Fields


class MapSet:
    """Locators by the name of their map. Where maps overlap, the first one answers."""

    def __init__(self) -> None:
        self.locators: dict[str, Locator] = {}
        self.directories: dict[str, Directory] = {}
        self.problems: dict[str, str] = {}
        """Why the file of a map cannot take the place of the one that is served."""
        self.on_change: list[Callable[[], None]] = []

    def put(self, name: str, locator: Locator, directory: Directory) -> None:
        """Add or replace a map. Requests that are under way end on the old one."""
        self.directories[name], self.locators[name] = directory, locator
        self.problems.pop(name, None)
        for forget in self.on_change:
            forget()

    def directories_of(self, map_name: str | None) -> list[Directory]:
        return [self.directories[name] for name in self._choose("", None, map_name)]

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
        start_accuracy_m: float | None = None,
        heading_deg: float | None = None,
        language: str | None = None,
        answer_language: str | None = None,
        replies: Sequence[str] = (),
        ask: bool = True,
        **fields: Unpack[Fields],
    ) -> tuple[str, Answer]:
        """The answer, and the name of the map that gave it."""
        start = None if start is None else self.complete(start, map_name)
        chosen = {name: self.locators[name] for name in self._choose(text, start, map_name)}
        return locate_among(
            chosen,
            text,
            start,
            radius_m=radius_m,
            top=top,
            start_accuracy_m=start_accuracy_m,
            heading_deg=heading_deg,
            language=language,
            answer_language=answer_language,
            replies=replies,
            ask=ask,
            **fields,
        )

    def describe(
        self,
        point: Point | str,
        start: Point | str | None = None,
        *,
        map_name: str | None = None,
        language: str | None = None,
    ) -> tuple[str, Description]:
        """The description, and the name of the map that gave it."""
        point = self.complete(point, map_name)
        (name,) = self._choose("", point, map_name, role="point")
        return name, self.locators[name].describe(point, start, language=language)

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
