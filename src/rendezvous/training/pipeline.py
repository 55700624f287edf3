"""Training from end to end: encode the corpus, fit the networks, calibrate. Every stage resumes."""

from __future__ import annotations

import hashlib
import multiprocessing
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Executor, Future, as_completed, wait
from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path

import numpy as np
import torch

from rendezvous import _kernels
from rendezvous.errors import InputError
from rendezvous.evaluation.datasets import Row
from rendezvous.files import atomic_write
from rendezvous.index.windows import is_city
from rendezvous.locator import check_text, start_on
from rendezvous.maps.mapfile import MapFile
from rendezvous.processes import ProcessPool
from rendezvous.progress import Progress
from rendezvous.resolve.choice import RIGHT_M
from rendezvous.resolve.scorer import model_bytes
from rendezvous.training.calibrating import calibrate, joint_logits, outcomes, weights_of
from rendezvous.training.collator import Collator, vocabulary_of
from rendezvous.training.corpus import encode_lot, lots
from rendezvous.training.fitting import fit, judge, step_count
from rendezvous.training.network import Network
from rendezvous.training.recipe import Recipe
from rendezvous.training.shards import Example, Shard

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


@dataclass(frozen=True)
class Trained:
    networks: list[Network]
    collator: Collator
    held_out_accuracy: dict[tuple[str, str], float]
    """The per cent of held-out examples within 100 m, by their source and the state of their map."""


def train(
    rows: Sequence[Row],
    rows_map: MapFile,
    generating_maps: Sequence[MapFile],
    target: Path,
    recipe: Recipe,
    *,
    work: Path,
    workers: int,
    progress: Progress = lambda *_: None,
) -> Trained:
    """Write the model file `target`. Finished work stays in `work`, for a like run to take up."""
    with ProcessPool(workers, set_up_worker) as pool:
        try:
            shards = encode_corpus(rows, rows_map, generating_maps, recipe, work, pool, progress)
            corpus = Corpus.from_shards(shards)
            run = shards[0].parent / _digest(recipe, *_sources("training"))
            run.mkdir(exist_ok=True)
            members = range(recipe.members)
            futures = [pool.submit(_fit_member, shards, recipe, member, run) for member in members]
            _watch(futures, run, recipe.members * step_count(corpus.training, recipe.schedule), progress)
        except BaseException:
            for child in multiprocessing.active_children():
                child.terminate()
            raise
    progress("Calibrating", 0, None)
    return _finish(corpus, recipe, run, target)


def _finish(corpus: Corpus, recipe: Recipe, run: Path, target: Path) -> Trained:
    """Calibrate the fitted members, and write them."""
    collator, held_out = Collator(vocabulary_of(corpus.training)), corpus.held_out
    networks = [collator.network(recipe.schedule.shape) for _ in range(recipe.members)]
    for member, network in enumerate(networks):
        # The kernels hold weights as bfloat16, and it is their answers that must be calibrated.
        best = torch.load(run / f"{member}.pt")["best"]
        network.load_state_dict({name: array.bfloat16() for name, array in best.items()})
    logits = joint_logits(held_out, [judge(network, collator, held_out)[0] for network in networks])
    found, errors_m = outcomes(held_out, logits)
    calibration = calibrate(found, errors_m, weights_of(held_out))
    weights = [{name: array.numpy() for name, array in network.state_dict().items()} for network in networks]
    with atomic_write(target) as draft:
        draft.write_bytes(
            model_bytes(weights, collator.vocabulary, calibration, recipe=asdict(recipe), credits=CREDITS)
        )

    rights = defaultdict(list)
    for example, error_m in zip(held_out, errors_m, strict=True):
        if example.has_goal:
            rights[example.source, example.shard.state].append(error_m <= RIGHT_M)
    return Trained(networks, collator, {key: 100 * float(np.mean(rights[key])) for key in sorted(rights)})


def encode_corpus(
    rows: Sequence[Row],
    rows_map: MapFile,
    generating_maps: Sequence[MapFile],
    recipe: Recipe,
    work: Path,
    pool: Executor,
    progress: Progress,
) -> list[Path]:
    """The corpus's shards. Their folder is named for all that they depend on, the feature code included."""
    maps = [rows_map, *generating_maps]
    _check(rows, maps)
    code = _sources(
        "maps", "languages", "text", "index", "link", "resolve", "relations", "describe", "training/synth"
    )
    code += _sources("training/corpus.py", "training/map_noise.py", "training/shards.py")
    code.append(Path(_kernels.__file__).read_bytes())
    folder = work / _digest(
        rows, [map_file.sha256 for map_file in maps], recipe.seed, recipe.generated, *code
    )
    folder.mkdir(parents=True, exist_ok=True)
    paths = [map_file.path for map_file in generating_maps]
    wanted = list(
        lots(
            rows, rows_map.path, paths, variants=recipe.variants, generated=recipe.generated, seed=recipe.seed
        )
    )
    progress("Encoding", 0, len(wanted))
    for done, future in enumerate(as_completed([pool.submit(encode_lot, lot, folder) for lot in wanted]), 1):
        future.result()
        progress("Encoding", done, len(wanted))
    return [folder / lot.name for lot in wanted]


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


def _fit_member(shards: Sequence[Path], recipe: Recipe, member: int, run: Path) -> None:
    corpus = Corpus.from_shards(shards)

    def report(done: int) -> None:
        with (run / f"{member}.steps").open("ab") as tally:
            tally.truncate(done)

    collator, seed = Collator(vocabulary_of(corpus.training)), 1000 * recipe.seed + member
    fit(
        corpus.training,
        corpus.held_out,
        collator,
        recipe.schedule,
        seed=seed,
        checkpoint=run / f"{member}.pt",
        report=report,
    )


def _watch(futures: Sequence[Future[None]], run: Path, steps: int, progress: Progress) -> None:
    """Report until the members finish. Each keeps a file as long as the steps that it has done."""
    waiting = set(futures)
    while waiting:
        finished, waiting = wait(waiting, timeout=1)
        for future in finished:
            future.result()
        progress("Fitting", sum(tally.stat().st_size for tally in run.glob("*.steps")), steps)
