"""Put rows to a system and score its answers."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from rendezvous.answer import Answer
from rendezvous.errors import InputError
from rendezvous.evaluation.datasets import Row
from rendezvous.evaluation.metrics import HIT_M, calibration, paper_metrics, share
from rendezvous.geo import Point, distance_m
from rendezvous.locator import Locator

SYSTEMS = ("rendezvous", "stop")
_MAP_ENDINGS = re.compile(r"\.(osm|pbf|rvmap)\b.*")


@dataclass(frozen=True)
class Outcome:
    row: Row
    answer: Answer
    error_m: float | None
    """To the goal, if any: from the answer or, without one, from the start or else the map's centre."""

    def is_within(self, metres: float) -> bool:
        """Whether there is an answer, and a goal that near it."""
        return self.answer.lat is not None and self.error_m is not None and self.error_m <= metres

    @property
    def is_right(self) -> bool:
        """Whether the row's own test is passed: near its goal or, where it has none, not `located`."""
        if self.row.goal is None:
            return self.answer.status != "located"
        return self.is_within(self.row.within_m or HIT_M)


@dataclass(frozen=True)
class Evaluation:
    outcomes: list[Outcome]
    summary: dict[str, Any]
    """What `evaluate --format json` prints."""


def evaluate_rows(
    rows: Sequence[Row],
    locator: Locator,
    *,
    system: str = "rendezvous",
    use_start: bool = True,
    progress: Callable[[str, int, int | None], None] | None = None,
) -> Evaluation:
    """Score every row but those whose `map` names another map than the locator's."""
    answer_of = _system(system, locator, use_start)
    names = {_map_name(locator._map.path.name), _map_name(locator._map.info.source)}
    kept = [row for row in rows if row.map is None or _map_name(row.map) in names]
    if not kept:
        wanted = ", ".join(sorted({row.map or "" for row in rows})[:5])
        raise InputError(f"no row is about the map {locator._map.info.source}: the rows name {wanted}")
    outcomes = []
    for row in kept:
        answer = answer_of(row.text, row.start if use_start else None)
        outcomes.append(Outcome(row, answer, _error_m(row, answer, locator._map.info.bounds.centre)))
        if progress:
            progress("Locating", len(outcomes), len(kept))
    if all(outcome.answer.status == "error" for outcome in outcomes):
        raise InputError(f"every row was refused, the first because {outcomes[0].answer.message}")
    has_model = system == "rendezvous"
    summary = {
        "system": system,
        "uses_start": use_start,
        "count": len(outcomes),
        "left_out": len(rows) - len(kept),
        "without_goal": sum(row.goal is None for row in kept),
        **paper_metrics([outcome.error_m for outcome in outcomes if outcome.error_m is not None]),
        **(_trust(outcomes) if has_model else {}),
        **_by_kind(outcomes),
        "map_sha256": locator._map.sha256,
        "model_sha256": locator._model_sha256 if has_model else None,
    }
    return Evaluation(outcomes, summary)


def _system(name: str, locator: Locator, use_start: bool) -> Callable[[str, Point | None], Answer]:
    def rendezvous(text: str, start: Point | None) -> Answer:
        try:
            return locator.locate(text, start=start)
        except InputError as error:
            return Answer("error", message=str(error))

    def stop(_text: str, start: Point | None) -> Answer:
        return Answer("ambiguous", *start, message="the start itself") if start else Answer("not_found")

    if name not in SYSTEMS:
        raise InputError(f"there is no system {name!r}: choose {' or '.join(SYSTEMS)}")
    if name == "stop" and not use_start:
        raise InputError("the system stop answers with the start, so it cannot run without one")
    return stop if name == "stop" else rendezvous


def _map_name(name: str) -> str:
    return _MAP_ENDINGS.sub("", name.strip().casefold())


def _error_m(row: Row, answer: Answer, centre: Point) -> float | None:
    if row.goal is None:
        return None
    if answer.lat is None or answer.lon is None:
        return distance_m(row.start or centre, row.goal)
    return distance_m((answer.lat, answer.lon), row.goal)


def _trust(outcomes: list[Outcome]) -> dict[str, Any]:
    """How well status, confidence and radius keep their promises."""
    located = [outcome for outcome in outcomes if outcome.answer.status == "located"]
    guesses = [outcome for outcome in outcomes if outcome.answer.lat is not None]
    with_goal = [guess for guess in guesses if guess.row.goal is not None]
    return {
        "statuses": dict(Counter(outcome.answer.status for outcome in outcomes).most_common()),
        **share("located_share", [outcome.answer.status == "located" for outcome in outcomes]),
        **share("located_precision", [outcome.is_within(HIT_M) for outcome in located]),
        **share("radius_coverage", [guess.is_within(guess.answer.radius_m or 0) for guess in with_goal]),
        **calibration(
            [guess.answer.confidence for guess in guesses], [guess.is_within(HIT_M) for guess in guesses]
        ),
    }


def _by_kind(outcomes: list[Outcome]) -> dict[str, Any]:
    if not any(outcome.row.kind or outcome.row.within_m or outcome.row.goal is None for outcome in outcomes):
        return {}
    kinds = defaultdict(list)
    for outcome in outcomes:
        kinds[outcome.row.kind or "other"].append(outcome.is_right)
    return {
        **share("case_accuracy", [outcome.is_right for outcome in outcomes]),
        "kinds": {
            kind: {"count": len(hits), **share("accuracy", hits)} for kind, hits in sorted(kinds.items())
        },
    }
