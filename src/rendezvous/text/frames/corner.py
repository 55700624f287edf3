"""Two streets that meet, and a stretch of one street between two others."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from rendezvous.text.concepts import Span
from rendezvous.text.phrasing import Phrasing


@dataclass(frozen=True)
class Corner:
    one: Span
    other: Span
    is_stated: bool
    """Whether the text says that they meet. A comma or "near" only suggests it."""


@dataclass(frozen=True)
class Segment:
    """On `street`, between two others. `street` comes before them or after them."""

    street: Span
    one: Span
    """The whole of the first end's name."""
    other: Span


@dataclass(frozen=True)
class Side:
    """A side of a street, a corner of a crossing, or a direction of travel."""

    span: Span
    bearing_deg: float | None
    """None where the words do not move the point: "northbound", "mid-block"."""


def find_sides(text: Phrasing) -> Iterator[Side]:
    say = text.say
    yield from (Side(span, None) for span in say.mid_block.find(text.words))
    for index, token in enumerate(text.tokens):
        if token.key not in text.language.compass:
            continue
        stop = max(say.side.after(text.words, index + 1), say.corner.after(text.words, index + 1))
        is_diagonal = (token.bearing_deg or 0) % 90 and text.word(index + 1) not in say.origin_cue
        if stop > index + 1 or is_diagonal:
            yield Side(Span(index, say.of.after(text.words, stop)), token.bearing_deg)
        elif token.word != token.key:
            yield Side(Span(index, stop), None)


def street_before(text: Phrasing, stop: int, sides: list[Side]) -> Iterator[Span]:
    """The slots of a street that is named last before `stop`, perhaps with a side after it."""
    yield text.slot_until(stop)
    for side in sides:
        if side.span.stop == stop:
            first = text.say.definite_article.before(text.words, side.span.first)
            yield text.slot_until(text.say.on.before(text.words, first))


def find_corners(text: Phrasing, sides: list[Side]) -> Iterator[Corner]:
    say, words = text.say, text.words
    for index, token in enumerate(text.tokens[1:], 1):
        joined, loosely = say.corner_joiner.after(words, index), say.loose_joiner.after(words, index)
        stops = [max(joined, loosely)] if max(joined, loosely) > index else []
        if token.gap in ",/-" or (not stops and token.gap == " " and words[index - 1] in say.street_type):
            stops.append(index)
        for stop in stops:
            if stop < len(words):
                is_stated = stop == joined > index or token.gap == "/"
                other = text.slot_from(stop)
                yield from (Corner(one, other, is_stated) for one in street_before(text, index, sides))


def find_segments(text: Phrasing, sides: list[Side]) -> Iterator[Segment]:
    say, words, tokens = text.say, text.words, text.tokens
    for index, token in enumerate(tokens):
        first = say.between.after(words, index)
        if first >= len(tokens) or (first == index and token.gap != ","):
            continue
        for joint in range(first + 1, min(text.slot_from(first).stop + 1, len(tokens))):
            stop = say.stretch_joiner.after(words, joint)
            if stop == joint and tokens[joint].gap not in "/-":
                continue
            # "Entre a Adams e a Baker"
            begin = min(say.definite_article.after(words, first), joint - 1) if first > index else first
            one, other = Span(begin, joint), text.slot_from(say.definite_article.after(words, stop))
            if index:
                yield from (Segment(street, one, other) for street in street_before(text, index, sides))
            if first > index:
                later = (cue.stop for cue in say.on.find(words) if stop < cue.first <= other.stop)
                yield from (Segment(text.slot_from(street), one, other) for street in later)
