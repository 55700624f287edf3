"""Cells that are merged down, which openpyxl does not tell of a streamed sheet."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import IO, Any, NamedTuple
from xml.parsers import expat

from openpyxl.utils.cell import range_boundaries

from rendezvous.tables.header import Line
from rendezvous.tables.values import is_blank


class Merge(NamedTuple):
    """A merged range of several rows. Its value is stored in its first cell alone."""

    first_row: int
    last_row: int
    column: int
    """The position of its first column, from 0."""


def merges_in(xml: IO[bytes]) -> list[Merge]:
    merges = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        if tag.endswith("mergeCell"):
            left, top, _, bottom = range_boundaries(attributes["ref"])
            if left and top and bottom > top:
                merges.append(Merge(top, bottom, left - 1))

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.ParseFile(xml)
    return sorted(merges)


def filled_down(lines: Iterable[Line], merges: Iterable[Merge]) -> Iterator[Line]:
    """The lines with each merged value in every row that it spans. An empty row stays empty."""
    waiting = iter(merges)
    upcoming = next(waiting, None)
    spanning: list[tuple[Merge, Any]] = []
    for line in lines:
        spanning = [(merge, value) for merge, value in spanning if merge.last_row >= line.number]
        cells = list(line.cells)
        if line.width:
            for merge, value in spanning:
                cells += [None] * (merge.column + 1 - len(cells))
                if is_blank(cells[merge.column]):
                    cells[merge.column] = value
        while upcoming and upcoming.first_row <= line.number:
            if upcoming.column < len(cells):
                spanning.append((upcoming, cells[upcoming.column]))
            upcoming = next(waiting, None)
        yield Line(line.number, cells)
