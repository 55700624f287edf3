"""What geocoders.py asks each system about a row. None of this is timed."""

from typing import NamedTuple

import numpy as np

from rendezvous import Locator
from rendezvous.geo import Bounds, Plane, Point

# Every goal in the RVS data lies within this distance of its start.
REACH_M = 2000


class Question(NamedTuple):
    arguments: tuple
    """For the system's function in contestant.py."""
    goal: Point


def descriptions(rows, *, with_start=True):
    return [Question((row.text, row.start if with_start else None), row.goal) for row in rows]


def cascades(rows, map_path):
    """The query "goal near street", then the goal, then the street. Our own reader finds those phrases."""
    locator, questions = Locator.from_file(map_path), []
    for row in rows:
        evidence = sorted(locator.locate(row.text, start=row.start).evidence, key=lambda item: item.span)
        goal = next((item.phrase for item in evidence if item.kind in ("name", "category", "address")), None)
        street = next((item.phrase for item in evidence if item.kind == "street"), None)
        queries = [query for query in (goal and street and f"{goal} near {street}", goal, street) if query]
        questions.append(Question((queries or [row.text], Bounds.around(row.start, REACH_M)), row.goal))
    return questions


def names(rows, map_file, asked):
    """For each row, the exact name of the place nearest its goal that is in no other question."""
    places = [place for place in map_file.places() if place.name and place.geometry.geom_type == "Point"]
    points = [Point(place.geometry.y, place.geometry.x) for place in places]
    plane = Plane(map_file.info.bounds.centre)
    positions = plane.project(*zip(*points, strict=True))
    seen, questions = {query.casefold() for question in asked for query in question.arguments[0]}, []
    for row in rows:
        box, nearest = (
            Bounds.around(row.start, REACH_M),
            np.argsort(abs(positions - plane.position(row.goal))),
        )
        chosen = next(i for i in nearest if places[i].name.casefold() not in seen and box.contains(points[i]))
        seen.add(places[chosen].name.casefold())
        questions.append(Question(([places[chosen].name], box), points[chosen]))
    return questions
