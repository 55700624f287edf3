"""Put rows to a system and score its answers."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from rendezvous.answer import Answer
from rendezvous.errors import InputError
from rendezvous.evaluation.datasets import Row
from rendezvous.evaluation.metrics import HIT_M, calibration, paper_metrics, share
from rendezvous.evaluation.systems import System
from rendezvous.geo import Point, distance_m
from rendezvous.locator import Locator
from rendezvous.maps.mapfile import MapFile
from rendezvous.progress import Progress

_FARTHEST_GOAL_M = 100_000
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


def evaluate_rows(rows: Sequence[Row], locator: Locator, *, use_start: bool = True) -> Evaluation:
    """Score Rendezvous itself."""
    return evaluate_system(rows, System.from_locator(locator), locator.map, use_start=use_start)


def evaluate_system(
    rows: Sequence[Row],
    system: System,
    map_file: MapFile | None = None,
    *,
    use_start: bool = True,
    to_start: bool = False,
    progress: Progress | None = None,
) -> Evaluation:
    """Score the rows that are about the map. The system never sees their goals.

    `to_start` measures each error to the start instead, as the paper's Center and Landmark rows do.
    """
    kept = rows_about(rows, map_file)
    asked = [replace(row, goal=None, start=row.start if use_start else None) for row in kept]
    outcomes = []
    for row, answer in zip(kept, system.answer(asked), strict=True):
        outcomes.append(Outcome(row, answer, _error_m(row, answer, map_file, to_start)))
        if progress:
            progress("Locating", len(outcomes), len(kept))
    if all(outcome.answer.status == "error" for outcome in outcomes):
        raise InputError(f"every row was refused, the first because {outcomes[0].answer.message}")
    summary = {
        "system": system.name,
        "uses_start": use_start,
        "measured_to": "start" if to_start else "goal",
        "count": len(outcomes),
        "left_out": len(rows) - len(kept),
        "without_goal": sum(row.goal is None for row in kept),
        **paper_metrics([outcome.error_m for outcome in outcomes if outcome.error_m is not None]),
        **(_trust(outcomes) if system.states_confidence else {}),
        **_by_kind(outcomes),
        "map_sha256": map_file and map_file.sha256,
        "model_sha256": system.model_sha256,
    }
    return Evaluation(outcomes, summary)


def rows_about(rows: Sequence[Row], map_file: MapFile | None) -> list[Row]:
    """Every row but those whose `map` names another map than this one."""
    if map_file is None:
        return list(rows)
    names = {map_name(map_file.path.name), map_name(map_file.info.source)}
    kept = [row for row in rows if row.map is None or map_name(row.map) in names]
    if not kept:
        wanted = ", ".join(sorted({row.map or "" for row in rows})[:5])
        raise InputError(f"no row is about the map {map_file.info.source}: the rows name {wanted}")
    return kept


def swapped_goals(rows: Sequence[Row], map_file: MapFile | None) -> list[Row]:
    """The rows whose goal is on the map or, with no map, by its start, only if it is read longitude first."""

    def fits(row: Row, lat: float, lon: float) -> bool:
        if abs(lat) > 90:
            return False
        if map_file is not None:
            return map_file.covers(Point(lat, lon))
        return row.start is not None and distance_m(row.start, (lat, lon)) < _FARTHEST_GOAL_M

    return [row for row in rows if row.goal and not fits(row, *row.goal) and fits(row, *row.goal[::-1])]


def map_name(file_name: str) -> str:
    return _MAP_ENDINGS.sub("", file_name.strip().casefold())


def _error_m(row: Row, answer: Answer, map_file: MapFile | None, to_start: bool) -> float | None:
    if row.goal is None:
        return None
    target = row.start if to_start else row.goal
    if target is None:
        raise InputError(f"row {row.key} has no start to measure to")
    if answer.lat is not None and answer.lon is not None:
        return distance_m((answer.lat, answer.lon), target)
    if row.start:
        return distance_m(row.start, target)
    if map_file is None:
        raise InputError(f"row {row.key} has no answer and no start: give --map, to score it at its centre")
    return distance_m(map_file.info.bounds.centre, target)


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
