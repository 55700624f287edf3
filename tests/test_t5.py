"""T5 and T5+Graph, trained from a tiny random T5 on drawn towns."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from commands import refusal, run
from filelock import FileLock
from towns import draw_town

from rendezvous import ModelError
from rendezvous.evaluation.datasets import read_rows
from rendezvous.geo import Point, distance_m
from rendezvous.maps.cache import open_map

pytest.importorskip("transformers", reason="T5 needs the paper extra")

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import T5Config, T5Model

from rendezvous.paper.t5.predicting import load_system
from rendezvous.paper.t5.settings import Settings
from rendezvous.paper.t5.training import Trainer

DRAWING = """
+-------------------+-------------------+-------------------+
| S                 |         k         |                 c |
|                   |                   |                   |
|                   |                   |                   |
|                   |                   |                   |
|                   |                   |                   |
|                   |         m         |                   |
+-------------------+-------------------+-------------------+
|                   |                   |                   |
|                   |                   |                   |
|                   |                   |                   |
|                   |                   |                   |
|                   |                   |                   |
| b                 |         p         |                 T |
+-------------------+-------------------+-------------------+
"""
PLACES = {
    "c": {"amenity": "cafe"},
    "k": {"shop": "kiosk"},
    "m": {"tourism": "museum"},
    "b": {"amenity": "bank"},
    "p": {"amenity": "pharmacy"},
}
# Text, start, goal. The last two differ only in their start.
ROWS = [
    ("the cafe", "S", "c"),
    ("the bank", "S", "b"),
    ("the museum", "T", "m"),
    ("the pharmacy", "S", "p"),
    ("the nearest one", "S", "b"),
    ("the nearest one", "T", "c"),
]
GRAPH = ["embedding=8", "walks=1", "graph_epochs=1", "projection=4", "clusters=5"]
# A random model needs a higher rate than a pretrained one.
MEMORISING = ["rate=0.02", "epochs=80", "dropout=0"]
SYSTEMS = ("t5", "t5-graph")
SAVED_RUN = Path(__file__).parent / "data" / "t5-run-v1"
each_system = pytest.mark.parametrize("system", SYSTEMS)


class City:
    def __init__(self, folder, origin):
        self.town = draw_town(folder / "town.osm", DRAWING, PLACES, origin=origin)
        self.map, self.data = open_map(self.town.path), folder / "rows.json"
        self.records = [
            {"content": text, "rvs_start_point": self.town.at(start), "rvs_goal_point": self.town.at(goal)}
            for text, start, goal in ROWS
        ]
        self.rows = read_rows(write_rows(self.data, self.records))


def write_rows(path, records):
    path.write_text("\n".join(map(json.dumps, records)))
    return path


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return City(tmp_path_factory.mktemp("home"), (48.0, 11.0))


@pytest.fixture(scope="module")
def abroad(tmp_path_factory):
    return City(tmp_path_factory.mktemp("abroad"), (-33.0, -70.0))


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """The settings for one short epoch of a random T5 that is saved as the pretrained ones are."""
    folder = tmp_path_factory.mktemp("tiny")
    words = ["<pad>", "</s>", "<unk>", *sorted({word for text, _, _ in ROWS for word in text.split()})]
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    torch.manual_seed(0)
    config = T5Config(vocab_size=len(words), d_model=24, d_kv=8, d_ff=32, num_layers=1, num_heads=3)
    model = T5Model(config)
    # As in a pretrained T5, the embeddings are far larger than the other weights.
    model.shared.weight.data *= 10
    model.save_pretrained(folder)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield [f"base={folder}", "seeds=1", "landmarks=1", "epochs=1", "held_out=0", *GRAPH]
    torch.set_num_threads(threads)


def options(changes):
    return [word for change in changes for word in ("--set", change)]


def train_command(city, output, changes, *more):
    return ["paper", "train", city.data, "--map", city.town.path, "-o", output, *options(changes), *more]


def weights(folder):
    return (folder / "weights.safetensors").read_bytes()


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


def test_the_small_preset_learns_and_writes_only_locations(home, tiny, tmp_path):
    run(*train_command(home, tmp_path, [*tiny, "epochs=12", "rate=0.1"], "--preset", "small"))
    losses = json.loads((tmp_path / "seed-0" / "run.json").read_text())["history"]["losses"]
    assert losses[-1] < 0.7 * losses[0]
    system = load_system(tmp_path, home.map)
    (written,) = system.network.write([system.sequences.source(home.rows[0])])
    assert {system.sequences.tokenizer.id_to_token(token)[:3] for token in written} - {"</s"} == {"loc"}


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


@pytest.mark.parametrize(("system", "preset"), [("t5", "small"), ("t5-graph", "paper")])
def test_a_stopped_run_resumes_to_the_same_weights(system, preset, home, tiny, tmp_path):
    changes = [*tiny, "epochs=3", "batch=1", "checkpoint_steps=3", "held_out=0.5", "dropout=0.2", "rate=0.01"]
    steps = []

    def train(folder, stop_at=None):
        def progress(stage, done, _total):
            if stage.startswith("Training"):
                steps.append(done)
                if done == stop_at:
                    raise KeyboardInterrupt

        steps.clear()
        trainer = Trainer(home.rows, home.map, Settings.from_preset(preset, changes), progress)
        return replace(trainer.train(system, 1, tmp_path / folder), cpu_s=0)

    whole = train("whole")
    with pytest.raises(KeyboardInterrupt):
        train("stopped", stop_at=4)
    with pytest.raises(ModelError, match="has not finished"):
        load_system(tmp_path / "stopped", home.map)
    assert train("stopped") == whole
    assert steps[0] > 3
    assert weights(tmp_path / "stopped") == weights(tmp_path / "whole")
    assert (train("stopped"), steps) == (whole, [])


def test_it_stops_early_and_keeps_the_best_epoch(home, tiny, tmp_path):
    def train(folder, epochs):
        changes = [*tiny, "held_out=0.5", "patience=3", f"epochs={epochs}"]
        return Trainer(home.rows, home.map, Settings.from_preset("paper", changes)).train("t5", 0, folder)

    history = train(tmp_path / "long", 1000)
    areas = [metrics["auc"] for metrics in history.held_out]
    assert len(areas) == history.kept_epoch + 3
    assert areas[history.kept_epoch - 1] == min(areas)
    train(tmp_path / "short", history.kept_epoch)
    assert weights(tmp_path / "long") == weights(tmp_path / "short")


def test_the_published_fields_that_give_the_answer_away_change_nothing(home, tiny, tmp_path):
    leak = {"landmarks": {"main": ["Cafe", [48.0, 11.0]]}, "rvs_path": [[48.0, 11.0], [47.999, 11.001]]}
    leaky = write_rows(tmp_path / "leaky.json", [record | leak for record in home.records])
    run(*train_command(home, tmp_path / "plain", tiny))
    run("paper", "train", leaky, *train_command(home, tmp_path / "leaky", tiny)[3:])
    assert weights(tmp_path / "leaky" / "seed-0") == weights(tmp_path / "plain" / "seed-0")


def test_table_8_trains_on_one_town_and_tests_on_the_other(home, abroad, tiny, tmp_path):
    command = [
        *("paper", "table8", "--train", home.data, "--train-map", home.town.path, "-o", tmp_path),
        *("--seed", 3, "--seed", 4, *options(tiny), "--test-map", abroad.town.path, "--test"),
    ]
    assert "outside the map" in refusal(*command, home.data)
    assert "one city" in refusal(*command, home.data, "--test-map", home.town.path)
    assert list(tmp_path.iterdir()) == []

    scores = run(*command, abroad.data, "--format", "json").json["systems"]

    # One step teaches nothing, so every answer counts as its start.
    mean_m = sum(distance_m(row.start, row.goal) for row in abroad.rows) / len(ROWS)
    for system in SYSTEMS:
        assert [(one["undecodable"], one["mean_m"]) for one in scores[system]] == [
            (100, pytest.approx(mean_m))
        ] * 2
        assert weights(tmp_path / system / "seed-3") != weights(tmp_path / system / "seed-4")
    table = run(*command, abroad.data)
    assert table.err == ""
    assert table.out.splitlines()[3].startswith(
        f"| T5+Graph | 0.00 (0.00) | 0.00 (0.00) | {mean_m:.0f} (0) |"
    )
    with pytest.raises(ModelError, match="holds 2 runs"):
        load_system(tmp_path / "t5", home.map)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("epoch=3", "one of base, seeds"),
        ("epochs=2.5", "whole number"),
        ("rate=nan", "rate must be a number"),
        ("fast_start=maybe", "true or false"),
        ("held_out=0.1", "too few goals"),
        ("base=./nowhere/at/all", "cannot load the T5 model"),
    ],
)
def test_bad_settings_are_refused(change, cause, home, tiny, tmp_path):
    assert cause in refusal(*train_command(home, tmp_path, [*tiny, change]))
    assert run(*train_command(home, tmp_path, tiny)).status == 0


def test_rows_that_cannot_teach_are_refused(home, abroad, tiny, tmp_path):
    command = train_command(home, tmp_path / "runs", tiny)[3:]
    assert 'row "1" starts or ends outside the map' in refusal("paper", "train", abroad.data, *command)
    data = write_rows(tmp_path / "rows.json", [home.records[0], home.records[1] | {"rvs_start_point": None}])
    assert 'row "2" needs both a start and a goal' in refusal("paper", "train", data, *command)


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
