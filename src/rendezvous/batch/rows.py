"""Rows in memory to answers."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Sequence, Sized
from typing import Any

from rendezvous.answer import Answer
from rendezvous.batch.columns import Columns
from rendezvous.batch.queries import Languages, Locate, answer_of, check_limits, query_of
from rendezvous.errors import InputError
from rendezvous.progress import Progress
from rendezvous.text.fields import ROLES


def locate_many(
    locate: Locate,
    rows: Iterable[Any],
    *,
    radius_m: float | None = None,
    top: int = 3,
    language: str | None = None,
    answer_language: str | None = None,
    text_column: str | Sequence[str] | None = None,
    start_column: str | None = None,
    lat_column: str | None = None,
    lon_column: str | None = None,
    start_crs: str | None = None,
    no_start: bool = False,
    progress: Progress | None = None,
    **role_columns: str | None,
) -> Any:
    """Answer each row, in order. A bad row gives the status "error".

    Descriptions, (description, start) pairs and mappings give a list of Answers. A pandas DataFrame gives a
    copy with the answers' columns added: a GeoDataFrame where geopandas is installed.
    """
    check_limits(radius_m, top)
    languages = Languages.from_options(language, answer_language)
    if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable):
        raise InputError(f"locate_many takes a list of rows or a DataFrame, not one {type(rows).__name__}")
    crs = None if start_crs is None else str(start_crs)
    texts = (text_column,) if isinstance(text_column, str) else tuple(text_column or ())
    choice = Columns(tuple(filter(None, texts)), start_column, lat_column, lon_column, crs, no_start)
    if unknown := role_columns.keys() - {f"{role}_column" for role in ROLES}:
        raise TypeError(f"locate_many has no option {min(unknown)!r}")
    choice = choice.with_roles(role_columns)

    def answer_all(records: Iterable[Any], columns: Columns) -> list[Answer]:
        answers, total = [], len(rows) if isinstance(rows, Sized) else None
        for record in records:
            query = query_of(record, columns)
            answers.append(answer_of(query, locate, radius_m=radius_m, top=top, languages=languages))
            if progress:
                progress("Locating", len(answers), total)
        return answers

    # Whoever has a DataFrame has imported pandas, and nobody else should have to.
    if (pandas := sys.modules.get("pandas")) and isinstance(rows, pandas.DataFrame):
        from rendezvous.batch.frames import frame_rows, with_answers

        return with_answers(rows, answer_all(*frame_rows(rows, choice)))
    return answer_all(rows, choice)
