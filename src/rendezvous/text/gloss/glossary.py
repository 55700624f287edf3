"""A glossary: the words and phrases of another language, each with the English that the parser reads for it.

docs/contributing.md gives the format of its files.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple

from rendezvous.maps.words import fold
from rendezvous.text.language import load_language, read_data, read_text
from rendezvous.text.spelling import Spellings

Part = Literal["words", "nouns", "adjectives", "ordinals"]
PARTS: tuple[Part, ...] = ("words", "nouns", "adjectives", "ordinals")
# The marks of a phrase that opens a clause, follows a noun, closes a clause, asks, or is shortened with a
# stop or a slash.
OPENS, QUALIFIES, CLOSES, ASKS, SHORTENED, SLASHED = MARKS = "^>$?./"
SHORTEST_STEM = 3
_CHOICE = re.compile(r"\(([^()]*)\)")


class Translation(NamedTuple):
    english: tuple[str, ...]
    part: Part
    spelling: str
    """As it is written, with its accents and capitals."""
    marks: str
    is_imported: bool


@dataclass
class Node:
    """The phrases that begin with some words."""

    entries: list[Translation] = field(default_factory=list)
    following: dict[str, Node] = field(default_factory=dict)


class Glossary:
    def __init__(self, code: str) -> None:
        own = read_data(code, "words.toml")
        self.has_capital_nouns: bool = own.get("capital_nouns", False)
        self.has_compounds: bool = "compound_joints" in own
        self.compound_joints: list[str] = ["", *own.get("compound_joints", ())]
        self.adjectives_follow: bool = own.get("adjectives_follow", False)
        self.has_ordinal_stop: bool = own.get("ordinal_stop", False)
        self.ordinal_endings = frozenset(map(fold, own.get("ordinal_endings", ())))
        self.particles = frozenset(map(fold, own.get("particles", ())))
        self.singular_cues = frozenset(own.get("singular_cues", ()))
        self._endings: dict[bool, list[list[str]]] = {
            True: own.get("plurals", []),
            False: own.get("agreements", []),
        }
        self._contractions = {
            fold(word): tuple(fold(words).split()) for word, words in own.get("contractions", {}).items()
        }
        self._respelling = str.maketrans(own.get("respellings", {}))
        self.nouns = frozenset(
            word.lower() for word in read_text(code, "frequent_words.txt").split() if word.istitle()
        )
        self.phrases = Node()
        self._add(own, is_imported=False)
        self._add(read_data(code, "imported.toml"), is_imported=True)

    @cached_property
    def keywords(self) -> Spellings:
        """The words that a typo is corrected to."""
        compass = load_language().compass
        return Spellings(
            word
            for word, node in self.phrases.following.items()
            for one in node.entries
            if not one.is_imported and (one.part == "nouns" or not compass.keys().isdisjoint(one.english))
        )

    def uncontracted(self, word: str) -> Sequence[str]:
        return self._contractions.get(word, (word,))

    def stems(self, word: str, *, is_plural: bool) -> Iterator[str]:
        """What a word may be the plural of, or else an agreeing form of."""
        for ending, plain in self._endings[is_plural]:
            if word.endswith(ending) and len(stem := word.removesuffix(ending) + plain) >= SHORTEST_STEM:
                yield stem

    def forms(self, word: str) -> Iterator[str]:
        """The other forms of an adjective."""
        for stem in self.stems(word, is_plural=False):
            yield from (stem.removesuffix(plain) + ending for ending, plain in self._endings[False])

    def _add(self, tables: Mapping[str, Any], *, is_imported: bool) -> None:
        for part in PARTS:
            for english, patterns in tables.get(part, {}).items():
                words = tuple(english.split())
                for phrase in (phrase for pattern in patterns for phrase in _spelt_out(pattern)):
                    spelling = phrase.strip(MARKS)
                    entry = Translation(words, part, spelling, phrase.replace(spelling, ""), is_imported)
                    for folded in {fold(spelling), fold(spelling.lower().translate(self._respelling))}:
                        self._node(folded).entries.append(entry)

    def _node(self, folded: str) -> Node:
        node = self.phrases
        for word in folded.split():
            for part in self.uncontracted(word):
                node = node.following.get(part) or node.following.setdefault(part, Node())
        return node


def _spelt_out(pattern: str) -> Iterator[str]:
    """ "gir(a|e) (ya|)" stands for four phrases."""
    if choice := _CHOICE.search(pattern):
        for option in choice[1].split("|"):
            yield from _spelt_out(pattern[: choice.start()] + option + pattern[choice.end() :])
    else:
        yield " ".join(pattern.split())


@cache
def load_glossary(code: str) -> Glossary:
    return Glossary(code)
