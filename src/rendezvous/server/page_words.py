"""The web map's words, from each language's web.toml: in its page, and as a module for its scripts."""

from __future__ import annotations

import html
import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from rendezvous.text.language_codes import ENGLISH, language_codes
from rendezvous.text.phrasebook import best_language, tables_of, wished_languages


def browser_language(headers: Mapping[str, str]) -> str:
    return best_language(wished_languages(headers.get("accept-language", ""))) or ENGLISH


def web_words(code: str) -> dict[str, dict[str, Any]]:
    return tables_of(code, "web.toml")


@cache
def page_in(path: Path, code: str) -> str:
    """A page with each {key} of the table `page` filled in."""
    words = {key: html.escape(text) for key, text in web_words(code)["page"].items()}
    return path.read_text("utf-8").format(language=code, **words)


@cache
def words_module() -> str:
    """It has every language, so that any page can import it and find its own without waiting again."""
    return f"export default {json.dumps({code: web_words(code) for code in language_codes()})};\n"
