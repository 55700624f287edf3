"""A query: a description linked to one area of a map, with its start."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from rendezvous.geo import Point
from rendezvous.index.area_index import AreaIndex
from rendezvous.link.frames.presence import with_start
from rendezvous.link.mentions import NEARLY_WHOLE, PINPOINTS, Kind, Mention
from rendezvous.link.reading import Reading, link
from rendezvous.link.start_fix import StartFix
from rendezvous.link.unmatched import NAME_LIKE
from rendezvous.text.parse import Parse, parse

# A start that the text gives within this many tokens of its beginning overrules the caller's.
OPENING_TOKENS = 6


@dataclass(frozen=True)
class Query:
    index: AreaIndex
    reading: Reading
    start: complex | None
    start_mention: Mention | None
    """The mention that gives the start, if the text does."""
    limit: tuple[complex, float] | None
    """The centre and radius in metres of the circle that the answer must lie in."""
    fix: StartFix | None = None
    """The caller's start with its accuracy, unless the text gives a start of its own."""
    given_start: complex | None = None
    heading_deg: float | None = None
    """These two are the caller's, whatever the text says. A route sets out from them."""

    @classmethod
    def from_text(cls, index: AreaIndex, text: str, start: Point | None) -> Query:
        return cls.from_parse(index, parse(text, index.language), start)

    @classmethod
    def from_parse(
        cls,
        index: AreaIndex,
        parsed: Parse,
        start: Point | None,
        radius_m: float | None = None,
        accuracy_m: float | None = None,
    ) -> Query:
        reading = link(parsed, index)
        given = index.area.plane.position(start) if start else None
        limit = (given, radius_m) if given is not None and radius_m is not None else None
        query = cls(index, reading, given, None, limit)
        if mention := _start_mention(reading, has_start=given is not None):
            return cls(index, reading, query.positions(mention, 1)[0], mention, limit)
        if given is None:
            return query
        fix = StartFix(given, accuracy_m)
        return cls(index, with_start(reading, fix, index), given, None, limit, fix)

    @property
    def speaker_fix(self) -> StartFix | None:
        """The start, if it has a stated accuracy and the text says where the speaker is."""
        presence = self.reading.parse.presence
        is_own = self.fix and self.fix.accuracy_m is not None and presence and not self.reading.headings
        return self.fix if is_own else None

    @cached_property
    def landmarks(self) -> list[Mention]:
        """The mentions that stand for something on the map."""
        return [mention for mention in self.reading.mentions if mention.is_landmark]

    @cached_property
    def unknown_names(self) -> list[Mention]:
        """The names that are meant as landmarks and are not on the map."""
        return [mention for mention in self.reading.of_kind(Kind.UNMATCHED) if mention.fit > NAME_LIKE]

    @property
    def has_known_name(self) -> bool:
        named = self.reading.of_kind(Kind.STREET, *PINPOINTS)
        return any(not mention.is_plain or mention.fit >= NEARLY_WHOLE for mention in named)

    @property
    def points_somewhere(self) -> bool:
        """Whether the text names anything on the map, or a distance and a direction from the start."""
        is_offset = (
            self.start is not None and self.reading.quantities and self.reading.of_kind(Kind.DIRECTION)
        )
        return bool(self.landmarks or is_offset)

    def positions(self, mention: Mention, most: int, near: complex | None = None) -> list[complex]:
        """The centres of a landmark's best referents: those nearest the start, or the most prominent."""
        if mention.position is not None:
            return [mention.position]
        return [self.index.area.at.item(row) for row in self.best_rows(mention, most, near)]

    def best_rows(self, mention: Mention, most: int, near: complex | None = None) -> list[int]:
        assert mention.referents is not None
        return self.index.footprint(mention.referents).best(most, self.start if near is None else near)

    def is_within_limit(self, at: complex) -> bool:
        return self.limit is None or abs(at - self.limit[0]) <= self.limit[1]


def _start_mention(reading: Reading, *, has_start: bool) -> Mention | None:
    for frame in reading.parse.starts:
        is_first = frame.cue <= OPENING_TOKENS and all(other.first >= frame.cue for other in reading.mentions)
        if (is_first or not has_start) and frame.cue not in reading.skipped:
            for mention in reading.of_kind(*PINPOINTS):
                if mention.first in frame.names and not mention.is_rival:
                    return mention
    return None
