"""The one decision: from a posterior to a status, a confidence, a radius, a precision and a reason.

Whatever speaks against the best candidate lowers its probability before that is calibrated, so the
calibration is fitted to the answers as they are given.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rendezvous.answer import Precision, Status
from rendezvous.geo import distance_m
from rendezvous.link.lone_name import flaw_of, unknown_title
from rendezvous.link.mentions import PINPOINTS, Kind
from rendezvous.maps.tile_index import INTERSECTION
from rendezvous.resolve.calibration import Calibration
from rendezvous.resolve.choice import ELSEWHERE_M, RIGHT_M, Choice
from rendezvous.resolve.posterior import Posterior
from rendezvous.resolve.signals import chance_within, signals_of
from rendezvous.resolve.support import HERE_M, Match, matches_at
from rendezvous.resolve.town_prior import chance_of_this_town
from rendezvous.text.concepts import Span

LOCATED_CONFIDENCE = 0.8
# Many long descriptions fall just above that, and one in six of those is wrong, so they must do better.
LONG_PROSE_CONFIDENCE = 0.9
# Below this there is no guess worth giving, and no alternative worth listing.
LEAST_CONFIDENCE = 0.01
# A rival this likely is named as the reason for doubt, and the radius reaches one in another window.
RIVAL_CONFIDENCE, WIDENING_CHANCE = 0.15, 0.1
# What is left of an answer's probability when there is an objection to it.
GUESS = 0.3
# The objections that replies can overcome. In a posterior that they have weighed, these are counted already.
ANSWERABLE = frozenset(
    {
        "only_area",
        "not_by_start",
        "no_corner",
        "no_number",
        "unknown_name",
        "partial_name",
        "maybe_no_place",
        "nothing_near",
    }
)
LIKELY_NOWHERE = 0.6
# When constraints take this share of the probability, they contradict the rest of the text.
CONTRADICTION = 0.85
# Generated texts are exact where people are not, so a bare point has at least this radius, and a derived
# one this share of its distance as well.
BARE_RADIUS_M, DERIVED_ERROR = 15, 0.25
# A spot that scores this much less by rule than the best anywhere needs a landmark close by.
FAR_WORSE = -2
# A speaker who is this many times the start's accuracy from it contradicts it.
BEYOND_ACCURACY = 2


class Cause(NamedTuple):
    """`code` is a key of a language's messages.toml, and `spans` are the words that it is about."""

    code: str
    spans: Sequence[Span] = ()


class Option(NamedTuple):
    posterior: Posterior
    candidate: int
    confidence: float


@dataclass(frozen=True)
class Assessment:
    """The best candidate, before calibration."""

    choice: Choice
    matches: list[Match]
    objection: Cause | None
    mass: float
    """The probability within 100 m of it, after all that speaks against it."""
    spread_m: float
    """The least radius that it can have."""
    signals: dict[str, float]


@dataclass(frozen=True)
class Decision:
    status: Status
    reason: Cause | None
    posterior: Posterior | None = None
    options: list[Option] = field(default_factory=list)
    """The answer, then its alternatives."""
    radius_m: float | None = None
    precision: Precision | None = None
    matches: list[Match] = field(default_factory=list)

    @property
    def confidence(self) -> float:
        return self.options[0].confidence if self.options else 0


def refusal(code: str) -> Decision:
    """For a description that no part of the map was searched for."""
    return Decision("not_found", Cause(code))


def decide(posterior: Posterior, calibration: Calibration, *, top: int) -> Decision:
    found = assess(posterior)
    if isinstance(found, Cause):
        return Decision("not_found", found, posterior)
    confidence = calibration.confidence(found.signals)
    # The calibration has seen few guesses, and no answer that another window or map disputes.
    if found.objection or posterior.rivals:
        confidence = min(confidence, found.mass)
    is_sure_if_here = confidence >= _least_confidence(posterior)
    confidence *= chance_of_this_town(posterior, found.matches)
    best = Option(posterior, found.choice.candidate, confidence)
    rivals = sorted(_rivals(posterior, found, confidence, max(top, 1)), key=lambda rival: -rival.confidence)
    radius_m = max(calibration.radius_m(found.signals), found.spread_m)
    for rival in rivals:
        if rival.posterior is not posterior and rival.confidence > WIDENING_CHANCE:
            radius_m = max(
                radius_m, distance_m(posterior.point(best.candidate), rival.posterior.point(rival.candidate))
            )
    reason = found.objection
    if not reason and (confidence < LOCATED_CONFIDENCE or not is_sure_if_here):
        reason = Cause("maybe_elsewhere") if is_sure_if_here else _weakness(found, best, rivals)
    precision = _precision(posterior, best.candidate, found.matches)
    status: Status = "ambiguous" if reason else "located"
    return Decision(
        status, reason, posterior, [best, *rivals[:top]], round(radius_m), precision, found.matches
    )


def _least_confidence(posterior: Posterior) -> float:
    is_long = posterior.scores and not posterior.query.reading.text.is_brief
    return LONG_PROSE_CONFIDENCE if is_long else LOCATED_CONFIDENCE


def assess(posterior: Posterior) -> Assessment | Cause:
    """The best candidate, or the reason why there is none."""
    query, best, scores = posterior.query, posterior.best, posterior.scores
    is_nowhere = scores and scores.nowhere > LIKELY_NOWHERE and not query.has_known_name
    is_nowhere = is_nowhere and not (posterior.route and posterior.route.broken)
    if best is None or is_nowhere or best.mass < LEAST_CONFIDENCE:
        return _why_nothing(posterior)
    matches = matches_at(posterior, best.candidate)
    if scores and query.limit and _is_beyond_limit(posterior, best.candidate, matches):
        return Cause("outside_radius")
    objections = _objections(posterior, best.candidate, matches)
    objection = next(
        (one for one in objections if not (posterior.is_weighed and one.code in ANSWERABLE)), None
    )
    mass, spread_m = best.mass * posterior.share, _least_radius_m(posterior, best.candidate)
    if posterior.points:
        mass *= chance_within(spread_m)
    elif error_m := _start_error_m(posterior, best.candidate):
        mass, spread_m = mass * chance_within(error_m), math.hypot(spread_m, error_m)
    if objection:
        mass, spread_m = mass * GUESS, max(spread_m, ELSEWHERE_M)
    signals = signals_of(posterior, best.candidate, matches, mass, spread_m) | {"objection": bool(objection)}
    return Assessment(best, matches, objection, mass, spread_m, signals)


def _least_radius_m(posterior: Posterior, candidate: int) -> float:
    if not posterior.scores:
        return posterior.points[candidate].spread_m
    derived = posterior.candidates.derived
    radius_m = 0.0 if posterior.scores.encoding.is_mentioned[candidate] else BARE_RADIUS_M
    return radius_m + (DERIVED_ERROR * derived[candidate].length_m if candidate < len(derived) else 0)


def _start_error_m(posterior: Posterior, candidate: int) -> float:
    """A point that is measured from the start is as far out as the start is."""
    fix, derived = posterior.query.fix, posterior.candidates.derived
    is_measured = candidate < len(derived) and None in derived[candidate].anchors
    return (fix.accuracy_m or 0) if fix and is_measured else 0


def _is_far_from_speaker(posterior: Posterior, candidate: int) -> bool:
    fix, presence = posterior.query.speaker_fix, posterior.query.reading.parse.presence
    if not (fix and presence and presence.is_stated):
        return False
    spread_m = _least_radius_m(posterior, candidate)
    return abs(posterior.position(candidate) - fix.at) > BEYOND_ACCURACY * fix.reach_m + RIGHT_M + spread_m


def _why_nothing(posterior: Posterior) -> Cause:
    query, reading = posterior.query, posterior.query.reading
    if reading.not_understood and reading.text.is_unknown:
        return Cause("unknown_language", reading.not_understood)
    if reason := _contradiction(posterior):
        return reason
    if query.limit and (query.points_somewhere or (reading.statement and reading.statement.points)):
        return Cause("outside_radius")
    if posterior.route and posterior.route.broken:
        return Cause("route_broken", [posterior.route.broken])
    if reading.statement and reading.statement.failure:
        return Cause(reading.statement.failure[0], reading.statement.failure[1:])
    if query.start is None and query.landmarks and not (query.unknown_names or query.has_known_name):
        return Cause("needs_start")
    return Cause("no_match" if query.landmarks else "no_place")


def _contradiction(posterior: Posterior) -> Cause | None:
    """The constraint that rules out what the rest of the text points to, or all that it has."""
    constraints, at = posterior.query.reading.constraints, posterior.at
    if not len(at):
        strongest = [
            one
            for code in ("outside_map", "denied", "unknown_area")
            for one in constraints
            if one.reason == code
        ]
    elif posterior.ruled_out < CONTRADICTION:
        return None
    else:
        unweighed = posterior.scores.probability if posterior.scores else np.ones(len(at))
        strongest = sorted(
            constraints, key=lambda one: (round(float(one.likelihood(at) @ unweighed), 3), one.span)
        )
    return Cause(strongest[0].reason, [strongest[0].span]) if strongest else None


def _objections(posterior: Posterior, candidate: int, matches: list[Match]) -> Iterator[Cause]:
    """Why the candidate is only a guess, however well it scores. The weightiest comes first."""
    reading, index = posterior.query.reading, posterior.query.index
    if reading.not_understood:
        yield Cause("unknown_language", reading.not_understood)
    if reason := _contradiction(posterior):
        yield reason
    support = [match for match in matches if match.supports]
    if posterior.candidates.rows.item(candidate) < 0 and index.is_in_blank(posterior.position(candidate)):
        is_typed = any(m.mention.kind == Kind.COORDINATES and abs(m.offset) < HERE_M for m in support)
        yield Cause("off_map" if is_typed else "map_ends")
    if reading.statement and reading.statement.failure:
        yield Cause(reading.statement.failure[0], reading.statement.failure[1:])
    if _is_far_from_speaker(posterior, candidate):
        yield Cause("far_from_start")
    if posterior.route and posterior.route.broken:
        yield Cause("route_broken", [posterior.route.broken])
    if posterior.has_unseen_rivals:
        yield Cause("other_regions")
    if posterior.scores:
        yield from _objections_to_prose(posterior, support)


def _objections_to_prose(posterior: Posterior, support: list[Match]) -> Iterator[Cause]:
    query, reading = posterior.query, posterior.query.reading
    if query.unknown_names and not query.has_known_name:
        yield Cause("unknown_name", [mention.span for mention in query.unknown_names])
    # No derived point adds up more than two distances.
    if not support and (query.landmarks or not reading.quantities or len(reading.legs) > 2):
        yield Cause("nothing_near")
    named = [match for match in support if match.mention.kind != Kind.CATEGORY]
    if not named and query.start is not None and query.index.is_in_blank(query.start):
        # What is nearest the start, or some way from it, may be beyond the edge.
        yield Cause("map_ends")
    in_order = sorted((match.mention for match in support), key=lambda one: one.first)
    if len(in_order) == 2 and (title := unknown_title(in_order[0], in_order[1], reading)):
        yield Cause("unknown_name", [title])
    if support and not reading.quantities:
        lone = max(support, key=lambda match: match.mention.length)
        is_alone = all(match.mention.kind == Kind.NAME or match.mention.is_rival for match in support)
        is_alone = is_alone and all(lone.mention.overlaps(match.mention) for match in support)
        if is_alone and (flaw := flaw_of(lone.mention, lone.site, lone.quality, reading, query.index)):
            yield Cause(flaw[0], flaw[1:])


def _is_beyond_limit(posterior: Posterior, candidate: int, matches: list[Match]) -> bool:
    """Whether the best spot within a limit is only the least bad, and the goal lies outside."""
    query, candidates = posterior.query, posterior.candidates
    pinpoints = query.reading.of_kind(*PINPOINTS)
    close = {match.mention.kind for match in matches if abs(match.offset) <= RIGHT_M}
    # Being on the street is not enough when the text names a spot.
    if candidate < len(candidates.derived) or close - ({Kind.STREET} if pinpoints else set()):
        return False
    is_far_worse = candidates.rule_score.item(candidate) < FAR_WORSE
    return is_far_worse or any(all(map(spot.overlaps, query.landmarks)) for spot in pinpoints)


def _rivals(posterior: Posterior, found: Assessment, confidence: float, most: int) -> Iterator[Option]:
    # The others share what the best leaves, and most often that is too little to list.
    if (
        not posterior.rivals
        and sum(posterior.probability.tolist()) - found.choice.mass < LEAST_CONFIDENCE / 2
    ):
        return
    choices = [(posterior, choice) for choice in posterior.choices(most + 1)[1:]]
    choices += [(rival, choice) for rival in posterior.rivals for choice in rival.choices(most)]
    left = max(
        1 - found.choice.mass * posterior.share, sum(choice.mass * part.share for part, choice in choices)
    )
    # They share what the answer leaves, as they did before it was calibrated.
    scale = min(1.0, (1 - confidence) / max(left, 1e-6))
    for part, choice in choices:
        if (chance := min(choice.mass * part.share * scale, confidence)) >= LEAST_CONFIDENCE:
            yield Option(part, choice.candidate, chance)


def _weakness(found: Assessment, best: Option, rivals: list[Option]) -> Cause:
    if rivals and rivals[0].confidence >= RIVAL_CONFIDENCE:
        return Cause(
            "several_matches" if rivals[0].posterior.source == best.posterior.source else "several_maps"
        )
    reading = best.posterior.query.reading
    areas = [one for one in reading.constraints if one.centre is not None]
    if areas and not (best.posterior.scores or best.posterior.route or reading.statement):
        return Cause("only_area", [min(areas, key=lambda one: one.radius_m).span])
    is_wide = best.posterior.points and chance_within(found.spread_m) < LOCATED_CONFIDENCE
    return Cause("imprecise" if is_wide else "weak_evidence")


def _precision(posterior: Posterior, candidate: int, matches: list[Match]) -> Precision:
    if not posterior.scores:
        return posterior.points[candidate].precision
    kinds = {match.mention.kind for match in matches if match.supports}
    if any(match.mention.kind == Kind.ADDRESS and abs(match.offset) < HERE_M for match in matches):
        return "address"
    if posterior.candidates.sites["kind"].item(candidate) == INTERSECTION:
        return (
            "street"
            if kinds == {Kind.STREET} and not posterior.query.reading.of_kind(Kind.INTERSECTION)
            else "corner"
        )
    if posterior.scores.encoding.is_mentioned[candidate]:
        return "place"
    return "street" if kinds == {Kind.STREET} and posterior.candidates.rows.item(candidate) >= 0 else "point"
