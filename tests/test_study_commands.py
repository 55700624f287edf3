"""`rendezvous study`: links, refusals, and a study's file as it moves between folders, maps and releases."""

import shutil
from pathlib import Path

from commands import refusal, run
from fastapi.testclient import TestClient
from studies import (
    DRAWING,
    PLACES,
    Person,
    Site,
    done,
    lines_of,
    original,
    query,
    scenarios_of,
    status,
    study,
    token_in,
    town,
)
from towns import draw_town

from rendezvous import Locator
from rendezvous.locator import DEMO_MAP
from rendezvous.research.study.routes.app import create_app
from rendezvous.research.study.storage.studyfile import StudyFile

# Fixtures, which pytest finds by name.
__all__ = ["original", "study", "town"]


VERSION_1 = Path(__file__).parent / "data" / "studyton-v1.study"


def test_a_moved_study_finds_its_map_or_asks_for_it(study, tmp_path):
    def add_one(path, *options):
        return run("study", "add-scenarios", path, "--count", 1, *options)

    (tmp_path / "elsewhere").mkdir()
    moved = study.rename(tmp_path / "elsewhere" / "renamed.study")
    assert "town.rvmap, is missing" in add_one(moved).err
    assert add_one(moved, "--map", tmp_path / "town.rvmap").status == 0
    assert add_one(moved).status == 0
    (tmp_path / "town.rvmap").rename(moved.with_name("town.rvmap"))
    assert add_one(moved).status == 0
    assert status(moved)["scenarios_left"] == 8


def test_another_map_is_refused_until_the_study_changes_over(study, tmp_path):
    newer = draw_town(tmp_path / "newer.osm", DRAWING, PLACES | {"s": {"shop": "bakery"}}).path
    assert "study use-map" in refusal("study", "serve", study, "--port", 0, "--map", newer)
    assert "8 of the study's 8 scenarios are off" in refusal("study", "use-map", study, DEMO_MAP)
    done("study", "use-map", study, newer)
    done("study", "add-scenarios", study)
    assert "bakery" in {shown["goal"]["type"] for _, shown in scenarios_of(study)}


def test_bad_input_is_refused_and_harms_no_file(study, tmp_path):
    map_path, rows, before = study.with_suffix(".rvmap"), tmp_path / "rows.jsonl", study.read_bytes()
    (tmp_path / "cut.study").write_bytes(before[: len(before) // 2])
    (tmp_path / "notes.study").write_text("Some notes. " * 20)
    for arguments, cause in [
        (["create", study, "--map", map_path], "never overwritten"),
        (["create", tmp_path / "no" / "a.study", "--map", map_path], "no folder"),
        (["create", tmp_path / "a.study", "--map", map_path, "--bbox", "1,1,2,2"], "off the map"),
        (["status", tmp_path / "a.study"], "no such file"),
        (["status", map_path], "not a Rendezvous study"),
        (["status", tmp_path / "notes.study"], "not a Rendezvous study"),
        (["status", tmp_path / "cut.study"], "damaged"),
        (["invite", study, "--url", "study.example.org"], "not an address"),
        (["relink", study, "P-NONE"], "nobody"),
        (["relink", study, "organiser"], "study secret"),
        (["revoke", study, "organiser"], "study secret"),
        (["add-examples", study], "either"),
        (["export", study, "-o", study], "of their own"),
        (["export", study, "-o", rows, "--pins", rows], "of their own"),
        (["export", study, "-o", rows, "--pins", map_path], "ends in .jsonl"),
    ]:
        assert cause in refusal("study", *arguments)
    assert study.read_bytes() == before
    assert not rows.exists()


def test_a_failed_export_replaces_neither_file(study, tmp_path):
    kept, new, folder = tmp_path / "kept.jsonl", tmp_path / "new.jsonl", tmp_path / "folder.jsonl"
    kept.write_text("Yesterday's")
    folder.mkdir()
    before = sorted(tmp_path.iterdir())
    for bad in (folder, tmp_path / "no" / "such.jsonl"):
        for rows, pins in [(kept, bad), (new, bad), (bad, kept), (bad, new)]:
            assert f"cannot write {bad}" in refusal("study", "export", study, "-o", rows, "--pins", pins)
    assert (sorted(tmp_path.iterdir()), kept.read_text()) == (before, "Yesterday's")


def test_links_are_long_and_distinct_and_use_the_public_address(study):
    lines = done(
        "study", "invite", study, "--count", 20, "--url", "https://example.org/study"
    ).out.splitlines()
    pseudonyms, links = zip(*map(str.split, lines), strict=True)
    assert len(set(pseudonyms)) == len(set(links)) == 20
    assert all(link.startswith("https://example.org/study/#") and len(token_in(link)) >= 48 for link in links)
    assert done("study", "status", study).out.count("practising") == 20


def test_a_study_from_a_newer_release_is_refused(study):
    query(study, "PRAGMA user_version = 3")
    assert "newer release" in refusal("study", "invite", study)


def test_a_study_of_version_1_opens_whole_and_goes_on(original, tmp_path):
    path = Path(shutil.copy(VERSION_1, tmp_path))
    summary = status(path)
    assert summary["descriptions"] == {
        "review": 1,
        "following": 1,
        "validated": 2,
        "missed": 1,
        "discarded": 1,
        "spare": 0,
    }
    assert (summary["examples"], summary["scenarios_left"], summary["agreement"]["pins"]) == (5, 4, 4)
    assert [each["stage"] for each in summary["participants"]] == ["qualified", "follower", "follower"]
    done("study", "export", path, "-o", tmp_path / "rows.jsonl", "--pins", tmp_path / "pins.jsonl")
    assert lines_of(tmp_path / "rows.jsonl") == [
        {
            "content": "Meet me at the cafe, number 1 of mine.",
            "rvs_goal_point": [47.9997302, 11.0004032],
            "key": 4,
            "region": "Studyton",
            "rvs_start_point": [47.998651, 11.0044352],
        },
        {
            "content": "Meet me at the bench, number 2 of mine.",
            "rvs_goal_point": [47.9997302, 11.0070561],
            "key": 5,
            "region": "Studyton",
            "rvs_start_point": [47.9991906, 11.0016128],
        },
    ]
    assert lines_of(tmp_path / "pins.jsonl") == [
        {"key": 4, "pin": [47.9997302, 11.0004032]},
        {"key": 5, "pin": [47.9997302, 11.0063841]},
        {"key": 5, "pin": [47.9997302, 11.0067873]},
    ]

    assert path.read_bytes() == VERSION_1.read_bytes()

    map_path = original.with_suffix(".rvmap")
    done("study", "use-map", path, map_path)
    assert (query(path, "PRAGMA user_version"), status(path)) == ([(2,)], summary)
    with StudyFile(path) as study, TestClient(create_app(study, Locator.from_file(map_path))) as client:
        site = Site(client, path, "the secret")
        flagged = site.description()
        assert (flagged["reasons"], flagged["follows"][0]["comment"]) == (["flagged"], "Which bench?")
        writer = Person(site, "", "the writer's token")
        assert writer.visit()["verdicts"][0]["feedback"] == "Too vague."
        assert writer.write()["landmarks"][0].keys() >= {"type", "group", "tags", "zone", "lat", "lon"}
        assert site.latest()["reasons"][0] == "after_failure"
