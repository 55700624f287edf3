"""Whether a description rests on words that are in no language that the parser knows."""

from __future__ import annotations

from collections.abc import Sequence, Set

from rendezvous.link.mentions import Mention
from rendezvous.text.concepts import Span
from rendezvous.text.gloss.detection import is_english, is_other_script, plain_tokens, ranks
from rendezvous.text.language import read_data
from rendezvous.text.language_codes import ENGLISH
from rendezvous.text.phrasing import Phrasing

# A shorter word may be a code or a typo. One word alone must be long to say anything against an answer.
SHORTEST_WORD, SHORTEST_LONE_WORD = 3, 7
OTHER_NEGATIONS = frozenset(read_data("other_negations.toml")["words"])


def not_understood(text: Phrasing, mentions: Sequence[Mention], skipped: Set[int]) -> list[Span]:
    """The words that are no name on the map and were not understood, if they are enough to doubt the rest."""
    return _strange_words(text, mentions, skipped) or _other_negations(text, mentions)


def _other_negations(text: Phrasing, mentions: Sequence[Mention]) -> list[Span]:
    """Such a word may be in a name, but it is never a slip for one."""
    return [
        Span(at, at + 1)
        for at, token in enumerate(text.tokens)
        if text.typed(at, at + 1).lower() in OTHER_NEGATIONS
        and not (token.is_capital or token.is_glossed)
        and not any(one.is_whole_name and not one.is_misspelt and at in one.span.indices for one in mentions)
    ]


def _strange_words(text: Phrasing, mentions: Sequence[Mention], skipped: Set[int]) -> list[Span]:
    language, common = text.language, text.language.common_words
    unknown = [
        index
        for index, token in enumerate(text.tokens)
        if not (token.word in common and len(token.word) > 1)
        and not (token.is_capital or token.is_glossed or token.point or token.number is not None)
        and (not is_english(token.key, language) or (text.is_unknown and is_other_script(text.text, token)))
        and not is_english(token.word, language)
    ]
    if not unknown:
        return []
    named = {at for one in mentions if _is_name(text, one) for at in one.span.indices}.union(skipped)
    # Without its capital, a name that the map lacks looks like any strange word.
    has_case = not (text.text.islower() or text.text.isupper())
    plain = {token.start for token in plain_tokens(text.text, text.tokens)}
    free = [at for at, token in enumerate(text.tokens) if at not in named and token.start in plain]
    unknown = [at for at in unknown if at in free]
    if not (text.is_unknown or (has_case and _is_flimsy(text, free, unknown, max(named, default=0)))):
        strange = [at for at in unknown if text.tokens[at].folded not in ranks(ENGLISH)]
        known = sum(at not in strange and text.tokens[at].number is None for at in free)
        unknown = [
            at
            for at in strange
            if len(text.tokens[at].folded) >= SHORTEST_WORD and not text.text[text.tokens[at].start].isupper()
        ]
        is_long = any(len(text.tokens[at].folded) >= SHORTEST_LONE_WORD for at in unknown)
        if len(unknown) <= known or len(unknown) < (1 if has_case and is_long else 2 if has_case else 3):
            return []
    return [Span(at, at + 1) for at in unknown]


def _is_flimsy(text: Phrasing, free: Sequence[int], unknown: Sequence[int], last_named: int) -> bool:
    """Whether only small words speak for its language. Many share the "na" of the Swahili "mbali na"."""
    read = [text.tokens[at] for at in free if at not in unknown and text.tokens[at].number is None]
    return (
        text.code != ENGLISH
        and all(token.end - token.start <= SHORTEST_WORD for token in read)
        and any(len(text.tokens[at].folded) >= SHORTEST_WORD for at in unknown if at < last_named)
    )


def _is_name(text: Phrasing, mention: Mention) -> bool:
    """In a language that we lack, any word may be part of some name, or a letter away from one."""
    is_loose = (text.is_unknown and not mention.is_whole_name) or (
        mention.is_misspelt and text.code != ENGLISH
    )
    return mention.is_landmark and not (is_loose and mention.length == 1)
