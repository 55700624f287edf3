"""Training a small model on the demo map, and the model file."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from rendezvous import InputError, Locator, ModelError
from rendezvous.describe.writer import Writer
from rendezvous.evaluation.datasets import read_rows
from rendezvous.geo import distance_m
from rendezvous.locator import DEMO_MAP
from rendezvous.maps.area import Area
from rendezvous.maps.mapfile import MapFile
from rendezvous.resolve.choice import softmax
from rendezvous.resolve.encoding import encode
from rendezvous.resolve.query import Query
from rendezvous.resolve.scene import Scene
from rendezvous.resolve.scorer import METADATA_KEY, Scorer, batch_of, word_ids
from rendezvous.resolve.shortlist import shortlist

torch = pytest.importorskip("torch", reason="training needs the train extra")

from rendezvous.training.fitting import Schedule  # noqa: E402
from rendezvous.training.network import INPUTS, Shape  # noqa: E402
from rendezvous.training.pipeline import Recipe, train  # noqa: E402

TINY = Shape(word=8, memory=8, phrase=16, link=8, hidden=16)
RECIPE = Recipe(
    seed=3, variants=2, generated=100, members=2, schedule=Schedule(epochs=4, batch=16, shape=TINY)
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    map_file, rng = MapFile(DEMO_MAP), np.random.default_rng(0)
    writer = Writer(map_file, Area.from_map(map_file))
    texts = [writer.write(rng, "survey") for _ in range(100)]
    rows = [{"content": w.text, "rvs_start_point": w.start, "rvs_goal_point": w.goal} for w in texts]
    (folder / "rows.json").write_text("\n".join(map(json.dumps, rows)))
    return folder


def run(folder, name, work, **options):
    rows = read_rows(folder / "rows.json")
    return train(rows, MapFile(DEMO_MAP), [], folder / name, RECIPE, work=folder / work, workers=2, **options)


@pytest.fixture(scope="module")
def trained(folder):
    return run(folder, "model.onnx", "work")


def test_the_exported_model_scores_as_the_trained_one_does(folder, trained):
    scene, scorer = Scene(Area.from_map(MapFile(DEMO_MAP))), Scorer(folder / "model.onnx")
    ids = word_ids(trained.feeder.vocabulary)
    for size, row in enumerate(read_rows(folder / "rows.json")[:10], 90):
        query = Query.from_text(scene, row.text, row.start)
        encoding = encode(query, shortlist(query, size))
        batch = batch_of([[ids.get(word, 1) for word in encoding.words]], [encoding.arrays])
        logits = trained.network(*(torch.from_numpy(batch[name]) for name in INPUTS))[0].detach().numpy()
        assert scorer.score(encoding).probability == pytest.approx(softmax(logits[0])[:-2], abs=1e-4)


@pytest.mark.usefixtures("trained")
def test_a_trained_model_locates_its_rows(folder):
    locator, rows = Locator.from_file(DEMO_MAP, model=folder / "model.onnx"), read_rows(folder / "rows.json")
    answers = [locator.locate(row.text, row.start) for row in rows]
    assert (
        sum(
            a.lat is not None and distance_m((a.lat, a.lon), r.goal) < 100
            for a, r in zip(answers, rows, strict=True)
        )
        > 60
    )


@pytest.mark.usefixtures("trained")
def test_a_stopped_run_resumes_to_the_same_model(folder):
    shutil.copytree(
        folder / "work", folder / "again", ignore=shutil.ignore_patterns("*.pt", "*.steps", "generated-*")
    )

    def stop_after_a_checkpoint(stage, done, total):
        if stage == "Fitting" and any((folder / "again").rglob("*.pt")):
            assert done < total
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(folder, "again.onnx", "again", progress=stop_after_a_checkpoint)
    assert not (folder / "again.onnx").exists()
    run(folder, "again.onnx", "again")
    assert (folder / "again.onnx").read_bytes() == (folder / "model.onnx").read_bytes()


def test_rows_about_another_map_are_refused(folder):
    rows = [
        replace(row, start=None, goal=row.goal._replace(lat=10)) for row in read_rows(folder / "rows.json")
    ]
    with pytest.raises(InputError, match="row 1: the goal is off the map"):
        train(rows, MapFile(DEMO_MAP), [], folder / "none.onnx", RECIPE, work=folder / "none", workers=1)


def test_a_model_from_a_newer_release_is_refused(tmp_path):
    import onnx

    model = onnx.load(Path(__file__).parent / "data" / "model-v1.onnx")
    onnx.helper.set_model_props(model, {METADATA_KEY: json.dumps({"format_version": 99})})
    onnx.save(model, tmp_path / "new.onnx")
    with pytest.raises(ModelError, match="newer release"):
        Locator.from_file(DEMO_MAP, model=tmp_path / "new.onnx")
