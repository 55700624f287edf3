"""What people may type: the limits on a text, and the paper's rule of one street."""

from __future__ import annotations

import re

from rendezvous.answer import Evidence
from rendezvous.errors import InputError
from rendezvous.geo import Point
from rendezvous.language.vocabulary import CATEGORIES, STREET_TYPES
from rendezvous.locator import Locator
from rendezvous.maps.words import fold
from rendezvous.study.rules import MOST_STREETS

LONGEST_TEXT = 1000
FEWEST_WORDS = 5

# Control characters, and halves of characters, which cannot be stored.
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_PLACE_WORDS = frozenset(category.words[0] for category in CATEGORIES)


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
    evidence = locator.locate(text, start=start).evidence
    if any(item.kind == "coordinates" for item in evidence):
        raise InputError("describe the place in words, without coordinates")

    streets = {fold(item.matched or item.phrase): item.phrase for item in evidence if _is_street(item, text)}
    for item in evidence:
        address = fold(item.matched or item.phrase)
        if item.kind == "address" and not any(street in address for street in streets):
            streets[re.sub(r"^\d+\w* ", "", address)] = item.phrase
    corners = [item.phrase for item in evidence if item.kind == "intersection"]
    if len(streets) + 2 * len(corners) > MOST_STREETS:
        named = ", ".join(f"“{phrase}”" for phrase in (*corners, *streets.values()))
        raise InputError(f"name at most one street; this names {named}")
    return text


def _is_street(item: Evidence, text: str) -> bool:
    """Whether a phrase is surely meant as a street. A wrong guess would refuse a good text."""
    last = fold(item.phrase).rpartition(" ")[2]
    if item.kind != "street" or last in _PLACE_WORDS - STREET_TYPES:
        return False
    if last in STREET_TYPES or fold(item.phrase) == fold(item.matched or ""):
        return True
    # Part of a street's name may be a person's, as in "Baker's", or a place's, as in "Baker square".
    following = re.match(r" (\w+)", text[item.span[1] :].lower())
    return not re.search("['’]s$", item.phrase) and not (following and following[1] in _PLACE_WORDS)
