"""What all agency text shares: its templates, the town and postcode after it, and its clipped spelling.

It is written only in English.
"""

from __future__ import annotations

import re
from contextlib import suppress
from functools import cache, lru_cache
from random import Random

from rendezvous.describe.wordbook import load_wordbook
from rendezvous.describe.wording import render
from rendezvous.maps.words import fold
from rendezvous.relations.geometry import Index
from rendezvous.text.templates import Grammar, Text
from rendezvous.training.synth.nowhere import invent
from rendezvous.training.synth.sampler import DeadEndError, Pools, Sampler
from rendezvous.training.synth.text_noise import noise_of

_BOOK = load_wordbook()
_NOISE = noise_of(_BOOK)
AGENCY = Grammar(_BOOK.code, "agency")
# How often each thing is done to a text.
ABBREVIATED, NO_TYPES, NO_SIDES, BARE_ORDINALS, TYPO = 0.65, 0.22, 0.2, 0.25, 0.04
UPPER_CASE, LOWER_CASE = 0.35, 0.05
# The town and postcode of a spot are those of an address this near.
SAME_AREA_M = 60

_SHORT: dict[str, list[str]] = _BOOK.words["short_street_forms"]
_TYPES = _SHORT.keys() - _NOISE.sides


class AddressBook:
    """A map's addresses, by street and by position."""

    def __init__(self, pools: Pools) -> None:
        self.numbered: dict[str, dict[int, int]] = {}
        """By street, in lower case, then by row: the house number, where it is a plain one."""
        for (number, street), rows in pools.addresses.items():
            if number.isdecimal():
                self.numbered.setdefault(street, {}).update(dict.fromkeys(rows, int(number)))
        leading = sum(not _TYPES.isdisjoint(street.split()) for street in self.numbered)
        self.numbers_lead = leading > len(self.numbered) / 4
        """Numbers come first where streets have English or French types."""
        self.index = Index(
            pools.naming.geometry.area, (row for rows in pools.addresses.values() for row in rows)
        )


address_book = lru_cache(maxsize=4)(AddressBook)


@cache
def core_of(street: str) -> frozenset[str]:
    """The words of a street's name that are left when it is clipped the most."""
    return frozenset(fold(street).split()) - _SHORT.keys()


def say(sampler: Sampler, rule: str, at: complex, /, **slots: str | Text) -> Text:
    """A rule's text about a spot, perhaps with its town or postcode, a code, or an unmapped business."""
    geometry = sampler.geometry
    if rows := address_book(sampler.pools).index.near(at, SAME_AREA_M):
        tags = geometry.places[min(rows, key=lambda row: abs(geometry.site(row).at - at))].tags
        slots |= {
            key: tags[f"addr:{key}"]
            for key in ("city", "district", "postcode", "state")
            if f"addr:{key}" in tags
        }
    with suppress(DeadEndError):
        slots["business"] = invent(sampler, "name")
    slots["code"] = str(sampler.random.randrange(1, 10_000)).zfill(sampler.random.choice([1, 3, 5]))
    return AGENCY.expand(rule, slots, sampler.random)


def clip(text: Text, random: Random) -> str:
    """The text in the habits of one table, which hold for all of its streets."""
    is_abbreviated, drops_types, drops_sides, drops_endings = (
        random.random() < share for share in (ABBREVIATED, NO_TYPES, NO_SIDES, BARE_ORDINALS)
    )
    # A house number means little without its street's side.
    drops_sides &= (
        not any(piece.role == "street" and piece.row < 0 for piece in text) or random.random() < 0.2
    )

    def clipped(name: str) -> str:
        words = name.split()
        # "East Broadway" without its side is another street.
        if (
            drops_sides
            and words[0].lower() in _NOISE.sides
            and (len(words) > 2 or _NOISE.ordinal.search(name))
        ):
            words = words[1:]
        if core_of(name) and drops_types and words[-1].lower() in _TYPES:
            words = words[:-1]
        elif drops_endings:
            words = [_NOISE.ordinal.sub(r"\1", word) for word in words]
        if is_abbreviated:
            # In "West Street" the side is the name.
            short = _SHORT.keys() if core_of(name) else {words[-1].lower()} & _TYPES
            words = [random.choice(_SHORT[word.lower()]) if word.lower() in short else word for word in words]
        return " ".join(words)

    pieces = [piece._replace(text=clipped(piece.text)) if piece.role == "street" else piece for piece in text]
    written = render(
        _NOISE.with_typo(pieces, random) if random.random() < TYPO else pieces, _BOOK, capitals=False
    )
    roll = random.random()
    if roll < UPPER_CASE:
        return re.sub(r"\.(?!\d)", "", written).upper()
    return written.lower() if roll < UPPER_CASE + LOWER_CASE else written
