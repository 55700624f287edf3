"""The model file: a zip of NumPy arrays that holds weights, ONNX graphs and a description in JSON."""

from __future__ import annotations

import hashlib
import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rendezvous.errors import ModelError
from rendezvous.geo import Array
from rendezvous.resolve.onnx_graphs import with_lstm_size

FORMAT_VERSION = 2
GRAPHS = ("read", "score")
FEATURE_TABLES = ("tokens", "phrases", "pair_scalars", "pair_vectors", "own_scalars", "own_vectors")
# Format 1 had no graphs. These are the network as it was then: never export them again.
FORMAT_1_GRAPHS = Path(__file__).parents[1] / "data" / "model-format-1"
LARGEST_MODEL_BYTES = 500_000_000
PADDING, UNKNOWN = 0, 1
"""The ids of no word and of a word outside the vocabulary, whose own words come after them."""


def word_ids(vocabulary: Sequence[str]) -> dict[str, int]:
    return {word: number for number, word in enumerate(vocabulary, UNKNOWN + 1)}


def not_a_model(path: Path) -> ModelError:
    return ModelError(f"{path} is truncated or is not a Rendezvous model")


@dataclass(frozen=True)
class ModelFile:
    members: Sequence[Mapping[str, Array]]
    """Each network's weights, by their names in PyTorch, which are also inputs of the graphs."""
    graphs: Mapping[str, bytes]
    """"read" turns a text into settings, with which "score" scores any candidates."""
    vocabulary: Sequence[str]
    features: Mapping[str, Sequence[str]]
    """By each of FEATURE_TABLES: the names of the columns that the graphs take, in order."""
    calibration: Mapping[str, Any]
    notes: Mapping[str, Any]
    """How it was trained."""
    sha256: str = ""
    """Of the file that it was read from."""

    @classmethod
    def read(cls, path: Path) -> ModelFile:
        """A model of any format so far."""
        try:
            if path.stat().st_size > LARGEST_MODEL_BYTES:
                raise ModelError(f"{path} is too large to be a Rendezvous model")
            data = path.read_bytes()
        except OSError as error:
            raise ModelError(f"cannot read the model {path}: {error.strerror}") from error
        try:
            return _unpacked(data, path)
        except ModelError:
            raise
        # A damaged zip or array can raise nearly anything, down to the errors of Python's tokenizer.
        except Exception as error:
            raise not_a_model(path) from error

    def to_bytes(self) -> bytes:
        about = {
            "format_version": FORMAT_VERSION,
            "members": len(self.members),
            "vocabulary": self.vocabulary,
            "features": self.features,
            "calibration": self.calibration,
            **self.notes,
        }
        texts = {"about": json.dumps(about).encode()} | {f"{name}.onnx": self.graphs[name] for name in GRAPHS}
        arrays: dict[str, Array] = {name: np.frombuffer(text, np.uint8) for name, text in texts.items()}
        for number, weights in enumerate(self.members):
            arrays |= {f"{number}/{name}": array for name, array in weights.items()}
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, **arrays)
        return buffer.getvalue()


def _unpacked(data: bytes, path: Path) -> ModelFile:
    stored = np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False)
    if stored.zip and sum(entry.file_size for entry in stored.zip.infolist()) > LARGEST_MODEL_BYTES:
        raise ModelError(f"{path} is too large to be a Rendezvous model")
    about = json.loads(stored["about"].tobytes())
    version = about.pop("format_version")
    if version > FORMAT_VERSION:
        raise ModelError(
            f"{path} is from a newer release (model format {version}; this "
            f"release reads up to {FORMAT_VERSION}): upgrade rendezvous-geo"
        )
    vocabulary, features, calibration = (about.pop(key) for key in ("vocabulary", "features", "calibration"))
    members = [_weights(stored, f"{number}/", len(vocabulary)) for number in range(about.pop("members"))]
    if len({tuple(sorted((name, array.shape) for name, array in one.items())) for one in members}) != 1:
        raise ValueError("the members differ in shape")
    if version == 1:
        members, graphs = _from_format_1(members)
    else:
        graphs = {name: stored[f"{name}.onnx"].tobytes() for name in GRAPHS}
    features = {table: list(map(str, features[table])) for table in FEATURE_TABLES}
    sha256 = hashlib.sha256(data).hexdigest()
    return ModelFile(members, graphs, list(map(str, vocabulary)), features, calibration, about, sha256)


def _from_format_1(members: list[dict[str, Array]]) -> tuple[list[dict[str, Array]], dict[str, bytes]]:
    """Its releases rounded the layers' matrices to bfloat16, and the calibration holds for those."""
    graphs = {name: (FORMAT_1_GRAPHS / f"{name}.onnx").read_bytes() for name in GRAPHS}
    graphs["read"] = with_lstm_size(graphs["read"], members[0]["reader.lstm.weight_hh_l0"].shape[1])

    def rounded(name: str, array: Array) -> Array:
        if array.ndim != 2 or name in ("reader.embedding.weight", "reader.link_gap.weight"):
            return array
        return ((array.astype(np.float32).view(np.uint32) + 0x8000) & 0xFFFF0000).view(np.float32)

    return [{name: rounded(name, array) for name, array in one.items()} for one in members], graphs


def _weights(stored: Mapping[str, Array], prefix: str, word_count: int) -> dict[str, Array]:
    weights = {name.removeprefix(prefix): stored[name] for name in stored if name.startswith(prefix)}
    has_words = len(weights["reader.embedding.weight"]) == UNKNOWN + 1 + word_count
    if not has_words or not all(np.isfinite(array).all() for array in weights.values()):
        raise ValueError("the weights are unusable")
    return weights
