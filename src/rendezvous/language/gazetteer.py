"""The words of one area: which places and streets each name, category word and address can mean."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from rendezvous.geo import Array
from rendezvous.language import vocabulary as v
from rendezvous.language.spelling import Spellings
from rendezvous.language.tokens import key_of, name_keys
from rendezvous.maps.area import Area
from rendezvous.maps.sheet import INTERSECTION, STREET

Keys = tuple[str, ...]

LOOSE_QUALITY, MISSPELT_FIT, SURNAME_FIT = 0.5, 0.9, 0.55
# The words of a street's name that people leave out.
STREET_TRIMMINGS = v.STREET_TYPES | v.DIRECTIONS.keys() | v.FUNCTION_WORDS
# By the sort of name: a place's own, another of its names, its brand or operator.
NAME_QUALITY = (1.0, 0.9, 0.8)
# Words that may follow a tag's value ("shoe shop", "thai restaurant").
_SUFFIXES = {
    "shop": ("shop", "store"),
    "cuisine": ("restaurant", "place"),
    "office": ("office",),
    "denomination": ("church",),
}
_NOT_WORDS = frozenset({"yes", "no", "housenumber"})
# With these keys the value alone is a word for the place.
_PLAIN_KEYS = frozenset({"amenity", "tourism", "leisure", "historic", "man_made", "craft", "cuisine", "shop"})

_CATEGORY_KEYS = [[name_keys(word) for word in category.words] for category in v.CATEGORIES]
CATEGORY_WORDS = frozenset(keys[0] for phrases in _CATEGORY_KEYS for keys in phrases if len(keys) == 1)
# The words that carry a description's sense, to which a typo is corrected.
_KEYWORDS = frozenset(
    {key for phrases in _CATEGORY_KEYS for keys in phrases for key in keys}
    | {*v.SPELLINGS, *v.STREET_TYPES, *v.LANDMARK_CUES, *v.BETWEEN_WORDS, *v.METRES, *v.RELATION_WORDS}
    | {*v.CARDINALS, *v.ORDINALS, *v.DIRECTIONS, "hundred"}
)


@dataclass(frozen=True, eq=False)
class Meaning:
    """The sites that a phrase could mean, in order of row, and how well it fits each, from 0 to 1."""

    rows: Array
    quality: Array
    group: int = -1
    """For a category, its index in `vocabulary.GROUPS`."""

    @classmethod
    def from_qualities(cls, qualities: Mapping[int, float], group: int = -1) -> Meaning:
        rows = sorted(qualities)
        return cls(np.array(rows, np.int32), np.array([qualities[row] for row in rows], np.float32), group)

    def items(self) -> Iterator[tuple[int, float]]:
        """Each row with its quality."""
        return zip(self.rows.tolist(), self.quality.tolist(), strict=True)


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


class Gazetteer:
    def __init__(self, area: Area) -> None:
        self.area = area
        is_street = (area.sites["kind"] == STREET).tolist()
        bearers: dict[tuple[str, bool], dict[int, float]] = defaultdict(dict)
        for row, folded, sort in area.names:
            bearers[folded, is_street[row]][row] = NAME_QUALITY[sort]
        self.names = [Name(name_keys(folded), street, rows) for (folded, street), rows in bearers.items()]
        with_key: dict[str, set[int]] = defaultdict(set)
        run_together: dict[str, list[int]] = defaultdict(list)
        for number, name in enumerate(self.names):
            run_together["".join(name.keys)].append(number)
            for key in name.keys:
                with_key[key].add(number)
        self.with_key, self.run_together = dict(with_key), dict(run_together)
        self._joined_names = sorted(run_together)
        self.phrases = self._category_phrases()
        self.phrase_starts = {keys[0] for keys in self.phrases}
        # Meanings are shared between descriptions, so that what is worked out for one can be kept.
        self.category = lru_cache(maxsize=None)(self._category)
        self.meaning = lru_cache(maxsize=2048)(self._meaning)
        self._shared_meaning = lru_cache(maxsize=2048)(self._named)
        self.names_with = lru_cache(maxsize=8192)(self._names_with)
        self.crossings = lru_cache(maxsize=1024)(self._crossings)
        self.weight = lru_cache(maxsize=None)(self._weight)
        self.fits = lru_cache(maxsize=8192)(self._fits)
        self.corrections = lru_cache(maxsize=2048)(self._corrections)

    def _weight(self, key: str) -> float:
        """How much a word does to single out a name."""
        if key in v.FUNCTION_WORDS:
            return 0.3
        is_generic = key in CATEGORY_WORDS or key in v.STREET_TYPES or key in v.DIRECTIONS
        return 2.0 if is_generic else max(2.0, 8 - math.log(1 + len(self.with_key.get(key, ()))))

    def _names_with(self, options: tuple[Keys, ...]) -> set[int]:
        """The numbers of the names that have, for each token of a run, one of the keys it may stand for."""
        if len(options) > 1:
            return self.names_with(options[:-1]) & self.names_with(options[-1:])
        sets = [self.with_key.get(key, set()) for key in options[0]]
        return sets[0] if len(sets) == 1 else set().union(*sets)

    def begins_name(self, letters: str) -> bool:
        """Whether some name, with its keys run together, begins with these letters."""
        names = self._joined_names
        index = bisect_left(names, letters)
        return index < len(names) and names[index].startswith(letters)

    def _fits(self, options: tuple[Keys, ...], least: float) -> list[Fits]:
        """How a run of tokens fits streets and then places: whole, or in part by at least `least`."""
        fits = {}
        if least <= 1:
            fits = {number: self._fit(options, self.names[number]) for number in self.names_with(options)}
            fits = {number: fit for number, fit in fits.items() if fit and fit >= least}
        fits |= dict.fromkeys(self.run_together.get("".join(keys[0] for keys in options), ()), 1.0)
        return [
            Fits(is_street, own, max(own.values()))
            for is_street in (True, False)
            if (own := {n: fit for n, fit in fits.items() if self.names[n].is_street == is_street})
        ]

    def _meaning(self, fits: Fits, least: float) -> Meaning:
        """The bearers of the names that fit at least so well. Phrases that mean the same get one object."""
        kept = ((number, round(fit, 2)) for number, fit in fits.by_name.items() if fit >= least)
        return self._shared_meaning(tuple(sorted(kept)))

    def _fit(self, options: tuple[Keys, ...], name: Name) -> float:
        """The share of the name, by weight, that the tokens say; 0 if they do not fit it."""
        left, order, said, misspelt = dict(enumerate(name.keys)), [], 0.0, False
        for keys in options:
            position = next((position for position, key in left.items() if key in keys), None)
            if position is None:
                return 0
            key = left.pop(position)
            order.append(position)
            said += self.weight(key)
            misspelt |= key != keys[0]
        fit = said / (said + sum(map(self.weight, left.values())))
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
            for row, quality in self.names[number].bearers.items():
                qualities[row] = max(qualities.get(row, 0), fit * quality)
        return Meaning.from_qualities(qualities)

    def _category_phrases(self) -> dict[Keys, tuple[Keys, Keys, int, Keys]]:
        """For each phrase: the tags that it means, and loosely means; its group; and its word in names."""
        phrases: dict[Keys, tuple[Keys, Keys, int, Keys]] = {}
        for category, spellings in zip(v.CATEGORIES, _CATEGORY_KEYS, strict=True):
            word = spellings[0] if len(spellings[0]) == 1 else ()
            entry = tuple(category.tags), tuple(category.loose), v.GROUPS.index(category.group), word
            phrases.update(dict.fromkeys(spellings, entry))
        listed = set(phrases)
        for kind in sorted(self.area.kinds):
            key, value = kind.split("=", 1)
            words = name_keys(value.replace("_", " "))
            if not words or value in _NOT_WORDS:
                continue
            spellings = [(*words, suffix) for suffix in _SUFFIXES.get(key, ())]
            if key in _PLAIN_KEYS and words[0] not in v.ORDINARY_WORDS:
                spellings.append(words)
            for spelling in spellings:
                if spelling not in listed:
                    phrases[spelling] = (*phrases.get(spelling, ((),))[0], kind), (), self._group_of(kind), ()
        return phrases

    @staticmethod
    def _group_of(kind: str) -> int:
        return _GROUP_OF.get(kind, _GROUP_OF.get(kind.split("=")[0] + "=*", -1))

    def _category(self, tags: Keys, loose: Keys, group: int, words: Keys) -> Meaning:
        quality = np.zeros(len(self.area.sites), np.float32)
        # "Pier 26" and "Marlowe Hotel" are likely a pier and a hotel, however they are tagged.
        for word in words:
            for name in (self.names[number] for number in self.with_key.get(word, ())):
                is_numbered = name.keys[0] == word and name.keys[-1].isdigit()
                if not name.is_street and (name.keys[-1] == word or is_numbered):
                    quality[list(name.bearers)] = LOOSE_QUALITY
        for kinds, value in ((loose, LOOSE_QUALITY), (tags, 1)):
            for kind in self._expand(kinds):
                quality[self.area.kinds[kind]] = value
        rows = np.flatnonzero(quality > 0).astype(np.int32)
        return Meaning(rows, quality[rows], group)

    def _expand(self, tags: Keys) -> list[str]:
        prefixes = tuple(tag[:-1] for tag in tags if tag.endswith("*"))
        wildcards = [kind for kind in self.area.kinds if kind.startswith(prefixes)] if prefixes else []
        return [tag for tag in tags if tag in self.area.kinds] + wildcards

    @cached_property
    def groups(self) -> Array:
        """Each site's group of categories, or -1."""
        groups = np.full(len(self.area.sites), -1, np.int8)
        # Listed tags come last, and so win over "key=*".
        for kind in sorted(self.area.kinds, key=lambda kind: (kind in _GROUP_OF, kind)):
            if (group := self._group_of(kind)) >= 0:
                groups[self.area.kinds[kind]] = group
        return groups

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(self.with_key.keys() | _KEYWORDS)

    def _corrections(self, word: str) -> Keys:
        """The keys that `word` may be a typo of, the nearest first, and keywords before names."""
        edits = 1 if len(word) < 8 else 2
        found = {
            (distance, key not in _KEYWORDS, key)
            for spelling in {word, key_of(word)}
            for distance, key in self._spellings.near(spelling, edits)
        }
        return tuple(dict.fromkeys(key for _, _, key in sorted(found)))[:12]

    @staticmethod
    def is_keyword(key: str) -> bool:
        return key in _KEYWORDS

    @cached_property
    def _house_numbers(self) -> dict[int, list[tuple[int, int]]]:
        streets = {name.keys: name for name in self.names if name.is_street}
        numbers: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for row, number, street in self.area.addresses:
            if name := streets.get(name_keys(street)):
                for street_row in name.bearers:
                    numbers[street_row] += [(int(word), row) for word in number.split() if word.isdigit()]
        return dict(numbers)

    def house_numbers(self, street: int) -> list[tuple[int, int]]:
        """The house numbers on a street, each with its site's row."""
        return self._house_numbers.get(street, [])

    @cached_property
    def _intersections(self) -> dict[int, list[tuple[int, int]]]:
        """For each street: its intersections' rows, each with the other street there."""
        rows = np.flatnonzero(self.area.sites["kind"] == INTERSECTION)
        streets = (self.area.sites[field][rows].tolist() for field in ("street", "cross_street"))
        found = defaultdict(list)
        for row, street, cross_street in zip(rows.tolist(), *streets, strict=True):
            found[street].append((row, cross_street))
            found[cross_street].append((row, street))
        return dict(found)

    def _crossings(self, one: Meaning, other: Meaning) -> Meaning:
        """The intersections of two streets."""
        crossing, qualities = dict(other.items()), dict[int, float]()
        for street, quality in one.items():
            for row, cross_street in self._intersections.get(street, ()):
                if cross_street in crossing:
                    qualities[row] = max(qualities.get(row, 0), quality * crossing[cross_street])
        return Meaning.from_qualities(qualities)


_GROUP_OF = {tag: v.GROUPS.index(category.group) for category in v.CATEGORIES for tag in category.tags} | {
    "cuisine=*": v.GROUPS.index("food"),
    "denomination=*": v.GROUPS.index("worship"),
}
