"""Write an evaluation's answers as a table that `read_predictions` reads."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from rendezvous.evaluation.run import Outcome
from rendezvous.files import atomic_write
from rendezvous.tables import write_table

_NUMBERS = ("start_lat", "start_lon", "goal_lat", "goal_lon", "lat", "lon", "error_m")
_TYPES = {"key": str, "text": str} | dict.fromkeys(_NUMBERS, float)


def save_predictions(path: Path, outcomes: Sequence[Outcome], *, made_from: Path | None = None) -> None:
    with atomic_write(path, made_from=made_from) as draft:
        write_table(draft, _TYPES, map(_record, outcomes))


def _record(outcome: Outcome) -> dict[str, object]:
    row, answer, nowhere = outcome.row, outcome.answer, (None, None)
    given = (row.key, row.text, *(row.start or nowhere), *(row.goal or nowhere))
    return dict(zip(_TYPES, (*given, answer.lat, answer.lon, outcome.error_m), strict=True))
