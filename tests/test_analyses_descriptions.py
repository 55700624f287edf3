"""The paper's analyses of descriptions: Tables 1 to 4."""

import json
import unicodedata

import pytest
from analysis_town import built, city, data, paper, predictions, printed, town, write
from commands import run
from scipy.stats import f as f_distribution

from rendezvous.evaluation.datasets import Row
from rendezvous.research.paper.analyses.phenomena import count_phenomena

# Fixtures, which pytest finds by name.
__all__ = ["built", "city", "data", "paper", "predictions", "town", "write"]


# Table 1


def test_statistics(paper, data, built):
    path = data(("The cafe on Oak Street.", "c", "l"), ("It's the cafe by Wombat pharmacy", "d", "b"))
    found = paper("table1", path)
    # Each walk steps 30 m to Oak Street, follows it for 3 or 35 columns, and steps 30 m off it.
    assert found["mean_path_m"] == pytest.approx((105 + 585) / 2, abs=1)
    assert found["mean_straight_m"] == pytest.approx((45 + 525) / 2, abs=1)
    assert found["area_km2"] == pytest.approx((45 + 525) / 2 * 60 / 1e6, rel=0.01)
    assert [found[name] for name in ("count", "mean_tokens", "mean_entities", "vocabulary")] == [
        2,
        6.5,
        2,
        12,
    ]
    assert "mean text length 6.50 tokens" in printed("table1", path, "--map", built)


def test_statistics_take_several_files_and_rows_without_a_start(paper, data):
    found = paper("table1", data(("cafe", "c", "l")), data(("cafe", "c", None), name="more.json"))
    assert (found["count"], found["without_path"], found["vocabulary"]) == (2, 1, 1)
    assert found["mean_path_m"] == pytest.approx(105, abs=1)


def test_a_region_gives_the_area_and_holds_the_landmarks(paper, data, town, tmp_path):
    ring = [town.point(*corner)[::-1] for corner in ((4, 4), (4, 20), (8, 20), (8, 4), (4, 4))]
    region = tmp_path / "block.geojson"
    region.write_text(json.dumps({"type": "Feature", "geometry": {"type": "Polygon", "coordinates": [ring]}}))
    found = paper("table1", data(("cafe",)), "--region", region)
    assert found["area_km2"] == pytest.approx(0.240 * 0.120, rel=0.01)
    assert found["landmarks"] == 4


# Table 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Meet me at Wombat pharmacy on Oak Street", {"proper_names": 2}),
        ("Meet me at Zorblax", {"proper_names": 1}),
        ("A cafe, a library and three benches", {"descriptions": 3, "count": 1}),
        ("Go southwest, then north-east, to the top", {"cardinal_direction": 2}),
        ("Go straight south", {"cardinal_direction": 1}),
        ("It is north of you", {"cardinal_direction": 1}),
        ("It is north of here", {"cardinal_direction": 1, "allocentric_relation": 1}),
        ("It is right next to Wombat", {"proper_names": 1, "allocentric_relation": 1}),
        ("Walk two blocks", {"count": 1, "complex_shapes": 1}),
        ("It is triangular shaped", {"complex_shapes": 1}),
        ("It is on your left", {"egocentric_relation": 1}),
        ("Turn left, continue forward, and go right past it", {"explicit_actions": 2}),
        ("Walk until you tire", {"temporal_condition": 1}),
        ("You’ll see me", {"state_verification": 1}),
        ("If it is dark, you've gone a bit too far", {"negative_state_verification": 1}),
        ("It is not too far", {}),
    ],
)
def test_each_phenomenon(city, text, expected):
    found = count_phenomena([Row("1", text, None, None)], city)["automatic"]
    assert {name: part["mean"] for name, part in found.items() if part["mean"]} == expected


def test_phenomena_are_labelled_as_automatic_and_the_rest_are_named(paper, data, built):
    path = data(("Go north, then east, then south",), ("Wombat",))
    found = paper("table2", path)
    assert found["automatic"]["cardinal_direction"] == {"per_cent": 50, "mean": 1.5}
    assert list(found["not_automatic"]) == ["coreference", "spatial_knowledge"]
    lines = printed("table2", path, "--map", built)
    assert "automatically" in lines[0]
    assert "cardinal direction 50.0 1.50" in lines
    assert any(line.startswith("coreference") for line in lines)


# Table 3


@pytest.fixture
def typed_rows(data):
    """Cafes have 1, 2 and 3 tokens, and banks 4, 5 and 6. One goal is a rare type, and one is no place."""
    return data(*((" ".join(["here"] * count), goal) for count, goal in enumerate("ccdbbbmx", 1)))


def test_anova_by_goal_type(paper, typed_rows, built):
    found = paper("table3", typed_rows, "--least-rows", 3)
    # Between the types, 13.5 on one degree of freedom; within them, 4 on four.
    p = pytest.approx(f_distribution.sf(13.5, 1, 4))
    assert found["tests"]["tokens"] == {
        "rows": 6,
        "types": 2,
        "f": pytest.approx(13.5),
        "p": p,
        "p_corrected": p,
    }
    assert found["tests"]["entities"]["p"] is None
    assert found["without_type"] == 1
    assert "tokens 6 2 13.50 0.021 0.021" in printed("table3", typed_rows, "--least-rows", 3, "--map", built)


def test_anova_corrects_for_the_tests_of_errors(paper, typed_rows, predictions, write, town):
    # The pins of a row count as their mean, which is 0, 45 and 90 m for each type.
    columns = {1: [0], 2: [0, 6], 3: [6], 4: [0], 5: [3], 6: [6], 7: [0]}
    goals = {key: town.plane.position(town.at(goal)) for key, goal in enumerate("ccdbbbm", 1)}
    pins = [
        {"key": key, "pin": town.plane.point(goals[key] - 15 * offset)}
        for key, offsets in columns.items()
        for offset in offsets
    ]
    options = ("--pins", write("pins.json", pins), "--predictions", predictions(*"clzbcxmx"))
    tests = paper("table3", typed_rows, "--least-rows", 3, *options)["tests"]
    assert tests["human_error"]["rows"] == tests["system_error"]["rows"] == 6
    assert tests["human_error"]["f"] == pytest.approx(0, abs=1e-4)
    assert tests["tokens"]["p_corrected"] == pytest.approx(3 * tests["tokens"]["p"])


def test_anova_with_too_few_rows_makes_no_test(paper, typed_rows, built):
    assert [test["f"] for test in paper("table3", typed_rows)["tests"].values()] == [None, None]
    assert "tokens 0 0 - - -" in printed("table3", typed_rows, "--map", built)


# Table 4


def test_words_that_the_other_city_lacks(paper, data, built):
    path = data(("the Wombat on Oak Street",), ("the cafe on Oak Street",), ("Oak Street yonder",))
    seen = ("--seen", data(("the cafe",), name="a.json"), "--seen", data(("on Main Street",), name="b.json"))
    found = paper("table4", path, *seen, "--top", 2)
    assert found["top"] == [
        {"token": "Oak", "count": 3, "types": ["street"]},
        {"token": "Wombat", "count": 1, "types": ["amenity=pharmacy"]},
    ]
    assert [found[name] for name in ("vocabulary", "seen_vocabulary", "unseen")] == [7, 5, 3]
    assert found["unseen_per_cent"] == pytest.approx(300 / 7)
    assert (found["named_per_cent"], found["named_occurrences_per_cent"]) == (pytest.approx(200 / 3), 80)
    assert "Oak 3 street" in printed("table4", path, *seen, "--map", built)
    assert "Oak 3" in printed("table4", path, *seen)


def test_one_word_is_one_token_however_it_was_typed(data):
    typed = unicodedata.normalize("NFD", "Joe’s\u00a0'Café'\u200b\0")
    seen = data(("Joe's Café '",), name="seen.json")
    found = run("paper", "table4", data((typed,)), "--seen", seen, "--format", "json").json
    assert (found["vocabulary"], found["unseen"], found["top"]) == (4, 0, [])
