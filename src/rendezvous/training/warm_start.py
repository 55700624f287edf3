"""Begin training from an earlier model, which may have other columns and other words."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import torch
from torch import Tensor

from rendezvous.geo import Array
from rendezvous.resolve.encoding import FEATURES
from rendezvous.resolve.model_file import PADDING, UNKNOWN, ModelFile, word_ids
from rendezvous.training.network import DISTANCE_AGREEMENTS, agreements
from rendezvous.training.recipe import Shape

EMBEDDING = "reader.embedding.weight"


def shape_of(model: ModelFile, dropouts: Shape) -> Shape:
    weights = model.members[0]
    return replace(
        dropouts,
        word=weights[EMBEDDING].shape[1],
        memory=weights["reader.lstm.weight_hh_l0"].shape[1],
        layers=sum(name.startswith("reader.lstm.weight_hh") for name in weights) // 2,
        phrase=len(weights["reader.phrase.weight"]),
        link=weights["reader.link_gap.weight"].shape[1],
        hidden=len(weights["second.weight"]),
        pooled=weights["own_first.weight"].shape[1] - len(model.features["own_scalars"]),
    )


def starting_weights(model: ModelFile, member: int, vocabulary: Sequence[str]) -> dict[str, Tensor]:
    """Weights for today's columns and this vocabulary, which score as the model's own do.

    A new column has weights of zero, and a new word is read as an unknown one was. A column that the code has
    lost is dropped.
    """
    arrays: Mapping[str, Array] = model.members[member % len(model.members)]
    weights = {name: torch.tensor(array) for name, array in arrays.items()}
    ids = word_ids(model.vocabulary)
    rows = [PADDING, UNKNOWN, *(ids.get(word, UNKNOWN) for word in vocabulary)]
    weights[EMBEDDING] = weights[EMBEDDING][rows]
    shape = shape_of(model, Shape())
    today = _inputs(FEATURES, shape)
    for name, earlier in _inputs(model.features, shape).items():
        zeros = torch.zeros(len(weights[name]))
        columns = dict(zip(earlier, weights[name].T, strict=True))
        weights[name] = torch.stack([columns.get(column, zeros) for column in today[name]], 1)
    return weights


def _inputs(features: Mapping[str, Sequence[str]], shape: Shape) -> dict[str, list[Hashable]]:
    """What each column multiplies, in the weights that features reach. Learned inputs are only numbered."""
    return {
        "reader.lstm.weight_ih_l0": [*range(shape.word), *features["tokens"]],
        "reader.lstm.weight_ih_l0_reverse": [*range(shape.word), *features["tokens"]],
        "reader.phrase.weight": [*range(4 * shape.memory), *features["phrases"]],
        "reader.whole.weight": [*range(2 * shape.memory), *features["phrases"]],
        "fixed.weight": [*features["pair_scalars"]],
        "agreed.weight": [*agreements(features), *range(DISTANCE_AGREEMENTS)],
        "own_first.weight": [*features["own_scalars"], *range(shape.pooled)],
    }
