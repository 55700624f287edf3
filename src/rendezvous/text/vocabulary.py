"""The vocabulary, read from the files in data/."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True)
class Category:
    """A kind of place: see data/categories.toml."""

    group: str
    tags: list[str]
    words: list[str]
    loose: list[str]


def _read(name: str) -> str:
    return (files("rendezvous") / "languages" / "en" / name).read_text(encoding="utf-8")


_WORDS = tomllib.loads(_read("words.toml"))
_NUMBERS = _WORDS["numbers"]

CATEGORIES = tuple(
    Category(**{"loose": []} | entry) for entry in tomllib.loads(_read("categories.toml"))["category"]
)
GROUPS = sorted({category.group for category in CATEGORIES})
ENGLISH = frozenset(_read("english.txt").split() + _WORDS["informal_words"])
STREET_TYPES = frozenset(_WORDS["street_types"])
FUNCTION_WORDS = frozenset(_WORDS["function_words"])
LANDMARK_CUES = frozenset(_WORDS["landmark_cues"])
START_CUES = [tuple(cue.split()) for cue in _WORDS["start_cues"]]
CLAUSE_OPENERS = frozenset(_WORDS["clause_openers"])
STREET_ADJECTIVES = frozenset(_WORDS["street_adjectives"])
NEGATIONS = frozenset(_WORDS["negations"])
PLACE_WORDS = frozenset(_WORDS["place_words"])
HEADING_CUES = frozenset(_WORDS["heading_cues"])
FOLLOWER_WORDS = frozenset(_WORDS["follower_words"])
RELATION_WORDS = frozenset(_WORDS["relation_words"])
BETWEEN_WORDS = frozenset(_WORDS["between_words"])
SPELLINGS: dict[str, list[str]] = _WORDS["spellings"]
DIRECTIONS: dict[str, float] = _WORDS["directions"]
METRES: dict[str, float] = _WORDS["metres"]
FRACTIONS: dict[str, float] = _WORDS["fractions"]
AMOUNTS: dict[str, float] = _WORDS["amounts"] | FRACTIONS
CARDINALS = {word: value for value, word in enumerate(_NUMBERS["cardinals"])} | {
    word: 10 * value for value, word in enumerate(_NUMBERS["tens"], 2)
}
ORDINALS = {word: value for value, word in enumerate(_NUMBERS["ordinals"])} | {
    word[:-1] + "ieth": 10 * value for value, word in enumerate(_NUMBERS["tens"], 2)
}
# Words that may be capitalised, or stand before "street", without being a name.
ORDINARY_WORDS = (
    FUNCTION_WORDS | STREET_TYPES | LANDMARK_CUES | RELATION_WORDS | BETWEEN_WORDS | {*DIRECTIONS, *SPELLINGS}
)
