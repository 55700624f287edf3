"""Stated distances: "200 m", "3-4 blocks", "half a mile", "a five minute walk"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rendezvous.text.language import Language
from rendezvous.text.tokens import Token, singular

# So many blocks are no distance: "the 1500 block" is a place.
HUNDRED = 100


@dataclass(frozen=True)
class Quantity:
    """The tokens `first` to `stop` state a distance. One of `metres` and `blocks` is zero."""

    first: int
    stop: int
    metres: float
    blocks: float
    is_rough: bool = False
    """Whether its unit is itself only a guess, as a minute's walk is."""


def find_quantities(tokens: Sequence[Token], words: list[str], language: Language) -> list[Quantity]:
    say, found = language.concepts, list[Quantity]()
    unit_m = 0.0
    for index, token in enumerate(tokens):
        in_blocks = token.word in say.block or token.word in say.counted_street
        if not in_blocks and token.key not in language.metres:
            continue
        first, amount = _amount_before(tokens, words, index, language)
        is_named = tokens[index - 1].is_ordinal and (token.word not in say.block or token.word != token.key)
        # "A foot" is far more often a word than a distance.
        is_word = (
            words[index - 1] in say.indefinite_article
            and first == index - 1
            and 0 < language.metres.get(token.key, 0) < 1
        )
        if not amount or is_word or is_named or (in_blocks and amount >= HUNDRED):
            continue
        stop = say.and_a_half.after(words, index + 1)
        amount += 0.5 * (stop > index + 1)
        last_unit_m, unit_m = unit_m, language.metres.get(token.key, 0)
        is_rough = token.key in say.rough_unit or language.amounts.get(words[first], 0) > 1
        quantity = Quantity(first, stop, amount * unit_m, amount * in_blocks, is_rough)
        # "1 km 500 m"
        is_rest = found and found[-1].stop == first and 0 < quantity.metres < last_unit_m
        if is_rest and not (found[-1].is_rough or quantity.is_rough):
            found[-1] = replace(found[-1], stop=stop, metres=found[-1].metres + quantity.metres)
        else:
            found.append(quantity)
    return sorted([*found, *_elided(found, tokens, language)], key=lambda one: one.first) if found else found


def _elided(found: Sequence[Quantity], tokens: Sequence[Token], language: Language) -> Iterator[Quantity]:
    """The "50" of "200 m north and 50 east" is in metres too."""
    say = language.concepts

    def after_direction(at: int) -> int:
        """The stop of a point of the compass that a distance ending at `at` is said with; else 0."""
        while at < len(tokens) and tokens[at].word in say.offset_padding and not tokens[at].follows_pause:
            at += 1
        is_there = at < len(tokens) and tokens[at].word in language.compass and not tokens[at].follows_pause
        return at + 1 if is_there else 0

    for quantity in found:
        unit, at = tokens[quantity.stop - 1], after_direction(quantity.stop)
        unit_m = language.metres.get(unit.key, 0)
        while at and (unit_m or quantity.blocks):
            while at < len(tokens) and tokens[at].word in say.leg_joiner:
                at += 1
            is_one = at < len(tokens) and tokens[at].is_glossed and tokens[at].word in say.indefinite_article
            stop = (is_one or (at < len(tokens) and tokens[at].is_count)) and after_direction(at + 1)
            # In "then 50 West 4th Street" it is a house's number.
            if not stop or not (
                stop == len(tokens) or tokens[stop].follows_pause or tokens[stop].word in say.function_word
            ):
                break
            amount = tokens[at].number or 1
            yield Quantity(at, at + 1, amount * unit_m, 0 if unit_m else amount, quantity.is_rough)
            at = stop


def _amount_before(
    tokens: Sequence[Token], words: list[str], unit: int, language: Language
) -> tuple[int, float]:
    say, at = language.concepts, unit - 1
    while at > max(unit - 3, 0) and words[at] in say.amount_padding:
        at -= 1
    if at < 0:
        return 0, 0
    amount = tokens[at].number or language.amounts.get(words[at], 0)
    if (
        words[at] in language.scales
        and (count := say.of.before(words, at) - 1) >= 0
        and words[count] in language.amounts
    ):
        # "A couple of hundred metres"
        return count, amount * language.amounts[words[count]]
    if words[at] in say.indefinite_article:
        # "Half a mile", "three quarters of a mile", "a tenth of a mile"
        part = say.of.before(words, at) - 1
        if part >= 0 and (share := language.fractions.get(singular(words[part], language))):
            parts = tokens[part - 1].number if part and words[part] not in language.fractions else None
            return (part - 1, parts * share) if parts else (part, share)
        if part >= 0 and 0 < (fraction := tokens[part].number or 0) < 1:
            return part, fraction
    elif 0 < (half := say.and_a_half.before(words, at + 1)) <= at and (whole := tokens[half - 1].number):
        return half - 1, whole + 0.5
    elif words[at] in language.fractions and at > 0 and tokens[at - 1].is_count:
        # "Three quarter mile"
        return at - 1, (tokens[at - 1].number or 1) * language.fractions[words[at]]
    elif tokens[at].number and at > 0:
        # A range counts as its middle.
        low = (
            at - 2
            if at > 1 and words[at - 1] in say.range_joiner
            else at - 1
            if tokens[at].gap == "-"
            else at
        )
        if amount / 3 <= (least := tokens[low].number or 0) < amount:
            return low, (least + amount) / 2
    return at, amount
