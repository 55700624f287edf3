"""The paper's analyses, on a drawn town and made-up rows."""

import cmath
import json
import math
import unicodedata

import pytest
from commands import refusal, run
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import f as f_distribution
from towns import COLUMN_M, ROW_M, Town, draw_town

from rendezvous.evaluation.datasets import Row
from rendezvous.maps.build import build_map
from rendezvous.maps.mapfile import MapFile
from rendezvous.paper.analyses.city import City
from rendezvous.paper.analyses.phenomena import count_phenomena
from rendezvous.paper.analyses.relations import satisfied_relations

# A column is 15 m and a row 30 m. Elm, Oak and Pine Street run across, and Adams to Dover Avenue down.
DRAWING = """
    +---------------+---------------+---------------+
    |               |               |               |
    |               |               |       y       |
    |       b       |     x         |          d    |
    +---------------+---------------+---------------+
    |    l  c  p    |k              |               |
    |               |               |               |
    |       m       |               |               |
    +---------------+---------------+---------------+
           s                                 z
"""
PLACES = {
    "c": {"amenity": "cafe"},
    "d": {"amenity": "cafe"},
    "b": {"amenity": "bank", "name": "Quokka Savings"},
    "l": {"amenity": "library"},
    "p": {"amenity": "pharmacy", "name": "Wombat"},
    "m": {"tourism": "museum"},
    "k": {"amenity": "bench"},
}


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return draw_town(tmp_path_factory.mktemp("town") / "town.osm.pbf", DRAWING, PLACES)


@pytest.fixture(scope="module")
def built(town):
    path = town.path.with_name("town.rvmap")
    build_map(town.path, path)
    return path


@pytest.fixture(scope="module")
def city(town, built):
    return City(MapFile(built), [Row("1", "", town.at("s"), town.at("c"))])


@pytest.fixture
def write(tmp_path):
    def write(name, records):
        path = tmp_path / name
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    return write


@pytest.fixture
def data(town, write):
    """Write (text, goal, start) as RVS rows, with points given by their letters."""

    def record(key, text, goal="c", start="s"):
        points = {"rvs_goal_point": goal and town.at(goal), "rvs_start_point": start and town.at(start)}
        return {"key": key, "content": text, **points}

    def data(*rows, name="data.json"):
        return write(name, [record(key, *row) for key, row in enumerate(rows, 1)])

    return data


@pytest.fixture
def predictions(town, write):
    def predictions(*letters):
        points = [town.at(letter) if letter else (None, None) for letter in letters]
        records = [{"key": key, "lat": lat, "lon": lon} for key, (lat, lon) in enumerate(points, 1)]
        return write("predictions.jsonl", records)

    return predictions


@pytest.fixture
def paper(built):
    return lambda *arguments: run("paper", *arguments, "--map", built, "--format", "json").json


def lines_of(*arguments):
    result = run("paper", *arguments)
    assert result.status == 0, result.err
    return [" ".join(line.split()) for line in result.out.splitlines()]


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
    assert "mean text length 6.50 tokens" in lines_of("table1", path, "--map", built)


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
    lines = lines_of("table2", path, "--map", built)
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
    assert "tokens 6 2 13.50 0.021 0.021" in lines_of("table3", typed_rows, "--least-rows", 3, "--map", built)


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
    assert "tokens 0 0 - - -" in lines_of("table3", typed_rows, "--map", built)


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
    assert "Oak 3 street" in lines_of("table4", path, *seen, "--map", built)
    assert "Oak 3" in lines_of("table4", path, *seen)


def test_one_word_is_one_token_however_it_was_typed(data):
    typed = unicodedata.normalize("NFD", "Joe’s\u00a0'Café'\u200b\0")
    seen = data(("Joe's Café '",), name="seen.json")
    found = run("paper", "table4", data((typed,)), "--seen", seen, "--format", "json").json
    assert (found["vocabulary"], found["unseen"], found["top"]) == (4, 0, [])


# Table 6


@pytest.mark.parametrize(
    ("text", "kind", "goal", "right", "wrong"),
    [
        ("Head north", "from_start", "c", "b", "z"),
        ("It is northeast of you", "from_start", "x", "k", "s"),
        ("It is south of Quokka Savings", "direction", "c", "m", "x"),
        ("The museum is to my south", "direction", "c", "b", "s"),
        ("West of the cafe is a library", "direction", "c", "p", "d"),
        ("There is a pharmacy just east of it", "direction", "c", "l", "k"),
        ("It is on Oak Street", "on_street", "c", "d", "m"),
        ("It is on the south side of the street", "side_of_street", "c", "z", "b"),
        ("It is on the corner", "corner", "k", "k", "c"),
        ("It is in the middle of the block", "mid_block", "c", "x", "k"),
        ("It is on the same block as the museum", "same_block", "c", "l", "k"),
        ("It is across the street from Quokka Savings", "across_street", "c", "l", "m"),
        ("A bank is across the street", "across_street", "c", "p", "b"),
        ("It is next to Wombat", "near", "c", "k", "x"),
        ("It is between the library and Wombat", "between", "c", "c", "k"),
    ],
)
def test_each_relation(city, town, text, kind, goal, right, wrong):
    row = Row("1", text, town.at("s"), town.at(goal))
    for letter, satisfied in ((right, 1), (wrong, 0)):
        found = satisfied_relations([row], [town.at(letter)], city)
        assert (found["read"], found["kinds"][kind]["judged"], found["satisfied"]) == (1, 1, satisfied), (
            letter
        )


def relations_judged(town, text, goal, start=None):
    built = town.path.with_name("town.rvmap")
    build_map(town.path, built)
    row = Row("1", text, start, goal)
    found = satisfied_relations([row], [goal], City(MapFile(built), [row]))
    return {kind: part["judged"] for kind, part in found["kinds"].items() if part["read"]}


def test_a_direction_may_follow_the_street_grid(tmp_path, monkeypatch):
    def turned(town, row, column):
        return town.plane.point(complex(column * COLUMN_M, -row * ROW_M) * cmath.rect(1, math.radians(-30)))

    monkeypatch.setattr(Town, "point", turned)
    town = draw_town(tmp_path / "town.osm.pbf", DRAWING, PLACES)
    # From s, p is 27° off the line of the avenues and 57° off north. It is not west by either.
    judged = relations_judged(town, "Head north, then head west", town.at("p"), town.at("s"))
    assert judged == {"from_start": 1}


def test_the_middle_of_a_wide_park_is_in_it(tmp_path):
    drawing = "\n".join(["+" + "-" * 24 + "+", *["  " + "g" * 22] * 11])
    town = draw_town(tmp_path / "town.osm.pbf", drawing, {"g": {"leisure": "park", "name": "Numbat Park"}})
    assert relations_judged(town, "I am in Numbat Park", town.at("g")) == {"near": 1}


def test_relations_are_judged_only_where_the_goal_satisfies_them(paper, data, predictions, built):
    path = data(
        ("The cafe on Oak Street, north of you, next to Wombat. It is on Oak St, south of the museum.",),
        ("The cafe on Oak Street, next to Zorblax",),
        ("Running late", None),
    )
    arguments = ("table6", path, "--predictions", predictions("d", None, "c"))
    found = paper(*arguments)
    assert [found[name] for name in ("count", "read", "judged", "satisfied", "per_cent")] == [2, 6, 4, 1, 25]
    assert found["judged_per_row"] == {"min": 1, "max": 3, "mean": 2}
    assert found["satisfied_per_row"] == {"min": 0, "max": 1, "mean": 0.5}
    assert "on street 2 2 1 50.0" in lines_of(*arguments, "--map", built)


PHRASES = [
    "north of",
    "the cafe",
    "on Oak Street",
    "Wombat",
    "between",
    "and",
    "you",
    ",",
    "to my west",
    "<name9>",
]
PHRASES += [
    "next to",
    "a library",
    "Zorblax",
    "two blocks",
    "Oak and Baker",
    "48.0, 11.0",
    "across from",
    ".",
]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(PHRASES), max_size=12), st.sampled_from("cdkxz"))
def test_the_goal_itself_satisfies_every_relation_that_is_judged(city, town, phrases, goal):
    row = Row("1", " ".join(phrases), town.at("s"), town.at(goal))
    found = satisfied_relations([row], [row.goal], city)
    assert found["read"] >= found["judged"] == found["satisfied"]


# Table 7


def test_what_predictions_share_with_their_goals(paper, data, predictions, built):
    path = data(*[("The cafe on Oak Street",)] * 2, ("The cafe",), ("The cafe",), ("A spot", "y", None))
    arguments = ("table7", path, "--predictions", predictions("c", "d", "z", None, None))
    found = paper(*arguments)
    assert {name: (part["count"], part["of"]) for name, part in found["all"]["types"].items()} == {
        "same_cell": (1, 5),
        "same_direction": (1, 4),
        "same_street": (2, 5),
        "same_named_street": (2, 2),
        "same_type": (2, 4),
    }
    assert found["misses"]["count"] == 4
    assert found["misses"]["types"]["same_type"] == {"count": 1, "of": 3, "per_cent": pytest.approx(100 / 3)}
    assert "same type 2 of 4 50.0 1 of 3 33.3" in lines_of(*arguments, "--map", built)


# Any data


def test_rows_about_another_map_are_left_out_and_need_no_prediction(town, built, write, predictions):
    here = {"text": "on Oak Street", "goal": town.at("c"), "map": "town"}
    path = write("mixed.json", [here, {"text": "on Broadway", "goal": [40, -74], "map": "other"}])
    result = run(
        "paper", "table6", path, "--predictions", predictions("d"), "--map", built, "--format", "json"
    )
    assert (result.json["count"], result.json["per_cent"]) == (1, 100)
    assert "other maps: 1" in result.err


def test_rows_of_two_cities_are_refused(tmp_path, write):
    drawing = f"+--+ c{' ' * 7000}d"
    town = draw_town(tmp_path / "wide.osm.pbf", drawing, {letter: PLACES[letter] for letter in "cd"})
    path = write("wide.json", [{"text": "cafe", "goal": town.at(letter)} for letter in "cd"])
    assert "one city at a time" in refusal("paper", "table2", path, "--map", town.path)


def test_bad_input_is_refused_in_one_line(data, predictions, write, built):
    def refused(*arguments):
        return refusal("paper", *arguments, "--map", built)

    assert "row 1 is off the map" in refused("table2", write("far.json", [{"text": "a", "goal": [40, -74]}]))
    assert "no row has a start or a goal" in refused("table1", data(("cafe", None, None)))
    assert "row 1 has 5,001 characters" in refused("table3", data(("x" * 5001,)))
    assert "missing" in refused("table6", data(("a",), ("b",)), "--predictions", predictions("c"))
    assert "lies in the region" in refused("table1", data(("cafe",)), "--region", "47,10,49,12")
    pins = write("pins.json", [{"key": 99, "pin": [48, 11]}])
    assert "has no pin" in refused("table3", data(("cafe",)), "--pins", pins)
    assert "no map" in refusal("paper", "table2", data(("cafe",)))
