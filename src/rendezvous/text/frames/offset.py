"""A distance and a direction from something: "200 m north of X", "on A, 100 ft west of B"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rendezvous.text.concepts import Span
from rendezvous.text.frames.corner import Side, street_before
from rendezvous.text.phrasing import Phrasing
from rendezvous.text.quantities import Quantity

# How many tokens may part a distance from its direction.
DIRECTION_GAP = 8


@dataclass(frozen=True)
class Offset:
    quantity: Quantity | None
    """None if the text gives only a direction."""
    bearing_deg: float
    words: tuple[Span, ...]
    """The distance and the direction."""
    origin: Span
    street: Span | None = None
    """The street that it goes along, from where `origin` crosses that."""
    later: tuple[tuple[Quantity, float], ...] = ()
    """Further distances, each with its bearing."""


def find_offsets(text: Phrasing, sides: list[Side]) -> Iterator[Offset]:
    say, words = text.say, text.words
    yield from _in_legs(text)
    for index, token in enumerate(text.tokens):
        if token.bearing_deg is None or (token.key not in text.language.compass and token.number is None):
            continue
        first = say.bearing.before(words, index)
        while text.word(first - 1) in say.offset_padding or (
            text.word(first - 1) in say.function_word and first < index
        ):
            first -= 1
        stop = say.degrees.skip(words, index + 1)
        quantity = next((one for one in text.quantities if first <= one.stop <= index), None)
        if (after := say.origin_cue.after(words, stop)) > stop:
            if quantity:
                first = quantity.first - (text.word(quantity.first - 1) in say.offset_padding)
            own, origin = (Span(first, after),), text.slot_from(say.definite_article.after(words, after))
            yield Offset(quantity, token.bearing_deg, own, origin)
            later = [text.slot_from(cue.stop) for cue in say.on.find(words) if cue.first > after]
            for street in [*(street_before(text, first, sides) if first else ()), *later]:
                yield Offset(quantity, token.bearing_deg, own, origin, street)
        elif token.number is not None and len(text.quantities) == 1:
            # "700 m from X at a bearing of 120 degrees"
            (quantity,) = text.quantities
            after = say.definite_article.after(words, say.origin_cue.after(words, quantity.stop))
            if quantity.stop < after < first:
                spans = Span(quantity.first, after), Span(first, stop)
                yield Offset(quantity, token.bearing_deg, spans, Span(after, first))


def _in_legs(text: Phrasing) -> Iterator[Offset]:
    """ "From X, 200 m north and 50 east", or the same with "of X" at its end."""
    say, words, legs, stop = text.say, text.words, list[tuple[Quantity, float]](), 0
    for quantity in text.quantities:
        at = say.offset_padding.skip(words, quantity.stop)
        is_joined = not legs or say.leg_joiner.skip(words, stop) == quantity.first
        if not is_joined or text.word(at) not in text.language.compass:
            return
        legs.append((quantity, text.language.compass[words[at]]))
        stop = at + 1
    if not legs:
        return
    first = legs[0][0].first - (text.word(legs[0][0].first - 1) in say.leg_joiner)
    if (after := say.origin_cue.after(words, stop)) > stop:
        if len(legs) > 1:
            origin = text.slot_from(say.definite_article.after(words, after))
            yield Offset(*legs[0], (Span(first, after),), origin, later=tuple(legs[1:]))
    elif first and text.pauses_at(stop):
        clause = text.clause(first - 1).first
        begin = say.definite_article.after(words, say.origin_cue.after(words, clause))
        if begin < first and (clause == 0 or words[clause] in say.origin_cue):
            spans = Span(clause, begin), Span(first, stop)
            yield Offset(*legs[0], spans, Span(begin, first), later=tuple(legs[1:]))


def gap_between(one: Span | Quantity, other: Span | Quantity) -> int:
    return max(one.first - other.stop, other.first - one.stop)


def pair_legs(quantities: Sequence[Quantity], directions: Sequence[Span]) -> list[tuple[Quantity, int]]:
    """In prose: each distance that has a direction, with that direction's index."""
    if len(directions) == len(quantities) and all(
        gap_between(*leg) <= DIRECTION_GAP for leg in zip(quantities, directions, strict=True)
    ):
        return [(quantity, index) for index, quantity in enumerate(quantities)]
    legs: list[tuple[Quantity, int]] = []
    for quantity in quantities:
        # A direction more often follows its distance, and seldom serves two.
        costs = [
            (gap + (span.first < quantity.first) / 2 + 3 * any(index == used for _, used in legs), index)
            for index, span in enumerate(directions)
            if (gap := gap_between(span, quantity)) <= DIRECTION_GAP
        ]
        if costs:
            legs.append((quantity, min(costs)[1]))
    return legs


def is_heading(text: Phrasing, index: int) -> bool:
    """Whether a direction seems to be said of the start: "head north", "north of you"."""
    if text.word(index + 1) in text.say.origin_cue:
        return not text.say.follower.isdisjoint(text.words[index + 1 : index + 3])
    return not text.say.heading_cue.isdisjoint(text.words[max(index - 3, 0) : index])
