"""What every reader of points gives, and the checks that they share."""

from __future__ import annotations

import reprlib
from typing import NamedTuple

from rendezvous.errors import InputError
from rendezvous.geo import Point, distance_m

NEAR_M = 100_000


class Found(NamedTuple):
    """A span that is written as a point."""

    start: int
    end: int
    point: Point | InputError
    """The error says why it gives none. Nothing inside the span is a point either."""
    is_evident: bool = True
    """False if the same characters could well be something else, in a description."""


def checked(lat: float, lon: float) -> Point:
    if not abs(lat) <= 90:
        hint = ": latitude comes first, so they may be swapped" if abs(lat) <= 180 and abs(lon) <= 90 else ""
        raise InputError(f"latitude {lat:g} is not between -90 and 90{hint}")
    if not abs(lon) <= 180:
        raise InputError(f"longitude {lon:g} is not between -180 and 180")
    return Point(lat, lon)


def is_near(point: Point, near: Point | None) -> bool:
    is_on_globe = abs(point.lat) <= 90 and abs(point.lon) <= 180
    return near is not None and is_on_globe and distance_m(point, near) <= NEAR_M


def in_likely_order(point: Point, near: Point | None) -> Point:
    """The point, or its halves swapped if only that brings it near."""
    swapped = Point(point.lon, point.lat)
    return swapped if is_near(swapped, near) and not is_near(point, near) else point


def quoted(value: object) -> str:
    short = reprlib.Repr()
    short.maxstring = short.maxother = 60
    return " ".join(short.repr(value).split())
