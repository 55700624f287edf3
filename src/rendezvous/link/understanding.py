"""Whether a description rests on words that are in no language that the parser knows."""

from __future__ import annotations

from collections.abc import Sequence, Set

from rendezvous.link.mentions import Mention
from rendezvous.text.concepts import Span
from rendezvous.text.gloss.detection import is_english, is_other_script, plain_tokens, ranks
from rendezvous.text.language_codes import ENGLISH
from rendezvous.text.phrasing import Phrasing

# A shorter word may be a code or a typo. One word alone must be long to say anything against an answer.
SHORTEST_WORD, SHORTEST_LONE_WORD = 3, 7


def not_understood(text: Phrasing, mentions: Sequence[Mention], skipped: Set[int]) -> list[Span]:
    """The words that are no name on the map and were not understood, if they are enough to doubt the rest."""
    language = text.language
    unknown = [
        index
        for index, token in enumerate(text.tokens)
        if not (token.is_capital or token.is_glossed or token.point or token.number is not None)
        and (not is_english(token.key, language) or (text.is_unknown and is_other_script(text.text, token)))
        and not is_english(token.word, language)
    ]
    if not unknown:
        return []
    named = {at for one in mentions if one.is_landmark for at in one.span.indices}.union(skipped)
    # Without its capital, a name that the map lacks looks like any strange word.
    has_case = not (text.text.islower() or text.text.isupper())
    plain = {token.start for token in plain_tokens(text.text, text.tokens)}
    free = [at for at, token in enumerate(text.tokens) if at not in named and token.start in plain]
    unknown = [at for at in unknown if at in free]
    if not text.is_unknown:
        unknown = [
            at
            for at in unknown
            if len(word := text.tokens[at].folded) >= SHORTEST_WORD
            and word not in ranks(ENGLISH)
            and not text.text[text.tokens[at].start].isupper()
        ]
        known = sum(at not in unknown and text.tokens[at].number is None for at in free)
        is_long = any(len(text.tokens[at].folded) >= SHORTEST_LONE_WORD for at in unknown)
        if len(unknown) <= known or len(unknown) < (1 if has_case and is_long else 2 if has_case else 3):
            return []
    return [Span(at, at + 1) for at in unknown]
