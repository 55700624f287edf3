"""A decision as an answer: its place in words, its evidence and its message. Nothing reads these back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rendezvous.answer import Alternative, Answer, Evidence, Place, Question
from rendezvous.geo import Point, bearing_deg, compass_word
from rendezvous.link.constraints import ALLOWED
from rendezvous.link.mentions import KIND_NAMES, Kind
from rendezvous.maps.tile_index import PLACE, STREET
from rendezvous.resolve.decide import Cause, Decision, Option
from rendezvous.resolve.posterior import Posterior
from rendezvous.resolve.query import Query
from rendezvous.resolve.support import HERE_M, ON_STREET_M, Match, heading_agrees
from rendezvous.text.concepts import Span
from rendezvous.text.kind_labels import label_in
from rendezvous.text.phrasebook import Phrasebook
from rendezvous.text.phrasing import Phrasing

LONGEST_QUOTE, MOST_QUOTES = 60, 3
# The messages of these reasons go on to list the names that the map lacks.
_LISTING = frozenset({"no_place", "no_match", "several_matches", "weak_evidence"})


def explain(decision: Decision, question: Question | None, language: str, book: Phrasebook) -> Answer:
    """`language` is the one that the description was read in."""
    posterior, reason = decision.posterior, decision.reason
    message = _message(reason, posterior, book) if reason else None
    evidence = (
        [*_unmatched(posterior.query, decision.matches, book), *_constraints(decision, posterior, book)]
        if posterior
        else []
    )
    code = reason.code if reason else None
    if not decision.options or not posterior:
        return Answer(
            decision.status,
            evidence=_in_order(evidence),
            message=message,
            reason=code,
            question=question,
            language=language,
        )
    chosen, *alternatives = (_spot(option, book) for option in decision.options)
    candidate = decision.options[0].candidate
    evidence += [_matched(match, posterior, candidate, book) for match in decision.matches]
    evidence += _measures(posterior, candidate, book)
    return Answer(
        decision.status,
        **vars(chosen),
        radius_m=decision.radius_m,
        evidence=_in_order(evidence),
        alternatives=tuple(alternatives),
        message=message,
        reason=code,
        precision=decision.precision,
        language=language,
        question=question,
        route=_route(posterior, candidate),
    )


def _route(posterior: Posterior, candidate: int) -> tuple[Point, ...] | None:
    way = posterior.route.ways.get(posterior.position(candidate)) if posterior.route else None
    return tuple(map(posterior.query.index.area.plane.point, way.line)) if way else None


def _in_order(evidence: list[Evidence]) -> tuple[Evidence, ...]:
    return tuple(sorted(evidence, key=lambda item: item.span))


def _labelled(place: Place | None, book: Phrasebook) -> Place | None:
    if place and (label := label_in(book.code, place.label, place.category)) != place.label:
        return replace(place, label=label)
    return place


def _spot(option: Option, book: Phrasebook) -> Alternative:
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
        _labelled(index.labels.place(row), book) if is_meant else None,
        street,
        cross_street,
        own.house_number if own and own.house_number and is_own_street else None,
        (own and own.postcode) or postcode,
        (own and own.city) or city,
    )


def _message(reason: Cause, posterior: Posterior | None, book: Phrasebook) -> str:
    template = book.reasons[reason.code]
    if posterior is None:
        return template
    text = posterior.query.reading.text
    sources = dict.fromkeys(part.source for part in (posterior, *posterior.rivals))
    message = template.format(phrase=_quoted(text, reason.spans, book), detail=", ".join(sources))
    if reason.code in _LISTING and (missing := [mention.span for mention in posterior.query.unknown_names]):
        return book.parts["missing"].format(message=message, phrase=_quoted(text, missing, book))
    return message


def _quoted(text: Phrasing, spans: Sequence[Span], book: Phrasebook) -> str:
    quotes = dict.fromkeys(" ".join(text.typed(*span).split())[:LONGEST_QUOTE] for span in spans)
    return book.parts["or"].join(book.parts["quote"].format(words=one) for one in list(quotes)[:MOST_QUOTES])


def _item(
    text: Phrasing, span: Span, kind: str, matched: str | None, relation: str, *, supports: bool
) -> Evidence:
    return Evidence(text.typed(*span), text.characters(*span), kind, matched, relation, supports)


def _unmatched(query: Query, matches: list[Match], book: Phrasebook) -> Iterator[Evidence]:
    """The names, and the kinds of place, that the map lacks."""
    for mention in query.reading.of_kind(Kind.UNMATCHED, Kind.CATEGORY):
        if not (mention.is_rival or mention.is_landmark or any(mention.overlaps(m.mention) for m in matches)):
            yield _item(
                query.reading.text,
                mention.span,
                KIND_NAMES[mention.kind],
                None,
                book.evidence["not_on_map"],
                supports=False,
            )


def _constraints(decision: Decision, posterior: Posterior, book: Phrasebook) -> Iterator[Evidence]:
    text, say = posterior.query.reading.text, book.evidence
    at = np.array([posterior.position(option.candidate) for option in decision.options[:1]], complex)
    for one in posterior.query.reading.constraints:
        holds = bool((one.likelihood(at) >= ALLOWED).any()) if len(at) else False
        if one.is_denial:
            yield _item(text, one.span, "denied", text.typed(*one.span), say["ruled_out"], supports=holds)
        elif one.is_on_map:
            relation = say["around" if holds else "elsewhere"]
            yield _item(text, one.span, "area", one.label, relation, supports=holds)
        elif not holds:
            yield _item(text, one.span, "area", None, say["not_on_map"], supports=False)


def _matched(match: Match, posterior: Posterior, candidate: int, book: Phrasebook) -> Evidence:
    query, mention, site, say = posterior.query, match.mention, match.site, book.evidence
    index, text, distance = query.index, query.reading.text, abs(match.offset)
    place = _labelled(index.labels.place(site), book)
    label = place.label if place else index.labels.street_or_corner(site, book.wording["crossing"])
    if mention.kind == Kind.ADDRESS and place:
        label = index.labels.address(site)
    kind = index.sites["kind"].item(site) if site >= 0 else PLACE
    if distance < HERE_M and (site < 0 or site == posterior.candidates.rows.item(candidate)):
        relation = say["itself"]
    elif match.is_inside:
        relation = say["around"]
    elif (
        kind == STREET
        and distance < ON_STREET_M
        and site == posterior.candidates.sites["street"].item(candidate)
    ):
        relation = say["own_street"]
    else:
        relation = _in_words(match.offset, book)
    return Evidence(
        text.typed(*mention.span),
        text.characters(*mention.span),
        KIND_NAMES[mention.kind],
        label or text.typed(*mention.span),
        say["is_start"].format(relation=relation) if mention is query.start_mention else relation,
        match.supports,
        place.osm_id if place else None,
        *index.area.plane.point(posterior.position(candidate) + match.offset),
        round(distance, 1),
        round(bearing_deg(match.offset)) % 360 if distance > 0.05 else None,
    )


def _measures(posterior: Posterior, candidate: int, book: Phrasebook) -> Iterator[Evidence]:
    """The directions from the start, and the distances as they were read."""
    query, text, say = posterior.query, posterior.query.reading.text, book.evidence
    if query.start is not None and posterior.scores:
        relation = _in_words(query.start - posterior.position(candidate), book)
        for heading in query.reading.headings:
            agrees = heading_agrees(posterior, candidate, heading)
            yield _item(text, heading.span, "direction", say["start"], relation, supports=agrees)
    for quantity in query.reading.quantities:
        if quantity.metres:
            span, amount = Span(quantity.first, quantity.stop), f"{book.number(quantity.metres)} m"
            yield _item(text, span, "distance", amount, say["as_read"], supports=True)


def _in_words(offset: complex, book: Phrasebook) -> str:
    distance = abs(offset)
    if distance < HERE_M:
        return book.evidence["beside"]
    rounded = 5 * round(distance / 5) if distance < 100 else 10 * round(distance / 10)
    amount = f"{rounded} m" if rounded < 1000 else f"{book.number(distance / 1000, 1)} km"
    direction = book.compass[compass_word(bearing_deg(offset))]
    return book.evidence["offset"].format(distance=amount, direction=direction)
