"""The columns of the output: the input's, then the answer's."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import fields
from typing import Any

from rendezvous.answer import Answer

ANSWER_FIELDS = tuple(field.name for field in fields(Answer))
PLAIN_COLUMNS = {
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


def plain(answer: dict[str, Any]) -> dict[str, Any]:
    """The result of `Answer.to_dict` as one value for each of PLAIN_COLUMNS."""
    place = answer["place"] or {}
    runner_up: dict[str, Any] = next(iter(answer["alternatives"]), {})
    values = answer | {
        "place_label": place.get("label"),
        "place_category": place.get("category"),
        "osm_id": place.get("osm_id"),
        "evidence": " ".join("; ".join(map(_finding, answer["evidence"])).split()) or None,
        **{f"runner_up_{name}": runner_up.get(name) for name in ("lat", "lon", "confidence")},
    }
    return {name: values[name] for name in PLAIN_COLUMNS}


def _finding(item: dict[str, Any]) -> str:
    doubt = "" if item["supports"] or item["kind"] == "unmatched" else " (does not fit)"
    return f"{item['phrase']}: {', '.join(filter(None, (item['matched'], item['relation'])))}{doubt}"


def kept_names(columns: Collection[str], added: Iterable[str]) -> dict[str, str]:
    """The name that each input column has in the output.

    A clash is judged in any letter case, because databases and GIS formats do not tell "Lat" from "lat".
    """
    reserved = {*ANSWER_FIELDS, *added}
    taken = reserved | {name.lower() for name in columns}
    names = {}
    for name in columns:
        new = name
        while name.lower() in reserved and new.lower() in taken:
            new = f"input_{new}"
        taken.add(new.lower())
        names[name] = new
    return names
