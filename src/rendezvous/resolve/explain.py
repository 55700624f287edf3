"""A decision as an answer: its place in words, its evidence and its message. Nothing reads these back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from rendezvous.answer import Alternative, Answer, Evidence
from rendezvous.geo import Point, bearing_deg, compass_word
from rendezvous.link.constraints import ALLOWED
from rendezvous.link.mentions import KIND_NAMES, Kind
from rendezvous.maps.tile_index import PLACE, STREET
from rendezvous.resolve.decide import Cause, Decision, Option
from rendezvous.resolve.posterior import Posterior
from rendezvous.resolve.query import Query
from rendezvous.resolve.support import HERE_M, ON_STREET_M, Match, heading_agrees
from rendezvous.text.concepts import Span
from rendezvous.text.language import Language
from rendezvous.text.phrasing import Phrasing

LONGEST_QUOTE, MOST_QUOTES = 60, 3
# The messages of these reasons go on to list the names that the map lacks.
_LISTING = frozenset({"no_place", "no_match", "several_matches", "weak_evidence"})


def explain(decision: Decision, language: Language) -> Answer:
    posterior, reason = decision.posterior, decision.reason
    message = _message(reason, posterior, language) if reason else None
    evidence = (
        [*_unmatched(posterior.query, decision.matches), *_constraints(decision, posterior)]
        if posterior
        else []
    )
    code = reason.code if reason else None
    if not decision.options or not posterior:
        return Answer(decision.status, evidence=_in_order(evidence), message=message, reason=code)
    chosen, *alternatives = map(_spot, decision.options)
    candidate = decision.options[0].candidate
    evidence += [_matched(match, posterior, candidate) for match in decision.matches]
    evidence += _measures(posterior, candidate)
    return Answer(
        decision.status,
        **vars(chosen),
        radius_m=decision.radius_m,
        evidence=_in_order(evidence),
        alternatives=tuple(alternatives),
        message=message,
        reason=code,
        precision=decision.precision,
        route=_route(posterior, candidate),
    )


def _route(posterior: Posterior, candidate: int) -> tuple[Point, ...] | None:
    way = posterior.route.ways.get(posterior.position(candidate)) if posterior.route else None
    return tuple(map(posterior.query.index.area.plane.point, way.line)) if way else None


def _in_order(evidence: list[Evidence]) -> tuple[Evidence, ...]:
    return tuple(sorted(evidence, key=lambda item: item.span))


def _spot(option: Option) -> Alternative:
    posterior, candidate, confidence = option
    index, row = posterior.query.index, posterior.candidates.rows.item(candidate)
    # A place that the text does not mention only stands in for the spot where it is.
    is_meant = not posterior.scores or posterior.scores.encoding.is_mentioned[candidate]
    own = index.area.place_label(row) if is_meant else None
    city, postcode = index.named_areas.at(posterior.position(candidate))
    street, cross_street = index.labels.streets(posterior.candidates.sites, candidate)
    # A number is given only with the street that it belongs to.
    is_own_street = own is not None and own.street in (street, "")
    if own and own.street and posterior.points and posterior.points[candidate].precision == "address":
        # A square or a hamlet may be an address's street, and have no road.
        street, is_own_street = street if posterior.points[candidate].street >= 0 else own.street, True
    return Alternative(
        *posterior.point(candidate),
        round(confidence, 3),
        index.labels.place(row) if is_meant else None,
        street,
        cross_street,
        own.house_number if own and own.house_number and is_own_street else None,
        (own and own.postcode) or postcode,
        (own and own.city) or city,
    )


def _message(reason: Cause, posterior: Posterior | None, language: Language) -> str:
    template, parts = language.messages["reasons"][reason.code], language.messages["parts"]
    if posterior is None:
        return template
    text = posterior.query.reading.text
    sources = dict.fromkeys(part.source for part in (posterior, *posterior.rivals))
    message = template.format(phrase=_quoted(text, reason.spans), detail=", ".join(sources))
    if reason.code in _LISTING and (missing := [mention.span for mention in posterior.query.unknown_names]):
        return parts["missing"].format(message=message, phrase=_quoted(text, missing))
    return message


def _quoted(text: Phrasing, spans: Sequence[Span]) -> str:
    quotes = dict.fromkeys(f'"{" ".join(text.typed(*span).split())[:LONGEST_QUOTE]}"' for span in spans)
    return text.language.messages["parts"]["or"].join(list(quotes)[:MOST_QUOTES])


def _item(
    text: Phrasing, span: Span, kind: str, matched: str | None, relation: str, *, supports: bool
) -> Evidence:
    return Evidence(text.typed(*span), text.characters(*span), kind, matched, relation, supports)


def _unmatched(query: Query, matches: list[Match]) -> Iterator[Evidence]:
    """The names, and the kinds of place, that the map lacks."""
    for mention in query.reading.of_kind(Kind.UNMATCHED, Kind.CATEGORY):
        if not (mention.is_rival or mention.is_landmark or any(mention.overlaps(m.mention) for m in matches)):
            yield _item(
                query.reading.text,
                mention.span,
                KIND_NAMES[mention.kind],
                None,
                "not on the map",
                supports=False,
            )


def _constraints(decision: Decision, posterior: Posterior) -> Iterator[Evidence]:
    text = posterior.query.reading.text
    at = np.array([posterior.position(option.candidate) for option in decision.options[:1]], complex)
    for one in posterior.query.reading.constraints:
        holds = bool((one.likelihood(at) >= ALLOWED).any()) if len(at) else False
        if one.is_denial:
            yield _item(text, one.span, "denied", text.typed(*one.span), "ruled out", supports=holds)
        elif one.is_on_map:
            relation = "around the answer" if holds else "elsewhere on the map"
            yield _item(text, one.span, "area", one.label, relation, supports=holds)
        elif not holds:
            yield _item(text, one.span, "area", None, "not on the map", supports=False)


def _matched(match: Match, posterior: Posterior, candidate: int) -> Evidence:
    query, mention, site = posterior.query, match.mention, match.site
    index, text, distance = query.index, query.reading.text, abs(match.offset)
    place = index.labels.place(site)
    label = place.label if place else index.labels.street_or_corner(site)
    if mention.kind == Kind.ADDRESS and place:
        label = index.labels.address(site)
    kind = index.sites["kind"].item(site) if site >= 0 else PLACE
    if distance < HERE_M and (site < 0 or site == posterior.candidates.rows.item(candidate)):
        relation = "the answer itself"
    elif match.is_inside:
        relation = "around the answer"
    elif (
        kind == STREET
        and distance < ON_STREET_M
        and site == posterior.candidates.sites["street"].item(candidate)
    ):
        relation = "the answer's street"
    else:
        relation = _in_words(match.offset)
    return Evidence(
        text.typed(*mention.span),
        text.characters(*mention.span),
        KIND_NAMES[mention.kind],
        label or text.typed(*mention.span),
        f"{relation}, the start" if mention is query.start_mention else relation,
        match.supports,
        place.osm_id if place else None,
        *index.area.plane.point(posterior.position(candidate) + match.offset),
        round(distance, 1),
        round(bearing_deg(match.offset)) % 360 if distance > 0.05 else None,
    )


def _measures(posterior: Posterior, candidate: int) -> Iterator[Evidence]:
    """The directions from the start, and the distances as they were read."""
    query, text = posterior.query, posterior.query.reading.text
    if query.start is not None and posterior.scores:
        relation = _in_words(query.start - posterior.position(candidate))
        for heading in query.reading.headings:
            agrees = heading_agrees(posterior, candidate, heading)
            yield _item(text, heading.span, "direction", "the start", relation, supports=agrees)
    for quantity in query.reading.quantities:
        if quantity.metres:
            span = Span(quantity.first, quantity.stop)
            yield _item(
                text, span, "distance", f"{quantity.metres:,.0f} m", "the distance as read", supports=True
            )


def _in_words(offset: complex) -> str:
    distance = abs(offset)
    if distance < HERE_M:
        return "beside the answer"
    rounded = 5 * round(distance / 5) if distance < 100 else 10 * round(distance / 10)
    amount = f"{rounded} m" if rounded < 1000 else f"{distance / 1000:.1f} km"
    return f"{amount} {compass_word(bearing_deg(offset))}"
