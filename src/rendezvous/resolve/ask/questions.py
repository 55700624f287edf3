"""Choose the question whose reply says most about where the goal is, and put it in words."""

from __future__ import annotations

import re
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rendezvous.answer import Question, QuestionOption
from rendezvous.geo import Array
from rendezvous.index.area_index import AreaIndex
from rendezvous.index.sights import OUT_OF_SIGHT_M, Sight, Sighting, distances_m, nearest_point
from rendezvous.maps.tile_index import PLACE, SPOT
from rendezvous.resolve.ask.caller import SIGHT_M, chances, likelihoods
from rendezvous.resolve.ask.weighing import parts_of
from rendezvous.resolve.choice import Choice, choose
from rendezvous.resolve.posterior import Posterior
from rendezvous.resolve.support import ON_STREET_M
from rendezvous.text.language_codes import ENGLISH
from rendezvous.text.phrasebook import Phrasebook, phrasebook

MOST_THINGS = 4
# Things are sought around this many distinct spots, and judged on this many candidates.
SPOTS_TRIED, CANDIDATES_JUDGED = 8, 64
# In nats. A thing that tells less is not worth the time that it takes to say.
LEAST_GAIN = 0.01
# A thing that is in sight of every spot this likely, beside the best, is shared by all.
RIVAL_SHARE = 0.1
# Streets come last, where one mention of a sign serves for them all.
SPOKEN_ORDER = ("place", "kind", "corner", "street")
OPTION_ID = re.compile(r"q\d+[a-z]-[0-9a-z]*", re.IGNORECASE)


class Thing(NamedTuple):
    """A sighting, with the area and the spot that it was seen from."""

    sighting: Sighting
    area_index: AreaIndex
    origin: complex


@dataclass(frozen=True)
class Inquiry:
    """A question, and the things that its options name."""

    question: Question
    things: list[Thing]

    def likelihoods(self, index: AreaIndex, at: Array) -> Array:
        """By option, then position, with one more position for a goal that is at none of them."""
        return likelihoods(*_chances(self.things, _distances(self.things, index, at)))


class _Spot(NamedTuple):
    part: Posterior
    choice: Choice


def inquire(posterior: Posterior, number: int, asked: Collection[Sight], book: Phrasebook) -> Inquiry | None:
    """The conversation's question of this number, if there is anything left to ask."""
    beliefs = [(part, part.probability * part.share) for part in parts_of(posterior) if len(part.probability)]
    spots = [_Spot(part, one) for part, belief in beliefs for one in _choices(part, belief)]
    spots = sorted(spots, key=lambda spot: -spot.choice.mass)[:SPOTS_TRIED]
    things = _things(spots, asked)
    if not things:
        return None
    likely = spots[:2] + [
        spot for spot in spots[2:] if spot.choice.mass >= RIVAL_SHARE * spots[0].choice.mass
    ]
    columns, weights, rivals = [], [], []
    for part, belief in beliefs:
        own = [choice.candidate for owner, choice in likely if owner is part]
        judged = (-belief).argsort(kind="stable")[:CANDIDATES_JUDGED]
        apart = _distances(things, part.query.index, part.at[[*judged.tolist(), *own]])
        columns.append(apart[:, : len(judged)])
        rivals.append(apart[:, len(judged) :])
        weights.append(belief[judged])
    weight, to_rivals = np.concatenate(weights), np.hstack(rivals)
    is_shared = (to_rivals <= SIGHT_M).all(axis=1) & (to_rivals.shape[1] > 1)
    seen, pull = _chances(things, np.hstack(columns))
    picked = _most_telling(seen, pull, np.append(weight, max(1 - weight.sum(), 0)), things, ~is_shared)
    return _worded([things[at] for at in sorted(picked)], number, book) if picked else None


def _choices(part: Posterior, belief: Array) -> list[Choice]:
    return choose(part.at, belief.astype(np.float32), SPOTS_TRIED, 0.5)


def _things(spots: Sequence[_Spot], asked: Collection[Sight]) -> list[Thing]:
    found: dict[Sight, Thing] = {}
    for part, (candidate, _) in spots:
        index, sites, at = part.query.index, part.candidates.sites, part.at.item(candidate)
        is_on_street = abs(sites["to_street"].item(candidate)) <= ON_STREET_M
        roads = _roads_near(index, at)
        for sighting in index.sights.around(at, sites["street"].item(candidate) if is_on_street else -1):
            if sighting.sight not in asked and _can_be_seen(sighting, index, roads):
                found.setdefault(sighting.sight, Thing(sighting, index, at))
    return list(found.values())


def _roads_near(index: AreaIndex, at: complex) -> set[int]:
    """Only a road in the open is ever a site's nearest street, which tells it from a tunnel or an arcade."""
    sites, rows = index.area.sites, index.area.sites_near(at, OUT_OF_SIGHT_M)
    kinds = sites["kind"][rows]
    return set(sites["street"][rows[(kinds == PLACE) | (kinds == SPOT)]].tolist())


def _can_be_seen(sighting: Sighting, index: AreaIndex, roads: set[int]) -> bool:
    (sort, name), row, _ = sighting
    if sort == "street":
        return row in roads
    if sort == "corner":
        return all(index.area.sites[field].item(row) in roads for field in ("street", "cross_street"))
    # A station or a post office may bear just the name of its town, which is all around.
    words = [word for word in str(name).split() if not word.isdigit()]
    town = index.named_areas.named(" ".join(words)) if sort == "place" and words else None
    return not (town and town.presence == "here")


def _distances(things: Sequence[Thing], index: AreaIndex, at: Array) -> Array:
    return distances_m([index.sights.shape(thing.sighting.sight) for thing in things], at)


def _chances(things: Sequence[Thing], distance_m: Array) -> tuple[Array, Array]:
    sightings = [thing.sighting for thing in things]
    return chances(distance_m, [one.sight.sort for one in sightings], [one.trust for one in sightings])


def _most_telling(seen: Array, pull: Array, weight: Array, things: list[Thing], is_open: Array) -> list[int]:
    """One at a time, the things that add most to the mutual information of the reply and the goal."""
    seen, pull, weight = (array.astype(np.float32) for array in (seen, pull, weight))
    picked: list[int] = []
    information = 0.0
    while len(picked) < MOST_THINGS and len(rest := np.flatnonzero(is_open)):
        trials = np.array([[*picked, one] for one in rest.tolist()])
        given = likelihoods(seen[trials], pull[trials])
        overall = given @ weight
        gains = ((given * np.log(given)) @ weight - overall * np.log(overall)).sum(axis=1)
        if picked and gains.max() < information + LEAST_GAIN:
            break
        information, best = gains.max(), rest.item(gains.argmax())
        picked.append(best)
        # Two options for one spot would both be true.
        is_open = is_open & [thing.origin != things[best].origin for thing in things]
    return picked


def _worded(things: list[Thing], number: int, book: Phrasebook) -> Inquiry:
    things = sorted(things, key=lambda thing: SPOKEN_ORDER.index(thing.sighting.sight.sort))
    # The check ties an id to its question, so that it cannot be taken for a reply to another. It is of the
    # English words, so that an id holds in any language.
    check = zlib.crc32(_sentence(things, phrasebook(ENGLISH)).encode()) >> 16
    ids = [f"q{number}{letter}-{check:04x}" for letter in "abcde"]
    options = [
        QuestionOption(key, _label(thing, book), *_point(thing))
        for key, thing in zip(ids, things, strict=False)
    ]
    none = QuestionOption(ids[len(things)], book.wording["none"], None, None)
    return Inquiry(Question(_sentence(things, book), (*options, none)), things)


def _sentence(things: list[Thing], book: Phrasebook) -> str:
    wording = book.wording
    said: dict[str, list[str]] = {sort: [] for sort in SPOKEN_ORDER}
    for thing in things:
        said[thing.sighting.sight.sort].append(_label(thing, book))
    phrases = [*said["place"], *said["kind"], *(wording["corner"].format(name=one) for one in said["corner"])]
    phrases += [wording["street"].format(name=_listed(said["street"], wording))] if said["street"] else []
    return wording["question"].format(things=_listed(phrases, wording))


def _listed(phrases: list[str], wording: dict[str, str]) -> str:
    *first, last = phrases
    if not first:
        return last
    return wording["several" if first[1:] else "two"].format(first=wording["comma"].join(first), last=last)


def _label(thing: Thing, book: Phrasebook) -> str:
    (sight, row, _), index, _ = thing
    if sight.sort == "kind":
        return book.kinds[str(sight.name)]
    if sight.sort == "corner":
        first, last = index.labels.streets(index.area.sites, row)
        return book.wording["crossing"].format(first=first, last=last)
    place = index.area.place_label(row)
    return place.label if place else index.area.street_labels[row]


def _point(thing: Thing) -> tuple[float, float]:
    (sight, row, _), index, origin = thing
    at = (
        nearest_point(index.sights.shape(sight), origin)
        if sight.sort == "street"
        else index.area.at.item(row)
    )
    return index.area.plane.point(at)
