"""The signals of an answer, from which its confidence and its radius are worked out."""

from __future__ import annotations

import math

from rendezvous import _kernels
from rendezvous.link.mentions import Kind
from rendezvous.link.unmatched import STREET_LIKE
from rendezvous.resolve.calibration import RADIUS_RANGE_M
from rendezvous.resolve.choice import ELSEWHERE_M, RIGHT_M
from rendezvous.resolve.posterior import Posterior
from rendezvous.resolve.support import Match

MOST_UNREAD = 4


def chance_within(spread_m: float) -> float:
    """That a goal is within 100 m of a point, when it is within `spread_m` 9 times in 10."""
    return float(1 - 0.1 ** ((RIGHT_M / max(spread_m, 1)) ** 1.6))


def signals_of(
    posterior: Posterior, candidate: int, matches: list[Match], mass: float, spread_m: float
) -> dict[str, float]:
    query, at = posterior.query, posterior.at
    log_odds = math.log((mass + 1e-3) / (1 - mass + 1e-3))
    median, most, nearly_all = _kernels.spreads(
        at, posterior.probability, at.item(candidate), (0.5, 0.8, 0.9), ELSEWHERE_M
    )
    if posterior.route and not posterior.scores:
        return {"route": 1, "route_mass": log_odds, "route_spread": _scaled(max(nearly_all, spread_m))}
    if not posterior.scores:
        statement, point = query.reading.statement, posterior.points[candidate]
        return {
            "statement": 1,
            "statement_mass": log_odds,
            "statement_spread": _scaled(max(most, spread_m)),
            f"{point.estimate or point.precision}_point": 1,
            "unread_words": min(statement.unread, MOST_UNREAD) / MOST_UNREAD if statement else 0,
        }
    missing = [mention.fit for mention in query.unknown_names]
    astray = sum(
        not m.supports and m.mention.kind != Kind.CATEGORY and not m.mention.is_plain for m in matches
    )
    return {
        "constant": 1,
        "mass": log_odds,
        "mass_above_half": max(log_odds, 0),
        "median_spread": _scaled(median),
        "spread_80": _scaled(most),
        "spread_90": _scaled(nearly_all),
        "settled": len(at) < len(posterior.candidates),
        "has_start": query.start is not None,
        "missing_street": STREET_LIKE in missing,
        "missing_names": min(sum(fit < STREET_LIKE for fit in missing), 2),
        "long_text": min(len(posterior.scores.encoding.wording.phrases), 10) / 10,
        "unsupported_names": min(astray, 2),
    }


def _scaled(spread_m: float) -> float:
    return math.log((spread_m + RADIUS_RANGE_M[0]) / RIGHT_M)
