"""Examples as batches of a network's inputs."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from rendezvous.geo import Array
from rendezvous.resolve.model_file import PADDING, UNKNOWN, word_ids
from rendezvous.resolve.shortlist import SIZE
from rendezvous.training.network import Network
from rendezvous.training.recipe import Shape
from rendezvous.training.shards import Example

# To be quicker, a step scores only some candidates. Each sampled one stands in for several.
NEAREST, SURE, SAMPLED = 2, 32, 16
# Texts are sorted by length in runs of this many batches, so that a batch needs little padding.
SORTED_BATCHES = 40
# Each new size of a product is compiled anew, so the referents are padded to a multiple of this.
REFERENTS_STEP = 32


def vocabulary_of(examples: Sequence[Example], known: Sequence[str] = (), least: int = 4) -> list[str]:
    """The `known` words, and those in at least `least` different texts."""
    counts = Counter(word for text in {tuple(example.words) for example in examples} for word in set(text))
    return sorted({*known, *(word for word, count in counts.items() if count >= least)})


class Collator:
    def __init__(self, vocabulary: Sequence[str]) -> None:
        self.vocabulary = vocabulary
        self._ids = word_ids(vocabulary)

    def network(self, shape: Shape) -> Network:
        return Network(UNKNOWN + 1 + len(self.vocabulary), shape)

    def batch(self, examples: Sequence[Example], rng: np.random.Generator | None = None) -> dict[str, Tensor]:
        """Given `rng`, each example has only a sample of its candidates."""
        arrays = [_sampled(example.arrays(), rng) if rng else example.arrays() for example in examples]
        words = [np.array([self._ids.get(word, UNKNOWN) for word in example.words]) for example in examples]
        # Every text ends in padding, so that one alone reads as it does in a batch.
        batch = _joined(arrays) | {"words": _padded(words, PADDING, extra=1)}
        batch["error_m"] = np.linalg.norm([example["from_goal"] for example in arrays], axis=2)
        batch["has_goal"] = np.array([example.has_goal for example in examples])
        batch["tolerance_m"] = np.array([example.tolerance_m for example in examples], np.float32)
        tensors = {name: torch.from_numpy(array) for name, array in batch.items()}
        return {
            name: tensor.float() if tensor.is_floating_point() else tensor for name, tensor in tensors.items()
        }


def batches(examples: Sequence[Example], size: int, seed: int) -> Iterator[list[Example]]:
    """The examples in shuffled batches, epoch after epoch."""
    rng = np.random.default_rng(seed)
    lengths = np.array([len(example.words) for example in examples])
    while True:
        order, epoch = rng.permutation(len(examples)), []
        for run in np.array_split(order, math.ceil(len(order) / (size * SORTED_BATCHES))):
            epoch += np.array_split(run[np.argsort(lengths[run], kind="stable")], math.ceil(len(run) / size))
        for index in rng.permutation(len(epoch)):
            yield [examples[member] for member in epoch[index]]


def _sampled(arrays: dict[str, Array], rng: np.random.Generator) -> dict[str, Array]:
    """The candidates nearest the goal and first on the shortlist, and then a random few of the rest."""
    order = np.arange(SIZE)
    order[np.argsort(np.abs(arrays["from_goal"]).sum(1))[:NEAREST]] = -1
    sure = np.argsort(order, kind="stable")[:SURE]
    kept = np.concatenate([sure, rng.permutation(np.delete(np.arange(SIZE), sure))[:SAMPLED]])
    return arrays | {name: arrays[name].take(kept, -2) for name in ("pairs", "own", "from_goal")}


def _padded(arrays: Sequence[Array], fill: int = 0, extra: int = 0) -> Array:
    result = np.full(
        (len(arrays), max(map(len, arrays)) + extra, *arrays[0].shape[1:]), fill, arrays[0].dtype
    )
    for row, array in zip(result, arrays, strict=True):
        row[: len(array)] = array
    return result


def _joined(examples: Sequence[Mapping[str, Array]]) -> dict[str, Array]:
    phrase_count = max(len(example["spans"]) for example in examples)
    spare = -sum(len(example["owners"]) for example in examples) % REFERENTS_STEP
    absent = np.zeros((spare, *examples[0]["pairs"].shape[1:]), np.float16)
    owners = [example["owners"] + index * phrase_count for index, example in enumerate(examples)]
    return {
        "tokens": _padded([example["tokens"] for example in examples], extra=1),
        **{name: _padded([example[name] for example in examples]) for name in ("spans", "phrases", "stated")},
        "owners": np.concatenate([*owners, np.zeros(spare, int)]),
        "pairs": np.concatenate([*(example["pairs"] for example in examples), absent]),
        "own": np.stack([example["own"] for example in examples]),
    }
