"""Find runs of tokens that look like names, by their spelling or the word after them, and match nothing."""

from __future__ import annotations

from collections.abc import Iterator, Set

from rendezvous.link.mentions import Kind, Mention
from rendezvous.link.names import is_cued
from rendezvous.text.concepts import Span
from rendezvous.text.phrasing import Phrasing
from rendezvous.text.word_classes import word_classes

# How surely a run is meant as a landmark.
STREET_LIKE, LANDMARK_LIKE, NAME_LIKE = 1.0, 0.7, 0.3


def find_unmatched(text: Phrasing, found: list[Mention], taken: Set[int]) -> Iterator[Mention]:
    tokens, say, classes = text.tokens, text.say, word_classes(text.language)
    claimed = {index for mention in found for index in range(mention.first, mention.stop)}.union(taken)
    in_street = {
        i for mention in found if mention.kind == Kind.STREET for i in range(mention.first, mention.stop)
    }

    def is_street_type(index: int) -> bool:
        is_free = index not in in_street and index not in taken
        return text.word(index) in say.street_type and not tokens[index].follows_pause and is_free

    def is_name_like(index: int) -> bool:
        token = tokens[index]
        if len(token.word) < 3:
            return False
        before_type = token.word not in say.street_adjective and (
            is_street_type(index + 1)
            and is_cued(text, index)
            and text.word(index - 1) not in say.definite_article
        )
        return token.is_capital or not classes.is_common(token) or before_type

    for span in _numbered_streets(text):
        if claimed.isdisjoint(index for index in span.indices if tokens[index].number is not None):
            claimed.update(span.indices)
            yield Mention(Kind.UNMATCHED, *span, fit=STREET_LIKE)
    ordinary = text.language.ordinary_words
    like = [
        index
        for index, token in enumerate(tokens)
        if token.key not in ordinary and index not in claimed and is_name_like(index)
    ]
    for first, stop in _unbroken_runs(like, text):
        is_street = is_street_type(stop) or is_street_type(first - 1)
        has_type = not text.pauses_at(stop) and tokens[stop].key in classes.category_words
        lead = say.definite_article.before(text.words, first) - 1
        is_landmark = has_type or text.word(lead) in say.landmark_cue
        span = Span(first - is_street_type(first - 1), stop + is_street_type(stop))
        yield Mention(
            Kind.UNMATCHED,
            *span,
            fit=STREET_LIKE if is_street else LANDMARK_LIKE if is_landmark else NAME_LIKE,
        )


def _numbered_streets(text: Phrasing) -> Iterator[Span]:
    """ "West 37th" and "37th Street" are streets. "The 3rd street" is a count."""
    for index, token in enumerate(text.tokens):
        if (
            token.is_ordinal
            and token.folded[0].isdigit()
            and text.word(index - 1) not in text.say.definite_article
        ):
            has_type = not text.pauses_at(index + 1) and text.word(index + 1) in text.say.street_type
            has_direction = not token.follows_pause and text.word(index - 1) in text.language.compass
            if has_type or has_direction:
                yield Span(index - has_direction, index + 1 + has_type)


def _unbroken_runs(indices: list[int], text: Phrasing) -> list[list[int]]:
    """The first and the stop of each run of these tokens that has no pause in it."""
    runs: list[list[int]] = []
    for index in indices:
        if runs and runs[-1][1] == index and not text.pauses_at(index):
            runs[-1][1] += 1
        else:
            runs.append([index, index + 1])
    return runs
