"""Find a spot on a long road on a map: an exit, a distance from one, or a part of a bridge or a tunnel."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rendezvous._kernels import SiteShapes
from rendezvous.geo import heading
from rendezvous.index.area_index import AreaIndex
from rendezvous.index.referents import Referents
from rendezvous.link.frames.corner import crossings
from rendezvous.link.frames.proposal import FramePoint, Proposal
from rendezvous.link.frames.slots import SaidStreet, StreetSlots
from rendezvous.link.mentions import NEARLY_WHOLE, Kind, Mention
from rendezvous.maps.tags import ANY_EXIT, exit_kind
from rendezvous.text.concepts import Span
from rendezvous.text.frames.highway import RoadPoint, SpanPoint

ON_ROAD_M, EXIT_SPREAD_M = 40, 60
# An exit leaves the road within this distance of the street that it is named for.
RAMP_M = 500
# Where the map has no exits, the nearest approach of that street is a guess with this spread.
UNMAPPED_EXIT_SPREAD_M = 160
# The weight of an exit of the other carriageway.
ONCOMING = 0.03
# A driver's distance is out by up to this share. The road is followed in steps of this length.
DISTANCE_ERROR, STEP_M, MOST_STEPS = 0.15, 40, 200
# "Halfway across" is right to within this share of the length.
MIDSPAN_ERROR, LEAST_SPREAD_M, END_SPREAD_M = 0.1, 30, 70


def propose_road_point(frame: RoadPoint, slots: StreetSlots) -> Proposal | None:
    index, spans, road, cross = slots.index, [frame.span], None, None
    if frame.road:
        road = slots.street(frame.road, "last" if frame.road.first < frame.span.first else "first")
        if not road or not road.best_roads:
            return None
    if frame.cross:
        cross = slots.street(frame.cross, "last" if frame.cross.first < frame.span.first else "first")
        if not cross or not cross.best_roads or (road and road.mention.overlaps(cross.span)):
            return None
    points = _exits(frame, road, cross, index) if frame.is_exit else []
    if not points and road and cross:
        points = _approach(road, cross, index) if frame.is_exit else crossings(road, cross, index)
    if not points or (frame.metres and not road):
        return None
    rows = {point.row: 1.0 for point in points if point.row >= 0}
    if frame.metres and road:
        course = index.shapes(road.best_roads)
        points = [moved for point in points for moved in _moved(point, frame, course)]
    parts = tuple(said.mention for said in (road, cross) if said)
    spans += [part.span for part in parts]
    first, stop = min(span.first for span in spans), max(span.stop for span in spans)
    span = Span(first, slots.text.say.named_exit.after(slots.text.words, stop) if frame.is_exit else stop)
    mention = Mention(Kind.NAME, *span, Referents.from_qualities(rows) if rows and not frame.metres else None)
    return Proposal(frozenset(span.indices), mention, points, parts)


def _exits(
    frame: RoadPoint, road: SaidStreet | None, cross: SaidStreet | None, index: AreaIndex
) -> list[FramePoint]:
    area = index.area
    rows = area.kinds.get(exit_kind(frame.number) if frame.number else ANY_EXIT)
    if rows is not None and road:
        rows = rows[index.shapes(road.best_roads).distance_m(area.at[rows]) < ON_ROAD_M]
    if rows is None or not len(rows):
        return []
    at, weights = area.at[rows], np.ones(len(rows))
    if cross:
        apart_m = index.shapes(cross.best_roads).distance_m(at)
        weights *= (apart_m < RAMP_M) / (1 + (2 * apart_m / RAMP_M) ** 4)
    if road and frame.bearing_deg is not None:
        # Each carriageway is drawn in the direction of its traffic.
        course = index.shapes(road.best_roads)
        agreement = (course.half[course.feet(at)[1]] * heading(frame.bearing_deg).conjugate()).real
        weights *= np.where(agreement > 0, 1, ONCOMING)
    return [
        FramePoint(area.at.item(row), EXIT_SPREAD_M, "place", weight, row=row)
        for row, weight in zip(rows.tolist(), weights.tolist(), strict=True)
        if weight
    ]


def _approach(road: SaidStreet, cross: SaidStreet, index: AreaIndex) -> list[FramePoint]:
    near = index.shapes(cross.best_roads).middle
    feet, _ = index.shapes(road.best_roads).feet(near)
    best = np.abs(feet - near).argmin()
    is_near = abs(feet[best] - near[best]) < RAMP_M
    return [FramePoint(complex(feet[best]), UNMAPPED_EXIT_SPREAD_M, "point")] if is_near else []


def _moved(point: FramePoint, frame: RoadPoint, course: SiteShapes) -> list[FramePoint]:
    """Along the road. With no direction of travel, either way will do."""
    start, along = course.foot(point.at)
    ways = [along, -along]
    if frame.bearing_deg is not None:
        travel = heading(frame.bearing_deg) * np.sign(frame.metres)
        ways = [max(ways, key=lambda way: (way * travel.conjugate()).real)]
    steps = min(int(abs(frame.metres) / STEP_M) + 1, MOST_STEPS)
    step_m, moved = abs(frame.metres) / steps, []
    for way in ways:
        at, short_m = start, abs(frame.metres)
        for _ in range(steps):
            ahead, along = course.foot(at + step_m * way)
            way = along if (along * way.conjugate()).real >= 0 else -along
            at, short_m = ahead, short_m - min(abs(ahead - at), step_m)
        spread_m = float(np.hypot(point.spread_m, DISTANCE_ERROR * frame.metres)) + max(short_m, 0)
        moved.append(replace(point, at=at, spread_m=spread_m, precision="point", row=-1))
    return moved


def propose_span_point(frame: SpanPoint, found: Sequence[Mention], index: AreaIndex) -> Proposal | None:
    named = [
        one
        for one in found
        if one.stop == frame.structure + 1 and one.length > 1 and one.fit >= NEARLY_WHOLE and one.referents
        if one.kind in (Kind.NAME, Kind.STREET)
    ]
    if not (mention := max(named, key=lambda one: (one.length, one.kind), default=None)):
        return None
    assert mention.referents is not None
    rows = mention.referents.rows[mention.referents.quality >= NEARLY_WHOLE * mention.referents.quality.max()]
    course = index.shapes(tuple(rows.tolist()))
    one = course.middle[np.abs(course.middle - course.middle.mean()).argmax()]
    other = course.middle[np.abs(course.middle - one).argmax()]
    if frame.is_middle:
        # The road's name goes on along its ramps, so a place of that name marks the middle better.
        places = [
            index.footprint(m.referents).best(1, None)[0]
            for m in named
            if m.kind == Kind.NAME and m.referents
        ]
        marks = index.area.at[places]
        marks = marks[course.distance_m(marks) < ON_ROAD_M] if places else marks
        middle = (
            course.foot(marks[0] if len(marks) else (one + other) / 2)[0]
            if mention.kind == Kind.STREET
            else (one + other) / 2
        )
        points = [FramePoint(complex(middle), max(MIDSPAN_ERROR * abs(one - other), LEAST_SPREAD_M), "point")]
    else:
        points = [FramePoint(complex(end), END_SPREAD_M, "point") for end in (one, other)]
    covered = frozenset({*frame.cue.indices, *mention.span.indices})
    return Proposal(covered, Mention(mention.kind, *mention.span), points, (mention,))
