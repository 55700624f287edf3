"""The turns of a call. A question is only asked about, unless a "yes" adopts it or a "no" denies it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from rendezvous.text.concepts import Concept, Span
from rendezvous.text.phrasing import Phrasing
from rendezvous.text.speech.chatter import incidents
from rendezvous.text.tokens import Token, respelt

_BREAK = re.compile(r"\n|\s[/|]+\s|>>|\s[-–—]{1,2}\s")
_TIME = re.compile(r"(?:^|(?<=[\n\[(]))\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?")
_LABEL_ENDS = re.compile(r"\s?\d?\s?(?::|\]|\)|>)")
# A conversation has a label's end or a question mark, if it has no words that ask.
_MARK_OF_TURNS = re.compile(r"[:\])>?]")
# With no punctuation, a "yes" or a "no" answers a question only if it comes within so many tokens.
LONGEST_QUESTION = 9


class Speaker(IntEnum):
    UNKNOWN = 0
    ASKER = 1
    CALLER = 2


@dataclass
class Turns:
    said: list[Token] = field(default_factory=list)
    """The caller's own words, and those that they adopted."""
    denied: list[tuple[list[Token], Token]] = field(default_factory=list)
    """The words of each question that they denied, with the word that did."""


class _Utterance(NamedTuple):
    span: Span
    speaker: Speaker


def read_turns(text: Phrasing) -> Turns | None:
    """None if it is no conversation."""
    say, words = text.say, text.words
    has_question = any(say.closed_question.find(words)) or any(say.open_question.find(words))
    if not (has_question or _MARK_OF_TURNS.search(text.text)):
        return None
    turns, utterances = Turns(), list(_utterances(text))
    is_marked = any(one.speaker for one in utterances)
    is_dialogue = is_marked or (len(utterances) > 1 and any(_is_open(text, one.span) for one in utterances))
    question: Span | None = None
    is_answered = joins = False
    for (span, speaker), later in pairwise(
        [*utterances, _Utterance(Span(len(words), len(words)), Speaker.UNKNOWN)]
    ):
        first = say.hesitation.skip(words, span.first)
        if question and speaker != Speaker.ASKER:
            asked, stop = _asked_about(text, question), _reply_stop(text, first)
            if stop > first and say.unsure.after(words, first) == first:
                if chosen := _chosen(text, asked, first):
                    turns.said += _with_gap(chosen, ",")
                elif say.yes.after(words, first) == stop:
                    turns.said += _with_gap(asked, "/" if joins else ",")
                elif _mends_number(asked, turns.said, text.tokens[stop : span.stop]):
                    no = replace(text.tokens[stop - 1], gap=",")
                    turns.said.append(respelt(no, min(say.correction), text.language))
                elif asked:
                    turns.denied.append((asked, text.tokens[stop - 1]))
            is_answered, first, question = True, min(stop, span.stop), None
        has_reply = _reply_stop(text, later.span.first) > later.span.first
        is_question = _is_asking(text, span) and (has_reply or is_dialogue)
        if speaker == Speaker.ASKER or (
            not speaker and (is_question or (is_dialogue and _is_open(text, span)))
        ):
            question, joins = span, any(say.cross_question.find(words[span.first : span.stop]))
        else:
            turns.said += _with_gap(text.tokens[first : span.stop], "/" if joins else ",")
            joins = joins and first >= span.stop
    return turns if is_marked or is_answered else None


def _chosen(text: Phrasing, asked: list[Token], first: int) -> list[Token]:
    """The side of "A or B?" that the reply at `first` picks, if it does."""
    joints = [index for index, token in enumerate(asked) if token.word in text.say.disjunction]
    if joints and text.say.first_choice.after(text.words, first) > first:
        return asked[: joints[0]]
    return asked[joints[-1] + 1 :] if joints and text.say.last_choice.after(text.words, first) > first else []


def _mends_number(asked: list[Token], said: list[Token], reply: list[Token]) -> bool:
    """Whether the caller's number was read back, and they gave another: "23?" "No, 27"."""
    numbers = {token.key for token in asked if token.is_count}
    return bool(reply) and reply[0].is_count and any(token.key in numbers for token in said)


def _with_gap(tokens: list[Token], gap: str) -> list[Token]:
    return [replace(tokens[0], gap=gap), *tokens[1:]] if tokens else []


def _gap_before(text: Phrasing, index: int) -> str:
    tokens = text.tokens
    return text.text[
        tokens[index - 1].end if index else 0 : tokens[index].start if index < len(tokens) else None
    ]


def _reply_stop(text: Phrasing, first: int) -> int:
    say, words = text.say, text.words
    first_word = say.hesitation.skip(words, first)
    stop = max(concept.after(words, first_word) for concept in (say.yes, say.no, say.unsure))
    chosen = max(concept.after(words, first_word) for concept in (say.first_choice, say.last_choice))
    if chosen > first_word and text.pauses_at(chosen) and "?" in _gap_before(text, first_word):
        return chosen
    # The "right" of "right by the bank" agrees with nothing.
    if stop == first_word + 1 and words[first_word] in say.presence_padding and not text.pauses_at(stop):
        return first
    if stop == first_word:
        return _negation_stop(text, first_word) or first
    # "Yeah, no" is a no, where "yes, no wait" goes on to correct itself.
    no = say.no.after(words, stop)
    return no if no > stop and (no == len(words) or text.tokens[no].gap == ".") else stop


def _negation_stop(text: Phrasing, first: int) -> int | None:
    """The end of a bare "not anymore" or "I'm not" that follows a question mark."""
    say, words, stop = text.say, text.words, first + 2
    if stop > len(words) or "?" not in _gap_before(text, first) or not text.pauses_at(stop):
        return None
    pair, tokens = words[first:stop], text.tokens[first:stop]
    is_other = tokens[1].is_capital or tokens[1].number is not None or any(incidents(tokens, text.language))
    is_near = pair[1] in say.relation or any(say.vicinity.find(pair))
    return stop if any(say.negation.find(pair)) and not (is_other or is_near) else None


def _opens(text: Phrasing, span: Span) -> bool:
    return any(text.say.closed_question.find(text.words[span.first : span.stop]))


def _is_open(text: Phrasing, span: Span) -> bool:
    first = text.say.question_lead.skip(text.words, span.first)
    return any(text.say.open_question.after(text.words, at) > at for at in (span.first, first))


def _is_asking(text: Phrasing, span: Span) -> bool:
    return "?" in _gap_before(text, span.stop) or _opens(text, span)


def _asked_about(text: Phrasing, question: Span) -> list[Token]:
    """Nothing, if it is about the trouble and not the place, or is not to be answered with a yes."""
    say, words = text.say, text.words[: question.stop]
    cues = [cue.stop for cue in say.closed_question.find(words) if cue.first >= question.first]
    first = cues[-1] if cues else say.question_lead.skip(words, question.first)
    tokens = text.tokens[first : max(first, say.question_tag.before(words, question.stop))]
    is_open = not cues and _is_open(text, question)
    return [] if is_open or any(incidents(tokens, text.language)) else tokens


def _utterances(text: Phrasing) -> Iterator[_Utterance]:
    """The stretches between labels, breaks and questions."""
    say, tokens, words = text.say, text.tokens, text.words
    labels: dict[int, tuple[int, Speaker]] = {}
    roles: tuple[tuple[Concept, Speaker], ...] = (
        (say.caller, Speaker.CALLER),
        (say.asker, Speaker.ASKER),
        (say.either_side, Speaker.UNKNOWN),
    )
    for concept, speaker in roles:
        for first, stop in concept.find(words):
            if (end := _LABEL_ENDS.match(text.text, tokens[stop - 1].end)) and (
                text.pauses_at(first) or len(words[first]) > 1 or "]" in _gap_before(text, first)
            ):
                labels[first] = stop + (stop < len(tokens) and tokens[stop].end <= end.end()), speaker
    times = [match.span() for match in _TIME.finditer(text.text)]
    cuts, first, speaker = _question_cuts(text), 0, Speaker.UNKNOWN
    for index in range(len(tokens) + 1):
        if index < first:
            continue
        gap = _gap_before(text, index)
        is_time = index < len(tokens) and any(a <= tokens[index].start < b for a, b in times)
        is_break = "?" in gap or _BREAK.search(gap) or (index in cuts and not speaker)
        if index == len(tokens) or index in labels or is_time or is_break:
            if index > first:
                yield _Utterance(Span(first, index), speaker)
            first, speaker = labels.get(index, (index + is_time, speaker))


def _question_cuts(text: Phrasing) -> set[int]:
    """Where questions begin and end, for a text that has no marks to say so."""
    say, words, cuts = text.say, text.words, set[int]()
    for cue in say.open_question.find(words):
        if len(cue.indices) > 1:
            is_ended = any(text.pauses_at(at) for at in range(cue.stop, cue.stop + LONGEST_QUESTION))
            is_punctuated = is_ended and any(token.follows_pause for token in text.tokens[1:])
            cuts |= {cue.first} if is_punctuated else {cue.first, say.question_tail.skip(words, cue.stop)}
    for cue in say.closed_question.find(words):
        ends = range(cue.stop + 1, min(cue.stop + LONGEST_QUESTION, len(words)))
        if reply := next((at for at in ends if _reply_stop(text, at) > at), None):
            cuts |= {cue.first, reply}
    # A sentence that ends in a question mark is a turn of its own.
    stops = (
        [at for at in range(1, len(words) + 1) if "?" in _gap_before(text, at)] if "?" in text.text else []
    )
    return cuts.union(max(at for at in range(stop) if text.tokens[at].gap == ".") for stop in stops)
