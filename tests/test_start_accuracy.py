"""A start's accuracy decides how much the start may choose, by every way in."""

import pandas as pd
import pytest
from commands import run
from servers import refused, serving
from towns import draw_town

from rendezvous import InputError, Locator
from rendezvous.evaluation.datasets import read_rows
from rendezvous.evaluation.run import evaluate_rows
from rendezvous.geo import distance_m

# a and b are 450 m apart. T is 150 m from a, and F is 600 m from either.
DRAWING = """
+---------------+---------------+---------------+---------------+---------------+
| a         T   |               |b k            |               |       F       |
|               |               |               |               |               |
|               |               |               |               |             h |
+---------------+---------------+---------------+---------------+---------------+
"""
CHAIN = {"amenity": "fast_food", "name": "Target"}
PLACES = {"a": CHAIN, "b": CHAIN, "k": {"amenity": "bank", "name": "Voma Bank"}}
PLACES |= {"h": {"amenity": "theatre", "name": "Quillon Hall"}}
OUTSIDE = "I'm outside a Target"


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return draw_town(tmp_path_factory.mktemp("accuracy") / "town.osm", DRAWING, PLACES)


@pytest.fixture(scope="module")
def locator(town):
    return Locator.from_file(town.path)


@pytest.mark.parametrize(
    ("text", "start", "accuracy_m", "status", "goal"),
    [
        (OUTSIDE, "a", None, "located", "a"),
        ("im outside a target", "b", None, "located", "b"),
        (OUTSIDE, "T", None, "ambiguous", None),
        (OUTSIDE, "T", 160, "located", "a"),
        (OUTSIDE, "T", 500, "ambiguous", None),
        (OUTSIDE, "a", 2000, "ambiguous", None),
        (OUTSIDE, "F", 15, "ambiguous", "F"),
        ("I'm outside a Target next to Voma Bank", "T", 500, "located", "b"),
        ("i can see a target and voma bank", "T", 500, "located", "b"),
        ("the nearest Target", "T", None, "located", "a"),
        ("the nearest Target", "T", 15, "located", "a"),
        ("the nearest Target", "T", 2000, "ambiguous", None),
        ("Meet me at Quillon Hall", "a", 15, "located", "h"),
        ("I'm at Quillon Hall", "a", None, "located", "h"),
        ("I'm at Quillon Hall", "a", 15, "ambiguous", "h"),
        ("300 m east of me", "a", 500, "ambiguous", None),
    ],
)
def test_the_start_chooses_only_what_its_accuracy_allows(
    town, locator, text, start, accuracy_m, status, goal
):
    answer = locator.locate(text, town.at(start), start_accuracy_m=accuracy_m)
    assert answer.status == status
    assert goal is None or distance_m((answer.lat, answer.lon), town.at(goal)) < 40


@pytest.mark.parametrize("accuracy_m", [-1, float("nan"), float("inf"), "far"])
def test_an_impossible_accuracy_is_refused(town, locator, accuracy_m):
    with pytest.raises(InputError, match="accuracy must be a number of metres"):
        locator.locate(OUTSIDE, town.at("a"), start_accuracy_m=accuracy_m)


def test_an_accuracy_needs_a_start(locator):
    with pytest.raises(InputError, match="needs a start"):
        locator.locate(OUTSIDE, start_accuracy_m=5)


@pytest.fixture(scope="module")
def rows(town):
    """Rough by a column, rough by the URI, exact by the column in spite of the URI, and exact."""
    plain = "{},{}".format(*town.at("a"))
    starts = [
        (plain, 2000),
        (f"geo:{plain};u=2000", None),
        (f"geo:{plain};crs=wgs84;u=2000", 5),
        (plain, None),
    ]
    return [{"text": OUTSIDE, "start": start, "start_accuracy_m": metres} for start, metres in starts]


STATUSES = ["ambiguous", "ambiguous", "located", "located"]


def test_python_takes_it(locator, rows):
    assert [locator.locate(**row).status for row in rows] == STATUSES
    assert [answer.status for answer in locator.locate_many(rows)] == STATUSES
    assert list(locator.locate_many(pd.DataFrame(rows))["status"]) == STATUSES
    assert locator.locate_many([rows[0] | {"start_accuracy_m": "wide"}])[0].status == "error"


def test_evaluate_takes_it(locator, rows, tmp_path):
    pd.DataFrame(rows).assign(goal=rows[0]["start"]).to_csv(tmp_path / "rows.csv", index=False)
    read = read_rows(tmp_path / "rows.csv")
    assert [one.answer.status for one in evaluate_rows(read, locator).outcomes] == STATUSES
    assert "error" not in evaluate_rows(read, locator, use_start=False).summary["statuses"]


def test_batch_takes_it(town, rows, tmp_path):
    pd.DataFrame(rows).to_csv(tmp_path / "in.csv", index=False)
    run("batch", tmp_path / "in.csv", "--map", town.path, "--output", tmp_path / "out.csv")
    assert list(pd.read_csv(tmp_path / "out.csv")["status"]) == STATUSES


def test_the_command_takes_it(town, rows):
    for row, status in zip(rows, STATUSES, strict=True):
        flag = ["--start-accuracy", row["start_accuracy_m"]] if row["start_accuracy_m"] else []
        result = run(
            "locate", OUTSIDE, "--map", town.path, "--start", row["start"], "--format", "json", *flag
        )
        assert result.json["status"] == status


def test_the_server_takes_it(town, rows, tmp_path):
    with serving(tmp_path, "--map", town.path) as server:
        assert [server.locate(**row)["status"] for row in rows] == STATUSES
        assert "start_accuracy_m" in refused(
            server.post("/v1/locate", json=rows[0] | {"start_accuracy_m": -1})
        )


def test_the_start_is_no_alternative_to_places_that_fit(demo_locator):
    start = (60.17, 24.942)
    answer = demo_locator.locate("I'm at a bus stop", start, start_accuracy_m=500, top=20)
    assert answer.alternatives
    assert min(distance_m((one.lat, one.lon), start) for one in answer.alternatives) > 1


def test_a_start_of_no_stated_accuracy_does_not_overrule_a_direction(town, locator):
    answer = locator.locate("I'm at a Target. Move east to get there.", town.at("T"))
    assert distance_m((answer.lat, answer.lon), town.at("b")) < 10
