"""Give glosses the articles and prepositions that English has before a street, a distance or a direction."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rendezvous.text.gloss.word_order import LONGEST_STREET
from rendezvous.text.language import Language
from rendezvous.text.tokens import UNGLOSSED, Token, respelt

# A distance with no unit is a multiple of this.
ROUND_M = 25


def with_english_prepositions(tokens: list[Token], language: Language) -> list[Token]:
    """English has "on Elm Street" for "in the Elm Street", and "200 m north" for "at 200 m north"."""
    say, kept = language.concepts, list[Token]()
    for index, token in enumerate(tokens):
        rest = tokens[index + 1 : index + LONGEST_STREET + 3] if token.is_glossed else []
        is_article = token.word in say.definite_article
        is_lead = token.word in say.distance_lead and not (kept and kept[-1].is_count)
        is_at = token.word in say.place_preposition and not (
            kept and (kept[-1].is_capital or kept[-1].word in say.street_type)
        )
        is_goal = token.word in say.place_preposition and rest and _is_goal(kept, rest, language)
        if token.is_glossed and _lacks_unit(kept, tokens[index : index + 3], language):
            kept.append(replace(respelt(kept[-1], min(say.unsaid_unit), language), gap=" ", is_glossed=True))
        if token.is_glossed and token.word in say.hand:
            _drop_before_turning(kept, language)
        if (
            (is_article and _is_street(rest, language))
            or (is_lead and _is_distance(rest, language))
            or (is_goal and rest[0].key in language.compass)
        ):
            tokens[index + 1] = replace(rest[0], gap=token.gap)
        elif is_article and token.gap == "," and rest and _opens_relative(rest, language):
            first, *others = (respelt(token, word, language) for word in say.relative.phrases[0])
            kept += [
                replace(first, is_glossed=True),
                *(replace(one, gap=" ", is_glossed=True) for one in others),
            ]
        elif (token.word in say.area_cue or is_at) and _is_street(rest, language):
            kept.append(replace(respelt(token, max(say.on), language), is_glossed=True))
        elif is_goal:
            kept.append(replace(respelt(token, min(say.goal_preposition), language), is_glossed=True))
        else:
            kept.append(token)
    return kept


def _opens_relative(after: Sequence[Token], language: Language) -> bool:
    """Whether the article before them is a pronoun: "das Café, das nördlich der Kirche liegt"."""
    say, first = language.concepts, after[0]
    is_direction = first.key in language.compass and len(after) > 1 and after[1].word in say.of
    is_position = say.position.after([token.word for token in after], 0) > 0 or first.word in say.middle
    return first.is_glossed and (
        is_direction or is_position or first.word in say.offset_padding or _is_distance(after, language)
    )


def _lacks_unit(before: Sequence[Token], after: Sequence[Token], language: Language) -> bool:
    """In Central America, "de la iglesia, 300 norte" is in metres."""
    say = language.concepts
    if not (before and before[-1].is_count and (before[-1].number or 1) % ROUND_M == 0):
        return False
    is_from = before[0].word in say.start_cue and before[-2].word not in say.street_type
    word = next((token for token in after if token.word not in say.offset_padding), after[0])
    return is_from and word.key in language.compass and not after[0].follows_pause


def _drop_before_turning(kept: list[Token], language: Language) -> None:
    """ "In the second on the" becomes "the second"."""
    say = language.concepts
    if len(kept) > 2 and kept[-3].is_ordinal and kept[-2].word in say.on:
        del kept[-2:]
        if len(kept) > 2 and kept[-3].word in say.position and kept[-2].word in say.definite_article:
            kept[-3:-1] = [replace(kept[-2], gap=kept[-3].gap)]


def _is_goal(before: Sequence[Token], after: Sequence[Token], language: Language) -> bool:
    """Whether the preposition between them is that of "go to", "two to three" or "to the north"."""
    say = language.concepts
    if before and (before[-1].word in say.heading_cue or (before[-1].is_count and after[0].is_count)):
        return True
    first, *rest = after[1:] if after[1:] and after[0].word in say.function_word else after
    is_place = bool(rest) and not rest[0].follows_pause and rest[0].key in say.oriented
    return (
        first.is_glossed and first.key in language.compass and not (is_place or _is_street(after, language))
    )


def _is_street(tokens: Sequence[Token], language: Language) -> bool:
    """Whether they begin with a street's name, or with an article and that."""
    say = language.concepts
    tokens = tokens[1:] if tokens and tokens[0].word in say.definite_article else tokens
    for index, token in enumerate(tokens):
        if token.follows_pause:
            break
        if token.word in say.street_type:
            # "La segunda calle" is a count, where "la calle 2" and "la Segunda Calle" are names.
            is_count = tokens[0].is_glossed and not token.is_capital and tokens[0].start < token.start
            return index > 0 and not (index == 1 and is_count)
        if token.is_glossed and not (token.is_capital or token.is_ordinal or token.key in language.compass):
            break
    return False


def _is_distance(tokens: Sequence[Token], language: Language) -> bool:
    say = language.concepts
    for token in tokens:
        if token.key in language.metres or token.word in say.block or token.word in say.counted_street:
            return token is not tokens[0]
        is_amount = token.is_count or token.word == UNGLOSSED or token.word in language.amounts
        is_amount = is_amount or token.word in language.scales
        if token.follows_pause or not (is_amount or token.word in say.offset_padding - say.function_word):
            break
    return False
