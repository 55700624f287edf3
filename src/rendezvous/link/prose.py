"""The mentions of loose prose: kinds of place, rival readings of the same words, and streets that cross."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from rendezvous.index.gazetteer import Gazetteer
from rendezvous.link.mentions import Kind, Mention
from rendezvous.text.concepts import Span
from rendezvous.text.phrasing import Phrasing
from rendezvous.text.tokens import respelt

MOST_LANDMARKS = 32
LONGEST_CATEGORY = 4
# Two streets named within this many tokens of each other may be meant as their intersection.
INTERSECTION_GAP = 7


def corrected(text: Phrasing, gazetteer: Gazetteer) -> Phrasing:
    """The text with its typos of keywords mended. Only the map can tell those from names."""
    tokens, classes = text.tokens, gazetteer.classes
    for index, token in enumerate(text.tokens):
        if (
            token.word in text.language.common_words
            or len(token.word) < 4
            or token.point
            or classes.is_common(token)
        ):
            continue
        if gazetteer.names.count(token.key) <= (0 if token.is_capital else 2):
            best = next((key for key in gazetteer.corrections(token.word) if key != token.key), "")
            if best in classes.keywords:
                tokens = [*tokens[:index], respelt(token, best, text.language), *tokens[index + 1 :]]
    return (
        text
        if tokens is text.tokens
        else replace(text, tokens=tokens, words=[token.word for token in tokens])
    )


def find_categories(text: Phrasing, gazetteer: Gazetteer) -> Iterator[Mention]:
    categories, tokens = gazetteer.categories, text.tokens
    for first in [index for index, token in enumerate(tokens) if token.key in categories.phrase_starts]:
        keys: tuple[str, ...] = ()
        is_public = not text.say.public.isdisjoint(text.words[max(first - 2, 0) : first + 1])
        for token in tokens[first : first + LONGEST_CATEGORY]:
            if keys and token.follows_pause:
                break
            keys += (token.key,)
            if entry := categories.phrases.get(keys):
                if len(senses := tokens[first].senses) > 1 and keys in senses:
                    # "Banco" is a bank and a bench.
                    tags = tuple(tag for sense in senses for tag in categories.phrases[sense][0])
                    entry = (tags, *entry[1:])
                yield Mention(
                    Kind.CATEGORY, first, first + len(keys), categories.referents(*entry, is_public)
                )


def add_branches(found: list[Mention], gazetteer: Gazetteer) -> None:
    """Let "Harlow Bank" mean the banks that are mapped as plain "Harlow" too."""
    kinds = {one.stop: one for one in found if one.kind == Kind.CATEGORY and one.length == 1}
    names = {one.span: one for one in found if one.kind == Kind.NAME and one.is_whole_name}
    for (first, stop), name in names.items():
        kind, brand = kinds.get(stop), names.get(Span(first, stop - 1))
        if kind and brand and kind.referents and brand.referents and name.referents:
            name.referents = gazetteer.with_branches(name.referents, brand.referents, kind.referents)


def _strength(mention: Mention, text: Phrasing) -> float:
    if mention.kind == Kind.CATEGORY:
        return mention.length + 0.05
    length = mention.length - (text.words[mention.first] in text.say.definite_article)
    if mention.kind == Kind.STREET:
        return length * (0.5 + mention.fit / 2) + 0.1 * (not mention.is_plain)
    return length * (0.5 + mention.fit / 2) + (-0.1 if mention.is_plain else 0.07 * (length > 1))


def settle(found: list[Mention], text: Phrasing) -> list[Mention]:
    """Choose the likeliest reading of each run of tokens, and keep the rivals that could add something."""
    kept: list[Mention] = []
    claims: dict[int, list[Mention]] = {}
    for mention in sorted(found, key=lambda mention: _strength(mention, text), reverse=True):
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
        is_head = mention.stop == stronger.stop and mention.referents is not stronger.referents
        is_wider = (
            mention.referents and stronger.referents and mention.referents.group == stronger.referents.group
        )
        return not (is_head and is_wider) if mention.kind == Kind.CATEGORY else mention.fit < 0.9
    if mention.kind == Kind.CATEGORY:
        return mention.stop != stronger.stop and not stronger.is_plain
    if mention.kind == Kind.STREET:
        return mention.length < stronger.length and mention.fit < 0.8
    return mention.fit < 0.9 or mention.is_plain or (mention.first != stronger.first and stronger.fit > 0.85)


def find_intersections(streets: list[Mention], gazetteer: Gazetteer) -> Iterator[Mention]:
    in_order = sorted(streets, key=lambda mention: mention.first)[:MOST_LANDMARKS]
    for one, other in combinations(in_order, 2):
        if 0 <= other.first - one.stop <= INTERSECTION_GAP and one.referents and other.referents:
            referents = gazetteer.crossings(one.referents, other.referents)
            if len(referents.rows):
                yield Mention(
                    Kind.INTERSECTION, one.first, other.stop, referents, fit=float(referents.quality.max())
                )
