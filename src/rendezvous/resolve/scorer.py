"""The learned scorer at run time: a model file, which is ONNX with its vocabulary and calibration inside."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike, environ
from pathlib import Path

import numpy as np

from rendezvous.errors import ModelError
from rendezvous.geo import Array
from rendezvous.resolve.choice import Calibration, softmax
from rendezvous.resolve.encoding import Encoding

# Otherwise onnxruntime reports its use to its makers, over the network.
environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

FORMAT_VERSION = 1
METADATA_KEY = "rendezvous"
SHIPPED_MODEL = Path(__file__).parents[1] / "data" / "scorer.onnx"
LARGEST_MODEL_BYTES = 500_000_000
PADDING, UNKNOWN = 0, 1
"""The ids of no word and of a word outside the vocabulary, whose own words come after them."""


@dataclass(frozen=True)
class Scores:
    probability: Array
    """By candidate. What is left over is the chance that the goal is at none of them."""
    nowhere: float
    """The probability that the text names no place on this map."""
    terms: Array
    """By phrase, then candidate: what the phrase adds to the candidate's score."""
    referent_scores: Array


def word_ids(vocabulary: Sequence[str]) -> dict[str, int]:
    return {word: number for number, word in enumerate(vocabulary, UNKNOWN + 1)}


def batch_of(words: Sequence[Sequence[int]], examples: Sequence[Mapping[str, Array]]) -> dict[str, Array]:
    """The network's inputs for several encodings that have equally many candidates."""

    def padded(arrays: Sequence[Array], fill: int = 0, extra: int = 0) -> Array:
        shape = (len(arrays), max(map(len, arrays)) + extra, *arrays[0].shape[1:])
        result = np.full(shape, fill, arrays[0].dtype)
        for row, array in zip(result, arrays, strict=True):
            row[: len(array)] = array
        return result

    firsts = np.cumsum([0] + [len(example["owners"]) for example in examples])
    phrase_count = max(len(example["spans"]) for example in examples)
    slots = [
        np.where(e["slots"] < 0, firsts[-1], e["slots"] + first)
        for e, first in zip(examples, firsts, strict=False)
    ]
    return {
        # Every text ends in padding, so that one alone reads as it does in a batch.
        "words": padded([np.asarray(ids, np.int64) for ids in words], PADDING, extra=1),
        "tokens": padded([example["tokens"] for example in examples], extra=1),
        **{name: padded([example[name] for example in examples]) for name in ("spans", "phrases", "stated")},
        "slots": padded(slots, firsts[-1]),
        "owners": np.concatenate([e["owners"] + index * phrase_count for index, e in enumerate(examples)]),
        "pairs": np.concatenate([example["pairs"] for example in examples], axis=1),
        "own": np.stack([example["own"] for example in examples], axis=1),
    }


class Scorer:
    """An open model file. It may be shared between threads."""

    def __init__(self, path: str | PathLike[str] = SHIPPED_MODEL) -> None:
        path = Path(path)
        try:
            if path.stat().st_size > LARGEST_MODEL_BYTES:
                raise ModelError(f"{path} is too large to be a Rendezvous model")
            data = path.read_bytes()
        except OSError as error:
            raise ModelError(f"cannot read the model {path}: {error.strerror}") from error
        self.sha256 = hashlib.sha256(data).hexdigest()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(data, options, providers=["CPUExecutionProvider"])
            about = json.loads(self._session.get_modelmeta().custom_metadata_map[METADATA_KEY])
        # onnxruntime's errors share no narrower base.
        except Exception as error:
            raise ModelError(f"{path} is truncated or is not a Rendezvous model") from error
        if about["format_version"] > FORMAT_VERSION:
            raise ModelError(
                f"{path} is from a newer release (model format {about['format_version']}; this "
                f"release reads up to {FORMAT_VERSION}): upgrade rendezvous-geo"
            )
        self.calibration = Calibration(**about["calibration"])
        self._ids = word_ids(about["vocabulary"])
        self._features: dict[str, list[str]] = about["features"]

    def score(self, encoding: Encoding) -> Scores:
        words = [self._ids.get(word, UNKNOWN) for word in encoding.words]
        logits, terms, referent_scores = self._session.run(None, batch_of([words], [self._known(encoding)]))
        probability = softmax(logits[0])
        return Scores(probability[:-2], float(probability[-1]), terms[0], referent_scores)

    def _known(self, encoding: Encoding) -> dict[str, Array]:
        """The features that the model was trained with, by name, so that it outlives the adding of others."""
        arrays = dict(encoding.arrays)
        for name, wanted in self._features.items():
            if wanted != (offered := encoding.names[name]):
                axis = 0 if name in ("pairs", "own") else 1
                arrays[name] = arrays[name].take([offered.index(feature) for feature in wanted], axis)
        return arrays
