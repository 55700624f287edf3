"""What can be said of one point, in the order in which a person would say it."""

from __future__ import annotations

import cmath
from collections.abc import Iterator
from dataclasses import replace

from rendezvous.describe.atlas import Site, along
from rendezvous.describe.clues import Clue, true_clues
from rendezvous.describe.directory import Directory, Reference
from rendezvous.describe.plain import category_of, has_plain_name, kinds_of
from rendezvous.describe.relations.view import FRONTAGE_M
from rendezvous.describe.surroundings import bare_site, places_at
from rendezvous.describe.templates import PLAIN
from rendezvous.maps.prominence import PROMINENT_KEYS, prominence_rank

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
# A landmark loses as much by being this far off as it gains by being famous.
FAME_M = 150
NAMED_FAME, UNSEEN_FAME, LARGE_M = 0.45, -0.7, 80
LANDMARKS_TRIED = 14
ON_CORNER_M, NEAR_CORNER_M, LONGEST_BLOCK_M = 22, 60, 300
# A bare point is on a street only this close to its middle.
ON_STREET_M = 20
# Blocks are counted "north" only where the streets run within this many radians of north.
MOST_GRID_TURN = 0.45
FARTHEST_START_M = 20_000


class Choices:
    """`goals` are the ways to call the point, the best first. The last is the bare point itself."""

    def __init__(self, directory: Directory, at: complex, start: complex | None) -> None:
        self.directory, self._start = directory, start
        atlas = directory.atlas
        ways = (list(self._references(self._on_its_street(site))) for site in places_at(atlas, at))
        self.goals = [*next(filter(None, ways), []), Reference(bare_site(atlas, at))]

    def _references(self, site: Site) -> Iterator[Reference]:
        if has_plain_name(self.directory, site.row):
            yield Reference(site)
        if (category := category_of(self.directory, site.row)) is not None:
            yield Reference(site, category)

    def _on_its_street(self, site: Site) -> Site:
        """A place is on the street of its address, if that passes it, even when another is nearer."""
        if site.address_street in (-1, site.street):
            return site
        addressed = self.directory.atlas.facing(site, site.address_street)
        is_passed = abs(addressed.to_street) < FRONTAGE_M + site.size_m
        return addressed if is_passed else replace(site, address_street=-1)

    def _clue(self, relation: str, goal: Reference, *landmarks: Reference) -> Clue | None:
        """Directions are by the compass, which anyone can check, and only blocks go by the street grid."""
        if relation != "blocks_from" or abs(cmath.phase(goal.site.grid)) > MOST_GRID_TURN:
            goal = goal._replace(site=replace(goal.site, grid=0))
        return next(iter(true_clues(self.directory, relation, goal, self._start, *landmarks)), None)

    def street(self, goal: Reference) -> Clue | None:
        """The corner or the street that it is on. A place with a name is easily found on either side."""
        site = goal.site
        if site.row < 0 and ON_STREET_M < abs(site.to_street) < FRONTAGE_M:
            return None
        if not (on_street := self._clue("on_street", goal)):
            return self._clue("off_street", goal)
        for corner, _, cross in self._cross_streets(site)[:1]:
            if abs(corner.at - site.at) < ON_CORNER_M + min(site.size_m, 15) and cross is not None:
                return self._clue(
                    "at_corner", goal, Reference(replace(corner, street=site.street, cross_street=cross))
                )
        is_named = site.row >= 0 and goal.category is None
        is_abreast = abs(along(site.to_street, site.street_direction)) < 2
        return (is_abreast and not is_named and self._clue("street_side", goal)) or on_street

    def _cross_streets(self, site: Site) -> list[Reference]:
        return [
            mark
            for mark in self.directory.cross_streets(site, 6)
            if mark.street in self.directory.atlas.roads
        ]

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
        atlas = self.directory.atlas
        for area in sorted(map(atlas.site, atlas.places_around(goal.site.at)), key=lambda area: area.size_m):
            if has_plain_name(self.directory, area.row) and not self._is_same(goal, Reference(area)):
                is_bare = goal.site.row < 0
                mark = Reference(area)
                if clue := (is_bare and self._clue("middle", goal, mark)) or self._clue("inside", goal, mark):
                    return clue
        return None

    def journey(self, goal: Reference) -> list[Clue]:
        """How it lies from the start, the fuller way first."""
        if self._start is None or abs(self._start - goal.site.at) > FARTHEST_START_M:
            return []
        return [clue for name in ("start_distance", "from_start") if (clue := self._clue(name, goal))]

    def landmarks(self, goal: Reference) -> list[Clue]:
        """One clue for each of the best landmarks, the most welcome first."""
        atlas, scored = self.directory.atlas, []
        for fame, mark in self._famous(goal):
            options = [
                (welcome + fame - clue.span_m / FAME_M, clue)
                for relation, (welcome, reach_m) in WELCOME.items()
                if relation != "outside"
                or (self._is_open_air(goal.site) and not self._is_open_air(mark.site))
                if relation != "next_to" or goal.site.row >= 0 or atlas.extent_m[mark.site.row] < 40
                if (clue := self._clue(relation, goal, mark)) and clue.span_m < reach_m
            ]
            scored += [max(options, key=lambda option: option[0])] if options else []
        return [clue for _, clue in sorted(scored, key=lambda option: -option[0])]

    def _famous(self, goal: Reference) -> list[tuple[float, Reference]]:
        """The landmarks that are best known for how near they are, each with its fame."""
        directory, atlas, at = self.directory, self.directory.atlas, goal.site.at
        found = []
        for site in map(atlas.site, atlas.places_nearest(at, 5 * LANDMARKS_TRIED)):
            mark = next(self._references(site), None)
            kinds = kinds_of(directory, site.row)
            if (
                mark is None
                or self._is_same(goal, mark)
                or (mark.category is not None and kinds[0] in PLAIN["vague"])
            ):
                continue
            fame = prominence_rank(atlas.places[site.row].tags) / len(PROMINENT_KEYS)
            fame += NAMED_FAME * (mark.category is None) + min(site.size_m / LARGE_M, 0.4)
            fame += UNSEEN_FAME * any(kind in PLAIN["unseen"] for kind in kinds[:1])
            found.append((abs(atlas.nearest_point(site, at) - at) / FAME_M - fame, fame, mark))
        corners = [Reference(corner) for corner in directory.corners_near(goal.site, 2)]
        best = sorted(found, key=lambda entry: entry[0])[:LANDMARKS_TRIED]
        return [(fame, mark) for _, fame, mark in best] + [(0, corner) for corner in corners if not best]

    def _is_same(self, goal: Reference, mark: Reference) -> bool:
        """Whether the landmark is the goal, or would be called the same."""
        row, names = goal.site.row, self.directory.names
        if mark.category is not None:
            return mark.category in self.directory.categories_of.get(row, ())
        return names[mark.site.row] == names.get(row)

    def _is_open_air(self, site: Site) -> bool:
        categories = [
            self.directory.categories[one] for one in self.directory.categories_of.get(site.row, ())
        ]
        return site.row < 0 or any(
            one.group in PLAIN["open_air_groups"] or one.words[0] in PLAIN["open_air"]
            for one in categories[:1]
        )
