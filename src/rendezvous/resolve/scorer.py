"""The learned scorer at run time: a model file's networks, given the columns that it names."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np

from rendezvous.errors import ModelError
from rendezvous.geo import Array
from rendezvous.resolve.calibration import Calibration
from rendezvous.resolve.choice import is_settled, is_short, softmax
from rendezvous.resolve.encoding import FEATURES, Encoder, Encoding
from rendezvous.resolve.model_file import FEATURE_TABLES, GRAPHS, UNKNOWN, ModelFile, not_a_model, word_ids
from rendezvous.resolve.onnx_graphs import GraphError, RunnableGraph
from rendezvous.resolve.query import Query
from rendezvous.resolve.shortlist import Candidates

SHIPPED_MODEL = Path(__file__).parents[1] / "data" / "scorer.rvmodel"
OUTPUTS = ("logits", "terms", "referent_scores")

Arrays = Mapping[str, Array]


@dataclass(frozen=True)
class Scores:
    """The scores of the first few candidates, or of them all."""

    encoding: Encoding
    at: Array
    probability: Array
    """By candidate. What is left over is the chance that the goal is at none of them."""
    nowhere: float
    """The probability that the text names no place on this map."""
    terms: Array
    """By phrase, then candidate: what the phrase adds to the candidate's score."""
    referent_scores: Array


class Scorer:
    """An open model file. It may be shared between threads."""

    def __init__(self, path: str | PathLike[str] = SHIPPED_MODEL) -> None:
        self._path = Path(path)
        self._model = model = ModelFile.read(self._path)
        self.sha256, self._ids = model.sha256, word_ids(model.vocabulary)
        for table in FEATURE_TABLES:
            if lacking := [name for name in model.features[table] if name not in FEATURES[table]]:
                raise ModelError(
                    f"{path} needs a feature that this release does not have: {lacking[0]!r}, of the {table}"
                )
        ours, theirs = _columns(FEATURES), _columns(model.features)
        self._picks = {
            name: np.array([ours[name].index(column) for column in columns], int)
            for name, columns in theirs.items()
            if columns != ours[name]
        }
        try:
            self.calibration = Calibration(**model.calibration)
            self._first = self._member(model.members[0])
        except (ValueError, LookupError, TypeError) as error:
            raise not_a_model(self._path) from error

    def __reduce__(self) -> tuple[type[Scorer], tuple[Path]]:
        return type(self), (self._path,)

    def score(self, query: Query, candidates: Candidates) -> Scores:
        try:
            return self._score(Encoder(query, candidates), candidates)
        except GraphError as error:
            raise not_a_model(self._path) from error

    def _score(self, encoder: Encoder, candidates: Candidates) -> Scores:
        wording = encoder.wording
        text = {
            "words": np.array([self._ids.get(word, UNKNOWN) for word in wording.words], np.int64),
            "tokens": self._picked("tokens", wording.tokens),
            "spans": np.array(wording.spans, np.int64),
            "phrases": self._picked("phrases", wording.phrases),
            "stated": wording.stated,
        }
        reader, scorer = self._first
        judges = [(scorer, reader.run(text))]
        if not is_short(wording.words):
            scores = self._mean(judges, encoder, candidates.at[: candidates.favourites])
            if is_settled(scores.at, scores.probability):
                return scores
        judges += [(scorer, reader.run(text)) for reader, scorer in self._others]
        return self._mean(judges, encoder, candidates.at)

    def _mean(self, judges: Sequence[tuple[RunnableGraph, Arrays]], encoder: Encoder, at: Array) -> Scores:
        """The mean scores of the first candidates, which lie `at` these positions."""
        encoding = encoder.encode(len(at))
        geometry = {
            "owners": np.array(encoding.owners, np.int64),
            "pairs": self._picked("pairs", encoding.pairs),
            "own": self._picked("own", encoding.own),
        }
        first, *rest = (graph.run({**settings, **geometry}) for graph, settings in judges)
        if tuple(first) != OUTPUTS or first["logits"].shape != (len(at) + 2,):
            raise not_a_model(self._path)
        logits, terms, referent_scores = (
            sum((other[name] for other in rest), own) / len(judges) if rest else own
            for name, own in first.items()
        )
        probability = softmax(logits)
        return Scores(encoding, at, probability[:-2], probability.item(-1), terms, referent_scores)

    def _picked(self, name: str, features: Array) -> Array:
        return features.take(self._picks[name], -1) if name in self._picks else features

    def _member(self, weights: Arrays) -> list[RunnableGraph]:
        return [RunnableGraph(self._model.graphs[name], weights) for name in GRAPHS]

    @cached_property
    def _others(self) -> list[list[RunnableGraph]]:
        """Most long texts are settled without them."""
        return [self._member(weights) for weights in self._model.members[1:]]


def _columns(features: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """The names along the last axis of each input. A vector takes two columns, after the scalars."""
    columns = {name: list(features[name]) for name in ("tokens", "phrases")}
    for name, part in (("pairs", "pair"), ("own", "own")):
        vectors = [f"{vector}.{axis}" for vector in features[f"{part}_vectors"] for axis in "xy"]
        columns[name] = [*features[f"{part}_scalars"], *vectors]
    return columns
