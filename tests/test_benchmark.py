"""Baselines, files of predictions, paired tests and Table 5."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from commands import refusal, run
from hypothesis import given
from hypothesis import strategies as st
from towns import draw_town

from rendezvous.evaluation import baselines
from rendezvous.evaluation.benchmark import SPLITS, known_bias
from rendezvous.evaluation.datasets import Row, read_rows
from rendezvous.evaluation.predictions import read_predictions
from rendezvous.evaluation.regions import Regions
from rendezvous.evaluation.run import evaluate_system
from rendezvous.evaluation.systems import System
from rendezvous.evaluation.table5 import Section, as_markdown
from rendezvous.geo import Bounds, Plane, Point, distance_m
from rendezvous.maps.build import build_map
from rendezvous.maps.mapfile import MapFile

METRICS = ("accuracy_100m", "accuracy_250m", "mean_m", "median_m", "max_m", "auc")
# s to c is 150 m, s to b is 600 m, and s to w is 1,200 m. The places' extent is centred on x.
DRAWING = """
    +-----------------------------------------------------------------------------------+
    | s         c                             b    x                                  w |
    +-----------------------------------------------------------------------------------+
"""
PLACES = {
    "c": {"amenity": "cafe", "name": "Cafe Quokka"},
    "b": {"amenity": "bank", "brand": "Wombank"},
    "w": {"tourism": "museum", "name": "Numbat Museum", "wikipedia": "en:Numbat"},
}


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return draw_town(tmp_path_factory.mktemp("town") / "town.osm.pbf", DRAWING, PLACES)


@pytest.fixture(scope="module")
def folder(town):
    """The town, standing in for one city of a benchmark folder."""
    folder = town.path.parent
    for name in ("rvs", "maps"):
        (folder / name).mkdir()
    build_map(town.path, folder / "maps" / "pittsburgh.rvmap")
    goals = {"Cafe Quokka": "c", "=Numbat Museum": "w", "see you soon": "b"}
    records = [
        {"key": key, "content": text, "rvs_start_point": town.at("s"), "rvs_goal_point": town.at(letter)}
        for key, (text, letter) in enumerate(goals.items(), 70)
    ]
    write_lines(folder / "rvs" / "pittsburgh.json", records)
    pins = [(70, "c"), (70, "s"), (71, "w"), (99, "s")]
    write_lines(folder / "rvs" / "follower_pins.json", [{"key": k, "pin": town.at(at)} for k, at in pins])
    return folder


@pytest.fixture(scope="module")
def data(folder):
    return folder / "rvs" / "pittsburgh.json"


@pytest.fixture(scope="module")
def built(folder):
    return folder / "maps" / "pittsburgh.rvmap"


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def authors_text(rows, answers):
    cells = ((row.key, *row.goal, *answer, *row.start) for row, answer in zip(rows, answers, strict=True))
    return "".join("\t".join(map(str, line)) + "\n" for line in cells)


def summary_of(*arguments):
    result = run("evaluate", *arguments, "--format", "json")
    assert result.status == 0, result.err
    return result.json


@pytest.fixture(scope="module")
def real_table(shared, tmp_path_factory):
    """The rows of Table 5 that need no map, by file, system, whose figures they are, and measure."""
    folder = tmp_path_factory.mktemp("real")
    (folder / "rvs").symlink_to(shared / "data" / "rvs")
    regions = shared / "data" / "maps" / "regions.geojson"
    splits = run("paper", "table5", folder, "--region", regions, "--format", "json").json["splits"]
    return {
        (split["file"], row["system"], row["source"] == "paper", row["measured_to"]): [
            row[m] for m in METRICS
        ]
        for split in splits
        for row in split["rows"]
    }


@pytest.mark.parametrize("file", ["manhattan_dev.json", "pittsburgh.json"])
@pytest.mark.parametrize(("system", "measured_to"), [("stop", "goal"), ("center", "start")])
def test_stop_and_center_give_the_papers_rows_by_its_measure(real_table, file, system, measured_to):
    ours, papers = (real_table[file, system, is_papers, measured_to] for is_papers in (False, True))
    assert [round(ours[index], 2) for index in (0, 1, 5)] == [papers[index] for index in (0, 1, 5)]
    assert ours[2:5] == pytest.approx(papers[2:5], abs=2.01)


def test_center_does_worse_when_measured_to_the_goal(real_table):
    to_goal, to_start = (real_table["manhattan_dev.json", "center", False, to] for to in ("goal", "start"))
    assert [round(figure, 2) for figure in to_start[:2]] == [0.27, 1.45]
    assert [round(figure, 2) for figure in to_goal[:2]] == [0.36, 2.90]
    assert round(to_goal[2]) == 1274


def test_the_followers_pins_score_as_the_data_says(real_table):
    files = ("manhattan_dev.json", "pittsburgh.json")
    assert [round(real_table[file, "human", False, "goal"][0], 1) for file in files] == [77.8, 84.9]


def test_the_published_figures_are_the_papers(shared):
    table = (shared / "paper.txt").read_text("utf-8").partition("Method\t100m")[2].partition("Table 5:")[0]
    printed = [line.replace(",", "").split("\t")[1:] for line in table.splitlines()[1:] if "\t" in line]
    ours = [(split, system) for split in SPLITS for system in split.published]
    for cells, (split, system) in zip(printed, ours, strict=True):
        assert [float(cell.split()[0]) for cell in cells] == split.published[system]
        spread = [float(cell.split()[1].strip("()")) for cell in cells if "(" in cell]
        assert spread == split.spread.get(system, [])


def test_landmark_on_a_real_map_is_nearer_the_papers_row_when_measured_to_the_start(shared):
    city = shared / "data" / "maps" / "pittsburgh.osm.pbf"
    arguments = [shared / "data" / "rvs" / "pittsburgh.json", "--map", city, "--system", "landmark"]
    to_goal, to_start = summary_of(*arguments), summary_of(*arguments, "--to-start")
    assert to_start["max_m"] < 1001
    assert abs(to_start["mean_m"] - 677) < 100 < 300 < abs(to_goal["mean_m"] - 677)


def test_landmark_is_the_most_prominent_within_a_kilometre(town, built):
    starts = [town.at("s"), town.at("b"), town.point(50, 0), None]
    answers = baselines.landmark([Row("1", "", start, None) for start in starts], MapFile(built))
    assert answers == [town.at("b"), town.at("w"), None, None]


def test_centers_region_is_the_extent_of_the_places_or_a_box_or_a_polygon(town, data, built, tmp_path):
    def answer(*options):
        summary_of(data, "--system", "center", "--save", tmp_path / "center.csv", *options)
        return read_predictions(tmp_path / "center.csv", read_rows(data))[0]

    assert distance_m(answer("--map", built), town.at("x")) < 1
    lat, lon = town.at("c")
    assert distance_m(answer("--region", f"{lon - 1},{lat - 1},{lon + 1},{lat + 1}"), town.at("c")) < 1
    # The centroid of the second triangle is the cafe, and the middle of its box is not.
    rings = [[[x - 1, lat - 1], [x + 2, lat - 1], [x - 1, lat + 2], [x - 1, lat - 1]] for x in (lon + 9, lon)]
    features = [{"type": "Feature", "geometry": {"type": "Polygon", "coordinates": [ring]}} for ring in rings]
    (tmp_path / "regions.geojson").write_text(json.dumps({"features": features}))
    assert distance_m(answer("--region", tmp_path / "regions.geojson"), town.at("c")) < 1


@given(st.floats(-70, 70), st.sampled_from([-74, 0, 179.99, -179.99]), st.complex_numbers(max_magnitude=9000))
def test_center_goes_straight_towards_the_centre_for_at_most_a_kilometre(lat, lon, offset):
    centre = Point(lat, lon)
    start = Plane(centre).point(offset)
    (answer,) = baselines.center(
        [Row("1", "", start, None)], Regions.from_bounds(Bounds.around(centre, 5000))
    )
    assert distance_m(start, answer) == pytest.approx(min(distance_m(start, centre), 1000), abs=0.1)
    assert distance_m(answer, centre) == pytest.approx(max(distance_m(start, centre) - 1000, 0), abs=0.1)


def test_each_pin_counts_and_a_row_with_none_does_not(folder, data):
    summary = summary_of(data, "--pins", folder / "rvs" / "follower_pins.json")
    assert (summary["system"], summary["count"], round(summary["accuracy_100m"])) == ("human", 3, 67)
    assert summary["mean_m"] == pytest.approx(50, abs=0.5)


def test_a_system_never_sees_the_goal(data):
    cheat = System.from_points("cheat", lambda rows: [row.goal for row in rows])
    assert evaluate_system(read_rows(data), cheat).summary["accuracy_100m"] == 0


@pytest.mark.parametrize("ending", ["csv", "tsv", "xlsx", "json", "jsonl", "parquet", "geojson"])
def test_what_batch_writes_and_what_is_saved_score_as_the_system_does(data, built, tmp_path, ending):
    batch, saved = tmp_path / f"batch.{ending}", tmp_path / f"saved.{ending}"
    direct = summary_of(data, "--map", built, "--save", saved)
    assert (round(direct["accuracy_100m"]), round(direct["max_m"])) == (67, 600)
    assert run("batch", data, "-o", batch, "--map", built, "--workers", 1).status == 0
    for path in (batch, saved):
        scored = summary_of(data, "--predictions", path)
        assert [scored[name] for name in METRICS] == pytest.approx([direct[name] for name in METRICS])


def test_rows_without_keys_are_matched_by_their_text_and_start(town, tmp_path):
    rows = [Row(str(n), "the cafe", town.at(start), town.at("c")) for n, start in enumerate("sw", 1)]
    records = [
        {"text": "The cafe.", "start": town.at(at), "lat": lat, "lon": 11}
        for at, lat in zip("ws", (2, 1), strict=True)
    ]
    assert read_predictions(write_lines(tmp_path / "answers.jsonl", records), rows) == [(1, 11), (2, 11)]


@pytest.mark.parametrize("key", ["7000", "7000.0", "'7000", '"7,000"', "7.000", "7 000"])
def test_a_key_survives_a_spreadsheet(tmp_path, key):
    (tmp_path / "answers.csv").write_text(f"key,lat,lon\n{key},1,2\n7,3,4\n")
    rows = [Row("7", "a", None, None), Row("7000", "b", None, None)]
    assert read_predictions(tmp_path / "answers.csv", rows) == [(3, 4), (1, 2)]


def test_rows_about_another_map_may_be_left_out_of_the_file(town, built, tmp_path):
    row = {"text": "Cafe Quokka", "start": town.at("s"), "goal": town.at("c")}
    cases = write_lines(tmp_path / "cases.jsonl", [row | {"map": "elsewhere"}, row | {"map": "town"}])
    summary_of(cases, "--map", built, "--save", tmp_path / "saved.csv")
    summary = summary_of(cases, "--map", built, "--predictions", tmp_path / "saved.csv")
    assert (summary["count"], summary["left_out"], summary["accuracy_100m"]) == (1, 1, 100)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("plain.tsv", str),
        ("spaces.txt", lambda text: text.replace("\t", "  ")),
        ("reversed.tsv", lambda text: "".join(reversed(text.splitlines(keepends=True)))),
        ("commas.csv", lambda text: "\ufeff" + text.replace("\t", ",").replace("\n", ",\r\n\r\n")),
        ("decimal commas.csv", lambda text: text.replace("\t", ";").replace(".", ",")),
        ("titled.tsv", lambda text: "Run 2, seed 1\n\n" + text),
        (
            "header.tsv",
            lambda text: "ID\tgoal lat\tgoal lon\tPred Lat\tPred Lon\tstart lat\tstart lon\n" + text,
        ),
        ("float ids.tsv", lambda text: "".join(f"{line[:2]}.0{line[2:]}" for line in text.splitlines(True))),
        ("counted.tsv", lambda text: "".join(line[1:] for line in text.splitlines(keepends=True))),
    ],
)
def test_the_authors_format_is_the_same_however_it_is_saved(data, tmp_path, name, change):
    rows = read_rows(data)
    text = authors_text(rows, [(48.5, 11.25), ("nan", "nan"), (48.25, 11.5)])
    (tmp_path / name).write_bytes(change(text).encode())
    assert read_predictions(tmp_path / name, rows) == [(48.5, 11.25), None, (48.25, 11.5)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows: rows[:1], "2 rows are missing (71, 72)"),
        (lambda rows: rows + rows[1:2], "1 row is repeated (71)"),
        (lambda rows: [*rows, replace(rows[0], key="9")], "1 row is foreign (9)"),
        (lambda rows: [rows[0], rows[0], rows[2]], "1 row is missing (71); 1 row is repeated (70)"),
        (lambda rows: [*rows[:2], replace(rows[0], key="72")], "foreign (72 with another start or goal)"),
        (lambda rows: [replace(rows[0], key=f"x{n}") for n in range(8)], "other data: 8 rows are foreign"),
    ],
)
def test_missing_repeated_and_foreign_rows_are_named(data, tmp_path, change, cause):
    rows = change(read_rows(data))
    (tmp_path / "answers.tsv").write_text(authors_text(rows, [row.goal for row in rows]))
    assert cause in refusal("evaluate", data, "--predictions", tmp_path / "answers.tsv")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.tsv", "", "is empty"),
        ("a.csv", "key,lat,lon\n", "has no rows"),
        ("a.csv", "lat,lon\n48,11\n", "does not say which row"),
        ("a.csv", "key,north,east\n70,48,11\n", 'neither the columns "lat" and "lon"'),
        ("a.csv", "key,lat,lon\n70,48,\n", "line 2: the answer: it needs both"),
        ("a.csv", "key,lat,lon\n70,11,48\n71,11,48\n72,,\n", "swapped"),
        ("a.tsv", "70\t48\t11\t48\t11\t48\t11\n71\t48\t11\n", "line 2 has 3 cells"),
        ("a.tsv", "70\t48\t11\tnear\t11\t48\t11\n", "line 1: the answer"),
        ("a.txt", "x" * 200_000, "neither the columns"),
        ("a.geojson", '{"features": [{"properties": {"key": 1, "lat": 1, "lon": 1}}, 7]}', "feature 2"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_of_predictions_is_refused_in_one_line(data, tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    assert cause in refusal("evaluate", data, "--predictions", tmp_path / name)


def test_two_systems_are_compared_row_by_row(town, tmp_path):
    start, goal = town.at("s"), town.at("c")
    cases = write_lines(tmp_path / "cases.jsonl", [{"text": "cafe", "start": start, "goal": goal}] * 10)
    for name, answers in (("a", [goal] * 8 + [start] * 2), ("b", [start] * 7 + [goal, goal, start])):
        (tmp_path / f"{name}.tsv").write_text(authors_text(read_rows(cases), answers))
    arguments = [cases, "--predictions", tmp_path / "a.tsv", "--against"]
    summary = summary_of(*arguments, tmp_path / "b.tsv")
    assert (summary["accuracy_100m"], summary["against"]["accuracy_100m"]) == (80, 20)
    # Of 2⁸ ways for eight rows to fall, 2 × (1 + 8) are as uneven as seven to one.
    uneven = {"wins": 7, "losses": 1, "p_value": 18 / 256}
    assert summary["comparison"] == {
        "accuracy_100m": pytest.approx({"difference": 60} | uneven),
        "accuracy_250m": {"difference": 0, "wins": 0, "losses": 0, "p_value": 1},
        "error_m": pytest.approx({"difference": -90} | uneven, rel=0.01),
    }
    assert summary_of(*arguments, tmp_path / "a.tsv")["comparison"]["error_m"]["p_value"] == 1
    assert (
        "+80.00 points (better on 8 rows, worse on 0; McNemar p = 0.0078)"
        in run("evaluate", *arguments, "Stop").out
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--system stop --predictions a.tsv", "only one of"),
        ("--pins a.json --against stop", "many pins or none"),
        ("--system landmark", "no map"),
        ("--system t5", "needs --model FOLDER"),
        ("--system stop --model a", "--model is for"),
        ("--system stop --region 1,1,2,2", "--region is for"),
        ("--system center --region Manhattan", "a box or a .geojson file"),
        ("--system center --region absent.geojson", "cannot read absent.geojson"),
        ("--system center --region 47,10,49,12", "longitude first"),
        ("--system stop --against oracle", "no system 'oracle'"),
        ("--system stop --save a.txt", "a table's name ends in"),
        ("--system stop --save absent/a.csv", "no folder"),
        ("--system stop --save DATA", "it is an input"),
        ("--pins DATA", "not a file of pins"),
    ],
)
def test_options_that_cannot_work_are_refused(data, options, cause):
    assert cause in refusal("evaluate", data, *(data if word == "DATA" else word for word in options.split()))


def test_table_5_has_every_system_at_hand_beside_the_papers(folder, data, tmp_path):
    rows = read_rows(data)
    (tmp_path / "[mine].tsv").write_text(authors_text(rows, [row.goal for row in rows]))
    result = run("paper", "table5", folder, "--predictions", tmp_path / "[mine].tsv")
    cells = [
        [cell.strip() for cell in line.split("|")[1:-1]] for line in result.out.splitlines() if "|" in line
    ]
    assert [line[:3] for line in cells[2:]] == [
        ["Human", "paper", "86.94"],
        ["Human", "3 pins on 2 rows", "66.67"],
        ["Stop", "paper", "0.00"],
        ["Stop", "no map", "0.00"],
        ["Center", "pittsburgh map", "33.33"],
        ["Center, to the start", "paper", "0.00"],
        ["Center, to the start", "pittsburgh map", "0.00"],
        ["Landmark", "pittsburgh map", "33.33"],
        ["Landmark, to the start", "paper", "1.47"],
        ["Landmark, to the start", "pittsburgh map", "0.00"],
        ["T5", "paper", "0.49 (1.47)"],
        ["T5+Graph", "paper", "0.49 (1.01)"],
        ["Rendezvous", "pittsburgh map", "66.67"],
        [r"\[mine\].tsv", "predictions", "100.00"],
    ]
    assert "Paz-Argaman" in result.out and "flatters" in result.out
    assert "manhattan_dev.json" in result.err


def test_seeds_give_a_mean_and_a_standard_deviation(data):
    rows = read_rows(data)
    seeds = [
        System.from_points("t5", lambda _, at=at: [getattr(row, at) for row in rows])
        for at in ("start", "goal")
    ]
    section = Section(SPLITS[2], len(rows))
    section.add("two seeds", [evaluate_system(rows, seed) for seed in seeds])
    assert "50.00 (70.71)" in next(line for line in as_markdown([section]) if "two seeds" in line)


def test_table_5_and_evaluate_agree_on_a_t5_run(folder, data, built, tmp_path):
    pytest.importorskip("transformers", reason="T5 needs the paper extra")
    for seed in ("seed-0", "seed-1"):
        shutil.copytree(Path(__file__).parent / "data" / "t5-run-v1", tmp_path / "tiny" / seed)
    table = run(
        "paper", "table5", folder, "--model", tmp_path / "tiny", "--no-rendezvous", "--format", "json"
    )
    line = table.json["splits"][0]["rows"][-1]
    assert (line["system"], line["source"]) == ("t5-graph", "tiny, 2 seeds, pittsburgh map")
    arguments = [data, "--map", built, "--model", tmp_path / "tiny" / "seed-0", "--system"]
    summary = summary_of(*arguments, "t5-graph")
    assert (summary["mean_m"], len(summary["model_sha256"])) == (line["mean_m"], 64)
    assert "give --system t5-graph" in refusal("evaluate", *arguments, "t5")


def test_the_shared_maps_are_labelled_by_content_and_not_by_name(shared, built):
    maps = shared / "data" / "maps"
    names = ("manhattan", "pittsburgh", "manhattan_drift", "pittsburgh_sparse")
    assert [known_bias(maps / f"{name}.osm.pbf") for name in names] == ["flatters"] * 2 + ["understates"] * 2
    assert known_bias(built) is None


def test_table_5_refuses_what_it_cannot_use(folder, tmp_path):
    assert "paper download" in refusal("paper", "table5", tmp_path)
    assert "no city 'paris'" in refusal("paper", "table5", folder, "--city", "Paris")
    (tmp_path / "other.csv").write_text("key,lat,lon\n1,48,11\n")
    assert "holds no row" in refusal("paper", "table5", folder, "--predictions", tmp_path / "other.csv")
