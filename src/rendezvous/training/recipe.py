"""The sizes and rates of a training run. The defaults make the shipped model."""

from __future__ import annotations

from dataclasses import dataclass, field

# The default rate for weights that are already trained, which the full rate would mostly unlearn.
WARM_RATE = 1e-3


@dataclass(frozen=True)
class Shape:
    word: int = 48
    memory: int = 56
    layers: int = 1
    phrase: int = 64
    link: int = 24
    hidden: int = 48
    pooled: int = 8
    dropout: float = 0.2
    word_dropout: float = 0.08


@dataclass(frozen=True)
class Schedule:
    epochs: float = 3.25
    batch: int = 32
    rate: float = 3e-3
    decay: float = 0.1
    near_weight: float = 1.0
    """The weight in the loss of being within 100 m, beside that of being at the very goal."""
    shape: Shape = field(default_factory=Shape)


@dataclass(frozen=True)
class Recipe:
    seed: int = 0
    variants: int = 8
    """On how many states of its map each row is seen."""
    generated: int = 30_000
    members: int = 3
    schedule: Schedule = field(default_factory=Schedule)
    calibration_texts: int = 4000
    """How many more agency texts are generated, only to calibrate on."""
