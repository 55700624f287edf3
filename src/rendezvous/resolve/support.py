"""Each phrase's term in the posterior at one candidate: what it matched, and whether that supports it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from rendezvous.link.mentions import Kind, Mention
from rendezvous.resolve.encoding import OF_THE_START
from rendezvous.resolve.posterior import Posterior
from rendezvous.resolve.scorer import Scores

if TYPE_CHECKING:
    from rendezvous.link.frames.route import RouteClue

# A phrase supports the answer when it adds nearly as much to its score as to any candidate's, from nearby.
SUPPORT_MARGIN = 2.5
SUPPORT_REACH_M = {Kind.STREET: 250, Kind.CATEGORY: 300, Kind.INTERSECTION: 100}
USUAL_REACH_M = 600
# A loose match, such as part of a name or one common word, counts only from close by.
LOOSE_QUALITY, LOOSE_REACH_M = 0.55, 80
# Of the referents that would serve, the one that fits the phrase best is taken.
FIT_BONUS = 10
HERE_M, ON_STREET_M = 5, 40
# The cosine of the widest angle between a stated heading and the true one that still agrees.
HEADING_AGREES = 0.4

# A row of `Encoding.sightings`: nearest, direction, site, quality, is_present, is_inside.
_Sighting = tuple[complex, complex, int, float, bool, bool]


class Match(NamedTuple):
    """The referent of a mention that bears most on a candidate, and its offset from the candidate."""

    mention: Mention
    site: int
    offset: complex
    quality: float
    is_inside: bool
    supports: bool


def matches_at(posterior: Posterior, candidate: int) -> list[Match]:
    """One for each phrase: its reading that best supports the candidate."""
    if posterior.scores:
        return list(_telling(_scored(posterior, posterior.scores, candidate), _anchors(posterior, candidate)))
    if posterior.route:
        return [_on_route(posterior, clue, candidate) for clue in posterior.route.clues]
    statement = posterior.query.reading.statement
    return [
        _stated(posterior, mention, candidate)
        for mention in (statement.mentions if statement else ())
        if mention.is_landmark
    ]


def heading_agrees(posterior: Posterior, candidate: int, heading: Mention) -> bool:
    """Whether the candidate lies that way from the start, by the compass or by the street grid."""
    offset = posterior.position(candidate) - (posterior.query.start or 0)
    stated, grid = (
        posterior.query.reading.direction(heading),
        posterior.candidates.sites["grid"].item(candidate),
    )
    return any(
        (offset * way.conjugate()).real > HEADING_AGREES * abs(offset * way)
        for way in (stated, stated * grid)
    )


def _stated(posterior: Posterior, mention: Mention, candidate: int) -> Match:
    at, index = posterior.position(candidate), posterior.query.index
    if mention.position is not None or mention.referents is None:
        return Match(mention, -1, (mention.position or 0) - at, mention.fit, False, True)
    if mention.kind == Kind.STREET:
        shapes = index.shapes(tuple(mention.referents.rows.tolist()))
        foot, road = shapes.nearest(at)
        return Match(mention, road, foot - at, mention.fit, False, True)
    row = posterior.candidates.rows.item(candidate)
    row = row if row in mention.referents.rows else index.footprint(mention.referents).best(1, at)[0]
    return Match(mention, row, index.area.at.item(row) - at, mention.fit, False, True)


def _on_route(posterior: Posterior, clue: RouteClue, candidate: int) -> Match:
    """A landmark supports a route's end if it was seen on the way there."""
    assert posterior.route
    at = posterior.position(candidate)
    way = posterior.route.ways.get(at)
    if not (way and (seen := way.sighting(clue))):
        match = _stated(posterior, clue.senses[0].mention, candidate)
        return match._replace(supports=abs(match.offset) < LOOSE_REACH_M)
    mention, view = seen
    if mention.kind == Kind.STREET or view.row < 0:
        return _stated(posterior, mention, candidate)
    return Match(
        mention, view.row, posterior.query.index.area.at.item(view.row) - at, view.quality, False, True
    )


def _scored(posterior: Posterior, scores: Scores, candidate: int) -> list[Match]:
    query, candidates, encoding = posterior.query, posterior.candidates, scores.encoding
    at, own_row = candidates.at.item(candidate), candidates.rows.item(candidate)
    anchors = _anchors(posterior, candidate)
    seen = encoding.sightings[:, candidate].tolist()
    shown = _worthiest(encoding.owners, scores.referent_scores[:, candidate].tolist(), seen)
    shortfalls = (scores.terms.max(axis=1) - scores.terms[:, candidate]).tolist()
    unknown_ends = {mention.stop for mention in query.unknown_names}
    matches = []
    for index, mention in enumerate(encoding.mentions):
        if index not in shown or mention.kind in OF_THE_START:
            continue
        # The "Tower" of an unknown "Zorblax Tower" is not any other tower.
        if mention.first in unknown_ends and mention.kind == Kind.CATEGORY:
            continue
        nearest, _, site, quality, _, is_inside = shown[index]
        distance = abs(nearest - at)
        is_anchor = mention in anchors or mention is query.start_mention
        is_loose = quality < LOOSE_QUALITY or (mention.is_plain and mention.length == 1)
        reach_m = LOOSE_REACH_M if is_loose else SUPPORT_REACH_M.get(mention.kind, USUAL_REACH_M)
        is_near = distance <= reach_m and shortfalls[index] <= SUPPORT_MARGIN
        supports = (site == own_row and site >= 0) or is_anchor or is_near or distance < ON_STREET_M
        matches.append(Match(mention, site, nearest - at, quality, is_inside, supports))
    return matches


def _worthiest(owners: list[int], scores: list[float], seen: list[_Sighting]) -> dict[int, _Sighting]:
    """For each mention, the referent that counts."""
    best: dict[int, float] = {}
    shown = {}
    for owner, score, sighting in zip(owners, scores, seen, strict=True):
        worth = score + FIT_BONUS * sighting[3]
        if owner not in best or worth > best[owner]:
            best[owner], shown[owner] = worth, sighting
    return shown


def _anchors(posterior: Posterior, candidate: int) -> tuple[Mention | None, ...]:
    """The mentions that a derived point is measured from."""
    derived = posterior.candidates.derived
    return derived[candidate].anchors if candidate < len(derived) else ()


def _telling(matches: list[Match], anchors: tuple[Mention | None, ...]) -> Iterator[Match]:
    """Doubtful readings are kept only if they support the candidate."""

    def preference(match: Match) -> tuple[bool, bool, bool]:
        is_joined = match.mention.kind in (Kind.INTERSECTION, Kind.ADDRESS)
        return not match.supports, match.mention.is_rival, not (is_joined and abs(match.offset) < HERE_M)

    kept: list[Mention] = []
    for match in sorted(matches, key=preference):
        mention = match.mention
        is_doubtful = mention.is_rival or (mention.is_plain and (mention.fit < 1 or mention.length == 1))
        if mention.kind == Kind.INTERSECTION and abs(match.offset) >= HERE_M and mention not in anchors:
            continue
        if (match.supports or not is_doubtful) and not any(map(mention.overlaps, kept)):
            kept.append(mention)
            yield match
