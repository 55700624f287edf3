"""Bring in the spots from which all that a reply names can be seen. The first shortlist may lack them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rendezvous.geo import Array
from rendezvous.index.sights import distances_m
from rendezvous.link.constraints import likelihood
from rendezvous.link.frames.proposal import FramePoint
from rendezvous.resolve.ask.caller import SIGHT_M, in_sight
from rendezvous.resolve.ask.prior import STEP_SPREAD_M, with_points
from rendezvous.resolve.posterior import Posterior
from rendezvous.resolve.scorer import Scorer
from rendezvous.resolve.shortlist import Candidates, shortlist

MOST_SEEDS, SEEDS_JUDGED, SITES_PER_SEED = 8, 1000, 4
# A goal that is at no candidate is half as likely this far from the nearest likely one, or from the start.
STRAY_M, LIKELY_CANDIDATES = 600, 5
# The share of such goals that are in sight of one spot close by.
SPOT_SHARE = 0.01
MOST_SHARE = 0.5
# Of the new candidates' probability, this share is spread without regard to the description.
UNDESCRIBED = 0.05


@dataclass(frozen=True)
class _AllFavourites(Candidates):
    @property
    def favourites(self) -> int:
        return len(self.rows)


def widened(part: Posterior, shapes: Sequence[Array], scorer: Scorer) -> tuple[Posterior, float]:
    """The posterior with some of its spare probability on new candidates, and the share of it that is.

    That share is also the chance that all the shapes are in sight of a spot that is picked at random.
    """
    if not shapes:
        return part, 0
    seeds, weights = _seeds(part, shapes)
    share = min(SPOT_SHARE * float(weights.sum()), MOST_SHARE)
    seeds, weights = seeds[:MOST_SEEDS], weights[:MOST_SEEDS]
    if not len(seeds):
        return part, SPOT_SHARE
    belief = part.probability
    spare = (1 - belief.sum()) * min(SPOT_SHARE * weights.sum(), MOST_SHARE)
    if part.scores:
        return _with_sites(part, belief, seeds, weights, spare, scorer), share
    points = [FramePoint(at, STEP_SPREAD_M, "point") for at in seeds.tolist()]
    return with_points(part, points, np.append(belief, spare * weights / weights.sum())), share


def _seeds(part: Posterior, shapes: Sequence[Array]) -> tuple[Array, Array]:
    """Distinct spots in sight of all the shapes, the likeliest first, and how likely each is."""
    query = part.query
    at = min(shapes, key=len)[:, 0]
    anchors = part.at[(-part.probability).argsort(kind="stable")[:LIKELY_CANDIDATES]].tolist()
    anchors += [] if query.start is None else [query.start]
    weights = np.ones(len(at))
    if anchors:
        weights /= 1 + (np.abs(at[:, None] - np.array(anchors)).min(axis=1) / STRAY_M) ** 3
    if fix := query.speaker_fix:
        weights /= 1 + (np.abs(at - fix.at) / (fix.reach_m + STRAY_M)) ** 6
    if query.limit:
        weights *= np.abs(at - query.limit[0]) <= query.limit[1]
    judged = (-weights).argsort(kind="stable")[:SEEDS_JUDGED]
    at, weights = at[judged], weights[judged]
    sight = in_sight(distances_m(shapes, at)).prod(axis=0)
    weights = weights * sight * (sight > 0.1) * likelihood(query.reading.constraints, at)
    picked: list[int] = []
    left = weights.copy()
    while left.max(initial=0) > 0 and len(picked) < MOST_SHARE / SPOT_SHARE:
        picked.append(best := int(left.argmax()))
        left[np.abs(at - at[best]) < 1.5 * SIGHT_M] = 0
    return at[picked], weights[picked]


def _with_sites(
    part: Posterior, belief: Array, seeds: Array, weights: Array, spare: float, scorer: Scorer
) -> Posterior:
    """The network says how well the sites around each seed fit the description."""
    query, old = part.query, part.candidates
    known = set(old.rows[: len(belief)].tolist())
    # By row: the weight of its seed, and how many sites share that.
    new: dict[int, tuple[float, int]] = {}
    for seed, weight in zip(seeds.tolist(), weights.tolist(), strict=True):
        around = shortlist(replace(query, limit=(seed, SIGHT_M)), len(old.derived) + SITES_PER_SEED)
        fresh = [row for row in around.rows.tolist() if row >= 0 and row not in known][:SITES_PER_SEED]
        new |= {
            row: (weight, len(fresh)) for row in fresh if query.is_within_limit(query.index.area.at.item(row))
        }
    if not new:
        return part
    rows, count = np.array(list(new), old.rows.dtype), len(belief)
    candidates = _AllFavourites(
        np.concatenate([old.rows[:count], rows]),
        np.concatenate([old.sites[:count], query.index.sites.take(rows)]),
        np.concatenate([old.rule_score[:count], np.zeros(len(rows), old.rule_score.dtype)]),
        old.derived,
    )
    scores = scorer.score(query, candidates)
    fit = scores.probability[count:] * likelihood(query.reading.constraints, scores.at[count:]) + 1e-12
    even = np.array([weight / sites for weight, sites in new.values()])
    shares = (1 - UNDESCRIBED) * fit / fit.sum() + UNDESCRIBED * even / even.sum()
    # A site that fits the description is likely in its own right, and not only as a part of "elsewhere".
    own = fit * np.array([weight for weight, _ in new.values()])
    own *= min(1, (1 - belief.sum() - spare) / 2 / own.sum())
    probability = np.append(belief, spare * shares + own.clip(0))
    return replace(part, candidates=candidates, scores=scores, probability=probability)
