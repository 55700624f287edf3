"""What Rendezvous says in a language: the tables of its messages.toml, questions.toml and web.toml."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

from rendezvous.text.language import read_data
from rendezvous.text.language_codes import ENGLISH, language_codes

_WISH = re.compile(r"([a-z]{2,3}(?:-\w+)*)\s*(?:;\s*q=(\d(?:\.\d*)?))?")


@dataclass(frozen=True, eq=False)
class Phrasebook:
    code: str
    reasons: dict[str, str]
    parts: dict[str, str]
    compass: dict[str, str]
    evidence: dict[str, str]
    terminal: dict[str, str]
    wording: dict[str, str]
    kinds: dict[str, str]

    def number(self, value: float, decimals: int = 0) -> str:
        marks = {",": self.parts["thousands_mark"], ".": self.parts["decimal_mark"]}
        return f"{value:,.{decimals}f}".translate(str.maketrans(marks))


@cache
def phrasebook(code: str) -> Phrasebook:
    questions = tables_of(code, "questions.toml")
    return Phrasebook(
        code, **tables_of(code, "messages.toml"), wording=questions["wording"], kinds=questions["kinds"]
    )


@cache
def tables_of(code: str, name: str) -> dict[str, dict[str, Any]]:
    """One of a language's files. English stands in for what is not yet translated."""
    try:
        own = read_data(code, name)
    except FileNotFoundError:
        own = {}
    return {title: table | own.get(title, {}) for title, table in read_data(ENGLISH, name).items()}


def wished_languages(wishes: str) -> list[str]:
    """The codes of an Accept-Language header, best first: "pt-BR, de;q=0.5" gives pt-br, pt and de."""
    found = [(code, float(weight or 1)) for code, weight in _WISH.findall(wishes.lower().replace("_", "-"))]
    ranked = [code for code, weight in sorted(found, key=lambda pair: -pair[1]) if weight]
    return list(dict.fromkeys(form for code in ranked for form in (code, code.partition("-")[0])))


def best_language(wished: Iterable[str]) -> str | None:
    """The first that there is, or else English. None if there is no wish."""
    codes = list(wished)
    return next((code for code in codes if code in language_codes()), ENGLISH) if codes else None
