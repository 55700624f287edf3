"""One description through every stage in one scene, to its answer."""

from __future__ import annotations

from dataclasses import replace

from rendezvous.answer import Alternative, Answer
from rendezvous.resolve.choice import ELSEWHERE_M, choose, signals
from rendezvous.resolve.doubts import doubt_about, has_known_name, is_beyond_limit, missing_names
from rendezvous.resolve.evidence import evidence_for, unmatched_evidence
from rendezvous.resolve.query import Query
from rendezvous.resolve.scorer import Scorer
from rendezvous.resolve.shortlist import shortlist

LOCATED_CONFIDENCE = 0.8
# Below this there is no guess worth giving, and no alternative worth listing.
LEAST_CONFIDENCE = 0.01
# A rival this likely is named as the reason for doubt.
RIVAL_CONFIDENCE = 0.15
# Generated texts are exact where people are not, so a bare point has at least this radius, and a reckoned
# one this share of its distance as well.
BARE_RADIUS_M, RECKONING_ERROR = 15, 0.25
LIKELY_NOWHERE = 0.6
# The most that an answer with a doubt about it can claim.
DOUBTFUL_CONFIDENCE = 0.4


def answer_query(text: str, query: Query, scorer: Scorer, *, top: int) -> Answer:
    if not query.points_somewhere:
        return _not_found(text, query)
    candidates = shortlist(query)
    if not len(candidates):
        return Answer("not_found", message="nothing is mapped within the radius")
    scores = scorer.score(query, candidates)
    wording = scores.encoding.wording
    best, *others = choose(scores.at, scores.probability, wording.words, max(top, 1) + 1)
    if best.mass < LEAST_CONFIDENCE or (scores.nowhere > LIKELY_NOWHERE and not has_known_name(query)):
        return _not_found(text, query)

    evidence = evidence_for(best.candidate, text, query, candidates, scores)
    if (
        query.limit
        and best.candidate >= len(candidates.reckoned)
        and is_beyond_limit(query, evidence, candidates.rule_score[best.candidate])
    ):
        return _not_found(text, query)
    doubt = doubt_about(text, query, evidence)
    found = signals(scores.at, scores.probability, best, wording.phrases)
    confidence = min(scorer.calibration.confidence(found), DOUBTFUL_CONFIDENCE if doubt else 1)
    # The rivals share what the answer leaves, as they did before it was calibrated.
    scale = min(1.0, (1 - confidence) / max(1 - best.mass, 1e-6))

    # A place that the text does not mention only stands in for the spot where it is.
    is_meant = scores.encoding.is_mentioned

    def option(candidate: int, chance: float) -> Alternative:
        return Alternative(
            *query.scene.area.plane.point(candidates.at.item(candidate)),
            round(chance, 3),
            query.scene.labels.place(candidates.rows.item(candidate)) if is_meant[candidate] else None,
            *query.scene.labels.streets(candidates.sites, candidate),
        )

    least_radius_m = 0.0 if is_meant[best.candidate] else BARE_RADIUS_M
    if best.candidate < len(candidates.reckoned):
        least_radius_m += RECKONING_ERROR * candidates.reckoned[best.candidate].length_m
    if doubt:
        least_radius_m = ELSEWHERE_M
    chosen = option(best.candidate, confidence)
    rivals = [(other.candidate, min(other.mass * scale, confidence)) for other in others]
    answer = Answer(
        "located",
        chosen.lat,
        chosen.lon,
        chosen.confidence,
        round(max(scorer.calibration.radius_m(found), least_radius_m)),
        chosen.place,
        chosen.street,
        chosen.cross_street,
        evidence,
        tuple(option(candidate, chance) for candidate, chance in rivals if chance >= LEAST_CONFIDENCE),
    )
    if doubt:
        answer = replace(answer, status="ambiguous", message=f"{doubt}, so this is only a guess")
    return judged(answer, top, missing_names(text, query))


def judged(answer: Answer, top: int, missing: str = "") -> Answer:
    """The answer with at most `top` alternatives, marked ambiguous if it is not sure enough."""
    if answer.status == "located" and answer.confidence < LOCATED_CONFIDENCE:
        has_rival = answer.alternatives and answer.alternatives[0].confidence >= RIVAL_CONFIDENCE
        reason = "the description fits more than one place" if has_rival else "the evidence is weak"
        answer = replace(answer, status="ambiguous", message=f"{reason}; {missing}" if missing else reason)
    return (
        replace(answer, alternatives=answer.alternatives[:top]) if len(answer.alternatives) > top else answer
    )


def _not_found(text: str, query: Query) -> Answer:
    verb = "fits" if query.landmarks else "names"
    message = "; ".join(
        filter(None, (f"the description {verb} no place on this map", missing_names(text, query)))
    )
    if query.limit and query.points_somewhere:
        message = "nothing within the radius fits the description"
    elif query.start is None and query.landmarks and not (query.unknown_names or has_known_name(query)):
        message += "; give a start, or name a street or a landmark"
    return Answer("not_found", evidence=tuple(unmatched_evidence(text, query)), message=message)
