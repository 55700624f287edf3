"""Search a map of any size: around the start first, and then wherever the description's names are."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from rendezvous.answer import Alternative, Answer
from rendezvous.geo import Point, distance_m
from rendezvous.index.area_index import AreaIndex
from rendezvous.index.region_finder import MOST_PARTS, RegionFinder
from rendezvous.index.terms import Term, find_terms
from rendezvous.index.windows import Windows, window_around
from rendezvous.maps.mapfile import MapFile
from rendezvous.resolve.answering import DOUBTFUL_CONFIDENCE, LEAST_CONFIDENCE, answer_query, judged
from rendezvous.resolve.choice import ELSEWHERE_M, RIGHT_M
from rendezvous.resolve.query import Query
from rendezvous.resolve.scorer import Scorer
from rendezvous.text.tokens import tokenize

# The radius holds the goal 9 times in 10, so it must reach a rival that is likelier than this.
WIDENING_CHANCE = 0.1
_TOO_MANY = Answer("not_found", message="the description fits too many parts of this map: give a start")
_NO_NAME = Answer("not_found", message="no name in the description says where on this map: give a start")


class Search:
    def __init__(self, map_file: MapFile, scorer: Scorer) -> None:
        self._map, self._scorer, self._windows = map_file, scorer, Windows(map_file)

    def answer(self, text: str, start: Point | None, radius_m: float | None, top: int) -> Answer:
        def answer_in(scene: AreaIndex) -> Answer:
            return answer_query(text, Query.from_text(scene, text, start, radius_m), self._scorer, top=top)

        def answers_at(points: list[Point]) -> list[Answer]:
            return [answer_in(scene) for scene in map(self._windows.around, points) if scene]

        home = self._windows.around(start)
        answers = [answer_in(home)] if home else []
        if answers and (self._windows.is_city or answers[0].confidence > DOUBTFUL_CONFIDENCE):
            return answers[0]
        tokens = tokenize(text)
        if typed := [token.point for token in tokens if token.point]:
            answers += answers_at(typed[:MOST_PARTS])
        elif start is None:
            return self._anywhere(list(find_terms(text, tokens)), answers_at, top)
        else:
            answers += self._beyond(list(find_terms(text, tokens)), answers_at, home, start, radius_m)
        return _merged(answers, top) if answers else _NO_NAME

    def _anywhere(
        self, terms: list[Term], answers_at: Callable[[list[Point]], list[Answer]], top: int
    ) -> Answer:
        parts = RegionFinder(self._map, terms).anywhere()
        if not parts:
            return _TOO_MANY if parts is None else _NO_NAME
        answers = answers_at(parts)
        best = _merged(answers, top)
        # A stray word may have chosen these parts, when all that supports the answer is found in others too.
        rivals = RegionFinder(self._map, _supporting(terms, best)).anywhere()
        if not rivals:
            names = [term for term in terms if term.is_name]
            if best.lat is not None and RegionFinder(self._map, names).anywhere():
                return _as_guess(best)
            return _TOO_MANY if rivals is None else _NO_NAME
        unseen = [rival for rival in rivals if not any(window_around(part).contains(rival) for part in parts)]
        return _merged(answers + answers_at(unseen), top) if unseen else best

    def _beyond(
        self,
        terms: list[Term],
        answers_at: Callable[[list[Point]], list[Answer]],
        home: AreaIndex | None,
        start: Point,
        radius_m: float | None,
    ) -> list[Answer]:
        """The answers far from the start that rest on a name which its window lacks."""
        lacking = [term for term in terms if term.is_name and not (home and term.is_in(home.gazetteer))]
        # Most are typos, and looking them up first spares reading where every other term is.
        if not self._map.tiles_with([entry for term in lacking for entry in term.entries], most=1):
            return []
        parts = RegionFinder(self._map, terms).beyond(window_around(start), start, radius_m)
        return [answer for answer in answers_at(parts) if _supporting(lacking, answer)]


def _supporting(terms: list[Term], answer: Answer) -> list[Term]:
    spans = [evidence.span for evidence in answer.evidence if evidence.supports]
    return [term for term in terms if any(map(term.lies_within, spans))]


def _scaled(alternatives: tuple[Alternative, ...], share: float) -> tuple[Alternative, ...]:
    return tuple(replace(other, confidence=round(other.confidence * share, 3)) for other in alternatives)


def _as_guess(answer: Answer) -> Answer:
    """An answer in the only part of the map that has all the names, though the rare ones are not near it."""
    return replace(
        answer,
        status="ambiguous",
        confidence=round(answer.confidence * DOUBTFUL_CONFIDENCE, 3),
        radius_m=max(answer.radius_m or 0, ELSEWHERE_M),
        alternatives=_scaled(answer.alternatives, DOUBTFUL_CONFIDENCE),
        message="what is near this spot is found in other parts of this map too: give a start",
    )


def _merged(answers: list[Answer], top: int) -> Answer:
    """The best of the answers from several windows. Each was judged alone, so their odds now compete."""
    options: list[tuple[Answer, Point]] = []
    for answer in sorted(answers, key=lambda answer: -answer.confidence):
        if answer.lat is not None and answer.lon is not None:
            point = Point(answer.lat, answer.lon)
            if all(distance_m(point, other) > RIGHT_M for _, other in options):
                options.append((answer, point))
    if len(options) < 2:
        return options[0][0] if options else answers[0]
    odds = [answer.confidence / (1.02 - answer.confidence) for answer, _ in options]
    chances = [
        min(own / (1 + sum(odds)), answer.confidence) for own, (answer, _) in zip(odds, options, strict=True)
    ]
    (best, here), *others = options
    rivals = [
        Alternative(*point, round(chance, 3), answer.place, answer.street, answer.cross_street)
        for (answer, point), chance in zip(others, chances[1:], strict=True)
        if chance >= LEAST_CONFIDENCE
    ]
    radius_m = best.radius_m
    if chances[1] > WIDENING_CHANCE:
        radius_m = max(radius_m or 0, round(distance_m(here, others[0][1])))
    own = _scaled(best.alternatives, chances[0] / max(best.confidence, LEAST_CONFIDENCE))
    alternatives = sorted([*rivals, *own], key=lambda alternative: -alternative.confidence)
    return judged(
        replace(best, confidence=round(chances[0], 3), radius_m=radius_m, alternatives=tuple(alternatives)),
        top,
    )
