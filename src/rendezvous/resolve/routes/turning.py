"""The ways out of a junction that a turn could mean."""

from __future__ import annotations

from collections.abc import Iterator

from rendezvous.index.junctions import Link
from rendezvous.index.walk_graph import turn_deg
from rendezvous.text.frames.route import Turn

# A turn is plain between these angles. A gentler or a sharper one is less likely to be called one.
PLAIN_DEG, LEAST_DEG, GENTLE, SHARP = (50, 140), 15, 0.35, 0.4
# People mix up left and right, miscount a roundabout's exits, and seldom turn into a path unless they say so.
WRONG_SIDE, WRONG_EXIT, INTO_PATH = 0.015, 0.06, 0.15
UNSURE_TURN = 0.3


def ways_out(link: Link, turn: Turn) -> Iterator[tuple[Link, float]]:
    """From the head of a link, each with its likelihood."""
    if turn.is_back:
        yield link.back, 1
        return
    ways = [(turn_deg(link.arriving, way.leaving), way) for way in link.head.exits if way is not link.back]
    if turn.exit:
        yield from _exits(ways, link.head.circulation or 1, turn.exit)
        return
    fits = [(way, _angle_fit(angle_deg, turn) * _path_fit(link, way)) for angle_deg, way in ways]
    # The two carriageways of a road share the likelihood of a turn into it.
    total = max(sum(fit for _, fit in fits), 1) if turn.side else 1
    yield from ((way, fit / total) for way, fit in fits if fit)


def _path_fit(link: Link, way: Link) -> float:
    return INTO_PATH if link.road.is_street and not way.road.is_street else 1


def _angle_fit(angle_deg: float, turn: Turn) -> float:
    size_deg = abs(angle_deg)
    if not turn.is_sure:
        return 1 if size_deg < PLAIN_DEG[0] else UNSURE_TURN
    if turn.is_slight and size_deg < PLAIN_DEG[0]:
        return 1 if angle_deg * turn.side > 0 else GENTLE * (size_deg < LEAST_DEG)
    if size_deg < LEAST_DEG:
        return 0 if turn.side else WRONG_EXIT
    fit = GENTLE if size_deg < PLAIN_DEG[0] else SHARP if size_deg > PLAIN_DEG[1] else 1
    return fit * (WRONG_SIDE if angle_deg * turn.side < 0 else 1)


def _exits(ways: list[tuple[float, Link]], circulation: int, stated: int) -> Iterator[tuple[Link, float]]:
    """In the order of the traffic. Two ways that leave side by side are one exit."""
    number, last_deg = 0, -360.0
    for angle_deg, way in sorted(((angle * circulation, way) for angle, way in ways), key=lambda one: one[0]):
        if way.road.is_street and abs(angle_deg) < 180 - LEAST_DEG:
            number, last_deg = number + (angle_deg - last_deg > 2 * LEAST_DEG), angle_deg
            yield way, WRONG_EXIT ** abs(number - stated)
