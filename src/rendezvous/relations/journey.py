"""The goal and the start, and the landmarks on the way from one to the other."""

from __future__ import annotations

import cmath
from itertools import product

from rendezvous.relations.geometry import along, leftward, toward
from rendezvous.relations.view import (
    FRONTAGE_M,
    Detail,
    Details,
    View,
    only_if,
    relation,
    which_hand,
)


@relation()
def from_start(view: View) -> Details:
    if abs(view.journey) > 60:
        yield from (Detail(point) for point in view.compass(view.journey))


@relation()
def start_distance(view: View) -> Details:
    if abs(view.journey) > 60:
        yield from (Detail(point, distance_m=abs(view.journey)) for point in view.compass(view.journey))


@relation()
def start_blocks(view: View) -> Details:
    return view.straight_blocks(view.journey, 12)


@relation()
def hand(view: View) -> Details:
    journey, approach = view.journey, view.approach
    if view.fronts_street and (view.loose or along(journey, approach) > max(80, 0.7 * abs(journey))):
        yield Detail(word=which_hand(-view.here.to_street, approach))


def _first_leg(view: View) -> complex:
    """The leg from the start to the goal's street, square to it; 0 when there is no such plain way."""
    if view.start is None or not view.fronts_street or not view.here.has_grid:
        return 0
    journey, approach = view.journey + view.here.to_street, view.approach
    leg = 1j * approach * leftward(journey, approach)
    if abs(leg) < 60 or along(journey, approach) < 50:
        return 0
    grids = (view.geometry.nearest_site(view.start).grid, approach)
    return leg if all(abs(cmath.phase((grid / view.here.grid) ** 4)) < 0.6 for grid in grids) else 0


@relation()
def turn(view: View) -> Details:
    """Go one way as far as its street, and turn onto that."""
    if (leg := _first_leg(view)) and view.here.street in view.naming.streets:
        for point in view.compass(leg, step=2):
            yield Detail(point, word=which_hand(view.approach, toward(leg)), street=view.here.street)


@relation()
def route(view: View) -> Details:
    """Go so many blocks one way, turn, and go so many more."""
    if (leg := _first_leg(view)) and view.start is not None:
        first = view.blocks(view.start, toward(leg), abs(leg))
        second = first and view.blocks(view.start + leg, view.approach, along(view.journey, view.approach))
        for point, count, more in product(view.compass(leg, step=2), first, second):
            if count + more <= 14:
                yield Detail(point, count, more, which_hand(view.approach, toward(leg)))


def _ahead_m(view: View) -> float:
    """How far past the goal the landmark comes on the way from the start; 0 when it is not on the way."""
    if abs(view.journey) < 100:
        return 0
    travel, to_mark = toward(view.journey), -view.offset
    ahead_m = along(to_mark, travel)
    if view.loose:
        return ahead_m
    down_street_m = along(to_mark, view.approach)
    is_on_street = (
        view.fronts_street and abs(leftward(to_mark - view.here.to_street, view.approach)) < FRONTAGE_M
    )
    is_on_way = is_on_street and ahead_m * down_street_m > 0 and abs(ahead_m) > 0.55 * abs(to_mark)
    return ahead_m if is_on_way and abs(down_street_m) > 20 and ahead_m > 40 - abs(view.journey) else 0


@relation(1, 220)
def before(view: View) -> Details:
    return only_if(_ahead_m(view) > (-10 if view.loose else 15))


@relation(1, 220)
def after(view: View) -> Details:
    return only_if(_ahead_m(view) < (10 if view.loose else -15))


@relation(1, 220)
def pass_on_hand(view: View) -> Details:
    mark = view.marks[0]
    if _ahead_m(view) < (10 if view.loose else -15) and (view.loose or view.shares_street):
        yield Detail(word=which_hand(-mark.to_street, view.approach))


@relation(1, 1500)
def on_the_way(view: View) -> Details:
    if abs(view.journey) > 300:
        share = view.offset / view.journey
        yield from only_if(
            abs(share.real - 0.5) < 0.25 * view.slack and abs(share.imag) < 0.1 * view.slack**2
        )
