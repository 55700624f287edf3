"""A team's own landmarks and nicknames, read from a table or GeoJSON."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

import shapely

from rendezvous.errors import InputError
from rendezvous.maps.geojson import read_features, shapes_of
from rendezvous.maps.records import MapPlace
from rendezvous.maps.words import fold
from rendezvous.points import parse_point
from rendezvous.tables import Table, as_text, find_column, is_blank, parse_number, read_table
from rendezvous.tables.names import listed

# OpenStreetMap's own limit.
LONGEST_NAME = 255

_COLUMNS: dict[str, list[str]] = tomllib.loads(
    (files(__package__) / "data" / "columns.toml").read_text(encoding="utf-8")
)
_BLANKS = re.compile(r"(?:[\s\x00-\x1a\x7f]|\x1b(?:\[[\d;]*m)?)+")
_OSM_ID = re.compile(r"(?:.*/)?(node|way|relation)[/ ]?(\d+)/?(?:#.*)?", re.IGNORECASE)


def read_local_places(
    path: str | PathLike[str], *, note: Callable[[str], None] = lambda _: None
) -> list[MapPlace]:
    """The places in a file. One with an `osm_id` and an empty geometry gives names to that mapped object.

    Every sheet of a workbook is read, and `note` is told of those that hold no places.
    """
    path = Path(path).expanduser()
    features = read_features(path)
    places = list(_from_tables(path, note) if features is None else _from_features(path, features))
    if not places:
        raise InputError(f"{path} has no places")
    return places


@contextmanager
def _reading(path: Path, where: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}, {where}: {error}") from error


def _from_tables(path: Path, note: Callable[[str], None]) -> Iterator[MapPlace]:
    table = _table(path)
    sheets = {title: _table(path, title) for title in table.sheets} if len(table.sheets) > 1 else {}
    usable = {title: sheet for title, sheet in sheets.items() if _has_places(sheet)}
    if not usable:
        yield from _from_rows(table)
        return
    if others := [title for title in sheets if title not in usable]:
        note(f"{path}: left out for lack of a column of names or of positions: the sheet {listed(others)}")
    for title, sheet in usable.items():
        yield from _from_rows(sheet, f"sheet {title!r}, ")


def _table(path: Path, sheet: str | None = None) -> Table:
    try:
        return read_table(path, sheet=sheet, expect=_COLUMNS["name"] + _COLUMNS["nicknames"])
    except InputError as error:
        if isinstance(error.__cause__, UnicodeError):
            encoding = "UTF-16" if path.suffix.lower() == ".txt" else "UTF-8"
            raise InputError(f"{path} is not {encoding} text: save it as CSV UTF-8 or as xlsx") from error
        raise


def _has_places(table: Table) -> bool:
    fields = {field for field, names in _COLUMNS.items() if find_column(table.columns, names)}
    return bool(fields & {"name", "nicknames"} and fields & {"lat", "lon", "point", "osm_id"})


def _from_rows(table: Table, sheet: str = "") -> Iterator[MapPlace]:
    for row in table:
        with _reading(table.path, sheet + row.where):
            if row.problem:
                raise InputError(row.problem)
            if all(map(is_blank, row.values.values())):
                continue
            fields = _fields(row.values)
            yield _place(fields, _position(fields), table.columns)


def _fields(values: Mapping[str, Any]) -> dict[str, Any]:
    """A row's values that are not blank, by what they mean."""
    given = {column: value for column, value in values.items() if not is_blank(value) and value != []}
    columns = {field: find_column(given, names) for field, names in _COLUMNS.items()}
    return {field: given[column] for field, column in columns.items() if column}


def _position(fields: Mapping[str, Any]) -> shapely.Point | None:
    if "lat" in fields and "lon" in fields:
        halves = [fields["lat"], fields["lon"]]
        numbers = [parse_number(half) for half in halves]
        point = parse_point(" ".join(map(as_text, halves)) if None in numbers else numbers)
    elif "point" in fields:
        point = parse_point(fields["point"])
    else:
        return None
    return shapely.Point(point.lon, point.lat)


def _from_features(path: Path, features: list[Any]) -> Iterator[MapPlace]:
    for number, feature in enumerate(features, 1):
        with _reading(path, f"feature {number}"):
            if not isinstance(feature, dict) or not isinstance(feature.get("properties"), dict):
                raise InputError("it has no properties, and so no name")
            fields = _fields(feature["properties"])
            for part in shapes_of(feature.get("geometry")) or [None]:
                yield _place(fields, part, feature["properties"])


def _place(
    fields: Mapping[str, Any], geometry: shapely.Geometry | None, columns: Collection[str]
) -> MapPlace:
    names = _names(fields)
    if not names:
        raise InputError(
            f"no name among {listed(columns)}: give it one, with a letter or a digit, under 'name'"
        )
    if geometry is not None:
        nicknames = {"alt_name": ";".join(names[1:])} if names[1:] else {}
        return MapPlace(
            None, _kind_tags(as_text(fields.get("kind"))) | nicknames | {"name": names[0]}, geometry
        )
    if "osm_id" not in fields:
        raise InputError(f"{names[0]!r} has no position among {listed(columns)}: give 'lat' and 'lon'")
    osm_id = as_text(fields["osm_id"]).strip()[:LONGEST_NAME]
    if not (match := _OSM_ID.fullmatch(osm_id)):
        raise InputError(f"{osm_id!r} is not an OSM id such as node/42, way/42 or relation/42")
    return MapPlace(f"{match[1].lower()}/{match[2]}", {"alt_name": ";".join(names)}, shapely.Point())


def _names(fields: Mapping[str, Any]) -> list[str]:
    """The name and then the nicknames, each once."""
    nicknames = fields.get("nicknames")
    if not isinstance(nicknames, list):
        nicknames = re.split(r"[;,|\n]", as_text(nicknames))
    names = [_BLANKS.sub(" ", as_text(name)).strip() for name in (fields.get("name"), *nicknames)]
    if max(map(len, names)) > LONGEST_NAME:
        raise InputError(f"a name is over {LONGEST_NAME} characters long")
    return [name for name in dict.fromkeys(names) if fold(name)]


def _kind_tags(kind: str) -> dict[str, str]:
    """The OSM tag for a kind given as a tag or in words. Any amenity's value is a word for it."""
    words = fold(kind)
    if not words:
        return {}
    tag = kind.lower() if "=" in kind else _tags_by_word().get(words, f"amenity={words}")
    key, value = ("_".join(half.split()) for half in tag.replace("*", "yes").split("=", 1))
    return {key: value}


@cache
def _tags_by_word() -> dict[str, str]:
    """A kind must get the tag that the same word means in a description, so both come from one list."""
    vocabulary = files("rendezvous") / "languages" / "en" / "categories.toml"
    categories = tomllib.loads(vocabulary.read_text(encoding="utf-8"))["category"]
    return {
        fold(word): next(
            (tag for tag in each["tags"] if fold(tag.split("=")[1]) == fold(word)), each["tags"][0]
        )
        for each in categories
        for word in each["words"]
    }
