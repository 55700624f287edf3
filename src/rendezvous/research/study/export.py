"""A study's descriptions and pins, in the forms of the RVS data set."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, NamedTuple

from rendezvous.errors import InputError
from rendezvous.files import atomic_write
from rendezvous.research.study.records import State
from rendezvous.research.study.storage.ledger import Ledger

# The published files end in .json, though they are JSON Lines.
ENDINGS = (".jsonl", ".json", ".ndjson")


class Export(NamedTuple):
    rows: list[dict[str, Any]]
    pins: list[dict[str, Any]]
    """Every follower's pin for those rows, the misses included."""
    in_review: int


def export(ledger: Ledger, *, unvalidated: bool = False) -> Export:
    """The validated descriptions. Examples, and those discarded or in review, are never among them."""
    states = (State.VALIDATED, State.FOLLOWING, State.MISSED) if unvalidated else (State.VALIDATED,)
    descriptions, region = ledger.descriptions.all(), ledger.settings.name
    rows = []
    for description in descriptions:
        if description.state in states:
            scenario = ledger.scenarios[description.scenario]
            rows.append(
                {
                    "content": description.text,
                    "rvs_goal_point": list(scenario.goal),
                    "key": description.id,
                    "region": region,
                    "rvs_start_point": list(scenario.start),
                }
            )
    keys = {row["key"] for row in rows}
    pins = [pin for pin in ledger.follows.pins() if pin.description in keys]
    return Export(
        rows,
        [{"key": pin.description, "pin": list(pin.point)} for pin in pins],
        sum(description.state is State.REVIEW for description in descriptions),
    )


def save(result: Export, rows_path: Path, pins_path: Path | None, *, study_path: Path) -> None:
    """Write each file whole or not at all."""
    files = [(rows_path, result.rows), *([(pins_path, result.pins)] if pins_path else [])]
    if len({study_path.resolve(), *(path.resolve() for path, _ in files)}) <= len(files):
        raise InputError("the study, the descriptions and the pins each need a file of their own")
    for path, _ in files:
        if path.suffix.lower() not in ENDINGS:
            raise InputError(f"cannot write {path}: give it a name that ends in .jsonl or .json")
    for path, records in files:
        lines = (json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n" for record in records)
        with atomic_write(path) as draft:
            draft.write_bytes("".join(lines).encode())
