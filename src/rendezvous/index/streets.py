"""The streets of one area by the parts of their names, for a slot that is known to hold a street.

A street here is one name. It has the roads that bear it and the addresses that give it, and may lack either.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter

from rapidfuzz import process
from rapidfuzz.distance import OSA

from rendezvous.index.keeping import kept
from rendezvous.index.referents import Referents
from rendezvous.index.sounds import Sounds
from rendezvous.maps.area import MapArea
from rendezvous.maps.tags import OWN_NAME, TEAM_NAME
from rendezvous.maps.tile_index import STREET, MappedAddress
from rendezvous.text.language import Language
from rendezvous.text.street_names import NUMBERED, StreetName, street_grammar
from rendezvous.text.tokens import name_tokens

# How well a name fits when it differs from what was said in each way.
OTHER_NAME, TYPE_UNSAID, TYPE_UNMAPPED, OTHER_TYPE = 0.95, 0.97, 0.85, 0.6
DIRECTION_UNSAID, DIRECTION_UNMAPPED, OTHER_DIRECTION = 0.82, 0.85, 0.45
SHORTENED, SURNAME, LENGTHENED, MISSPELT, OTHER_SPELLING = 0.85, 0.7, 0.65, 0.7, 0.7
# Another type fits this much less well again when there is a street of the type that was said.
RIVAL_TYPE = 0.45
MISHEARD = 0.68
# A road is among the best of a name if it fits this share as well as any.
RIVAL_FIT = 0.66
SHORTEST_TYPO, SHORTEST_DOUBLE_TYPO, SHORTEST_ACRONYM = 5, 9, 3


@dataclass(eq=False)
class Street:
    name: StreetName
    rows: list[int] = field(default_factory=list)
    is_own_name: bool = True
    """False if its roads are mostly known by another."""


class StreetFits:
    """The streets that a name could be, with how well each fits. There must be at least one."""

    def __init__(self, fits: dict[Street, float]) -> None:
        self.by_street, self.best = fits, max(fits.values())
        self.roads = {
            row: fit for street, fit in sorted(fits.items(), key=itemgetter(1)) for row in street.rows
        }
        """The rows of their roads, each with its fit."""
        least = RIVAL_FIT * max(self.roads.values(), default=0)
        self.best_roads = tuple([row for row, fit in self.roads.items() if fit > least])

    @cached_property
    def referents(self) -> Referents:
        return Referents.from_qualities({row: self.roads[row] for row in self.best_roads})


class StreetIndex:
    def __init__(self, area: MapArea, language: Language) -> None:
        self._area, self._language, self._grammar = area, language, street_grammar(language)
        self._streets: dict[StreetName, Street] = {}
        self._on_road: dict[int, list[Street]] = defaultdict(list)
        is_street = (area.sites["kind"] == STREET).tolist()
        for row, folded, sort in sorted(
            (one for one in area.names if is_street[one[0]]), key=lambda one: one[2]
        ):
            name = self._read(folded)
            street = self._streets.setdefault(name, Street(name, is_own_name=sort in (OWN_NAME, TEAM_NAME)))
            if row not in street.rows:
                street.rows.append(row)
                self._on_road[row].append(street)
        self._addresses = self._group_addresses()
        self._by_letters, self._by_last = defaultdict(list), defaultdict(list)
        for name, street in self._streets.items():
            self._by_letters[name.letters].append(street)
            if len(name.core) > 1 and name.core[0] != NUMBERED:
                self._by_last[name.core[-1]].append(street)
            if len(name.core) >= SHORTEST_ACRONYM:
                self._by_last["".join(word[0] for word in name.core)].append(street)
        self.match, self._spellings = kept(self._match, 4096), kept(self._spellings_from, None)
        self.fits = kept(self._fits, 4096)

    def _read(self, folded: str) -> StreetName:
        return self._grammar.read(name_tokens(folded, self._language))

    def _group_addresses(self) -> dict[Street, list[MappedAddress]]:
        by_text: dict[str, list[MappedAddress]] = defaultdict(list)
        for address in self._area.addresses:
            by_text[address.street].append(address)
        grouped: dict[Street, list[MappedAddress]] = defaultdict(list)
        for folded, addresses in by_text.items():
            if not folded:
                continue
            name = self._read(folded)
            if (street := self._streets.get(name)) and street.rows:
                grouped[street] += addresses
                continue
            # "34th Street" on a house that stands by East 34th Street is that street.
            for address in addresses:
                roads = (self._area.sites[side].item(address.row) for side in ("street", "cross_street"))
                beside = [
                    one for road in roads for one in self._on_road.get(road, ()) if one.name.core == name.core
                ]
                grouped[beside[0] if beside else self._streets.setdefault(name, Street(name))].append(address)
        return grouped

    @property
    def addressed(self) -> list[Street]:
        return list(self._addresses)

    def own_addresses(self, street: Street) -> list[MappedAddress]:
        return self._addresses.get(street, [])

    def other_names(self, street: Street) -> list[Street]:
        """Those of its roads."""
        return [*dict.fromkeys(one for row in street.rows for one in self._on_road[row] if one is not street)]

    def _spellings_from(self, initial: str) -> list[str]:
        return sorted((one for one in self._by_letters if one[:1] == initial and one.isalpha()), key=len)

    @cached_property
    def _sounds(self) -> Sounds:
        return Sounds(self._by_letters, self._language)

    def _fits(self, said: StreetName, is_spoken: bool) -> StreetFits | None:
        fits = self.match(said) or (self.sounding_like(said) if is_spoken else {})
        # The "NW" of "NW 2nd Ave & 12th St" is a corner, unless the street has it in its name.
        if fits and (corners := {point for point in said.directions if self._language.compass[point] % 90}):
            fits = {street: fit for street, fit in fits.items() if corners <= street.name.directions}
        return StreetFits(fits) if fits else None

    def sounding_like(self, said: StreetName) -> dict[Street, float]:
        """The streets that a recogniser may have made a name of."""
        streets = (street for name in self._sounds.like(said.letters) for street in self._by_letters[name])
        return {street: MISHEARD * _trimmings_fit(said, street.name) for street in streets}

    def _match(self, said: StreetName) -> dict[Street, float]:
        """The streets that a name could be, with how well each fits."""
        fits: dict[Street, float] = {}
        if not (found := list(self._with_core(said))):
            return fits
        has_type = said.type and any(street.name.type == said.type and fit == 1 for street, fit in found)
        for street, fit in found:
            if has_type and street.name.type not in (said.type, ""):
                # Where there is an 8th Avenue, nobody means 8th Street by it.
                fit *= 0 if said.core[0].isdigit() else RIVAL_TYPE
            if fit := fit * _trimmings_fit(said, street.name) * (1 if street.is_own_name else OTHER_NAME):
                fits[street] = max(fit, fits.get(street, 0))
        return fits

    def _with_core(self, said: StreetName) -> Iterator[tuple[Street, float]]:
        letters, exact = said.letters, self._by_letters.get(said.letters, [])
        for street in exact:
            yield street, 1 if street.name.is_letter == said.is_letter else OTHER_SPELLING
        is_spelt_out = max(map(len, said.core)) == 1
        *leading, last = ["".join(said.core)] if is_spelt_out else said.core
        if not last.isalpha() or len(last) < SHORTEST_ACRONYM:
            return
        for street in self._by_last.get(last, ()):
            rest = iter(street.name.core[:-1])
            is_surname = street.name.core[-1] == last and not leading
            # "Ben Franklin", "F. Turati", "JFK"
            if all(any(word.startswith(short) for word in rest) for short in leading):
                yield street, SURNAME if is_surname else SHORTENED
        if exact:
            return
        if leading and said.is_type_first:
            lone = self._by_letters.get(StreetName((last,)).letters, ())
            yield from ((street, LENGTHENED) for street in lone if street.name.type == said.type)
        if len(letters) >= SHORTEST_TYPO and letters.isalpha():
            # People seldom get the first letter wrong, and many streets differ in nothing else.
            others, edits = self._spellings(letters[0]), 1 + (len(letters) >= SHORTEST_DOUBLE_TYPO)
            for other, _, _ in process.extract_iter(letters, others, scorer=OSA.distance, score_cutoff=edits):
                yield from ((street, MISSPELT) for street in self._by_letters[other])


def _trimmings_fit(said: StreetName, name: StreetName) -> float:
    fit = 1.0
    if said.type != name.type:
        fit = TYPE_UNSAID if not said.type else OTHER_TYPE if name.type else TYPE_UNMAPPED
        if name.core[0] == NUMBERED and said.type:
            return 0
    if said.directions == name.directions:
        return fit
    if said.directions < name.directions:
        return fit * DIRECTION_UNSAID
    return fit * (DIRECTION_UNMAPPED if said.directions > name.directions else OTHER_DIRECTION)
