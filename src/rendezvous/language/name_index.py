"""The names of one area, and how well a run of tokens fits each."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass
from typing import NamedTuple

from rendezvous.language import vocabulary as v
from rendezvous.language.categories import CATEGORY_WORDS
from rendezvous.language.keeping import kept
from rendezvous.language.meaning import Meaning
from rendezvous.language.tokens import Keys, name_keys
from rendezvous.maps.area import Area
from rendezvous.maps.sheet import STREET

MISSPELT_FIT, SURNAME_FIT = 0.9, 0.55
# A name may be spaced otherwise than on the map ("Star Bucks") in up to this many tokens.
LONGEST_RESPACED = 3
# The words of a street's name that people leave out.
STREET_TRIMMINGS = v.STREET_TYPES | v.DIRECTIONS.keys() | v.FUNCTION_WORDS
# By the sort of name: a place's own, another of its names, its brand or operator.
NAME_QUALITY = (1.0, 0.9, 0.8)


class Name(NamedTuple):
    """One spelling, and the places or the streets that bear it, each with its quality."""

    keys: Keys
    is_street: bool
    bearers: dict[int, float]


@dataclass(frozen=True, eq=False)
class Fits:
    """How well a run of tokens fits some names, by their numbers. They are all streets' or all places'."""

    is_street: bool
    by_name: dict[int, float]
    best: float


@dataclass(eq=False, slots=True)
class Run:
    """Some tokens in a row that may be, or begin, a name."""

    options: tuple[Keys, ...]
    """For each token, the keys that it may stand for: its own, then those it may be a typo of."""
    letters: str
    shared: Set[int]
    """The numbers of the names that have a key of each token."""
    is_whole: bool
    """Whether its letters spell a name."""


class NameIndex:
    def __init__(self, area: Area) -> None:
        is_street = (area.sites["kind"] == STREET).tolist()
        bearers: dict[tuple[str, bool], dict[int, float]] = defaultdict(dict)
        for row, folded, sort in area.names:
            bearers[folded, is_street[row]][row] = NAME_QUALITY[sort]
        self._names = [Name(name_keys(folded), street, rows) for (folded, street), rows in bearers.items()]
        with_key: dict[str, set[int]] = defaultdict(set)
        run_together: dict[str, list[int]] = defaultdict(list)
        for number, name in enumerate(self._names):
            run_together["".join(name.keys)].append(number)
            for key in name.keys:
                with_key[key].add(number)
        self.with_key, self._run_together = dict(with_key), dict(run_together)
        self._joined_names = sorted(run_together)
        # Runs and meanings are shared between descriptions, so that what is worked out for one can be kept.
        self.longer = kept(self._longer, 16384)
        self.fits = kept(self._fits, 8192)
        self.meaning = kept(self._meaning, 2048)
        self._shared_meaning = kept(self._named, 2048)
        self._weight_of = kept(self._weight, None)

    def streets(self) -> dict[Keys, Name]:
        return {name.keys: name for name in self._names if name.is_street}

    def called(self, word: str) -> list[int]:
        """The rows of the places that a word says the kind of: "Marlowe Hotel", "Pier 26"."""
        return [
            row
            for keys, is_street, bearers in map(self._names.__getitem__, self.with_key.get(word, ()))
            if not is_street and (keys[-1] == word or (keys[0] == word and keys[-1].isdigit()))
            for row in bearers
        ]

    def _weight(self, key: str) -> float:
        """How much a word does to single out a name."""
        if key in v.FUNCTION_WORDS:
            return 0.3
        is_generic = key in CATEGORY_WORDS or key in v.STREET_TYPES or key in v.DIRECTIONS
        return 2.0 if is_generic else max(2.0, 8 - math.log(1 + len(self.with_key.get(key, ()))))

    def _longer(self, run: Run | None, keys: Keys) -> Run | None:
        """A run, or none, with one more token. None if no name could come of it."""
        sets = [self.with_key.get(key, set()) for key in keys]
        shared: Set[int] = sets[0] if len(sets) == 1 else set().union(*sets)
        options: tuple[Keys, ...] = (keys,)
        letters = keys[0]
        if run:
            options, letters, shared = run.options + options, run.letters + letters, run.shared & shared
        if shared or (len(options) <= LONGEST_RESPACED and self._begins_name(letters)):
            return Run(options, letters, shared, letters in self._run_together)
        return None

    def _begins_name(self, letters: str) -> bool:
        """Whether some name, with its keys run together, begins with these letters."""
        names = self._joined_names
        index = bisect_left(names, letters)
        return index < len(names) and names[index].startswith(letters)

    def _fits(self, run: Run, least: float) -> list[Fits]:
        """How a run of tokens fits streets and then places: whole, or in part by at least `least`."""
        fits = {}
        if least <= 1:
            fits = {number: self._fit(run.options, self._names[number]) for number in run.shared}
            fits = {number: fit for number, fit in fits.items() if fit and fit >= least}
        fits |= dict.fromkeys(self._run_together.get(run.letters, ()), 1.0)
        return [
            Fits(is_street, own, max(own.values()))
            for is_street in (True, False)
            if (own := {n: fit for n, fit in fits.items() if self._names[n].is_street == is_street})
        ]

    def _meaning(self, fits: Fits, least: float) -> Meaning:
        """The bearers of the names that fit at least so well. Phrases that mean the same get one object."""
        fitting = ((number, round(fit, 2)) for number, fit in fits.by_name.items() if fit >= least)
        return self._shared_meaning(tuple(sorted(fitting)))

    def _fit(self, options: tuple[Keys, ...], name: Name) -> float:
        """The share of the name, by weight, that the tokens say; 0 if they do not fit it."""
        left, order, said, misspelt = dict(enumerate(name.keys)), [], 0.0, False
        for keys in options:
            position = next((position for position, key in left.items() if key in keys), None)
            if position is None:
                return 0
            key = left.pop(position)
            order.append(position)
            said += self._weight_of(key)
            misspelt |= key != keys[0]
        fit = said / (said + sum(map(self._weight_of, left.values())))
        if order != sorted(order):
            return 0 if name.is_street or fit < 0.8 else 0.8 * fit
        if name.is_street and not STREET_TRIMMINGS.issuperset(left.values()):
            # "Powell Boulevard" can be a street with a longer name. "Powell" alone hardly is.
            # "Amendola" can be Via Giovanni Amendola.
            is_surname = order[-1] == len(name.keys) - 1 and name.keys[-1] not in v.ENGLISH
            has_type = any(keys[0] in v.STREET_TYPES for keys in options)
            fit = max(0.8 * fit, SURNAME_FIT) if is_surname else fit * (0.8 if has_type else 0.3)
        elif name.is_street:
            fit = max(fit, 0.6)
        if misspelt and left and fit < 0.5:
            return 0
        return fit * MISSPELT_FIT if misspelt else fit

    def _named(self, fits: tuple[tuple[int, float], ...]) -> Meaning:
        """The bearers of some names, given each name's number and how well the phrase fits it."""
        qualities: dict[int, float] = {}
        for number, fit in fits:
            for row, quality in self._names[number].bearers.items():
                qualities[row] = max(qualities.get(row, 0), fit * quality)
        return Meaning.from_qualities(qualities)
