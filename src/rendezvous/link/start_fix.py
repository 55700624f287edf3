"""A start as a measurement: how likely it is, if the speaker stands at some position."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rendezvous.geo import Array

# Someone who is at a place stands within this distance of its outline or its point.
STANDING_M = 25
# A start of unknown accuracy is as likely to be exact as to be a mast's. They are out by up to this.
EXACT_M, MAST_M = 15, 650
# How fast the likelihood falls beyond the accuracy, and beyond that of a mast, which is only a guess.
STATED_FALL, GUESSED_FALL = 8, 4
# This share of starts are not the speaker's position at all, and lie anywhere within about so far.
ASTRAY, ASTRAY_M = 0.01, 2000


@dataclass(frozen=True)
class StartFix:
    at: complex
    accuracy_m: float | None

    @property
    def reach_m(self) -> float:
        """How far from it the speaker may well be."""
        return MAST_M if self.accuracy_m is None else self.accuracy_m + STANDING_M

    def density(self, distance_m: Array) -> Array:
        """The probability, for each square metre, that the speaker is at this distance from it."""
        if self.accuracy_m is None:
            near = (_disc(distance_m, EXACT_M, STATED_FALL) + _disc(distance_m, MAST_M, GUESSED_FALL)) / 2
        else:
            near = _disc(distance_m, self.reach_m, STATED_FALL)
        astray = _disc(distance_m, max(ASTRAY_M, self.reach_m), GUESSED_FALL)
        return np.asarray((1 - ASTRAY) * near + ASTRAY * astray)

    def samples(self, count: int) -> Array:
        """Positions spread evenly over its circle, as the seeds of a sunflower are."""
        order = np.arange(count) + 0.5
        turn = np.exp(1j * np.pi * (1 + 5**0.5) * order)
        return np.asarray(
            self.at + (MAST_M if self.accuracy_m is None else self.accuracy_m) * np.sqrt(order / count) * turn
        )


def _disc(distance_m: Array, radius_m: float, fall: float) -> Array:
    """A density that is even within a radius, and falls by a power of the distance beyond it."""
    area = np.pi * radius_m**2 * fall / (fall - 2)
    return np.asarray(np.maximum(np.asarray(distance_m, float) / radius_m, 1) ** -fall / area)
