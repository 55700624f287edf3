"""Table 3: whether descriptions, and the errors of those who follow them, vary with the type of goal."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from rendezvous.evaluation.datasets import Row
from rendezvous.evaluation.significance import benjamini_hochberg, one_way_anova
from rendezvous.geo import Point, distance_m
from rendezvous.research.paper.analyses.city import City
from rendezvous.research.paper.analyses.counting import mean, token_counts
from rendezvous.research.paper.analyses.sketch import sketch_of

Values = Sequence[float | None]


def anova_by_goal_type(
    rows: Sequence[Row],
    city: City,
    *,
    pins: Sequence[tuple[Row, Point]],
    predictions: Sequence[Point | None] | None,
    least_rows: int,
) -> dict[str, Any]:
    """One-way ANOVA of each feature, over the types that have `least_rows` rows with a value for it.

    The correction is Benjamini and Hochberg's, over the tests that could be made.
    """
    types = [city.type_at(row.goal) if row.goal else None for row in rows]
    features: dict[str, Values] = {
        "entities": [len(sketch_of(row, city).entities) for row in rows],
        "tokens": [token_counts([row]).total() for row in rows],
    }
    if pins:
        # The pins of one row are not independent, so each row gives one value.
        pins_of = defaultdict(list)
        for row, pin in pins:
            pins_of[row].append(pin)
        features["human_error"] = [_mean_error_m(row, pins_of[row]) for row in rows]
    if predictions is not None:
        answered = zip(rows, predictions, strict=True)
        features["system_error"] = [_mean_error_m(row, [point or row.start]) for row, point in answered]
    tests = {name: _test(types, values, least_rows) for name, values in features.items()}
    made = [test for test in tests.values() if test["p"] is not None]
    for test, corrected in zip(made, benjamini_hochberg([test["p"] for test in made]), strict=True):
        test["p_corrected"] = corrected
    return {"count": len(rows), "without_type": types.count(None), "tests": tests}


def _mean_error_m(row: Row, points: Sequence[Point | None]) -> float | None:
    return mean([distance_m(point, row.goal) for point in points if point and row.goal])


def _test(types: Sequence[str | None], values: Values, least_rows: int) -> dict[str, Any]:
    by_type = defaultdict(list)
    for goal_type, value in zip(types, values, strict=True):
        if goal_type is not None and value is not None:
            by_type[goal_type].append(value)
    groups = [group for group in by_type.values() if len(group) >= least_rows]
    # F compares the spread between types with that within them, so it needs some of the latter.
    can_test = len(groups) > 1 and any(len(set(group)) > 1 for group in groups)
    f, p = one_way_anova(groups) if can_test else (None, None)
    return {"rows": sum(map(len, groups)), "types": len(groups), "f": f, "p": p, "p_corrected": None}
