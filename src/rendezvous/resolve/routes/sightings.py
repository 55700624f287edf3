"""How well a route's landmarks fit each place at which a leg could end.

A fit is a ratio of likelihoods: above 1 for a landmark that is where it was said to be, the more so the rarer
it is, and MISSED for one that is not. So one that the map lacks costs every way the same.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rendezvous.geo import Array
from rendezvous.index.junctions import Link
from rendezvous.index.views import SiteView
from rendezvous.link.frames.route import RouteClue, Sense
from rendezvous.link.mentions import Kind
from rendezvous.text.frames.route import Bearing

MISSED, MISSED_STREET = 0.4, 0.15
# What a rare landmark is worth, and the share of links with a view of one that is worth half as much.
RARE_GAIN, COMMON_SHARE, STREET_GAIN = 14, 0.02, 10
# On a map of fewer links, one place is a large share of all and is rare nonetheless.
FEWEST_LINKS = 1000
OTHER_SIDE, SIDELESS_M = 0.12, 2
# For each bearing: metres by which the end of a leg is past the landmark, and the likelihood there.
_TURN_PROFILES = {
    Bearing.START: ([0], [0]),
    Bearing.PASSED: ([-45, -15, 150, 600], [0, 0.7, 0.6, 0.3]),
    Bearing.AT: ([-60, -28, 28, 60, 300], [0, 1, 1, 0.12, 0.03]),
    Bearing.NEAR: ([-70, -28, 28, 70, 300], [0, 1, 1, 0.25, 0.1]),
    Bearing.AFTER: ([-30, 0, 60, 200, 400], [0, 1, 1, 0.2, 0.05]),
    Bearing.BEFORE: ([-150, -60, 0, 30], [0, 1, 1, 0]),
    Bearing.TOO_FAR: ([-300, -100, -5, 10], [0, 1, 1, 0]),
}
_STOP_PROFILES = _TURN_PROFILES | {
    Bearing.PASSED: ([-25, 5, 60, 200, 600], [0, 0.8, 0.7, 0.4, 0.25]),
    Bearing.AT: ([-50, -22, -6, 0, 6, 22, 50, 200], [0, 0.3, 1.4, 1.5, 1.4, 0.3, 0.05, 0.02]),
    Bearing.NEAR: ([-80, -35, 0, 35, 80, 200], [0, 0.5, 1, 0.5, 0.1, 0.04]),
    Bearing.AFTER: ([-20, 0, 12, 25, 55, 200], [0, 0.5, 1.4, 1, 0.2, 0.03]),
    Bearing.BEFORE: ([-150, -55, -25, -12, 0, 20], [0, 0.2, 1, 1.4, 0.5, 0]),
    Bearing.TOO_FAR: ([-250, -80, -25, -8, 8], [0, 0.4, 1, 1, 0]),
}
# A landmark that is in view before a leg begins, and ahead of its end, says less.
BEHIND_M, AHEAD = 30, 0.5


class RunPart(NamedTuple):
    """Part of a run. `begins_m` are the distances to its links' tails from where the walker sets out."""

    links: list[Link]
    begins_m: list[float]


def seen_from(stretch: RunPart, sense: Sense, side: int) -> list[SiteView]:
    """With distances from where the walker sets out. A street is seen where it is crossed."""
    found = []
    for link, begin_m in zip(*stretch, strict=True):
        for along_m, left_m, quality, row in sense.views[link] if sense.views is not None else ():
            if begin_m + along_m > -BEHIND_M:
                fit = OTHER_SIDE if side * left_m < -SIDELESS_M else 1
                found.append(SiteView(begin_m + along_m, left_m, quality * fit, row))
        for way in link.head.exits if sense.roads else ():
            if (row := way.road.street) in sense.roads and row != link.road.street:
                found.append(SiteView(begin_m + link.length_m, 0, sense.roads[row], row))
    return found


def is_rare(sense: Sense) -> bool:
    return sense.views is None or (
        sense.trust == 1 and sense.mention.kind != Kind.CATEGORY and sense.mention.fit > 0.7
    )


def is_along(links: list[Link], sense: Sense) -> bool:
    if sense.views is not None:
        return any(sense.views[link] for link in links)
    return any(way.road.street in sense.roads for link in links for way in link.head.exits)


def gain(sense: Sense, link_count: int) -> float:
    if sense.views is None:
        return STREET_GAIN
    share = sense.views.link_count / max(link_count, FEWEST_LINKS)
    return sense.trust * RARE_GAIN / (1 + share / COMMON_SHARE)


def missed(clue: RouteClue) -> float:
    return MISSED_STREET if clue.senses[0].roads else MISSED


def clue_fit(
    clue: RouteClue, stretch: RunPart, ends_m: Array, link_count: int, *, is_last: bool
) -> Array | float:
    fit: Array | float = 0.0
    profiles = _STOP_PROFILES if is_last else _TURN_PROFILES
    for sense in clue.senses:
        bearing, worth = clue.bearing, gain(sense, link_count)
        if sense.roads:
            fit = np.maximum(fit, worth * _on_street(sense, stretch, ends_m, bearing))
            if bearing in (Bearing.ON, Bearing.START):
                continue
        if not (views := seen_from(stretch, sense, clue.side)):
            continue
        along_m, _, quality, _ = np.array(views).T
        if bearing is Bearing.TOWARD:
            fit = np.maximum(fit, worth * AHEAD * (quality * (along_m > 0)).max())
        elif bearing is Bearing.START:
            # Only its side tells one way out from another.
            fit = np.maximum(fit, worth * (quality * (along_m < 2 * BEHIND_M)).max() * abs(clue.side))
        else:
            profile = profiles[
                {Bearing.GOAL: Bearing.AT, Bearing.ON: Bearing.PASSED, Bearing.SEEN: Bearing.PASSED}.get(
                    bearing, bearing
                )
            ]
            if sense.roads and is_last and bearing in (Bearing.AT, Bearing.GOAL):
                profile = profiles[Bearing.NEAR]
            likelihood = np.interp(ends_m[:, None] - along_m, *profile) * quality
            fit = np.maximum(fit, worth * likelihood.max(axis=1))
    return missed(clue) + fit


def _on_street(sense: Sense, stretch: RunPart, ends_m: Array, bearing: Bearing) -> Array | float:
    """A street that is named in any way may be the walker's own: "go to Elm Street and Main"."""
    own = [sense.roads.get(link.road.street, 0) for link in stretch.links]
    if not any(own) or bearing in (Bearing.TOWARD, Bearing.TOO_FAR):
        return 0
    if bearing is Bearing.START:
        return AHEAD * own[0]
    link = np.searchsorted(stretch.begins_m, ends_m).clip(1) - 1
    return np.asarray(np.maximum.accumulate(own)[link] * (1 if bearing is Bearing.ON else AHEAD / 2))
