"""Which way a listener faces."""

from __future__ import annotations

from numbers import Real

from rendezvous.errors import InputError


def checked_heading(heading_deg: object) -> float | None:
    """Degrees clockwise from north, or None if they are not known."""
    if heading_deg is None:
        return None
    if (
        isinstance(heading_deg, bool)
        or not isinstance(heading_deg, Real)
        or not 0 <= float(heading_deg) <= 360
    ):
        raise InputError(f"the heading must be 0 to 360 degrees clockwise from north, not {heading_deg!r}")
    return float(heading_deg)
