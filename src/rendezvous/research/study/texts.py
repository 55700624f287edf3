"""What people may type: the limits on a text, and the paper's rule of one street."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rendezvous.errors import InputError
from rendezvous.geo import Point
from rendezvous.link.mentions import Kind, Mention
from rendezvous.link.reading import Reading
from rendezvous.locator import Locator
from rendezvous.research.study.rules import MOST_STREETS
from rendezvous.text.language import load_language

LONGEST_TEXT = 1000
FEWEST_WORDS = 5

# Control characters, and halves of characters, which cannot be stored.
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_PLACE_WORDS = frozenset(category.words[0] for category in load_language().categories)
_ARTICLES = ("the", "a", "this", "that")
# The share of a street's name that must be said, if its type is not.
_LEAST_FIT = 0.75


def tidied(text: str, what: str) -> str:
    """The text on one line, if it is not too long."""
    text = " ".join(_NOT_TEXT.sub(" ", text).split())
    if len(text) > LONGEST_TEXT:
        raise InputError(f"the {what} has {len(text):,} characters; the limit is {LONGEST_TEXT:,}")
    return text


def checked_description(text: str, start: Point, locator: Locator) -> str:
    """The description as it is stored, if it keeps the rules that a program can check.

    A refusal quotes only the writer's own words, so it gives away no name from the map.
    """
    text = tidied(text, "description")
    if len(text.split()) < FEWEST_WORDS:
        raise InputError(f"the description is too short: write at least {FEWEST_WORDS} words")
    # Not an answer's evidence, which takes a street for the stop of the same name whenever that fits better.
    reading = locator.read(text, start)
    if reading.of_kind(Kind.COORDINATES):
        raise InputError("describe the place in words, without coordinates")
    streets = list(_streets(reading, text))
    if len(streets) > MOST_STREETS:
        named = ", ".join(f"“{street}”" for street in streets)
        raise InputError(f"name at most one street; this names {named}")
    return text


def _streets(reading: Reading, text: str) -> Iterator[str]:
    """The words in which each street is first named."""
    named: set[int] = set()
    for mention in reading.of_kind(Kind.STREET):
        if mention.referents and _is_surely_a_street(mention, reading, text):
            rows = set(mention.referents.rows.tolist())
            if named.isdisjoint(rows):
                yield text[slice(*reading.text.characters(*mention.span))]
            named |= rows


def _is_surely_a_street(mention: Mention, reading: Reading, text: str) -> bool:
    """A wrong guess would refuse a good text, so a doubtful one is left to followers and the reviewer."""
    tokens, phrase = reading.text.tokens, text[slice(*reading.text.characters(*mention.span))]
    first, last = tokens[mention.first], tokens[mention.stop - 1]
    ending = tokens[mention.stop - 1 : mention.stop + 1]
    opening = tokens[max(mention.first - 1, 0) : mention.first + 1]
    has_article, is_numbered = any(token.word in _ARTICLES for token in opening), phrase[0].isdigit()
    doubts = (
        mention.is_rival,
        mention.is_misspelt and not first.is_capital,
        # It lends its name to a place, as in "Baker square" or "the Oak Street station".
        any(token.word in _PLACE_WORDS and not token.follows_pause for token in ending),
        # As in "the main street", "the 3rd door" or "take your second street".
        mention.is_plain and (has_article or (first.number is not None and not is_numbered)),
    )
    if any(doubts):
        return False
    if is_numbered or last.word in load_language().concepts.street_type:
        return True
    # Without its type, the name may be a hotel's, a person's, as in "Baker's", or an ordinary word.
    if has_article or re.search("['’]s$", phrase):
        return False
    is_at_corner = any(map(mention.is_within, reading.of_kind(Kind.INTERSECTION)))
    return is_at_corner or (mention.fit >= _LEAST_FIT and not mention.is_plain)
