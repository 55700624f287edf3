"""Find a road's numbered exit on a map."""

from __future__ import annotations

from rendezvous.index.referents import Referents
from rendezvous.link.frames.proposal import FramePoint, Proposal
from rendezvous.link.frames.slots import StreetSlots
from rendezvous.link.mentions import Kind, Mention
from rendezvous.maps.tags import exit_kind
from rendezvous.text.concepts import Span
from rendezvous.text.frames.highway import Exit

ON_ROAD_M, EXIT_SPREAD_M = 40, 60


def propose_exit(frame: Exit, slots: StreetSlots) -> Proposal | None:
    area = slots.index.area
    road = slots.street(frame.road, "last" if frame.road.first < frame.span.first else "first")
    rows = area.kinds.get(exit_kind(frame.number))
    if not road or not road.roads or rows is None:
        return None
    rows = rows[slots.index.shapes(road.best_roads).distance_m(area.at[rows]) < ON_ROAD_M].tolist()
    span = Span(min(frame.span.first, road.span.first), max(frame.span.stop, road.span.stop))
    mention = Mention(Kind.NAME, *span, Referents.from_qualities(dict.fromkeys(rows, 1)))
    points = [FramePoint(area.at.item(row), EXIT_SPREAD_M, "place", row=row) for row in rows]
    return Proposal(frozenset(span.indices), mention, points, (road.mention,)) if rows else None
