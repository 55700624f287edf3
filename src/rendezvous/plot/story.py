"""One answer as every picture tells it: coloured phrases, a verdict, and the key to the marks on its map."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from rendezvous.answer import Answer, Evidence, certainty, whereabouts
from rendezvous.geo import Point
from rendezvous.maps.words import fold

INK, GREY, GREEN, RED = "#1f2328", "#667085", "#15803d", "#d11f2f"
ROUTE = "#2563eb"
STATUS_COLOURS = {"located": GREEN, "ambiguous": "#c2570c", "not_found": RED, "error": RED}
CLUE_COLOURS = ("#1d5fd1", "#8b3fc7", "#9a6b00", "#c2298a", "#0a7ea4", "#8a4b2a", "#3f3fa8")
# More marks than this hide the map.
MOST_CLUES, MOST_ALTERNATIVES = 16, 8


class Stretch(NamedTuple):
    """A stretch of the description."""

    text: str
    colour: str
    is_unmatched: bool


class Entry(NamedTuple):
    """A line of the key. `mark` is what its badge says."""

    mark: str
    colour: str
    text: str


class Mark(NamedTuple):
    """Evidence that has a position on the map."""

    mark: str
    colour: str
    evidence: Evidence
    point: Point


@dataclass(frozen=True)
class Story:
    text: str
    start: Point | None
    answer: Answer
    goal: Point | None = None

    @property
    def point(self) -> Point | None:
        lat, lon = self.answer.lat, self.answer.lon
        return None if lat is None or lon is None else Point(lat, lon)

    @property
    def route(self) -> list[Point]:
        return [Point(*pair) for pair in self.answer.route or ()]

    @property
    def colour(self) -> str:
        return STATUS_COLOURS[self.answer.status]

    @cached_property
    def clues(self) -> list[Mark]:
        placed = [
            (item, Point(item.lat, item.lon))
            for item in self.answer.evidence
            if item.lat is not None and item.lon is not None and item.kind != "direction"
        ]
        return [
            Mark(str(index + 1), CLUE_COLOURS[index % len(CLUE_COLOURS)], *pair)
            for index, pair in enumerate(placed[:MOST_CLUES])
        ]

    @property
    def alternatives(self) -> list[tuple[str, Point]]:
        rivals = self.answer.alternatives[:MOST_ALTERNATIVES]
        return [(chr(ord("A") + index), Point(rival.lat, rival.lon)) for index, rival in enumerate(rivals)]

    def runs(self) -> list[Stretch]:
        looks = [(INK, False)] * len(self.text)
        marked = [(item, (GREY, True)) for item in self.answer.evidence if item.kind == "unmatched"]
        for item, look in marked + [(clue.evidence, (clue.colour, False)) for clue in self.clues]:
            span = slice(*item.span)
            looks[span] = [look] * len(looks[span])
        groups = groupby(zip(self.text, looks, strict=True), key=lambda pair: pair[1])
        return [Stretch("".join(char for char, _ in chars), *look) for look, chars in groups]

    def verdict(self) -> tuple[str, str]:
        """The status in words, and where the answer is."""
        return self.answer.status.replace("_", " ").capitalize(), whereabouts(self.answer)

    def details(self) -> list[str]:
        answer, lines = self.answer, []
        if self.point:
            radius = "" if answer.radius_m is None else f" · 9 times in 10 within {metres(answer.radius_m)}"
            lines.append(
                f"{answer.lat:.6f}, {answer.lon:.6f} · confidence {certainty(answer.confidence)}{radius}"
            )
        return [*lines, answer.message] if answer.message else lines

    def key(self) -> list[Entry]:
        clues, entries = {id(clue.evidence): clue for clue in self.clues}, []
        for item in self.answer.evidence[: 2 * MOST_CLUES]:
            clue = clues.get(id(item))
            against = "" if item.supports or item.kind == "unmatched" else " (does not fit)"
            matched = item.matched if fold(item.matched or "") != fold(item.phrase) else None
            text = f"“{item.phrase}”: {', '.join(filter(None, (matched, item.relation)))}{against}"
            mark = clue.mark if clue else "?" if item.kind == "unmatched" else "·"
            entries.append(Entry(mark, clue.colour if clue else GREY, text))
        for (mark, point), rival in zip(self.alternatives, self.answer.alternatives, strict=False):
            where = whereabouts(rival) or f"{point.lat:.5f}, {point.lon:.5f}"
            entries.append(Entry(mark, GREY, f"Or {where} ({certainty(rival.confidence)})"))
        return entries


def metres(distance_m: float) -> str:
    return f"{distance_m:,.0f} m" if distance_m < 1000 else f"{distance_m / 1000:,.1f} km".replace(".0 ", " ")
