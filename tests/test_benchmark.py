"""Table 5: every system at hand beside the paper's figures."""

import shutil
from pathlib import Path

import pytest
from benchmark_town import METRICS, authors_text, built, data, folder, summary_of, town
from commands import refusal, run

from rendezvous.evaluation.datasets import read_rows
from rendezvous.evaluation.run import evaluate_system
from rendezvous.evaluation.systems import System
from rendezvous.research.benchmark.splits import SPLITS, known_bias
from rendezvous.research.benchmark.table5 import Section, as_markdown

# Fixtures, which pytest finds by name.
__all__ = ["built", "data", "folder", "town"]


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
