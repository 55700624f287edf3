"""Put the glosses of another language in the order of English: "calle Mayor" becomes "Mayor street"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rendezvous.text.gloss import Gloss
from rendezvous.text.glossary import Glossary
from rendezvous.text.language import Language
from rendezvous.text.tokens import UNGLOSSED, Token, respelt

LONGEST_STREET, MOST_PARTICLES = 5, 3
_GAPS_BY_STRENGTH = ".,/- "


def in_english_order(glosses: Sequence[Gloss], glossary: Glossary, language: Language) -> list[Token]:
    ordered, first = list[Gloss](), 0
    while first < len(glosses):
        stop, moved = _street(glosses, first, glossary, language) or _noun(glosses, first, glossary, language)
        if stop > first + 1:
            gaps = [glosses[first].tokens[0].gap, *" " * sum(len(one.tokens) for one in moved)]
            tokens = [token for one in moved for token in one.tokens]
            moved = [Gloss([replace(one, gap=gap) for one, gap in zip(tokens, gaps, strict=False)], [])]
        ordered, first = ordered + moved, stop
    return _with_prepositions(list(_tokens(ordered)), language)


def _tokens(glosses: Sequence[Gloss]) -> Iterator[Token]:
    """The pause before a word that says nothing comes before the next."""
    gap = "."
    for gloss in glosses:
        if not gloss.tokens and gloss.part:
            gap = min(gap, gloss.typed[0].gap.replace("-", " "), key=_GAPS_BY_STRENGTH.index)
        for token in gloss.tokens:
            yield replace(token, gap=gap) if gap != " " and token.gap in "- " else token
            gap = " "


def _follows(glosses: Sequence[Gloss], at: int) -> Token | None:
    """The first token of a gloss, if no pause comes before it."""
    is_there = at < len(glosses) and glosses[at].tokens and not glosses[at].tokens[0].follows_pause
    return glosses[at].tokens[0] if is_there else None


def _is_direction(glosses: Sequence[Gloss], at: int, language: Language) -> bool:
    """Of the words before it: not the "north" of "north of the park"."""
    token, after = _follows(glosses, at), _follows(glosses, at + 1)
    is_lone = token is not None and token.key in language.compass and len(glosses[at].tokens) == 1
    return is_lone and not (after and after.word in language.concepts.origin_cue)


def _street(
    glosses: Sequence[Gloss], first: int, glossary: Glossary, language: Language
) -> tuple[int, list[Gloss]] | None:
    kind, types = glosses[first], language.concepts.street_type
    if kind.part != "nouns" or len(kind.tokens) != 1 or kind.tokens[0].word not in types:
        return None
    if (
        first
        and not kind.tokens[0].follows_pause
        and any(one.is_ordinal for one in glosses[first - 1].tokens)
    ):
        return None
    name, stop = list[Gloss](), first + 1
    if (token := _follows(glosses, stop)) and token.key in language.compass and _follows(glosses, stop + 1):
        name, stop = [glosses[stop]], stop + 1
    if (token := _follows(glosses, stop)) and token.number is not None:
        return _numbered(glosses, first, stop, name, language)
    at, is_capital = stop, None
    while at < len(glosses) and at - stop <= MOST_PARTICLES and len(name) < LONGEST_STREET:
        typed, at = glosses[at].typed[0], at + 1
        if typed.follows_pause:
            break
        if typed.is_capital or not (is_capital or typed.is_glossed or typed.number is not None):
            if is_capital is not None and at - stop > 1 and typed.folded not in glossary.particles:
                break
            # In "Via del Mercato" there is no market.
            is_kept = any(token.key in language.compass for token in glosses[at - 1].tokens)
            word = glosses[at - 1] if is_kept else Gloss([*map(_as_name, glosses[at - 1].typed)], [])
            name, stop, is_capital = [*name, word], at, typed.is_capital
        elif typed.folded not in glossary.particles:
            break
    words = [token for one in name for token in one.tokens]
    if is_capital is None or not words:
        return None
    if words[-1].word in types:
        # "La calle Walnut Street"
        return stop, [name[0]._replace(tokens=[replace(words[0], gap=kind.tokens[0].gap), *words[1:]])]
    if _is_direction(glosses, stop, language):
        name, stop = [glosses[stop], *name], stop + 1
    return stop, [*name, kind]


def _as_name(token: Token) -> Token:
    return replace(token, is_glossed=False)


def _numbered(
    glosses: Sequence[Gloss], first: int, at: int, directions: list[Gloss], language: Language
) -> tuple[int, list[Gloss]] | None:
    """ "Calle 42 oeste" is West 42nd Street. In "calle 200 metros", the number is a distance's."""
    number, after, stop = glosses[at].tokens, _follows(glosses, at + 1), at + 1
    if after and (after.key in language.metres or after.word in language.concepts.block):
        return None
    if number[0].is_count and number[0].key.isdigit():
        value = sum(int(token.number or 0) for token in number)
        number = [respelt(number[0], f"{value}{language.endings['ordinal'][-1]}", language)]
    if after and after.start == number[0].end and len(glosses[stop].typed[0].folded) == 1:
        # "Calle 15A"
        number, stop = [*number, glosses[stop].typed[0]], stop + 1
    if not directions and _is_direction(glosses, stop, language):
        directions, stop = [glosses[stop]], stop + 1
    return stop, [*directions, Gloss(number, []), glosses[first]]


def _noun(
    glosses: Sequence[Gloss], first: int, glossary: Glossary, language: Language
) -> tuple[int, list[Gloss]]:
    """With the adjectives that follow it, and the direction of "lado norte"."""
    noun, stop = glosses[first], first + 1
    has_sides = noun.part and noun.tokens and noun.tokens[-1].key in language.concepts.oriented
    if (has_sides or (noun.part == "nouns" and noun.tokens)) and glossary.adjectives_follow:
        while (token := _follows(glosses, stop)) and (
            glosses[stop].part == "adjectives"
            or (has_sides and token.key in language.compass and token.is_glossed)
        ):
            stop += 1
    if stop == first + 1:
        return stop, [noun]
    # The gloss of "au coin" has words before its noun.
    lead = 0 if noun.part == "nouns" else len(noun.tokens) - 1
    return stop, [
        Gloss(noun.tokens[:lead], []),
        *reversed(glosses[first + 1 : stop]),
        Gloss(noun.tokens[lead:], []),
    ]


def _with_prepositions(tokens: list[Token], language: Language) -> list[Token]:
    """English has "on Elm Street" for "in the Elm Street", and "200 m north" for "at 200 m north"."""
    say, kept = language.concepts, list[Token]()
    for index, token in enumerate(tokens):
        rest = tokens[index + 1 : index + LONGEST_STREET + 3] if token.is_glossed else []
        is_article = token.word in say.definite_article
        is_lead = token.word in say.distance_lead and not (kept and kept[-1].is_count)
        if (is_article and _is_street(rest, language)) or (is_lead and _is_distance(rest, language)):
            tokens[index + 1] = replace(rest[0], gap=token.gap)
        elif token.word in say.area_cue and _is_street(rest, language):
            kept.append(replace(respelt(token, max(say.on), language), is_glossed=True))
        elif token.word in say.place_preposition and rest and _is_goal(kept, rest, language):
            kept.append(replace(respelt(token, min(say.goal_preposition), language), is_glossed=True))
        else:
            kept.append(token)
    return kept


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
        is_amount = token.is_count or token.word in language.amounts or token.word == UNGLOSSED
        if token.follows_pause or not (is_amount or token.word in say.offset_padding - say.function_word):
            break
    return False
