"""A query: a description read against a scene, with its start."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from rendezvous.geo import Point
from rendezvous.index.area_index import AreaIndex
from rendezvous.link.mentions import Kind, Mention
from rendezvous.link.reading import Reading, read
from rendezvous.text import vocabulary as v

# The kinds of mention that stand for one particular spot, or a few.
PINPOINTS = (Kind.NAME, Kind.INTERSECTION, Kind.ADDRESS, Kind.COORDINATES)
# A start that the text gives within this many tokens of its beginning overrules the caller's.
OPENING_TOKENS = 6
# What may stand between a cue and the start's name, the last words first.
_LEADS = (["corner", "of"], ["intersection", "of"], ["junction", "of"], ["the"])
_CUES_ENDING = {last: [cue for cue in v.START_CUES if cue[-1] == last] for *_, last in v.START_CUES}


@dataclass(frozen=True)
class Query:
    scene: AreaIndex
    reading: Reading
    start: complex | None
    start_mention: Mention | None
    """The mention that gives the start, if the text does."""
    limit: tuple[complex, float] | None
    """The centre and radius in metres of the circle that the answer must lie in."""

    @classmethod
    def from_text(
        cls, scene: AreaIndex, text: str, start: Point | None, radius_m: float | None = None
    ) -> Query:
        reading = read(text, scene.gazetteer)
        given = scene.area.plane.position(start) if start else None
        limit = (given, radius_m) if given is not None and radius_m is not None else None
        mention = _start_mention(reading, has_start=given is not None)
        query = cls(scene, reading, given, None, limit)
        if mention:
            return cls(scene, reading, query.positions(mention, 1)[0], mention, limit)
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

    def positions(self, mention: Mention, most: int, near: complex | None = None) -> list[complex]:
        """The centres of a landmark's best referents: those nearest the start, or the most prominent."""
        if mention.position is not None:
            return [mention.position]
        return [self.scene.area.at.item(row) for row in self.best_rows(mention, most, near)]

    def best_rows(self, mention: Mention, most: int, near: complex | None = None) -> list[int]:
        assert mention.meaning is not None
        return self.scene.footprint(mention.meaning).best(most, self.start if near is None else near)

    def allows(self, at: complex) -> bool:
        """Whether a position may be an answer."""
        return self.limit is None or abs(at - self.limit[0]) <= self.limit[1]


def _start_mention(reading: Reading, *, has_start: bool) -> Mention | None:
    words = [token.word for token in reading.tokens]
    pinpoints = [mention for mention in reading.of_kind(*PINPOINTS) if not mention.is_rival]
    for mention in pinpoints:
        stop = mention.first
        for lead in _LEADS:
            if words[stop - 1] == lead[-1] and words[max(stop - len(lead), 0) : stop] == lead:
                stop -= len(lead)
        possible = _CUES_ENDING.get(words[stop - 1], ())
        cues = [cue for cue in possible if tuple(words[max(stop - len(cue), 0) : stop]) == cue]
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
