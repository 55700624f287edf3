"""How well each junction of a walk fits a leg's count, given that people count some and not others."""

from __future__ import annotations

import math
from operator import mul

from rendezvous.index.junctions import Link
from rendezvous.index.walk_graph import WalkGraph, turn_deg
from rendezvous.text.frames.route import Counted, Leg
from rendezvous.text.frames.route_steps import MOST_COUNTED

# The chance that a walker counts each sort of junction.
CROSSROADS, SIDE_STREET, PATH = 0.97, 0.85, 0.06
SIGNALLED, UNSIGNALLED = 0.96, 0.12
# As lights, where the map shows no signals.
CROSSROADS_LIGHT, SIDE_STREET_LIGHT = 0.9, 0.5
# One so soon after another, or after the start, may be taken for the same.
CLOSE_M, CLOSE = 28, 0.4
# The likelihood of coming to one junction more than was said, and its decay with each further one: after a
# firm count, a loose one, a loose one with a landmark to go by, and none but a landmark or the road's end.
FIRM, LOOSE, MARKED, FREE = (0.08, 0.35), (0.15, 0.5), (0.3, 0.7), (0.75, 0.8)
FEWER, OTHER_READING, LEAST_WEIGHT, NEGLIGIBLE = 0.05, 0.3, 0.015, 1e-3
_SIDEWAYS_DEG, _CORNER_DEG = (35, 150), 60


def chance_counted(link: Link, counted: Counted, graph: WalkGraph) -> float:
    """Of the junction at a link's head."""
    junction = link.head
    if counted is Counted.ROUNDABOUTS:
        return CROSSROADS if junction.circulation else PATH / 2 * (junction.arms > 2)
    if counted in (Counted.LEFTS, Counted.RIGHTS):
        side, (least, most) = 1 if counted is Counted.LEFTS else -1, _SIDEWAYS_DEG
        ways = [way for way in junction.exits if least < side * turn_deg(link.arriving, way.leaving) < most]
        return max((CROSSROADS if way.road.is_street else 2 * PATH for way in ways), default=0)
    if len(junction.exits) < 3:
        # A street that ends in a bend into another makes a corner, and no light.
        ways = [way for way in junction.exits if way.road.street != link.road.street]
        is_corner = any(abs(turn_deg(link.arriving, way.leaving)) > _CORNER_DEG for way in ways)
        return SIDE_STREET * (is_corner and counted is Counted.JUNCTIONS)
    if counted is Counted.LIGHTS and (has_signal := graph.has_signal(junction)) is not None:
        return (SIGNALLED if has_signal else UNSIGNALLED) * (1 if junction.arms > 2 else 0.3)
    if junction.arms < 3:
        return PATH if link.road.is_street else SIDE_STREET
    if counted is Counted.LIGHTS:
        return CROSSROADS_LIGHT if junction.arms > 3 else SIDE_STREET_LIGHT
    return CROSSROADS if junction.arms > 3 else SIDE_STREET


def count_weights(leg: Leg, *, is_last: bool, is_marked: bool) -> list[float]:
    """The likelihood of the leg's words for each number of junctions come to, from none to the most sought.

    A marked leg ends at a landmark or a street, and so need not be counted out.
    """
    if leg.length_m and not leg.count:
        return [1.0] * (MOST_COUNTED + 1)
    # A turn is at a junction, though the words may stop short of naming it.
    unsaid = not is_last and not leg.is_at_junction
    is_loose = leg.is_count_open or unsaid or not (leg.count or leg.block_share or leg.ending)
    if is_loose and (leg.ends_with_road or (is_marked and not leg.count and not is_last)):
        more, decay = FREE
    elif is_loose:
        more, decay = MARKED if is_marked else LOOSE
    else:
        more, decay = FIRM
    fewer = LOOSE[0] if unsaid else FEWER

    def weight(excess: int) -> float:
        if excess < 0:
            return fewer * FEWER ** (-excess - 1)
        return more * decay ** (excess - 1) if excess else 1

    stated = leg.count + unsaid
    other = stated if leg.other_count is None else leg.other_count + unsaid
    most = max(stated, other) + 1 + int(math.log(LEAST_WEIGHT / more, decay))
    return [max(weight(count - stated), OTHER_READING * weight(count - other)) for count in range(most + 1)]


def count_fits(chances: list[float], weights: list[float]) -> tuple[list[float], list[float]]:
    """For each junction of a walk: how well the count fits an end at it, and an end on the way to it."""
    # `counts` are the chances of having counted `least` junctions so far, one more, and so on.
    counts, least, at, before = [1.0], 0, [], []
    here, onward = weights[0], weights[1]
    for chance in chances:
        before.append(here)
        at.append(onward)
        if chance:
            counts = [a + (b - a) * chance for a, b in zip([*counts, 0], [0, *counts], strict=True)]
            if counts[0] < NEGLIGIBLE:
                counts, least = counts[1:], least + 1
            here, onward = here + (onward - here) * chance, sum(map(mul, counts, weights[least + 1 :]))
    return at, before
