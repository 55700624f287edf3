"""Which columns hold the description and the start."""

from __future__ import annotations

import tomllib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.resources import files
from itertools import islice
from typing import Any, NamedTuple

from rendezvous.batch.address_columns import ACCOUNT, ENDS, OTHER, TextColumn, text_and_fields
from rendezvous.batch.output import answer_columns
from rendezvous.batch.starts import is_time, is_wgs84, to_wgs84
from rendezvous.errors import InputError
from rendezvous.tables import find_column, is_missing
from rendezvous.tables.names import fold, listed, spellings
from rendezvous.text.fields import AREAS, ROLES

_USUAL = tomllib.loads((files("rendezvous.batch") / "data" / "columns.toml").read_text(encoding="utf-8"))
SAMPLE_ROWS = 1000
# The roles that can place a row by themselves, and those that only narrow down what something else says.
_PLACING, _NARROWING = {"address", "street", "place_name"}, (*AREAS, "notes")


class Layout(NamedTuple):
    """The columns in use. The start is in `point`, or in `lat` and `lon`, or nowhere."""

    text: tuple[TextColumn, ...]
    point: str | None = None
    lat: str | None = None
    lon: str | None = None

    @property
    def starts(self) -> list[str]:
        return [name for name in (self.point, self.lat, self.lon) if name is not None]

    def text_of(self, row: Mapping[str, Any]) -> tuple[Any, dict[str, str]]:
        """The description, and the fields that go with it."""
        return (row[self.text[0].name], {}) if len(self.text) == 1 else text_and_fields(row, self.text)

    def in_words(self) -> str:
        texts = " + ".join(repr(column.name) for column in self.text if column.role not in ("notes", ACCOUNT))
        texts += "".join(f" or, with no corner, from {name!r}" for name, role in self.text if role == ACCOUNT)
        texts += "".join(f", notes from {name!r}" for name, role in self.text if role == "notes")
        starts = " and ".join(map(repr, self.starts))
        return f"descriptions from {texts}, " + (f"starts from {starts}" if starts else "no starts")


@dataclass(frozen=True)
class Columns:
    """What the user has said about the columns. The rest is found by the usual names."""

    text_columns: tuple[str, ...] = ()
    start_column: str | None = None
    lat_column: str | None = None
    lon_column: str | None = None
    start_crs: str | None = None
    no_start: bool = False
    roles: tuple[TextColumn, ...] = ()
    """The columns that the user has given a role."""
    passed_over: tuple[str, ...] = ()
    """Columns that are named like a start, but hold times, or the shapes of earlier answers."""

    def __post_init__(self) -> None:
        if (self.lat_column is None) != (self.lon_column is None):
            raise InputError("give --lat-column and --lon-column together")
        if sum(map(bool, (self.start_column, self.lat_column, self.no_start))) > 1:
            raise InputError(
                "give only one of --start-column, --lat-column with --lon-column, and --no-start"
            )
        if self.start_crs is not None:
            to_wgs84(self.start_crs)

    def with_roles(self, options: Mapping[str, Any]) -> Columns:
        """The same choice with options such as `street_column`, which name the column of a role."""
        roles = tuple(
            TextColumn(options[f"{role}_column"], role) for role in ROLES if options.get(f"{role}_column")
        )
        return replace(self, roles=roles)

    @property
    def text_names(self) -> list[str]:
        parts = _USUAL["parts"]
        named = [*self.text_columns, *(name for name, role in self.roles if role in _PLACING)]
        return named or [*_USUAL["text"], *parts["address"], *parts["street"]]

    def fitted(self, columns: Collection[str], rows: Iterable[Mapping[str, Any]]) -> Columns:
        """The same choice, passing over a "Start" column whose first cells are mostly times."""
        name = layout_of(tuple(columns), self).point
        if name is None or self.start_column:
            return self
        cells = [row.get(name) for row in islice(rows, SAMPLE_ROWS)]
        verdicts = [is_time(cell) for cell in cells if not is_missing(cell)]
        return self.without(name) if 2 * sum(verdicts) > len(verdicts) else self

    def unused_addresses(self, columns: Collection[str]) -> list[str]:
        """Columns that could place a row, but give way to descriptions that the user did not choose."""
        used = layout_of(tuple(columns), self).text
        if self.text_columns or any(role in _PLACING for _, role in used):
            return []
        usual = [*_USUAL["parts"]["address"], *_USUAL["parts"]["street"]]
        others = answer_columns(columns) | {name for name, _ in used}
        return [name for name in columns if name not in others and _goes_by(name, usual)]

    def without(self, *names: str) -> Columns:
        return replace(self, passed_over=(*self.passed_over, *names))

    def in_system(self, crs: str | None) -> Columns:
        """The same choice for starts that bring their own coordinate system. One that the user gave wins."""
        return self if self.start_crs or not crs or is_wgs84(crs) else replace(self, start_crs=crs)

    def check(self, columns: Collection[str]) -> Layout:
        """The layout of a whole table, which must have every column that it needs."""
        layout = layout_of(tuple(columns), self)
        for name in (
            *self.text_columns,
            *(name for name, _ in self.roles),
            self.start_column,
            self.lat_column,
            self.lon_column,
        ):
            if name and not find_column(columns, [name, f"input_{name}"]):
                raise InputError(f"there is no column {name!r} among {listed(columns)}")
        if not layout.text:
            raise InputError(
                f"no column of descriptions among {listed(columns)}: "
                "name it with --text-column, or --street-column and the like"
            )
        if (layout.lat is None) != (layout.lon is None):
            raise InputError(
                f"the column {layout.lat or layout.lon!r} has no {'longitude' if layout.lat else 'latitude'} "
                "to go with it: give --lat-column and --lon-column, or --no-start"
            )
        if self.start_crs and not (layout.point or layout.lat or self.no_start):
            raise InputError(f"no start among {listed(columns)}: give --x-column and --y-column")
        return layout


@lru_cache(maxsize=64)
def layout_of(columns: tuple[str, ...], choice: Columns) -> Layout:
    """The columns to use among those of one row."""
    answers = answer_columns(columns)
    prefix = "input_" if answers else ""
    own = [name for name in columns if name not in answers and name not in choice.passed_over]
    inputs = {name.removeprefix(prefix): name for name in own}

    def find(named: str | None, usual: Collection[str] = ()) -> str | None:
        try:
            # The options of the first run still mean the user's own columns, under their new names.
            found = inputs.get(find_column(inputs, [named] if named else usual) or "")
            return found or (find_column(columns, [named]) if named else None)
        except InputError as error:
            raise InputError(f"{error}: rename one, or name one exactly (see --help)") from error

    named = {role: found for name, role in choice.roles if (found := find(name))}
    if choice.text_columns:
        text = _with_roles([found for name in choice.text_columns if (found := find(name))], named)
    else:
        inputs = {usual: name for usual, name in inputs.items() if name not in named.values()}
        text = _usual_text(columns, lambda usual: find(None, usual), named)
    if choice.no_start or choice.start_column or choice.lat_column:
        return Layout(text, find(choice.start_column), find(choice.lat_column), find(choice.lon_column))
    for points, lats, lons, is_plain in _start_names(projected=choice.start_crs is not None):
        layout = Layout(text, find(None, points), find(None, lats), find(None, lons))
        # A lone latitude is half a start, but a lone x may be anything.
        if layout.starts if is_plain else layout.lat and layout.lon:
            return layout
    return Layout(text)


def _with_roles(names: Sequence[str], named: Mapping[str, str]) -> tuple[TextColumn, ...]:
    """Columns that the user chose. Those named like parts of an address are joined as such."""
    roles = given = {name: role for role, name in named.items()}
    for name in names:
        fits = (role for role, usual in _USUAL["parts"].items() if role != "notes" and _goes_by(name, usual))
        roles = {name: next((role for role in fits if role not in roles.values()), OTHER)} | roles
    if not {"address", "street"} & set(roles.values()):
        roles = dict.fromkeys(roles, OTHER) | given
    return tuple(TextColumn(name, roles[name]) for name in dict.fromkeys([*names, *given]))


def _usual_text(
    columns: Sequence[str], find: Callable[[list[str]], str | None], named: Mapping[str, str]
) -> tuple[TextColumn, ...]:
    """A column of descriptions with its areas and notes, or else all the parts of an address."""
    text = find(_USUAL["text"])
    is_described = bool(text) and not _goes_by(text or "", _USUAL["short_text"])
    if is_described and _PLACING.isdisjoint(named):
        parts = {OTHER: text or ""}
        with suppress(InputError):
            corner = _found(("address", "street", *ENDS), find) | dict(named)
            # A lone address may be the caller's home, but a corner is where the thing happened.
            if (
                _goes_by(text or "", _USUAL["vague_text"])
                and corner.keys() & _PLACING
                and corner.keys() & ENDS
            ):
                parts = corner | {ACCOUNT: text or ""}
        parts |= _found(_NARROWING, find) | dict(named)
        return tuple(TextColumn(name, role) for role, name in parts.items())
    parts = _found(_USUAL["parts"], find)
    for role, vague in _USUAL["parts_beside_street"].items():
        if role in parts and _goes_by(parts[role], vague):
            street = named.get("street") or parts.get("street")
            if not street or abs(columns.index(street) - columns.index(parts[role])) > 1:
                del parts[role]
    if "street" in named:
        parts.pop("address", None)
    elif text and not is_described and text != parts.get("address"):
        # With no other line of an address, a "Location" is the one that a number or a cross street goes with.
        parts = {OTHER if {"address", "street"} & parts.keys() else "address": text} | parts
    parts |= named
    return tuple(TextColumn(name, role) for role, name in parts.items() if _PLACING & parts.keys())


def _found(roles: Iterable[str], find: Callable[[list[str]], str | None]) -> dict[str, str]:
    found = {}
    for role in roles:
        # Of two columns that could each be the notes or the city, neither is needed.
        with suppress(InputError) if role in _NARROWING else nullcontext():
            if name := find(_USUAL["parts"][role]):
                found[role] = name
    return found


def _goes_by(column: str, names: Iterable[str]) -> bool:
    return not spellings(column.removeprefix("input_")).isdisjoint(map(fold, names))


def _start_names(*, projected: bool) -> Iterator[tuple[list[str], list[str], list[str], bool]]:
    """The names of (one column, a y, an x) that may hold the start, best first, and whether one is enough."""
    for kind in _USUAL["starts"]:
        lats, lons, ys, xs = (
            [f"{prefix} {name}".strip() for prefix in kind["prefixes"] for name in _USUAL[axis]]
            for axis in ("latitude", "longitude", "northing", "easting")
        )
        if projected:
            yield [], ys, xs, False
        yield [], lats, lons, True
        yield kind["points"], [], [], True
        yield [], ys, xs, False
