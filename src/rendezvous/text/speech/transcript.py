"""From all that was said to what the speaker stands by."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from rendezvous.text.concepts import Concept, Span
from rendezvous.text.frames.denial import Denial
from rendezvous.text.frames.presence import states_presence
from rendezvous.text.language import Language
from rendezvous.text.phrasing import Phrasing
from rendezvous.text.quantities import find_quantities
from rendezvous.text.speech.chatter import has_other_place, incidents, without_chatter, without_hesitations
from rendezvous.text.speech.dictation import as_written
from rendezvous.text.speech.repairs import repaired
from rendezvous.text.speech.travel import as_mapped
from rendezvous.text.speech.turns import read_turns


def as_meant(text: Phrasing) -> tuple[Phrasing, list[Denial]]:
    """The text without its questions, slips and chatter, and what the speaker said no to."""
    if not text.is_brief and not _may_be_speech(text):
        return text, []
    language, turns = text.language, read_turns(text)
    is_call = turns is not None or _is_call(text)
    tokens = without_hesitations(turns.said if turns else text.tokens, text)
    is_spoken = is_call or text.text.islower()
    if is_spoken or text.is_brief:
        tokens = as_written(tokens, text, is_spoken=is_spoken)
    tokens = repaired(tokens, language, is_spoken=is_call or text.is_brief)
    if is_call:
        tokens = without_chatter(tokens, language)
    if is_call or text.is_brief:
        tokens = as_mapped(tokens, language)
    denials = []
    for asked, no in turns.denied if turns else ():
        scope = as_written(asked, text, is_spoken=True)
        first, tokens = len(tokens), [*tokens, replace(scope[0], gap="."), *scope[1:], replace(no, gap=".")]
        words = [token.word for token in tokens]
        begin = min(text.say.denial_padding.skip(words, first), len(words) - 2)
        is_wide = not text.say.vicinity.isdisjoint(words[first:begin])
        denials.append(Denial(Span(len(words) - 1, len(words)), Span(begin, len(words) - 1), is_wide))
    if not (tokens or turns) or (tokens == text.tokens and not is_call):
        return text, []
    tokens = [*(replace(first, gap=".") for first in tokens[:1]), *tokens[1:]]
    words = [token.word for token in tokens]
    return Phrasing(
        text.text, language, tokens, words, find_quantities(tokens, words, language), is_call
    ), denials


@cache
def _telltales(language: Language) -> tuple[frozenset[str], Concept]:
    say = language.concepts
    phrases = [
        phrase
        for concept in (
            say.hesitation,
            say.incident,
            say.correction,
            say.asker,
            say.elsewhere,
            say.story,
            say.open_question,
        )
        for phrase in concept.phrases
    ]
    return frozenset(max(reversed(phrase), key=len) for phrase in phrases), Concept(phrases)


def _may_be_speech(text: Phrasing) -> bool:
    """A quick test, so that written prose pays next to nothing for all this."""
    if "?" in text.text or "\n" in text.text or text.text.islower() or text.text.isupper():
        return True
    words, phrases = _telltales(text.language)
    return not words.isdisjoint(text.words) and any(phrases.find(text.words))


def _is_call(text: Phrasing) -> bool:
    """Whether someone tells where they are, aloud or in trouble, and does not direct a listener."""
    say, words = text.say, text.words
    if any(say.summons.find(words)) or not say.nearest.isdisjoint(words):
        return False
    if any(incidents(text.tokens, text.language)):
        return True
    is_present = states_presence(text) or any(say.sight.find(words))
    is_unwritten = text.text.islower() or any(say.hesitation.find(words))
    is_directing = not say.heading_cue.isdisjoint(words) and any(
        t.bearing_deg is not None for t in text.tokens
    )
    return is_present and not is_directing and (is_unwritten or has_other_place(text.tokens, text.language))
