import hashlib
import json
import math
import subprocess
import sys

import pytest
from commands import refusal, run
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from towns import draw_town

from rendezvous import Locator
from rendezvous.evaluation.datasets import Row, read_rows
from rendezvous.evaluation.metrics import calibration, paper_metrics, share
from rendezvous.evaluation.run import evaluate_rows
from rendezvous.geo import distance_m
from rendezvous.locator import DEMO_MAP
from rendezvous.maps.build import build_map

# s to c is 450 m, c to x is 60 m, and c to y is 180 m.
DRAWING = """
    +-----------+-----------+-----------+
    |  s                 y  |    x   c  |
    |           |           |           |
    +-----------+-----------+-----------+
"""


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    places = {"c": {"amenity": "cafe", "name": "Cafe Quokka"}}
    return draw_town(tmp_path_factory.mktemp("town") / "town.osm.pbf", DRAWING, places)


@pytest.fixture(scope="module")
def built(town):
    path = town.path.with_name("renamed.rvmap")
    build_map(town.path, path)
    return path


@pytest.fixture
def data(tmp_path):
    def write(*rows):
        path = tmp_path / "data.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    return write


def summary_of(path, map_path, *options):
    return run("evaluate", path, "--map", map_path, "--format", "json", *options).json


def test_the_six_metrics():
    metrics = paper_metrics([1000, 100, 0, 250])
    area = math.log(1e-5) / 2 + math.log(100) + math.log(250) + math.log(1000) / 2
    assert [metrics[name] for name in ("accuracy_100m", "accuracy_250m")] == [50, 75]
    assert [metrics[name] for name in ("mean_m", "median_m", "max_m")] == [337.5, 175, 1000]
    assert metrics["auc"] == pytest.approx(area / (3 * math.log(20_039_000)))
    assert paper_metrics([5])["auc"] is None


@given(st.lists(st.booleans(), min_size=1, max_size=200))
def test_the_interval_is_wilsons(hits):
    low, high = binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    assert share("rate", hits)["rate_interval"] == pytest.approx([100 * low, 100 * high], abs=1e-4)


def test_calibration_error_weighs_each_bins_gap_by_its_answers():
    result = calibration([0.25, 0.9, 0.95, 1.0], [True, True, False, True])
    assert result["calibration_error"] == pytest.approx((0.75 + 3 * (0.95 - 2 / 3)) / 4)
    assert [(part["low"], part["count"]) for part in result["calibration_bins"]] == [(0.2, 1), (0.9, 3)]


def test_stop_gives_the_papers_figures(shared, built):
    summary = summary_of(shared / "data" / "rvs" / "manhattan_dev.json", built, "--system", "stop")
    assert [round(summary[name], 2) for name in ("accuracy_100m", "accuracy_250m", "auc")] == [0, 1.54, 0.41]
    # The paper drops the fraction of a metre.
    assert [int(summary[name]) for name in ("mean_m", "median_m", "max_m")] == [1084, 1124, 1929]
    assert summary["count"] == 1103


def test_every_row_counts_and_one_with_no_answer_is_scored_at_its_start(town, built):
    start, centre = town.at("s"), Locator.from_file(built).map.info.bounds.centre
    rows = [
        Row("exact", "Cafe Quokka", start, town.at("c")),
        Row("near", "Cafe Quokka", start, town.at("y")),
        Row("no answer", "see you soon", start, town.at("c")),
        Row("refused", "", start, town.at("c")),
        Row("no start", "see you soon", None, town.at("c")),
    ]
    result = evaluate_rows(rows, Locator.from_file(built))
    expected = [0, 180, 450, 450, distance_m(centre, town.at("c"))]
    assert [outcome.error_m for outcome in result.outcomes] == pytest.approx(expected, abs=1)
    assert result.summary["statuses"] == {"located": 2, "not_found": 2, "error": 1}
    assert (result.summary["located_share"], result.summary["located_precision"]) == (40, 50)
    assert result.summary["radius_coverage"] == 50
    assert result.summary["calibration_error"] == pytest.approx(result.outcomes[0].answer.confidence - 0.5)


def test_the_command_names_the_map_and_model_by_their_hashes(town, built, data):
    path = data({"text": "Cafe Quokka", "start": town.at("s"), "goal": town.at("c")})
    summary = summary_of(path, built)
    assert (summary["count"], summary["accuracy_100m"]) == (1, 100)
    assert summary["map_sha256"] == hashlib.sha256(built.read_bytes()).hexdigest()
    assert len(summary["model_sha256"]) == 64
    assert "100.00% (95% interval 20.7 to 100.0)" in run("evaluate", path, "--map", built).out


def test_no_start_hides_the_start(town, built, data):
    row = {"text": "Cafe Quokka", "start": town.at("s"), "goal": town.at("c")}
    path = data(row, row | {"start": [10, 10]})
    assert summary_of(path, built)["accuracy_100m"] == 50
    assert "row 2" in run("evaluate", path, "--map", built).err
    assert summary_of(path, built, "--no-start")["accuracy_100m"] == 100


def test_cases_are_scored_by_kind_on_their_own_map(town, built, data):
    case = {"kind": "name", "map": "town", "text": "Cafe Quokka", "start": None, "goal": town.at("x")}
    nowhere = case | {"kind": "nowhere", "goal": None, "within_m": None}
    path = data(
        case | {"within_m": 70},
        case | {"within_m": 50, "map": "Renamed.rvmap"},
        case | {"within_m": 9000, "text": "see you soon"},
        case | {"within_m": 70, "map": "town_drift"},
        nowhere,
        nowhere | {"text": "see you soon"},
    )
    summary = summary_of(path, built)
    assert (summary["count"], summary["left_out"], summary["without_goal"]) == (5, 1, 2)
    assert {kind: round(part["accuracy"]) for kind, part in summary["kinds"].items()} == {
        "name": 33,
        "nowhere": 50,
    }
    assert summary["case_accuracy"] == 40
    assert "nowhere (2)" in run("evaluate", path, "--map", built).out


def test_answers_are_saved_though_nobody_reads_the_scores(data, tmp_path):
    rows = data({"content": "a cafe", "rvs_start_point": [48, 11], "rvs_goal_point": [48.01, 11]})
    command = [sys.executable, "-m", "rendezvous", "evaluate", rows, "--system=stop", "--save=out.csv"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert "a cafe" in (tmp_path / "out.csv").read_text("utf-8-sig")


def test_a_report_with_no_map_says_that_it_needs_one(data, tmp_path):
    assert "--report draws" in refusal("evaluate", data(), "--system=stop", "--report", tmp_path / "r.html")


def test_the_report_shows_a_miss(town, built, data, tmp_path):
    row = {"text": "Cafe Quokka, at noon", "start": town.at("s"), "goal": town.at("y")}
    path = data(row, row | {"goal": None})
    assert run("evaluate", path, "--map", built, "--report", tmp_path / "report.html").status == 0
    assert "180 m off" in (tmp_path / "report.html").read_text()
    assert ".html" in refusal("evaluate", path, "--map", built, "--report", path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "rvs.json",
            '{"content": "the café", "rvs_start_point": [1.5, -2.5], "rvs_goal_point": [3.5, 4], '
            '"landmarks": {"end_point": [1, NaN]}, "rvs_path": "x", "rvs_sample_number": 3}\n\n',
        ),
        ("pasted.jsonl", '{"Text": "the café", "start": "1.5 N, 2.5 W", "goal": "geo:3.5,4"}'),
        ("plain.csv", "text,start_lat,start_lon,goal_lat,goal_lon\nthe café,1.5°N,2.5°W,3.5E+00,4\n"),
        (
            "saved.csv",
            "\ufeffCalls\r\n\r\nDescription;Start Lat;Start Lng;Goal Latitude;Goal Longitude\r\n"
            "the café;1,5;-2,5;3,5;4\r\n;;;;\r\n",
        ),
    ],
)
def test_rows_are_the_same_however_they_are_saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert read_rows(tmp_path / name) == [Row("1", "the café", (1.5, -2.5), (3.5, 4))]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", [], "no rows"),
        ('{"goal": [48, 11]}', [], "no column of descriptions"),
        ('{"key": 1, "text": "", "goal": null}', [], "neither a description nor a goal"),
        ('{"text": "cafe"}', [], "no column of goals"),
        ('{"text": "cafe", "goal": [48, 11]}\n{"text": "ca', [], "line 2 is not JSON"),
        ('{"text": "cafe", "goal": [148, 11]}', [], "line 1: the goal: latitude 148"),
        ('{"text": "cafe", "goal_lat": "48,11", "goal_lon": null}', [], "line 1: the goal"),
        ('{"text": "cafe", "goal": [48, 11], "within_m": "far"}', [], "within_m"),
        ('{"text": "cafe", "goal": [48, 11], "map": "rome"}', [], "the rows name rome"),
        ('{"text": "cafe", "goal": [48, 11], "start": [10, 10]}', [], "every row was refused"),
        ('{"text": "cafe", "goal": [48, 11]}', ["--system", "oracle"], "choose from rendezvous, stop"),
        ('{"text": "cafe", "goal": [48, 11]}', ["--system", "stop", "--no-start"], "without one"),
    ],
)
def test_bad_data_is_refused_in_one_line(built, tmp_path, content, options, cause):
    (tmp_path / "data.jsonl").write_text(content)
    assert cause in refusal("evaluate", tmp_path / "data.jsonl", "--map", built, *options)


def test_a_report_with_no_folder_is_refused_before_any_row_is_scored(tmp_path):
    data, report = tmp_path / "a.jsonl", tmp_path / "absent" / "report.html"
    data.write_text('{"text": "a cafe", "start": [60.17, 24.94], "goal": [60.171, 24.94]}')
    assert "no folder" in refusal("evaluate", data, "--map", DEMO_MAP, "--system=stop", "--report", report)
