"""What tells the goal from others of its kind: "before the library", "on your left", "by three benches"."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal

from rendezvous.text.concepts import Concept, Span
from rendezvous.text.language import Language, read_data
from rendezvous.text.phrasing import Phrasing

Relation = Literal[
    "before", "after", "left", "right", "rank", "count", "narrow", "square", "triangular", "round"
]
SHAPES: tuple[Relation, ...] = ("narrow", "square", "triangular", "round")
# A longer text has much else to go by, and is left to the network.
LONGEST_TEXT = 34
MOST_COUNTED, LONGEST_GAP = 12, 6


@dataclass(frozen=True)
class Setting:
    relation: Relation
    slot: Span
    """The tokens at which the name of its landmark may begin."""
    number: int = 0
    origin: int | None = None
    """Of a rank: the token after "from"."""
    is_of_block: bool = False


@cache
def _words(language: Language) -> dict[str, Concept]:
    table = {
        name: [[language.full_words.get(word, word) for word in phrase.split()] for phrase in phrases]
        for name, phrases in read_data(language.code, "setting_words.toml").items()
    }
    return {name: Concept(phrases) for name, phrases in table.items()}


@cache
def _cues(language: Language) -> frozenset[str]:
    """The last words of the phrases. Most texts have none."""
    return frozenset(phrase[-1] for concept in _words(language).values() for phrase in concept.phrases)


def find_settings(text: Phrasing) -> list[Setting]:
    if not 2 < len(text.tokens) <= LONGEST_TEXT:
        return []
    say = _words(text.language)
    if _cues(text.language).isdisjoint(text.words):
        return list(_numbers(text, say))
    return [*_orders(text, say), *_sides(text, say), *_numbers(text, say), *_shapes(text, say)]


def _sentence(text: Phrasing, index: int) -> Span:
    starts = [at for at, token in enumerate(text.tokens) if token.gap == "."]
    return Span(
        max(at for at in starts if at <= index), min([at for at in starts if at > index] + [len(text.tokens)])
    )


def _has_direction(text: Phrasing, span: Span) -> bool:
    return any(token.bearing_deg is not None for token in text.tokens[slice(*span)])


def _orders(text: Phrasing, say: dict[str, Concept]) -> Iterator[Setting]:
    verdicts: tuple[tuple[Relation, str], ...] = (("before", "too_far"), ("after", "not_yet"))
    spoken: set[int] = set()
    for relation, verdict in verdicts:
        for cue in say[verdict].find(text.words):
            sentence = _sentence(text, cue.first)
            condition = next((at for at in sentence.indices if text.words[at] in say["condition"]), None)
            if cue.first not in spoken and (condition is not None or verdict == "too_far"):
                spoken.update(sentence.indices)
                yield Setting(
                    relation, Span(sentence.first if condition is None else condition, sentence.stop)
                )
    for relation, _ in verdicts:
        for cue in say[relation].find(text.words):
            if (
                cue.first not in spoken
                and cue.first - 1 not in text.measured
                and not text.pauses_at(cue.stop)
            ):
                spoken.update(cue.indices)
                # "Head west past the bank" only passes it on the way.
                if (
                    _has_direction(text, Span(text.clause(cue.first).first, cue.first))
                    and relation == "after"
                ):
                    continue
                yield Setting(
                    relation, Span(cue.stop, min(text.clause(cue.stop).stop, cue.stop + LONGEST_GAP))
                )


def _sides(text: Phrasing, say: dict[str, Concept]) -> Iterator[Setting]:
    sides: tuple[Relation, ...] = ("left", "right")
    for side in sides:
        if (cue := next(say[side].find(text.words), None)) and text.word(cue.stop) not in text.say.of:
            yield Setting(side, Span(_sentence(text, cue.first).first, cue.first))


def _numbers(text: Phrasing, say: dict[str, Concept]) -> Iterator[Setting]:
    numbered = [(at + 1, one.number, one.is_ordinal) for at, one in enumerate(text.tokens) if one.number]
    numbered += [(cue.stop, 1, False) for cue in say["single"].find(text.words)]
    for noun, number, is_ordinal in numbered:
        if number > MOST_COUNTED or number % 1 or text.pauses_at(noun) or noun in text.measured:
            continue
        clause, slot = text.clause(noun), Span(noun, noun + 1)
        if not is_ordinal:
            # "The one cafe" counts nothing, and "2 Park Place" is an address.
            if text.word(noun - 2) not in text.say.definite_article and not text.tokens[noun].is_capital:
                sentence = _sentence(text, noun)
                # "Two banks are south of me" need not be beside.
                if _has_direction(text, sentence):
                    continue
                words = text.words[slice(*sentence)]
                yield Setting("count", slot, int(number), is_of_block=not text.say.block.isdisjoint(words))
        elif text.word(noun - 2) in text.say.definite_article:
            stops = (
                say["origin"].after(text.words, at) for at in range(noun + 1, min(noun + 4, clause.stop))
            )
            origin = next((stop for at, stop in enumerate(stops, noun + 1) if stop > at), None)
            yield Setting("rank", slot, int(number), origin)


def _shapes(text: Phrasing, say: dict[str, Concept]) -> Iterator[Setting]:
    for shape in SHAPES:
        for cue in say[shape].find(text.words):
            if not (
                text.pauses_at(cue.stop) or text.tokens[cue.first].is_capital or cue.stop in text.measured
            ):
                is_block = text.words[cue.stop] in text.say.block
                # "Union square park" has no shape in it.
                if shape != "square" or text.word(cue.first - 1) in text.say.function_word:
                    yield Setting(shape, Span(cue.stop, cue.stop + 1), is_of_block=is_block)
