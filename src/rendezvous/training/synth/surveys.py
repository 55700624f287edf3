"""Longer descriptions, as given by someone who looks at a map: a kind of place and several clues."""

from __future__ import annotations

import numpy as np

from rendezvous.geo import Array
from rendezvous.relations import RELATIONS
from rendezvous.relations.clues import Clue
from rendezvous.relations.naming import Reference
from rendezvous.text.templates import WRITING, A, Piece, Text
from rendezvous.training.synth.sampler import Sample, Sampler, need

MOST_CLUES = 5
# With more look-alikes than this by the named street or landmark, another goal is the quicker way.
MOST_RIVALS = 25
_SHARES: dict[str, float] = WRITING["clue_shares"]
TELLING_SHARES: dict[str, float] = WRITING["telling_shares"]
# Clues that hold only for someone who comes along the goal's street.
_ALONG_STREET = ("hand", "before", "after", "pass_on_hand", "start_blocks")
# Clues that are said first, in this order, since they tell of the journey.
_JOURNEY = ("from_start", "start_distance", "start_blocks", "turn", "route")
# Clues whose landmark is put between twins, so that its nearness tells nothing.
_MIDWAY = ("direction", "before", "after", "pass_on_hand", "blocks_from", "distance")
_BY_CROSS_STREET = ("before", "after", "near")
# Clues of one family would repeat each other.
_FAMILY = dict.fromkeys(_JOURNEY, "journey") | dict.fromkeys(("corner", "at_corner", "mid_block"), "corner")


def _clue(
    sampler: Sampler, relation: str, goal: Reference, *, named: bool, around: complex | None = None
) -> Clue | None:
    """A true clue whose landmark is near the goal, or else `around` a position."""
    site, (_, count, reach_m) = goal.site, RELATIONS[relation]
    if count == 0:
        return sampler.clue(relation, goal)
    if relation == "at_corner":
        return sampler.clue(relation, goal, [corner] if (corner := sampler.corner_near(site)) else [])
    if relation == "inside":
        areas = [row for row in sampler.geometry.places_around(site.at) if row in sampler.naming.names]
        return sampler.clue(relation, goal, [Reference(sampler.geometry.site(row)) for row in areas])
    if relation == "between":
        return sampler.clue(relation, goal, sampler.either_side(goal, named=named))
    if relation in _BY_CROSS_STREET and sampler.chance(0.15):
        crossings = sampler.naming.cross_streets(site)[:3]
        return sampler.clue(relation, goal, sampler.random.sample(crossings, len(crossings)))
    if relation == "on_the_way":
        around, named = (site.at + need(sampler.start)) / 2, True
    named = (named or relation == "not_by") and relation != "group"
    if around is None:
        around, radius_m = site.at, min(reach_m, sampler.random.choice([70, 120, 200, 300]))
    else:
        radius_m = 50 if relation == "not_by" else 80
    return sampler.clue(relation, goal, sampler.landmarks(goal, around, radius_m, named=named))


def _is_new(clue: Clue, clues: list[Clue]) -> bool:
    families = [_FAMILY.get(other.relation, other.relation) for other in clues]
    spoken = {mark.site.row for other in clues for mark in other.landmarks}
    repeats = families.count(_FAMILY.get(clue.relation, clue.relation)) > (clue.relation == "direction")
    is_street_again = clue.detail.street is not None and any(c.relation == "turn" for c in clues)
    return not repeats and not is_street_again and not any(mark.site.row in spoken for mark in clue.landmarks)


def _names_cross_street(clue: Clue) -> bool:
    """Such a clue means something only when the goal's own street is named too."""
    return any(mark.street is not None for mark in clue.landmarks)


def _is_anchor(clue: Clue) -> bool:
    """Whether it says, by a name, where on the map to look."""
    is_named = any(mark.category is None for mark in clue.landmarks)
    return clue.detail.street is not None or (is_named and clue.relation not in ("on_the_way", "not_by"))


def _complete(sampler: Sampler, goal: Reference, clues: list[Clue], twin: Array | None = None) -> Sample:
    """Add clues until no rival is left. Each must also fit the `twin`, so that it tells nothing about it."""

    def is_welcome(clue: Clue) -> bool:
        return _is_new(clue, clues) and (twin is None or len(sampler.fitting(clue, twin, goal)) > 0)

    middle = None if twin is None else (goal.site.at + complex(sampler.geometry.area.at[twin[0]])) / 2
    has_street = any(clue.detail.street is not None for clue in clues)
    wants_street = sampler.chance(0.75) or any(map(_names_cross_street, clues))
    if wants_street and not has_street and (clue := sampler.clue("on_street", goal)) and is_welcome(clue):
        clues.append(clue)
        has_street = True
    need(has_street or not any(map(_names_cross_street, clues)))
    if not any(map(_is_anchor, clues)):
        relation = (
            "around" if twin is not None else sampler.pick({"near": 1, "direction": 3, "same_block": 1})
        )
        clues.append(need(_clue(sampler, relation, goal, named=True, around=middle)))
        need(twin is None or len(sampler.fitting(clues[-1], twin, goal)) > 0)
    if sampler.chance(0.6) and (clue := sampler.clue("from_start", goal)) and is_welcome(clue):
        clues.append(clue)

    rivals = sampler.rivals(goal)
    for clue in sorted(clues, key=_is_anchor, reverse=True):
        rivals = sampler.fitting(clue, rivals, goal)
        need(len(rivals) < MOST_RIVALS)
    wanted = sampler.random.choice([2, 2, 3] if twin is not None else [2, 3, 3, 4, 4, 5])
    for _ in range(12):
        if len(clues) >= (MOST_CLUES if len(rivals) else wanted):
            break
        clue = _clue(sampler, sampler.pick(_SHARES), goal, named=sampler.chance(0.5))
        if clue and (has_street or not _names_cross_street(clue)) and is_welcome(clue):
            left = sampler.fitting(clue, rivals, goal)
            if len(left) < len(rivals) or len(clues) < wanted - bool(len(rivals)):
                clues.append(clue)
                rivals = left
    need(not len(rivals) and len(clues) > 1)
    return Sample(_compose(sampler, goal, clues), goal.site)


def _compose(sampler: Sampler, goal: Reference, clues: list[Clue]) -> Text:
    words = sampler.words
    sampler.random.shuffle(clues)
    clues.sort(key=lambda clue: (clue.relation != "on_street", clue.relation not in _JOURNEY))
    opening, later = [], []
    phrases: Text = []
    for clue in clues:
        if clue.relation in _JOURNEY and sampler.chance(0.55):
            opening.append(words.sentence(clue, goal))
        elif words.has_phrase(clue) and sampler.chance(
            0.85 if clue.relation == "on_street" else 0.3 if phrases else 0.5
        ):
            phrases += words.say("survey.joint") if phrases else [Piece(" ")]
            phrases += words.phrase(clue)
        else:
            later.append(words.sentence(clue, goal))
    slots = {"goal": words.thing(goal), "a_goal": words.thing(goal, A), "phrases": phrases}
    sentences = [*opening, words.say("survey.goal", **slots), *later]
    if later and not opening and sampler.chance(0.06):
        sentences.append(sentences.pop(0))
    return [piece for sentence in sentences for piece in (*sentence, *words.say("survey.stop"))]


def survey(sampler: Sampler) -> Sample:
    goal = sampler.goal(named=0.12)
    sampler.set_start(goal.site.at, 200, line=goal.site.street_direction if sampler.chance(0.25) else 0)
    return _complete(sampler, goal, [])


def twins(sampler: Sampler, relation: str) -> Sample:
    """The goal has a look-alike nearby, and only one clue, of the given relation, tells them apart."""
    # Without a landmark, only the street can say where to look.
    goal, other = sampler.twins(on_one_street=not RELATIONS[relation].landmarks or sampler.chance(0.6))
    site, twin, middle = goal.site, np.array([other.row]), (goal.site.at + other.at) / 2

    def set_start() -> None:
        """Around the middle of the two, so that being nearer to it is no hint."""
        if relation in ("from_start", "start_distance", "turn"):
            sampler.set_start(middle, 100, 450, line=other.at - site.at if relation == "from_start" else 0)
        else:
            sampler.set_start(
                middle, 300, 1800, line=site.street_direction if relation in _ALONG_STREET else 0
            )
        need(abs(need(sampler.start) - site.at) > 120)

    needs_start = relation in (*_JOURNEY, *_ALONG_STREET)
    if needs_start:
        set_start()
    around = other.at if relation == "not_by" else middle if relation in _MIDWAY else None
    clue = need(_clue(sampler, relation, goal, named=sampler.chance(0.75), around=around))
    need(not len(sampler.fitting(clue, twin, goal)))
    if not needs_start:
        set_start()
    return _complete(sampler, goal, [clue], twin)
