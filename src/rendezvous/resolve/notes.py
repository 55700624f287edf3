"""Notes break a tie between spots that fit a description about equally well, and do nothing else."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from rendezvous.geo import Array
from rendezvous.index.area_index import AreaIndex
from rendezvous.link.constraints import fading, likelihood
from rendezvous.link.mentions import NEARLY_WHOLE, Kind
from rendezvous.link.reading import link
from rendezvous.resolve.posterior import Posterior
from rendezvous.text.parse import Parse

# A spot with this share of the best one's probability ties with it.
TIE = 0.5
# What the notes name multiplies the odds of a spot this near it by so much. Notes are often about something
# else, so that is enough to win a tie, and too little to make an even one certain.
NEAR_M, FAVOUR = 60, 2.5
# A name or a kind of place with more bearers than this is near everything.
MOST_BEARERS = 200


def with_notes(posterior: Posterior, notes: Parse | None) -> Posterior:
    if notes is None or len(choices := posterior.choices(2)) < 2 or choices[1].mass < TIE * choices[0].mass:
        return posterior
    probability = posterior.probability
    is_tied = probability >= TIE * min(probability[choice.candidate] for choice in choices)
    weights = probability[is_tied] * FAVOUR ** _support(notes, posterior.at[is_tied], posterior.query.index)
    shared = probability.copy()
    shared[is_tied] = weights * probability[is_tied].sum() / weights.sum()
    return replace(posterior, probability=shared)


def _support(notes: Parse, at: Array, index: AreaIndex) -> Array:
    """From 0 to 1: how much of what the notes name is near each position, beside the best of them."""
    reading = link(notes, index)
    total = likelihood(reading.constraints, at)
    for mention in reading.mentions:
        if mention.position is not None:
            total += fading(np.abs(at - mention.position), NEAR_M)
        elif mention.referents and not mention.is_rival and (mention.kind != Kind.NAME or mention.fit > TIE):
            quality = mention.referents.quality
            rows = mention.referents.rows[quality >= NEARLY_WHOLE * quality.max(initial=0)]
            if 0 < len(rows) <= MOST_BEARERS:
                total += fading(index.shapes(tuple(rows.tolist())).distance_m(at), NEAR_M)
    return np.asarray((total - total.min()) / max(float(np.ptp(total)), 1))
