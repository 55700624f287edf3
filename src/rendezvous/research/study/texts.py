"""What people may type: the limits on a text, and the paper's rule of one street."""

from __future__ import annotations

import re
from collections.abc import Iterable

from rendezvous.errors import InputError
from rendezvous.geo import Point
from rendezvous.link.mentions import Kind
from rendezvous.locator import Locator
from rendezvous.research.study.rules import MOST_STREETS
from rendezvous.research.study.streets import streets_named

LONGEST_TEXT = 1000
FEWEST_WORDS = 5

# Control characters, and halves of characters, which cannot be stored.
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def tidied(text: str, what: str) -> str:
    """The text on one line, if it is not too long."""
    text = " ".join(_NOT_TEXT.sub(" ", text).split())
    if len(text) > LONGEST_TEXT:
        raise InputError(f"the {what} has {len(text):,} characters; the limit is {LONGEST_TEXT:,}")
    return text


def checked_description(text: str, start: Point, locator: Locator, offered: Iterable[str] = ()) -> str:
    """The description as it is stored, if it keeps the rules that a program can check.

    `offered` are the names of the writer's landmarks. A refusal quotes only the writer's own words, so it
    gives away no name from the map.
    """
    text = tidied(text, "description")
    if len(text.split()) < FEWEST_WORDS:
        raise InputError(f"the description is too short: write at least {FEWEST_WORDS} words")
    # Not an answer's evidence, which takes a street for the stop of the same name whenever that fits better.
    reading = locator.read(text, start)
    if reading.of_kind(Kind.COORDINATES):
        raise InputError("describe the place in words, without coordinates")
    streets = streets_named(reading, start, locator, offered)
    if len(streets) > MOST_STREETS:
        named = ", ".join(f"“{street}”" for street in streets)
        raise InputError(f"name at most one street; this names {named}")
    return text
