"""Files of predictions: their formats, and how their lines are matched to rows."""

from dataclasses import replace

import pytest
from benchmark_town import METRICS, authors_text, built, data, folder, summary_of, town
from commands import refusal, run
from json_lines import write_lines

from rendezvous.evaluation.datasets import Row, read_rows
from rendezvous.evaluation.predictions import read_predictions

# Fixtures, which pytest finds by name.
__all__ = ["built", "data", "folder", "town"]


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
