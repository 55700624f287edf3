"""A spot on a long road: "I-87 exit 14", "the Elm Street exit", "a mile before exit 9", "halfway across"."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from rendezvous.text.concepts import Span
from rendezvous.text.frames.corner import Side
from rendezvous.text.phrasing import Phrasing

# "Just past" something is about this far.
JUST_M = 60


@dataclass(frozen=True)
class RoadPoint:
    """An exit or a crossing of a road, or a point some way before it or past it."""

    span: Span
    """Its own words, which come next to the slots."""
    road: Span | None = None
    number: str = ""
    """Of an exit: folded, with no spaces, "14a"."""
    cross: Span | None = None
    """The slot of the street that crosses, or that the exit is named for."""
    is_exit: bool = True
    metres: float = 0
    """How far past it, in the direction of travel. It is negative before it."""
    bearing_deg: float | None = None
    """The direction of travel."""


@dataclass(frozen=True)
class SpanPoint:
    """The middle or an end of a bridge or a tunnel."""

    cue: Span
    structure: int
    """The token that says what it is, which ends its name."""
    is_middle: bool


def find_road_points(text: Phrasing, sides: list[Side]) -> Iterator[RoadPoint]:
    say, words = text.say, text.words
    travel = [side.span for side in sides if _is_travel(text, side)]
    bearing_deg = text.tokens[travel[0].first].bearing_deg if travel else None
    for point in _targets(text):
        point = replace(point, bearing_deg=bearing_deg)
        first, stop = min(point.span.first, point.cross.first if point.cross else len(words)), point.span.stop
        if point.is_exit:
            yield point
        if not point.cross or point.cross.first < point.span.first:
            after = say.definite_article.after(
                words, say.of.after(words, say.loose_joiner.after(words, stop))
            )
            yield replace(point, span=Span(point.span.first, after), road=text.slot_from(after))
        # Only the map can tell where the name of an exit begins, so the road may end anywhere before that.
        named = point.cross.indices if point.cross and point.cross.first < point.span.first else [first]
        for end in dict.fromkeys(_road_stop(text, at, travel) for at in named):
            if end and (travel or point.is_exit or abs(point.metres) != JUST_M):
                yield replace(point, road=text.slot_until(end))


def _is_travel(text: Phrasing, side: Side) -> bool:
    return side.bearing_deg is None and text.tokens[side.span.first].bearing_deg is not None


def _road_stop(text: Phrasing, stop: int, travel: list[Span]) -> int:
    say, passed = text.say, {index for span in travel for index in span.indices}
    while stop and (
        stop - 1 in passed
        or any(text.words[stop - 1] in one for one in (say.road_padding, say.function_word))
    ):
        stop -= 1
    return stop


def _targets(text: Phrasing) -> Iterator[RoadPoint]:
    say, words, tokens = text.say, text.words, text.tokens
    exits = []
    for first, at in say.exit.find(words):
        if at < len(tokens) and tokens[at].is_count:
            has_letter = at + 1 < len(tokens) and len(tokens[at + 1].folded) == 1
            has_letter = has_letter and (
                tokens[at + 1].start == tokens[at].end or words[at + 1] in say.exit_letter
            )
            number = tokens[at].key + (tokens[at + 1].folded if has_letter else "")
            exits.append(RoadPoint(Span(first, at + 1 + has_letter), number=number))
    for first, stop in say.named_exit.find(words):
        if stop - first > 1:
            exits.append(RoadPoint(Span(first, stop), cross=text.slot_from(stop)))
        elif not text.pauses_at(first) and not (stop < len(tokens) and tokens[stop].is_count):
            exits.append(RoadPoint(Span(first, stop), cross=text.slot_until(first)))
    yield from exits
    for sign, concept in ((-1, say.short_of), (1, say.beyond)):
        for first, stop in concept.find(words):
            quantity = next((one for one in text.quantities if one.stop == first and one.metres), None)
            if quantity and quantity.is_rough:
                continue
            first, metres = (quantity.first, quantity.metres) if quantity else (first, JUST_M)
            stop = say.definite_article.after(words, stop)
            for one in exits:
                if one.span.first == stop:
                    yield replace(one, span=Span(first, one.span.stop), metres=sign * metres)
            slot = text.slot_from(stop)
            ends = [one.span.first for one in exits if one.cross and stop < one.span.first < slot.stop]
            yield RoadPoint(Span(first, stop), cross=slot, is_exit=bool(ends), metres=sign * metres)


def find_span_points(text: Phrasing, _: list[Side]) -> Iterator[SpanPoint]:
    say = text.say
    for is_middle, concept in ((True, say.midspan), (False, say.span_end)):
        for cue in concept.find(text.words):
            yield from (SpanPoint(cue, one.first, is_middle) for one in say.structure.find(text.words))
