"""Where the goal is not: "not on Mott", "anywhere but the hall", "I left the hall an hour ago"."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from rendezvous.text.concepts import Concept, Span
from rendezvous.text.phrasing import Phrasing

# How many tokens before an exclusion are read for a word that turns it round: "not that far from".
REVERSAL_REACH = 3


@dataclass(frozen=True)
class Denial:
    cue: Span
    scope: Span
    """What is denied. It counts only if something that the map has touches the cue."""
    is_wide: bool = False
    """Whether the surroundings are denied too."""


def find_denials(text: Phrasing) -> Iterator[Denial]:
    say, words = text.say, text.words
    for cue in say.negation.find(words):
        if text.word(cue.first - 1) not in say.reverser:
            yield from _denials(text, cue, say.denial_padding)
    for cue in say.exclusion.find(words):
        lead = words[max(cue.first - REVERSAL_REACH, text.clause(cue.first).first) : cue.first]
        if say.negation.isdisjoint(lead) and say.reverser.isdisjoint(lead[-1:]):
            yield from _denials(text, cue, say.denial_padding)
    for cue in say.departure.find(words):
        yield from _denials(text, cue, say.start_lead)
    for cue in say.earlier_stay.find(words):
        if _is_dated(text, cue):
            yield from _denials(text, cue, say.start_lead)
    for cue in (*say.afterthought.find(words), *_parting_no(text)):
        if cue.first:
            yield Denial(cue, Span(text.clause(cue.first - 1).first, cue.first))


def _parting_no(text: Phrasing) -> Iterator[Span]:
    """After a full stop, it may answer something else."""
    for last in text.tokens[-1:]:
        if last.word in text.say.parting_no and last.gap != "." and "?" not in text.text[last.end :]:
            yield Span(len(text.tokens) - 1, len(text.tokens))


def _denials(text: Phrasing, cue: Span, padding: Concept) -> Iterator[Denial]:
    say, words = text.say, text.words
    first = padding.skip(words, cue.stop)
    if first == len(words) or any(_is_parted(text, index) for index in range(cue.stop, first + 1)):
        return
    stop = first + 1
    while stop < len(words) and words[stop] not in say.clause_turn and not _ends_scope(text, stop):
        stop += 1
    yield Denial(
        Span(cue.first, first), Span(first, stop), not say.vicinity.isdisjoint(words[cue.first : first])
    )


def _is_parted(text: Phrasing, index: int) -> bool:
    """A colon or an "@" leads on to the place."""
    token = text.tokens[index]
    return token.gap in ".," and not text.text[: token.start].rstrip().endswith(":")


def _ends_scope(text: Phrasing, index: int) -> bool:
    """A slash goes on to a cross street, and so may an "and" after the full stop of "St."."""
    token = text.tokens[index]
    return token.gap in ".," and token.word not in text.say.conjunction.union(text.say.disjunction)


def _is_dated(text: Phrasing, cue: Span) -> bool:
    """Whether its sentence puts it in the past. "Turn left before the bank" is not."""
    ends = [index for index in range(cue.stop, len(text.tokens)) if text.tokens[index].gap == "."]
    stop = ends[0] if ends else len(text.tokens)
    first = text.clause(cue.first).first
    return any(
        first <= time.first < stop and time.first != cue.stop and not _is_of_place(text, time)
        for time in text.say.past_time.find(text.words)
    )


def _is_of_place(text: Phrasing, time: Span) -> bool:
    """ "We're on the M1 before exit 9" is said of now."""
    is_open = not text.pauses_at(time.stop) and text.words[time.stop] not in text.say.clause_turn
    return is_open and text.words[time.first] in text.say.short_of
