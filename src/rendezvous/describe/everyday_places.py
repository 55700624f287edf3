"""Short descriptions of a mapped place."""

from __future__ import annotations

import cmath

import numpy as np

from rendezvous.describe.atlas import along
from rendezvous.describe.clues import Clue
from rendezvous.describe.directory import SAME_PLACE_M, Reference
from rendezvous.describe.relations import RELATIONS
from rendezvous.describe.stage import WIDEST_GOAL_M, Scene, Stage, need
from rendezvous.describe.templates import GRAMMAR, Piece, Text

# The second nearest must be this much farther, or a follower could not tell.
CLEAR_RATIO, CLEAR_M = 1.08, 12


def _goal_slots(stage: Stage, goal: Reference) -> dict[str, str | Text]:
    words = stage.words
    slots: dict[str, str | Text] = {"goal": words.thing(goal), "bare_goal": words.thing(goal, "")}
    return slots | ({"is_named": ""} if goal.category is None else {"a_goal": words.thing(goal, "a")})


def _related(stage: Stage, goal: Reference, clue: Clue | None, *more: Clue | None) -> Scene:
    """The goal and a clue, to which `more` are added as needed, and now and then when not."""
    clues = [need(clue)]
    stage.set_start(goal.site.at)
    rivals = stage.fitting(clues[0], stage.rivals(goal), goal)
    for extra in more:
        if extra and stage.chance(0.3 if len(rivals) else 0.1):
            clues.append(extra)
            rivals = stage.fitting(extra, rivals, goal)
    need(not len(rivals))
    slots, own_rule = _goal_slots(stage, goal), f"{clues[0].relation}.text"
    if len(clues) == 1 and own_rule in GRAMMAR and stage.chance(0.2):
        return Scene(stage.words.say(own_rule, **slots, **stage.words.slots(clues[0])), goal.site)
    stage.random.shuffle(clues)
    phrases = dict(zip(("phrase", "second_phrase"), map(stage.words.phrase, clues), strict=False))
    return Scene(
        stage.words.say("related.text" if len(clues) == 1 else "related.two", **slots, **phrases), goal.site
    )


def by_relation(stage: Stage, relation: str) -> Scene:
    goal = stage.goal(named=0.22)
    reach_m = min(RELATIONS[relation].reach_m, stage.random.choice([250, 400, 600]))
    landmarks = stage.landmarks(goal, goal.site.at, reach_m, named=stage.chance(0.93))
    return _related(stage, goal, stage.clue(relation, goal, landmarks), stage.clue("on_street", goal))


def inside(stage: Stage) -> Scene:
    mark = stage.draw(stage.cast.wide)
    around = mark.site.at + cmath.rect(0.6 * mark.site.size_m, stage.random.uniform(0, 7))
    within = stage.landmarks(mark, around, min(mark.site.size_m, 150), named=stage.chance(0.2))
    goal = need(next((place for place in within if stage.clue("inside", place, [mark])), None))
    return _related(stage, goal, stage.clue("inside", goal, [mark]))


def between(stage: Stage) -> Scene:
    goal = stage.goal(named=0.15)
    if stage.chance(0.4):
        crossings = stage.directory.cross_streets(goal.site)
        sides = [along(mark.site.at - goal.site.at, goal.site.street_direction) > 0 for mark in crossings]
        need(True in sides and False in sides)
        ends = stage.random.sample([crossings[sides.index(side)] for side in (True, False)], 2)
        clues = need(stage.clue("on_street", goal)), need(stage.clue("between", goal, ends))
        stage.set_start(goal.site.at)
        stage.single_out(goal, *clues)
        slots = _goal_slots(stage, goal) | {"phrase": stage.words.phrase(clues[0])}
        return Scene(
            stage.words.say("related.two", second_phrase=stage.words.phrase(clues[1]), **slots), goal.site
        )
    return _related(stage, goal, stage.clue("between", goal, stage.either_side(goal, named=True)))


def on_street(stage: Stage) -> Scene:
    goal = stage.goal(named=0.5)
    crossing = stage.clue("near", goal, stage.directory.cross_streets(goal.site)[:1])
    return _related(stage, goal, stage.clue("on_street", goal), crossing)


def at_intersection(stage: Stage) -> Scene:
    goal = stage.goal(named=0.35)
    corner = [need(stage.corner_near(goal.site))]
    return _related(stage, goal, stage.clue("at_corner", goal, corner) or stage.clue("near", goal, corner))


def _nearest(stage: Stage, like: Reference, origin: Reference | complex) -> Reference:
    """The look-alike that is clearly the nearest, whether one measures to centres or to edges."""
    atlas, rows = stage.atlas, stage.directory.look_alikes(like)
    at = origin.site.at if isinstance(origin, Reference) else origin
    distances = np.abs(atlas.area.at[rows] - at)
    best = atlas.site(int(rows[distances.argmin()]))
    margin_m = CLEAR_M + (origin.site.size_m if isinstance(origin, Reference) else 0)
    limit_m = CLEAR_RATIO * abs(best.at - at) + margin_m
    need(15 < abs(best.at - at) < 1800 and bool(atlas.extent_m[best.row] < WIDEST_GOAL_M))
    for other in map(atlas.site, rows[distances - atlas.extent_m[rows] < limit_m].tolist()):
        need(abs(other.at - best.at) < 20 or abs(atlas.nearest_point(other, at) - at) > limit_m)
    need(like.category is not None or best.row in stage.directory.names)
    return Reference(best, like.category)


def nearest(stage: Stage) -> Scene:
    like = stage.by_category() if stage.chance(0.85) else stage.draw(stage.cast.chains)
    stage.set_start(like.site.at, 100, 1200)
    goal = _nearest(stage, like, need(stage.start))
    here = stage.words.say("common.there" if stage.start_kind == "in_text" else "common.here")
    return Scene(stage.words.say("nearest.text", here=here, **_goal_slots(stage, goal)), goal.site)


def nearest_to_landmark(stage: Stage) -> Scene:
    mark = stage.fixed_point(corner=0.25)
    goal = _nearest(stage, stage.by_category() if stage.chance(0.87) else stage.draw(stage.cast.chains), mark)
    need(abs(goal.site.at - mark.site.at) < 900)
    stage.set_start(goal.site.at)
    text = stage.words.say("nearest.to_landmark", mark=stage.words.thing(mark), **_goal_slots(stage, goal))
    return Scene(text, goal.site)


def name(stage: Stage) -> Scene:
    goal = stage.draw(stage.cast.wide if stage.chance(0.08) else stage.cast.unique)
    need(bool(stage.atlas.extent_m[goal.site.row] < 3 * WIDEST_GOAL_M))
    stage.set_start(goal.site.at)
    return Scene(stage.words.say("name.text", **_goal_slots(stage, goal)), goal.site)


def chain(stage: Stage) -> Scene:
    like = stage.draw(stage.cast.chains)
    stage.set_start(like.site.at, 100, 700)
    goal = _nearest(stage, like, need(stage.start))
    return Scene(stage.words.say("name.text", **_goal_slots(stage, goal)), goal.site)


def address(stage: Stage) -> Scene:
    goal = stage.draw(stage.cast.addressed)
    site, at = goal.site, stage.atlas.area.at
    tags = stage.atlas.places[site.row].tags
    number, street = tags["addr:housenumber"], tags["addr:street"]
    sharers = stage.cast.addresses[number.lower(), street.lower()]
    need(bool(np.abs(at[sharers] - site.at).max() < SAME_PLACE_M))
    stage.set_start(site.at)
    slots: dict[str, str | Text] = {"number": [Piece(number, "number")], "street": [Piece(street, "street")]}
    slots |= {key: tags[f"addr:{key}"] for key in ("city", "postcode") if f"addr:{key}" in tags}
    if stage.chance(0.2) and (categories := stage.directory.categories_of.get(site.row)):
        is_named = site.row in stage.directory.names and stage.chance(0.6)
        slots |= _goal_slots(stage, goal if is_named else Reference(site, categories[0]))
        return Scene(stage.words.say("address.with_goal", **slots), site)
    return Scene(stage.words.say("address.text", **slots), site)
