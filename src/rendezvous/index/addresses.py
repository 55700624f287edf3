"""Find house numbers beside the names of streets, and place those that are not mapped."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from rendezvous.index.gazetteer import Gazetteer
from rendezvous.index.referents import Referents
from rendezvous.link.mentions import Kind, Mention
from rendezvous.text.tokens import Token, word_at

# A house number that is not mapped is placed between mapped ones this close in number and in space.
NUMBER_REACH, NUMBER_REACH_M = 60, 400
# "Nr" and "n." have been spelt out as "near" and "north".
_NUMBER_SIGNS = ("no", "number", "near", "north")


def find_addresses(
    tokens: Sequence[Token], streets: list[Mention], measured: set[int], gazetteer: Gazetteer
) -> Iterator[Mention]:
    for street in streets:
        before = street.first - 1 - (word_at(tokens, street.first - 1) in ("a", "b", "c", "bis"))
        after = street.stop + (word_at(tokens, street.stop) in _NUMBER_SIGNS)
        for index in (before, after):
            if not 0 <= index < len(tokens) or index in measured or street.meaning is None:
                continue
            number = tokens[index].number
            if number and not tokens[index].is_ordinal and tokens[max(index, street.first)].gap != ".":
                span = min(index, street.first), max(index + 1, street.stop)
                if mention := _address(int(number), street.meaning, span, gazetteer):
                    yield mention
                    break


def _address(number: int, street: Referents, span: tuple[int, int], gazetteer: Gazetteer) -> Mention | None:
    houses = [
        (other, row, quality)
        for street_row, quality in street.items()
        for other, row in gazetteer.house_numbers(street_row)
    ]
    if exact := {row: quality for other, row, quality in houses if other == number}:
        return Mention(Kind.ADDRESS, *span, Referents.from_qualities(exact))
    same_side = [(other, row) for other, row, _ in houses if other % 2 == number % 2]
    lower = max((house for house in same_side if number - NUMBER_REACH <= house[0] < number), default=None)
    higher = min((house for house in same_side if number < house[0] <= number + NUMBER_REACH), default=None)
    at = gazetteer.area.at
    if lower and higher and np.abs(at[lower[1]] - at[higher[1]]) < NUMBER_REACH_M:
        share = (number - lower[0]) / (higher[0] - lower[0])
        position = complex(at[lower[1]] + share * (at[higher[1]] - at[lower[1]]))
        return Mention(Kind.ADDRESS, *span, position=position, fit=0.7)
    gap, row = min(((abs(other - number), row) for other, row, _ in houses), default=(NUMBER_REACH, 0))
    return Mention(Kind.ADDRESS, *span, position=complex(at[row]), fit=0.4) if gap <= 10 else None
