"""Training T5 and T5+Graph: presets, resuming, stopping early, Table 8 and refusals."""

import json
from dataclasses import replace

import pytest
from commands import refusal, run
from json_lines import write_lines
from tiny_t5 import ROWS, SYSTEMS, abroad, home, options, tiny, train_command, weights

from rendezvous import ModelError
from rendezvous.geo import distance_m

pytest.importorskip("transformers", reason="T5 needs the paper extra")

from rendezvous.research.paper.t5.predicting import load_system
from rendezvous.research.paper.t5.settings import Settings
from rendezvous.research.paper.t5.training import Trainer

# Fixtures, which pytest finds by name.
__all__ = ["abroad", "home", "tiny"]


def test_the_small_preset_learns_and_writes_only_locations(home, tiny, tmp_path):
    run(*train_command(home, tmp_path, [*tiny, "epochs=12", "rate=0.1"], "--preset", "small"))
    losses = json.loads((tmp_path / "seed-0" / "run.json").read_text())["history"]["losses"]
    assert losses[-1] < 0.7 * losses[0]
    system = load_system(tmp_path, home.map)
    (written,) = system.network.write([system.sequences.source(home.rows[0])])
    assert {system.sequences.tokenizer.id_to_token(token)[:3] for token in written} - {"</s"} == {"loc"}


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
    leaky = write_lines(tmp_path / "leaky.json", [record | leak for record in home.records])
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
    data = write_lines(tmp_path / "rows.json", [home.records[0], home.records[1] | {"rvs_start_point": None}])
    assert 'row "2" needs both a start and a goal' in refusal("paper", "train", data, *command)
