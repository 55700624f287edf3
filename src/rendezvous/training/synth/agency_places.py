"""Addresses, hundred blocks and named places, as agencies and operators write them in tables."""

from __future__ import annotations

import numpy as np

from rendezvous.relations.geometry import Site
from rendezvous.relations.naming import SAME_PLACE_M
from rendezvous.text.templates import Piece, Text
from rendezvous.training.synth.agency_wording import address_book, core_of, say
from rendezvous.training.synth.everyday_points import streets_of
from rendezvous.training.synth.sampler import WIDEST_GOAL_M, Sample, Sampler, need

# Where a hundred numbers reach farther than this, the town does not number by blocks.
LONGEST_BLOCK_M = 330
AT_CORNER_M = 80
# A street must have this many numbers on the map before one far beyond them is known to be impossible.
WELL_NUMBERED = 8
# How often an address is given in the order of other countries.
FOREIGN_ORDER = 0.04


def _tagged(sampler: Sampler, site: Site) -> tuple[str, str]:
    """The number and the street of a site, which no site elsewhere has."""
    tags, at = sampler.geometry.places[site.row].tags, sampler.geometry.area.at
    number, street = tags.get("addr:housenumber", ""), tags.get("addr:street", "")
    sharers = need(sampler.pools.addresses.get((number.lower(), street.lower())))
    need(bool(np.abs(at[sharers] - site.at).max() < SAME_PLACE_M))
    return number, street


def _address(sampler: Sampler, site: Site, number: str, street: str) -> Text:
    is_first = address_book(sampler.pools).numbers_lead != sampler.chance(FOREIGN_ORDER)
    rule = "address.number_first" if is_first else "address.number_last"
    return say(sampler, rule, site.at, number=[Piece(number, "number")], street=[Piece(street, "street")])


def _at(sampler: Sampler, site: Site, rule: str, tolerance_m: float = 0, /, **slots: str | Text) -> Sample:
    sampler.set_start(site.at)
    return Sample(say(sampler, rule, site.at, **slots), site, tolerance_m)


def address(sampler: Sampler) -> Sample:
    site = sampler.draw(sampler.pools.addressed).site
    text = _address(sampler, site, *_tagged(sampler, site))
    if sampler.chance(0.08) and site.street == site.address_street:
        cross = need(next(iter(sampler.naming.cross_streets(site, 1)), None))
        need(abs(cross.site.at - site.at) < AT_CORNER_M)
        return _at(sampler, site, "address.with_cross", address=text, cross=sampler.words.thing(cross))
    return _at(sampler, site, "address.text", address=text)


def hundred_block(sampler: Sampler) -> Sample:
    site, book = sampler.draw(sampler.pools.addressed).site, address_book(sampler.pools)
    number, street = _tagged(sampler, site)
    need(book.numbers_lead and number.isdecimal())
    hundred, numbered = int(number) // 100, book.numbered[street.lower()]
    at = sampler.geometry.area.at[[row for row, other in numbered.items() if other // 100 == hundred]]
    span_m = float(np.abs(at[:, None] - at).max())
    need(span_m < LONGEST_BLOCK_M and max(numbered.values()) >= 100)
    slots = {"hundred": [Piece(str(100 * hundred), "number")], "street": [Piece(street, "street")]}
    return _at(sampler, site, "hundred_block.text", max(span_m, SAME_PLACE_M) / 2, **slots)


def impossible_address(sampler: Sampler) -> Sample:
    site, book = sampler.draw(sampler.pools.addressed).site, address_book(sampler.pools)
    _, street = _tagged(sampler, site)
    need(len(book.numbered.get(street.lower(), ())) >= WELL_NUMBERED)
    highest = max(
        max(rows.values()) for name, rows in book.numbered.items() if core_of(name) == core_of(street)
    )
    number = round((highest + 100) * sampler.random.uniform(4, 20))
    sampler.set_start(site.at)
    return Sample(_address(sampler, site, str(number), street), None)


def _named_place(sampler: Sampler) -> tuple[Site, Text]:
    site = sampler.draw(sampler.pools.chains if sampler.chance(0.3) else sampler.pools.unique).site
    return site, [Piece(sampler.naming.names[site.row], "name", site.row)]


def place_with_address(sampler: Sampler) -> Sample:
    site, name = _named_place(sampler)
    text = _address(sampler, site, *_tagged(sampler, site))
    return _at(sampler, site, "place.with_address", name=name, address=text)


def place_with_corner(sampler: Sampler) -> Sample:
    site, name = _named_place(sampler)
    corner = need(sampler.corner_near(site)).site
    need(abs(corner.at - site.at) < AT_CORNER_M)
    return _at(
        sampler, site, "place.with_corner", name=name, **sampler.words.streets(*streets_of(sampler, corner))
    )


def place_within(sampler: Sampler) -> Sample:
    """A named place, and the park or the grounds that hold it."""
    geometry, naming = sampler.geometry, sampler.naming
    holder = sampler.draw(sampler.pools.wide).site
    rows = [
        row
        for row in sampler.pools.named.near(holder.at, geometry.extent_m[holder.row])
        if row in naming.unique and geometry.extent_m[row] < min(WIDEST_GOAL_M, holder.size_m / 2)
    ]
    need(holder.size_m > SAME_PLACE_M and bool(rows))
    site = geometry.site(sampler.random.choice(rows))
    need(holder.row in geometry.places_around(site.at))
    name, holder_name = ([Piece(naming.names[one.row], "name", one.row)] for one in (site, holder))
    return _at(sampler, site, "place.within", name=name, holder=holder_name)


def place_with_area(sampler: Sampler) -> Sample:
    site, name = _named_place(sampler)
    need(site.row in sampler.naming.unique)
    return _at(sampler, site, "place.with_area", name=name)
