"""A reply in free text, before any map is looked at: yes or no, a choice by number, and what is in sight."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Literal, NamedTuple

from rendezvous.text.concepts import Concept, Span
from rendezvous.text.language import Language, read_data
from rendezvous.text.phrasing import Phrasing

Verdict = Literal["yes", "no"]


@dataclass(frozen=True)
class QuestionWords:
    """The tables of a language's questions.toml."""

    wording: dict[str, str]
    kinds: dict[str, str]
    yes: Concept
    no: Concept
    unsure: Concept
    absent: Concept
    turn: Concept
    padding: Concept
    last: Concept


@cache
def question_words(language: Language) -> QuestionWords:
    data, full = read_data(language.code, "questions.toml"), language.full_words
    concepts = {
        name: Concept([[full.get(word, word) for word in phrase.split()] for phrase in phrases])
        for name, phrases in data["replies"].items()
    }
    return QuestionWords(data["wording"], data["kinds"], **concepts)


class Remark(NamedTuple):
    """Words that may name something, and whether the speaker can see it."""

    text: str
    is_seen: bool


@dataclass(frozen=True)
class Reply:
    verdict: Verdict | None
    number: int | None
    """The option that it picks by its place in the list: from 1, or -1 for the last."""
    remarks: list[Remark]


def parse_reply(reply: str, language: Language) -> Reply:
    text, say = Phrasing.from_text(reply, language), question_words(language)
    verdict: Verdict | None = None
    number, remarks = None, []
    for first, stop in _clauses(text, say):
        words = text.words[:stop]
        if any(say.unsure.find(words[first:])):
            continue
        denial = next((cue for cue in say.absent.find(words) if cue.first >= first), None)
        said_yes, said_no = say.yes.skip(words, first), say.no.skip(words, say.padding.skip(words, first))
        is_no = said_no > say.padding.skip(words, first)
        rest = max(said_yes, said_no if is_no else first, denial.stop if denial else first)
        named = [at for at in range(say.padding.skip(words, rest), stop) if words[at] not in say.padding]
        if not named:
            verdict = verdict or ("no" if is_no or denial else "yes" if said_yes > first else None)
            continue
        token = text.tokens[named[0]]
        # "3rd" and "on Third" are streets.
        is_street = (token.is_ordinal and token.word[0].isdigit()) or text.word(named[0] - 1) in text.say.on
        if len(named) == 1 and not denial and not is_street:
            number = number or (-1 if token.word in say.last else token.number and int(token.number))
        remarks.append(Remark(text.typed(rest, stop), not denial))
    return Reply(verdict, number or None, remarks)


def _clauses(text: Phrasing, say: QuestionWords) -> Iterator[Span]:
    words = text.words
    whole = {
        at
        for concept in (say.yes, say.no, say.unsure)
        for span in concept.find(words)
        for at in span.indices[1:]
    }
    starts = {span.first for span in say.turn.find(words)}
    starts |= {at for at, token in enumerate(text.tokens) if token.gap and token.gap in ".,"}
    # "No a church" is a refusal and a sighting, where "no church" is a denial.
    starts |= {span.stop for span in say.no.find(words) if text.word(span.stop) in say.padding}
    for first, stop in pairwise(sorted((starts - whole) | {0, len(words)})):
        yield Span(first, stop)
