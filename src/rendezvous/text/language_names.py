"""A language as a table gives it: by its code, or by its name."""

from __future__ import annotations

from functools import cache
from typing import Any

from rendezvous.maps.words import fold
from rendezvous.tables import as_text, is_missing
from rendezvous.text.language_codes import checked_language, language_codes
from rendezvous.text.phrasebook import phrasebook


def language_in_cell(cell: Any) -> str | None:
    if is_missing(cell):
        return None
    text = as_text(cell)
    return _codes_by_name().get(fold(text)) or checked_language(text)


@cache
def _codes_by_name() -> dict[str, str]:
    # English is last, since it stands in for the names of a language that lacks them.
    codes = reversed(language_codes())
    return {fold(name): code for code in codes for name in phrasebook(code).parts["names"].split(",")}
