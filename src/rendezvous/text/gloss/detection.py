"""Which language a description is in, by how frequent its words are in each. Names have no say."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from functools import cache
from string import ascii_lowercase
from typing import NamedTuple

from rendezvous.text.gloss.glossary import load_glossary
from rendezvous.text.house_numbers import SUFFIXES
from rendezvous.text.language import Language, read_data, read_text
from rendezvous.text.language_codes import ENGLISH, language_codes
from rendezvous.text.tokens import Token
from rendezvous.text.word_classes import word_classes

# A word's probability goes as one over its rank. These are the ranks of an English word that is not
# frequent, and of a word that a language's list lacks.
RARE, UNLISTED = 30_000, 200_000
# By how much another language must beat English, and one with no glossary the best with one, in logs of odds.
FOREIGN_ODDS, UNKNOWN_ODDS = 2.5, 4.0
# What an English abbreviation for a type of street, such as "St", counts for.
SHORTHAND_ODDS = 4.0
# In an English text, no shorter word is taken for a sign of another language.
SHORTEST_BORROWED = 4
# A word tells of a language if it is among so many of its most frequent, and so much rarer in English.
TELLING_WORDS, TELLING_RATIO = 1500, 8
FEW_WORDS = 2
PARTICLES = frozenset(read_data("street_names.toml")["names"]["particles"])
_LAST_LATIN = "\u024f"
_ELISION = re.compile(r"(?<=[a-z])['’][AEIOUH][a-z]")


class Detection(NamedTuple):
    code: str
    borrowed: str | None = None
    """The language of some words in an English text."""
    is_unknown: bool = False
    """Whether it is likelier to be in a language that has no folder."""


@cache
def ranks(code: str) -> dict[str, int]:
    """A language's frequent words. The most frequent has the least rank."""
    return _ranked(_frequent(code))


def _frequent(code: str) -> list[str]:
    return read_text(code, "frequent_words.txt").lower().split()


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
    return known.difference(ascii_lowercase).union(say.indefinite_article, say.person)


def is_english(word: str, language: Language) -> bool:
    return word in _english(language)


def detect(text: str, tokens: Sequence[Token], language: Language) -> Detection:
    english, say = _english(language), language.concepts
    lower = {one.folded for one in tokens if not one.is_capital and one.number is None}
    if lower <= english and not say.definite_article.isdisjoint(lower):
        return Detection(ENGLISH)
    neutral = _neutral(language, has_case=not (text.isupper() or text.islower()))
    every = [one.folded for one in tokens if one.folded not in neutral and one.number is None]
    if text.isascii() and _foreign_words().isdisjoint(every):
        return Detection(ENGLISH)
    plain = [one for one in plain_tokens(text, tokens) if one.folded in english or not _is_name(text, one)]
    if _is_in_other_script(text, plain, language):
        return Detection(ENGLISH, is_unknown=True)
    words = [one.folded for one in plain if one.folded.isalpha() and one.folded not in neutral]
    odds = {code: _log_odds(words, ranks(code), language) for code in language_codes()}
    odds[ENGLISH] += SHORTHAND_ODDS * sum(
        one.word != one.folded and one.word in say.street_type for one in tokens
    )
    # English elides nothing before a name, as "all'Hotel" does.
    odds[ENGLISH] -= SHORTHAND_ODDS * any(_ELISION.match(text, one.end) for one in plain)
    is_unknown = _is_unknown(words, max(odds.values()), language)
    # Names do not show that a text is foreign, but they help to tell which language "Calle 5 con Lima" is.
    likeliest = _likeliest(
        {code: odds[code] + _log_odds(every, ranks(code), language) / 2 for code in language_codes()[1:]},
        every if max(odds.values()) - odds[ENGLISH] >= FOREIGN_ODDS else (),
    )
    is_foreign = odds[likeliest] - odds[ENGLISH] >= FOREIGN_ODDS and not _is_framed(
        words, likeliest, language
    )
    if is_foreign and any(_tells(word, likeliest) for word in words):
        return Detection(likeliest, is_unknown=is_unknown)
    if len(words) <= FEW_WORDS and (code := _by_capitals(every, language)):
        return Detection(code)
    borrowed = [word for word in words if word not in english and len(word) >= SHORTEST_BORROWED]
    lender = max(odds, key=lambda code: _log_odds(borrowed, ranks(code), language))
    is_lent = lender != ENGLISH and any(_tells(word, lender) for word in borrowed)
    return Detection(ENGLISH, lender if is_lent else None, is_unknown)


def _likeliest(odds: Mapping[str, float], words: Sequence[str]) -> str:
    """Of languages that are about as likely, the one whose glossary has most of the words."""
    least = max(odds.values()) - FOREIGN_ODDS
    close = sorted((code for code in odds if odds[code] >= least), key=odds.__getitem__, reverse=True)
    if len(close) == 1 or not words:
        return close[0]
    return max(close, key=lambda code: sum(_is_glossed(word, code) for word in words))


@cache
def _neutral(language: Language, *, has_case: bool) -> frozenset[str]:
    """The short forms in addresses, which are words of many languages: "E 14 ST", "2 av, se"."""
    letters = () if has_case else ascii_lowercase
    short = {word for word in language.full_words if len(word) > 1 or word in "nsw"}
    return frozenset({*short, *letters, *SUFFIXES, *language.endings["ordinal"]})


def _is_framed(words: Sequence[str], code: str, language: Language) -> bool:
    """Whether it is English about foreign names: "the cafe opposite poste des spélugues"."""
    say, english = language.concepts, ranks(ENGLISH)
    own = [
        word
        for word in words
        if any(word in one for one in (say.function_word, say.position, say.middle, say.corner, say.filler))
        and english.get(word, UNLISTED) * TELLING_RATIO < ranks(code).get(word, UNLISTED)
    ]
    return own[:1] == words[:1] != [] and (len(own) >= FEW_WORDS or len(own[0]) >= SHORTEST_BORROWED)


def plain_tokens(text: str, tokens: Sequence[Token]) -> list[Token]:
    """Those that are not written as names, nor within one as "du" is in "Café du Monde"."""
    plain = []
    for index, token in enumerate(tokens):
        if not token.is_capital:
            following = tokens[index + 1] if index + 1 < len(tokens) else None
            is_led = index > 0 and text[tokens[index - 1].start].isupper() and token.folded in PARTICLES
            is_titled = is_led or (token.gap == "." and text[token.start].isupper())
            goes_on = following and (following.is_capital or (is_led and following.folded in PARTICLES))
            if not (is_titled and goes_on):
                plain.append(token)
    return plain


@cache
def _foreign_words() -> set[str]:
    """Those of other languages that English lacks, or has far less often."""
    # English text needs no other language's ranks, which would slow a cold start.
    english, others = ranks(ENGLISH), list(map(_frequent, language_codes()[1:]))
    shared = (
        word
        for own in others
        for word, rank in _ranked(own[:TELLING_WORDS]).items()
        if rank * TELLING_RATIO < english.get(word, 0)
    )
    found = set[str]().union(*others, *_other_languages())
    found.difference_update(english)
    found.update(shared)
    return found


def _is_name(text: str, token: Token) -> bool:
    """Of a word that is not English: whether it is a well-known name that opens a sentence."""
    if not text[token.start].isupper() or text.isupper():
        return False
    if len(token.folded) == 1:
        return text[token.start].isascii()
    found = [ranks(code).get(token.folded, UNLISTED) for code in language_codes()]
    return min(found) == found[0]


def _log_odds(words: Sequence[str], ranked: dict[str, int], language: Language) -> float:
    rare = _english(language) if ranked is ranks(ENGLISH) else frozenset()
    return sum(math.log(UNLISTED / ranked.get(word, RARE if word in rare else UNLISTED)) for word in words)


def _tells(word: str, code: str) -> bool:
    """Whether it is far more frequent in a language than in English, and has a gloss."""
    is_own = ranks(code).get(word, UNLISTED) * TELLING_RATIO < ranks(ENGLISH).get(word, UNLISTED)
    return is_own and _is_glossed(word, code)


def _is_glossed(word: str, code: str) -> bool:
    glossary = load_glossary(code)
    forms = [glossary.uncontracted(word)[0], *glossary.stems(word, is_plural=True)]
    return any(form in glossary.phrases.following for form in forms)


def _by_capitals(words: Sequence[str], language: Language) -> str | None:
    """The language of a word of position or denial that has a capital, as in "Hauptstraße Ecke Ringweg"."""
    say = language.concepts
    cues = say.corner | say.middle | say.position - say.function_word
    cues |= say.summons | say.negation | say.number_sign
    for word in words[:-1]:
        if word in _foreign_words() and not is_english(word, language):
            code = min(language_codes(), key=lambda code: ranks(code).get(word, UNLISTED))
            node = load_glossary(code).phrases.following.get(word) if code != ENGLISH else None
            english = {one.english[0] for one in node.entries if one.english} if node else set()
            if not english.isdisjoint(cues):
                return code
    return None


def is_other_script(text: str, token: Token) -> bool:
    return text[token.start] > _LAST_LATIN and text[token.start].isalpha()


def _is_in_other_script(text: str, plain: Sequence[Token], language: Language) -> bool:
    """Numbers, units and kinds of place, such as "hotel", are borrowed by every language."""
    kinds = word_classes(language).category_words
    scripts = [
        is_other_script(text, one)
        for one in plain
        if is_other_script(text, one)
        or not (one.number is not None or one.key in language.metres or one.key in kinds)
    ]
    return 2 * sum(scripts) > len(scripts)


def _is_unknown(words: Sequence[str], best_odds: float, language: Language) -> bool:
    is_near = best_odds > len(words) * math.log(UNLISTED / 500)
    return (
        len(words) > 1
        and not is_near
        and any(_log_odds(words, other, language) > best_odds + UNKNOWN_ODDS for other in _other_languages())
    )
