"""Finished runs of T5 and T5+Graph: what they read and write, and their files."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from commands import refusal, run
from filelock import FileLock
from tiny_t5 import DRAWING, PLACES, ROWS, SYSTEMS, abroad, home, tiny, train_command, weights
from towns import draw_town

from rendezvous import ModelError
from rendezvous.geo import Point, distance_m
from rendezvous.maps.cache import open_map

pytest.importorskip("transformers", reason="T5 needs the paper extra")

from rendezvous.research.paper.t5.predicting import load_system

# Fixtures, which pytest finds by name.
__all__ = ["abroad", "home", "tiny"]

# A random model needs a higher rate than a pretrained one. At 0.02, a processor's rounding decides the run.
MEMORISING = ["rate=0.005", "epochs=200", "dropout=0"]
SAVED_RUN = Path(__file__).parent / "data" / "t5-run-v1"
each_system = pytest.mark.parametrize("system", SYSTEMS)


@pytest.fixture(scope="module")
def memorised(home, tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for system in SYSTEMS:
        done = run(*train_command(home, folder / system, tiny + MEMORISING, "--system", system))
        assert done.status == 0, done.err
    return folder


@each_system
def test_it_memorises_a_handful_of_rows(system, home, memorised):
    scores = run(
        *("evaluate", home.data, "--map", home.town.path, "--format", "json"),
        *("--system", system, "--model", memorised / system),
    )
    assert (scores.json["count"], scores.json["accuracy_100m"]) == (len(ROWS), 100)


@each_system
def test_it_reads_text_start_and_graph_and_writes_start_landmark_and_goal(system, home, memorised):
    loaded = load_system(memorised / system, home.map)
    sequences, row = loaded.sequences, home.rows[0]

    def spelt(ids):
        return [sequences.tokenizer.id_to_token(token) for token in ids]

    def located(letter):
        x, y = sequences.grid.position(home.town.at(letter))
        return [f"locX{x}", f"locY{y}"]

    read = spelt(sequences.source(row))
    assert read[:4] == ["the", "cafe", *located("S")]
    graph = ["graph0", "graph1"] if system == "t5-graph" else []
    assert [token.partition("_")[0] for token in read[4:]] == [*graph, "</s>"]
    (written,) = loaded.network.write([sequences.source(row)])
    assert spelt(written) == [*located("S"), *located("k"), *located("c"), "</s>"]
    assert "locX3" not in spelt(sequences.source(replace(row, text="locX3")))


def test_output_that_names_no_cell_is_no_answer(home, memorised):
    sequences = load_system(memorised / "t5", home.map).sequences
    x, y, end = sequences.target([home.town.at("c")])
    assert distance_m(sequences.goal([3, x, y, end, y, x]), home.town.at("c")) < 100
    for written in ([end], [y, end], [x, y], [y, x, end], [x, x, end], [x, y, 3, end], [x + 99, y, end]):
        assert sequences.goal(written) is None


def test_a_row_needs_a_start_on_the_map_and_may_have_any_text(home, memorised):
    system, row = load_system(memorised / "t5-graph", home.map), home.rows[0]
    odd = [replace(row, text=text) for text in ("", "\ud800 ☕", "the cafe " * 5000)]
    lost = [replace(row, start=None), replace(row, start=Point(0, 0))]
    points = system.predict([*lost, row, *odd])
    assert (points[:2], len(points)) == ([None, None], 6)
    assert distance_m(points[2], row.goal) < 100
    assert system.predict([]) == []


def test_in_another_city_it_uses_that_citys_grid_and_graph(abroad, memorised):
    sequences = load_system(memorised / "t5-graph", abroad.map).sequences
    for row in abroad.rows:
        assert len(sequences.codes.at(row.goal)) == 2
        assert distance_m(sequences.goal(sequences.target([row.goal])), row.goal) < 130


def test_a_larger_map_of_its_own_city_does_not_shift_what_it_learned(home, memorised, tmp_path):
    wider = DRAWING.replace("-+\n", "-+" + "-" * 40 + "+\n")
    other = open_map(draw_town(tmp_path / "wider.osm", wider, PLACES).path)
    assert distance_m(other.info.bounds.centre, home.map.info.bounds.centre) > 200
    points = [load_system(memorised / "t5-graph", one).predict(home.rows) for one in (home.map, other)]
    assert points[0] == points[1]


def test_nothing_in_the_folder_is_overwritten(home, tiny, memorised, tmp_path):
    before = weights(memorised / "t5" / "seed-0")
    assert "differs in its epochs, rate, dropout" in refusal(*train_command(home, memorised / "t5", tiny))
    assert weights(memorised / "t5" / "seed-0") == before
    (tmp_path / "seed-0").mkdir()
    with FileLock(tmp_path / "seed-0" / "training.lock"):
        assert "another command is training" in refusal(*train_command(home, tmp_path, tiny))
    (tmp_path / "seed-0" / "config.json").write_text("mine")
    assert "holds other files" in refusal(*train_command(home, tmp_path, tiny))


def test_a_run_of_format_1_still_answers(home):
    points = load_system(SAVED_RUN, home.map).predict(home.rows)
    assert max(distance_m(point, row.goal) for point, row in zip(points, home.rows, strict=True)) < 100


def test_a_damaged_or_newer_run_is_refused(home, tmp_path):
    for file in SAVED_RUN.iterdir():
        folder = shutil.copytree(SAVED_RUN, tmp_path / file.name)
        (folder / file.name).write_bytes(file.read_bytes()[:100])
        with pytest.raises(ModelError, match="is damaged"):
            load_system(folder, home.map)
    (folder / "run.json").write_text('{"format_version": 2}')
    with pytest.raises(ModelError, match="newer release"):
        load_system(folder, home.map)
    with pytest.raises(ModelError, match="is not a folder that"):
        load_system(tmp_path, home.map)
