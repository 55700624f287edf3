"""Stated distances: "200 m", "3-4 blocks", "half a mile", "a five minute walk"."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from rendezvous.text import vocabulary as v
from rendezvous.text.tokens import Token

# Words that may stand between an amount and its unit: "a couple of short blocks".
_PADDING = frozenset({"of", "more", "short", "long", "city", "full", "whole", "small", "big", "so", "or"})


@dataclass(frozen=True)
class Quantity:
    """The tokens `first` to `stop` state a distance. One of `metres` and `blocks` is zero."""

    first: int
    stop: int
    metres: float
    blocks: float


def find_quantities(tokens: Sequence[Token]) -> list[Quantity]:
    found = []
    for index, token in enumerate(tokens):
        in_blocks = token.key == "block" or token.word in ("streets", "avenues", "roads")
        if not in_blocks and token.key not in v.METRES:
            continue
        first, amount = _amount_before(tokens, index)
        if amount and not (tokens[index - 1].is_ordinal and token.word != "block"):
            stop = index + 1
            if [t.word for t in tokens[stop : stop + 3]] == ["and", "a", "half"]:
                stop, amount = stop + 3, amount + 0.5
            found.append(Quantity(first, stop, amount * v.METRES.get(token.key, 0), amount * in_blocks))
    return found


def _amount_before(tokens: Sequence[Token], unit: int) -> tuple[int, float]:
    at = unit - 1
    while at > max(unit - 3, 0) and tokens[at].word in _PADDING:
        at -= 1
    if at < 0:
        return 0, 0
    amount = tokens[at].number or v.AMOUNTS.get(tokens[at].word, 0)
    before = [token.word for token in tokens[max(at - 3, 0) : at]]
    if tokens[at].word in ("a", "an"):
        # "Half a mile", "three quarters of a mile", "a tenth of a mile"
        part = at - 1 - (before[-1:] == ["of"])
        if part >= 0 and (share := v.FRACTIONS.get(tokens[part].word.removesuffix("s"))):
            parts = tokens[part - 1].number if part and tokens[part].word.endswith("s") else None
            return (part - 1, parts * share) if parts else (part, share)
        if part >= 0 and 0 < (fraction := tokens[part].number or 0) < 1:
            return part, fraction
    elif tokens[at].word == "half" and before[1:] == ["and", "a"] and (whole := tokens[at - 3].number):
        return at - 3, whole + 0.5
    elif tokens[at].number and at > 0:
        # A range counts as its middle.
        low = at - 2 if at > 1 and before[-1] in ("or", "to") else at - 1 if tokens[at].gap == "-" else at
        if amount / 3 <= (least := tokens[low].number or 0) < amount:
            return low, (least + amount) / 2
    return at, amount
