"""From all that was said to what the speaker stands by."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from itertools import pairwise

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

# A text with so many points of the compass gives directions.
DIRECTING_BEARINGS = 3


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
    quantities = find_quantities(tokens, words, language)
    return replace(text, tokens=tokens, words=words, quantities=quantities, is_call=is_call), denials


@cache
def _telltales(language: Language) -> tuple[frozenset[str], frozenset[tuple[str, ...]], Concept]:
    """The single words that speak of a call, the last two words of the phrases that do, and them all."""
    say = language.concepts
    concepts = [say.hesitation, say.incident, say.correction, say.asker, say.elsewhere, say.story]
    concepts += [say.open_question, say.closed_question]
    pairs = frozenset(tuple(phrase[-2:]) for concept in concepts for phrase in concept.phrases if phrase[1:])
    return (
        frozenset().union(*concepts),
        pairs,
        Concept([one for concept in concepts for one in concept.phrases]),
    )


def _may_be_speech(text: Phrasing) -> bool:
    """A quick test, so that written prose pays next to nothing for all this."""
    if "?" in text.text or text.text.islower() or text.text.isupper():
        return True
    words, pairs, phrases = _telltales(text.language)
    is_plain = words.isdisjoint(text.words) and pairs.isdisjoint(pairwise(text.words))
    return not is_plain and any(phrases.find(text.words))


def _is_call(text: Phrasing) -> bool:
    """Whether someone tells where they are, aloud or in trouble, and does not direct a listener."""
    say, words = text.say, text.words
    if not say.nearest.isdisjoint(words) or any(say.summons.find(words)):
        return False
    bearings = sum(token.key in text.language.compass for token in text.tokens)
    if bearings >= DIRECTING_BEARINGS or (bearings and words[0] in say.listener):
        return False
    if any(incidents(text.tokens, text.language)):
        return True
    if bearings and not say.heading_cue.isdisjoint(words) and not say.follower.isdisjoint(words):
        return False
    is_present = states_presence(text) or any(say.sight.find(words))
    is_unwritten = text.text.islower() or any(say.hesitation.find(words))
    return is_present and (is_unwritten or has_other_place(text.tokens, text.language))
