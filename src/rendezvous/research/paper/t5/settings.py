"""The settings of a run, and the presets that give them."""

from __future__ import annotations

import math
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from rendezvous.errors import InputError

T5, T5_GRAPH = "t5", "t5-graph"
_PRESETS = tomllib.loads((files(__package__) / "data" / "presets.toml").read_text(encoding="utf-8"))
# The least and the most of a number. Any other lies between 1 and 100,000.
_RANGES = {
    "level": (15, 18),
    "landmarks": (0, 50),
    "layers": (0, 100),
    "held_out": (0, 0.5),
    "dropout": (0, 0.9),
    "rate": (1e-9, 1),
    "walk_length": (2, 1000),
    "embedding": (1, 4096),
    "projection": (1, 4096),
    "quantisers": (1, 16),
    "clusters": (1, 4096),
}


@dataclass(frozen=True)
class Settings:
    """docs/research/t5.md describes each."""

    base: str
    seeds: int
    level: int
    landmarks: int
    epochs: int
    patience: int
    held_out: float
    batch: int
    rate: float
    dropout: float
    checkpoint_steps: int
    embedding: int
    walks: int
    walk_length: int
    window: int
    word_batch: int
    graph_epochs: int
    projection: int
    quantisers: int
    clusters: int
    layers: int
    fast_start: bool

    @classmethod
    def from_preset(cls, preset: str, changes: Sequence[str] = ()) -> Settings:
        """A preset, with `changes` of the form "name=value"."""
        values = _PRESETS["paper"] | _PRESETS[preset]
        for change in changes:
            name, _, text = (part.strip() for part in change.partition("="))
            name = name.lower().replace("-", "_")
            if name not in values or not text:
                raise InputError(f'cannot set "{change}": give NAME=VALUE, with one of {", ".join(values)}')
            values[name] = _value(name, text, type(values[name]))
        return cls(**values)


def _value(name: str, text: str, kind: type) -> Any:
    if kind is str:
        return text
    if kind is bool:
        if text.lower() not in ("true", "false"):
            raise InputError(f'{name} must be true or false, not "{text}"')
        return text.lower() == "true"
    least, most = _RANGES.get(name, (1, 100_000))
    try:
        number = kind(text)
    except ValueError:
        number = math.nan
    if not least <= number <= most:
        what = "a whole number" if kind is int else "a number"
        raise InputError(f'{name} must be {what} from {least:g} to {most:g}, not "{text}"')
    return number
