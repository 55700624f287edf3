"""`rendezvous describe`: one point, or rows to train and evaluate on."""

import json

import pytest
from commands import refusal, run
from describing import locator, town
from towns import draw_town

from rendezvous.evaluation.datasets import read_rows
from rendezvous.geo import distance_m
from rendezvous.locator import DEMO_MAP

# Fixtures, which pytest finds by name.
__all__ = ["locator", "town"]


def test_a_map_with_no_names_has_no_description_and_no_rows(tmp_path):
    town = draw_town(tmp_path / "nameless.osm", "+----------+", rows=[{}])
    described = run("describe", "--at", "48,11", "--map", town.path, "--format", "json")
    assert (described.status, described.json["status"], described.json["text"]) == (0, "not_found", "")
    (tmp_path / "rows.jsonl").write_text("kept")
    assert "too few" in refusal("describe", "--rows", 3, "--map", town.path, "-o", tmp_path / "rows.jsonl")
    assert (tmp_path / "rows.jsonl").read_text() == "kept"


class TestCommand:
    def test_it_prints_the_text_or_all_the_fields(self, locator, town):
        expected = locator.describe(town.at("b"), town.at("s"))
        arguments = (
            "describe",
            "--map",
            town.path,
            "--at",
            "{},{}".format(*town.at("b")),
            "--start",
            "{},{}".format(*town.at("s")),
        )
        assert run(*arguments) == (0, f"{expected.text}\n", "")
        assert run(*arguments, "--format", "json").json == expected.to_dict()

    @pytest.mark.parametrize(
        ("arguments", "cause"),
        [
            ([], "--at"),
            (["48,11"], "--at LAT,LON"),
            (["--at", "the bench"], "not a point"),
            (["--at", "-33.87,151.21"], "off the map"),
            (["--at", "48,11", "--rows", 2], "leave out --at"),
            (["--at", "48,11", "-o", "text.jsonl"], "--output is for --rows"),
            (["--rows", 0], "--rows"),
            (["--rows", 2, "-o", "rows.csv"], ".jsonl"),
            (["--rows", 2, "-o", "no/such/folder/rows.jsonl"], "cannot write"),
        ],
    )
    def test_bad_input_is_one_line(self, town, arguments, cause):
        assert cause in refusal("describe", "--map", town.path, *arguments)

    def test_a_seed_gives_the_same_rows_however_many_are_asked_for(self, town):
        def write(count, seed):
            return run("describe", "--map", town.path, "--rows", count, "--seed", seed).out.splitlines()

        assert write(3, 1) == write(6, 1)[:3] != write(3, 2)

    def test_rows_are_varied_and_read_by_evaluate(self, tmp_path):
        path = tmp_path / "rows.jsonl"
        assert run("describe", "--map", DEMO_MAP, "--rows", 30, "-o", path).status == 0
        lines, rows = path.read_text("utf-8").splitlines(), read_rows(path)
        assert list(json.loads(lines[0])) == ["content", "rvs_start_point", "rvs_goal_point", "key", "region"]
        assert len({row.text for row in rows}) == len({row.key for row in rows}) == 30
        assert len({row.text[:12] for row in rows}) > 12
        assert all(100 < distance_m(row.start, row.goal) < 2300 for row in rows)
        scores = run("evaluate", path, "--map", DEMO_MAP, "--format", "json").json
        assert scores["count"] == 30
        assert scores["accuracy_100m"] > 70
