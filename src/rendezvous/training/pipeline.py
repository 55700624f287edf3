"""Training from end to end: encode the corpus, fit the networks, calibrate. Every stage resumes."""

from __future__ import annotations

import hashlib
import multiprocessing
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, as_completed, wait
from dataclasses import asdict, dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch

from rendezvous import _kernels
from rendezvous.errors import InputError
from rendezvous.evaluation.datasets import Row
from rendezvous.files import atomic_write
from rendezvous.geo import Array
from rendezvous.index.windows import is_city
from rendezvous.locator import check_text, start_on
from rendezvous.maps.mapfile import MapFile
from rendezvous.processes import ProcessPool
from rendezvous.progress import Progress
from rendezvous.resolve.choice import RIGHT_M
from rendezvous.resolve.encoding import FEATURES
from rendezvous.resolve.model_file import ModelFile
from rendezvous.training.calibrating import NEUTRAL, Trial, calibrate, trials_of
from rendezvous.training.collator import Collator, vocabulary_of
from rendezvous.training.corpus import ShardSpec, encode_shard, shard_specs
from rendezvous.training.exporting import export_graphs
from rendezvous.training.fitting import fit, step_count
from rendezvous.training.recipe import Recipe
from rendezvous.training.shards import Example, Shard
from rendezvous.training.warm_start import shape_of, starting_weights

T = TypeVar("T")

# What the fitted weights depend on, beside the shards. A change to the calibration does not fit them again.
FITTING = [f"training/{name}.py" for name in ("collator", "fitting", "network", "pipeline", "warm_start")]
CREDITS = (
    "The shipped weights are trained on the RVS data set (Paz-Argaman et al., Apache 2.0), which crowd "
    "workers wrote and validated, and on maps © OpenStreetMap contributors (ODbL 1.0)."
)


@dataclass(frozen=True)
class Corpus:
    training: list[Example]
    held_out: list[Example]

    @classmethod
    def from_shards(cls, folders: Sequence[Path]) -> Corpus:
        examples = [example for folder in folders for example in Shard(folder).examples]
        corpus = cls([e for e in examples if not e.is_held_out], [e for e in examples if e.is_held_out])
        if not corpus.training or not corpus.held_out:
            raise InputError(
                "too few descriptions to train on and hold some out: add rows or generated texts"
            )
        return corpus


def train(
    rows: Sequence[Row],
    rows_map: MapFile,
    generating_maps: Sequence[MapFile],
    target: Path,
    recipe: Recipe,
    *,
    work: Path,
    workers: int,
    earlier: ModelFile | None = None,
    progress: Progress = lambda *_: None,
) -> dict[tuple[str, str], float]:
    """Write the model file `target`. Finished work stays in `work`, for a like run to take up.

    Training begins from the weights of `earlier`, if given, whose sizes replace the recipe's. The result is
    the per cent of held-out examples within 100 m, by their source and the state of their map.
    """
    if earlier:
        shape = shape_of(earlier, recipe.schedule.shape)
        recipe = replace(recipe, schedule=replace(recipe.schedule, shape=shape))
    split_seed = _split_seed(earlier) if earlier else recipe.seed
    notes = {
        "recipe": asdict(recipe),
        "split_seed": split_seed,
        "from_sha256": earlier and earlier.sha256,
        "credits": CREDITS,
    }
    with ProcessPool(workers, set_up_worker) as pool:
        try:
            folder, specs = encode_corpus(
                rows, rows_map, generating_maps, recipe, split_seed, work, pool, progress
            )
            shards = [folder / spec.name for spec in specs if not spec.is_for_calibration]
            corpus = Corpus.from_shards(shards)
            vocabulary = vocabulary_of(corpus.training, earlier.vocabulary if earlier else ())
            run = folder / _digest(
                replace(recipe, calibration_texts=0), notes["from_sha256"], *_sources(*FITTING)
            )
            run.mkdir(exist_ok=True)
            futures = [
                pool.submit(_fit_member, shards, vocabulary, recipe, member, run, earlier)
                for member in range(recipe.members)
            ]
            graphs = export_graphs(recipe.schedule.shape)
            _watch(futures, run, recipe.members * step_count(corpus.training, recipe.schedule), progress)
            model = ModelFile(
                [f.result() for f in futures], graphs, vocabulary, FEATURES, asdict(NEUTRAL), notes
            )
            uncalibrated = run / "uncalibrated.rvmodel"
            uncalibrated.write_bytes(model.to_bytes())
            by_spec = _each(pool, "Calibrating", progress, trials_of, specs, folder, uncalibrated)
        except BaseException:
            for child in multiprocessing.active_children():
                child.terminate()
            raise
    trials = [trial for some in by_spec for trial in some]
    with atomic_write(target) as draft:
        draft.write_bytes(replace(model, calibration=asdict(calibrate(trials))).to_bytes())
    return _accuracy(trials)


def _split_seed(model: ModelFile) -> int:
    """A warm start holds out the rows that its model did: one that was trained on would flatter it."""
    return int(model.notes.get("split_seed", model.notes.get("recipe", {}).get("seed", 0)))


def _accuracy(trials: Sequence[Trial]) -> dict[tuple[str, str], float]:
    rights = defaultdict(list)
    for trial in trials:
        if trial.case.goal:
            rights[trial.source, trial.state].append(trial.error_m <= RIGHT_M)
    return {key: 100 * float(np.mean(rights[key])) for key in sorted(rights)}


def encode_corpus(
    rows: Sequence[Row],
    rows_map: MapFile,
    generating_maps: Sequence[MapFile],
    recipe: Recipe,
    split_seed: int,
    work: Path,
    pool: Executor,
    progress: Progress,
) -> tuple[Path, list[ShardSpec]]:
    """The shards' folder, named for all that they depend on (the feature code too), and their specs."""
    maps = [rows_map, *generating_maps]
    _check(rows, maps)
    code = _sources(
        "maps", "languages", "text", "index", "link", "resolve", "relations", "describe", "training/synth"
    )
    code += _sources("training/corpus.py", "training/map_noise.py", "training/shards.py")
    code.append(Path(_kernels.__file__).read_bytes())
    folder = work / _digest(
        rows, [map_file.sha256 for map_file in maps], recipe.seed, split_seed, recipe.generated, *code
    )
    folder.mkdir(parents=True, exist_ok=True)
    paths = [map_file.path for map_file in generating_maps]
    specs = list(shard_specs(rows, rows_map.path, paths, recipe, split_seed))
    _each(pool, "Encoding", progress, encode_shard, specs, folder)
    return folder, specs


def _each(
    pool: Executor,
    stage: str,
    progress: Progress,
    job: Callable[..., T],
    specs: Sequence[ShardSpec],
    *rest: Any,
) -> list[T]:
    progress(stage, 0, len(specs))
    futures = [pool.submit(job, spec, *rest) for spec in specs]
    for done, future in enumerate(as_completed(futures), 1):
        future.result()
        progress(stage, done, len(specs))
    return [future.result() for future in futures]


def _check(rows: Sequence[Row], maps: Sequence[MapFile]) -> None:
    for map_file in maps:
        if not is_city(map_file):
            raise InputError(
                f"{map_file.path} is larger than a city: build a part of it, with --bbox, to train on"
            )
    for row in rows:
        try:
            check_text(row.text)
            if row.start:
                start_on(maps[0], row.start)
            if row.goal and not maps[0].covers(row.goal):
                raise InputError("the goal is off the map")
        except InputError as error:
            raise InputError(f"row {row.key}: {error}") from error


def _sources(*parts: str) -> list[bytes]:
    roots = [Path(str(files("rendezvous"))) / part for part in parts]
    paths = [path for root in roots for path in (root, *sorted(root.rglob("*")))]
    return [path.read_bytes() for path in paths if path.suffix in (".py", ".toml", ".txt")]


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def set_up_worker() -> None:
    # One thread each: members in parallel are quicker, and give the same weights on any number of cores.
    torch.set_num_threads(1)


def _fit_member(
    shards: Sequence[Path],
    vocabulary: Sequence[str],
    recipe: Recipe,
    member: int,
    run: Path,
    earlier: ModelFile | None,
) -> dict[str, Array]:
    corpus = Corpus.from_shards(shards)

    def report(done: int) -> None:
        with (run / f"{member}.steps").open("ab") as tally:
            tally.truncate(done)

    network = fit(
        corpus.training,
        corpus.held_out,
        Collator(vocabulary),
        recipe.schedule,
        seed=1000 * recipe.seed + member,
        checkpoint=run / f"{member}.pt",
        report=report,
        start=starting_weights(earlier, member, vocabulary) if earlier else None,
    )
    return {name: array.numpy() for name, array in network.state_dict().items()}


def _watch(futures: Sequence[Future[T]], run: Path, steps: int, progress: Progress) -> None:
    """Report until the members finish. Each keeps a file as long as the steps that it has done."""
    waiting = set(futures)
    while waiting:
        finished, waiting = wait(waiting, timeout=1)
        for future in finished:
            future.result()
        progress("Fitting", sum(tally.stat().st_size for tally in run.glob("*.steps")), steps)
