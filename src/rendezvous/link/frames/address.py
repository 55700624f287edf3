"""Find an address or a hundred block on a map."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from rendezvous.answer import Precision
from rendezvous.index.area_index import AreaIndex
from rendezvous.index.houses import Allowed, HousePosition
from rendezvous.index.referents import Referents
from rendezvous.index.streets import Street
from rendezvous.link.frames.corner_number import from_corner, is_numbered_by_corners
from rendezvous.link.frames.proposal import FIT_POWER, FramePoint, Proposal
from rendezvous.link.frames.slots import SaidStreet, StreetSlots
from rendezvous.link.mentions import Kind, Mention
from rendezvous.text.concepts import Span
from rendezvous.text.frames.address import Address, HundredBlock
from rendezvous.text.house_numbers import HouseNumber

MOST_STREETS = 6
# Nobody counts so many places of a kind.
LEAST_UNCOUNTED = 20
# A name that fits less well than this may be another street's: the trust left with a mapped number, and
# without.
SURE_FIT, MAPPED_TRUST, ESTIMATED_TRUST = 0.68, 0.75, 0.5
# The likelihood of a street that has no place for the number; and the trust in it, if other numbers rule it
# out.
UNPLACED, IMPOSSIBLE = 0.01, 0.2
# As a landmark in prose: the fit of a number that is not mapped, and the most that it may be out by.
ESTIMATE_FIT, ROUGH_FIT, ROUGH_M, LOOSEST_M = 0.7, 0.4, 70, 150


def propose_address(frame: Address, slots: StreetSlots, is_allowed: Allowed) -> Proposal | None:
    said = slots.street(frame.street, "first" if frame.is_number_first else "last")
    if not said or not _is_whole(frame, said, slots):
        return None
    points: list[FramePoint] = []
    guesses: list[FramePoint] = []
    for street, fit in sorted(said.fits.by_street.items(), key=lambda item: -item[1])[:MOST_STREETS]:
        houses = _houses(frame, street, slots, is_allowed)
        roads = _roads_by(street, houses, slots.index)
        for house, road in zip(houses, roads, strict=True):
            estimate = "" if house.method == "mapped" else house.method
            trust = house.trust * (1 if fit >= SURE_FIT else ESTIMATED_TRUST if estimate else MAPPED_TRUST)
            precision: Precision = "block" if isinstance(frame, HundredBlock) else "address"
            weight = fit**FIT_POWER * house.likelihood
            points.append(
                FramePoint(house.at, house.spread_m, precision, weight, trust, house.row, estimate, road)
            )
        if not houses:
            guesses += _whole_street(frame.number, street, fit, slots.index)
    span = Span(min(frame.span.first, said.span.first), max(frame.span.stop, said.span.stop))
    if not points and not (guesses and said.is_firm):
        return None
    best = max(points + guesses, key=lambda point: point.weight)
    failure = "no_number" if best in guesses else None
    mention = Mention(Kind.ADDRESS, *span) if failure else _as_landmark(span, best, points)
    return Proposal(frozenset(span.indices), mention, points + guesses, (said.mention,), failure)


def names_corner(frame: Address, slots: StreetSlots) -> bool:
    """The "10-31" of "Carrera 16, 10-31" is a house, and not two streets."""
    said = (
        frame.number.second is not None and not frame.is_number_first and slots.street(frame.street, "last")
    )
    return bool(said and is_numbered_by_corners(said.name))


def _is_whole(frame: Address, said: SaidStreet, slots: StreetSlots) -> bool:
    """With no type, "Madison" is no street in "3 Madison Garden", nor "cafes" in "2 cafes"."""
    # "A Bond no. 9" is a shop.
    before, say = slots.text.word(said.span.first - 1), slots.text.say
    if (
        not (frame.is_number_first or said.name.type)
        and before in say.definite_article | say.indefinite_article
        and not slots.text.tokens[said.span.first - 1].is_glossed
    ):
        return False
    text = slots.text
    if said.name.type and frame.is_number_first:
        return True
    if said.name.core[0].isdigit() and not said.name.type and not text.tokens[said.span.stop - 1].is_ordinal:
        return bool(said.name.directions) and frame.is_number_first
    outer = said.span.stop if frame.is_number_first else frame.span.stop
    runs_on = (
        not text.pauses_at(outer) and text.tokens[outer].key in slots.index.gazetteer.classes.category_words
    )
    # In capitals or in none, only a type tells "2 Gardens" from a count.
    is_kind = text.tokens[said.span.stop - 1].key in slots.index.gazetteer.classes.category_words
    return not runs_on and (
        said.is_firm
        or (
            text.is_brief
            and not (is_kind and frame.number.first < LEAST_UNCOUNTED and not isinstance(frame, HundredBlock))
        )
    )


def _houses(frame: Address, street: Street, slots: StreetSlots, is_allowed: Allowed) -> list[HousePosition]:
    numbering, number = slots.index.numbering, frame.number
    if isinstance(frame, HundredBlock):
        return numbering.block(street, number.first, is_allowed)
    houses = numbering.house(street, number, is_allowed, may_vote=slots.text.is_brief)
    if not any(house.method == "mapped" and house.likelihood >= 1 for house in houses):
        houses = from_corner(number, street, slots.index) or houses
    is_flat_first = frame.is_number_first and number.second and "/" in slots.text.typed(*frame.span)
    if is_flat_first and not any(house.likelihood >= 1 for house in houses):
        # "4/452 High Street" is flat 4 of number 452.
        second = number.second or 0
        return numbering.house(street, HouseNumber(second, last=second), is_allowed, may_vote=False) or houses
    return houses


def _roads_by(street: Street, houses: list[HousePosition], index: AreaIndex) -> list[int]:
    if len(street.rows) < 2 or not houses:
        return (street.rows or [-1])[:1] * len(houses)
    shapes = index.shapes(tuple(street.rows))
    return [shapes.nearest(house.at)[1] for house in houses]


def _whole_street(number: HouseNumber, street: Street, fit: float, index: AreaIndex) -> Iterator[FramePoint]:
    """The street's middle; or its nearest number, if it has some."""
    houses = index.numbering.houses(street)
    course = index.shapes(tuple(street.rows)).middle if street.rows else houses.at
    if not len(course):
        return
    at = complex(course[np.abs(course - course.mean()).argmin()])
    if len(houses.values):
        at = complex(houses.at[np.abs(houses.values - houses.value_of(number)).argmin()])
    spread_m = 25 + float(np.quantile(np.abs(course - at), 0.9))
    trust = IMPOSSIBLE if len(houses.values) else 1
    yield FramePoint(at, spread_m, "street", fit**FIT_POWER * UNPLACED * trust, trust)


def _as_landmark(span: Span, best: FramePoint, points: list[FramePoint]) -> Mention:
    if best.row >= 0:
        qualities = {one.row: (one.weight / best.weight) ** (1 / FIT_POWER) for one in points if one.row >= 0}
        return Mention(Kind.ADDRESS, *span, Referents.from_qualities(qualities))
    if best.spread_m > LOOSEST_M:
        return Mention(Kind.ADDRESS, *span)
    return Mention(
        Kind.ADDRESS, *span, position=best.at, fit=ESTIMATE_FIT if best.spread_m <= ROUGH_M else ROUGH_FIT
    )
