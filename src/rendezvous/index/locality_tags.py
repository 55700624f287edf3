"""What the addresses on a map say of one key, such as their city, less the tags that are mistakes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection
from functools import cached_property

import numpy as np

from rendezvous.geo import Array
from rendezvous.index.extents import PointSet
from rendezvous.maps.area import MapArea
from rendezvous.maps.words import fold

# A tag is believed if another of its nearest has its value, and so do half of those within the distance.
NEIGHBOURS, NEIGHBOUR_M = 16, 300
# With fewer tags than this, none can be told from a mistake, and a value that is lacking means nothing.
FEW_TAGS, ENOUGH_TAGS = 10, 20
# A value that has this share of all tags needs no neighbours.
USUAL_SHARE = 0.9
# Tags cover a map if this share of it is within the distance of one.
COVERED_SHARE, COVERED_M = 0.8, 1500
# The value at a position is the one that all but one of the nearest tags have, or that of a tag right there.
VOTERS, SAME_SPOT_M = 6, 3
_EXTENDED_CODE = re.compile(r"(\d{5}) ?\d{4}|[a-z]{1,2} (\d{4,5})")


def plain_code(text: str) -> str:
    """A postcode without spaces, a country's letters before it, or the four digits that extend a ZIP code."""
    folded = fold(text)
    match = _EXTENDED_CODE.fullmatch(folded)
    return match[1] or match[2] if match else folded.replace(" ", "")


class LocalityTags:
    """`normalise` gives the form in which values are compared. A value needs `least` believed tags."""

    def __init__(self, area: MapArea, key: str, normalise: Callable[[str], str], least: int = 2) -> None:
        found = [(value, rows) for (own, value), rows in area.localities.items() if own == key]
        found = sorted((pair for pair in found if normalise(pair[0])), key=lambda pair: -len(pair[1]))
        self.labels = {normalise(value): value for value, _ in reversed(found)}
        """For each value, the way in which it is most often written."""
        self._values, self._least = list(self.labels), least
        self._code_of = {value: code for code, value in enumerate(self._values)}
        codes = np.array([self._code_of[normalise(value)] for value, _ in found], np.intp)
        self._codes = np.repeat(codes, [len(rows) for _, rows in found])
        self._all = PointSet(area.at[np.concatenate([rows for _, rows in found])]) if found else None

    @cached_property
    def counts(self) -> dict[str, int]:
        """The number of believed tags of each value that has any."""
        counts = np.bincount(self._believed[1]).tolist()
        return {value: count for value, count in zip(self._values, counts, strict=False) if count}

    def split(self, values: Collection[str]) -> tuple[Array, Array]:
        """The positions of the believed tags that have one of some values, and of the others."""
        at, codes = self._believed
        is_own = np.isin(codes, [self._code_of[value] for value in values])
        return at[is_own], at[~is_own]

    def prevailing(self, position: complex, reach_m: float) -> str | None:
        """The value of the nearest believed tag."""
        at, codes = self._believed
        away_m = np.abs(at - position)
        return self._values[codes[away_m.argmin()]] if away_m.min(initial=np.inf) <= reach_m else None

    def cover(self, positions: Array) -> bool:
        """Whether there are tags enough, all over the positions, for a value's absence to tell."""
        if self._all is None or len(self._codes) < ENOUGH_TAGS:
            return False
        return bool(np.mean(self._all.distances_m(positions) < COVERED_M) >= COVERED_SHARE)

    def agreed(self, position: complex, reach_m: float) -> str | None:
        """The value on which the tags around a position agree, as it is written."""
        if self._all is None:
            return None
        nearest = self._all.tree.around(position, VOTERS, reach_m)
        if not nearest:
            return None
        votes = [self._codes.item(index) for index, _ in nearest]
        own = votes.count(votes[0])
        if nearest[0][1] <= SAME_SPOT_M and (own > 1 or len(votes) == 1):
            return self.labels[self._values[votes[0]]]
        code, count = (votes[0], own) if 2 * own > len(votes) else Counter(votes).most_common(1)[0]
        is_clear = count >= VOTERS - 1 or count == len(votes) > 1
        return self.labels[self._values[code]] if is_clear else None

    @cached_property
    def _believed(self) -> tuple[Array, Array]:
        codes = self._codes
        if self._all is None:
            return np.empty(0, np.complex64), codes
        at = self._all.at
        if len(codes) < FEW_TAGS and self._least <= 2:
            return at, codes
        is_believed = np.bincount(codes)[codes] >= USUAL_SHARE * len(codes)
        doubted = np.flatnonzero(~is_believed)
        nearest = self._all.tree.to(at[doubted], min(NEIGHBOURS, len(codes)))
        agrees = codes[nearest] == codes[doubted, None]
        is_near = np.abs(at[nearest] - at[doubted, None]) < NEIGHBOUR_M
        is_believed[doubted] = (agrees.sum(1) > 1) & (2 * (agrees & is_near).sum(1) >= is_near.sum(1))
        is_believed &= np.bincount(codes, is_believed)[codes] >= self._least
        return at[is_believed], codes[is_believed]
