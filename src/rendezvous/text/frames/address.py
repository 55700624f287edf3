"""A house number or a hundred block beside a street: "221B Baker St", "Via Roma, 5", "1500 block of Elm"."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from rendezvous.text.concepts import Span
from rendezvous.text.house_numbers import SUFFIXES, HouseNumber, read_house_number
from rendezvous.text.phrasing import Phrasing
from rendezvous.text.quantities import HUNDRED


@dataclass(frozen=True)
class Address:
    number: HouseNumber
    span: Span
    """The number, and the words that join it to the street."""
    street: Span

    @property
    def is_number_first(self) -> bool:
        return self.span.first < self.street.first


@dataclass(frozen=True)
class HundredBlock(Address):
    """The stretch of a street that has the hundred numbers from `number` on."""


def find_addresses(text: Phrasing) -> Iterator[Address]:
    say, words, tokens = text.say, text.words, text.tokens
    for first, token in enumerate(tokens):
        is_first_block = token.word in say.first_block
        if not (token.is_count or is_first_block) or first in text.measured:
            continue
        if stop := _masked_hundred(text, first):
            hundred = int(token.number or 0) * (HUNDRED if tokens[stop - 1].number is None else 1)
            yield from _hundred_blocks(text, first, say.block.after(words, stop), hundred)
        elif text.word(first + 1) in say.block:
            hundred = int(token.number or 0)
            if hundred >= HUNDRED or hundred == 0:
                yield from _hundred_blocks(text, first, first + 2, hundred - hundred % HUNDRED)
        elif not is_first_block and token.gap != "-":
            for stop in _number_stops(text, first):
                typed = text.typed(first, stop)
                if not (number := read_house_number(typed if typed[:1].isdigit() else token.key)):
                    continue
                lead = say.number_sign.before([one.folded for one in tokens[:first]], first) if first else 0
                lead = min(lead, say.number_sign.before(words, first))
                after = say.address_joiner.after(words, stop)
                if stop < len(tokens) and tokens[stop].is_glossed:
                    # "Au 12 de la rue Haute"
                    after = max(after, say.of.after(words, stop))
                if after < len(tokens) and tokens[after].gap not in "./":
                    yield Address(number, Span(lead, after), text.slot_from(after))
                if lead > 0 and _may_follow_street(text, lead, stop):
                    yield Address(number, Span(lead, stop), text.slot_until(lead))


def _masked_hundred(text: Phrasing, first: int) -> int:
    """The stop of "15XX" or "1500-1599"; else 0."""
    if first + 1 == len(text.tokens):
        return 0
    number, after = text.tokens[first].number or 0, text.tokens[first + 1]
    is_masked = after.start == text.tokens[first].end and after.word in text.say.masked_digits
    is_whole = (
        after.gap == "-"
        and not number % HUNDRED
        and after.number in (number + HUNDRED - 2, number + HUNDRED - 1)
    )
    return first + 2 if is_masked or is_whole else 0


def _hundred_blocks(text: Phrasing, first: int, end: int, hundred: int) -> Iterator[HundredBlock]:
    number = HouseNumber(hundred, last=hundred)
    stop = text.say.on.after(text.words, text.say.of.after(text.words, end))
    yield HundredBlock(number, Span(first, stop), text.slot_from(stop))
    if lead := text.say.definite_article.before(text.words, first):
        yield HundredBlock(number, Span(lead, end), text.slot_until(lead))


def _number_stops(text: Phrasing, first: int) -> Iterator[int]:
    """Where a house number may end. What touches it is part of it, and what is a space away may be."""
    tokens = text.tokens
    for stop in range(first + 1, min(first + 4, len(tokens)) + 1):
        if stop == len(tokens):
            yield stop
            return
        token = tokens[stop]
        between = text.text[tokens[stop - 1].end : token.start].replace("–", "-")
        is_letter = token.folded in SUFFIXES or (len(token.folded) == 1 and token.number is None)
        is_part = is_letter or (token.is_count and token.folded.isdigit())
        # In "200 E 21st St" and "200E 21st St" the letter is a direction.
        if not (is_part and between in ("", "-", "/")) or token.bearing_deg is not None:
            yield stop
            if (
                not is_part
                or between.strip() not in ("", "-", "/")
                or (between and token.bearing_deg is not None)
            ):
                return


def _may_follow_street(text: Phrasing, first: int, stop: int) -> bool:
    """In "on Elm Street 2 doors down", the number is no house's."""
    token = text.tokens[first]
    is_closed = text.pauses_at(stop) or text.word(stop) in text.say.function_word
    is_spelt = token.is_count and not token.folded[0].isdigit()
    is_spelt = is_spelt and not (token.is_glossed and text.pauses_at(stop))
    return token.gap not in ("/" if text.is_brief else "./") and not is_spelt and (is_closed or text.is_brief)


def unit_tokens(text: Phrasing) -> set[int]:
    """The tokens that name a part of a building: "Apt 4B", "3rd floor", "#12"."""
    tokens, found = text.tokens, set[int]()
    for first, stop in text.say.unit.find(text.words):
        while stop < len(tokens) and _is_code(text, stop) and not tokens[stop].follows_pause:
            stop += 1
        is_numbered = first > 0 and tokens[first - 1].is_ordinal
        if is_numbered or stop > first + 1:
            found.update(range(first - is_numbered, stop))
    return found


def _is_code(text: Phrasing, index: int) -> bool:
    return text.tokens[index].is_count or len(text.tokens[index].folded) == 1
