"""The words of a route, each with its meaning from a language's route_words.toml."""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from rendezvous.text.language import Language, read_data
from rendezvous.text.phrasing import Phrasing

# The meanings that no file gives.
NUMBER, ORDINAL, COMPASS, NAME, OTHER = "number", "ordinal", "compass", "name", "other"
# Capitals do not make a name of these.
_NEVER_NAMES = ("left", "right", "road_end", "then", "article", "padding", OTHER)
_MARKS = ("light", "junction", "roundabout", "stop", "onward", "ahead", "start")
LONGEST_TURN = 6


class Word(NamedTuple):
    meaning: str
    first: int
    stop: int
    gap: str = "."
    value: float = 0


class RouteWords:
    def __init__(self, language: Language) -> None:
        self._by_first: dict[str, list[tuple[list[str], str]]] = defaultdict(list)
        table = read_data(language.code, "route_words.toml")
        for meaning, phrases in table.items():
            for phrase in phrases:
                words = [language.full_words.get(word, word) for word in phrase.split()]
                self._by_first[words[0]].append((words, "padding" if meaning == "onward" else meaning))
        for entries in self._by_first.values():
            entries.sort(key=lambda entry: -len(entry[0]))
        self.hands = frozenset(table["left"] + table["right"])
        self._turns, self._sides, self._moves, self._marks = (
            frozenset(phrase for meaning in meanings for phrase in table[meaning] if " " not in phrase)
            for meanings in (("turn", "veer"), ("left", "right", "exit"), ("move", "take", "through"), _MARKS)
        )

    def may_be_route(self, text: Phrasing) -> bool:
        """A quick test, which spares most descriptions the reading."""
        words = set(text.words)
        if not self._turns.isdisjoint(words):
            return True
        if not self._sides.isdisjoint(words) and self._has_side_of_turn(text):
            return True
        return not (self._moves.isdisjoint(words) or self._marks.isdisjoint(words))

    def _has_side_of_turn(self, text: Phrasing) -> bool:
        """The "right" of "it is right by the bank" and "on your right" is none."""
        for at, word in enumerate(text.words):
            if word in self._sides:
                is_led = not self._moves.isdisjoint(text.words[max(at - LONGEST_TURN, 0) : at])
                if is_led or text.pauses_at(at) or text.tokens[at - 1].is_ordinal:
                    return True
        return False

    def read(self, text: Phrasing) -> list[Word]:
        found, first, tokens = [], 0, text.tokens
        while first < len(tokens):
            token = tokens[first]
            meaning, stop = self._phrase_at(text, first)
            if token.is_capital and meaning not in _NEVER_NAMES and _is_in_name(text, first, stop):
                meaning, stop = "", first + 1
            if not meaning and token.number is not None:
                meaning = ORDINAL if token.is_ordinal else NUMBER
            elif not meaning:
                meaning = COMPASS if token.bearing_deg is not None else NAME if token.is_capital else OTHER
            found.append(Word(meaning, first, stop, token.gap, token.number or token.bearing_deg or 0))
            first = stop
        return found

    def _phrase_at(self, text: Phrasing, first: int) -> tuple[str, int]:
        for words, meaning in self._by_first.get(text.words[first], ()):
            stop = first + len(words)
            if text.words[first:stop] == words and not any(map(text.pauses_at, range(first + 1, stop))):
                return meaning, stop
        return "", first + 1


def _is_in_name(text: Phrasing, first: int, stop: int) -> bool:
    """ "Corner Bistro" and "Pit Stop" give no steps, but the "Turn" of "W 4th St. Turn left" does."""
    if text.text[: text.tokens[first].start].rstrip().endswith("."):
        return False
    is_led = text.tokens[first - 1].is_capital and not text.pauses_at(first)
    following = None if text.pauses_at(stop) else text.tokens[stop]
    return is_led or bool(following and following.is_capital and following.word not in text.say.relation)


@cache
def route_words(language: Language) -> RouteWords:
    return RouteWords(language)
