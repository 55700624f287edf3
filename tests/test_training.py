"""Training a small model on the demo map, and the model file."""

import json
import multiprocessing
import shutil
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import cKDTree

from rendezvous import InputError
from rendezvous.evaluation.datasets import read_rows
from rendezvous.index.area_index import AreaIndex
from rendezvous.locator import DEMO_MAP
from rendezvous.maps.area import MapArea
from rendezvous.maps.mapfile import MapFile
from rendezvous.resolve.choice import softmax
from rendezvous.resolve.encoding import FEATURES
from rendezvous.resolve.model_file import UNKNOWN, ModelFile, word_ids
from rendezvous.resolve.query import Query
from rendezvous.resolve.scorer import SHIPPED_MODEL, Scorer
from rendezvous.resolve.shortlist import SIZE, shortlist
from rendezvous.text.language import load_language
from rendezvous.training.recipe import Recipe, Schedule, Shape
from rendezvous.training.synth.generator import TextGenerator

torch = pytest.importorskip("torch", reason="training needs the train extra")

from rendezvous.training.collator import Collator  # noqa: E402
from rendezvous.training.corpus import CALIBRATION_PART, ShardSpec, encode_shard, held_out_cases, shard_specs  # noqa: E402
from rendezvous.training.exporting import export_graphs  # noqa: E402
from rendezvous.training.fitting import fit, judge  # noqa: E402
from rendezvous.training.pipeline import Corpus, set_up_worker, train  # noqa: E402
from rendezvous.training.shards import Case, Shard, read_held_out, write_shard  # noqa: E402
from rendezvous.training.warm_start import shape_of, starting_weights  # noqa: E402

VERSION_1 = Path(__file__).parent / "data" / "model-v1.rvmodel"
TINY = Shape(word=8, memory=8, phrase=16, link=8, hidden=16)
RECIPE = Recipe(
    calibration_texts=40,
    seed=3,
    variants=2,
    generated=100,
    members=2,
    schedule=Schedule(epochs=4, batch=16, shape=TINY),
)
# At this rate the weights stay nearly as they began.
WARM = Recipe(
    seed=4, variants=1, generated=0, members=2, calibration_texts=0, schedule=Schedule(epochs=0.5, rate=1e-6)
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


def run(folder, name, work, recipe=RECIPE, workers=2, **options):
    rows = read_rows(folder / "rows.json")
    return train(
        rows, MapFile(DEMO_MAP), [], folder / name, recipe, work=folder / work, workers=workers, **options
    )


@pytest.fixture(scope="module")
def trained(folder):
    run(folder, "model.rvmodel", "work")
    return ModelFile.read(folder / "model.rvmodel")


@pytest.fixture(scope="module")
def index():
    return AreaIndex(MapArea.from_map(MapFile(DEMO_MAP)), load_language())


@pytest.fixture(scope="module")
def cases(folder, index):
    """Statements are left out, since the network never reads one."""
    rows = read_rows(folder / "rows.json")
    measured = ["a cafe 200 m north of you", "a cafe two blocks west and 3 blocks south of Ateneum"]
    cases = [Case(text, rows[0].start, None) for text in measured] + [
        Case(row.text, row.start if n % 3 else None, row.goal) for n, row in enumerate(rows[:30])
    ]
    return [case for case in cases if not Query.from_text(index, case.text, case.start).reading.statement]


def scores_of(path, index, cases):
    scorer, queries = Scorer(path), [Query.from_text(index, case.text, case.start) for case in cases]
    return [scorer.score(query, shortlist(query)) for query in queries]


def logits_of(model, member, examples):
    collator = Collator(model.vocabulary)
    network = collator.network(shape_of(model, Shape()))
    network.load_state_dict(starting_weights(model, member, model.vocabulary))
    return [judge(network, collator, [example])[0][0] for example in examples]


@pytest.mark.parametrize("name", ["trained", "shipped", "format 1"])
def test_onnx_runtime_scores_a_text_as_pytorch_does(name, folder, index, cases, tmp_path, request):
    if name == "trained":
        request.getfixturevalue("trained")
    path = {"trained": folder / "model.rvmodel", "shipped": SHIPPED_MODEL, "format 1": VERSION_1}[name]
    write_shard(tmp_path / "shard", index, cases)
    examples = Shard(tmp_path / "shard").examples
    model = ModelFile.read(path)
    by_member = np.array([logits_of(model, member, examples) for member in range(len(model.members))])
    is_settled = []
    for logits, scores in zip(by_member.swapaxes(0, 1), scores_of(path, index, cases), strict=True):
        count = len(scores.at)
        is_settled.append(count < 0.6 * SIZE)
        # The first network alone scores the favourites.
        joint = logits[0] if is_settled[-1] else logits.mean(0)
        expected = softmax(np.append(joint[:count], joint[-2:]))
        # A shard holds its features in half precision.
        assert [*scores.probability, scores.nowhere] == pytest.approx(
            np.delete(expected, -2), rel=0.05, abs=1e-6
        )
    assert set(is_settled) == {True, False}


def test_the_graphs_of_one_shape_run_the_weights_of_another(index, cases, trained, folder, tmp_path):
    graphs = export_graphs(Shape(word=5, memory=TINY.memory, phrase=7, link=3, hidden=11, pooled=2))
    (tmp_path / "other.rvmodel").write_bytes(replace(trained, graphs=graphs).to_bytes())
    one, other = (
        scores_of(path, index, cases)[0] for path in (folder / "model.rvmodel", tmp_path / "other.rvmodel")
    )
    assert one.probability == pytest.approx(other.probability)


def test_training_puts_more_probability_on_the_goals_of_new_texts(folder, index, trained):
    """Than the same network does with no learning, which already follows the shortlist's rule."""
    torch.manual_seed(0)
    weights = {name: t.numpy() for name, t in Collator(trained.vocabulary).network(TINY).state_dict().items()}
    (folder / "untrained.rvmodel").write_bytes(replace(trained, members=[weights]).to_bytes())
    map_file, rng = MapFile(DEMO_MAP), np.random.default_rng(1)
    writer = TextGenerator(map_file, MapArea.from_map(map_file))
    texts = [writer.write(rng, "survey") for _ in range(60)]

    def probability_on_goals(name):
        pairs = zip(scores_of(folder / name, index, texts), texts, strict=True)
        return np.mean(
            [s.probability[abs(s.at - index.area.plane.position(w.goal)) < 25].sum() for s, w in pairs]
        )

    assert probability_on_goals("model.rvmodel") > probability_on_goals("untrained.rvmodel") + 0.3


def test_a_warm_start_begins_where_its_model_is(folder, index, cases):
    earlier = ModelFile.read(VERSION_1)
    run(folder, "warm.rvmodel", "warm", WARM, workers=1, earlier=earlier)
    warm = ModelFile.read(folder / "warm.rvmodel")
    assert warm.notes["from_sha256"] == Scorer(VERSION_1).sha256
    assert set(warm.vocabulary) > set(earlier.vocabulary)
    before, after = (scores_of(path, index, cases) for path in (VERSION_1, folder / "warm.rvmodel"))
    for one, other in zip(before, after, strict=True):
        assert other.probability == pytest.approx(one.probability, abs=1e-3)


def test_a_warm_start_follows_its_own_model_and_holds_out_what_that_did(folder, trained):
    """It shares its folder with the run above, whose checkpoints it must not take up."""
    run(folder, "on.rvmodel", "warm", WARM, workers=1, earlier=trained)
    (first,), (second,) = ((folder / work).glob("*/rows-intact-0-0") for work in ("work", "warm"))
    assert read_held_out(second) == read_held_out(first)
    for before, after in zip(trained.members, ModelFile.read(folder / "on.rvmodel").members, strict=True):
        assert 0 < np.abs(after["second.weight"] - before["second.weight"]).max() < 1e-5


def test_a_warm_start_gives_new_columns_zero_and_drops_lost_ones(trained):
    renamed = {"tokens": 3, "phrases": 11, "pair_scalars": 4, "own_scalars": 2, "pair_vectors": 2}
    features = {table: list(names) for table, names in FEATURES.items()}
    for table, column in renamed.items():
        features[table][column] = "lost"
    weights = starting_weights(replace(trained, features=features), 0, ["a new word", trained.vocabulary[5]])
    expected = {name: array.copy() for name, array in trained.members[0].items()}
    headings = len(FEATURES["pair_vectors"]) - 3 + len(FEATURES["own_vectors"])
    for name, columns in {
        "reader.lstm.weight_ih_l0": TINY.word + 3,
        "reader.lstm.weight_ih_l0_reverse": TINY.word + 3,
        "reader.phrase.weight": 4 * TINY.memory + 11,
        "reader.whole.weight": 2 * TINY.memory + 11,
        "fixed.weight": 4,
        "own_first.weight": 2,
        "agreed.weight": [2, 2 + headings, 2 + 2 * headings],
    }.items():
        expected[name][:, columns] = 0
    rows = [0, UNKNOWN, UNKNOWN, word_ids(trained.vocabulary)[trained.vocabulary[5]]]
    expected["reader.embedding.weight"] = expected["reader.embedding.weight"][rows]
    np.testing.assert_equal({name: array.numpy() for name, array in weights.items()}, expected)


def test_calibration_texts_are_not_encoded_and_are_seen_on_maps_with_few_addresses(index, tmp_path):
    recipe = Recipe(generated=0, calibration_texts=CALIBRATION_PART + 10)
    whole, thinned = shard_specs([], DEMO_MAP, [], recipe, 0)
    encode_shard(thinned, tmp_path)
    assert list(tmp_path.iterdir()) == []
    (intact, all_kinds), (few, numbered) = (held_out_cases(spec, tmp_path) for spec in (whole, thinned))
    assert (len(all_kinds), len(numbered)) == (CALIBRATION_PART, 10)
    assert intact.area.addresses == index.area.addresses
    assert set(few.area.addresses) < set(index.area.addresses)
    assert 0 < len(few.area.addresses) < 0.7 * len(index.area.addresses)


def test_held_out_cases_come_back_with_the_damaged_map_of_their_shard(cases, tmp_path):
    spec = ShardSpec("s", DEMO_MAP, "drift", (5,), [cases[2], replace(cases[3], is_held_out=True)])
    encode_shard(spec, tmp_path)
    index, (case,) = held_out_cases(spec, tmp_path)
    assert case == spec.cases[1]
    write_shard(tmp_path / "again", index, [case])
    np.testing.assert_equal(
        Shard(tmp_path / "again").examples[0].arrays(), Shard(tmp_path / "s").examples[1].arrays()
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
    corpus = Corpus.from_shards(sorted((folder / "work").glob("*/rows-*-0-0")))
    arguments = (
        corpus.training,
        corpus.held_out[:2],
        Collator(trained.vocabulary),
        Schedule(epochs=0.01, shape=TINY),
    )
    points = [(0, step / 100) for step in range(60)] + [(5, 0)]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), set_up_worker) as pool:
        pool.submit(fit, *arguments, seed=0, checkpoint=tmp_path / "0.pt", report=int).result()
        assert pool.submit(cKDTree, points).result().n == 61


def test_an_example_that_is_not_finite_does_not_ruin_the_weights(folder, trained, tmp_path):
    corpus = Corpus.from_shards(sorted((folder / "work").glob("*/rows-*-0-0")))
    examples = [replace(corpus.training[0], tolerance_m=np.nan), *corpus.training[1:4]]
    schedule = Schedule(epochs=1, batch=1, shape=TINY)
    fit(
        examples,
        corpus.held_out[:2],
        Collator(trained.vocabulary),
        schedule,
        seed=0,
        checkpoint=tmp_path / "0.pt",
        report=int,
    )
    assert all(array.isfinite().all() for array in torch.load(tmp_path / "0.pt")["network"].values())


def test_a_coordinate_across_the_world_gives_finite_features(tmp_path):
    case = Case("the cafe north of 33.8688 S, 151.2093 W", None, None)
    write_shard(tmp_path / "shard", AreaIndex(MapArea.from_map(MapFile(DEMO_MAP)), load_language()), [case])
    (example,) = Shard(tmp_path / "shard").examples
    assert np.isfinite(example.arrays()["pairs"]).all()
    assert np.abs(example.arrays()["pairs"]).max() == np.finfo(np.float16).max


def test_rows_about_another_map_are_refused(folder):
    rows = [
        replace(row, start=None, goal=row.goal._replace(lat=10)) for row in read_rows(folder / "rows.json")
    ]
    with pytest.raises(InputError, match="row 1: the goal is off the map"):
        train(rows, MapFile(DEMO_MAP), [], folder / "none.rvmodel", RECIPE, work=folder / "none", workers=1)
