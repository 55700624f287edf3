"""A language: everything that the parser knows of one, loaded from its folder in languages/."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

from rendezvous.text.concepts import Concept, Concepts


@dataclass(frozen=True)
class Category:
    """A kind of place: see categories.toml."""

    group: str
    tags: list[str]
    words: list[str]
    loose: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Language:
    """The fields are the tables of words.toml, unless they say otherwise."""

    code: str
    concepts: Concepts
    categories: tuple[Category, ...]
    common_words: frozenset[str]
    spellings: dict[str, list[str]]
    full_words: dict[str, str]
    """The word that each of `spellings` stands for."""
    sounds: list[list[str]]
    shorthand: dict[str, str]
    compass: dict[str, float]
    directions: dict[str, float]
    """The compass, and the directions as seen on a map."""
    metres: dict[str, float]
    unit_marks: dict[str, str]
    fractions: dict[str, float]
    amounts: dict[str, float]
    cardinals: dict[str, int]
    ordinals: dict[str, int]
    scales: dict[str, int]
    endings: dict[str, Any]
    tag_suffixes: dict[str, list[str]]

    @cached_property
    def groups(self) -> list[str]:
        return sorted({category.group for category in self.categories})

    @cached_property
    def ordinary_words(self) -> frozenset[str]:
        """Words that may be capitalised, or stand before a type of street, without being a name."""
        say = self.concepts
        return say.function_word.union(
            say.street_type, say.landmark_cue, say.relation, say.middle, self.directions, self.spellings
        )

    @cached_property
    def plurals(self) -> tuple[str, ...]:
        return tuple(plural for plural, _ in self.endings["plural"])

    @cached_property
    def compass_forms(self) -> dict[str, str]:
        """The point of the compass that each of its forms stands for."""
        return {point + end: point for point in self.compass for end in ("", *self.endings["compass"])}


def read_data(*path: str) -> dict[str, Any]:
    """A file of languages/."""
    return tomllib.loads(read_text(*path))


def read_text(*path: str) -> str:
    return files("rendezvous").joinpath("languages", *path).read_text(encoding="utf-8")


@cache
def load_language(code: str = "en") -> Language:
    words = read_data(code, "words.toml")
    numbers = words["numbers"]
    full_words = {short: word for word, shorts in words["spellings"].items() for short in shorts}
    concepts = {
        name: Concept([[full_words.get(word, word) for word in phrase.split()] for phrase in phrases])
        for name, phrases in read_data(code, "concepts.toml").items()
    }
    return Language(
        code=code,
        concepts=Concepts(**concepts),
        categories=tuple(Category(**entry) for entry in read_data(code, "categories.toml")["category"]),
        common_words=frozenset(read_text(code, "common_words.txt").split() + words["informal_words"]),
        spellings=words["spellings"],
        full_words=full_words,
        sounds=words["sounds"],
        shorthand=words["shorthand"],
        compass=words["compass"],
        directions=words["compass"] | words["map_directions"],
        metres=words["metres"],
        unit_marks=words["unit_marks"],
        fractions=words["fractions"],
        amounts=words["amounts"] | words["fractions"],
        cardinals=_values(numbers["cardinals"], numbers["tens"]),
        ordinals=_values(numbers["ordinals"], numbers["ordinal_tens"]),
        scales=numbers["scales"],
        endings=words["endings"],
        tag_suffixes=words["tag_suffixes"],
    )


def _values(from_zero: list[str], tens: list[str]) -> dict[str, int]:
    return {word: value for value, word in enumerate(from_zero)} | {
        word: 10 * value for value, word in enumerate(tens, 2)
    }
