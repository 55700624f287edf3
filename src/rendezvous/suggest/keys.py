"""The strings under which a name is filed, and those by which typed text looks it up."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from rendezvous.maps.words import fold
from rendezvous.text.language import Language

# Nobody types further into a name than this, or begins at a later word of it.
LONGEST_KEY, MOST_WORDS = 60, 6
_NUMBER_LAST = re.compile(r"(.*[a-z].*?) (\d+(?: [a-z])?)")
_DIGITS = re.compile(r"(\d+)([a-z]+)")


@lru_cache(maxsize=1 << 16)
def _spelt_out(word: str, language: Language) -> str:
    """One form for "Ave" and "Avenue", and for "Fifth", "5th" and "5"."""
    if word in language.ordinals:
        return str(language.ordinals[word])
    if (number := _DIGITS.fullmatch(word)) and number[2] in language.endings["ordinal"]:
        return number[1]
    return language.full_words.get(word, word)


def whole_keys(folded: str, language: Language) -> set[str]:
    """A name as written, and spelt out."""
    full = " ".join([_spelt_out(word, language) for word in folded.split()])
    return {folded[:LONGEST_KEY], full[:LONGEST_KEY]}


def keys_of(folded: str, language: Language) -> Iterator[tuple[str, bool]]:
    """A name from each of its words on, and whether that is all of it but a leading "the" or "west"."""
    words, is_whole = folded.split(), True
    for first, word in enumerate(words[:MOST_WORDS]):
        is_slight = word in language.concepts.function_word
        if is_whole or not is_slight:
            for key in whole_keys(" ".join(words[first:]), language):
                yield key, is_whole
        is_whole &= is_slight or (word in language.compass and "".join(words[first + 1 :])[:1].isdigit())


def lookups(text: str, language: Language) -> dict[str, bool]:
    """The keys that a text may begin, each with whether its last word may be unfinished."""
    words = fold(text).split()
    if not words:
        return {}
    typed = " ".join(words)
    spelt = [_spelt_out(word, language) for word in words]
    found = {" ".join(spelt): False}
    if address := _NUMBER_LAST.fullmatch(typed):
        found |= dict.fromkeys(whole_keys(f"{address[2]} {address[1]}", language), False)
    is_open = text[-1].isalnum()
    found |= {" ".join([*spelt[:-1], words[-1]]): is_open, typed: is_open}
    return {key: is_open for key, is_open in found.items() if len(key) < LONGEST_KEY}
