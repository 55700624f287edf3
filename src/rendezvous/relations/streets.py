"""The goal and its street."""

from __future__ import annotations

import re

from rendezvous.relations.geometry import along, toward
from rendezvous.relations.view import (
    FRONTAGE_M,
    Detail,
    Details,
    View,
    only_if,
    relation,
)

CORNER_M = 32
SET_BACK_M = 20
HOUSE_NUMBER = re.compile(r"\d[\w /-]{0,6}")


@relation()
def on_street(view: View) -> Details:
    here = view.here
    is_on = abs(here.to_street) < FRONTAGE_M + here.size_m and here.address_street in (-1, here.street)
    if view.loose:
        corner = here.cross_street if abs(here.to_corner) < 45 + here.size_m else -1
        yield from (Detail(street=street) for street in (here.street, here.address_street, corner))
    elif is_on and here.street in view.naming.streets:
        yield Detail(street=here.street)


@relation()
def address(view: View) -> Details:
    here = view.here
    if here.address_street in view.naming.streets and (place := view.geometry.places.get(here.row)):
        number = place.tags.get("addr:housenumber", "")
        if HOUSE_NUMBER.fullmatch(number):
            yield Detail(word=number, street=here.address_street)


@relation()
def side(view: View) -> Details:
    if view.fronts_street:
        outward = -view.here.to_street
        points = (
            view.compass(outward) if view.loose else view.compass(outward, step=2) or view.compass(outward)
        )
        yield from (Detail(point) for point in points)


@relation()
def street_side(view: View) -> Details:
    """As `side`, with the street named."""
    for street in on_street.holds(view):
        yield from (street._replace(direction=detail.direction) for detail in side.holds(view))


@relation()
def off_street(view: View) -> Details:
    """Well back from it."""
    here = view.here
    is_off = SET_BACK_M < abs(here.to_street) - here.size_m < 2 * FRONTAGE_M
    if view.loose or (is_off and here.street in view.naming.streets):
        yield Detail(street=here.street)


@relation()
def corner(view: View) -> Details:
    return only_if(abs(view.here.to_corner) < CORNER_M * view.slack)


@relation()
def mid_block(view: View) -> Details:
    here = view.here
    if view.loose or not (view.fronts_street and here.block):
        return only_if(view.loose and abs(here.to_corner) > CORNER_M)
    off_centre_m = abs(along(here.to_block_centre, here.street_direction))
    return only_if(abs(here.to_corner) > 40 and off_centre_m < 0.4 * abs(here.to_corner))


@relation()
def street_end(view: View) -> Details:
    here = view.here
    if here.street >= 0 and abs(here.to_street_end) < 70 * view.slack and view.fronts_street:
        course = view.geometry.course(here.street)
        end = here.at + here.to_street_end
        outward = end - complex(course.mean()) if len(course) else 0
        # A gap in a street, or the edge of a tile, is no end.
        if abs(outward) > 60 and ((course - end) * toward(outward).conjugate()).real.max() < 20:
            yield from (Detail(point) for point in view.compass(outward, step=2))


@relation()
def rank_on_street(view: View) -> Details:
    here, sites = view.here, view.geometry.area.sites
    if here.street in view.naming.streets and view.fronts_street:
        for detail in view.ranks(lambda rows: sites["street"][rows] == here.street, [here.street_direction]):
            yield detail._replace(street=here.street)
