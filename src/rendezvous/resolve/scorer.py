"""The learned scorer at run time, and its model file: a zip of NumPy arrays and their description."""

from __future__ import annotations

import hashlib
import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from rendezvous._kernels import Judge, Network
from rendezvous.errors import ModelError
from rendezvous.geo import Array
from rendezvous.resolve.choice import Calibration, is_settled, is_short, softmax
from rendezvous.resolve.encoding import FEATURES, Encoder, Encoding
from rendezvous.resolve.query import Query
from rendezvous.resolve.shortlist import Candidates

FORMAT_VERSION = 1
SHIPPED_MODEL = Path(__file__).parents[1] / "data" / "scorer.rvmodel"
LARGEST_MODEL_BYTES = 500_000_000
PADDING, UNKNOWN = 0, 1
"""The ids of no word and of a word outside the vocabulary, whose own words come after them."""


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


def word_ids(vocabulary: Sequence[str]) -> dict[str, int]:
    return {word: number for number, word in enumerate(vocabulary, UNKNOWN + 1)}


def model_bytes(
    members: Sequence[Mapping[str, Array]], vocabulary: Sequence[str], calibration: Calibration, **notes: Any
) -> bytes:
    """The model file for some networks' weights. `notes` are kept in it for people to read."""
    about = {
        "format_version": FORMAT_VERSION,
        "members": len(members),
        "vocabulary": vocabulary,
        "features": FEATURES,
        "calibration": asdict(calibration),
        **notes,
    }
    arrays = {f"{n}/{name}": array for n, weights in enumerate(members) for name, array in weights.items()}
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, about=np.frombuffer(json.dumps(about).encode(), np.uint8), **arrays)
    return buffer.getvalue()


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
        try:
            stored = np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False)
            about = json.loads(stored["about"].tobytes())
            if about["format_version"] > FORMAT_VERSION:
                raise ModelError(
                    f"{path} is from a newer release (model format {about['format_version']}; this "
                    f"release reads up to {FORMAT_VERSION}): upgrade rendezvous-geo"
                )
            if about["features"] != FEATURES:
                raise ModelError(f"{path} was trained with other features than this release has")
            self.calibration = Calibration(**about["calibration"])
            self._ids = word_ids(about["vocabulary"])
            self._members = [
                _network(stored, f"{member}/", len(self._ids)) for member in range(max(about["members"], 1))
            ]
        except (BadZipFile, ValueError, LookupError, TypeError) as error:
            raise ModelError(f"{path} is truncated or is not a Rendezvous model") from error

    def score(self, query: Query, candidates: Candidates) -> Scores:
        encoder = Encoder(query, candidates)
        text = encoder.wording
        words = [self._ids.get(word, UNKNOWN) for word in text.words]
        inputs = words, text.tokens, text.spans, text.phrases, text.stated
        first = self._members[0].read(*inputs)
        if not is_short(text.words):
            scores = _scores([first], encoder, candidates.at[: candidates.favourites])
            if is_settled(scores.at, scores.probability):
                return scores
        others = [member.read(*inputs) for member in self._members[1:]]
        return _scores([first, *others], encoder, candidates.at)


def _scores(judges: Sequence[Judge], encoder: Encoder, at: Array) -> Scores:
    """The judges' mean scores for the first candidates, which lie `at` these positions."""
    encoding = encoder.encode(len(at))
    outputs = [judge.score(encoding.owners, encoding.pairs, encoding.own) for judge in judges]
    logits, terms, referent_scores = (
        sum(rest, own) / len(judges) if rest else own for own, *rest in zip(*outputs, strict=True)
    )
    probability = softmax(logits)
    return Scores(encoding, at, probability[:-2], probability.item(-1), terms, referent_scores)


def _network(stored: Mapping[str, Array], prefix: str, word_count: int) -> Network:
    weights = {name.removeprefix(prefix): stored[name] for name in stored if name.startswith(prefix)}
    has_words = len(weights["reader.embedding.weight"]) == UNKNOWN + 1 + word_count
    if not has_words or not all(np.isfinite(array).all() for array in weights.values()):
        raise ValueError("the weights are unusable")
    return Network(weights, len(FEATURES["tokens"]), len(FEATURES["phrases"]))
