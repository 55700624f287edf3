"""The posterior as replies find it: every doubt about it is turned into probability that they can move."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from rendezvous.geo import Array
from rendezvous.link.constraints import likelihood
from rendezvous.link.frames.proposal import FramePoint
from rendezvous.resolve.ask.weighing import parts_of
from rendezvous.resolve.choice import RIGHT_M
from rendezvous.resolve.decide import ANSWERABLE, GUESS, Decision
from rendezvous.resolve.derived_points import STATED
from rendezvous.resolve.posterior import Posterior
from rendezvous.resolve.shortlist import Candidates

# The network is too sure of itself when the map is out of date: its probabilities are raised to this power.
TEMPER = 0.75
# However well the candidates fit, the goal is this likely to be at none of them.
LEAST_ELSEWHERE = 0.05
# A whole street or area becomes spots this far apart, or farther if there would be too many.
STEP_M, MOST_STEPS, WIDE_POINTS = 80, 100, 3
STEP_SPREAD_M, BEYOND_SPREAD = 60, 1.2
# A wide point that is less likely than this is left as it is.
LEAST_SPREAD_OUT = 0.15


def prior_of(posterior: Posterior, decision: Decision) -> Posterior:
    if posterior.is_weighed:
        return posterior
    code = decision.reason.code if decision.reason else None
    # An area is no guess: it is only wide.
    trust = GUESS if code in ANSWERABLE and code != "only_area" else 1
    first, *rivals = (_doubted(_spread_out(part), trust) for part in parts_of(posterior))
    return replace(first, rivals=rivals)


def _doubted(part: Posterior, trust: float) -> Posterior:
    probability = part.probability.astype(np.float32)
    if held := float(probability.sum()):
        probability **= TEMPER if part.scores else 1
        probability *= min(held * trust, 1 - LEAST_ELSEWHERE) / probability.sum()
    return replace(part, probability=probability, is_weighed=True)


def with_points(part: Posterior, points: list[FramePoint], probability: Array) -> Posterior:
    """A posterior of frames with more points. The probabilities are of the old ones and the new."""
    at = np.array([point.at for point in points], np.complex64)
    rows = np.append(part.candidates.rows, np.full(len(at), -1)).astype(np.int32)
    sites = np.concatenate([part.candidates.sites, part.query.index.bare_sites(at, [STATED] * len(at))])
    candidates = Candidates(rows, sites, np.zeros(len(rows)), [])
    return replace(part, candidates=candidates, points=[*part.points, *points], probability=probability)


def _spread_out(part: Posterior) -> Posterior:
    """One point for a whole street or area leaves a reply nothing to choose between."""
    wide = [
        at
        for at, point in enumerate(part.points)
        if point.spread_m > RIGHT_M and part.probability[at] >= LEAST_SPREAD_OUT
    ]
    probability, points = part.probability.astype(float), []
    for candidate in sorted(wide, key=lambda at: -part.probability[at])[:WIDE_POINTS]:
        at, weights, step_m = _spots_of(part, candidate)
        if weights.sum() > 0:
            points += [FramePoint(one, STEP_SPREAD_M * step_m / STEP_M, "point") for one in at.tolist()]
            probability = np.append(probability, probability[candidate] * weights / weights.sum())
            probability[candidate] = 0
    return with_points(part, points, probability) if points else part


def _spots_of(part: Posterior, candidate: int) -> tuple[Array, Array, float]:
    """Their positions and weights, and how far apart they are."""
    query, point, area = part.query, part.points[candidate], part.query.index.area
    street, reach_m = part.candidates.sites["street"].item(candidate), BEYOND_SPREAD * point.spread_m
    if point.precision in ("street", "block", "address") and street >= 0:
        at = area.edge_at[area.edges_of(np.array([street]))]
        at, step_m = at[np.abs(at - point.at) <= reach_m], 2 * reach_m / MOST_STEPS
    else:
        at, step_m = area.at[area.sites_near(point.at, reach_m)], reach_m * (np.pi / MOST_STEPS) ** 0.5
    cells = at / (step_m := max(step_m, STEP_M))
    at = at[np.unique(cells.real.round() + MOST_STEPS * 2 * cells.imag.round(), return_index=True)[1]]
    weights = likelihood(query.reading.constraints, at) / (1 + (np.abs(at - point.at) / point.spread_m) ** 6)
    if fix := query.speaker_fix:
        weights *= fix.density(np.abs(at - fix.at))
    if query.limit:
        weights *= np.abs(at - query.limit[0]) <= query.limit[1]
    return at, weights, step_m
