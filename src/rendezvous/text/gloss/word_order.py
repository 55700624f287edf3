"""Put the glosses of another language in the order of English: "calle Mayor" becomes "Mayor street"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from rendezvous.text.gloss.glossary import Glossary
from rendezvous.text.gloss.glosser import Gloss
from rendezvous.text.language import Language
from rendezvous.text.tokens import Token, respelt

LONGEST_STREET, MOST_PARTICLES = 5, 3
_DROPPED = Token(0, 0, "", "", "")
_GAPS_BY_STRENGTH = ".,/- "


def in_english_order(glosses: Sequence[Gloss], glossary: Glossary, language: Language) -> list[Token]:
    ordered, first = list[Gloss](), 0
    while first < len(glosses):
        stop, moved = (
            _street(glosses, first, glossary, language)
            or _named_kind(glosses, first, language)
            or _noun(glosses, first, glossary, language)
        )
        if stop > first + 1:
            gaps = [glosses[first].tokens[0].gap, *" " * sum(len(one.tokens) for one in moved)]
            tokens = [token for one in moved for token in one.tokens]
            moved = [Gloss([replace(one, gap=gap) for one, gap in zip(tokens, gaps, strict=False)], [])]
        ordered, first = ordered + moved, stop
    return _with_verbs_early(_with_headings_first(list(_tokens(ordered)), language), language)


def _with_headings_first(tokens: list[Token], language: Language) -> list[Token]:
    """ "Geh auf der Allee nach Norden" is "go north on", and "von dir aus nördlich" is "north of you"."""
    say = language.concepts
    for index, token in enumerate(tokens):
        after = tokens[index + 1] if index + 1 < len(tokens) and not tokens[index + 1].follows_pause else None
        is_led = after and (after.word in say.origin_cue or after.is_capital or after.key in say.oriented)
        if not (token.is_glossed and token.word in language.compass) or token.follows_pause or is_led:
            continue
        first = max(at for at in range(index) if not at or tokens[at].follows_pause)
        words = [one.word for one in tokens[first:index]]
        if words[-1] in say.follower and not say.origin_cue.isdisjoint(words[-2:-1]):
            of = replace(respelt(tokens[index - 2], min(say.of), language), gap=" ", is_glossed=True)
            tokens[index - 2 : index + 1] = [replace(token, gap=tokens[index - 2].gap), of, tokens[index - 1]]
        elif words[0] in say.heading_cue and words[-1] in say.street_type and words[1:2] != words[-1:]:
            tokens[first + 1 : index + 1] = [token, *tokens[first + 1 : index]]
    return tokens


def _with_verbs_early(tokens: list[Token], language: Language) -> list[Token]:
    """ "Wenn du den Park siehst" is "if you see the park", and "am Park vorbei" is "past the park"."""
    say = language.concepts
    pauses = [at for at, token in enumerate(tokens) if not at or token.follows_pause]
    for first, stop in pairwise([*pauses, len(tokens)]):
        words, last = [token.word for token in tokens[first:stop]], tokens[stop - 1]
        if not last.is_glossed:
            continue
        if last.word in say.final_verb and (subject := next(say.subject_lead.find(words[:-2]), None)):
            tokens[first + subject.stop : stop] = [last, *tokens[first + subject.stop : stop - 1]]
        elif last.word in say.beyond and (cues := list(say.place_preposition.find(words[:-2]))):
            at = first + cues[-1].first
            tokens[at], tokens[stop - 1] = (
                replace(respelt(tokens[at], last.word, language), is_glossed=True),
                _DROPPED,
            )
    return [token for token in tokens if token is not _DROPPED]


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
    is_type = kind.part == "nouns" and len(kind.tokens) == 1 and kind.tokens[0].word in types
    if not (is_type and glossary.adjectives_follow):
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
    is_uncased = not any(token.is_capital for one in glosses for token in one.typed)
    while at < len(glosses) and at - stop <= MOST_PARTICLES and len(name) < LONGEST_STREET:
        typed, at = glosses[at].typed[0], at + 1
        if typed.follows_pause:
            break
        # Where nothing has a capital, the name is any word that has no gloss.
        is_plain = glosses[at - 1].part is not None if is_uncased else typed.is_glossed
        if typed.is_capital or not (is_capital or is_plain or typed.number is not None):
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


def _named_kind(glosses: Sequence[Gloss], first: int, language: Language) -> tuple[int, list[Gloss]] | None:
    """ "Banco Harlow" is Harlow bank."""
    kind, stop = glosses[first], first + 1
    if not (kind.tokens and kind.tokens[0].senses):
        return None
    while (token := _follows(glosses, stop)) and token.is_capital and not glosses[stop].part:
        if glosses[stop].tokens[-1].word in language.concepts.street_type:
            return None
        stop += 1
    is_whole = not (_follows(glosses, stop) and glosses[stop].typed[0].is_capital)
    return (stop, [*glosses[first + 1 : stop], kind]) if stop > first + 1 and is_whole else None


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
