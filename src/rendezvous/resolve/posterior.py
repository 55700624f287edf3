"""The posterior: how likely each candidate is to be the goal. The network or the frames give it, and the
constraints weigh it. Windows and maps merge here too.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import mul
from typing import TYPE_CHECKING

import numpy as np

from rendezvous.geo import Array, Point, distance_m
from rendezvous.link.constraints import likelihood
from rendezvous.link.frames.proposal import FramePoint
from rendezvous.resolve.choice import RIGHT_M, Choice, choose, spot_bonus
from rendezvous.resolve.derived_points import STATED
from rendezvous.resolve.query import Query
from rendezvous.resolve.scorer import Scorer, Scores
from rendezvous.resolve.settings import by_settings
from rendezvous.resolve.shortlist import Candidates, shortlist

if TYPE_CHECKING:
    from rendezvous.resolve.routes.route_ends import RouteEnds

# Even a plain statement is wrong this often: the text or the map has a mistake.
STATEMENT_ERROR = 0.01
# Of the probability that the constraints rule out, this share stays as the chance that they are misread.
MISREAD = 0.05
# A frame's point this far from the start is half as likely as one beside it.
USUAL_REACH_M = 2000
# No window is surer than this that the goal is in it, and each name that it lacks divides its odds.
LEAST_DOUBT, MISSING_NAME = 0.15, 0.02
# A window fits as well as its best few answers do together: a name may have several branches there.
CHOICES_COUNTED = 4
MOST_POINTS = 32


@dataclass(frozen=True)
class Posterior:
    query: Query
    candidates: Candidates
    probability: Array
    """By candidate, if the goal is in this area. The rest is the chance that it is at none of them."""
    ruled_out: float = 0
    """The share of the probability that the constraints took away."""
    scores: Scores | None = None
    """The network's, if it ran."""
    points: Sequence[FramePoint] = ()
    """The candidates, if it did not."""
    share: float = 1
    """What its probabilities are worth beside those of other windows or maps."""
    rivals: Sequence[Posterior] = ()
    """Those others, each with its own share."""
    source: str = ""
    """The name of its map, where there are several."""
    has_unseen_rivals: bool = False
    """Whether other parts of the map fit too, and were too many to search."""
    is_weighed: bool = False
    """Whether replies to questions have weighed it."""
    route: RouteEnds | None = None
    """Where the text's steps lead, if it has any."""

    @property
    def at(self) -> Array:
        return self.candidates.at[: len(self.probability)]

    def choices(self, most: int) -> list[Choice]:
        """The best answer, then the next distinct ones."""
        words = self.scores.encoding.wording.words if self.scores else ()
        return choose(self.at, self.probability, most, spot_bonus(words)) if len(self.probability) else []

    @cached_property
    def best(self) -> Choice | None:
        return next(iter(self.choices(1)), None)

    def position(self, candidate: int) -> complex:
        """In double precision, which a typed point far from the map needs."""
        if self.points:
            return self.points[candidate].at
        derived = self.candidates.derived
        return derived[candidate].at if candidate < len(derived) else self.candidates.at.item(candidate)

    def point(self, candidate: int) -> Point:
        return self.query.index.area.plane.point(self.position(candidate))


def infer(query: Query, scorer: Scorer) -> Posterior:
    if not query.reading.parse.route:
        return _without_route(query, scorer)
    # Few texts have a route, so a cold start does not wait for this import.
    from rendezvous.resolve.routes.route_ends import follow_route

    if not (stops := follow_route(query)):
        return _without_route(query, scorer)
    posterior = _from_points(query, []) if stops.is_settled else _without_route(query, scorer)
    route = stops.ends(posterior.at, posterior.probability)
    return replace(_with_route(posterior, route), route=route)


def _with_route(posterior: Posterior, route: RouteEnds) -> Posterior:
    """The mixture of a route's ends and all else. Whichever is the likelier gives the candidates."""
    probability, trust = posterior.probability, route.trust
    if trust < 0.5 and posterior.best:
        near = probability * (route.nearness(posterior.at) + 1e-3)
        mixed = (1 - trust) * probability + trust * probability.sum() * near / max(near.sum(), 1e-30)
        return replace(posterior, probability=mixed.astype(probability.dtype))
    points = [replace(point, weight=trust * point.weight) for point in route.points]
    for candidate, mass in posterior.choices(CHOICES_COUNTED):
        point = FramePoint(posterior.position(candidate), RIGHT_M / 2, "point")
        point = posterior.points[candidate] if posterior.points else point
        points.append(replace(point, weight=(1 - trust) * mass))
    total = min(sum(point.weight for point in points), 1)
    return _from_points(posterior.query, [replace(point, trust=total) for point in points])


def _without_route(query: Query, scorer: Scorer) -> Posterior:
    if statement := query.reading.statement:
        stated = _from_points(query, statement.points)
        if not query.reading.parse.settings:
            return stated
        return replace(stated, probability=by_settings(query, stated.candidates, stated.probability))
    if not query.points_somewhere:
        # All that is left may be an area.
        areas = [(one.radius_m, one.centre) for one in query.reading.constraints if one.centre is not None]
        return _from_points(
            query,
            [
                FramePoint(centre, radius_m, "area")
                for radius_m, centre in sorted(areas, key=lambda area: area[0])[:1]
            ],
        )
    if not len(candidates := shortlist(query)):
        return _from_points(query, [])
    scores = scorer.score(query, candidates)
    probability, ruled_out = _constrained(
        query, scores.at, _by_speaker(query, scores.at, by_settings(query, candidates, scores.probability))
    )
    return Posterior(query, candidates, probability, ruled_out, scores)


def _from_points(query: Query, proposed: Sequence[FramePoint]) -> Posterior:
    index = query.index
    points = sorted((one for one in proposed if query.is_within_limit(one.at)), key=lambda one: -one.weight)[
        :MOST_POINTS
    ]
    at, rows = np.array([one.at for one in points], np.complex64), [one.row for one in points]
    sites = index.sites.take(rows)
    if bare := [column for column, row in enumerate(rows) if row < 0]:
        sites[bare] = index.bare_sites(at[bare], [STATED] * len(bare))
    sites["at"] = at
    for column, point in enumerate(points):
        if point.street >= 0 and point.street != (nearest := sites["street"].item(column)):
            site = sites[column]
            site["street"], site["cross_street"], site["to_street"] = point.street, nearest, 0
    # There are too few points for arrays to pay.
    weights, ruled_out = [point.weight * _start_likelihood(query, point.at) for point in points], 0.0
    if points and query.reading.constraints:
        # The frames have weighed every rival, so only what is left of the likeliest speaks against them.
        allowed = likelihood(query.reading.constraints, at).tolist()
        weights = [weight * (share + 1e-9) for weight, share in zip(weights, allowed, strict=True)]
        ruled_out = 1 - sum(map(mul, weights, allowed)) / (sum(weights) or 1)
    scale = (
        (1 - STATEMENT_ERROR) * (1 - ruled_out) / (1 - ruled_out + MISREAD * ruled_out) / (sum(weights) or 1)
    )
    probability = np.array(
        [scale * weight * point.trust for weight, point in zip(weights, points, strict=True)]
    )
    candidates = Candidates(np.array(rows, np.int32), sites, np.zeros(len(rows)), [])
    return Posterior(query, candidates, probability, ruled_out, points=points)


def _start_likelihood(query: Query, at: complex) -> float:
    statement = query.reading.statement
    if query.start is None or (statement and statement.has_start):
        return 1
    if fix := query.speaker_fix:
        return float(fix.density(np.array(abs(at - fix.at))))
    return 1 / (1 + (abs(at - query.start) / USUAL_REACH_M) ** 3)


def _by_speaker(query: Query, at: Array, probability: Array) -> Array:
    """The network takes the start for a listener's. A speaker's own moves the probability into its reach."""
    presence = query.reading.parse.presence
    if not (fix := query.speaker_fix) or not (presence and presence.is_stated):
        return probability
    weighed = probability * fix.density(np.abs(at - fix.at))
    return np.asarray(weighed * probability.sum() / weighed.sum(), probability.dtype)


def _constrained(query: Query, at: Array, probability: Array) -> tuple[Array, float]:
    if not query.reading.constraints:
        return probability, 0
    left = probability * likelihood(query.reading.constraints, at)
    lost = float(probability.sum() - left.sum())
    return left / (1 - (1 - MISREAD) * lost), lost / max(float(probability.sum()), 1e-9)


def merged(posteriors: Sequence[Posterior]) -> Posterior:
    """The strongest, with the others as its rivals.

    Each was inferred as if the goal were in its own area or nowhere, so their odds against "nowhere" compete.
    """
    parts = [part for posterior in posteriors for part in (replace(posterior, rivals=()), *posterior.rivals)]
    weighed = [
        (part, part.point(part.best.candidate), _odds(part)) for part in parts if part.best and part.best.mass
    ]
    if not weighed:
        return posteriors[0]
    least_missing = min(_missing(part) for part, _, _ in weighed)
    priors = [MISSING_NAME ** (_missing(part) - least_missing) for part, _, _ in weighed]
    distinct: list[tuple[Posterior, Point, float, float]] = []
    for (part, point, odds), prior in sorted(
        zip(weighed, priors, strict=True), key=lambda one: -one[0][2] * one[1]
    ):
        # The same place, found in two windows that overlap, is no rival of itself.
        if all(distance_m(point, other) > RIGHT_M for _, other, _, _ in distinct):
            distinct.append((part, point, odds, prior))
    total = 1 + sum(odds * prior for _, _, odds, prior in distinct)
    shared = [replace(part, share=prior * (1 + odds) / total) for part, _, odds, prior in distinct]
    first, *rivals = sorted(shared, key=lambda part: -part.share * (part.best.mass if part.best else 0))
    return replace(first, rivals=rivals)


def _odds(posterior: Posterior) -> float:
    held = sum(choice.mass for choice in posterior.choices(CHOICES_COUNTED))
    return held / (1 + LEAST_DOUBT - held)


def _missing(posterior: Posterior) -> int:
    statement = posterior.query.reading.statement
    return len(posterior.query.unknown_names) + bool(statement and statement.failure)
