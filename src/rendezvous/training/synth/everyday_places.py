"""Short descriptions of a mapped place."""

from __future__ import annotations

import cmath
import math

import numpy as np

from rendezvous.describe.wording import house_number
from rendezvous.relations import RELATIONS
from rendezvous.relations.clues import Clue
from rendezvous.relations.geometry import along
from rendezvous.relations.naming import SAME_PLACE_M, Reference
from rendezvous.text.templates import BARE, A, Text
from rendezvous.training.synth.sampler import WIDEST_GOAL_M, Sample, Sampler, need

# The second nearest must be this much farther, or a follower could not tell.
CLEAR_RATIO, CLEAR_M = 1.08, 12


def _goal_slots(sampler: Sampler, goal: Reference) -> dict[str, str | Text]:
    """The switch of the gender, such as {is_f}, is for {bare_goal}: each slot draws its own word."""
    words = sampler.words
    the, bare = words.thing(goal), words.thing(goal, BARE)
    slots: dict[str, str | Text] = {"goal": the, "bare_goal": bare, f"is_{bare[0].gender}": ""}
    return slots | ({"is_named": ""} if goal.category is None else {"a_goal": words.thing(goal, A)})


def _related(sampler: Sampler, goal: Reference, clue: Clue | None, *more: Clue | None) -> Sample:
    """The goal and a clue, to which `more` are added as needed, and now and then when not."""
    clues = [need(clue)]
    sampler.set_start(goal.site.at)
    rivals = sampler.fitting(clues[0], sampler.rivals(goal), goal)
    for extra in more:
        if extra and sampler.chance(0.3 if len(rivals) else 0.1):
            clues.append(extra)
            rivals = sampler.fitting(extra, rivals, goal)
    need(not len(rivals))
    slots, own_rule = _goal_slots(sampler, goal), f"{clues[0].relation}.text"
    if len(clues) == 1 and own_rule in sampler.words.book.rules and sampler.chance(0.2):
        return Sample(sampler.words.say(own_rule, **slots, **sampler.words.slots(clues[0])), goal.site)
    sampler.random.shuffle(clues)
    phrases = dict(zip(("phrase", "second_phrase"), map(sampler.words.phrase, clues), strict=False))
    return Sample(
        sampler.words.say("related.text" if len(clues) == 1 else "related.two", **slots, **phrases), goal.site
    )


def by_relation(sampler: Sampler, relation: str) -> Sample:
    goal = sampler.goal(named=0.22)
    reach_m = min(RELATIONS[relation].reach_m, sampler.random.choice([250, 400, 600]))
    landmarks = sampler.landmarks(goal, goal.site.at, reach_m, named=sampler.chance(0.93))
    return _related(sampler, goal, sampler.clue(relation, goal, landmarks), sampler.clue("on_street", goal))


def inside(sampler: Sampler) -> Sample:
    mark = sampler.draw(sampler.pools.wide)
    around = mark.site.at + cmath.rect(0.6 * mark.site.size_m, sampler.random.uniform(0, math.tau))
    within = sampler.landmarks(mark, around, min(mark.site.size_m, 150), named=sampler.chance(0.2))
    goal = need(next((place for place in within if sampler.clue("inside", place, [mark])), None))
    return _related(sampler, goal, sampler.clue("inside", goal, [mark]))


def between(sampler: Sampler) -> Sample:
    goal = sampler.goal(named=0.15)
    if sampler.chance(0.4):
        crossings = sampler.naming.cross_streets(goal.site)
        sides = [along(mark.site.at - goal.site.at, goal.site.street_direction) > 0 for mark in crossings]
        need(True in sides and False in sides)
        ends = sampler.random.sample([crossings[sides.index(side)] for side in (True, False)], 2)
        clues = need(sampler.clue("on_street", goal)), need(sampler.clue("between", goal, ends))
        sampler.set_start(goal.site.at)
        sampler.single_out(goal, *clues)
        slots = _goal_slots(sampler, goal) | {"phrase": sampler.words.phrase(clues[0])}
        return Sample(
            sampler.words.say("related.two", second_phrase=sampler.words.phrase(clues[1]), **slots), goal.site
        )
    return _related(sampler, goal, sampler.clue("between", goal, sampler.either_side(goal, named=True)))


def on_street(sampler: Sampler) -> Sample:
    goal = sampler.goal(named=0.5)
    crossing = sampler.clue("near", goal, sampler.naming.cross_streets(goal.site)[:1])
    return _related(sampler, goal, sampler.clue("on_street", goal), crossing)


def at_intersection(sampler: Sampler) -> Sample:
    goal = sampler.goal(named=0.35)
    corner = [need(sampler.corner_near(goal.site))]
    return _related(
        sampler, goal, sampler.clue("at_corner", goal, corner) or sampler.clue("near", goal, corner)
    )


def _nearest(sampler: Sampler, like: Reference, origin: Reference | complex) -> Reference:
    """The look-alike that is clearly the nearest, whether one measures to centres or to edges."""
    geometry, rows = sampler.geometry, sampler.naming.look_alikes(like)
    at = origin.site.at if isinstance(origin, Reference) else origin
    distances = np.abs(geometry.area.at[rows] - at)
    best = geometry.site(int(rows[distances.argmin()]))
    margin_m = CLEAR_M + (origin.site.size_m if isinstance(origin, Reference) else 0)
    limit_m = CLEAR_RATIO * abs(best.at - at) + margin_m
    need(15 < abs(best.at - at) < 1800 and bool(geometry.extent_m[best.row] < WIDEST_GOAL_M))
    for other in map(geometry.site, rows[distances - geometry.extent_m[rows] < limit_m].tolist()):
        need(abs(other.at - best.at) < 20 or abs(geometry.nearest_point(other, at) - at) > limit_m)
    need(like.category is not None or best.row in sampler.naming.names)
    return Reference(best, like.category)


def nearest(sampler: Sampler) -> Sample:
    like = sampler.by_category() if sampler.chance(0.85) else sampler.draw(sampler.pools.chains)
    sampler.set_start(like.site.at, 100, 1200)
    goal = _nearest(sampler, like, need(sampler.start))
    here = sampler.words.say("common.there" if sampler.start_kind == "in_text" else "common.here")
    return Sample(sampler.words.say("nearest.text", here=here, **_goal_slots(sampler, goal)), goal.site)


def nearest_to_landmark(sampler: Sampler) -> Sample:
    mark = sampler.fixed_point(corner=0.25)
    goal = _nearest(
        sampler, sampler.by_category() if sampler.chance(0.87) else sampler.draw(sampler.pools.chains), mark
    )
    need(abs(goal.site.at - mark.site.at) < 900)
    sampler.set_start(goal.site.at)
    text = sampler.words.say(
        "nearest.to_landmark", mark=sampler.words.thing(mark), **_goal_slots(sampler, goal)
    )
    return Sample(text, goal.site)


def name(sampler: Sampler) -> Sample:
    goal = sampler.draw(sampler.pools.wide if sampler.chance(0.08) else sampler.pools.unique)
    need(bool(sampler.geometry.extent_m[goal.site.row] < 3 * WIDEST_GOAL_M))
    sampler.set_start(goal.site.at)
    return Sample(sampler.words.say("name.text", **_goal_slots(sampler, goal)), goal.site)


def chain(sampler: Sampler) -> Sample:
    like = sampler.draw(sampler.pools.chains)
    sampler.set_start(like.site.at, 100, 700)
    goal = _nearest(sampler, like, need(sampler.start))
    return Sample(sampler.words.say("name.text", **_goal_slots(sampler, goal)), goal.site)


def address(sampler: Sampler) -> Sample:
    goal = sampler.draw(sampler.pools.addressed)
    site, at = goal.site, sampler.geometry.area.at
    tags = sampler.geometry.places[site.row].tags
    number, street = tags["addr:housenumber"], tags["addr:street"]
    sharers = sampler.pools.addresses[number.lower(), street.lower()]
    need(bool(np.abs(at[sharers] - site.at).max() < SAME_PLACE_M))
    sampler.set_start(site.at)
    slots = house_number(number) | {"street": sampler.words.street_named(street)}
    slots |= {key: tags[f"addr:{key}"] for key in ("city", "postcode") if f"addr:{key}" in tags}
    if sampler.chance(0.2) and (categories := sampler.naming.categories_of.get(site.row)):
        is_named = site.row in sampler.naming.names and sampler.chance(0.6)
        slots |= _goal_slots(sampler, goal if is_named else Reference(site, categories[0]))
        return Sample(sampler.words.say("address.with_goal", **slots), site)
    return Sample(sampler.words.say("address.text", **slots), site)
