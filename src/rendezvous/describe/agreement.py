"""Gender, articles, contractions and cases, by the tables of a language's templates/grammar.toml."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import Any, Literal

from rendezvous.text.templates import BARE, NO_GENDER, Piece, Text

NameSort = Literal["place", "branch", "street"]


def without_accents(text: str) -> str:
    """Only Latin letters lose their marks, since other scripts need them."""
    return unicodedata.normalize(
        "NFC", re.sub("(?<=[A-Za-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", text))
    )


def rewritten(word: str, rewrites: Iterable[list[str]]) -> str:
    """The word as changed by the first [pattern, replacement] that matches it."""
    for pattern, replacement in rewrites:
        if re.search(pattern, word):
            return re.sub(pattern, replacement, word, count=1)
    return word


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(without_accents(source), re.IGNORECASE)


class Agreement:
    """`genders` has the gender of each word that the rules for names may call a {kind}."""

    def __init__(self, tables: dict[str, Any], genders: dict[str, str]) -> None:
        self._genders = {without_accents(word).lower(): gender for word, gender in genders.items()}
        kind = f"(?P<kind>{'|'.join(map(re.escape, sorted(self._genders, key=len, reverse=True)))})"
        self._names = {
            sort: [(_pattern(rule.get("pattern", "").replace("{kind}", kind)), rule) for rule in rules]
            for sort, rules in tables["names"].items()
        }
        self._articles = [(_pattern(entry.get("before", "")), entry) for entry in tables["articles"]]
        self._inflections = tables.get("inflections", [])

    def gender_of(self, name: str, sort: NameSort, kinds: Collection[str] = ()) -> str:
        """By the first rule that fits. A name that takes no article has NO_GENDER."""
        name = without_accents(name)
        for pattern, rule in self._names.get(sort, self._names["place"]):
            is_of_kind = "kinds" not in rule or any(kind in rule["kinds"] for kind in kinds)
            if is_of_kind and (match := pattern.search(name)):
                return str(rule.get("gender") or self._genders[match["kind"].lower()])
        return NO_GENDER

    def agreed(self, text: Text) -> Text:
        """Each article written out for the word after it, and that word inflected."""
        pieces: Text = []
        article = None
        for piece in text:
            if piece.role == "article":
                article = piece
            elif article is None or article.form == BARE:
                pieces.append(piece)
                article = None
            elif piece.text:
                words = self._inflected(piece.text, article)
                pieces += [Piece(self._article(article, words)), piece._replace(text=words)]
                article = None
        return [piece for piece in pieces if piece.text]

    def _article(self, article: Piece, words: str) -> str:
        plain = without_accents(words)
        for before, entry in self._articles:
            is_of_gender = entry.get("gender", article.gender) == article.gender
            if is_of_gender and article.form in entry and before.match(plain):
                return str(entry[article.form])
        raise LookupError(f"grammar.toml has no article {article.form!r} for the gender {article.gender!r}")

    def _inflected(self, words: str, article: Piece) -> str:
        for entry in self._inflections:
            is_of_gender = article.gender in entry["genders"]
            if is_of_gender and article.form in entry.get("forms", [article.form]):
                words = rewritten(words, entry["rewrites"])
        return words
