"""Files of a system's predictions: what `batch` writes, or the RVS authors' seven columns with no header."""

from __future__ import annotations

import csv
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, islice
from os import PathLike
from pathlib import Path
from typing import Any

from rendezvous import tables
from rendezvous.errors import InputError
from rendezvous.evaluation.datasets import COLUMNS, Row, find_columns, parse_lines, plain_key, point_in
from rendezvous.geo import Point, distance_m
from rendezvous.maps.geojson import read_features
from rendezvous.tables import as_text, parse_number, read_table
from rendezvous.tables.names import fold
from rendezvous.tables.table import MAX_ROW_CHARS, Request, read_lines

# A start or goal that was rounded to four decimals is still the row's own.
SAME_POINT_M = 10
_COLUMNS = COLUMNS | {
    "answer_lat": ("predicted_lat", "pred_lat", "lat", "latitude"),
    "answer_lon": ("predicted_lon", "pred_lon", "lon", "lng", "longitude"),
    "id": ("id",),
}
_AUTHORS_COLUMNS = ("key", "goal_lat", "goal_lon", "answer_lat", "answer_lon", "start_lat", "start_lon")
_AUTHORS_ENDINGS = (".tsv", ".csv", ".txt")
_AUTHORS_IN_WORDS = "id, goal lat, lon, predicted lat, lon, start lat, lon"
_HEAD_LINES = 50
_MOST_NAMED = 5


class ForeignPredictionsError(InputError):
    """A file of predictions has none of the rows, so it is for other data."""


@dataclass(frozen=True)
class _Entry:
    key: str
    text: str
    start: Point | None
    goal: Point | None
    answer: Point | None

    def fits(self, row: Row) -> bool:
        pairs = (self.start, row.start), (self.goal, row.goal)
        return all(distance_m(own, other) <= SAME_POINT_M for own, other in pairs if own and other)


def read_predictions(
    path: str | PathLike[str], rows: Sequence[Row], *, optional: Collection[Row] = ()
) -> list[Point | None]:
    """The point that the file gives for each of `rows`, or None where it has no answer.

    The file must hold each row once, in any order, and nothing else. It may leave out those in `optional`.
    """
    path = Path(path).expanduser()
    lines, columns = _open(path)
    if "id" in columns and "text" not in columns:
        columns.setdefault("key", columns["id"])
    if columns.keys().isdisjoint(("key", "text")):
        raise InputError(f'{path} does not say which row each answer is for: add a column "key" or "text"')
    entries = parse_lines(path, lines, columns, _entry)
    found, repeated, foreign = _match(entries, rows, by_key="key" in columns)
    if not found:
        raise ForeignPredictionsError(f"{path} is for other data: {_listed('foreign', foreign)}")
    missing = [row.key for index, row in enumerate(rows) if index not in found and row not in optional]
    faults = {"missing": missing, "repeated": repeated, "foreign": foreign}
    if any(faults.values()):
        listing = "; ".join(_listed(fault, names) for fault, names in faults.items() if names)
        raise InputError(f"{path} must hold each row of the data once: {listing}")
    answers = [found.get(index) for index in range(len(rows))]
    _check_not_swapped(path, rows, answers)
    return answers


def _open(path: Path) -> tuple[Iterable[tables.TableRow], dict[str, str]]:
    """The lines of a file in any of the formats, and the column that holds each field."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    lines: Iterable[tables.TableRow] = []
    names: Collection[str] = ()
    if path.suffix.lower() == ".geojson":
        lines = [_feature_line(*numbered) for numbered in enumerate(read_features(path) or [], 1)]
        names = {name for line in lines for name in line.values}
    elif path.suffix.lower() != ".txt":
        lines = read_table(path, expect=_COLUMNS["answer_lat"])
        names = lines.columns
    columns = find_columns(names, _COLUMNS)
    if "answer_lat" in columns and "answer_lon" in columns:
        if not any(lines):
            raise InputError(f"{path} has no rows")
        return lines, columns
    if path.suffix.lower() in _AUTHORS_ENDINGS and (lines := list(_authors_lines(path))):
        return lines, {name: name for name in _AUTHORS_COLUMNS}
    raise InputError(
        f'{path} has neither the columns "lat" and "lon" nor the authors\' seven ({_AUTHORS_IN_WORDS})'
    )


def _feature_line(number: int, feature: Any) -> tables.TableRow:
    match feature:
        case {"properties": dict(properties)}:
            return tables.TableRow(f"feature {number}", properties)
    return tables.TableRow(f"feature {number}", {}, f"feature {number} has no properties")


def _authors_lines(path: Path) -> Iterator[tables.TableRow]:
    """The lines from the first that has several numbers, or none if no line near the top has the seven."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARS))

    def split(separator: str) -> Iterator[tuple[int, list[str]]]:
        for number, line in read_lines(Request(path, None, None, ())):
            cells = next(csv.reader([line.strip("\r\n ")], delimiter=separator, skipinitialspace=True))
            if any(cells):
                yield number, cells

    def is_whole(cells: list[str]) -> bool:
        return len(cells) >= len(_AUTHORS_COLUMNS) and not any(cells[len(_AUTHORS_COLUMNS) :])

    def is_title(line: tuple[int, list[str]]) -> bool:
        return sum(parse_number(cell) is not None for cell in line[1]) < 3

    for separator in "\t;,| ":
        if any(is_whole(line[1]) and not is_title(line) for line in islice(split(separator), _HEAD_LINES)):
            for number, cells in dropwhile(is_title, split(separator)):
                problem = f"line {number} has {len(cells)} cells, not the seven ({_AUTHORS_IN_WORDS})"
                values = dict(zip(_AUTHORS_COLUMNS, cells, strict=False))
                yield tables.TableRow(f"line {number}", values, None if is_whole(cells) else problem)
            return


def _entry(fields: dict[str, Any], number: int) -> _Entry:
    # NumPy and pandas write a missing answer as "nan".
    given = {name: cell for name, cell in fields.items() if as_text(cell).strip().lower() != "nan"}
    start, goal, answer = (point_in(given, role) for role in ("start", "goal", "answer"))
    return _Entry(plain_key(fields.get("key", number)), as_text(fields.get("text")), start, goal, answer)


def _match(
    entries: Sequence[_Entry], rows: Sequence[Row], *, by_key: bool
) -> tuple[dict[int, Point | None], list[str], list[str]]:
    """The answers by the index of their row, and the names of the repeated and the foreign entries."""
    names = [plain_key(row.key) if by_key else fold(row.text) for row in rows]
    # Ids may count the rows from 0 instead. The goal beside each one shows whether they do.
    if by_key and "0" not in names and any(entry.key == "0" and entry.goal for entry in entries):
        names = [str(index) for index in range(len(rows))]
    waiting, taken = defaultdict(list), defaultdict(list)
    for index, name in reversed(list(enumerate(names))):
        waiting[name].append(index)

    found: dict[int, Point | None] = {}
    repeated, foreign = [], []
    for entry in entries:
        name = entry.key if by_key else fold(entry.text)
        shown = entry.key[:40] if by_key else repr(entry.text[:40])
        queue = waiting[name]
        place = next((i for i in reversed(range(len(queue))) if entry.fits(rows[queue[i]])), None)
        if place is not None:
            taken[name].append(queue.pop(place))
            found[taken[name][-1]] = entry.answer
        elif any(entry.fits(rows[index]) for index in taken[name]):
            repeated.append(shown)
        else:
            foreign.append(f"{shown} with another start or goal" if queue or taken[name] else shown)
    return found, repeated, foreign


def _listed(fault: str, names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    rows = "row is" if len(names) == 1 else "rows are"
    return f"{len(names):,} {rows} {fault} ({', '.join(names[:_MOST_NAMED])}{more})"


def _check_not_swapped(path: Path, rows: Sequence[Row], answers: Sequence[Point | None]) -> None:
    pairs = [(answer, row.goal) for row, answer in zip(rows, answers, strict=True) if answer and row.goal]
    if pairs and all(
        100 * distance_m((at.lon, at.lat), goal) < distance_m(at, goal) > 1000 for at, goal in pairs
    ):
        raise InputError(f"{path} has the latitude and longitude of its answers swapped")
