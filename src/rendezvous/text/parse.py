"""A parse: all that a description says, before any map is looked at."""

from __future__ import annotations

from dataclasses import dataclass

from rendezvous.geo import Point
from rendezvous.text.frames.address import Address, find_addresses
from rendezvous.text.frames.area import Area, find_areas
from rendezvous.text.frames.corner import Corner, Segment, Side, find_corners, find_segments, find_sides
from rendezvous.text.frames.denial import Denial, find_denials
from rendezvous.text.frames.highway import RoadPoint, SpanPoint, find_road_points, find_span_points
from rendezvous.text.frames.offset import Offset, find_offsets
from rendezvous.text.frames.presence import Presence, find_presence
from rendezvous.text.frames.route import Route
from rendezvous.text.frames.route_reader import find_route
from rendezvous.text.frames.setting import Setting, find_settings
from rendezvous.text.frames.start import Start, find_starts
from rendezvous.text.language import Language
from rendezvous.text.phrasing import Phrasing
from rendezvous.text.speech.transcript import as_meant

Frame = Address | Corner | Segment | Offset | RoadPoint | SpanPoint
"""A frame that can give a spot by itself."""


@dataclass(frozen=True)
class Parse:
    phrasing: Phrasing
    frames: list[Frame]
    sides: list[Side]
    areas: list[Area]
    denials: list[Denial]
    starts: list[Start]
    presence: Presence | None
    route: Route | None
    settings: list[Setting]
    area_tokens: frozenset[int] = frozenset()
    """Those that were given as a district, a city or a postcode. They are never a landmark."""
    notes: Parse | None = None

    @property
    def midpoint_cue(self) -> int | None:
        """The first token that may say that the goal is between two landmarks."""
        return next((cue.first for cue in self.phrasing.say.midpoint.find(self.phrasing.words)), None)

    @property
    def points(self) -> list[Point]:
        """The coordinates that are typed in the text."""
        return [token.point for token in self.phrasing.tokens if token.point]


def parse(
    description: str, language: Language, *, near: Point | None = None, code: str | None = None
) -> Parse:
    """`near` completes a point that is written in a short form, such as a short plus code.

    `code` is the language that the description is written in. By default that is worked out.
    """
    text, denied = as_meant(Phrasing.from_text(description, language, near=near, code=code))
    frames: list[Frame] = list(find_addresses(text))
    sides = list(find_sides(text)) if text.is_brief else []
    if text.is_brief:
        for find in (find_corners, find_segments, find_offsets, find_road_points, find_span_points):
            frames += find(text, sides)
    denials = [*find_denials(text), *denied]
    denied_areas = [Area(denial.scope, is_cued=True) for denial in denials if text.is_brief]
    return Parse(
        text,
        frames,
        sides,
        [*find_areas(text), *denied_areas],
        denials,
        list(find_starts(text)),
        find_presence(text),
        find_route(text),
        find_settings(text),
    )
