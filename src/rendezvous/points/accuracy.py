"""How far a start may be from the truth."""

from __future__ import annotations

import math
from numbers import Real

from rendezvous.errors import InputError
from rendezvous.points.links import stated_accuracy_m

# Half the way round the globe: a rougher start says no more.
ROUGHEST_M = 2e7


def start_accuracy(start: object, accuracy_m: object) -> float | None:
    """The accuracy that is given, or else the one that the start states as it was written."""
    if accuracy_m is None:
        return stated_accuracy_m(start)
    if not isinstance(accuracy_m, Real) or not 0 <= float(accuracy_m) < math.inf:
        raise InputError(f"the start's accuracy must be a number of metres, 0 or more, not {accuracy_m!r}")
    if start is None:
        raise InputError("a start's accuracy needs a start")
    return min(float(accuracy_m), ROUGHEST_M)
