"""Random choices for a generated description: its goal, its start, its landmarks and its clues."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from random import Random
from typing import Literal, TypeVar

import numpy as np
import shapely

from rendezvous.describe.wording import Wording
from rendezvous.geo import Array, as_xy
from rendezvous.relations import RELATIONS
from rendezvous.relations.clues import Clue, fitting, true_clues
from rendezvous.relations.geometry import Index, Site
from rendezvous.relations.naming import Naming, Reference
from rendezvous.relations.streets import HOUSE_NUMBER
from rendezvous.text.templates import WRITING, Text

T = TypeVar("T")
StartKind = Literal["none", "near", "depot", "in_text"]

# A look-alike this far from the start is not a rival.
SCOPE_M = 2300
# Nor is one this close to the goal, since whoever goes to it has arrived.
ARRIVED_M = 45
WIDEST_GOAL_M = 150
ON_MAP_M = 120
LANDMARKS_TRIED = 8
MOST_LOOK_ALIKE_PAIRS = 40_000
TWIN_M = 100, 400


class DeadEndError(Exception):
    """The choices made so far lead to no good description, so others must be tried."""


def need(value: T | None) -> T:
    if value is None or value is False:
        raise DeadEndError
    return value


@dataclass(frozen=True)
class Sample:
    """A description and its answer: a `Site`, or a bare position that the text fixes to `tolerance_m`."""

    text: Text
    goal: Site | complex | None
    tolerance_m: float = 0


class Pool:
    """Rows to draw from, each by its weight."""

    def __init__(self, weights: Iterable[tuple[int, float]]) -> None:
        pairs = [(row, weight) for row, weight in weights if weight > 0]
        self._rows, self._totals = [row for row, _ in pairs], list(accumulate(weight for _, weight in pairs))

    def draw(self, random: Random) -> int:
        need(bool(self._rows))
        return random.choices(self._rows, cum_weights=self._totals)[0]


class Pools:
    """What a map offers as goals and landmarks."""

    def __init__(self, naming: Naming) -> None:
        self.naming, geometry = naming, naming.geometry
        self.is_vague = [category.words[0] in WRITING["vague_categories"] for category in naming.categories]
        # The power keeps the commonest categories from crowding out the rest.
        self._shares = [
            0 if category.words[0] in WRITING["never_goals"] else len(rows) ** 0.6 * (0.1 if is_vague else 1)
            for category, rows, is_vague in zip(naming.categories, naming.members, self.is_vague, strict=True)
        ]
        self.categories = Pool(enumerate(self._shares))
        self.named, self.categorised = (
            Index(geometry.area, naming.names),
            Index(geometry.area, naming.categories_of),
        )
        self.fame = {
            row: float(geometry.area.sites["prominence"][row])
            + (0.4 if row in naming.categories_of else 0.05)
            for row in naming.names
        }
        compact = [row for row in naming.names if geometry.extent_m[row] < WIDEST_GOAL_M]
        self.unique = Pool((row, self.fame[row]) for row in compact if row in naming.unique)
        self.chains = Pool((row, self.fame[row]) for row in compact if row not in naming.unique)
        self.wide = Pool(
            (row, self.fame[row] * min(size_m, 150))
            for row in sorted(naming.unique)
            if (size_m := geometry.site(row).size_m) > 15
        )
        corners = [site for site in map(geometry.site, geometry.corners) if naming.is_sayable_corner(site)]
        self.sayable_corners = frozenset(site.row for site in corners)
        self.corners = Pool(
            (site.row, 1 if {site.street, site.cross_street} <= geometry.roads else 0.2) for site in corners
        )
        self.addresses: dict[tuple[str, str], list[int]] = {}
        for row, place in geometry.places.items():
            number, street = place.tags.get("addr:housenumber", ""), place.tags.get("addr:street", "")
            if street and HOUSE_NUMBER.fullmatch(number):
                self.addresses.setdefault((number.lower(), street.lower()), []).append(row)
        self.addressed = Pool((row, 1 / len(rows)) for rows in self.addresses.values() for row in rows)
        self.twins = {on_one_street: self._twins(on_one_street) for on_one_street in (False, True)}

    def _twins(self, on_one_street: bool) -> tuple[Pool, list[Array]]:
        """The categories that have two members a short walk apart, and for each its pairs of rows."""
        geometry, pairs = self.naming.geometry, []
        at, street = geometry.area.at, geometry.area.sites["street"]
        for members in self.naming.members:
            rows = members[geometry.extent_m[members] < WIDEST_GOAL_M]
            points = shapely.points(as_xy(at[rows]))
            both_ways = shapely.STRtree(points).query(points, "dwithin", TWIN_M[1]).T
            near = rows[both_ways[both_ways[:, 0] < both_ways[:, 1]]]
            first, second = near.T
            is_pair = np.abs(at[first] - at[second]) > TWIN_M[0]
            pairs.append(
                near[is_pair & (street[first] == street[second])] if on_one_street else near[is_pair]
            )
        # Among very many look-alikes, a few clues could not leave just two.
        shares = (min(share, 15, 2 * len(rows)) for share, rows in zip(self._shares, pairs, strict=True))
        return Pool(enumerate(shares)), pairs


class Sampler:
    """One attempt at one description. Any step may raise `DeadEndError`."""

    def __init__(self, pools: Pools, words: Wording, random: Random, start_kind: StartKind) -> None:
        self.pools, self.random, self.start_kind = pools, random, start_kind
        self.naming, self.geometry = pools.naming, pools.naming.geometry
        self.words = words
        self.start: complex | None = None
        self.start_landmark: Reference | None = None

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, weights: dict[str, float]) -> str:
        return self.random.choices(list(weights), list(weights.values()))[0]

    def draw(self, pool: Pool) -> Reference:
        return Reference(self.geometry.site(pool.draw(self.random)))

    def by_category(self) -> Reference:
        category = self.pools.categories.draw(self.random)
        members = self.naming.members[category]
        row = int(members[self.random.randrange(len(members))])
        need(bool(self.geometry.extent_m[row] < WIDEST_GOAL_M))
        return Reference(self.geometry.site(row), category)

    def twins(self, *, on_one_street: bool) -> tuple[Reference, Site]:
        """A goal, and a look-alike a short walk from it."""
        pool, pairs = self.pools.twins[on_one_street]
        category = pool.draw(self.random)
        pair = pairs[category][self.random.randrange(len(pairs[category]))].tolist()
        goal, twin = map(self.geometry.site, self.random.sample(pair, 2))
        return Reference(goal, category), twin

    def goal(self, *, named: float) -> Reference:
        """A place, spoken of by name with the given probability."""
        if self.chance(named):
            return self.draw(self.pools.chains if self.chance(0.55) else self.pools.unique)
        return self.by_category()

    def fixed_point(self, *, corner: float) -> Reference:
        """A landmark that is alone of its name, or with the given probability an intersection."""
        return self.draw(self.pools.corners if self.chance(corner) else self.pools.unique)

    def on_map(self, at: complex) -> complex:
        need(abs(self.geometry.nearest_site(at).at - at) < ON_MAP_M)
        return at

    def set_start(
        self, goal: complex, least_m: float = 100, most_m: float = 2000, *, line: complex = 0
    ) -> None:
        """Put the start at a distance from the goal: anywhere around, or near a `line` through it."""
        if self.start_kind == "none":
            return
        ranges = [(2500.0, 10_000.0)] * 8 if self.start_kind == "depot" else []
        for least, most in [*ranges, *[(least_m, most_m)] * 8]:
            turn = (
                self.random.gauss(0, 0.2) + math.pi * self.chance(0.5)
                if line
                else self.random.uniform(0, math.tau)
            )
            reach_m = self.random.uniform(least**0.5, most**0.5) ** 2
            wanted = goal + cmath.rect(reach_m, turn + cmath.phase(line))
            at = self.geometry.nearest_site(wanted).at
            if abs(at - wanted) > ON_MAP_M:
                continue
            if self.start_kind == "in_text":
                self.start_landmark = need(self._fixed_point_near(at))
                at = self.start_landmark.site.at
            if least <= abs(at - goal) <= most:
                self.start = at
                return
        raise DeadEndError

    def _fixed_point_near(self, at: complex) -> Reference | None:
        if self.chance(0.2):
            return self.corner_near(self.geometry.nearest_site(at))
        rows = [
            r
            for r in self.pools.named.near(at, 90)
            if r in self.naming.unique and self.geometry.extent_m[r] < 150
        ]
        return Reference(self.geometry.site(max(rows, key=self.pools.fame.__getitem__))) if rows else None

    def corner_near(self, site: Site) -> Reference | None:
        corners = self.naming.corners_near(site, 1)
        return Reference(corners[0]) if corners else None

    def landmarks(self, goal: Reference, at: complex, radius_m: float, *, named: bool) -> list[Reference]:
        """A few landmarks within a circle, in random order, the better known the likelier."""
        naming, random = self.naming, self.random
        rows = (self.pools.named if named else self.pools.categorised).near(at, radius_m)
        if not rows:
            return []
        weights = [self.pools.fame[row] for row in rows] if named else None
        found = []
        for row in dict.fromkeys(random.choices(rows, weights, k=LANDMARKS_TRIED)):
            category = None if named else random.choice(naming.categories_of[row])
            is_twin = row == goal.site.row or (named and naming.names[row] == naming.names.get(goal.site.row))
            if not is_twin and (
                category is None or not (category == goal.category or self.pools.is_vague[category])
            ):
                found.append(Reference(self.geometry.site(row), category))
        return found

    def either_side(self, goal: Reference, *, named: bool) -> list[Reference]:
        """Landmarks in an order in which each tends to face the next across the goal."""
        firsts = self.landmarks(goal, goal.site.at, self.random.choice([50, 100, 180]), named=named)[:1]
        found = []
        for first in firsts:
            offset = goal.site.at - first.site.at
            for second in self.landmarks(goal, goal.site.at + offset, 10 + 0.4 * abs(offset), named=named):
                found += [first, second] if second.category != first.category or named else []
        return found

    def clue(self, relation: str, goal: Reference, landmarks: list[Reference] | None = None) -> Clue | None:
        """A true clue of a relation, about the first of `landmarks` that gives one."""
        if not self.words.can_say(relation):
            return None
        landmarks, count = landmarks or [], RELATIONS[relation].landmarks
        choices = (
            [landmarks[index : index + count] for index in range(len(landmarks) - count + 1)]
            if count
            else [[]]
        )
        for chosen in choices:
            if clues := true_clues(self.naming, relation, goal, self.start, *chosen):
                return self.random.choice(clues)
        return None

    def rivals(self, goal: Reference) -> Array:
        """The look-alikes that a follower from the start would also consider."""
        rows, at = self.naming.look_alikes(goal), self.geometry.area.at
        rows = rows[np.abs(at[rows] - goal.site.at) > ARRIVED_M]
        if self.start is not None and abs(self.start - goal.site.at) < SCOPE_M:
            rows = rows[np.abs(at[rows] - self.start) < SCOPE_M]
        return np.asarray(rows)

    def fitting(self, clue: Clue, rows: Array, goal: Reference) -> Array:
        pairs = len(rows) * sum(len(self.naming.look_alikes(landmark)) for landmark in clue.landmarks)
        need(pairs < MOST_LOOK_ALIKE_PAIRS)
        return fitting(self.naming, clue, rows, goal.category, self.start) if len(rows) else rows

    def single_out(self, goal: Reference, *clues: Clue) -> None:
        """Go on only if the clues fit no rival."""
        rivals = self.rivals(goal)
        for clue in clues:
            rivals = self.fitting(clue, rivals, goal)
        need(not len(rivals))
