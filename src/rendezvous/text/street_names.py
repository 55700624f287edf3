"""A street's name in its parts: "W 23rd St" has the core "23", a type and a direction."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from rendezvous.text.language import Language, read_data
from rendezvous.text.tokens import Keys, Token, name_keys

_CONVENTIONS = read_data("street_names.toml")
_NAMES = _CONVENTIONS["names"]
# A road's number comes after a code of at most so many letters: "I 87", "SR 25", "M1".
LONGEST_ROAD_CODE = 2
SHORTEST_JOINED_CORE = 3
NUMBERED = "#"
KEPT_NAMES = 1 << 14
# The fields of a token that do not depend on where it stands.
_MEANING = attrgetter("folded", "word", "key", "number", "is_ordinal", "bearing_deg")


class StreetName(NamedTuple):
    core: Keys
    """For a numbered road, NUMBERED and the number; its type is then the code of its network."""
    type: str = ""
    directions: frozenset[str] = frozenset()
    is_type_first: bool = False
    is_letter: bool = False
    """Whether the core is typed as one letter: "S Street" is not South Street."""

    @property
    def letters(self) -> str:
        """The core, however it is spaced or transliterated."""
        letters = "".join(self.core)
        for spelling, sound in _NAMES["equivalents"]:
            letters = letters.replace(spelling, sound)
        return letters


class StreetGrammar:
    def __init__(self, language: Language) -> None:
        self._compass = language.compass
        self._types = {word: word for word in language.concepts.street_type}
        for word, others in _CONVENTIONS["types"].items():
            self._types |= dict.fromkeys([word, *others], word)
        self._road_codes = {
            name_keys(phrase, language): code
            for code, phrases in _CONVENTIONS["road_numbers"].items()
            for phrase in phrases
        }
        self._read = lru_cache(KEPT_NAMES)(self._read_afresh)

    def type_of(self, token: Token) -> str:
        """The type of street that a token is; else empty."""
        return self._types.get(token.key) or self._types.get(token.word, "")

    def read(self, tokens: Sequence[Token]) -> StreetName:
        return self._read(tuple(map(_MEANING, tokens)))

    def _read_afresh(self, meanings: tuple[tuple[Any, ...], ...]) -> StreetName:
        tokens = [Token(0, 0, *meaning) for meaning in meanings]
        return self._numbered(tokens) or self._named(tokens)

    def _numbered(self, tokens: Sequence[Token]) -> StreetName | None:
        at = next((index for index, token in enumerate(tokens) if token.is_count), 0)
        letter = "".join(token.folded for token in tokens[at + 1 :])
        if not at or len(letter) > 1:
            return None
        lead = tokens[0]
        code = self._road_codes.get(tuple(token.key for token in tokens[:at]))
        # "Cl 15" is a calle, but "R 21" a road.
        is_type = len(lead.folded) > 1 and self.leads(lead)
        if code is None and at == 1 and len(lead.folded) <= LONGEST_ROAD_CODE and not is_type:
            code = None if lead.bearing_deg is not None or len(lead.word) > len(lead.folded) else lead.folded
        return None if code is None else StreetName((NUMBERED, tokens[at].key + letter), code)

    def _named(self, tokens: list[Token]) -> StreetName:
        directions, kind, is_type_first = set(), "", False
        if len(tokens) > 1 + self.leads(tokens[0]) and self._is_direction(tokens[-1]):
            directions.add(tokens.pop().key)
        if len(tokens) > 2 and self._is_direction(tokens[0]) and self.leads(tokens[1]):
            directions.add(tokens.pop(0).key)
        has_last_type = len(tokens) > 1 and self.type_of(tokens[-1]) and len(tokens[-1].folded) > 1
        if len(tokens) > 1 + bool(has_last_type) and self.leads(tokens[0]):
            kind, is_type_first = self.type_of(tokens.pop(0)), True
        elif has_last_type:
            kind = self.type_of(tokens.pop())
        if len(tokens) > 1 and not is_type_first and self._is_direction(tokens[0]):
            directions.add(tokens.pop(0).key)
        core = [token.key for token in tokens if token.folded not in _NAMES["particles"]] or [tokens[-1].key]
        if len(core) > 1 and tokens[-1].folded in _CONVENTIONS["numerals"]:
            core[-1] = str(_CONVENTIONS["numerals"][tokens[-1].folded])
        for ending in () if kind else _NAMES["joined_types"]:
            if core[-1].endswith(ending) and len(core[-1]) >= len(ending) + SHORTEST_JOINED_CORE:
                core[-1], kind = core[-1].removesuffix(ending), self._types[ending]
                break
        is_letter = len(tokens) == 1 and len(tokens[0].folded) == 1 and tokens[0].number is None
        return StreetName(tuple(core), kind, frozenset(directions), is_type_first, is_letter)

    def leads(self, token: Token) -> bool:
        """Whether it is a type of street that may come before the name."""
        return self.type_of(token) in _NAMES["leading_types"] or token.folded in _NAMES["leading_spellings"]

    def _is_direction(self, token: Token) -> bool:
        return token.word in self._compass


@cache
def street_grammar(language: Language) -> StreetGrammar:
    return StreetGrammar(language)
