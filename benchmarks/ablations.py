"""Train short runs with one part left out of each, and print how each does on the development sets.

Usage: python benchmarks/ablations.py ../shared [--work FOLDER] [--only NAME ...]
Features are encoded once, and finished runs are kept in the work folder.
"""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rendezvous.evaluation.datasets import read_rows
from rendezvous.geo import as_positions
from rendezvous.locator import DEMO_MAP
from rendezvous.maps.cache import open_map
from rendezvous.resolve.choice import choose, softmax, spot_bonus
from rendezvous.resolve.encoding import FEATURES
from rendezvous.training.collator import Collator, vocabulary_of
from rendezvous.training.corpus import ShardSpec, encode_shard
from rendezvous.training.fitting import fit, judge
from rendezvous.training.pipeline import Corpus, encode_corpus, set_up_worker
from rendezvous.training.recipe import Recipe, Schedule
from rendezvous.training.shards import Case, Shard

# The shipped model's corpus, so that its features are shared, and a fraction of its steps.
RECIPE = Recipe(schedule=Schedule(epochs=0.4))
# Each column's descriptions, maps, and whether the start is given.
COLUMNS = {
    "Manhattan": ("data/rvs/manhattan_dev.json", ["manhattan"], True),
    "Pittsburgh": ("data/rvs/pittsburgh.json", ["pittsburgh"], True),
    "Drift": ("data/rvs/manhattan_dev.json", ["manhattan_drift"], True),
    "Sparse": ("data/rvs/pittsburgh.json", ["pittsburgh_sparse"], True),
    "No start": ("data/rvs/manhattan_dev.json", ["manhattan"], False),
    "Everyday": ("cases/everyday.jsonl", ["manhattan_drift", "monaco"], True),
}


@dataclass(frozen=True)
class Ablation:
    shards: tuple[str, ...] = ()
    """Shards with one of these in their name are left out. The run keeps its number of steps."""
    stated: tuple[int, ...] = ()
    features: tuple[str, ...] = ()
    """Features with one of these in their name are zero."""
    seed: int = 0


ABLATIONS = {
    "Everything": Ablation(),
    "Everything, another seed": Ablation(seed=1),
    "No generated text": Ablation(shards=("generated",)),
    "No damaged maps": Ablation(shards=("drift", "sparse")),
    "No stated directions or distances": Ablation(stated=(0, 1, 2, 3)),
    "No streets, blocks or corners": Ablation(
        features=("street", "block", "corner", "side", "abreast", "front")
    ),
}


class BlindCollator(Collator):
    def __init__(self, vocabulary, ablation):
        super().__init__(vocabulary)
        self.ablation = ablation

    def batch(self, examples, rng=None):
        batch = super().batch(examples, rng)
        batch["stated"][..., list(self.ablation.stated)] = 0
        for array, kind in (("pairs", "pair"), ("own", "own")):
            names = FEATURES[f"{kind}_scalars"] + [name for name in FEATURES[f"{kind}_vectors"] for _ in "xy"]
            hidden = [
                i for i, name in enumerate(names) if any(part in name for part in self.ablation.features)
            ]
            batch[array][..., hidden] = 0
        return batch


def error_m(example, logits):
    at = as_positions(example.arrays()["from_goal"])
    (choice,) = choose(at, softmax(logits)[:-2], 1, spot_bonus(example.words))
    return abs(at[choice.candidate])


def table_row(name, tests, logits_of):
    cells = []
    for folders, count in tests.values():
        examples = [example for folder in folders for example in Shard(folder).examples]
        errors_m = np.array(list(map(error_m, examples, logits_of(examples))))
        cells.append(100 * np.sum(errors_m <= [example.tolerance_m for example in examples]) / count)
    return " | ".join([f"| {name}", *(f"{cell:.1f}" for cell in cells)]) + " |"


def rule_logits(examples):
    """The shortlist's own scores, with no learning."""
    planes = np.array([example.arrays()["own"] for example in examples], float).transpose(2, 0, 1)
    own = dict(zip(FEATURES["own_scalars"], planes, strict=False))
    scores = 6 * np.arctanh(np.clip(own["rule_score"], -0.99, 0))
    is_listed = own["is_place"] + own["is_intersection"] + own["is_spot"] > 0
    return np.pad(np.where(is_listed, 2 * scores, -1e4), ((0, 0), (0, 2)), constant_values=-1e3)


def run(name, shards, tests):
    ablation, corpus = ABLATIONS[name], Corpus.from_shards(shards)
    kept = Corpus.from_shards(
        [shard for shard in shards if not any(part in shard.name for part in ablation.shards)]
    )
    schedule = Schedule(epochs=RECIPE.schedule.epochs * len(corpus.training) / len(kept.training))
    collator = BlindCollator(vocabulary_of(kept.training), ablation)
    checkpoint = shards[0].parent / f"{name}.pt"
    network = fit(
        kept.training,
        kept.held_out[::4],
        collator,
        schedule,
        seed=ablation.seed,
        checkpoint=checkpoint,
        report=int,
    )
    return table_row(name, tests, lambda examples: judge(network, collator, examples)[0])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--work", type=Path, default=Path("runs"))
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--only", nargs="+", choices=ABLATIONS, default=list(ABLATIONS))
    options = parser.parse_args()

    def city(name):
        return open_map(options.shared / "data" / "maps" / f"{name}.osm.pbf")

    rows = read_rows(options.shared / "data/rvs/manhattan_train.json")
    with ProcessPoolExecutor(options.workers, multiprocessing.get_context("spawn"), set_up_worker) as pool:
        others = [city("monaco"), open_map(DEMO_MAP)]
        folder, specs = encode_corpus(
            rows, city("manhattan"), others, RECIPE, RECIPE.seed, options.work, pool, lambda *_: None
        )
        shards, tests, jobs = [folder / spec.name for spec in specs if not spec.is_for_calibration], {}, []
        for column, (data, maps, has_start) in COLUMNS.items():
            rows = [row for row in read_rows(options.shared / data) if row.goal]
            for name in maps:
                own = [row for row in rows if (row.map or name).split(".")[0] == name]
                cases = [Case(r.text, r.start if has_start else None, r.goal, r.within_m or 100) for r in own]
                jobs.append(
                    pool.submit(
                        encode_shard,
                        ShardSpec(f"{column} {name}", city(name).path, "intact", (0,), cases),
                        folder,
                    )
                )
            tests[column] = [folder / f"{column} {name}" for name in maps], len(rows)
        for job in jobs:
            job.result()
        print("| | " + " | ".join(COLUMNS) + " |\n|---" + "|--:" * len(COLUMNS) + "|", flush=True)
        print(table_row("The shortlist's rule alone", tests, rule_logits), flush=True)
        for job in [pool.submit(run, name, shards, tests) for name in options.only]:
            print(job.result(), flush=True)


if __name__ == "__main__":
    main()
