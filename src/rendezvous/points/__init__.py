"""Coordinates as people type and paste them."""

from rendezvous.points.accuracy import start_accuracy
from rendezvous.points.heading import checked_heading
from rendezvous.points.plus_codes import short_code_locality
from rendezvous.points.reading import find_points, parse_before_map, parse_bounds, parse_point

__all__ = [
    "checked_heading",
    "find_points",
    "parse_before_map",
    "parse_bounds",
    "parse_point",
    "short_code_locality",
    "start_accuracy",
]
