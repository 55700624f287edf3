"""What a caller says that is not where they are: the trouble, and the places that they came from or go to."""

from __future__ import annotations

from collections.abc import Iterator, Set
from dataclasses import replace
from itertools import pairwise

from rendezvous.text.concepts import Span
from rendezvous.text.frames.presence import presence_cues
from rendezvous.text.language import Language
from rendezvous.text.phrasing import Phrasing
from rendezvous.text.tokens import Token
from rendezvous.text.word_classes import word_classes


def without(tokens: list[Token], dropped: Set[int], gap: str | None) -> list[Token]:
    """`gap` goes where tokens were. If it is None, the pause before them or after them stays."""
    kept, pending = [], ""
    for index, token in enumerate(tokens):
        if index in dropped:
            pending = pending or (token.gap if gap is None or token.gap == "/" else gap)
        else:
            kept.append(replace(token, gap=pending) if pending else token)
            pending = ""
    return kept


def without_hesitations(tokens: list[Token], text: Phrasing) -> list[Token]:
    """ "5th and, um, Main" has no pause. A capital makes a name of the word."""
    found = {at for at, one in enumerate(tokens) if one.word in text.say.hesitation and not one.is_capital}
    if not found or len(found) == len(tokens):
        return tokens
    joiners = text.say.function_word
    tokens = [
        replace(one, gap=" ") if at in found and at and tokens[at - 1].word in joiners else one
        for at, one in enumerate(tokens)
    ]
    return without(tokens, found, None)


def incidents(tokens: list[Token], language: Language) -> Iterator[Span]:
    """The words for trouble. Those of "a fire station" and "Stroke Center" are none."""
    kinds, say = word_classes(language).category_words, language.concepts
    for span in say.incident.find([token.word for token in tokens]):
        after = tokens[span.stop] if span.stop < len(tokens) else None
        is_name = after and not after.follows_pause and (after.key in kinds or after.word in say.street_type)
        if not is_name and not tokens[span.stop - 1].is_capital:
            yield span


def has_other_place(tokens: list[Token], language: Language) -> bool:
    say, words = language.concepts, [token.word for token in tokens]
    stated = max(presence_cues(words, say), default=0)
    return any(say.elsewhere.find(words)) or any(say.story.find(words[:stated]))


def without_chatter(tokens: list[Token], language: Language) -> list[Token]:
    say, words = language.concepts, [token.word for token in tokens]
    troubles, dropped, other = list(incidents(tokens, language)), set[int](), set[int]()
    stated = max(presence_cues(words, say), default=0)
    for first, stop in pairwise([*_clause_starts(tokens, language), len(tokens)]):
        # The story of how they got there comes before where they are.
        if stop <= stated and say.story.after(words, first) > first:
            other.update(range(first, stop))
        if cue := next(say.elsewhere.find(words[first:stop]), None):
            other.update(range(first + cue.first, stop))
            stop = first + cue.first
        for trouble in troubles:
            if first <= trouble.first < stop:
                begin, end = trouble
                while begin > first and _is_idle(tokens, begin - 1, language, first):
                    begin -= 1
                dropped.update(range(begin, end))
        if words[first] in say.person and all(
            _is_idle(tokens, at, language, first) for at in range(first, stop)
        ):
            dropped.update(range(first, stop))
    for span in say.small_talk.find(words):
        if not any(token.is_capital for token in tokens[span.first + 1 : span.stop]):
            dropped.update(span.indices)
    # Someone who names only their home or their work is there.
    rest = [at for at in range(len(tokens)) if at not in dropped and at not in other]
    if any(words[at] in say.position or is_telling(tokens[at], language) for at in rest):
        dropped |= other
    return without(tokens, dropped, ".")


def _clause_starts(tokens: list[Token], language: Language) -> Iterator[int]:
    say, words, last = language.concepts, [token.word for token in tokens], 0
    for index, token in enumerate(tokens):
        stop = max(say.person.after(words, index), say.thing.after(words, index))
        if index >= last and (index == 0 or token.gap == "." or stop > index):
            yield index
            last = stop


def is_telling(token: Token, language: Language) -> bool:
    classes = word_classes(language)
    is_kind = token.key in classes.category_words or token.word in language.concepts.street_type
    return token.is_capital or token.number is not None or is_kind or not classes.is_common(token)


def _is_idle(tokens: list[Token], index: int, language: Language, first: int) -> bool:
    """Whether a token is surely no part of a place. In a clause with no subject, any may be a name."""
    say, words = language.concepts, [token.word for token in tokens[first : index + 1]]
    has_subject = say.person.after(words, 0) or say.thing.after(words, 0) or words[0] in say.person
    is_placed = not say.position.isdisjoint(words) or any(say.sight.find(words)) or say.conjunction & {*words}
    if words[-1] in say.person or words[-1] in say.indefinite_article:
        return True
    return bool(has_subject) and not is_placed and not is_telling(tokens[index], language)
