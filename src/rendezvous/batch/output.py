"""The columns of the output: the input's, then the answer's."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import fields
from typing import Any

from rendezvous.answer import Answer

WRITTEN_POINT = "written_point"
"""The position as it was written, which shows later whether a person has changed `lat` and `lon`."""
# A table of addresses often has columns of these names, and they keep them.
_MATCHED = {name: f"matched_{name}" for name in ("house_number", "postcode", "city")}
NESTED_FIELDS = (*(field.name for field in fields(Answer)), WRITTEN_POINT)
# All that release 0.1 wrote. In its tables, a column with one of the later names is the user's.
FIRST_COLUMNS = {
    "status": str,
    "lat": float,
    "lon": float,
    "confidence": float,
    "radius_m": float,
    "place_label": str,
    "place_category": str,
    "osm_id": str,
    "street": str,
    "cross_street": str,
    "evidence": str,
    "runner_up_lat": float,
    "runner_up_lon": float,
    "runner_up_confidence": float,
    "message": str,
}
PLAIN_COLUMNS = FIRST_COLUMNS | dict.fromkeys(
    (
        "reason",
        "precision",
        *_MATCHED.values(),
        "runner_up_label",
        "question",
        "question_options",
        "language",
        WRITTEN_POINT,
    ),
    str,
)
CHANGE_COLUMNS = {
    "change": str,
    "moved_m": float,
    "previous_status": str,
    "previous_lat": float,
    "previous_lon": float,
}
_NESTED_ONLY = ("place", "alternatives")


def answer_columns(columns: Collection[str]) -> set[str]:
    """Those of a table's columns that an earlier run added. None, unless the table is such a run's output."""
    marks = (WRITTEN_POINT,) if WRITTEN_POINT in columns else ("confidence", "radius_m")
    if not all(name in columns for name in ("status", "lat", "lon", *marks)):
        return set()
    is_nested = "alternatives" in columns
    if WRITTEN_POINT in columns:
        known = {*(NESTED_FIELDS if is_nested else PLAIN_COLUMNS)}
        known |= {*CHANGE_COLUMNS} if "previous_status" in columns else set()
    else:
        known = {name for name in FIRST_COLUMNS if not is_nested or name in NESTED_FIELDS} | {*_NESTED_ONLY}
    return known.intersection(columns)


def nested(answer: Mapping[str, Any]) -> dict[str, Any]:
    """The result of `Answer.to_dict` as the fields of a JSON row."""
    return dict(answer) | {WRITTEN_POINT: point_text(answer["lat"], answer["lon"])}


def plain(row: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a JSON row as one value for each of PLAIN_COLUMNS."""
    place = row.get("place") or {}
    runner_up: dict[str, Any] = next(iter(row.get("alternatives") or ()), {})
    question = row.get("question") or {"text": None, "options": []}
    values = {
        **row,
        "question": question["text"],
        "question_options": " | ".join(f"{one['id']}: {one['text']}" for one in question["options"]) or None,
        **{column: row.get(name) for name, column in _MATCHED.items()},
        "place_label": place.get("label"),
        "place_category": place.get("category"),
        "osm_id": place.get("osm_id"),
        "evidence": " ".join("; ".join(map(_finding, row.get("evidence") or ())).split()) or None,
        **{f"runner_up_{name}": runner_up.get(name) for name in ("lat", "lon", "confidence")},
        "runner_up_label": _label(runner_up),
    }
    return {name: values.get(name) for name in PLAIN_COLUMNS}


def unflattened(cells: Mapping[str, Any]) -> dict[str, Any]:
    """Plain columns as the fields of a JSON row. Evidence, runner-up and question cannot be rebuilt."""
    place = {"label": cells["place_label"], "category": cells["place_category"], "osm_id": cells["osm_id"]}
    lost: dict[str, Any] = {
        "place": place if place["label"] else None,
        "evidence": [],
        "alternatives": [],
        "question": None,
    }
    return {name: cells.get(_MATCHED.get(name, name)) for name in NESTED_FIELDS} | lost


def point_text(lat: float | None, lon: float | None) -> str | None:
    return None if lat is None else f"{lat!r}, {lon!r}"


def _label(spot: Mapping[str, Any]) -> str | None:
    streets = " near ".join(filter(None, (spot.get("street"), spot.get("cross_street"))))
    return ", ".join(filter(None, ((spot.get("place") or {}).get("label"), streets))) or None


def _finding(item: dict[str, Any]) -> str:
    doubt = "" if item["supports"] or item["kind"] == "unmatched" else " (does not fit)"
    return f"{item['phrase']}: {', '.join(filter(None, (item['matched'], item['relation'])))}{doubt}"


def kept_names(columns: Collection[str], added: Iterable[str]) -> dict[str, str]:
    """The name that each input column has in the output.

    A clash is judged in any letter case, because databases and GIS formats do not tell "Lat" from "lat".
    """
    reserved = {*_NESTED_ONLY, *added}
    taken = reserved | {name.lower() for name in columns}
    names = {}
    for name in columns:
        new = name
        while name.lower() in reserved and new.lower() in taken:
            new = f"input_{new}"
        taken.add(new.lower())
        names[name] = new
    return names
