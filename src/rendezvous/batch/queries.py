"""From a row to a query, and from a query to an answer. A bad row is an answer too."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from rendezvous.answer import Answer
from rendezvous.batch.columns import Columns, layout_of
from rendezvous.batch.output import answer_columns
from rendezvous.batch.starts import start_from_cell, start_from_cells
from rendezvous.errors import InputError, RendezvousError
from rendezvous.geo import Point
from rendezvous.tables import find_column, is_blank
from rendezvous.tables.accuracy import accuracy_column, accuracy_in_cells
from rendezvous.tables.heading import heading_column, heading_in_cell
from rendezvous.tables.replies import replies_in_cell
from rendezvous.text.fields import AREAS, FieldText
from rendezvous.text.language_codes import checked_language
from rendezvous.text.language_names import language_in_cell

UNREADABLE_ROW = "unreadable_row"

Locate = Callable[..., Answer]
"""`Locator.locate`, or something called the same way."""


class Languages(NamedTuple):
    """The options `language`, for the rows that do not give their own, and `answer_language`."""

    text: str | None = None
    answer: str | None = None

    @classmethod
    def from_options(cls, language: str | None, answer_language: str | None) -> Languages:
        return cls(checked_language(language), checked_language(answer_language))


class RowQuery(NamedTuple):
    text: str = ""
    start: Point | str | None = None
    """Text is a short plus code, which the map completes."""
    problem: str | None = None
    """Why the row cannot be located."""
    start_accuracy_m: float | None = None
    reason: str | None = None
    """A code for the problem."""
    fields: Mapping[str, str] | None = None
    replies: Sequence[str] = ()
    heading_deg: float | None = None
    language: str | None = None

    @property
    def in_words(self) -> str:
        """The description with its fields, as the answer's spans count it."""
        return FieldText.from_fields(self.text, self.fields or {}).text


def query_of(row: object, columns: Columns) -> RowQuery:
    """Read a description, a (description, start) pair, or a mapping of column names to cells."""
    try:
        (text, fields), start = _text_and_start(row, columns)
        accuracy_m = None if start is None else _accuracy_m(row, columns)
        replies, heading_deg, language = _replies(row), _heading_deg(row), _language(row)
    except InputError as error:
        return RowQuery(problem=str(error), reason="bad_input")
    text = "" if is_blank(text) else text
    # An area alone would put every row that lacks its address in the middle of town.
    if text == "" and fields.keys() <= {*AREAS, "notes", "number"}:
        return RowQuery(problem="the description is empty", reason="empty_description")
    if not isinstance(text, str):
        return RowQuery(problem=f"the description {reprlib.repr(text)} is not text", reason="bad_input")
    return RowQuery(
        text,
        start,
        start_accuracy_m=accuracy_m,
        fields=fields,
        replies=replies,
        heading_deg=heading_deg,
        language=language,
    )


def _language(row: object) -> str | None:
    if not isinstance(row, Mapping):
        return None
    return language_in_cell(row.get(language_column(tuple(name for name in row if isinstance(name, str)))))


@lru_cache(maxsize=64)
def language_column(names: tuple[str, ...]) -> str | None:
    """In a located table, `language` is what the last run made of the text, and binds no other run."""
    answers = answer_columns(names)
    own = [name for name in names if name not in answers]
    return find_column(own, ["input_language", "language"] if answers else ["language"])


def _heading_deg(row: object) -> float | None:
    if not isinstance(row, Mapping):
        return None
    return heading_in_cell(row.get(heading_column(tuple(name for name in row if isinstance(name, str)))))


def _replies(row: object) -> Sequence[str]:
    if not isinstance(row, Mapping):
        return ()
    name = replies_column(tuple(name for name in row if isinstance(name, str)))
    return replies_in_cell(row[name]) if name else ()


@lru_cache(maxsize=64)
def replies_column(names: tuple[str, ...]) -> str | None:
    return find_column(names, ["replies"])


def _text_and_start(row: object, columns: Columns) -> tuple[tuple[Any, dict[str, str]], Point | str | None]:
    if isinstance(row, list | tuple) and len(row) == 2:
        return (row[0], {}), None if columns.no_start else start_from_cell(row[1], columns.start_crs)
    if isinstance(row, str) or is_blank(row):
        return (row, {}), None
    if not isinstance(row, Mapping):
        raise InputError(
            f"{reprlib.repr(row)} is not a description, a (description, start) pair or a mapping"
        )
    names = tuple(name for name in row if isinstance(name, str))
    layout = layout_of(names, columns.fitted(names, [row]))
    if not layout.text:
        raise InputError(f"the row has no {columns.text_names[0]!r}")
    if layout.point is not None:
        return layout.text_of(row), start_from_cell(row[layout.point], columns.start_crs)
    y, x = (None if name is None else row[name] for name in (layout.lat, layout.lon))
    return layout.text_of(row), start_from_cells(y, x, columns.start_crs)


def _accuracy_m(row: Any, columns: Columns) -> float | None:
    if not isinstance(row, Mapping):
        return accuracy_in_cells(row[1], None)
    names = tuple(name for name in row if isinstance(name, str))
    return accuracy_in_cells(row.get(layout_of(names, columns).point), row.get(accuracy_column(names)))


def answer_of(
    query: RowQuery, locate: Locate, *, radius_m: float | None, top: int, languages: Languages
) -> Answer:
    """Locate one query. Only a fault of the map or the model, which every row would meet, is raised."""
    if query.problem is not None:
        return Answer("error", message=query.problem, reason=query.reason)
    try:
        return locate(
            query.text,
            start=query.start,
            radius_m=radius_m if query.start else None,
            top=top,
            start_accuracy_m=query.start_accuracy_m,
            heading_deg=query.heading_deg,
            language=query.language or languages.text,
            answer_language=languages.answer,
            replies=query.replies,
            **query.fields or {},
        )
    except InputError as error:
        return Answer("error", message=str(error), reason="bad_input")
    except RendezvousError:
        raise
    except Exception as error:
        # Otherwise one odd row would stop the run, and stop it again each time it is resumed.
        return Answer(
            "error", message=f"a fault in Rendezvous, not in the row: {error!r}", reason="internal_error"
        )


def check_limits(radius_m: float | None, top: int) -> None:
    """Refuse, once, the options that would make every row an error."""
    if radius_m is not None and not 0 < radius_m < float("inf"):
        raise InputError(f"the radius must be a number of metres above 0, not {radius_m:g}")
    if top < 0:
        raise InputError(f"top must be 0 or more, not {top}")
