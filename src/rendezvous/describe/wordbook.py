"""All that is needed to write one language, loaded from languages/CODE/templates/."""

from __future__ import annotations

import re
from functools import cache
from typing import Any, NamedTuple

from rendezvous.describe.agreement import Agreement
from rendezvous.errors import InputError
from rendezvous.maps.words import fold
from rendezvous.text.language import Category, load_language
from rendezvous.text.language_codes import ENGLISH, checked_language, language_codes
from rendezvous.text.templates import Grammar, Piece, has_templates, read_templates

_NOUN = re.compile(r"(.+?)(?: \((\w+)\))?")


class NoWordError(LookupError):
    """The language has no good way to call the thing."""


class Noun(NamedTuple):
    word: str
    gender: str


class Wordbook:
    """`grammar`, `plain` and `words` are the files of those names. `rules` holds the templates."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.rules = Grammar(code, "common", "clues", "everyday", "chat", "nowhere")
        self.grammar, self.plain, self.words = (
            read_templates(code, name) for name in ("grammar", "plain", "words")
        )
        self._kinds: dict[str, list[str]] | None = (
            read_templates(code, "kinds") if has_templates(code, "kinds") else None
        )
        listed = self._kinds.values() if self._kinds else (one.words for one in load_language().categories)
        nouns = [self.noun(entry) for entries in listed for entry in entries]
        self.kind_words = frozenset(fold(noun.word) for noun in nouns)
        tables = (self.words[name] for name in ("short_forms", "short_street_forms"))
        shortened = (form.lower() for table in tables for forms in table.values() for form in forms)
        self.abbreviations = frozenset((*self.words.get("abbreviations", ()), *shortened))
        self.agreement = Agreement(self.grammar, {noun.word.split()[0]: noun.gender for noun in nouns})

    def noun(self, entry: str) -> Noun:
        """From such as "plaza (f)"."""
        word, gender = _NOUN.fullmatch(entry).groups()  # type: ignore[union-attr]
        return Noun(word, gender or self.grammar["kind_gender"])

    def nouns(self, category: Category) -> list[Noun]:
        """The words for a kind of place, the usual one first. With no kinds.toml they are the reader's."""
        if self._kinds is None:
            return list(map(self.noun, category.words))
        entries = self._kinds.get(category.words[0]) or self._kinds.get(category.tags[0], [])
        return list(map(self.noun, entries))

    def term(self, name: str) -> Piece:
        """A point of the compass or a hand, with its other forms."""
        forms = self.grammar["terms"][name]
        return Piece(forms["the"], forms=forms)

    def digits(self, number: float, *, grouped: bool = False) -> str:
        marks = self.grammar["numbers"]
        written = f"{number:,.10g}" if grouped else f"{number:.10g}"
        return written.translate({ord(","): marks["thousands_mark"], ord("."): marks["decimal_mark"]})

    def spelt(self, number: int, *, ordinal: bool = False) -> str:
        """A number in words, or in digits where the language's tables do not reach."""
        numbers: dict[str, Any] = self.grammar["numbers"]
        if word := numbers["ordinals" if ordinal else "cardinals"].get(str(number)):
            return str(word)
        for scale in numbers.get("scales", ()):
            if number >= scale["size"]:
                count, rest = divmod(number, scale["size"])
                head = scale["ordinal" if ordinal and not rest else "cardinal"].format(
                    count=self.spelt(count), whole=numbers["cardinals"].get(str(number - rest))
                )
                return f"{head} {self.spelt(rest, ordinal=ordinal)}" if rest else str(head)
        return str(number)


@cache
def load_wordbook(code: str = ENGLISH) -> Wordbook:
    return Wordbook(code)


@cache
def written_languages() -> tuple[str, ...]:
    """The languages that have templates. English comes first."""
    return tuple(code for code in language_codes() if has_templates(code, "common"))


def checked_wordbook(language: str | None) -> Wordbook:
    """That of a language as a user gives it. The default is English."""
    code = checked_language(language) or ENGLISH
    if code not in written_languages():
        raise InputError(f"{code!r} can be read but not written: use one of {', '.join(written_languages())}")
    return load_wordbook(code)
