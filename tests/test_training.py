"""Training a small model on the demo map, and the model file."""

import json
import multiprocessing
import shutil
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import cKDTree

from rendezvous import InputError, Locator
from rendezvous.evaluation.datasets import read_rows
from rendezvous.geo import distance_m
from rendezvous.index.area_index import AreaIndex
from rendezvous.locator import DEMO_MAP
from rendezvous.maps.area import MapArea
from rendezvous.maps.mapfile import MapFile
from rendezvous.resolve.choice import softmax
from rendezvous.resolve.query import Query
from rendezvous.resolve.scorer import Scorer
from rendezvous.resolve.shortlist import shortlist
from rendezvous.training.recipe import Recipe, Schedule, Shape
from rendezvous.training.synth.generator import TextGenerator

torch = pytest.importorskip("torch", reason="training needs the train extra")

from rendezvous.training.calibrating import joint_logits  # noqa: E402
from rendezvous.training.fitting import fit, judge  # noqa: E402
from rendezvous.training.pipeline import Corpus, set_up_worker, train  # noqa: E402
from rendezvous.training.shards import Case, Shard, write_shard  # noqa: E402

TINY = Shape(word=8, memory=8, phrase=16, link=8, hidden=16)
RECIPE = Recipe(
    seed=3, variants=2, generated=100, members=2, schedule=Schedule(epochs=4, batch=16, shape=TINY)
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    map_file, rng = MapFile(DEMO_MAP), np.random.default_rng(0)
    writer = TextGenerator(map_file, MapArea.from_map(map_file))
    texts = [writer.write(rng, "survey") for _ in range(100)]
    rows = [{"content": w.text, "rvs_start_point": w.start, "rvs_goal_point": w.goal} for w in texts]
    (folder / "rows.json").write_text("\n".join(map(json.dumps, rows)))
    return folder


def run(folder, name, work, **options):
    rows = read_rows(folder / "rows.json")
    return train(rows, MapFile(DEMO_MAP), [], folder / name, RECIPE, work=folder / work, workers=2, **options)


@pytest.fixture(scope="module")
def trained(folder):
    return run(folder, "model.rvmodel", "work")


def test_the_compiled_network_scores_as_the_trained_one_does(folder, trained):
    scene, scorer = AreaIndex(MapArea.from_map(MapFile(DEMO_MAP))), Scorer(folder / "model.rvmodel")
    rows = read_rows(folder / "rows.json")
    measured = ["200 m north of Stockmann", "a cafe two blocks west and 3 blocks south of Ateneum"]
    cases = [Case(text, rows[0].start, None) for text in measured]
    cases += [Case(row.text, row.start if n % 3 else None, None) for n, row in enumerate(rows[:20])]
    write_shard(folder / "shard", scene, "intact", cases)
    is_settled = []
    for case, example in zip(cases, Shard(folder / "shard").examples, strict=True):
        query = Query.from_text(scene, case.text, case.start)
        candidates = shortlist(query)
        scores = scorer.score(query, candidates)
        by_member = [judge(network, trained.collator, [example])[0] for network in trained.networks]
        expected = softmax(joint_logits([example], by_member)[0])
        # A shard holds its features in half precision.
        unscored = [0] * (len(candidates) - len(scores.at))
        assert [*scores.probability, *unscored, scores.nowhere] == pytest.approx(
            np.delete(expected, -2), rel=0.02, abs=1e-9
        )
        is_settled.append(bool(unscored))
    assert set(is_settled) == {True, False}


@pytest.mark.usefixtures("trained")
def test_a_trained_model_locates_its_rows(folder):
    locator, rows = (
        Locator.from_file(DEMO_MAP, model=folder / "model.rvmodel"),
        read_rows(folder / "rows.json"),
    )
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
        run(folder, "again.rvmodel", "again", progress=stop_after_a_checkpoint)
    assert not (folder / "again.rvmodel").exists()
    run(folder, "again.rvmodel", "again")
    assert (folder / "again.rvmodel").read_bytes() == (folder / "model.rvmodel").read_bytes()


def test_a_worker_that_has_fitted_can_still_build_a_tree_of_points_on_an_axis(folder, trained, tmp_path):
    corpus = Corpus.from_shards(sorted((folder / "work").glob("*/rows-*")))
    arguments = corpus.training, corpus.held_out[:2], trained.collator, Schedule(epochs=0.01, shape=TINY)
    points = [(0, step / 100) for step in range(60)] + [(5, 0)]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), set_up_worker) as pool:
        pool.submit(fit, *arguments, seed=0, checkpoint=tmp_path / "0.pt", report=int).result()
        assert pool.submit(cKDTree, points).result().n == 61


def test_an_example_that_is_not_finite_does_not_ruin_the_weights(folder, trained, tmp_path):
    corpus = Corpus.from_shards(sorted((folder / "work").glob("*/rows-*")))
    examples = [replace(corpus.training[0], tolerance_m=np.nan), *corpus.training[1:4]]
    schedule = Schedule(epochs=1, batch=1, shape=TINY)
    fit(
        examples,
        corpus.held_out[:2],
        trained.collator,
        schedule,
        seed=0,
        checkpoint=tmp_path / "0.pt",
        report=int,
    )
    assert all(array.isfinite().all() for array in torch.load(tmp_path / "0.pt")["network"].values())


def test_a_coordinate_across_the_world_gives_finite_features(tmp_path):
    case = Case("the cafe near 33.8688 S, 151.2093 W", None, None)
    write_shard(tmp_path / "shard", AreaIndex(MapArea.from_map(MapFile(DEMO_MAP))), "intact", [case])
    (example,) = Shard(tmp_path / "shard").examples
    assert np.isfinite(example.arrays()["pairs"]).all()
    assert np.abs(example.arrays()["pairs"]).max() == np.finfo(np.float16).max


def test_rows_about_another_map_are_refused(folder):
    rows = [
        replace(row, start=None, goal=row.goal._replace(lat=10)) for row in read_rows(folder / "rows.json")
    ]
    with pytest.raises(InputError, match="row 1: the goal is off the map"):
        train(rows, MapFile(DEMO_MAP), [], folder / "none.rvmodel", RECIPE, work=folder / "none", workers=1)
