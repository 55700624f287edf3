"""Read a description against an area: its mentions, rival readings included, and its distances."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from rendezvous.geo import heading
from rendezvous.index.addresses import find_addresses
from rendezvous.index.gazetteer import Gazetteer
from rendezvous.link.mentions import Kind, Mention
from rendezvous.link.names import find_names, is_common
from rendezvous.link.unmatched import find_unmatched
from rendezvous.text import vocabulary as v
from rendezvous.text.quantities import Quantity, find_quantities
from rendezvous.text.tokens import Token, respelt, tokenize, word_at

MOST_LANDMARKS = 32
MOST_DIRECTIONS = 16
LONGEST_CATEGORY = 4
# Two streets named within this many tokens of each other may be meant as their intersection.
INTERSECTION_GAP = 7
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
    joined = [*_intersections(streets, gazetteer), *find_addresses(tokens, streets, measured, gazetteer)]
    points = [
        Mention(Kind.COORDINATES, index, index + 1, position=gazetteer.area.plane.position(token.point))
        for index, token in enumerate(tokens)
        if token.point
    ]
    landmarks = [*points, *found, *joined, *find_unmatched(tokens, found + joined + points, measured)]
    landmarks.sort(key=lambda mention: (mention.is_rival, mention.is_plain))
    directions = [
        Mention(Kind.DIRECTION, index, index + 1)
        for index, token in enumerate(tokens)
        # In "Main Street west of the park", a street called Main Street West must not take the direction.
        if token.key in v.DIRECTIONS and (index not in named or word_at(tokens, index + 1) == "of")
    ]
    mentions = landmarks[:MOST_LANDMARKS] + directions[:MOST_DIRECTIONS]
    return Reading(tokens, sorted(mentions, key=lambda mention: (mention.first, -mention.stop)), quantities)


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
