"""How much do questions help? A simulated caller answers at most two, and only when an answer is ambiguous.

The caller stands at the goal and sees another map than the one that is searched. It names the nearest
option that this other map shows within sight, or "none of these". One reply in ten is another option.

    python benchmarks/conversations.py ROWS --map SEARCHED --seen TRUE
"""

import argparse
import random
import time
from collections import defaultdict

import numpy as np
import shapely

from rendezvous import Locator
from rendezvous.evaluation.datasets import read_rows
from rendezvous.geo import Plane, Point, distance_m
from rendezvous.maps.cache import open_map
from rendezvous.maps.words import fold

RIGHT_M, MOST_QUESTIONS, ERROR_RATE = 100, 2, 0.1
TIMED_ROWS = 150
# What the caller understands by the words for a kind of thing.
KINDS = {
    "a church": ["building=church", "religion=christian"],
    "a mosque": ["religion=muslim"],
    "a park": ["leisure=park"],
    "a playground": ["leisure=playground"],
    "a school": ["amenity=school"],
    "a library": ["amenity=library"],
    "a gas station": ["amenity=fuel"],
    "a fire station": ["amenity=fire_station"],
    "a police station": ["amenity=police"],
    "a post office": ["amenity=post_office"],
    "a hospital": ["amenity=hospital"],
    "a fountain": ["amenity=fountain"],
    "a cemetery": ["landuse=cemetery", "amenity=grave_yard"],
    "a subway entrance": ["railway=subway_entrance"],
}


class Caller:
    """Reads an option's words alone, and looks for them among the shapes of its own map."""

    def __init__(self, map_file, sight_m):
        self.plane, self.sight_m = Plane(map_file.info.bounds.centre), sight_m
        self.places, self.streets = defaultdict(list), defaultdict(list)
        for place in map_file.places():
            tags = {f"{key}={value}" for key, value in place.tags.items()}
            kinds = [words for words, own in KINDS.items() if tags.intersection(own)]
            for name in filter(None, (place.name, place.tags.get("brand"), *kinds)):
                self.places[fold(name)].append(place.geometry)
        for way in map_file.ways():
            if way.name:
                self.streets[fold(way.name)].append(way.geometry)

    def in_metres(self, shapes):
        def project(lon_lat):
            at = self.plane.project(lon_lat[:, 1], lon_lat[:, 0])
            return np.column_stack([at.real, at.imag])

        return shapely.transform(shapely.GeometryCollection(shapes), project)

    def distance_m(self, words, goal):
        at, name = self.plane.position(goal), fold(words)
        shapes = self.in_metres(self.places.get(name, []) + self.streets.get(name, []))
        one, _, other = map(fold, words.partition(" and "))
        if shapes.is_empty and one in self.streets and other in self.streets:
            # The two maps draw a street a little apart, and a divided one may stop short of the other.
            roads = [shapely.union_all(self.in_metres(self.streets[street])) for street in (one, other)]
            shapes = roads[0].intersection(roads[1].buffer(10))
        return np.inf if shapes.is_empty else shapes.distance(shapely.Point(at.real, at.imag))

    def reply(self, question, goal, rng):
        *named, none = question.options
        apart, nearest = min((self.distance_m(option.text, goal), at) for at, option in enumerate(named))
        truth = named[nearest] if apart <= self.sight_m else none
        if rng.random() < ERROR_RATE:
            return rng.choice([option for option in question.options if option is not truth])
        return truth


def is_right(answer, row):
    return answer.lat is not None and distance_m(Point(answer.lat, answer.lon), row.goal) <= RIGHT_M


def call(locator, caller, row, rng, *, in_words):
    """The answer before any question, and after each."""
    answers, replies = [locator.locate(row.text, row.start)], []
    while len(replies) < MOST_QUESTIONS and answers[-1].status == "ambiguous" and answers[-1].question:
        option = caller.reply(answers[-1].question, row.goal, rng)
        replies.append(option.text if in_words else option.id)
        answers.append(locator.locate(row.text, row.start, replies=replies))
    return answers


def report(rows, calls):
    print("| Questions | Within 100 m | Located | Right, of the located | Mean confidence |")
    print("|---|--:|--:|--:|--:|")
    for most in range(MOST_QUESTIONS + 1):
        answers = [own[: most + 1][-1] for own in calls]
        right = np.array(list(map(is_right, answers, rows)))
        located = np.array([answer.status == "located" for answer in answers])
        figures = (
            right.mean(),
            located.mean(),
            right[located].mean(),
            np.mean([a.confidence for a in answers]),
        )
        print(f"| at most {most} | " + " | ".join(f"{100 * figure:.1f}" for figure in figures) + " |")
    print(f"\nQuestions a description: {np.mean([len(own) - 1 for own in calls]):.2f}")
    settled = [
        (own[-1], row)
        for own, row in zip(calls, rows, strict=True)
        if own[1:] and own[-1].status == "located"
    ]
    print(f"Located by replies: {len(settled)}, of which right: {sum(is_right(*one) for one in settled)}")
    silent = sum(own[0].status == "ambiguous" and not own[0].question for own in calls)
    print(f"Ambiguous with no question: {silent}")


def cost_ratio(path, rows):
    """The time of ambiguous answers with their questions, over that of the same answers without."""
    # Each has a locator of its own, so that neither finds the other's work kept.
    locators = {ask: Locator.from_file(path) for ask in (True, False)}
    seconds = defaultdict(list)
    for row in rows[:TIMED_ROWS]:
        for ask, locator in locators.items():
            began = time.process_time()
            locator.locate(row.text, row.start, ask=ask)
            seconds[ask].append(time.process_time() - began)
    # The first builds the indexes.
    return sum(seconds[True][1:]) / sum(seconds[False][1:])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rows", help="descriptions with goals")
    parser.add_argument("--map", required=True, help="the map that is searched")
    parser.add_argument("--seen", required=True, help="the map that the caller sees")
    parser.add_argument("--sight", type=float, default=75, help="how far the caller sees, in metres")
    parser.add_argument("--in-words", action="store_true", help="reply with an option's words, not its id")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rows, locator = read_rows(options.rows), Locator.from_file(options.map)
    caller = Caller(open_map(options.seen), options.sight)
    calls = [
        call(locator, caller, row, random.Random(f"{options.seed} {row.key}"), in_words=options.in_words)
        for row in rows
    ]
    report(rows, calls)
    asked = [row for row, own in zip(rows, calls, strict=True) if own[0].question]
    print(f"An answer with its question takes {cost_ratio(options.map, asked):.1f} times as long as without")


if __name__ == "__main__":
    main()
