import json
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from rendezvous import Locator, ModelError
from rendezvous.locator import DEMO_MAP
from rendezvous.resolve import scorer
from rendezvous.resolve.model_file import ModelFile
from rendezvous.resolve.onnx_graphs import RunnableGraph
from rendezvous.resolve.scorer import SHIPPED_MODEL, Scorer

# Trained for a few seconds, with a very small network.
VERSION_1 = Path(__file__).parent / "data" / "model-v1.rvmodel"
START = 60.1712, 24.9414
TEXTS = [
    "Meet me at the library on Rikhardinkatu.",
    "200 m north of Stockmann",
    "a cafe two blocks west and 3 blocks south of Ateneum",
]


def answers(model):
    locator = Locator.from_file(DEMO_MAP, model=model)
    return [locator.locate(text, START) for text in TEXTS]


def saved(model, folder):
    (folder / "changed.rvmodel").write_bytes(model.to_bytes())
    return folder / "changed.rvmodel"


def test_a_model_of_format_1_still_locates():
    locator = Locator.from_file(DEMO_MAP, model=VERSION_1)
    answer = locator.locate("Meet me at the library on Rikhardinkatu.", start=(60.1712, 24.9414))
    assert answer.street == "Rikhardinkatu"


def test_a_model_of_format_1_scores_as_its_release_did():
    """The inputs and outputs are release 0.1.0's, for its first network and one description."""
    recorded, model = dict(np.load(VERSION_1.with_name("model-v1-scores.npz"))), ModelFile.read(VERSION_1)
    read, score = (RunnableGraph(model.graphs[name], model.members[0]) for name in ("read", "score"))
    settings = read.run({name: recorded[name] for name in ("words", "tokens", "spans", "phrases", "stated")})
    outputs = score.run(settings | {name: recorded[name] for name in ("owners", "pairs", "own")})
    for name in ("logits", "terms", "referent_scores"):
        assert outputs[name] == pytest.approx(recorded[name], abs=2e-3)


def test_a_migrated_model_answers_the_same_once_saved(tmp_path):
    before = VERSION_1.read_bytes()
    path = saved(ModelFile.read(VERSION_1), tmp_path)
    assert json.loads(np.load(path)["about"].tobytes())["format_version"] == 2
    assert answers(path) == answers(VERSION_1)
    assert VERSION_1.read_bytes() == before


def test_a_model_answers_the_same_when_the_code_gains_features(monkeypatch):
    expected, features = answers(SHIPPED_MODEL), scorer.FEATURES

    def widened(array, *columns):
        return np.insert(array, columns, 7, axis=-1)

    class WiderEncoder:
        """Has a new first column in each table of features."""

        def __init__(self, *arguments, narrow=scorer.Encoder):
            self.narrow = narrow(*arguments)
            text = self.narrow.wording
            self.wording = replace(text, tokens=widened(text.tokens, 0), phrases=widened(text.phrases, 0))

        def encode(self, count):
            encoding = self.narrow.encode(count)
            pair, own = len(features["pair_scalars"]), len(features["own_scalars"])
            return replace(
                encoding, pairs=widened(encoding.pairs, 0, pair, pair), own=widened(encoding.own, 0, own, own)
            )

    monkeypatch.setattr(scorer, "Encoder", WiderEncoder)
    monkeypatch.setattr(scorer, "FEATURES", {table: ["new", *names] for table, names in features.items()})
    assert answers(SHIPPED_MODEL) == expected


@pytest.mark.parametrize("table", scorer.FEATURES)
def test_a_column_that_the_code_lacks_is_named(table, tmp_path):
    model = ModelFile.read(VERSION_1)
    features = model.features | {table: [*model.features[table][:-1], "phase_of_the_moon"]}
    with pytest.raises(ModelError, match=f"does not have: 'phase_of_the_moon', of the {table}$"):
        Scorer(saved(replace(model, features=features), tmp_path))


@pytest.mark.parametrize("change", [lambda graph: graph[:999], lambda _: b"", lambda _: b"not a graph"])
def test_a_broken_graph_is_refused_with_nothing_printed(change, tmp_path, capfd):
    model = ModelFile.read(VERSION_1)
    graphs = model.graphs | {"score": change(model.graphs["score"])}
    with pytest.raises(ModelError, match=r"is not a Rendezvous model$"):
        Scorer(saved(replace(model, graphs=graphs), tmp_path))
    assert capfd.readouterr() == ("", "")


def test_a_graph_for_other_inputs_is_refused(tmp_path):
    model = ModelFile.read(VERSION_1)
    with pytest.raises(ModelError, match=r"is not a Rendezvous model$"):
        answers(saved(replace(model, graphs=model.graphs | {"score": model.graphs["read"]}), tmp_path))


@pytest.mark.parametrize("is_external", [False, True])
def test_a_model_cannot_keep_a_tensor_in_another_file(is_external, tmp_path, monkeypatch):
    onnx = pytest.importorskip("onnx", reason="it comes with the train extra")
    model = ModelFile.read(VERSION_1)
    graph, rule = onnx.load_from_string(model.graphs["score"]), model.members[0]["rule"]
    tensor = onnx.numpy_helper.from_array(rule, "rule")
    if is_external:
        (tmp_path / "rule.bin").write_bytes(tensor.raw_data)
        onnx.external_data_helper.set_external_data(tensor, "rule.bin")
        tensor.ClearField("raw_data")
    graph.graph.initializer.append(tensor)
    graph.graph.input.remove(next(value for value in graph.graph.input if value.name == "rule"))
    path = saved(replace(model, graphs=model.graphs | {"score": graph.SerializeToString()}), tmp_path)
    monkeypatch.chdir(tmp_path)
    if is_external:
        with pytest.raises(ModelError, match="is not a Rendezvous model"):
            answers(path)
    else:
        assert answers(path)[0].street == "Rikhardinkatu"


def test_threads_share_a_scorer():
    locator = Locator.from_file(DEMO_MAP)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: locator.locate(text, START), TEXTS * 8)) == answers(None) * 8


def test_a_scorer_can_go_to_another_process():
    assert pickle.loads(pickle.dumps(Scorer(VERSION_1))).sha256 == Scorer(VERSION_1).sha256


def test_opening_a_model_prints_nothing_and_leaves_no_telemetry(tmp_path):
    """With its telemetry on, ONNX Runtime keeps a device id and its events in the user's home."""
    settings = {name: value for name, value in os.environ.items() if name in ("PATH", "PYTHONPATH")}
    code = "from rendezvous.resolve.scorer import Scorer; Scorer()"
    done = subprocess.run(
        [sys.executable, "-c", code], env=settings | {"HOME": tmp_path}, capture_output=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "content", [b"", b"not a model", VERSION_1.read_bytes()[:5000]], ids=["empty", "text", "cut"]
)
def test_a_broken_model_is_named(content, tmp_path):
    (tmp_path / "broken.rvmodel").write_bytes(content)
    with pytest.raises(ModelError, match=r"broken\.rvmodel is truncated or is not a Rendezvous model"):
        Locator.from_file(DEMO_MAP, model=tmp_path / "broken.rvmodel")


@pytest.mark.parametrize(
    ("about", "arrays", "cause"),
    [
        ({"format_version": 99}, {}, "newer release"),
        ({"features": {}}, {}, "not a Rendezvous model"),
        ({"members": 9}, {}, "not a Rendezvous model"),
        ({"vocabulary": list(map(str, range(9999)))}, {}, "not a Rendezvous model"),
        ({}, {"0/second.weight": np.zeros((3, 5), np.float32)}, "not a Rendezvous model"),
        ({}, {"0/rule": np.float32("nan")}, "not a Rendezvous model"),
    ],
)
def test_a_model_that_does_not_fit_this_release_is_refused(about, arrays, cause, tmp_path):
    stored = dict(np.load(VERSION_1))
    about = json.dumps(json.loads(stored["about"].tobytes()) | about)
    np.savez(tmp_path / "other.npz", **stored | arrays | {"about": np.frombuffer(about.encode(), np.uint8)})
    with pytest.raises(ModelError, match=cause):
        Locator.from_file(DEMO_MAP, model=tmp_path / "other.npz")


def test_a_model_with_damaged_bytes_is_refused_or_whole(tmp_path):
    whole, random = ModelFile.read(VERSION_1).to_bytes(), np.random.default_rng(0)
    # The headers of the zip and of its first array, and the zip's directory.
    for position in [*range(160), *range(-200, 0, 5)]:
        damaged = bytearray(whole)
        damaged[position] ^= random.integers(1, 256)
        (tmp_path / "damaged.rvmodel").write_bytes(damaged)
        with suppress(ModelError):
            assert ModelFile.read(tmp_path / "damaged.rvmodel").to_bytes() == whole


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(ModelError, match="No such file"):
        Locator.from_file(DEMO_MAP, model=tmp_path / "missing.rvmodel")
