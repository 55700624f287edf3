"""The goal and its landmarks."""

from __future__ import annotations

import numpy as np

from rendezvous.geo import bearing_deg, heading
from rendezvous.maps.tile_index import INTERSECTION
from rendezvous.relations.geometry import along, leftward, toward
from rendezvous.relations.view import (
    FRONTAGE_M,
    MOST_COUNTED,
    Detail,
    Details,
    View,
    only_if,
    relation,
)


def _is_across(view: View) -> bool:
    """Whether the landmark is on the far side of the goal's street."""
    to_street = view.here.to_street
    return along(-view.offset, toward(to_street)) > abs(to_street) + 2


def _roads_between(view: View) -> list[int]:
    return view.geometry.roads_between(view.here.at, view.here.at - view.offset)


@relation(1, 90)
def near(view: View) -> Details:
    return only_if(abs(view.offset) < 90 * view.slack and (view.loose or view.offset != 0))


@relation(1, 280)
def around(view: View) -> Details:
    return only_if(abs(view.offset) < 280 * view.slack and (view.loose or view.offset != 0))


@relation(1, 32)
def next_to(view: View) -> Details:
    if view.loose:
        return only_if(abs(view.offset) < 50 + view.here.size_m)
    return only_if(view.offset != 0 and not _roads_between(view))


@relation(1, 35)
def outside(view: View) -> Details:
    """In the open, between the landmark and its street."""
    here, mark = view.here, view.marks[0]
    if view.loose:
        return only_if(0 < abs(view.offset) < 55)
    is_nearer_street = here.street == mark.street and abs(here.to_street) < min(15, abs(mark.to_street))
    return only_if(view.offset != 0 and is_nearer_street and not _roads_between(view))


@relation(1, 65)
def opposite(view: View) -> Details:
    aside_m = abs(along(view.offset, view.here.street_direction))
    is_facing = aside_m < 22 * view.slack**2 and abs(view.offset) < 65 * view.slack
    if view.fronts_street and is_facing and _is_across(view):
        yield from only_if(view.loose or {*_roads_between(view)} == {view.here.street})


@relation(1, 65)
def behind(view: View) -> Details:
    here, mark = view.here, view.marks[0]
    inward, offset = toward(-mark.to_street), here.at - mark.at
    depth_m, aside_m = along(offset, inward), abs(leftward(offset, inward))
    if view.loose:
        return only_if(depth_m > 5 and abs(view.offset) < 100)
    faces_street = 4 < abs(mark.to_street) < FRONTAGE_M + mark.size_m and mark.size_m < 80
    return only_if(
        faces_street and view.offset != 0 and here.block == mark.block and depth_m > max(15, 1.3 * aside_m)
    )


@relation(1, 1)
def inside(view: View) -> Details:
    return only_if(abs(view.offset) < 1e-6 and view.marks[0].size_m > max(12, 1.5 * view.here.size_m))


@relation(1, 1)
def middle(view: View) -> Details:
    mark = view.marks[0]
    if abs(view.here.at - mark.at) < 0.25 * mark.size_m * view.slack:
        yield from inside.holds(view)


@relation(1, 45)
def at_corner(view: View) -> Details:
    return only_if(view.marks[0].kind == INTERSECTION and abs(view.offset) < 45 * view.slack)


@relation(1, 260)
def same_block(view: View) -> Details:
    return only_if(view.here.block != 0 and view.here.block == view.marks[0].block and view.offset != 0)


@relation(1, 150)
def same_side(view: View) -> Details:
    return only_if(view.shares_street and not _is_across(view))


@relation(1, 150)
def other_side(view: View) -> Details:
    return only_if(view.shares_street and _is_across(view))


def _directions(view: View) -> list[int]:
    if abs(view.offset) < 15:
        return []
    outward = view.here.at - view.marks[0].at
    points = view.compass(view.offset)
    return (
        points
        if view.loose
        else [point for point in points if along(toward(outward), heading(45 * point)) > 0.5]
    )


@relation(1, 230)
def direction(view: View) -> Details:
    return (Detail(point) for point in _directions(view))


@relation(1, 3000)
def distance(view: View) -> Details:
    """By true north, and from a landmark small enough to measure from."""
    if view.loose:
        yield from (Detail(point, distance_m=abs(view.offset)) for point in _directions(view))
    elif abs(view.offset) > 45 and view.geometry.extent_m[view.marks[0].row] < 0.3 * abs(view.offset):
        eighths = bearing_deg(view.offset) / 45
        if abs(eighths - round(eighths)) < 0.3:
            yield Detail(round(eighths) % 8, distance_m=abs(view.here.at - view.marks[0].at))


@relation(1, 3000)
def two_legs(view: View) -> Details:
    """So far north or south, and so far east or west, of a small landmark."""
    legs = view.here.at - view.marks[0].at
    if min(abs(legs.real), abs(legs.imag)) > max(25, view.geometry.extent_m[view.marks[0].row]):
        yield Detail(legs=legs)


@relation(1, 450)
def blocks_from(view: View) -> Details:
    return view.straight_blocks(view.offset, 5)


@relation(1, 130)
def group(view: View) -> Details:
    """The landmark is one of a few of its kind that stand together, and are the only ones about."""
    mark, at = view.marks[0], view.geometry.area.at
    for category in view.naming.categories_of[mark.row][:1]:
        members = at[view.naming.members[category]]
        is_near = np.abs(members - view.here.at) < 170
        count = int((np.abs(members - mark.at) < 50).sum())
        if (
            2 <= count <= MOST_COUNTED
            and (view.loose or count == is_near.sum())
            and category != view.category
        ):
            points = view.compass(
                view.offset if view.loose else view.here.at - complex(members[is_near].mean())
            )
            yield from (Detail(point, count, category=category) for point in points if abs(view.offset) > 30)


@relation(1, 450)
def not_by(view: View) -> Details:
    """Another of its kind is by the landmark."""
    if view.loose:
        yield from only_if(abs(view.offset) > 70)
    elif view.category is not None and abs(view.offset) > 100:
        others = view.geometry.area.at[view.naming.members[view.category]]
        yield from only_if(np.abs(others - view.marks[0].at).min() < 50)


@relation(2, 220)
def between(view: View) -> Details:
    first, second = (view.here.at - offset for offset in view.offsets)
    if abs(second - first) > 25:
        share = (view.here.at - first) / (second - first)
        aside = max(0.15, min(0.35, 25 / abs(second - first)))
        yield from only_if(
            abs(share.real - 0.5) < (0.55 if view.loose else 0.4) and abs(share.imag) < aside * view.slack
        )
