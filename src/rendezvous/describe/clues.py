"""What is true of a point: its relations to streets, blocks, landmarks and the start.

Each relation is one function that yields every way in which it holds. It is asked in two manners: strictly,
for what may be said of the goal, and loosely, for what a follower might accept of a look-alike. A clue that
is strictly true of one place and not even loosely of another tells them apart.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from rendezvous.describe.atlas import Site, along, leftward, toward
from rendezvous.describe.directory import Directory, Reference
from rendezvous.geo import Array, bearing_deg, heading
from rendezvous.maps.sheet import INTERSECTION

LOOSE = 1.6
FRONTAGE_M = 35
CORNER_M = 32
MOST_COUNTED = 5
MUCH_NEARER_M = 70


class Detail(NamedTuple):
    """How a relation holds. `direction` indexes `geo.COMPASS`, and is the goal's from the landmark."""

    direction: int | None = None
    number: int = 0
    second_number: int = 0
    word: str = ""
    street: int | None = None
    category: int | None = None
    distance_m: float = 0


class Clue(NamedTuple):
    relation: str
    detail: Detail = Detail()
    landmarks: tuple[Reference, ...] = ()
    span_m: float = 0
    """From the goal to its farthest landmark."""


@dataclass
class View:
    """The goal, or a look-alike in its stead, with the start and the landmarks that a clue may speak of."""

    directory: Directory
    here: Site
    category: int | None
    start: complex | None
    marks: tuple[Site, ...] = ()
    loose: bool = False

    def __post_init__(self) -> None:
        self.atlas = self.directory.atlas
        self.slack = LOOSE if self.loose else 1.0
        self.offsets = [self.here.at - self.atlas.nearest_point(mark, self.here.at) for mark in self.marks]
        self.offset = self.offsets[0] if self.marks else 0j
        """From the nearest part of the first landmark."""

    @property
    def journey(self) -> complex:
        return 0 if self.start is None else self.here.at - self.start

    @property
    def fronts_street(self) -> bool:
        """Whether it stands clearly on one side of a street."""
        here = self.here
        return here.street >= 0 and (
            self.loose or (4 < abs(here.to_street) < FRONTAGE_M and here.size_m < 40)
        )

    @property
    def approach(self) -> complex:
        """The direction along its street in which one arrives from the start."""
        direction = self.here.street_direction
        return direction if along(self.journey, direction) > 0 else -direction

    def compass(self, offset: complex, *, step: int = 1) -> list[int]:
        """The compass points that an offset goes by, on the map or on the street grid; every `step`-th."""
        reach = (65 if self.loose else 23 if step == 1 else 33) / 45
        points: set[int] = set()
        for turned in (offset, offset / self.here.grid) if self.here.has_grid else (offset,):
            eighths = bearing_deg(turned) / 45
            points.update(range(math.ceil(eighths - reach), math.floor(eighths + reach) + 1))
        return sorted({point % 8 for point in points if point % step == 0})

    def blocks(self, origin: complex, direction: complex, length_m: float) -> list[int]:
        """How many blocks it is along a line. Strictly, streets crossed and block lengths must agree."""
        marks = self.atlas.crossings(origin, direction, -300, length_m + 300)
        if len(marks) < 2 or not marks[0] <= 0 or marks[-1] < length_m:
            return []
        first, last = np.interp([0, length_m], marks, range(len(marks))).tolist()
        if self.loose:
            return list(range(max(1, math.ceil(last - first - 1)), math.floor(last - first + 1) + 1))
        count = round(last - first)
        return [count] if count and abs(last - first - count) < 0.35 and length_m < 320 * count else []


Details = Iterator[Detail]


class Relation(NamedTuple):
    """`landmarks` is how many it takes, and `reach_m` how far from the goal they can strictly be."""

    holds: Callable[[View], Details]
    landmarks: int
    reach_m: float


RELATIONS: dict[str, Relation] = {}


def _relation(landmarks: int = 0, reach_m: float = 0) -> Callable[[Callable[[View], Details]], Relation]:
    def register(holds: Callable[[View], Details]) -> Relation:
        RELATIONS[holds.__name__] = Relation(holds, landmarks, reach_m)
        return RELATIONS[holds.__name__]

    return register


def _if(is_true: bool) -> Details:
    return iter([Detail()] if is_true else [])


def _hand(offset: complex, direction: complex) -> str:
    return "left" if leftward(offset, direction) > 0 else "right"


def true_clues(
    directory: Directory, relation: str, goal: Reference, start: complex | None, *landmarks: Reference
) -> list[Clue]:
    """Every clue of one relation that is true of the goal and these landmarks."""
    view = View(directory, goal.site, goal.category, start, tuple(mark.site for mark in landmarks))
    holds, _, reach_m = RELATIONS[relation]
    span_m = max(map(abs, view.offsets), default=0)
    return [Clue(relation, detail, landmarks, span_m) for detail in holds(view)] if span_m <= reach_m else []


def fitting(
    directory: Directory, clue: Clue, rows: Array, category: int | None, start: complex | None
) -> Array:
    """Those of `rows` that the clue loosely fits, whichever of its look-alikes each landmark is taken for."""
    atlas, (holds, _, reach_m) = directory.atlas, RELATIONS[clue.relation]
    sites, at = atlas.area.sites, atlas.area.at
    if (street := clue.detail.street) is not None:
        is_on = [sites[field][rows] == street for field in ("street", "address_street", "cross_street")]
        rows = rows[is_on[0] | is_on[1] | is_on[2]]
    reach_m *= LOOSE
    if clue.relation not in ("not_by", "on_the_way", "same_block"):
        # Of two places that fit a landmark, a follower takes the one that is much the nearer to it.
        reach_m = min(reach_m, LOOSE * clue.span_m + MUCH_NEARER_M)
    reachable = []
    for landmark in clue.landmarks:
        marks = directory.look_alikes(landmark)
        offsets, extent_m = at[rows, None] - at[marks], atlas.extent_m[marks]
        is_near = np.abs(offsets) < reach_m + extent_m
        if clue.detail.direction is not None:
            is_near &= (offsets * heading(45 * clue.detail.direction).conjugate()).real > -extent_m
        reachable.append((marks, is_near))

    def fits(index: int) -> bool:
        here = atlas.site(int(rows[index]))
        choices = [
            [atlas.site(mark) for mark in marks[is_near[index]].tolist()] for marks, is_near in reachable
        ]
        for chosen in product(*choices):
            view = View(directory, here, category, start, chosen, loose=True)
            if here not in chosen and any(_agree(clue.detail, detail) for detail in holds(view)):
                return True
        return False

    possible = np.ones(len(rows), dtype=bool)
    for _, is_near in reachable:
        possible &= is_near.any(axis=1)
    return np.asarray(rows[[index for index in np.flatnonzero(possible).tolist() if fits(index)]])


def _agree(said: Detail, found: Detail) -> bool:
    return said[:-1] == found[:-1] and abs(said.distance_m - found.distance_m) <= 0.35 * said.distance_m


# The goal and its street.


@_relation()
def on_street(view: View) -> Details:
    here = view.here
    is_on = abs(here.to_street) < FRONTAGE_M + here.size_m and here.address_street in (-1, here.street)
    if view.loose:
        corner = here.cross_street if abs(here.to_corner) < 45 + here.size_m else -1
        yield from (Detail(street=street) for street in (here.street, here.address_street, corner))
    elif is_on and here.street in view.directory.streets:
        yield Detail(street=here.street)


@_relation()
def side(view: View) -> Details:
    if view.fronts_street:
        outward = -view.here.to_street
        points = (
            view.compass(outward) if view.loose else view.compass(outward, step=2) or view.compass(outward)
        )
        yield from (Detail(point) for point in points)


@_relation()
def corner(view: View) -> Details:
    return _if(abs(view.here.to_corner) < CORNER_M * view.slack)


@_relation()
def mid_block(view: View) -> Details:
    here = view.here
    if view.loose or not (view.fronts_street and here.block):
        return _if(view.loose and abs(here.to_corner) > CORNER_M)
    off_centre_m = abs(along(here.to_block_centre, here.street_direction))
    return _if(abs(here.to_corner) > 40 and off_centre_m < 0.4 * abs(here.to_corner))


@_relation()
def street_end(view: View) -> Details:
    here = view.here
    if here.street >= 0 and abs(here.to_street_end) < 70 * view.slack and view.fronts_street:
        course = view.atlas.course(here.street)
        end = here.at + here.to_street_end
        outward = end - complex(course.mean()) if len(course) else 0
        # A gap in a street, or the edge of a tile, is no end.
        if abs(outward) > 60 and ((course - end) * toward(outward).conjugate()).real.max() < 20:
            yield from (Detail(point) for point in view.compass(outward, step=2))


def _ranks(view: View, is_fellow: Callable[[Array], Array], axes: list[complex]) -> Details:
    """Its place in the row of its kind, counted from each end. `second_number` is how many there are."""
    if view.category is None:
        return
    members = view.directory.members[view.category]
    offsets = view.atlas.area.at[members[is_fellow(members)]] - view.here.at
    if 2 <= len(offsets) <= MOST_COUNTED:
        for end in (*axes, *(-axis for axis in axes)):
            ahead = (offsets * end.conjugate()).real
            if view.loose or (np.abs(ahead) < 12).sum() == 1:
                for point in view.compass(end, step=2):
                    yield Detail(point, int((ahead > 1).sum()) + 1, len(offsets))


@_relation()
def rank_on_street(view: View) -> Details:
    here, sites = view.here, view.atlas.area.sites
    if here.street in view.directory.streets and view.fronts_street:
        for detail in _ranks(
            view, lambda rows: sites["street"][rows] == here.street, [here.street_direction]
        ):
            yield detail._replace(street=here.street)


# The goal and its block.


@_relation()
def rank_on_block(view: View) -> Details:
    here, sites = view.here, view.atlas.area.sites
    if here.block:
        axes = [toward(here.grid), 1j * toward(here.grid)]
        yield from _ranks(view, lambda rows: sites["block"][rows] == here.block, axes)


@_relation()
def block_part(view: View) -> Details:
    """A diagonal is a corner of the block, and any other direction a side or an end."""
    here = view.here
    if here.block and (view.loose or (here.block_fill > 0.75 and here.size_m < 40)):
        offset = -here.to_block_centre / toward(here.grid)
        east, north = 2 * offset.real / here.block_size.real, 2 * offset.imag / here.block_size.imag
        least = 0.15 if view.loose else 0.45
        for point in range(8):
            way = heading(45 * point)
            reaches = [
                part * round(sign) for part, sign in ((east, way.real), (north, way.imag)) if round(sign)
            ]
            is_cornered = view.loose or point % 2 == 0 or abs(here.to_corner) < 45
            if min(reaches) > least and is_cornered:
                yield Detail(point)


@_relation()
def block_shape(view: View) -> Details:
    here, slack = view.here, view.slack
    if here.block:
        short, long = sorted((here.block_size.real, here.block_size.imag))
        is_boxy = here.block_fill > 0.85 / slack**0.5
        shapes = {
            "triangular": abs(here.block_fill - 0.53) < 0.08 * slack**1.5 and long < 300,
            "narrow": is_boxy and long > 3 * short / slack,
            "square": is_boxy and long < 1.2 * short * slack**0.5,
            "small": long < 70 * slack,
            "large": short > 170 / slack,
        }
        yield from (Detail(word=word) for word, is_so in shapes.items() if is_so)


@_relation()
def block_count(view: View) -> Details:
    if view.here.block:
        for category, count in view.directory.on_block[view.here.block].items():
            if 2 <= count <= MOST_COUNTED and category not in view.directory.categories_of[view.here.row]:
                yield Detail(number=count, category=category)


# The goal and the start.


@_relation()
def from_start(view: View) -> Details:
    if abs(view.journey) > 60:
        yield from (Detail(point) for point in view.compass(view.journey))


@_relation()
def start_distance(view: View) -> Details:
    if abs(view.journey) > 60:
        yield from (Detail(point, distance_m=abs(view.journey)) for point in view.compass(view.journey))


def _straight_blocks(view: View, offset: complex, most: int) -> Details:
    if view.here.has_grid and abs(offset) > 30:
        grid = toward(view.here.grid)
        quarter = round(cmath.phase(offset / grid) / (math.pi / 2))
        axis = grid * 1j**quarter
        if abs(leftward(offset, axis)) < view.slack * max(45, 0.2 * abs(offset)):
            counts = view.blocks(view.here.at, -axis, along(offset, axis))
            yield from (Detail((2 - 2 * quarter) % 8, count) for count in counts if count <= most)


@_relation()
def start_blocks(view: View) -> Details:
    return _straight_blocks(view, view.journey, 12)


@_relation()
def hand(view: View) -> Details:
    journey, approach = view.journey, view.approach
    if view.fronts_street and (view.loose or along(journey, approach) > max(80, 0.7 * abs(journey))):
        yield Detail(word=_hand(-view.here.to_street, approach))


def _first_leg(view: View) -> complex:
    """The leg from the start to the goal's street, square to it; 0 when there is no such plain way."""
    if view.start is None or not view.fronts_street or not view.here.has_grid:
        return 0
    journey, approach = view.journey + view.here.to_street, view.approach
    leg = 1j * approach * leftward(journey, approach)
    if abs(leg) < 60 or along(journey, approach) < 50:
        return 0
    grids = (view.atlas.nearest_site(view.start).grid, approach)
    return leg if all(abs(cmath.phase((grid / view.here.grid) ** 4)) < 0.6 for grid in grids) else 0


@_relation()
def turn(view: View) -> Details:
    """Go one way as far as its street, and turn onto that."""
    if (leg := _first_leg(view)) and view.here.street in view.directory.streets:
        for point in view.compass(leg, step=2):
            yield Detail(point, word=_hand(view.approach, toward(leg)), street=view.here.street)


@_relation()
def route(view: View) -> Details:
    """Go so many blocks one way, turn, and go so many more."""
    if (leg := _first_leg(view)) and view.start is not None:
        first = view.blocks(view.start, toward(leg), abs(leg))
        second = first and view.blocks(view.start + leg, view.approach, along(view.journey, view.approach))
        for point, count, more in product(view.compass(leg, step=2), first, second):
            if count + more <= 14:
                yield Detail(point, count, more, _hand(view.approach, toward(leg)))


# The goal and its landmarks.


def _is_across(view: View) -> bool:
    """Whether the landmark is on the far side of the goal's street."""
    to_street = view.here.to_street
    return along(-view.offset, toward(to_street)) > abs(to_street) + 2


@_relation(1, 90)
def near(view: View) -> Details:
    return _if(abs(view.offset) < 90 * view.slack and (view.loose or view.offset != 0))


@_relation(1, 280)
def around(view: View) -> Details:
    return _if(abs(view.offset) < 280 * view.slack and (view.loose or view.offset != 0))


@_relation(1, 32)
def next_to(view: View) -> Details:
    if view.loose:
        return _if(abs(view.offset) < 50 + view.here.size_m)
    return _if(view.offset != 0 and not _is_across(view) and view.here.block == view.marks[0].block)


@_relation(1, 35)
def outside(view: View) -> Details:
    """In the open, between the landmark and its street."""
    here, mark = view.here, view.marks[0]
    if view.loose:
        return _if(0 < abs(view.offset) < 55)
    is_nearer_street = here.street == mark.street and abs(here.to_street) < min(15, abs(mark.to_street))
    return _if(view.offset != 0 and is_nearer_street and not _is_across(view))


@_relation(1, 65)
def opposite(view: View) -> Details:
    aside_m = abs(along(view.offset, view.here.street_direction))
    is_facing = aside_m < 22 * view.slack**2 and abs(view.offset) < 65 * view.slack
    return _if(view.fronts_street and is_facing and _is_across(view))


@_relation(1, 65)
def behind(view: View) -> Details:
    here, mark = view.here, view.marks[0]
    inward, offset = toward(-mark.to_street), here.at - mark.at
    depth_m, aside_m = along(offset, inward), abs(leftward(offset, inward))
    if view.loose:
        return _if(depth_m > 5 and abs(view.offset) < 100)
    faces_street = 4 < abs(mark.to_street) < FRONTAGE_M + mark.size_m and mark.size_m < 80
    return _if(
        faces_street and view.offset != 0 and here.block == mark.block and depth_m > max(15, 1.3 * aside_m)
    )


@_relation(1, 1)
def inside(view: View) -> Details:
    return _if(abs(view.offset) < 1e-6 and view.marks[0].size_m > max(12, 1.5 * view.here.size_m))


@_relation(1, 45)
def at_corner(view: View) -> Details:
    return _if(view.marks[0].kind == INTERSECTION and abs(view.offset) < 45 * view.slack)


@_relation(1, 260)
def same_block(view: View) -> Details:
    return _if(view.here.block != 0 and view.here.block == view.marks[0].block and view.offset != 0)


@_relation(1, 150)
def same_side(view: View) -> Details:
    return _if(_shares_street(view) and not _is_across(view))


@_relation(1, 150)
def other_side(view: View) -> Details:
    return _if(_shares_street(view) and _is_across(view))


def _shares_street(view: View) -> bool:
    here, mark = view.here, view.marks[0]
    is_straight = abs(leftward(here.street_direction, mark.street_direction)) < 0.2
    return view.fronts_street and here.street == mark.street and is_straight and 4 < abs(mark.to_street) < 40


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


@_relation(1, 230)
def direction(view: View) -> Details:
    return (Detail(point) for point in _directions(view))


@_relation(1, 600)
def distance(view: View) -> Details:
    """By true north, and from a landmark small enough to measure from."""
    if view.loose:
        yield from (Detail(point, distance_m=abs(view.offset)) for point in _directions(view))
    elif abs(view.offset) > 45 and view.atlas.extent_m[view.marks[0].row] < 0.3 * abs(view.offset):
        eighths = bearing_deg(view.offset) / 45
        if abs(eighths - round(eighths)) < 0.3:
            yield Detail(round(eighths) % 8, distance_m=abs(view.here.at - view.marks[0].at))


@_relation(1, 450)
def blocks_from(view: View) -> Details:
    return _straight_blocks(view, view.offset, 5)


@_relation(1, 130)
def group(view: View) -> Details:
    """The landmark is one of a few of its kind that stand together, and are the only ones about."""
    mark, at = view.marks[0], view.atlas.area.at
    for category in view.directory.categories_of[mark.row][:1]:
        members = at[view.directory.members[category]]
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


@_relation(1, 220)
def before(view: View) -> Details:
    return _if(_ahead_m(view) > (-10 if view.loose else 15))


@_relation(1, 220)
def after(view: View) -> Details:
    return _if(_ahead_m(view) < (10 if view.loose else -15))


@_relation(1, 220)
def pass_on_hand(view: View) -> Details:
    mark = view.marks[0]
    if _ahead_m(view) < (10 if view.loose else -15) and (view.loose or _shares_street(view)):
        yield Detail(word=_hand(-mark.to_street, view.approach))


@_relation(1, 1500)
def on_the_way(view: View) -> Details:
    if abs(view.journey) > 300:
        share = view.offset / view.journey
        yield from _if(abs(share.real - 0.5) < 0.25 * view.slack and abs(share.imag) < 0.1 * view.slack**2)


@_relation(1, 450)
def not_by(view: View) -> Details:
    """Another of its kind is by the landmark."""
    if view.loose:
        yield from _if(abs(view.offset) > 70)
    elif view.category is not None and abs(view.offset) > 100:
        others = view.atlas.area.at[view.directory.members[view.category]]
        yield from _if(np.abs(others - view.marks[0].at).min() < 50)


@_relation(2, 220)
def between(view: View) -> Details:
    first, second = (view.here.at - offset for offset in view.offsets)
    if abs(second - first) > 25:
        share = (view.here.at - first) / (second - first)
        aside = max(0.15, min(0.35, 25 / abs(second - first)))
        yield from _if(
            abs(share.real - 0.5) < (0.55 if view.loose else 0.4) and abs(share.imag) < aside * view.slack
        )


def shape_of(site: Site) -> str | None:
    """A word for the outline of an area, when it has a plain one."""
    if site.size_m < 12:
        return None
    if site.stretch > 3.5:
        return "narrow"
    if 0.45 < site.fill < 0.6:
        return "triangular"
    if site.fill > 0.9:
        return "square" if site.stretch < 1.25 else "rectangular"
    return None
