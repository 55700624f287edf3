"""Write an evaluation's answers as a table that `read_predictions` reads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from rendezvous.errors import InputError
from rendezvous.evaluation.run import Outcome
from rendezvous.tables import write_table

_NUMBERS = ("start_lat", "start_lon", "goal_lat", "goal_lon", "lat", "lon", "error_m")
_TYPES = {"key": str, "text": str} | dict.fromkeys(_NUMBERS, float)


def save_predictions(path: Path, outcomes: Sequence[Outcome]) -> None:
    with drafted(path) as draft:
        write_table(draft, _TYPES, map(_record, outcomes))


def _record(outcome: Outcome) -> dict[str, object]:
    row, answer, nowhere = outcome.row, outcome.answer, (None, None)
    given = (row.key, row.text, *(row.start or nowhere), *(row.goal or nowhere))
    return dict(zip(_TYPES, (*given, answer.lat, answer.lon, outcome.error_m), strict=True))


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """A file of the same name to write to, which replaces `path` only once it is whole."""
    try:
        with TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
            yield Path(folder) / path.name
            (Path(folder) / path.name).replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
