"""Search a map of any size: around the start first, and then wherever the description's names are."""

from __future__ import annotations

from dataclasses import replace

from rendezvous.answer import Alternative, Answer
from rendezvous.geo import Point, distance_m
from rendezvous.maps.mapfile import MapFile
from rendezvous.resolve.answering import LEAST_CONFIDENCE, answer_query, judged
from rendezvous.resolve.choice import RIGHT_M
from rendezvous.resolve.labels import Labels
from rendezvous.resolve.query import Query
from rendezvous.resolve.scene import Scene
from rendezvous.resolve.scorer import Scorer
from rendezvous.resolve.windows import Windows

# With an answer this sure around the start, the rest of a large map is not searched.
GOOD_ENOUGH = 0.3


class Search:
    def __init__(self, map_file: MapFile, scorer: Scorer) -> None:
        self._map, self._scorer, self._windows = map_file, scorer, Windows(map_file)

    def answer(self, text: str, start: Point | None, radius_m: float | None, top: int) -> Answer:
        def answer_in(scene: Scene) -> Answer:
            query = Query.from_text(scene, text, start, radius_m)
            return answer_query(text, query, self._scorer, Labels(self._map, scene.area), top=top)

        home = self._windows.around(start)
        answers = [answer_in(home)] if home else []
        if answers and answers[0].confidence >= GOOD_ENOUGH:
            return answers[0]
        elsewhere = self._windows.named_in(text, start)
        for point in elsewhere or ():
            if (scene := self._windows.around(point)) and scene is not home:
                answers.append(answer_in(scene))
        if not answers:
            reason = "fits too many parts of this map" if elsewhere is None else "names no place on this map"
            return Answer("not_found", message=f"the description {reason}: give a start")
        return _merged(answers, top)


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
    radius_m = round(distance_m(here, others[0][1])) if chances[1] > 0.1 else best.radius_m
    alternatives = sorted([*rivals, *best.alternatives], key=lambda alternative: -alternative.confidence)
    return judged(
        replace(best, confidence=round(chances[0], 3), radius_m=radius_m, alternatives=tuple(alternatives)),
        top,
    )
