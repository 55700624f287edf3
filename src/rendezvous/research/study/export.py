"""A study's descriptions and pins, in the forms of the RVS data set."""

from __future__ import annotations

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from rendezvous.errors import InputError
from rendezvous.files import atomic_write
from rendezvous.research.study.records import State
from rendezvous.research.study.storage.ledger import Ledger

# The published files end in .json, though they are JSON Lines.
ENDINGS = (".jsonl", ".json", ".ndjson")
UNVALIDATED = (State.FOLLOWING, State.MISSED, State.SPARE)


class Export(NamedTuple):
    rows: list[dict[str, Any]]
    pins: list[dict[str, Any]]
    """Every follower's pin for those rows, the misses included."""
    in_review: int


def export(ledger: Ledger, *, unvalidated: bool = False) -> Export:
    """The validated descriptions. Examples, and those discarded or in review, are never among them."""
    states = (State.VALIDATED, *(UNVALIDATED if unvalidated else ()))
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
        len(ledger.descriptions.numbers(State.REVIEW)),
    )


def save(result: Export, rows_path: Path, pins_path: Path | None, *, study_path: Path) -> None:
    """Write every file whole, or none."""
    files = [(rows_path, result.rows), *([(pins_path, result.pins)] if pins_path else [])]
    if len({study_path.resolve(), *(path.resolve() for path, _ in files)}) <= len(files):
        raise InputError("the study, the descriptions and the pins each need a file of their own")
    for path, _ in files:
        if path.suffix.lower() not in ENDINGS:
            raise InputError(f"cannot write {path}: give it a name that ends in .jsonl or .json")
    with ExitStack() as drafts:
        for path, records in files:
            draft = drafts.enter_context(atomic_write(path))
            if path.exists():
                # A folder, or a file that another program has locked, must fail before any is replaced.
                path.open("r+b").close()
            lines = (json.dumps(each, ensure_ascii=False, separators=(",", ":")) + "\n" for each in records)
            draft.write_bytes("".join(lines).encode())
