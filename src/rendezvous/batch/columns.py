"""Which columns hold the description and the start."""

from __future__ import annotations

import tomllib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple

from rendezvous.batch.starts import to_wgs84
from rendezvous.errors import InputError
from rendezvous.tables import find_column
from rendezvous.tables.names import listed

_USUAL = tomllib.loads((files("rendezvous.batch") / "data" / "columns.toml").read_text(encoding="utf-8"))
# In a table that holds these, `lat` and `lon` are earlier answers, not starts.
_EARLIER_ANSWER = {"status", "confidence", "radius_m"}


class Layout(NamedTuple):
    """The columns in use. The start is in `point`, or in `lat` and `lon`, or nowhere."""

    text: str | None
    point: str | None = None
    lat: str | None = None
    lon: str | None = None

    def in_words(self) -> str:
        starts = " and ".join(repr(name) for name in self[1:] if name)
        return f"descriptions from {self.text!r}, " + (f"starts from {starts}" if starts else "no starts")


@dataclass(frozen=True)
class Columns:
    """What the user has said about the columns. The rest is found by the usual names."""

    text_column: str | None = None
    start_column: str | None = None
    lat_column: str | None = None
    lon_column: str | None = None
    start_crs: str | None = None
    no_start: bool = False

    def __post_init__(self) -> None:
        if (self.lat_column is None) != (self.lon_column is None):
            raise InputError("give --lat-column and --lon-column together")
        if sum(map(bool, (self.start_column, self.lat_column, self.no_start))) > 1:
            raise InputError(
                "give only one of --start-column, --lat-column with --lon-column, and --no-start"
            )
        if self.start_crs is not None:
            to_wgs84(self.start_crs)

    @property
    def text_names(self) -> list[str]:
        return [self.text_column] if self.text_column else list(_USUAL["text"])

    def check(self, columns: Collection[str]) -> Layout:
        """The layout of a whole table, which must have every column that it needs."""
        layout = layout_of(tuple(columns), self)
        for name in (self.text_column, self.start_column, self.lat_column, self.lon_column):
            if name and not find_column(columns, [name]):
                raise InputError(f"there is no column {name!r} among {listed(columns)}")
        if layout.text is None:
            raise InputError(f"no column of descriptions among {listed(columns)}: name it with --text-column")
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
    if _EARLIER_ANSWER.issubset(columns) and "lat" in columns:
        inputs = {
            name.removeprefix("input_"): name for name in columns if name not in ("lat", "lon", "message")
        }
    else:
        inputs = {name: name for name in columns}

    def find(named: str | None, usual: Collection[str] = ()) -> str | None:
        try:
            return find_column(columns, [named]) if named else inputs.get(find_column(inputs, usual) or "")
        except InputError as error:
            raise InputError(f"{error}: rename one, or name one exactly (see --help)") from error

    text = find(choice.text_column, choice.text_names)
    if choice.no_start or choice.start_column or choice.lat_column:
        return Layout(text, find(choice.start_column), find(choice.lat_column), find(choice.lon_column))
    for points, lats, lons, is_plain in _start_names(projected=choice.start_crs is not None):
        layout = Layout(text, find(None, points), find(None, lats), find(None, lons))
        # A lone latitude is half a start, but a lone x may be anything.
        if any(layout[1:]) if is_plain else layout.lat and layout.lon:
            return layout
    return Layout(text)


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
