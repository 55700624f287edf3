"""A description as tokens, each with the key by which it matches words on the map."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from rendezvous.geo import Point
from rendezvous.maps.words import find_words
from rendezvous.points import find_points
from rendezvous.text import vocabulary as v

Keys = tuple[str, ...]

_FULL_WORD = {short: word for word, shorts in v.SPELLINGS.items() for short in shorts}
_DIRECTION = re.compile(r"((?:north|south)?(?:east|west)?)(|ern|erly|wards?|(?:ern)?most|bound|side)")
_ORDINAL = re.compile(r"(\d+)(?:st|nd|rd|th)")
_LONGEST_NUMBER = 9
_MARKS = ((".", set(".!?\n。")), (",", set(",;:()–—、，")), ("/", set("/@+×\\")))


# Tokens and mentions are never changed once read. They are not frozen because that makes them slow to create.
@dataclass(slots=True)
class Token:
    start: int
    end: int
    word: str
    """Folded, with abbreviations spelt out."""
    key: str
    """Also singular, with numbers in digits: "Fifth", "5th" and "five" all give "5"."""
    gap: str = " "
    """The punctuation before it: ".", ",", "/", "-" or " "."""
    is_capital: bool = False
    """Whether it has a capital letter that does not just begin a sentence."""
    number: float | None = None
    is_ordinal: bool = False
    point: Point | None = None

    @property
    def follows_pause(self) -> bool:
        return self.gap in ".,/"


@lru_cache(maxsize=1 << 17)
def _read_word(folded: str) -> tuple[str, str, float | None, bool]:
    word = _FULL_WORD.get(folded, folded)
    ordinal = _ORDINAL.fullmatch(word) if word[:1].isdigit() else None
    digits = ordinal[1] if ordinal else word
    if digits.isdigit() and len(digits) <= _LONGEST_NUMBER:
        return word, str(int(digits)), int(digits), bool(ordinal)
    if (number := v.CARDINALS.get(word, v.ORDINALS.get(word))) is not None:
        return word, str(number), number, word in v.ORDINALS
    if word.startswith(("north", "south", "east", "west")) and (direction := _DIRECTION.fullmatch(word)):
        return word, direction[1], None, False
    singular = _singular(word)
    return word, _FULL_WORD.get(singular, singular) if len(singular) > 2 else singular, None, False


def _singular(word: str) -> str:
    if len(word) < 4 or not word.endswith("s") or word.endswith("ss") or word in v.FUNCTION_WORDS:
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("ches", "shes", "xes", "sses")) else word[:-1]


@lru_cache(maxsize=1 << 17)
def key_of(folded: str) -> str:
    return _read_word(folded)[1]


def name_keys(folded: str) -> Keys:
    """The keys of a folded name, as `tokenize` would give them for that name in a description."""
    words = folded.split()
    if _JOINABLE.isdisjoint(words[:-1]):
        return tuple(map(key_of, words))
    return tuple(token.key for token in _joined([_token(0, 0, word) for word in words], ""))


def _token(start: int, end: int, folded: str, gap: str = " ", is_capital: bool = False) -> Token:
    word, key, number, is_ordinal = _read_word(folded)
    return Token(start, end, word, key, gap, is_capital, number, is_ordinal)


def word_at(tokens: Sequence[Token], index: int) -> str:
    return tokens[index].word if 0 <= index < len(tokens) else ""


def respelt(token: Token, folded: str) -> Token:
    return _token(token.start, token.end, folded, token.gap, token.is_capital)


def tokenize(text: str) -> list[Token]:
    words: Iterable[tuple[int, int, str]] = find_words(text)
    typed = {}
    if points := find_points(text):
        typed = {start: point for start, _, point in points}
        covered = {index for start, end, _ in points for index in range(start, end)}
        words = sorted([(*point[:2], "") for point in points] + [w for w in words if w[0] not in covered])
    has_case = not text.isupper()
    tokens: list[Token] = []
    last_end, last_word = 0, ""
    for start, end, folded in words:
        gap = text[last_end:start] if tokens else "."
        if gap != " " and tokens:
            gap = _gap(gap, last_word, folded)
        if folded:
            word, key, number, is_ordinal = _read_word(folded)
            is_capital = has_case and gap != "." and text[start].isupper()
            tokens.append(Token(start, end, word, key, gap, is_capital, number, is_ordinal))
        else:
            tokens.append(Token(start, end, "<point>", "<point>", gap, point=typed[start]))
        last_end, last_word = end, folded
    return _joined(tokens, text)


def _gap(between: str, before: str, after: str) -> str:
    if "." in between and (before in _FULL_WORD or len(before) == 1) and after not in v.FUNCTION_WORDS:
        between = between.replace(".", "")
    for gap, marks in _MARKS:
        if not marks.isdisjoint(between):
            return gap
    return "-" if between == "-" else "," if "-" in between else " "


_JOINABLE = frozenset({"north", "south", "hundred", "thousand", *v.CARDINALS})
_JOINING = frozenset({"east", "west", "hundred", "thousand"})


def _joined(tokens: list[Token], text: str) -> list[Token]:
    """Join the tokens that say one thing: "north west", "twenty third", "two hundred", "1.5"."""
    joined: list[Token] = []
    for token in tokens:
        if token.number is None and token.key not in _JOINING:
            joined.append(token)
            continue
        if token.word in ("hundred", "thousand"):
            token = replace(token, number=100 if token.word == "hundred" else 1000)
            token = replace(token, key=str(token.number))
        # "A hundred and fifty"
        skips = len(joined) > 1 and joined[-1].word == "and" and joined[-2].word.endswith("hundred")
        last = joined[-1 - skips] if joined else None
        if last and (both := _join(last, token, text[last.end : token.start])):
            joined[-1 - skips :] = [both]
        else:
            joined.append(token)
    return joined


def _join(first: Token, second: Token, between: str) -> Token | None:
    if first.word in ("north", "south") and second.key in ("east", "west") and not second.follows_pause:
        return replace(first, end=second.end, word=first.word + second.word, key=first.key + second.key)
    if first.number is None or second.number is None or first.is_ordinal:
        return None
    a, b = first.number, second.number
    if first.word.isdigit() and second.word.isdigit():
        if between == "," and len(second.word) == 3:
            number = a * 1000 + b
        elif between in (".", ","):
            number = float(f"{int(a)}.{second.word}")
        elif between == "/" and a < b <= 4:
            number = a / b
        else:
            return None
    elif second.follows_pause or second.word[0].isdigit():
        return None
    elif second.word in ("hundred", "thousand") and a < 100:
        number = a * b
    elif not first.word.isdigit() and a >= 20 and 0 < b < (100 if a % 100 == 0 else 10 * (a % 10 == 0)):
        number = a + b
    else:
        return None
    word = first.word + second.word
    return replace(
        first, end=second.end, word=word, key=f"{number:g}", number=number, is_ordinal=second.is_ordinal
    )
