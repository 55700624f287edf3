"""What can be said of one point, in the order in which a person would say it."""

from __future__ import annotations

import cmath
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from rendezvous.describe.plain import (
    are_alike,
    category_of,
    has_plain_name,
    is_corner,
    is_on_the_road,
)
from rendezvous.describe.surroundings import bare_site, frontages, places_at
from rendezvous.describe.wordbook import Wordbook
from rendezvous.describe.wording import kinds_of
from rendezvous.geo import heading
from rendezvous.maps.prominence import PROMINENT_KEYS, prominence_rank
from rendezvous.maps.words import fold
from rendezvous.relations.clues import Clue, true_clues
from rendezvous.relations.geometry import Site, along, toward
from rendezvous.relations.naming import Naming, Reference
from rendezvous.relations.streets import SET_BACK_M
from rendezvous.relations.view import FRONTAGE_M
from rendezvous.text.templates import WRITING

# How welcome each relation to a landmark is, and how far off that landmark may be.
WELCOME = {
    "opposite": (1.0, 45),
    "outside": (1.0, 20),
    "next_to": (0.9, 20),
    "blocks_from": (0.6, 350),
    "distance": (0.45, 3000),
    "direction": (0.45, 60),
    "two_legs": (-0.6, 3000),
}
MEASURED, LINE_SHARE = ("distance", "two_legs"), 0.1
# From farther than this, one of eight directions may miss the spot, so two legs are tried next.
COARSE_M = 250
# A landmark loses as much by being this far off as it gains by being famous.
FAME_M = 150
NAMED_FAME, UNSEEN_FAME, LARGE_M = 0.45, -0.7, 80
CLUMSY_FAME = -0.3
_CLUMSY = re.compile(r" [-–•@+] |[,:#]|[A-Z]{5,}|\d$")
LANDMARKS_TRIED = 14
# With no landmark this close, a corner serves as one.
LONELY_M = 200
ON_CORNER_M, NEAR_CORNER_M = 22, 60
# An alley is a place's street only if it is this much nearer than any other.
ALLEY_M = 20
# Blocks are counted "north" only when that is within this many radians of true north.
MOST_TURN = 0.45
# From the middle of a street, it is unclear whether one has yet to cross it.
CURB_M = 4
# A street's open part comes this close to a corner that can be seen.
OPEN_CORNER_M = 10
# A thing may be mapped twice, this far apart. One of a kind needs no other for the longer distance.
TWIN_M, ALONE_M = 25, 150
FARTHEST_START_M = 20_000


class Choices:
    """`goals` are the ways to call the point, the best first. The last is the bare point itself."""

    def __init__(self, naming: Naming, book: Wordbook, at: complex, start: complex | None) -> None:
        self.naming, self.book, self._start = naming, book, start
        geometry = naming.geometry
        ways = (self._ways_to_call(site) for site in places_at(geometry, at))
        self.goals = [*next(filter(None, ways), []), Reference(bare_site(geometry, at))]

    def _references(self, site: Site) -> Iterator[Reference]:
        if has_plain_name(self.naming, self.book, site.row):
            yield Reference(site)
        if (category := category_of(self.naming, self.book, site.row)) is not None:
            yield Reference(site, category)

    def _ways_to_call(self, site: Site) -> list[Reference]:
        """By its name, its kind and its address. An address goes by its street."""
        ways = list(self._references(self._on_its_street(site)))
        if self._clue("address", Reference(site)):
            ways.append(Reference(site, street=site.address_street))
        return ways

    def _on_its_street(self, site: Site) -> Site:
        """Of the streets that pass a place, that of its address is its own; else any but an alley."""
        geometry = self.naming.geometry
        passing = [one for one in frontages(geometry, site) if abs(one.to_street) < FRONTAGE_M + site.size_m]

        def cost_m(one: Site) -> float:
            is_alley = one.street not in geometry.through_roads and site.size_m + abs(one.to_street) > 8
            return abs(one.to_street) + ALLEY_M * is_alley - 100 * (one.street == site.address_street)

        return replace(min(passing, key=cost_m, default=site), address_street=-1)

    def _clue(self, relation: str, goal: Reference, *landmarks: Reference) -> Clue | None:
        """Directions are by the compass, which anyone can check, and only blocks go by the street grid."""
        if relation != "blocks_from":
            goal = goal._replace(site=replace(goal.site, grid=0))
        return next(iter(true_clues(self.naming, relation, goal, self._start, *landmarks)), None)

    def street(self, goal: Reference) -> Clue | None:
        """The corner or the street that it is on. A place with a name is easily found on either side."""
        site = goal.site
        if goal.street is not None:
            return self._clue("address", goal)
        on_street = self._clue("on_street", goal)
        if not on_street or (site.row < 0 and abs(site.to_street) > SET_BACK_M):
            return self._clue("off_street", goal)
        for corner, _, cross in self._cross_streets(site)[:1]:
            if abs(corner.at - site.at) < ON_CORNER_M + min(site.size_m, 15) and cross is not None:
                return self._clue(
                    "at_corner", goal, Reference(replace(corner, street=site.street, cross_street=cross))
                )
        has_side = (site.row < 0 or goal.category is not None) and not is_on_the_road(self.naming, goal)
        # Past its end, or between its carriageways or bends, a street has no one side.
        behind = site.at - site.to_street - 10 * toward(site.to_street)
        is_flanked = site.street in self.naming.geometry.roads_between(site.at, behind)
        is_abreast = abs(along(site.to_street, site.street_direction)) < 2 and not is_flanked
        return (is_abreast and has_side and self._clue("street_side", goal)) or on_street

    def _cross_streets(self, site: Site) -> list[Reference]:
        marks, through_roads = self.naming.cross_streets(site, 6), self.naming.geometry.through_roads
        return [mark for mark in marks if mark.street in through_roads and self._is_in_the_open(mark.site)]

    def _is_in_the_open(self, corner: Site) -> bool:
        """Streets also meet underground, and at the mouth of a tunnel."""
        streets, foot_on = (corner.street, corner.cross_street), self.naming.geometry.foot_on
        return all(abs(foot_on(street, corner.at)[0] - corner.at) < OPEN_CORNER_M for street in streets)

    def crossing(self, goal: Reference) -> Clue | None:
        """Where along its street it is."""
        site, marks = goal.site, self._cross_streets(goal.site)
        if marks and abs(marks[0].site.at - site.at) < NEAR_CORNER_M:
            return self._clue("near", goal, marks[0])
        sides = {along(mark.site.at - site.at, site.street_direction) > 0: mark for mark in reversed(marks)}
        if len(sides) == 2 and sides[True].street != sides[False].street:
            return self._clue("between", goal, sides[False], sides[True])
        return None

    def inside(self, goal: Reference) -> Clue | None:
        """The smallest named area that holds it."""
        geometry = self.naming.geometry
        for area in sorted(
            map(geometry.site, geometry.places_around(goal.site.at)), key=lambda area: area.size_m
        ):
            if has_plain_name(self.naming, self.book, area.row) and not self._is_same(goal, Reference(area)):
                is_bare = goal.site.row < 0
                mark = Reference(area)
                if clue := (is_bare and self._clue("middle", goal, mark)) or self._clue("inside", goal, mark):
                    return clue
        return None

    def is_plain_building(self, inside: Clue) -> bool:
        return category_of(self.naming, self.book, inside.landmarks[0].site.row) is None

    def journey(self, goal: Reference) -> list[Clue]:
        """How it lies from the start, the fuller way first."""
        if self._start is None or abs(self._start - goal.site.at) > FARTHEST_START_M:
            return []
        return [clue for name in ("start_distance", "from_start") if (clue := self._clue(name, goal))]

    def landmarks(self, goal: Reference) -> list[tuple[float, Clue]]:
        """A clue for each good landmark, the most welcome first. A welcome below 0 is far-fetched."""
        scored = []
        for fame, mark in self._famous(goal):
            options = [
                (welcome + fame - clue.span_m / FAME_M, clue)
                for relation, (welcome, reach_m) in WELCOME.items()
                if (clue := self._clue(relation, goal, mark))
                and clue.span_m < reach_m
                and self._suits(clue, goal)
            ]
            if options:
                welcome, best = max(options, key=lambda option: option[0])
                scored.append((welcome, best))
                if best.relation == "distance" and best.span_m > COARSE_M:
                    scored += [(welcome, clue) for _, clue in options if clue.relation == "two_legs"]
        return sorted(scored, key=lambda option: -option[0])

    def _suits(self, clue: Clue, goal: Reference) -> bool:
        """Whether a true clue is also one that a person would give."""
        geometry, site, mark = self.naming.geometry, goal.site, clue.landmarks[0].site
        if is_corner(clue.landmarks[0]):
            return clue.relation in MEASURED
        # "The street" is the one that the text names, and an address need not name the nearest.
        if clue.relation == "opposite" and goal.street not in (None, site.street):
            return False
        # The position of a line may be one of its ends, so only a short one serves to measure from.
        is_line = mark.row in geometry.places and not mark.size_m
        if clue.relation in MEASURED and is_line and geometry.extent_m[mark.row] > LINE_SHARE * clue.span_m:
            return False
        if clue.relation == "outside":
            return self._is_open_air(site) and not self._is_open_air(mark)
        if clue.relation == "blocks_from":
            return self._are_blocks_plain(clue, site)
        # Only a distance says where along a large landmark a bare point is.
        return site.row >= 0 or bool(clue.detail.distance_m or geometry.extent_m[mark.row] < LARGE_M)

    def _are_blocks_plain(self, clue: Clue, site: Site) -> bool:
        """Whether anyone would count the same: along the compass, and past no water or bridge."""
        geometry = self.naming.geometry
        edge = geometry.nearest_point(clue.landmarks[0].site, site.at)
        turn = cmath.phase((site.at - edge) / heading(45 * (clue.detail.direction or 0)))
        if abs(turn) >= MOST_TURN or abs(site.to_street) <= CURB_M:
            return False
        passed = {
            kind for row in geometry.places_between(site.at, edge) for kind in kinds_of(self.naming, row)
        }
        # A street that the line only grazes would be missed from a step to one side.
        steps = (side * 1j * CURB_M * toward(edge - site.at) for side in (-1, 0, 1))
        counts = {len({*geometry.roads_between(site.at + step, edge + step)}) for step in steps}
        return passed.isdisjoint(WRITING["surfaces"]) and counts == {clue.detail.number}

    def _famous(self, goal: Reference) -> list[tuple[float, Reference]]:
        """The landmarks that are best known for how near they are, each with its fame. Corners stand in."""
        geometry, at = self.naming.geometry, goal.site.at
        ways = (next(self._references(geometry.site(row)), None) for row in geometry.places_by_nearness(at))
        marks = (
            mark
            for mark in ways
            if mark and not self._is_same(goal, mark) and (mark.category is None or self._stands_out(mark))
        )
        found = [(self._fame(mark), mark) for mark in islice(marks, 3 * LANDMARKS_TRIED)]
        found.sort(key=lambda pair: abs(geometry.nearest_point(pair[1].site, at) - at) / FAME_M - pair[0])
        del found[LANDMARKS_TRIED:]
        if all(abs(geometry.nearest_point(mark.site, at) - at) > LONELY_M for _, mark in found):
            corners = filter(self._is_in_the_open, self.naming.corners_near(goal.site, 2))
            found += [(0, Reference(corner)) for corner in corners]
        return found

    def _stands_out(self, mark: Reference) -> bool:
        """Whether "the" and its kind can mean only one thing there."""
        naming = self.naming
        apart_m = np.abs(naming.geometry.area.at[naming.look_alikes(mark)] - mark.site.at)
        is_vague = {*kinds_of(naming, mark.site.row)} <= {*WRITING["vague"]}
        return not is_vague and not ((apart_m > TWIN_M) & (apart_m < ALONE_M)).any()

    def _fame(self, mark: Reference) -> float:
        naming, row = self.naming, mark.site.row
        fame = prominence_rank(naming.geometry.places[row].tags) / len(PROMINENT_KEYS)
        fame += min(mark.site.size_m / LARGE_M, 0.4)
        fame += UNSEEN_FAME * any(kind in WRITING["unseen"] for kind in kinds_of(naming, row)[:1])
        if mark.category is not None:
            return fame
        name = naming.names[row]
        faults = len(_CLUMSY.findall(name)) + len(re.findall(self.book.plain["company_words"], name))
        return fame + NAMED_FAME + CLUMSY_FAME * (faults + max(len(name.split()) - 4, 0) / 2)

    def _is_same(self, goal: Reference, mark: Reference) -> bool:
        """Whether the landmark would be called the same as the goal, or may be the goal mapped twice."""
        naming, row = self.naming, goal.site.row
        own_name = fold(naming.names.get(row, ""))
        kinds = [kind for kind in kinds_of(naming, mark.site.row) if kind not in WRITING["vague"]]
        is_same_kind = not {*kinds}.isdisjoint(kinds_of(naming, row))
        if mark.category is not None:
            categories = (naming.categories[one] for one in naming.categories_of[mark.site.row])
            nouns = [noun for one in categories if one.words[0] in kinds for noun in self.book.nouns(one)[:1]]
            return is_same_kind or any(fold(noun.word) in own_name for noun in nouns)
        apart_m = abs(naming.geometry.nearest_point(mark.site, goal.site.at) - goal.site.at)
        is_twin = is_same_kind and not own_name and apart_m < TWIN_M
        return is_twin or are_alike(self.book, naming.names[mark.site.row], naming.names.get(row, ""))

    def _is_open_air(self, site: Site) -> bool:
        categories = [self.naming.categories[one] for one in self.naming.categories_of.get(site.row, ())]
        return site.row < 0 or any(
            one.group in WRITING["open_air_groups"] or one.words[0] in WRITING["open_air"]
            for one in categories[:1]
        )
