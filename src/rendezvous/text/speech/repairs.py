"""Corrections. "34th and Madison, I mean Lexington" loses the part that is most like what replaces it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from rendezvous.text.concepts import Span
from rendezvous.text.frames.route_words import route_words
from rendezvous.text.language import Language
from rendezvous.text.speech.chatter import without
from rendezvous.text.tokens import Token
from rendezvous.text.word_classes import word_classes

# A correction reaches back over so many tokens at most.
REACH = 14
MOST_REPAIRS = 8


class _Sort(Enum):
    PLACE = auto()
    STREET = auto()
    NUMBER = auto()
    DIRECTION = auto()
    NAME = auto()


class _Part(NamedTuple):
    """A name or a number, and the word before it."""

    span: Span
    kind: _Sort
    lead: str


def repaired(tokens: list[Token], language: Language, *, is_spoken: bool) -> list[Token]:
    say, first = language.concepts, 1
    for _ in range(MOST_REPAIRS):
        words = [token.word for token in tokens]
        cues = [*say.correction.find(words), *(say.correction_padding.find(words) if is_spoken else ())]
        if (cue := min((one for one in cues if one.first >= first), default=None)) is None:
            break
        stop, is_sure = cue.first, False
        while (
            end := max(say.correction.after(words, stop), say.correction_padding.after(words, stop))
        ) > stop:
            stop, is_sure = end, is_sure or say.correction.after(words, stop) == end
        is_sure = is_sure or (stop - cue.first > 1 and words[cue.first] in say.no)
        whole = Span(cue.first, stop)
        mended = _other_hand(tokens, whole, language, is_sure=is_sure)
        mended = mended or _mended(tokens, whole, language, is_sure=is_sure)
        tokens, first = (mended, max(stop - len(tokens) + len(mended), 1)) if mended else (tokens, stop)
    return tokens


def _other_hand(tokens: list[Token], cue: Span, language: Language, *, is_sure: bool) -> list[Token] | None:
    """ "Turn left, sorry, right", and "turn left, I mean turn right"."""
    words, hands = [token.word for token in tokens], route_words(language).hands
    slip = cue.first - 1
    repair = cue.stop + (slip > 0 and words[cue.stop : cue.stop + 1] == [words[slip - 1]])
    if repair >= len(words) or len(hands & {words[slip], words[repair]}) < 2:
        return None
    # "On your left, actually right by the bank" corrects nothing.
    if not (is_sure or tokens[cue.stop].follows_pause or repair > cue.stop):
        return None
    return [*tokens[:slip], replace(tokens[repair], gap=tokens[slip].gap), *tokens[repair + 1 :]]


def _mended(tokens: list[Token], cue: Span, language: Language, *, is_sure: bool) -> list[Token] | None:
    say, words = language.concepts, [token.word for token in tokens]
    new = list(_parts(tokens, Span(cue.stop, min(cue.stop + REACH, len(tokens))), language))
    # In "Via Roma 23, I mean 27", the number alone is the slip.
    is_number = bool(new) and new[0].kind == _Sort.NUMBER
    old = list(_parts(tokens, Span(max(cue.first - REACH, 0), cue.first), language, numbers_apart=is_number))
    if not old or not new or not say.negation.isdisjoint(words[cue.stop : new[0].span.first]):
        return None
    dropped, repair = set(cue.indices), new[0]
    # "I mean he's bleeding" corrects nothing.
    if repair.span.first > cue.stop and (
        not is_sure or (repair.kind == _Sort.NAME and repair.lead not in say.position)
    ):
        return None
    is_pair = len(new) > 1 and new[1].lead in say.conjunction and new[1].span.first == repair.span.stop + 1
    is_address = len(new) > 1 and repair.kind == _Sort.NUMBER and new[1].span.first == repair.span.stop
    wrong = max(reversed(old), key=lambda part: _likeness(part, repair, tokens))
    is_like = wrong.kind == repair.kind != _Sort.NAME or (is_pair and old[-1].lead in say.conjunction)
    is_set_off = tokens[cue.first].follows_pause and tokens[cue.stop].follows_pause
    head = tokens[repair.span.first]
    is_name = words[cue.first] not in say.no or head.is_capital or head.word not in language.common_words
    is_short = (
        is_name and repair.kind != _Sort.NUMBER and len(repair.span.indices) <= 2 and bool(old[-1].lead)
    )
    if not is_sure and (old[-1].span.stop < cue.first or not (is_like or is_set_off or is_short)):
        return None
    if not is_sure and words[cue.first] in say.number_sign and repair.kind == _Sort.NUMBER != wrong.kind:
        return None
    at = old.index(wrong)
    if (
        (is_pair or is_address)
        and len(old) > 1
        and not (wrong.kind == _Sort.PLACE and repair.kind == _Sort.PLACE)
    ):
        at = min(at, len(old) - 2) if is_address else max(_pairs(old, language), default=at)
        dropped.update(range(old[at].span.first, old[min(at + 1, len(old) - 1)].span.stop))
        return _bridged(tokens, dropped, cue, None)
    dropped.update(wrong.span.indices)
    if wrong.kind == _Sort.PLACE:
        dropped.update(
            range(
                wrong.span.first - (wrong.lead in say.definite_article | say.indefinite_article),
                wrong.span.first,
            )
        )
    if wrong.span.stop == cue.first:
        # It was the last thing said, and its correction takes its place.
        dropped.update(range(cue.stop, repair.span.first) if wrong.kind != _Sort.PLACE else ())
        if len(repair.span.indices) < len(wrong.span.indices) and _lacks_type(
            tokens, wrong, repair, language
        ):
            dropped.discard(wrong.span.stop - 1)
            return _typed(tokens, dropped, wrong, repair)
        return without(tokens, dropped, None)
    is_joined = at + 1 < len(old) and old[at + 1].lead in say.conjunction
    if is_joined:
        dropped.update([wrong.span.stop, *range(cue.stop, repair.span.first)])
    return _bridged(
        tokens,
        dropped,
        cue,
        "/" if is_joined else " " if repair.kind in (_Sort.NUMBER, _Sort.DIRECTION) else ",",
    )


def _lacks_type(tokens: list[Token], wrong: _Part, repair: _Part, language: Language) -> bool:
    types = language.concepts.street_type
    is_numbered = tokens[repair.span.stop - 1].is_ordinal and tokens[wrong.span.stop - 2].is_ordinal
    return is_numbered and tokens[wrong.span.stop - 1].word in types


def _typed(tokens: list[Token], dropped: set[int], wrong: _Part, repair: _Part) -> list[Token]:
    """ "3rd Avenue, I mean 2nd" is still an avenue."""
    last, kind = tokens[repair.span.stop - 1], tokens[wrong.span.stop - 1]
    added = [
        *tokens[: repair.span.stop],
        replace(kind, start=last.start, end=last.end),
        *tokens[repair.span.stop :],
    ]
    return without(added, dropped | {wrong.span.stop - 1}, None)


def _bridged(tokens: list[Token], dropped: set[int], cue: Span, gap: str | None) -> list[Token]:
    """Without the dropped tokens, and with `gap` where the cue was."""
    if cue.first - 1 not in dropped:
        tokens = [*tokens[: cue.first], replace(tokens[cue.first], gap=gap or ","), *tokens[cue.first + 1 :]]
    return without(tokens, dropped, None)


def _pairs(parts: list[_Part], language: Language) -> Iterator[int]:
    return (at - 1 for at, part in enumerate(parts) if at and part.lead in language.concepts.corner_joiner)


def _likeness(old: _Part, new: _Part, tokens: list[Token]) -> tuple[bool, bool, bool, float]:
    """Of two numbered streets, the slip is the one whose number is nearer."""
    ones, others = (tokens[part.span.first : part.span.stop] for part in (old, new))
    a, b = (next((token.number for token in run if token.is_ordinal), None) for run in (ones, others))
    is_same_kind = old.kind == new.kind or {old.kind, new.kind} == {_Sort.NAME, _Sort.STREET}
    is_same_type = old.kind == _Sort.STREET and len(ones) > 1 and ones[-1].word == others[-1].word
    apart = abs(a - b) if a is not None and b is not None else 0
    return is_same_kind, is_same_type, (a is None) == (b is None), -apart


def _parts(
    tokens: list[Token], within: Span, language: Language, *, numbers_apart: bool = False
) -> Iterator[_Part]:
    say, kinds = language.concepts, word_classes(language).category_words
    between = say.function_word.union(say.position, say.presence_padding, say.person, say.between, say.corner)
    first = within.first
    while first < within.stop:
        token, stop = tokens[first], first + 1
        lead = tokens[first - 1].word if first and not token.follows_pause else ""
        if token.word in between:
            first = stop
            continue
        # The "West" of "West 42nd" is part of the street's name.
        if token.word in language.compass and stop < within.stop and tokens[stop].is_ordinal:
            stop += not tokens[stop].follows_pause
        if token.is_count or tokens[stop - 1].word in language.compass:
            yield _Part(Span(first, stop), _Sort.NUMBER if token.is_count else _Sort.DIRECTION, lead)
            first = stop
            continue
        while stop < within.stop and not (tokens[stop].follows_pause or tokens[stop].word in between):
            if numbers_apart and tokens[stop].is_count:
                break
            if tokens[stop - 1].word in say.street_type or (
                tokens[stop - 1].is_ordinal and tokens[stop].word not in say.street_type
            ):
                break
            stop += 1
        last = tokens[stop - 1]
        if last.word in say.street_type or last.is_ordinal or lead in say.on:
            yield _Part(Span(first, stop), _Sort.STREET, lead)
        elif lead in say.definite_article | say.indefinite_article or (
            last.key in kinds and lead not in say.conjunction
        ):
            yield _Part(Span(first, stop), _Sort.PLACE, lead)
        else:
            yield _Part(Span(first, stop), _Sort.NAME, lead)
        first = stop
