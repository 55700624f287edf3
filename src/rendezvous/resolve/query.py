"""A query: a description read against a scene, with its start."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rendezvous.geo import Array, Point
from rendezvous.language import vocabulary as v
from rendezvous.language.mentions import Kind, Mention
from rendezvous.language.reading import Reading, read
from rendezvous.resolve.scene import Scene

# The kinds of mention that stand for one particular spot, or a few.
PINPOINTS = (Kind.NAME, Kind.INTERSECTION, Kind.ADDRESS, Kind.COORDINATES)
# A start that the text gives within this many tokens of its beginning overrules the caller's.
OPENING_TOKENS = 6


@dataclass(frozen=True)
class Query:
    scene: Scene
    reading: Reading
    start: complex | None
    start_mention: Mention | None
    """The mention that gives the start, if the text does."""
    limit: tuple[complex, float] | None
    """The centre and radius in metres of the circle that the answer must lie in."""

    @classmethod
    def from_text(cls, scene: Scene, text: str, start: Point | None, radius_m: float | None = None) -> Query:
        reading = read(text, scene.gazetteer)
        given = scene.area.plane.position(start) if start else None
        limit = (given, radius_m) if given is not None and radius_m is not None else None
        mention = _start_mention(reading, has_start=given is not None)
        query = cls(scene, reading, given, None, limit)
        if mention and len(at := query.positions(mention, 1)):
            return cls(scene, reading, complex(at[0]), mention, limit)
        return query

    @cached_property
    def landmarks(self) -> list[Mention]:
        """The mentions that stand for something on the map."""
        return [
            mention
            for mention in self.reading.mentions
            if mention.position is not None or (mention.meaning and len(mention.meaning.rows))
        ]

    @cached_property
    def unknown_names(self) -> list[Mention]:
        """The names that are meant as landmarks and are not on the map."""
        return [mention for mention in self.reading.of_kind(Kind.UNMATCHED) if mention.fit > 0.5]

    @property
    def points_somewhere(self) -> bool:
        """Whether the text names anything on the map, or a distance and a direction from the start."""
        is_offset = (
            self.start is not None and self.reading.quantities and self.reading.of_kind(Kind.DIRECTION)
        )
        return bool(self.landmarks or is_offset)

    def positions(self, mention: Mention, most: int, near: complex | None = None) -> Array:
        """The centres of a mention's best referents: those nearest the start, or the most prominent."""
        if mention.meaning is None:
            return np.array([mention.position])
        return self.scene.area.at[self.best_rows(mention, most, near)]

    def best_rows(self, mention: Mention, most: int, near: complex | None = None) -> Array:
        assert mention.meaning is not None
        area, rows, quality = self.scene.area, mention.meaning.rows, mention.meaning.quality
        origin = self.start if near is None else near
        if origin is None:
            cost = -np.log(quality) - 0.05 * area.sites["prominence"][rows]
        else:
            cost = (30 + np.abs(area.at.take(rows) - origin)) / (quality * quality * quality) ** 2
        return np.asarray(rows[[cost.argmin()] if most == 1 else np.argsort(cost, kind="stable")[:most]])

    def allows(self, at: Array) -> Array:
        """Which of the positions may be an answer."""
        return np.abs(at - self.limit[0]) <= self.limit[1] if self.limit else np.ones(len(at), bool)


def _start_mention(reading: Reading, *, has_start: bool) -> Mention | None:
    words = [token.word for token in reading.tokens]
    pinpoints = [mention for mention in reading.of_kind(*PINPOINTS) if not mention.is_rival]
    for mention in pinpoints:
        stop = mention.first
        for lead in (("corner", "of"), ("intersection", "of"), ("junction", "of"), ("the",)):
            stop -= len(lead) * (tuple(words[max(stop - len(lead), 0) : stop]) == lead)
        cues = [cue for cue in v.START_CUES if tuple(words[max(stop - len(cue), 0) : stop]) == cue]
        if not cues:
            continue
        first = stop - max(map(len, cues))
        # "Across from" and "a mile from" give no start.
        opens_clause = (
            stop - first > 1 or reading.tokens[first].follows_pause or words[first - 1] in v.CLAUSE_OPENERS
        )
        is_first = first <= OPENING_TOKENS and all(other.first >= first for other in reading.mentions)
        if opens_clause and (is_first or not has_start):
            return mention
    return None
