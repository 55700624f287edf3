"""A reading: a parse linked to one area of a map."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from rendezvous.geo import heading
from rendezvous.index.area_index import AreaIndex
from rendezvous.link.constraints import ALLOWED, Constraint, likelihood
from rendezvous.link.frames.area import AreaLinker
from rendezvous.link.frames.denial import link_denials
from rendezvous.link.frames.proposal import Proposal
from rendezvous.link.mentions import Kind, Mention
from rendezvous.link.misheard import with_misheard
from rendezvous.link.names import find_names
from rendezvous.link.proposals import find_proposals, kind_in_area
from rendezvous.link.prose import (
    MOST_LANDMARKS,
    add_branches,
    corrected,
    find_categories,
    find_intersections,
    settle,
)
from rendezvous.link.statement import Statement, read_statement
from rendezvous.link.team_names import with_team_names
from rendezvous.link.understanding import not_understood
from rendezvous.link.unmatched import find_unmatched
from rendezvous.text.concepts import Span
from rendezvous.text.frames.offset import is_heading, pair_legs
from rendezvous.text.parse import Parse
from rendezvous.text.phrasing import Phrasing
from rendezvous.text.quantities import Quantity

MOST_DIRECTIONS = 16


@dataclass(frozen=True)
class Reading:
    parse: Parse
    text: Phrasing
    """The parse's, with its typos of keywords mended."""
    mentions: list[Mention]
    """In the order of the text, rivals included."""
    quantities: list[Quantity]
    constraints: list[Constraint]
    skipped: frozenset[int]
    """The tokens that the constraints take. No mention or quantity begins or ends with one."""
    statement: Statement | None

    def of_kind(self, *kinds: Kind) -> list[Mention]:
        return [mention for mention in self.mentions if mention.kind in kinds]

    def direction(self, mention: Mention) -> complex:
        """The unit offset that a DIRECTION mention states."""
        return heading(self.text.tokens[mention.first].bearing_deg or 0)

    @property
    def has_foreign_words(self) -> bool:
        """Whether any word was glossed that is no part of a name or an address on the map."""
        names = [one for one in self.of_kind(Kind.NAME, Kind.STREET, Kind.ADDRESS) if not one.is_rival]
        named = self.skipped.union(*(mention.span.indices for mention in names))
        return any(token.is_glossed and at not in named for at, token in enumerate(self.text.tokens))

    @cached_property
    def not_understood(self) -> list[Span]:
        return not_understood(self.text, self.mentions, self.skipped)

    @cached_property
    def headings(self) -> list[Mention]:
        """The directions that seem to be said of the start."""
        return [mention for mention in self.of_kind(Kind.DIRECTION) if is_heading(self.text, mention.first)]

    @cached_property
    def legs(self) -> list[tuple[Quantity, Mention]]:
        """Each stated distance that has a direction, with that direction."""
        directions = self.of_kind(Kind.DIRECTION) if self.quantities else []
        legs = pair_legs(self.quantities, [mention.span for mention in directions])
        return [(quantity, directions[index]) for quantity, index in legs]


def link(parse: Parse, index: AreaIndex) -> Reading:
    text = corrected(parse.phrasing, index.gazetteer)
    # Names see the words as typed: a word that looks like a misspelt keyword may be a misspelt name.
    found = [
        *_points(parse, index),
        *find_names(parse.phrasing, index.gazetteer),
        *find_categories(text, index.gazetteer),
    ]
    found = with_misheard(found, parse.phrasing, index.gazetteer)
    add_branches(found, index.gazetteer)
    found = with_team_names(found, parse.phrasing, index.gazetteer)
    areas = AreaLinker(parse, found, index).constraints() if parse.areas else []
    proposals = find_proposals(parse, text, found, areas, index)
    framed = {token for proposal in proposals if not proposal.failure for token in proposal.covered}
    areas = [area for area in areas if framed.isdisjoint(area.span.indices)]
    constraints = areas
    if parse.denials:
        whole = _landmarks(text, [replace(mention) for mention in found], proposals, frozenset(), index)
        denials = list(link_denials(parse, whole, proposals, areas, index))
        denied = {token for denial in denials for token in denial.taken.indices}
        constraints = [*(area for area in areas if denied.isdisjoint(area.span.indices)), *denials]
    skipped = frozenset(token for constraint in constraints for token in constraint.taken.indices)
    skipped |= parse.area_tokens
    if skipped:
        found = [mention for mention in found if skipped.isdisjoint(mention.span.indices)]
        proposals = [proposal for proposal in proposals if skipped.isdisjoint(proposal.covered)]
    landmarks = _narrowed(_landmarks(text, found, proposals, skipped, index), constraints, index)
    proposals = proposals or kind_in_area(landmarks, constraints, index)
    statement = read_statement(parse, proposals, landmarks, skipped, index) if text.is_brief else None
    if skipped:
        landmarks = [one for one in landmarks if skipped.isdisjoint((one.first, one.stop - 1))]
    mentions = landmarks[:MOST_LANDMARKS] + _directions(text, landmarks, skipped)[:MOST_DIRECTIONS]
    mentions.sort(key=lambda mention: (mention.first, -mention.stop))
    quantities = [one for one in text.quantities if skipped.isdisjoint((one.first, one.stop - 1))]
    return Reading(parse, text, mentions, quantities, constraints, skipped, statement)


def _points(parse: Parse, index: AreaIndex) -> Iterator[Mention]:
    for at, token in enumerate(parse.phrasing.tokens):
        if token.point:
            yield Mention(Kind.COORDINATES, at, at + 1, position=index.area.plane.position(token.point))


def _landmarks(
    text: Phrasing, found: list[Mention], proposals: list[Proposal], skipped: frozenset[int], index: AreaIndex
) -> list[Mention]:
    """The likeliest first."""
    known = {mention.span for mention in found if mention.kind == Kind.STREET}
    # A frame can tell that the "Park" of "34th and Park" is a street.
    parts = {
        part.span: part
        for one in proposals
        if not one.failure
        for part in one.parts
        if part.kind == Kind.STREET
    }
    found = [*found, *(part for span, part in parts.items() if span not in known and part.is_landmark)]
    if text.is_brief:
        found = [
            mention for mention in found if mention.span in parts or not _is_named_after(mention, text, index)
        ]
    found = settle(found, text)
    joined = list(
        find_intersections([mention for mention in found if mention.kind == Kind.STREET], index.gazetteer)
    )
    for mention in (proposal.mention for proposal in proposals):
        if mention.is_landmark and not any(
            other.span == mention.span and other.kind == mention.kind for other in found + joined
        ):
            joined.append(mention)
    landmarks = [*found, *joined, *find_unmatched(text, found + joined, text.measured | skipped)]
    return sorted(landmarks, key=lambda mention: (mention.is_rival, mention.is_plain))


def _is_named_after(mention: Mention, text: Phrasing, index: AreaIndex) -> bool:
    """Whether it is the name of a park or the like, and only part of that of a street."""
    last = text.tokens[mention.stop - 1].key
    is_place = last in index.gazetteer.classes.category_words and last not in text.say.street_type
    return mention.kind == Kind.STREET and mention.fit < 1 and is_place


def _narrowed(landmarks: list[Mention], constraints: list[Constraint], index: AreaIndex) -> list[Mention]:
    """Leave out the referents that lie outside the areas, and those of the goal that are denied."""
    if not constraints:
        return landmarks
    named = [one for one in landmarks if one.kind in (Kind.NAME, Kind.CATEGORY) and not one.is_rival]
    goal = min(named, key=lambda mention: mention.first, default=None)
    for mention in landmarks:
        if mention.is_landmark and mention.referents and mention.kind != Kind.STREET:
            own = [one for one in constraints if not one.is_denial or (goal and mention.overlaps(goal))]
            is_allowed = likelihood(own, index.area.at[mention.referents.rows]) >= ALLOWED
            # A namesake that fits much less well is not meant merely because it is allowed.
            if mention.referents.quality[is_allowed].max(initial=0) >= 0.6 * mention.referents.quality.max():
                mention.referents = mention.referents.only(is_allowed)
    return landmarks


def _directions(text: Phrasing, landmarks: list[Mention], skipped: frozenset[int]) -> list[Mention]:
    named = {
        index
        for mention in landmarks
        if not mention.is_rival and mention.kind in (Kind.NAME, Kind.STREET)
        for index in range(mention.first, mention.stop)
    }
    return [
        Mention(Kind.DIRECTION, index, index + 1)
        for index, token in enumerate(text.tokens)
        if token.bearing_deg is not None
        and index not in skipped
        # In "Main Street west of the park", a street called Main Street West must not take the direction.
        and (index not in named or text.word(index + 1) in text.say.of)
    ]
