"""Find runs of tokens that look like names, by their spelling or the word after them, and match nothing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rendezvous.index.categories import CATEGORY_WORDS
from rendezvous.link.mentions import Kind, Mention
from rendezvous.link.names import is_common, is_cued
from rendezvous.text import vocabulary as v
from rendezvous.text.tokens import Token, word_at


def find_unmatched(tokens: Sequence[Token], found: list[Mention], measured: set[int]) -> Iterator[Mention]:
    claimed = measured | {index for mention in found for index in range(mention.first, mention.stop)}
    in_street = {
        i for mention in found if mention.kind == Kind.STREET for i in range(mention.first, mention.stop)
    }

    def is_street_type(index: int) -> bool:
        return (
            word_at(tokens, index) in v.STREET_TYPES
            and not tokens[index].follows_pause
            and index not in in_street
        )

    def is_name_like(index: int) -> bool:
        token = tokens[index]
        if len(token.word) < 3:
            return False
        before_type = token.word not in v.STREET_ADJECTIVES and (
            is_street_type(index + 1) and is_cued(tokens, index) and word_at(tokens, index - 1) != "the"
        )
        return token.is_capital or not is_common(token) or before_type

    like = [
        index
        for index, token in enumerate(tokens)
        if token.key not in v.ORDINARY_WORDS and index not in claimed and is_name_like(index)
    ]
    for first, stop in _unbroken_runs(like, tokens):
        is_street = is_street_type(stop) or is_street_type(first - 1)
        has_type = stop < len(tokens) and (
            tokens[stop].key in CATEGORY_WORDS and not tokens[stop].follows_pause
        )
        lead = first - 1 - (word_at(tokens, first - 1) == "the")
        is_landmark = has_type or word_at(tokens, lead) in v.LANDMARK_CUES
        span = first - is_street_type(first - 1), stop + is_street_type(stop)
        yield Mention(Kind.UNMATCHED, *span, fit=1.0 if is_street else 0.7 if is_landmark else 0.3)


def _unbroken_runs(indices: list[int], tokens: Sequence[Token]) -> list[list[int]]:
    """The first and the stop of each run of these tokens that has no pause in it."""
    runs: list[list[int]] = []
    for index in indices:
        if runs and runs[-1][1] == index and not tokens[index].follows_pause:
            runs[-1][1] += 1
        else:
            runs.append([index, index + 1])
    return runs
