"""Work out an offset on a map: from a landmark by the compass, or along a street from a crossing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rendezvous.geo import heading
from rendezvous.link.frames.corner import crossings
from rendezvous.link.frames.proposal import FramePoint, Proposal
from rendezvous.link.frames.slots import StreetSlots
from rendezvous.link.mentions import NEARLY_WHOLE, Kind, Mention
from rendezvous.text.concepts import Span
from rendezvous.text.frames.offset import Offset

# A stated distance is taken to be out by up to this share.
DISTANCE_ERROR = 0.1
LEAST_SPREAD_M = 20
# "Just north of" a street is about this far, and this uncertain.
UNSTATED_M, UNSTATED_SPREAD_M = 35, 75
# The cosine of the widest angle between a street and the direction in which it is said to run.
ALONG = 0.45
# The referents of a name that lie within this distance are one place.
SAME_PLACE_M = 200


def propose_offset(frame: Offset, slots: StreetSlots, origins: Sequence[Mention]) -> Proposal | None:
    """`origins` are the mentions that it may be measured from. Rougher offsets are left to the network."""
    if frame.quantity and (frame.quantity.is_rough or not frame.quantity.metres):
        return None
    return (
        _along_street(frame, frame.street, slots) if frame.street else _from_landmark(frame, slots, origins)
    )


def _covered(frame: Offset, *spans: Span) -> frozenset[int]:
    whole = [*frame.words, *spans]
    return frozenset(range(min(span.first for span in whole), max(span.stop for span in whole)))


def _from_landmark(frame: Offset, slots: StreetSlots, origins: Sequence[Mention]) -> Proposal | None:
    named = [one for one in origins if frame.words[0].stop - 1 <= one.first <= frame.origin.first < one.stop]
    origin = max(named, key=lambda one: (one.stop, one.fit), default=None)
    if not origin or not frame.quantity or origin.kind == Kind.STREET or origin.fit < NEARLY_WHOLE:
        return None
    at, size_m, area = origin.position, 0.0, slots.index.area
    if at is None and origin.referents:
        best = slots.index.footprint(origin.referents).best(1, None)[0]
        rivals = origin.referents.rows[
            origin.referents.quality >= NEARLY_WHOLE * origin.referents.quality.max()
        ]
        if np.abs(area.at[rivals] - area.at[best]).max() < SAME_PLACE_M:
            at, size_m = area.at.item(best), area.sites["size_m"].item(best)
    if at is None:
        return None
    metres = frame.quantity.metres
    spread_m = float(np.hypot(LEAST_SPREAD_M + DISTANCE_ERROR * metres, size_m))
    point = FramePoint(at + metres * heading(frame.bearing_deg), spread_m, "point")
    return Proposal(_covered(frame, origin.span), Mention(origin.kind, *origin.span), [point], (origin,))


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
