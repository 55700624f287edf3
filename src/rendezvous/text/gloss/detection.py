"""Which language a description is in, by how frequent its words are in each. Names have no say."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from rendezvous.text.gloss.glossary import load_glossary
from rendezvous.text.language import Language, read_text
from rendezvous.text.language_codes import ENGLISH, language_codes
from rendezvous.text.tokens import Token
from rendezvous.text.word_classes import word_classes

# A word's probability goes as one over its rank. These are the ranks of an English word that is not
# frequent, and of a word that a language's list lacks.
RARE, UNLISTED = 30_000, 200_000
# By how much another language must beat English, and one with no glossary the best with one, in logs of odds.
FOREIGN_ODDS, UNKNOWN_ODDS = 2.5, 4.0
# In an English text, no shorter word is taken for a sign of another language.
SHORTEST_BORROWED = 4
_LAST_LATIN = "\u024f"


class Detection(NamedTuple):
    code: str
    borrowed: str | None = None
    """The language of some words in an English text."""
    is_unknown: bool = False
    """Whether it is likelier to be in a language that has no folder."""


@cache
def ranks(code: str) -> dict[str, int]:
    """A language's frequent words. The most frequent has the least rank."""
    return _ranked(read_text(code, "frequent_words.txt").lower().split())


def _ranked(words: Sequence[str]) -> dict[str, int]:
    return dict(zip(words, range(10, len(words) + 10), strict=True))


@cache
def _other_languages() -> list[dict[str, int]]:
    lines = map(str.split, read_text("other_languages.txt").splitlines())
    return [_ranked(words) for code, *words in lines if code not in language_codes()]


@cache
def _english(language: Language) -> frozenset[str]:
    """Single letters are words of other languages too."""
    say = language.concepts
    known = language.common_words.union(language.full_words, language.ordinary_words, language.shorthand)
    known |= word_classes(language).category_words
    return frozenset(word for word in known if len(word) > 1).union(say.indefinite_article, say.person)


def is_english(word: str, language: Language) -> bool:
    return word in _english(language)


def detect(text: str, tokens: Sequence[Token], language: Language) -> Detection:
    english = _english(language)
    if not (strange := [one for one in tokens if one.folded not in english and one.folded.isalpha()]):
        return Detection(ENGLISH)
    plain = [one for one in plain_tokens(text, tokens) if one.folded in english or not _is_name(text, one)]
    if english.issuperset(words := [one.folded for one in plain if one.folded.isalpha()]):
        return Detection((not words and _by_capitals(strange, language)) or ENGLISH)
    odds = {code: _log_odds(words, ranks(code), language) for code in language_codes()}
    best = max(odds, key=odds.__getitem__)
    is_unknown = _is_unknown(text, plain, words, odds[best], language)
    likeliest = max(language_codes()[1:], key=odds.__getitem__, default=ENGLISH)
    own = [word for word in words if word not in english and word in ranks(likeliest)]
    if likeliest == ENGLISH:
        return Detection(ENGLISH, is_unknown=is_unknown)
    if odds[likeliest] - odds[ENGLISH] >= FOREIGN_ODDS and any(_is_glossed(word, likeliest) for word in own):
        return Detection(likeliest, is_unknown=is_unknown)
    borrowed = [word for word in words if word not in english and len(word) >= SHORTEST_BORROWED]
    lenders = (
        {code: _log_odds(borrowed, ranks(code), language) for code in odds} if borrowed else {ENGLISH: 0}
    )
    lender = max(lenders, key=lenders.__getitem__)
    return Detection(ENGLISH, lender if lender != ENGLISH else None, is_unknown)


def plain_tokens(text: str, tokens: Sequence[Token]) -> list[Token]:
    """Those that are not written as names. A sentence's first word is one if a capital follows it."""
    return [
        token
        for token, following in zip(tokens, [*tokens[1:], None], strict=True)
        if not token.is_capital
        and not (token.gap == "." and following and following.is_capital and text[token.start].isupper())
    ]


def _is_name(text: str, token: Token) -> bool:
    """Of a word that is not English: whether it is a well-known name that opens a sentence."""
    if not text[token.start].isupper() or text.isupper():
        return False
    found = [ranks(code).get(token.folded, UNLISTED) for code in language_codes()]
    return min(found) == found[0]


def _log_odds(words: Sequence[str], ranked: dict[str, int], language: Language) -> float:
    rare = _english(language) if ranked is ranks(ENGLISH) else frozenset()
    return sum(math.log(UNLISTED / ranked.get(word, RARE if word in rare else UNLISTED)) for word in words)


def _is_glossed(word: str, code: str) -> bool:
    glossary = load_glossary(code)
    forms = [glossary.uncontracted(word)[0], *glossary.stems(word, is_plural=True)]
    return any(form in glossary.phrases.following for form in forms)


def _by_capitals(strange: Sequence[Token], language: Language) -> str | None:
    """Of a text that is all in capitals' words, such as "Hauptstraße Ecke Ringweg"."""
    say = language.concepts
    for token in strange:
        code = min(language_codes(), key=lambda code: ranks(code).get(token.folded, UNLISTED))
        if code != ENGLISH and (node := load_glossary(code).phrases.following.get(token.folded)):
            english = {word for entry in node.entries for word in entry.english}
            if not english.isdisjoint(say.corner | say.middle | say.position - say.function_word):
                return code
    return None


def is_other_script(text: str, token: Token) -> bool:
    return text[token.start] > _LAST_LATIN and text[token.start].isalpha()


def _is_unknown(
    text: str, plain: Sequence[Token], words: Sequence[str], best_odds: float, language: Language
) -> bool:
    if 2 * sum(is_other_script(text, one) for one in plain) > len(words):
        return True
    is_near = best_odds > len(words) * math.log(UNLISTED / 500)
    return not is_near and any(
        _log_odds(words, other, language) > best_odds + UNKNOWN_ODDS for other in _other_languages()
    )
