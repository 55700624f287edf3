"""Find the names that a recogniser has made into other words: "dwayne reed", "star bucks"."""

from __future__ import annotations

from collections.abc import Iterator

from rendezvous.index.gazetteer import Gazetteer
from rendezvous.link.mentions import NEARLY_WHOLE, Kind, Mention
from rendezvous.link.names import is_cued
from rendezvous.text.phrasing import Phrasing

LONGEST_RUN, FEWEST_LETTERS = 4, 5
# Several words that are this much of a name as they are spelt were heard rightly.
SPELT_PART = 0.4


def with_misheard(found: list[Mention], text: Phrasing, gazetteer: Gazetteer) -> list[Mention]:
    """`found` are the mentions of the words as spelt. Those within a misheard name give way to it."""
    if not text.is_spoken:
        return found
    heard: list[Mention] = []
    for mention in sorted(_runs(found, text, gazetteer), key=lambda one: -one.length):
        if not any(map(mention.overlaps, heard)):
            heard.append(mention)
    return [*(one for one in found if not any(map(one.is_within, heard))), *heard]


def _runs(found: list[Mention], text: Phrasing, gazetteer: Gazetteer) -> Iterator[Mention]:
    say, tokens = text.say, text.tokens
    sure = [
        one
        for one in found
        if one.fit >= (SPELT_PART if one.length > 1 else NEARLY_WHOLE) and not one.is_misspelt
    ]
    for first, token in enumerate(tokens):
        if token.word in say.function_word or not is_cued(text, first):
            continue
        for stop in range(first + 1, min(text.clause(first).stop, first + LONGEST_RUN) + 1):
            run = tokens[first:stop]
            letters = "".join(one.folded for one in run)
            is_known = any(
                one.first <= first and stop <= one.stop + (one.kind == Kind.STREET) for one in sure
            )
            is_cut = any(one.first < stop < one.stop for one in sure) or run[-1].word in say.function_word
            is_cut = is_cut or not say.street_type.isdisjoint(text.words[stop - 1 : stop + 1])
            is_word = len(run) == 1 and gazetteer.classes.is_common(token)
            if is_known or is_cut or is_word or len(letters) < FEWEST_LETTERS:
                continue
            if referents := gazetteer.sounding_like(letters):
                yield Mention(Kind.NAME, first, stop, referents, fit=NEARLY_WHOLE, is_misspelt=True)
