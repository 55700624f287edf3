"""Read a description against an area: its mentions, rival readings included, and its distances."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from rendezvous.geo import heading
from rendezvous.language import vocabulary as v
from rendezvous.language.categories import CATEGORY_WORDS
from rendezvous.language.gazetteer import Gazetteer
from rendezvous.language.meaning import Meaning
from rendezvous.language.mentions import Kind, Mention
from rendezvous.language.names import find_names, is_common, is_cued
from rendezvous.language.quantities import Quantity, find_quantities
from rendezvous.language.tokens import Token, respelt, tokenize

MOST_LANDMARKS = 32
MOST_DIRECTIONS = 16
LONGEST_CATEGORY = 4
# Two streets named within this many tokens of each other may be meant as their intersection.
INTERSECTION_GAP = 7
# A house number that is not mapped is placed between mapped ones this close in number and in space.
NUMBER_REACH, NUMBER_REACH_M = 60, 400
# "Nr" and "n." have been spelt out as "near" and "north".
_NUMBER_SIGNS = ("no", "number", "near", "north")
_HEADINGS = {key: heading(bearing) for key, bearing in v.DIRECTIONS.items()}


@dataclass(frozen=True)
class Reading:
    tokens: list[Token]
    mentions: list[Mention]
    """In the order of the text."""
    quantities: list[Quantity]

    def direction(self, mention: Mention) -> complex:
        """The unit offset that a DIRECTION mention states."""
        return _HEADINGS[self.tokens[mention.first].key]

    @cached_property
    def headings(self) -> list[Mention]:
        """The directions that seem to be said of the start: "head north", "north of you"."""
        words = [token.word for token in self.tokens]

        def is_heading(mention: Mention) -> bool:
            before, after = (
                words[max(mention.first - 3, 0) : mention.first],
                words[mention.stop : mention.stop + 2],
            )
            if after[:1] in (["of"], ["from"]):
                return not v.FOLLOWER_WORDS.isdisjoint(after)
            return not v.HEADING_CUES.isdisjoint(before)

        return [mention for mention in self.of_kind(Kind.DIRECTION) if is_heading(mention)]

    def of_kind(self, *kinds: Kind) -> list[Mention]:
        return [mention for mention in self.mentions if mention.kind in kinds]

    def span(self, mention: Mention) -> tuple[int, int]:
        """Where a mention is in the text, in characters."""
        return self.tokens[mention.first].start, self.tokens[mention.stop - 1].end


def read(text: str, gazetteer: Gazetteer) -> Reading:
    typed = tokenize(text)
    tokens = [
        token
        if token.word in v.ENGLISH
        else _corrected(token, typed[index - 1].number is not None, gazetteer)
        for index, token in enumerate(typed)
    ]
    quantities = find_quantities(tokens)
    measured = {index for quantity in quantities for index in range(quantity.first, quantity.stop)}
    # Names see the words as typed: a word that looks like a misspelt keyword may be a misspelt name.
    found = _settle([*find_names(typed, gazetteer, measured), *_categories(tokens, gazetteer)], tokens)
    named = {
        index
        for mention in found
        if not mention.is_rival and mention.kind != Kind.CATEGORY
        for index in range(mention.first, mention.stop)
    }
    streets = [mention for mention in found if mention.kind == Kind.STREET]
    joined = [*_intersections(streets, gazetteer), *_addresses(tokens, streets, measured, gazetteer)]
    points = [
        Mention(Kind.COORDINATES, index, index + 1, position=gazetteer.area.plane.position(token.point))
        for index, token in enumerate(tokens)
        if token.point
    ]
    landmarks = [*points, *found, *joined, *_unmatched(tokens, found + joined + points, measured)]
    landmarks.sort(key=lambda mention: (mention.is_rival, mention.is_plain))
    directions = [
        Mention(Kind.DIRECTION, index, index + 1)
        for index, token in enumerate(tokens)
        # In "Main Street west of the park", a street called Main Street West must not take the direction.
        if token.key in v.DIRECTIONS and (index not in named or _word(tokens, index + 1) == "of")
    ]
    mentions = landmarks[:MOST_LANDMARKS] + directions[:MOST_DIRECTIONS]
    return Reading(tokens, sorted(mentions, key=lambda mention: (mention.first, -mention.stop)), quantities)


def _word(tokens: Sequence[Token], index: int) -> str:
    return tokens[index].word if 0 <= index < len(tokens) else ""


def _corrected(token: Token, follows_number: bool, gazetteer: Gazetteer) -> Token:
    """The token, or the keyword that it is a typo of."""
    if is_common(token) or token.point or len(token.word) < 4:
        return token
    if gazetteer.names.count(token.key) > (0 if token.is_capital else 2):
        return token
    options = [key for key in gazetteer.corrections(token.word) if key != token.key]
    units = [key for key in options if follows_number and (key in v.METRES or key == "block")]
    best = next(iter(units or options), "")
    return respelt(token, best) if gazetteer.is_keyword(best) else token


def _categories(tokens: Sequence[Token], gazetteer: Gazetteer) -> Iterator[Mention]:
    categories = gazetteer.categories
    for first in [index for index, token in enumerate(tokens) if token.key in categories.phrase_starts]:
        keys: tuple[str, ...] = ()
        for token in tokens[first : first + LONGEST_CATEGORY]:
            if keys and token.follows_pause:
                break
            keys += (token.key,)
            if entry := categories.phrases.get(keys):
                yield Mention(Kind.CATEGORY, first, first + len(keys), categories.meaning(*entry))


def _strength(mention: Mention, tokens: Sequence[Token]) -> float:
    if mention.kind == Kind.CATEGORY:
        return mention.length + 0.05
    length = mention.length - (tokens[mention.first].key == "the")
    if mention.kind == Kind.STREET:
        return length * (0.5 + mention.fit / 2) + 0.1 * (not mention.is_plain)
    return length * (0.5 + mention.fit / 2) + (-0.1 if mention.is_plain else 0.07 * (length > 1))


def _settle(found: list[Mention], tokens: Sequence[Token]) -> list[Mention]:
    """Choose the likeliest reading of each run of tokens, and keep the rivals that could add something."""
    kept: list[Mention] = []
    claims: dict[int, list[Mention]] = {}
    for mention in sorted(found, key=lambda mention: _strength(mention, tokens), reverse=True):
        others = [other for index in range(mention.first, mention.stop) for other in claims.get(index, ())]
        if others and any(_is_redundant(mention, other) for other in others):
            continue
        if others and any(not other.is_rival for other in others):
            mention.is_rival = True
        kept.append(mention)
        for index in range(mention.first, mention.stop):
            claims.setdefault(index, []).append(mention)
    return kept


def _is_redundant(mention: Mention, stronger: Mention) -> bool:
    if not mention.is_within(stronger):
        return False
    if stronger.kind == Kind.STREET:
        is_sure = stronger.length > 1 and stronger.fit > 0.7
        return (is_sure and mention.length < stronger.length) or (
            mention.kind == Kind.NAME and mention.fit < 0.8
        )
    if stronger.kind == Kind.CATEGORY:
        # "Thai restaurant" keeps "restaurant", for a map that does not know the cuisine.
        is_head = mention.stop == stronger.stop and mention.meaning is not stronger.meaning
        is_wider = mention.meaning and stronger.meaning and mention.meaning.group == stronger.meaning.group
        return not (is_head and is_wider) if mention.kind == Kind.CATEGORY else mention.fit < 0.9
    if mention.kind == Kind.CATEGORY:
        return mention.stop != stronger.stop and not stronger.is_plain
    if mention.kind == Kind.STREET:
        return mention.length < stronger.length and mention.fit < 0.8
    return mention.fit < 0.9 or mention.is_plain or (mention.first != stronger.first and stronger.fit > 0.85)


def _intersections(streets: list[Mention], gazetteer: Gazetteer) -> Iterator[Mention]:
    in_order = sorted(streets, key=lambda mention: mention.first)[:MOST_LANDMARKS]
    for one, other in combinations(in_order, 2):
        if 0 <= other.first - one.stop <= INTERSECTION_GAP and one.meaning and other.meaning:
            meaning = gazetteer.crossings(one.meaning, other.meaning)
            if len(meaning.rows):
                yield Mention(
                    Kind.INTERSECTION, one.first, other.stop, meaning, fit=float(meaning.quality.max())
                )


def _addresses(
    tokens: Sequence[Token], streets: list[Mention], measured: set[int], gazetteer: Gazetteer
) -> Iterator[Mention]:
    for street in streets:
        before = street.first - 1 - (_word(tokens, street.first - 1) in ("a", "b", "c", "bis"))
        after = street.stop + (_word(tokens, street.stop) in _NUMBER_SIGNS)
        for index in (before, after):
            if not 0 <= index < len(tokens) or index in measured or street.meaning is None:
                continue
            number = tokens[index].number
            if number and not tokens[index].is_ordinal and tokens[max(index, street.first)].gap != ".":
                span = min(index, street.first), max(index + 1, street.stop)
                if mention := _address(int(number), street.meaning, span, gazetteer):
                    yield mention
                    break


def _address(number: int, street: Meaning, span: tuple[int, int], gazetteer: Gazetteer) -> Mention | None:
    houses = [
        (other, row, quality)
        for street_row, quality in street.items()
        for other, row in gazetteer.house_numbers(street_row)
    ]
    if exact := {row: quality for other, row, quality in houses if other == number}:
        return Mention(Kind.ADDRESS, *span, Meaning.from_qualities(exact))
    same_side = [(other, row) for other, row, _ in houses if other % 2 == number % 2]
    lower = max((house for house in same_side if number - NUMBER_REACH <= house[0] < number), default=None)
    higher = min((house for house in same_side if number < house[0] <= number + NUMBER_REACH), default=None)
    at = gazetteer.area.at
    if lower and higher and np.abs(at[lower[1]] - at[higher[1]]) < NUMBER_REACH_M:
        share = (number - lower[0]) / (higher[0] - lower[0])
        position = complex(at[lower[1]] + share * (at[higher[1]] - at[lower[1]]))
        return Mention(Kind.ADDRESS, *span, position=position, fit=0.7)
    gap, row = min(((abs(other - number), row) for other, row, _ in houses), default=(NUMBER_REACH, 0))
    return Mention(Kind.ADDRESS, *span, position=complex(at[row]), fit=0.4) if gap <= 10 else None


def _unmatched(tokens: Sequence[Token], found: list[Mention], measured: set[int]) -> Iterator[Mention]:
    """Runs that look like names, by their spelling or the word after them, and match nothing."""
    claimed = measured | {index for mention in found for index in range(mention.first, mention.stop)}
    in_street = {
        i for mention in found if mention.kind == Kind.STREET for i in range(mention.first, mention.stop)
    }

    def is_street_type(index: int) -> bool:
        return (
            _word(tokens, index) in v.STREET_TYPES
            and not tokens[index].follows_pause
            and index not in in_street
        )

    def is_name_like(index: int) -> bool:
        token = tokens[index]
        if len(token.word) < 3:
            return False
        before_type = token.word not in v.STREET_ADJECTIVES and (
            is_street_type(index + 1) and is_cued(tokens, index) and _word(tokens, index - 1) != "the"
        )
        return token.is_capital or not is_common(token) or before_type

    like = [
        index
        for index, token in enumerate(tokens)
        if token.key not in v.ORDINARY_WORDS and index not in claimed and is_name_like(index)
    ]
    stop, is_like = 0, set(like)
    for first in like:
        if first >= stop:
            stop = first + 1
            while stop in is_like and not tokens[stop].follows_pause:
                stop += 1
            is_street = is_street_type(stop) or is_street_type(first - 1)
            has_type = (
                stop < len(tokens) and tokens[stop].key in CATEGORY_WORDS and not tokens[stop].follows_pause
            )
            lead = first - 1 - (_word(tokens, first - 1) == "the")
            is_landmark = has_type or _word(tokens, lead) in v.LANDMARK_CUES
            span = first - is_street_type(first - 1), stop + is_street_type(stop)
            yield Mention(Kind.UNMATCHED, *span, fit=1.0 if is_street else 0.7 if is_landmark else 0.3)
