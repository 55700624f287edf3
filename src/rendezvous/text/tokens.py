"""A description as tokens, each with the key by which it matches words on the map."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from rendezvous.geo import Point
from rendezvous.maps.words import find_words
from rendezvous.points import find_points
from rendezvous.text.language import Language, read_data

Keys = tuple[str, ...]

POINT = "<point>"
UNGLOSSED = "<word>"
"""The key of an ordinary word of another language, for which the parser has no use."""
PAUSES = ".,/"
_LONGEST_NUMBER = 9
_LONGEST_SHORTHAND = 3
# In a text of fewer characters, shorthand with a slash needs no capitals.
_TERSE = 100
_LARGEST_DENOMINATOR = 4
_MARKS = ((".", set(".!?\n。")), (",", set(",;:()–—、，")), ("/", set("/@+×\\")))
_STREETS = read_data("street_names.toml")["names"]
_ABBREVIATIONS, (_SHORT_ENDING, _FULL_ENDING) = frozenset(_STREETS["abbreviations"]), _STREETS["short_ending"]
_FRACTION_SIGNS = frozenset("¼½¾⅓⅔⅛")


# Tokens and mentions are never changed once read. They are not frozen because that makes them slow to create.
@dataclass(slots=True)
class Token:
    start: int
    end: int
    folded: str
    """As typed, but in plain lower case."""
    word: str
    """Also with abbreviations spelt out."""
    key: str
    """Also singular, with numbers in digits: "Fifth", "5th" and "five" all give "5"."""
    number: float | None = None
    is_ordinal: bool = False
    bearing_deg: float | None = None
    """Of a direction, clockwise from north."""
    gap: str = " "
    """The punctuation before it: ".", ",", "/", "-" or " "."""
    is_capital: bool = False
    """Whether it has a capital letter that does not just begin a sentence."""
    point: Point | None = None
    is_glossed: bool = False
    """Whether it is an ordinary word of another language, or stands for one."""
    senses: tuple[Keys, ...] = ()
    """The kinds of place that such a word may mean."""

    @property
    def follows_pause(self) -> bool:
        return self.gap in PAUSES

    @property
    def is_count(self) -> bool:
        return self.number is not None and not self.is_ordinal


@lru_cache(maxsize=1 << 17)
def _read_word(folded: str, language: Language) -> tuple[str, str, str, float | None, bool, float | None]:
    """The fields of a token from `folded` to `bearing_deg`."""
    word = language.full_words.get(folded, folded)
    if word.endswith(_SHORT_ENDING):
        word = word.removesuffix(_SHORT_ENDING) + _FULL_ENDING
    digits = word.rstrip("abcdefghijklmnopqrstuvwxyz")
    ending = word[len(digits) :]
    if (
        digits.isdigit()
        and len(digits) <= _LONGEST_NUMBER
        and (not ending or ending in language.endings["ordinal"])
    ):
        return folded, word, str(int(digits)), int(digits), bool(ending), None
    if (number := language.cardinals.get(word, language.ordinals.get(word))) is not None:
        return folded, word, str(number), number, word in language.ordinals, None
    key = language.compass_forms.get(word) or singular(word, language)
    key = language.full_words.get(key, key) if len(key) > 2 else key
    return folded, word, key, None, False, language.directions.get(key)


def singular(word: str, language: Language) -> str:
    if len(word) >= 4 and word.endswith(language.plurals) and word not in language.concepts.function_word:
        for plural, ending in language.endings["plural"]:
            if word.endswith(plural):
                return f"{word.removesuffix(plural)}{ending}"
    return word


def key_of(folded: str, language: Language) -> str:
    return _read_word(folded, language)[2]


def name_tokens(folded: str, language: Language) -> list[Token]:
    """A folded name, as `tokenize` would give it in a description."""
    return _joined([Token(0, 0, *_read_word(word, language)) for word in folded.split()], "", language)


def name_keys(folded: str, language: Language) -> Keys:
    words = folded.split()
    if joinable(language).isdisjoint(words[:-1]):
        return tuple([_read_word(word, language)[2] for word in words])
    return tuple(token.key for token in name_tokens(folded, language))


@lru_cache
def joinable(language: Language) -> frozenset[str]:
    """The words that may make one token with the next."""
    leading = [
        point for point in language.compass if any(point + o in language.compass for o in language.compass)
    ]
    return frozenset({*leading, *language.scales, *language.cardinals})


def respelt(token: Token, folded: str, language: Language) -> Token:
    return Token(token.start, token.end, *_read_word(folded, language), token.gap, token.is_capital)


def tokenize(text: str, language: Language, *, near: Point | None = None) -> list[Token]:
    """`near` completes a point that is written in a short form."""
    return as_tokens(word_tokens(text, language, near=near), text, language)


def as_tokens(words: list[Token], text: str, language: Language) -> list[Token]:
    """With shorthand spelt out, and the words that say one thing joined."""
    return _joined(_spelt_out(words, text, language), text, language)


def word_tokens(text: str, language: Language, *, near: Point | None = None) -> list[Token]:
    """One for each word as it is typed."""
    words: Iterable[tuple[int, int, str]] = find_words(text)
    typed = {}
    if points := find_points(text, near=near):
        typed = {start: point for start, _, point in points}
        covered = {index for start, end, _ in points for index in range(start, end)}
        words = sorted([(*point[:2], "") for point in points] + [w for w in words if w[0] not in covered])
    has_case = not text.isupper()
    tokens: list[Token] = []
    last_end, last_word = 0, ""
    for start, end, folded in words:
        gap = text[last_end:start] if tokens else "."
        if gap != " " and tokens:
            gap = _gap(gap, last_word, folded, text[end : end + 12], language)
        if not folded:
            tokens.append(Token(start, end, POINT, POINT, POINT, gap=gap, point=typed[start]))
        elif folded[0].isdigit() and (share := _fraction(text, start, end)):
            gap = " " if tokens and not text[last_end:start].strip(" .") else gap
            key = f"{share:g}"
            tokens.append(Token(start - text[start].isdecimal(), end, key, key, key, share, gap=gap))
        else:
            is_capital = has_case and gap != "." and text[start].isupper()
            tokens.append(Token(start, end, *_read_word(folded, language), gap, is_capital))
        last_end, last_word = end, folded
        if folded.isdigit() and (unit := language.unit_marks.get(text[end : end + 2].strip())):
            tokens.append(Token(end, end + 1, *_read_word(unit, language)))
    return tokens


def _fraction(text: str, start: int, end: int) -> float:
    """The value of "½" or of the digits of ".5"; else 0."""
    if text[start:end] in _FRACTION_SIGNS:
        return unicodedata.numeric(text[start])
    is_decimals = text[start - 1 : start] == "." and text[max(start - 2, 0) : start - 1].strip() in (
        "",
        "(",
        "~",
    )
    return float(f"0.{text[start:end]}") if is_decimals and text[start:end].isdecimal() else 0


def _gap(between: str, before: str, after: str, rest: str, language: Language) -> str:
    if between == "–" and before.isdigit() and after.isdigit():
        return "-"
    is_abbreviation = before in language.full_words or len(before) == 1 or before in _ABBREVIATIONS
    is_abbreviation = is_abbreviation or before.endswith(_SHORT_ENDING)
    if "." in between and is_abbreviation and not _opens_sentence(after, rest, language):
        between = between.replace(".", "")
    for gap, marks in _MARKS:
        if not marks.isdisjoint(between):
            return gap
    return "-" if between == "-" else "," if "-" in between else " "


def _opens_sentence(word: str, rest: str, language: Language) -> bool:
    """The "A" of "on 5th Ave. A bank is near" does, and that of "Ave. A and 5th" does not."""
    following, small = rest.split()[:1], language.concepts.function_word
    if len(word) == 1 and word in language.concepts.indefinite_article:
        return bool(following) and following[0].islower() and following[0] not in small
    return word in small


def _spelt_out(tokens: list[Token], text: str, language: Language) -> list[Token]:
    """Rewrite shorthand. Each of its words keeps the span of the whole."""
    if "/" not in text and language.shorthand.keys().isdisjoint([token.folded for token in tokens]):
        return tokens
    spelt, first = [], 0
    while first < len(tokens):
        token = tokens[first]
        for stop in range(min(first + _LONGEST_SHORTHAND, len(tokens)), first, -1):
            typed = text[token.start : tokens[stop - 1].end]
            if (phrase := not token.is_glossed and language.shorthand.get(typed.lower())) and (
                typed.isupper() or text.islower() or ("/" in typed and len(text) < _TERSE)
            ):
                gaps = [token.gap, *" " * phrase.count(" ")]
                for word, gap in zip(phrase.split(), gaps, strict=True):
                    spelt.append(Token(token.start, tokens[stop - 1].end, *_read_word(word, language), gap))
                break
        else:
            spelt.append(token)
        first = stop
    return spelt


def _joined(tokens: list[Token], text: str, language: Language) -> list[Token]:
    """Join the tokens that say one thing: "north west", "twenty third", "two hundred", "1.5", "8 th"."""
    joined: list[Token] = []
    for index, token in enumerate(tokens):
        if scale := language.scales.get(token.word):
            token = replace(token, number=scale, key=str(scale))
        if token.bearing_deg is not None:
            # "South SE" is a street and its corner.
            may_join = not token.follows_pause and len(token.folded) in (1, len(token.word))
            while may_join and joined and joined[-1].word + token.key in language.compass:
                last = joined.pop()
                token = respelt(replace(last, end=token.end), last.word + token.word, language)
        elif token.number is not None:
            following = tokens[index + 1] if index + 1 < len(tokens) else None
            unit_m = language.metres.get(following.key, 0) if following else 0
            while both := _with_number_before(joined, token, text, language, unit_m):
                token = both
        elif joined and joined[-1].folded.isdigit() and _is_detached_ending(tokens, index, language):
            last = joined.pop()
            token = respelt(replace(last, end=token.end), last.folded + token.folded, language)
        joined.append(token)
    return joined


def _is_detached_ending(tokens: list[Token], index: int, language: Language) -> bool:
    """ "23 rd Street" is an ordinal, and "23 Rd" a road."""
    token, types = tokens[index], language.concepts.street_type
    if token.folded not in language.endings["ordinal"] or token.gap != " ":
        return False
    return token.word not in types or (
        index + 1 < len(tokens) and tokens[index + 1].word in types and tokens[index + 1].gap == " "
    )


def _with_number_before(
    joined: list[Token], token: Token, text: str, language: Language, unit_m: float
) -> Token | None:
    """The number that a token makes with the last of `joined`, which is then taken from it."""
    # "A hundred and fifty"
    skips = len(joined) > 1 and joined[-1].word in language.concepts.conjunction
    if not joined or (skips and not joined[-2].word.endswith(tuple(language.scales))):
        return None
    first = joined[-1 - skips]
    if first.number is None or token.number is None or first.is_ordinal:
        return None
    a, b, between = first.number, token.number, text[first.end : token.start]
    # Nobody gives millimetres, so "1.500 m" is as "1 500 m".
    is_grouped = unit_m > 0 and 0 < a < 100 and (between.isspace() or (between == "." and unit_m <= 1))
    if first.word.isdigit() and 0 < b < 1 and between in ("", " ", "-"):
        number = a + b
    elif first.word.isdigit() and token.word.isdigit():
        if len(token.word) == 3 and (between == "," or is_grouped):
            number = a * 1000 + b
        elif between in (".", ","):
            number = float(f"{int(a)}.{token.word}")
        elif between == "/" and a < b <= (2 if unit_m else 1) * _LARGEST_DENOMINATOR:
            number = a / b
        else:
            return None
    elif token.follows_pause or token.word[0].isdigit():
        return None
    elif token.word in language.scales and a < 100:
        number = a * b
    elif token.word in language.scales and b < 1000 and 0 < a % 1000 < 10:
        # "One thousand five hundred"
        number = a + a % 1000 * (b - 1)
    elif not first.word.isdigit() and a >= 20 and 0 < b < (100 if a % 100 == 0 else 10 * (a % 10 == 0)):
        number = a + b
    else:
        return None
    del joined[-1 - skips :]
    word = first.word + token.word
    return replace(
        first,
        end=token.end,
        folded=word,
        word=word,
        key=f"{number:g}",
        number=number,
        is_ordinal=token.is_ordinal,
    )
