"""One description through every stage in one scene, to its answer."""

from __future__ import annotations

from dataclasses import replace

from rendezvous.answer import Alternative, Answer
from rendezvous.language.mentions import Kind
from rendezvous.resolve.choice import choose, signals
from rendezvous.resolve.encoding import encode
from rendezvous.resolve.evidence import evidence_for, unmatched_evidence
from rendezvous.resolve.labels import Labels
from rendezvous.resolve.query import PINPOINTS, Query
from rendezvous.resolve.scorer import Scorer
from rendezvous.resolve.shortlist import shortlist

LOCATED_CONFIDENCE = 0.8
# Below this there is no guess worth giving, and no alternative worth listing.
LEAST_CONFIDENCE = 0.01
# A rival with this share of the answer's confidence is named as the reason for doubt.
RIVAL_SHARE = 0.25
LIKELY_NOWHERE = 0.6
# Common words in lower case count as a name when they are this much of one.
NEARLY_WHOLE = 0.85


def answer_query(text: str, query: Query, scorer: Scorer, labels: Labels, *, top: int) -> Answer:
    if not query.points_somewhere:
        return _not_found(text, query)
    candidates = shortlist(query)
    if not len(candidates):
        return Answer("not_found", message="nothing is mapped within the radius")
    encoding = encode(query, candidates)
    scores = scorer.score(encoding)
    best, *others = choose(candidates.at, scores.probability, max(top, 1) + 1)
    if best.mass < LEAST_CONFIDENCE or (scores.nowhere > LIKELY_NOWHERE and not _has_known_name(query)):
        return _not_found(text, query)

    found = signals(candidates.at, scores.probability, best, encoding.arrays["phrases"])
    confidence = scorer.calibration.confidence(found)
    # The rivals share what the answer leaves, as they did before it was calibrated.
    scale = min(1.0, (1 - confidence) / max(1 - best.mass, 1e-6))

    def option(candidate: int, chance: float) -> Alternative:
        # A place that the text does not mention only stands in for the spot where it is.
        is_meant = encoding.fits[:, candidate].any()
        return Alternative(
            *query.scene.area.plane.point(complex(candidates.at[candidate])),
            round(chance, 3),
            labels.place(int(candidates.rows[candidate])) if is_meant else None,
            *labels.streets(candidates.sites[candidate]),
        )

    chosen = option(best.candidate, confidence)
    rivals = [(other.candidate, min(other.mass * scale, confidence)) for other in others]
    answer = Answer(
        "located",
        chosen.lat,
        chosen.lon,
        chosen.confidence,
        round(scorer.calibration.radius_m(found)),
        chosen.place,
        chosen.street,
        chosen.cross_street,
        evidence_for(best.candidate, text, query, candidates, encoding, scores, labels),
        tuple(option(candidate, chance) for candidate, chance in rivals if chance >= LEAST_CONFIDENCE),
    )
    if query.unknown_names and not _has_known_name(query):
        answer = replace(
            answer, status="ambiguous", message=f"{_missing(text, query)}, so this is only a guess"
        )
    return judged(answer, top, _missing(text, query))


def judged(answer: Answer, top: int, missing: str = "") -> Answer:
    """The answer with at most `top` alternatives, marked ambiguous if it is not sure enough."""
    if answer.status == "located" and answer.confidence < LOCATED_CONFIDENCE:
        has_rival = (
            answer.alternatives and answer.alternatives[0].confidence >= RIVAL_SHARE * answer.confidence
        )
        reason = "the description fits more than one place" if has_rival else "the evidence is weak"
        answer = replace(answer, status="ambiguous", message=f"{reason}; {missing}" if missing else reason)
    return replace(answer, alternatives=answer.alternatives[:top])


def _not_found(text: str, query: Query) -> Answer:
    verb = "fits" if query.landmarks else "names"
    message = "; ".join(filter(None, (f"the description {verb} no place on this map", _missing(text, query))))
    if query.limit and query.points_somewhere:
        message = "nothing within the radius fits the description"
    elif query.start is None and query.landmarks and not _has_known_name(query):
        message += "; give a start, or name a street or a landmark"
    return Answer("not_found", evidence=tuple(unmatched_evidence(text, query)), message=message)


def _missing(text: str, query: Query) -> str:
    """Which landmarks the map lacks, in words."""
    spans = [query.reading.span(mention) for mention in query.unknown_names]
    names = list(dict.fromkeys(f'"{" ".join(text[start:end].split())[:60]}"' for start, end in spans))[:3]
    return f"the map has no {' or '.join(names)}" if names else ""


def _has_known_name(query: Query) -> bool:
    named = query.reading.of_kind(Kind.STREET, *PINPOINTS)
    return any(not mention.is_plain or mention.fit >= NEARLY_WHOLE for mention in named)
