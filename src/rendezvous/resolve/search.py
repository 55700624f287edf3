"""Search a map of any size: around the start first, and then wherever the description's names are."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from rendezvous.geo import Point, distance_m
from rendezvous.index.area_index import AreaIndex
from rendezvous.index.region_finder import MOST_PARTS, RegionFinder
from rendezvous.index.terms import Term, find_terms
from rendezvous.index.windows import Windows, window_around
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.tiles import tile_bounds
from rendezvous.resolve.decide import Assessment, assess
from rendezvous.resolve.notes import with_notes
from rendezvous.resolve.posterior import Posterior, infer, merged
from rendezvous.resolve.query import Query
from rendezvous.resolve.scorer import Scorer
from rendezvous.resolve.support import matches_at
from rendezvous.text.frames.area import LONGEST_AREA
from rendezvous.text.parse import Parse

# An answer by the start that is likelier than this is not sought farther off.
GOOD_ENOUGH = 0.4


@dataclass(frozen=True)
class Search:
    """Of one map for one description."""

    map_file: MapFile
    windows: Windows
    scorer: Scorer
    parse: Parse
    start: Point | None
    radius_m: float | None
    accuracy_m: float | None = None
    heading_deg: float | None = None

    def run(self) -> Posterior | str:
        """The posterior, or the code of the reason why no part of the map could be searched."""
        home = self.windows.around(self.start)
        found = [self._in(home)] if home else []
        if found and (self.windows.is_city or _is_good(found[0])):
            return found[0]
        if typed := self.parse.points:
            # Any window can say that a point is off the map.
            found += self._at(typed[:MOST_PARTS]) or ([] if found else self._at([self._any_part()]))
        elif in_areas := self._at(self._named_areas()):
            found += in_areas
        if self.start is None:
            if not typed and not any(map(_is_good, found)):
                anywhere = self._anywhere()
                if not found:
                    return anywhere
                found += [] if isinstance(anywhere, str) else [anywhere]
        elif not typed:
            found += self._beyond(home, self.start)
        return merged(found) if found else "no_rare_name"

    def _in(self, index: AreaIndex) -> Posterior:
        query = Query.from_parse(index, self.parse, self.start, self.radius_m, self.accuracy_m)
        if self.parse.route:
            given = index.area.plane.position(self.start) if self.start else None
            query = replace(query, given_start=given, heading_deg=self.heading_deg)
        return with_notes(infer(query, self.scorer), self.parse.notes)

    def _at(self, points: Iterable[Point]) -> list[Posterior]:
        return [self._in(index) for index in dict.fromkeys(map(self.windows.around, points)) if index]

    def _any_part(self) -> Point:
        return tile_bounds(self.map_file.tiles()[0]).centre

    def _named_areas(self) -> list[Point]:
        """The middles of the town, district or postcode that the fewest parts of the map have the name of."""
        text, found = self.parse.phrasing, []
        for frame in self.parse.areas:
            first, stop = frame.slot
            ends = (
                [(first, end) for end in range(first + 1, min(stop, first + LONGEST_AREA) + 1)]
                if frame.is_cued
                else []
            )
            for span in {
                *ends,
                *frame.postcodes,
                *((at, stop) for at in range(max(first, stop - LONGEST_AREA), stop)),
            }:
                found.append(
                    self.map_file.areas_named(" ".join(token.folded for token in text.as_typed(*span)))
                )
        points = min(filter(None, found), key=lambda points: (len(points), points), default=[])
        if start := self.start:
            return sorted(points, key=lambda point: distance_m(point, start))[:MOST_PARTS]
        return points if len(points) <= MOST_PARTS else []

    def _anywhere(self) -> Posterior | str:
        terms = list(find_terms(self.parse.phrasing))
        parts = RegionFinder(self.map_file, terms).anywhere()
        if not parts or not (found := self._at(parts)):
            return "too_many_regions" if parts is None else "no_rare_name"
        best = merged(found)
        # A stray word may have chosen these parts, when all that supports the answer is found in others too.
        rivals = RegionFinder(self.map_file, _supporting(terms, best)).anywhere()
        if not rivals:
            if best.best and RegionFinder(self.map_file, [term for term in terms if term.is_name]).anywhere():
                return replace(best, has_unseen_rivals=True)
            return "too_many_regions" if rivals is None else "no_rare_name"
        unseen = [rival for rival in rivals if not any(window_around(part).contains(rival) for part in parts)]
        return merged(found + self._at(unseen)) if unseen else best

    def _beyond(self, home: AreaIndex | None, start: Point) -> list[Posterior]:
        """The posteriors far from the start that rest on a name which its window lacks."""
        terms = list(find_terms(self.parse.phrasing))
        lacking = [
            term for term in terms if term.is_name and not (home and home.gazetteer.names.has_all(term.keys))
        ]
        # Most are typos, and looking them up first spares reading where every other term is.
        if not self.map_file.tiles_with([entry for term in lacking for entry in term.entries], most=1):
            return []
        parts = RegionFinder(self.map_file, terms).beyond(window_around(start), start, self.radius_m)
        return [posterior for posterior in self._at(parts) if _supporting(lacking, posterior)]


def _is_good(posterior: Posterior) -> bool:
    found = assess(posterior)
    return isinstance(found, Assessment) and found.mass > GOOD_ENOUGH


def _supporting(terms: list[Term], posterior: Posterior) -> list[Term]:
    if not posterior.best:
        return []
    spans = [
        match.mention.span for match in matches_at(posterior, posterior.best.candidate) if match.supports
    ]
    spans += [one.span for one in posterior.query.reading.constraints if one.is_on_map]
    return [
        term for term in terms if any(s.first <= term.span.first and term.span.stop <= s.stop for s in spans)
    ]
