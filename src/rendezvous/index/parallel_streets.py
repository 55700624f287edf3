"""Place a house number by the streets that run beside its own. In a grid, numbers abreast are alike."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rendezvous._kernels import Nearest
from rendezvous.geo import Array, unit
from rendezvous.index.houses import HUNDRED, HousePosition
from rendezvous.index.shapes import SiteShapes

# Houses vote when they are within so many numbers, and so far to the side, on a street this nearly parallel.
NUMBER_REACH, SIDE_REACH_M, PARALLEL = 150, 900, 0.94
# A vote fades over so many numbers and so far to the side, and counts this much from another hundred.
NUMBER_SCALE, SIDE_SCALE_M, OTHER_HUNDRED = 45, 300, 0.4
# A house farther than this beyond the end of the street is not abreast of it.
OVERSHOOT_M = 60
# Votes within this distance of each other are for one stretch.
STRETCH_M = 300
MOST_VOTERS = 300
# Before the votes say which way the numbers run, a number is taken to be worth this many metres either way.
USUAL_M_PER_NUMBER = 1.3
# Even streets that keep in step do so only this closely, less this share of the way between them.
LEAST_SPREAD_M, SIDE_ERROR = 55, 0.2
LIKELIHOOD = 0.15
# A street bears a vote out if this share of its houses abreast are within so many numbers, and this share of
# it.
ABREAST_M, ALIKE_HOUSES, ALIKE_NUMBERS, ALIKE_SHARE = 90, 0.3, 90, 0.3


@dataclass(frozen=True)
class Voters:
    """All the houses of an area that stand by their own street, in order of number."""

    values: Array
    at: Array
    direction: Array
    """Of its street."""
    street: Array
    """A number that the houses of one street share."""

    @cached_property
    def nearest(self) -> Nearest:
        return Nearest(self.at)


def vote(
    voters: Voters,
    course: SiteShapes,
    value: int,
    is_possible: Callable[[Array], Array],
    *,
    without: int = -1,
) -> HousePosition | None:
    """Where on a street's course the voters put a number. Those of the street `without` have no vote."""
    first, stop = voters.values.searchsorted((value - NUMBER_REACH, value + NUMBER_REACH + 1)).tolist()
    centre, corner = course.box
    away = voters.at[first:stop] - centre
    is_near = (np.abs(away.real) < corner.real + SIDE_REACH_M) & (
        np.abs(away.imag) < corner.imag + SIDE_REACH_M
    )
    near = first + (is_near & (voters.street[first:stop] != without)).nonzero()[0]
    if not len(near):
        return None
    feet, segment = course.feet(voters.at[near])
    way = unit(course.half[segment])
    offset = (voters.at[near] - feet) * way.conj()
    gap = voters.values[near] - value
    weight = np.exp(-np.abs(gap) / NUMBER_SCALE) / (1 + (offset.imag / SIDE_SCALE_M) ** 2)
    weight *= np.where(voters.values[near] // HUNDRED == value // HUNDRED, 1, OTHER_HUNDRED)
    is_abreast = (np.abs(offset.real) < OVERSHOOT_M + 0.2 * np.abs(offset.imag)) & (
        np.abs(offset.imag) < SIDE_REACH_M
    )
    is_abreast &= is_possible(feet)
    (kept,) = (is_abreast & (np.abs((voters.direction[near] * way.conj()).real) > PARALLEL)).nonzero()
    if not len(kept):
        return None
    kept = kept[np.argsort(-weight[kept], kind="stable")[:MOST_VOTERS]]
    feet = feet[kept] + way[kept] * offset.real[kept]
    house = _tally(course, feet, way[kept], gap[kept], weight[kept], voters.street[near][kept])
    side_m = np.abs(voters.at[near][kept] - house.at).min()
    return house._replace(spread_m=float(np.hypot(house.spread_m, SIDE_ERROR * side_m)))


def _tally(
    course: SiteShapes, feet: Array, way: Array, gap: Array, weight: Array, street: Array
) -> HousePosition:
    # A street with many houses is still one opinion.
    which = np.sort(street).searchsorted(street)
    strongest = np.zeros(len(street))
    np.maximum.at(strongest, which, weight)
    weight = weight * strongest[which] / np.bincount(which, weight)[which]
    apart_m = np.abs(feet[:, None] - feet)
    best = ((1 / (1 + (apart_m / (STRETCH_M / 3)) ** 2)) @ weight).argmax()
    is_local = apart_m[best] < STRETCH_M
    agreement = weight[is_local].sum() / weight.sum()
    along = ((feet[is_local] - feet[best]) * way[best].conj()).real
    gap, weight = gap[is_local], weight[is_local]

    share = weight / weight.sum()
    mean_gap, mean_along = float(share @ gap), float(share @ along)
    gap, along = gap - mean_gap, along - mean_along
    variance = float(share @ gap**2)
    # The slope shrinks to nothing when the voters' numbers are all alike.
    sureness = variance / (variance + NUMBER_SCALE**2 / 8)
    slope = float(share @ (gap * along)) / max(variance, 1) * sureness
    scatter_m = math.sqrt(share @ (along - slope * gap) ** 2)
    spread_m = math.hypot(LEAST_SPREAD_M, 1.3 * scatter_m, USUAL_M_PER_NUMBER * mean_gap * (1.3 - sureness))
    wanted = complex(feet[best] + way[best] * (mean_along - slope * mean_gap))
    at, _ = course.foot(wanted)
    return HousePosition(
        at, math.hypot(spread_m, abs(at - wanted)), LIKELIHOOD, "parallel", trust=float(agreement)
    )


def witnesses(voters: Voters, course: SiteShapes, at: complex, value: int) -> tuple[float, float]:
    """The weight of the parallel streets with numbers like `value` abreast of a spot, and of the rest."""
    _, way = course.foot(at)
    near = voters.nearest.inside(at, SIDE_REACH_M)
    offset = (voters.at[near] - at) * way.conjugate()
    is_abreast = (np.abs(offset.real) < ABREAST_M) & (
        np.abs((voters.direction[near] * way.conjugate()).real) > PARALLEL
    )
    near, offset = near[is_abreast], offset[is_abreast]
    _, first, which = np.unique(voters.street[near], return_index=True, return_inverse=True)
    is_alike = np.abs(voters.values[near] - value) <= min(ALIKE_NUMBERS, ALIKE_SHARE * value)
    agrees = np.bincount(which, is_alike, len(first)) > ALIKE_HOUSES * np.bincount(
        which, minlength=len(first)
    )
    weight = 1 / (1 + (offset.imag[first] / SIDE_REACH_M * 2) ** 2)
    return float(weight[agrees].sum()), float(weight[~agrees].sum())
