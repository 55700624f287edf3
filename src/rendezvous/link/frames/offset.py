"""Work out an offset on a map: from a landmark by the compass, or along a street from a crossing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rendezvous.geo import heading
from rendezvous.index.area_index import AreaIndex
from rendezvous.link.frames.corner import crossings
from rendezvous.link.frames.proposal import MAPPED_SHARE, FramePoint, Proposal
from rendezvous.link.frames.slots import StreetSlots
from rendezvous.link.mentions import NEARLY_WHOLE, Kind, Mention
from rendezvous.text.concepts import Span
from rendezvous.text.frames.offset import Offset
from rendezvous.text.phrasing import Phrasing
from rendezvous.text.quantities import Quantity

# A stated distance is taken to be out by up to this share.
DISTANCE_ERROR, BLOCKS_ERROR = 0.1, 0.4
LEAST_SPREAD_M = 20
# "Just north of" a street is about this far, and this uncertain.
UNSTATED_M, UNSTATED_SPREAD_M = 35, 75
# The cosine of the widest angle between a street and the direction in which it is said to run.
ALONG = 0.45
# The referents of a name that lie within this distance are one place.
SAME_PLACE_M = 200
# A kind of place of which an area has more says too little to measure from.
MOST_OF_A_KIND = 1500

Legs = Sequence[tuple[Quantity, float]]


def propose_offset(frame: Offset, slots: StreetSlots, origins: Sequence[Mention]) -> Proposal | None:
    """`origins` are the mentions that it may be measured from. Rougher offsets are left to the network."""
    if frame.quantity and frame.quantity.is_rough:
        return None
    if frame.street:
        return None if frame.quantity and frame.quantity.blocks else _along_street(frame, frame.street, slots)
    if not frame.quantity or not (origin := _origin(frame, slots.text, origins)):
        return None
    legs = [(frame.quantity, frame.bearing_deg), *frame.later]
    if origin.kind == Kind.CATEGORY:
        points = _from_kind(origin, legs, slots.index)
    else:
        points = _from_landmark(origin, legs, slots.index)
    covered = _covered(frame, origin.span)
    return Proposal(covered, Mention(origin.kind, *origin.span), points, (origin,)) if points else None


def _covered(frame: Offset, *spans: Span) -> frozenset[int]:
    whole = [*frame.words, *spans]
    return frozenset(range(min(span.first for span in whole), max(span.stop for span in whole)))


def _origin(frame: Offset, text: Phrasing, origins: Sequence[Mention]) -> Mention | None:
    first, stop = frame.origin
    is_leading = stop <= frame.words[-1].first

    def opens(one: Mention) -> bool:
        if one.kind != Kind.CATEGORY:
            return frame.words[0].stop - 1 <= one.first <= first < one.stop
        # "The old church" is a church, and "Church Street" or "the church of St Mary" is not just any.
        before, after = text.tokens[first : one.first], text.tokens[one.stop : stop]
        is_plain = not any(token.is_capital or token.word in text.say.function_word for token in before)
        return first <= one.first < stop and is_plain and not after

    named = [one for one in origins if opens(one) and not (is_leading and one.stop != stop)]
    return max(named, key=lambda one: (one.stop, one.length, one.fit), default=None)


def _from_landmark(origin: Mention, legs: Legs, index: AreaIndex) -> list[FramePoint]:
    if origin.kind == Kind.STREET or origin.fit < NEARLY_WHOLE or any(one.blocks for one, _ in legs):
        return []
    if origin.position is not None:
        return [_moved(origin.position, 0, legs, index)]
    assert origin.referents
    area, quality = index.area, origin.referents.quality
    best = index.footprint(origin.referents).best(1, None)[0]
    rivals = origin.referents.rows[quality >= NEARLY_WHOLE * quality.max()]
    if np.abs(area.at[rivals] - area.at[best]).max() >= SAME_PLACE_M:
        return []
    return [_moved(area.at.item(best), area.sites["size_m"].item(best), legs, index)]


def _from_kind(origin: Mention, legs: Legs, index: AreaIndex) -> list[FramePoint]:
    """ "200 m north of the church" is that far from any of them, or from one that the map lacks."""
    assert origin.referents
    area = index.area
    return [
        replace(
            _moved(area.at.item(row), area.sites["size_m"].item(row), legs, index),
            weight=quality**2,
            trust=MAPPED_SHARE,
        )
        for row, quality in (origin.referents.items() if len(origin.referents.rows) <= MOST_OF_A_KIND else ())
    ]


def _moved(origin: complex, size_m: float, legs: Legs, index: AreaIndex) -> FramePoint:
    at, error_m = origin, float(LEAST_SPREAD_M)
    for quantity, bearing_deg in legs:
        step = heading(bearing_deg) * quantity.metres
        if quantity.blocks:
            (turn, block), way = index.grid_at(origin), heading(bearing_deg)
            step = complex(way.real * block.real, way.imag * block.imag) * quantity.blocks * turn
        at, error_m = at + step, error_m + abs(step) * (BLOCKS_ERROR if quantity.blocks else DISTANCE_ERROR)
    return FramePoint(at, float(np.hypot(error_m, size_m)), "point")


def _along_street(frame: Offset, slot: Span, slots: StreetSlots) -> Proposal | None:
    street = slots.street(slot, "last" if slot.first < frame.origin.first else "first")
    if not street or not (cross := slots.street(frame.origin, "first")):
        return None
    metres = frame.quantity.metres if frame.quantity else UNSTATED_M
    spread_m = LEAST_SPREAD_M + DISTANCE_ERROR * metres if frame.quantity else UNSTATED_SPREAD_M
    points = []
    for corner in crossings(street, cross, slots.index):
        course = slots.index.shapes(street.best_roads)
        _, way = course.foot(corner.at)
        agreement = (way * heading(frame.bearing_deg).conjugate()).real
        wanted = corner.at + metres * way * np.sign(agreement)
        at, road = course.nearest(wanted)
        if abs(agreement) > ALONG:
            points.append(
                replace(
                    corner,
                    at=at,
                    spread_m=spread_m + abs(at - wanted),
                    precision="point",
                    row=-1,
                    street=road,
                )
            )
    parts = street.mention, cross.mention
    mention = Mention(Kind.STREET, *street.span)
    return Proposal(_covered(frame, street.span, cross.span), mention, points, parts) if points else None
