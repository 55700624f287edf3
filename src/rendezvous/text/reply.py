"""A reply in free text, before any map is looked at: yes or no, a choice by number, and what is in sight."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from rendezvous.maps.words import fold
from rendezvous.text.concepts import Concept, Span
from rendezvous.text.language import Language
from rendezvous.text.language_codes import ENGLISH
from rendezvous.text.phrasebook import tables_of
from rendezvous.text.phrasing import Phrasing
from rendezvous.text.speech.repairs import repaired
from rendezvous.text.tokens import Token

Verdict = Literal["yes", "no"]


@dataclass(frozen=True)
class ReplyWords:
    """The table `replies` of a language's questions.toml."""

    yes: Concept
    no: Concept
    unsure: Concept
    guess: Concept
    absent: Concept
    turn: Concept
    padding: Concept
    last: Concept

    @cached_property
    def known(self) -> frozenset[str]:
        concepts = [one for one in vars(self).values() if isinstance(one, Concept)]
        return frozenset(word for concept in concepts for phrase in concept.phrases for word in phrase)

    def words_of(self, tokens: Sequence[Token]) -> list[str]:
        """The French "ne" is not short for "northeast"."""
        return [token.folded if token.folded in self.known else token.word for token in tokens]


@cache
def _reply_words(code: str) -> ReplyWords:
    lists = tables_of(code, "questions.toml")["replies"]
    return ReplyWords(**{name: Concept([fold(one).split() for one in lists[name]]) for name in lists})


class Remark(NamedTuple):
    """Words that may name something, and whether the speaker can see it."""

    text: str
    code: str
    """Its language."""
    is_seen: bool
    is_guess: bool = False
    """"Maybe the bank" and "is it by the bank?" are no sightings."""
    may_be_no: bool = False
    """Whether a "not" ends it, so that it is a plain no if it names nothing: "I'm afraid not"."""


@dataclass(frozen=True)
class Reply:
    text: str
    """Without what the speaker took back, which would otherwise be a sighting in a clause of its own."""
    verdict: Verdict | None
    number: int | None
    """The option that it picks by its place in the list: from 1, or -1 for the last."""
    remarks: list[Remark]


def parse_reply(reply: str, language: Language, codes: Sequence[str] = ()) -> Reply:
    """`codes` are the languages of the conversation. The reply may be in any of them, or in English."""
    code = _language_of(Phrasing.from_text(reply, language, code=ENGLISH).tokens, codes)
    whole = Phrasing.from_text(reply, language, code=code)
    # Elsewhere "one" and "uno" are padding.
    if len(whole.tokens) == 1 and (
        language.cardinals.get(whole.words[0]) == 1 or whole.words[0] in whole.say.indefinite_article
    ):
        return Reply(reply, None, 1, [Remark(reply, code, is_seen=True)])
    reply = _corrected(whole)
    # Yes, no and not are found among the words as they were typed, since the gloss is made for descriptions.
    text, say = Phrasing.from_text(reply, language, code=ENGLISH), _reply_words(code)
    all_words = say.words_of(text.tokens)
    verdict: Verdict | None = None
    number, remarks = None, []
    for first, stop in _clauses(text.tokens, all_words, say):
        words = all_words[:stop]
        if _is_unsure(words[first:], say):
            continue
        denial = next((cue for cue in say.absent.find(words) if cue.first >= first), None)
        lead = first if say.no.after(words, first) > first else say.padding.skip(words, first)
        said_yes, said_no = say.yes.skip(words, first), say.no.skip(words, lead)
        is_no = said_no > lead
        rest = max(said_yes, said_no if is_no else first, denial.stop if denial else first)
        # "No veo ninguna iglesia" has one denial.
        while denial and (end := say.absent.after(words, at := say.padding.skip(words, rest))) > at:
            rest = end
        named = _naming(words, rest, say)
        if not named and denial and not is_no and _naming(words[: denial.first], said_yes, say):
            remarks.append(Remark(text.typed(said_yes, denial.first), code, is_seen=False, may_be_no=True))
        elif not named:
            verdict = verdict or ("no" if is_no or denial else "yes" if said_yes > first else None)
        else:
            glossed = Phrasing.from_text(text.typed(rest, stop), language, code=code)
            if len(named) == 1 and not denial:
                offset = text.tokens[named[0]].start - text.tokens[rest].start
                number = number or _number(glossed, offset, is_last=words[named[0]] in say.last)
            is_question = reply[text.tokens[stop - 1].end :].lstrip().startswith("?")
            is_guess = is_question or any(say.guess.find(words[first:])) or _is_guess(glossed)
            remarks.append(Remark(glossed.text, code, not denial, is_guess))
    return Reply(reply, verdict, number, remarks)


def _language_of(tokens: Sequence[Token], codes: Sequence[str]) -> str:
    """English comes last, because the others' glosses let its words through."""

    def covered(code: str) -> tuple[set[int], set[int]]:
        say = _reply_words(code)
        words = say.words_of(tokens)
        cues = _within(words, say.yes, say.no, say.unsure, say.absent, say.guess, say.last)
        return cues, cues | _within(words, say.padding, say.turn)

    best, *others = dict.fromkeys([*(code for code in codes if code != ENGLISH), ENGLISH])
    for other in others:
        (cues, known), (other_cues, other_known) = covered(best), covered(other)
        knows_more = other != ENGLISH and len(other_known) > len(known)
        # The Portuguese "no" is "in the", so a word that one language knows is no cue of the next.
        if other_cues >= cues and (other_cues - known or knows_more):
            best = other
    return best


def _within(words: list[str], *concepts: Concept) -> set[int]:
    return {at for concept in concepts for span in concept.find(words) for at in span.indices}


def _corrected(text: Phrasing) -> str:
    kept = repaired(text.tokens, text.language, is_spoken=False)
    if kept == text.tokens:
        return text.text
    # A gloss is in the order of English, so each unbroken run of it is cut from the text whole.
    places = {(token.start, token.word): at for at, token in enumerate(text.tokens)}
    # A repair may carry a type of street over to the new name, where it was never typed.
    kept = [token for token in kept if (token.start, token.word) in places]
    order = [places[token.start, token.word] for token in kept]
    cuts = [0, *(at for at in range(1, len(kept)) if order[at] != order[at - 1] + 1), len(kept)]
    runs = (
        (", " if kept[first].follows_pause else " ") + text.typed(order[first], order[stop - 1] + 1)
        for first, stop in pairwise(cuts)
        if first < stop
    )
    return "".join(runs).lstrip(", ")


def _is_unsure(words: list[str], say: ReplyWords) -> bool:
    """ "I can't see anything" is, and "I can't see anything like that" is not."""
    longer = list(say.absent.find(words))
    return any(
        not any(other != span and other.first <= span.first and span.stop <= other.stop for other in longer)
        for span in say.unsure.find(words)
    )


def _naming(words: list[str], first: int, say: ReplyWords) -> list[int]:
    return [at for at in range(say.padding.skip(words, first), len(words)) if words[at] not in say.padding]


def _number(glossed: Phrasing, offset: int, *, is_last: bool) -> int | None:
    """The place in the list that the word at this character stands for.

    "3rd", "on Third" and "en la Quinta" are streets.
    """
    say, words = glossed.say, glossed.words
    for at, token in enumerate(glossed.tokens):
        leads = words[:at] if at + 1 == len(words) else words[:at][-1:]
        is_on = any(word in say.on or word in say.area_cue for word in leads)
        is_street = is_on or (token.is_ordinal and token.word[0].isdigit())
        if token.start <= offset < token.end and token.number and not is_street:
            return int(token.number) or None
    return -1 if is_last else None


def _is_guess(glossed: Phrasing) -> bool:
    say = glossed.say
    return any(say.unsure.find(glossed.words)) or say.closed_question.after(glossed.words, 0) > 0


def _clauses(tokens: Sequence[Token], words: list[str], say: ReplyWords) -> Iterator[Span]:
    whole = {
        at
        for concept in (say.yes, say.no, say.unsure, say.absent, say.guess)
        for span in concept.find(words)
        for at in span.indices[1:]
    }
    starts = {span.first for span in say.turn.find(words)}
    # "No a church" is a refusal and a sighting, where "no church" is a denial.
    starts |= {span.stop for span in say.no.find(words) if not say.padding.isdisjoint(words[span.stop :][:1])}
    pauses = {at for at, token in enumerate(tokens) if token.gap and token.gap in ".,"}
    # A comma parts "no, veo una iglesia" from "no veo una iglesia".
    firm = {at for at in pauses if words[at - 1] in say.absent}
    for first, stop in pairwise(sorted(((starts | pauses) - whole) | firm | {0, len(words)})):
        yield Span(first, stop)
