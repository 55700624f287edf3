"""The rows that the paper's analyses leave out or refuse."""

from analysis_town import PLACES, built, data, predictions, town, write
from commands import refusal, run
from towns import draw_town

# Fixtures, which pytest finds by name.
__all__ = ["built", "data", "predictions", "town", "write"]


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
