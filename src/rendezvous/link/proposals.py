"""Find all of a parse's frames on a map, and keep those that no wider one takes in."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from rendezvous.geo import Array
from rendezvous.index.area_index import AreaIndex
from rendezvous.link.constraints import ALLOWED, Constraint, likelihood
from rendezvous.link.frames.address import names_corner, propose_address
from rendezvous.link.frames.corner import propose_corner, propose_segment
from rendezvous.link.frames.highway import propose_road_point, propose_span_point
from rendezvous.link.frames.offset import propose_offset
from rendezvous.link.frames.proposal import MAPPED_SHARE, FramePoint, Proposal
from rendezvous.link.frames.slots import StreetSlots
from rendezvous.link.mentions import Kind, Mention
from rendezvous.text.frames.address import Address, unit_tokens
from rendezvous.text.frames.corner import Corner, Segment
from rendezvous.text.frames.highway import RoadPoint, SpanPoint
from rendezvous.text.frames.offset import Offset
from rendezvous.text.parse import Parse
from rendezvous.text.phrasing import Phrasing

TYPED_SPREAD_M = 10
# Prose is searched for no more addresses than this.
MOST_ADDRESSES = 16
# A frame that the map refutes gives way to a name that fits its words this well.
LOOSE_NAME = 0.7
# An area of up to this radius, with so few places of a kind, singles them out.
LARGEST_AREA_M, FEW_PLACES = 5000, 5


def find_proposals(
    parse: Parse, mended: Phrasing, found: list[Mention], areas: list[Constraint], index: AreaIndex
) -> list[Proposal]:
    """`found` are the names, kinds of place and coordinates of the text, rivals and all."""
    proposals = [
        Proposal(frozenset(one.span.indices), one, [FramePoint(one.position, TYPED_SPREAD_M, "point")])
        for one in found
        if one.position is not None
    ]
    if parse.frames:
        slots = StreetSlots(parse, mended, found, index)
        proposals += filter(None, _streets(parse, slots, found))
        proposals += filter(None, _addresses(parse, slots, areas, proposals.copy()))
        origins = [one for one in (*found, *(p.mention for p in proposals)) if one.is_landmark]
        # By the compass or by the grid? From a corner, the network must tell.
        origins = [one for one in origins if one.kind != Kind.INTERSECTION]
        offsets = (
            propose_offset(frame, slots, origins) for frame in parse.frames if isinstance(frame, Offset)
        )
        proposals += filter(None, offsets)
    if not proposals:
        return []
    names = [frozenset(one.span.indices) for one in found if one.kind == Kind.NAME and one.is_whole_name]
    loose = [frozenset(one.span.indices) for one in found if one.kind == Kind.NAME and one.fit > LOOSE_NAME]
    kept: list[Proposal] = []
    for one in sorted(proposals, key=lambda one: (-len(one.covered), bool(one.failure), -_best_weight(one))):
        # "5 Napkin Burger" is no address, and "Dean & DeLuca" no corner.
        is_name = any(
            one.covered < name or (one.covered == name and _may_be_name(one, mended)) for name in names
        )
        is_name = is_name or bool(one.failure and any(one.covered <= name for name in loose))
        if not is_name and not any(one.covered <= other.covered for other in kept):
            kept.append(one)
    return kept


def kind_in_area(landmarks: list[Mention], constraints: list[Constraint], index: AreaIndex) -> list[Proposal]:
    """ "The pharmacy in Brockley" is any of those there, and one that the map lacks besides."""
    kinds = [one for one in landmarks if not one.is_rival]
    is_bounded = any(one.is_on_map and one.radius_m < LARGEST_AREA_M for one in constraints)
    if (
        not is_bounded
        or len(kinds) != 1
        or kinds[0].kind != Kind.CATEGORY
        or not kinds[0].is_landmark
        or not kinds[0].referents
    ):
        return []
    sizes = index.area.sites["size_m"]
    points = [
        FramePoint(
            index.area.at.item(row), TYPED_SPREAD_M + sizes.item(row), "place", quality**2, MAPPED_SHARE, row
        )
        for row, quality in islice(kinds[0].referents.items(), FEW_PLACES + 1)
    ]
    return [Proposal(frozenset(kinds[0].span.indices), kinds[0], points)] if len(points) <= FEW_PLACES else []


def _best_weight(proposal: Proposal) -> float:
    return max((point.weight for point in proposal.points), default=0)


def _may_be_name(proposal: Proposal, text: Phrasing) -> bool:
    """Whether a name of the very same words is likelier: "a 7-Eleven" is no corner."""
    is_weak = bool(proposal.failure) or all(point.estimate for point in proposal.points)
    has_article = (
        text.word(min(proposal.covered) - 1) in text.say.indefinite_article | text.say.definite_article
    )
    return is_weak or has_article or all(text.tokens[index].is_count for index in proposal.covered)


def _addresses(
    parse: Parse, slots: StreetSlots, areas: list[Constraint], streets: list[Proposal]
) -> Iterator[Proposal | None]:
    # The 23 of "5 AV, W 23 ST" is a street's.
    named = {index for one in streets if not one.failure for part in one.parts for index in part.span.indices}
    frames = [
        one
        for one in parse.frames
        if isinstance(one, Address) and (not named.issuperset(one.span.indices) or names_corner(one, slots))
    ]
    in_units = unit_tokens(parse.phrasing) if frames else set()

    def is_allowed(at: Array) -> Array:
        return likelihood(here, at) >= ALLOWED

    numbered: set[int] = set()
    for frame in frames[:MOST_ADDRESSES]:
        # In "Liberty Court, 200 Rector Place" the number goes with the street after it.
        if (
            not frame.is_number_first
            and frame.span.stop - 1 in numbered
            and parse.phrasing.pauses_at(frame.span.first)
        ):
            continue
        here = [area for area in areas if area.is_on_map and area.span.first != frame.span.first]
        if frame.span.stop - 1 in in_units and frame.span.first - 1 in in_units:
            continue
        proposal = propose_address(frame, slots, is_allowed if here else None)
        if proposal and frame.is_number_first:
            numbered.update(frame.span.indices)
        # The number of "Broadway 10013" is a postcode, unless the street has such a house.
        is_postcode = len(here) < sum(area.is_on_map for area in areas) and not frame.is_number_first
        yield None if proposal and is_postcode and proposal.failure else proposal


def _streets(parse: Parse, slots: StreetSlots, found: list[Mention]) -> Iterator[Proposal | None]:
    for frame in parse.frames:
        match frame:
            case Corner():
                yield propose_corner(frame, slots)
            case Segment():
                yield propose_segment(frame, slots)
            case RoadPoint():
                yield propose_road_point(frame, slots)
            case SpanPoint():
                yield propose_span_point(frame, found, slots.index)
