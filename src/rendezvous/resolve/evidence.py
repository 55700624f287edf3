"""Why an answer is where it is: what each phrase matched, and how that lies from the answer."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from rendezvous.answer import Evidence
from rendezvous.geo import bearing_deg, compass_word
from rendezvous.link.mentions import KIND_NAMES, Kind, Mention
from rendezvous.maps.tile_index import STREET
from rendezvous.resolve.encoding import OF_THE_START
from rendezvous.resolve.query import Query
from rendezvous.resolve.scorer import Scores
from rendezvous.resolve.shortlist import Candidates

# A phrase supports the answer when it adds nearly as much to its score as to any candidate's, from nearby.
SUPPORT_MARGIN = 2.5
SUPPORT_REACH_M = {Kind.STREET: 250, Kind.CATEGORY: 300, Kind.INTERSECTION: 100}
USUAL_REACH_M = 600
# A loose match, such as part of a name or one common word, counts only from close by.
LOOSE_QUALITY, LOOSE_REACH_M = 0.55, 80
# Of the referents that would serve, the one that fits the phrase best is shown.
FIT_BONUS = 10
HERE_M, ON_STREET_M = 5, 40
# The cosine of the widest angle between a stated heading and the true one that still agrees.
HEADING_AGREES = 0.4

# A row of `Encoding.sightings`: nearest, direction, site, quality, is_present, is_inside.
_Sighting = tuple[complex, complex, int, float, bool, bool]


class _Match(NamedTuple):
    """The referent of a mention that bears most on the answer, and its offset from the answer."""

    mention: Mention
    site: int
    offset: complex
    relation: str | None
    """In words, unless the offset says it."""
    supports: bool


def unmatched_evidence(text: str, query: Query) -> list[Evidence]:
    """The names, and the kinds of place, that the map lacks."""
    spans = [
        (query.reading.span(mention), KIND_NAMES[mention.kind])
        for mention in query.reading.of_kind(Kind.UNMATCHED, Kind.CATEGORY)
        if not mention.is_rival and not (mention.meaning and len(mention.meaning.rows))
    ]
    return [Evidence(text[slice(*span)], span, kind, None, "not on the map", False) for span, kind in spans]


def evidence_for(
    candidate: int, text: str, query: Query, candidates: Candidates, scores: Scores
) -> tuple[Evidence, ...]:
    encoding = scores.encoding
    at, own_row = candidates.at.item(candidate), candidates.rows.item(candidate)
    reckoned = candidates.reckoned[candidate].anchors if candidate < len(candidates.reckoned) else ()
    seen = encoding.sightings[:, candidate].tolist()
    shown = _worthiest(encoding.owners, scores.referent_scores[:, candidate].tolist(), seen)
    shortfalls = (scores.terms.max(axis=1) - scores.terms[:, candidate]).tolist()
    kinds, own_street = query.scene.sites["kind"], candidates.sites["street"].item(candidate)
    unknown_ends = {mention.stop for mention in query.unknown_names}
    matches = []
    for index, mention in enumerate(encoding.mentions):
        if index not in shown or mention.kind in OF_THE_START:
            continue
        # The "Tower" of an unknown "Zorblax Tower" is not any other tower.
        if mention.first in unknown_ends and mention.kind == Kind.CATEGORY:
            continue
        nearest, _, site, quality, _, is_inside = shown[index]
        is_itself = site == own_row and site >= 0
        is_street = site >= 0 and kinds.item(site) == STREET
        distance = abs(nearest - at)
        is_reckoned = mention in reckoned or mention is query.start_mention
        is_loose = quality < LOOSE_QUALITY or (mention.is_plain and mention.length == 1)
        reach_m = LOOSE_REACH_M if is_loose else SUPPORT_REACH_M.get(mention.kind, USUAL_REACH_M)
        is_near = distance <= reach_m and shortfalls[index] <= SUPPORT_MARGIN
        if is_itself or (site < 0 and distance < HERE_M):
            relation = "the answer itself"
        elif is_inside:
            relation = "around the answer"
        elif is_street and distance < ON_STREET_M and site == own_street:
            relation = "the answer's street"
        else:
            relation = None
        supports = is_itself or is_reckoned or is_near or distance < ON_STREET_M
        matches.append(_Match(mention, site, nearest - at, relation, supports))
    found = [
        *(_labelled(match, text, query, at) for match in _telling(matches)),
        *unmatched_evidence(text, query),
        *_headings(text, query, candidates, candidate),
    ]
    return tuple(sorted(found, key=lambda evidence: evidence.span))


def _worthiest(owners: list[int], scores: list[float], seen: list[_Sighting]) -> dict[int, _Sighting]:
    """For each mention, the referent to show."""
    best: dict[int, float] = {}
    shown = {}
    for owner, score, sighting in zip(owners, scores, seen, strict=True):
        worth = score + FIT_BONUS * sighting[3]
        if owner not in best or worth > best[owner]:
            best[owner], shown[owner] = worth, sighting
    return shown


def _telling(matches: list[_Match]) -> Iterator[_Match]:
    """Each phrase's reading that best supports the answer. Doubtful readings are kept only if they do."""

    def preference(match: _Match) -> tuple[bool, bool, bool]:
        is_joined = match.mention.kind in (Kind.INTERSECTION, Kind.ADDRESS)
        return not match.supports, match.mention.is_rival, not (is_joined and abs(match.offset) < HERE_M)

    kept: list[Mention] = []
    for match in sorted(matches, key=preference):
        mention = match.mention
        is_doubtful = mention.is_rival or (mention.is_plain and (mention.fit < 1 or mention.length == 1))
        if mention.kind == Kind.INTERSECTION and abs(match.offset) >= HERE_M:
            continue
        if (match.supports or not is_doubtful) and not any(map(mention.overlaps, kept)):
            kept.append(mention)
            yield match


def _labelled(match: _Match, text: str, query: Query, at: complex) -> Evidence:
    labels = query.scene.labels
    start, end = query.reading.span(match.mention)
    place = labels.place(match.site)
    label = place.label if place else labels.street_or_corner(match.site)
    if match.mention.kind == Kind.ADDRESS and place:
        label = labels.address(match.site)
    relation = match.relation or _in_words(match.offset)
    return Evidence(
        text[start:end],
        (start, end),
        KIND_NAMES[match.mention.kind],
        label or text[start:end],
        f"{relation}, the start" if match.mention is query.start_mention else relation,
        match.supports,
        place.osm_id if place else None,
        *query.scene.area.plane.point(at + match.offset),
        round(abs(match.offset), 1),
        round(bearing_deg(match.offset)) % 360 if match.offset else None,
    )


def _headings(text: str, query: Query, candidates: Candidates, candidate: int) -> Iterator[Evidence]:
    if query.start is None:
        return
    offset, grid = candidates.at.item(candidate) - query.start, candidates.sites["grid"].item(candidate)
    for mention in query.reading.headings:
        stated = query.reading.direction(mention)
        agrees = any(
            (offset * way.conjugate()).real > HEADING_AGREES * abs(offset * way)
            for way in (stated, stated * grid)
        )
        start, end = query.reading.span(mention)
        yield Evidence(text[start:end], (start, end), "direction", "the start", _in_words(-offset), agrees)


def _in_words(offset: complex) -> str:
    distance = abs(offset)
    if distance < HERE_M:
        return "beside the answer"
    rounded = 5 * round(distance / 5) if distance < 100 else 10 * round(distance / 10)
    amount = f"{rounded} m" if rounded < 1000 else f"{distance / 1000:.1f} km"
    return f"{amount} {compass_word(bearing_deg(offset))}"
