"""Which streets a description names, as the locator reads it.

A wrong guess would refuse a good text, so a doubtful phrase is left to followers and the reviewer.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from rendezvous.geo import Point
from rendezvous.link.mentions import Kind, Mention
from rendezvous.link.reading import Reading
from rendezvous.locator import Locator
from rendezvous.research.study.places import LISTS
from rendezvous.text.concepts import Span
from rendezvous.text.frames.corner import Corner, find_corners
from rendezvous.text.phrasing import Phrasing
from rendezvous.text.tokens import tokenize

# The share of a street's name that must be said if its type is not: alone, and beside one that it crosses.
LEAST_FIT, LEAST_CROSSING_FIT = 0.75, 0.5


def streets_named(reading: Reading, start: Point, locator: Locator, offered: Iterable[str]) -> list[str]:
    """The words in which each street is first named. `offered` are the names of the writer's landmarks."""
    text = reading.text
    landmarks = [span for name in offered for span in _uses_of(name, text)]

    def is_landmark(first: int, stop: int) -> bool:
        # A street may lend its name to a place, as in "the Oak Street station".
        is_placed = text.word(stop) in _place_words(text) and not text.pauses_at(stop)
        return is_placed or any(span.first <= first and stop <= span.stop for span in landmarks)

    spans = {
        span
        for corner in _corners(reading, start, locator)
        if not is_landmark(corner.one.first, corner.other.stop)
        for span in (corner.one, corner.other)
    }
    named: set[int] = set()
    for mention in (_without_direction(each, text) for each in reading.of_kind(Kind.STREET)):
        is_at_corner = any(map(mention.overlaps, spans))
        is_street = _is_surely_a_street(mention, reading) and not is_landmark(*mention.span)
        if mention.referents and (is_at_corner or is_street):
            rows = set(mention.referents.rows.tolist())
            if named.isdisjoint(rows) and not is_at_corner:
                spans.add(mention.span)
            named |= rows
    return list(dict.fromkeys(text.typed(*span) for span in sorted(spans)))


def _without_direction(mention: Mention, text: Phrasing) -> Mention:
    """A frame may take all of "west of the Marlowe" for a street's name."""
    first = mention.first
    if (
        mention.length > 2
        and text.tokens[first].bearing_deg is not None
        and text.word(first + 1) in text.say.of
    ):
        return replace(mention, first=first + 2)
    return mention


def _place_words(text: Phrasing) -> set[str]:
    return {category.words[0] for category in text.language.categories}


def _follows_corner(text: Phrasing, first: int) -> bool:
    first = text.say.definite_article.before(text.words, first)
    return text.word(text.say.of.before(text.words, first) - 1) in text.say.corner


def _uses_of(name: str, text: Phrasing) -> Iterator[Span]:
    """Where a text has a landmark's name, unless someone is "on" it or at its corner, as with a street."""
    keys = [token.key for token in tokenize(name, text.language)]
    for first in range(len(text.tokens)):
        is_name = [token.key for token in text.tokens[first : first + len(keys)]] == keys
        if is_name and text.word(first - 1) not in text.say.on and not _follows_corner(text, first):
            yield Span(first, first + len(keys))


def _corners(reading: Reading, start: Point, locator: Locator) -> Iterator[Corner]:
    """Those whose streets meet."""
    text = reading.text
    for frame in find_corners(text, reading.parse.sides):
        if not (frame.is_stated and frame.one.indices and frame.other.indices):
            continue
        corner = _linked(frame, text, reading, 0)
        if corner is None and not text.is_brief:
            # Frames are linked only in a brief text, so this one is read alone.
            alone = locator.read(text.typed(frame.one.first, frame.other.stop), start)
            corner = _linked(frame, text, alone, frame.one.first)
        if corner and (_follows_corner(text, corner.one.first) or not _is_ordinary(corner, text)):
            yield corner


def _linked(frame: Corner, text: Phrasing, reading: Reading, offset: int) -> Corner | None:
    """The frame with its slots cut down to their streets. `reading` begins at the text's token `offset`."""
    streets, intersections = (
        [Span(offset + each.first, offset + each.stop) for each in reading.of_kind(kind)]
        for kind in (Kind.STREET, Kind.INTERSECTION)
    )
    second = text.say.definite_article.after(text.words, text.say.of.after(text.words, frame.other.first))
    for first, stop in intersections:
        one, other = Span(first, frame.one.stop), Span(second, stop)
        # Any two streets that are named close together make an intersection, whatever lies between them.
        is_joined = all(
            side.indices and (side in streets or all(street[end] != side[end] for street in streets))
            for end, side in enumerate((one, other))
        )
        if is_joined and frame.one.first <= first and stop <= frame.other.stop:
            return Corner(one, other, is_stated=True)
    return None


def _is_ordinary(corner: Corner, text: Phrasing) -> bool:
    """As in "9/11", "a library and park" or "north of Oak Street and west of the bank"."""
    sides = [text.tokens[side.first : side.stop] for side in (corner.one, corner.other)]
    words = _place_words(text)
    return all(token.is_count for side in sides for token in side) or any(
        all(not token.is_capital and (token.bearing_deg is not None or token.word in words) for token in side)
        for side in sides
    )


def _is_surely_a_street(mention: Mention, reading: Reading) -> bool:
    text, say = reading.text, reading.text.say
    tokens, phrase = text.tokens[mention.first : mention.stop], text.typed(*mention.span)
    first, last = tokens[0], tokens[-1]
    has_article = any(word in LISTS["determiners"] for word in (text.word(mention.first - 1), first.word))
    is_numbered = phrase[0].isdigit()
    doubts = (
        mention.is_rival,
        mention.is_misspelt and not first.is_capital,
        last.word in _place_words(text) or last.word in LISTS["open_spaces"],
        # As in "the main street", "the 3rd door" or "take your second street".
        mention.is_plain and (has_article or (first.number is not None and not is_numbered)),
        all(token.is_count or token.bearing_deg is not None for token in tokens),
    )
    if any(doubts):
        return False
    if is_numbered or last.word in say.street_type:
        return True
    # Without its type, the name may be a hotel's, a person's, as in "Baker's", or an ordinary word.
    if has_article or phrase.endswith(("'s", "’s")):
        return False
    if any(map(mention.is_within, reading.of_kind(Kind.INTERSECTION))):
        return mention.fit >= LEAST_CROSSING_FIT
    return mention.fit >= LEAST_FIT and not mention.is_plain
