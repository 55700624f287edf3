"""Describe a point: draft a text, have it followed, and add or swap clues until it leads back."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from rendezvous.answer import Alternative, Answer, Place
from rendezvous.describe.choices import Choices
from rendezvous.describe.description import Description
from rendezvous.describe.draft import Draft
from rendezvous.describe.plain import are_alike, is_corner
from rendezvous.describe.surroundings import Surroundings
from rendezvous.describe.wordbook import Wordbook
from rendezvous.geo import Array, Point, distance_m
from rendezvous.maps.mapfile import MapFile
from rendezvous.relations.clues import Clue, fitting
from rendezvous.relations.naming import Naming, Reference
from rendezvous.resolve.decide import RIVAL_CONFIDENCE
from rendezvous.text.kind_labels import label_in

LEADS_BACK_M = 100
MOST_WORDS = 50
# A text that leads this close ends the search. After PATIENCE tries, any that leads back does.
ARRIVED_M = 45
PATIENCE, MOST_TRIES = 5, 20
# Landmarks are sought this far around, and then, in empty country, that far.
REACHES_M = 500, 2200
LEADS = 8

Follow = Callable[[str], Answer]


class Describer:
    """It may be shared between threads."""

    def __init__(self, map_file: MapFile) -> None:
        self._surroundings = Surroundings(map_file)

    def describe(self, point: Point, start: Point | None, book: Wordbook, follow: Follow) -> Description:
        """`follow` answers a text as someone at the start would."""
        tried: dict[str, Description] = {}
        for naming, draft in self._drafts(point, start, book):
            text, evidence = draft.worded(naming, book)
            if text in tried or len(text.split()) > MOST_WORDS:
                continue
            place, street, cross_street = _labels(naming, draft.goal, book.code)
            said = Description(
                "ambiguous",
                *point,
                0,
                None,
                place,
                street,
                cross_street,
                evidence,
                text=text,
                language=book.code,
            )
            tried[text] = _judged(said, point, follow(text), book)
            best = min(tried.values(), key=_fault)
            is_enough = best.status == "located" and (not any(_fault(best)) or len(tried) >= PATIENCE)
            if is_enough or len(tried) == MOST_TRIES:
                break
        if not tried:
            return Description("not_found", message=_message(book, "nothing_near"), language=book.code)
        return min(tried.values(), key=_fault)

    def _drafts(self, point: Point, start: Point | None, book: Wordbook) -> Iterator[tuple[Naming, Draft]]:
        for reach_m in REACHES_M:
            if naming := self._surroundings.of(point, reach_m):
                plane = naming.geometry.area.plane
                choices = Choices(naming, book, plane.position(point), start and plane.position(start))
                yield from ((naming, draft) for draft in _drafts(choices))
                if len(choices.landmarks(choices.goals[-1])) >= LEADS // 2:
                    return


def _drafts(choices: Choices) -> Iterator[Draft]:
    """The ways to call the goal take turns, but the best has a start on the others."""
    first, *others = (_drafts_of(choices, goal) for goal in choices.goals)
    yield from islice(first, 3)
    for _ in range(LEADS):
        for drafts in (*others, first):
            yield from islice(drafts, 2)


def _drafts_of(choices: Choices, goal: Reference) -> Iterator[Draft]:
    """Each good landmark in turn: first as briefly as tells the goal from its look-alikes, then in full."""
    street, journeys, scored = choices.street(goal), choices.journey(goal), choices.landmarks(goal)
    base = Draft(goal, street, inside=choices.inside(goal))
    if base.inside and street and street.relation == "off_street":
        base = replace(base, street=None)
    elif base.inside and street and choices.is_plain_building(base.inside) and goal.site.row >= 0:
        base = replace(base, inside=None)
    is_cornered = bool(street and street.relation == "at_corner")
    crossing = choices.crossing(goal) if base.street and not is_cornered and goal.street is None else None

    if inside := base.inside:
        scored = [pair for pair in scored if not _are_namesakes(choices, inside, pair[1])]
    marks = [clue for _, clue in scored]
    leads: list[Clue | None] = [*marks[:LEADS]]
    if is_cornered or crossing or base.inside or (not marks and (street or goal.site.row >= 0)):
        leads.insert(sum(welcome > 0 for welcome, _ in scored), None)
    for number, lead in enumerate(leads):
        brief = replace(base, journey=journeys[number % len(journeys)] if journeys else None)
        if lead is None:
            yield replace(brief, crossing=crossing)
            continue
        brief = replace(brief, landmarks=(lead,))
        if is_corner(lead.landmarks[0]):
            # The corner names its street already.
            yield brief if goal.street is not None else replace(brief, street=None)
            continue
        fuller = [replace(brief, crossing=crossing)] if crossing else []
        seconds = [mark for mark in marks if _go_well(choices, lead, mark)]
        fuller += [replace(brief, landmarks=(lead, mark)) for mark in seconds[:3]]
        rivals = _rivals(choices, brief)
        fuller.sort(key=lambda draft: len(_rivals(choices, draft, rivals)))
        if not fuller or len(_rivals(choices, fuller[0], rivals)) == len(rivals):
            yield brief
        yield from fuller[:1]


def _go_well(choices: Choices, first: Clue, second: Clue) -> bool:
    """A second landmark has another name or kind, is in another relation, and adds no arithmetic."""
    one, other = first.landmarks[0], second.landmarks[0]
    is_other = one.site != other.site and (one.category is None or one.category != other.category)
    is_other = is_other and not _are_namesakes(choices, first, second)
    relations = {first.relation, second.relation}
    return is_other and len(relations) == 2 and "two_legs" not in relations and not is_corner(other)


def _are_namesakes(choices: Choices, *clues: Clue) -> bool:
    return are_alike(
        choices.book, *(choices.naming.names.get(clue.landmarks[0].site.row, "") for clue in clues)
    )


def _rivals(choices: Choices, draft: Draft, among: Array | None = None) -> Array:
    """The look-alikes that a person might take the draft to mean."""
    naming, goal = choices.naming, draft.goal
    if among is None:
        among = (
            naming.look_alikes(goal) if goal.site.row >= 0 and goal.street is None else np.zeros(0, dtype=int)
        )
        among = among[np.abs(naming.geometry.area.at[among] - goal.site.at) > ARRIVED_M]
    for clue in draft.clues:
        if len(among) and clue is not draft.journey:
            among = fitting(naming, clue, among, goal.category, None)
    return among


def _labels(naming: Naming, goal: Reference, code: str) -> tuple[Place | None, str | None, str | None]:
    site, place = goal.site, naming.geometry.places.get(goal.site.row)
    street = naming.streets.get(site.street) if abs(site.to_street) < 150 + site.size_m else None
    crossings = naming.cross_streets(site, 1) if street else []
    cross = next((mark.street for mark in crossings if abs(mark.site.at - site.at) < 300), None)
    label = "" if place is None else label_in(code, place.label, place.category)
    return (
        None if place is None else Place(label, place.category, place.osm_id),
        street,
        None if cross is None else naming.streets[cross],
    )


def _message(book: Wordbook, name: str, metres: float = 0) -> str:
    return str(book.plain["messages"][name].format(metres=book.digits(round(metres), grouped=True)))


def _judged(said: Description, point: Point, answer: Answer, book: Wordbook) -> Description:
    """The description with the locator's verdict on it."""
    if answer.lat is None or answer.lon is None:
        return replace(said, message=_message(book, "leads_nowhere"))
    guess = Alternative(
        answer.lat, answer.lon, answer.confidence, answer.place, answer.street, answer.cross_street
    )
    here: list[Alternative] = []
    elsewhere: list[Alternative] = []
    for option in (guess, *answer.alternatives):
        is_here = distance_m(point, (option.lat, option.lon)) <= LEADS_BACK_M
        (here if is_here else elsewhere).append(option)
    error_m = round(distance_m(point, (guess.lat, guess.lon)), 1)
    confidence = here[0].confidence if here else 0.0
    said = replace(said, confidence=confidence, alternatives=tuple(elsewhere), error_m=error_m)
    if guess not in here:
        return replace(said, message=_message(book, "leads_away", error_m))
    said = replace(said, status=answer.status, radius_m=answer.radius_m)
    if answer.status != "located":
        if elsewhere and (rival := elsewhere[0]).confidence >= RIVAL_CONFIDENCE:
            return replace(
                said, message=_message(book, "has_rival", distance_m(point, (rival.lat, rival.lon)))
            )
        return replace(said, message=_message(book, "unsure"))
    return said


def _fault(description: Description) -> tuple[bool, bool, float]:
    """The least is the best: located before ambiguous, and of those that arrive, the first."""
    if description.status == "located":
        return False, False, max((description.error_m or 0) - ARRIVED_M, 0)
    return True, description.radius_m is None, -description.confidence
