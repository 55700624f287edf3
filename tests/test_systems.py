"""Scoring one system with `rendezvous evaluate`, and comparing two."""

import pytest
from benchmark_town import authors_text, data, folder, summary_of, town
from commands import refusal, run
from json_lines import write_lines

from rendezvous.evaluation.datasets import read_rows
from rendezvous.evaluation.run import evaluate_system
from rendezvous.evaluation.systems import System

# Fixtures, which pytest finds by name.
__all__ = ["data", "folder", "town"]


def test_each_pin_counts_and_a_row_with_none_does_not(folder, data):
    summary = summary_of(data, "--pins", folder / "rvs" / "follower_pins.json")
    assert (summary["system"], summary["count"], round(summary["accuracy_100m"])) == ("human", 3, 67)
    assert summary["mean_m"] == pytest.approx(50, abs=0.5)


def test_a_system_never_sees_the_goal(data):
    cheat = System.from_points("cheat", lambda rows: [row.goal for row in rows])
    assert evaluate_system(read_rows(data), cheat).summary["accuracy_100m"] == 0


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
