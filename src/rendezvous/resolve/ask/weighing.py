"""Bayes' rule over a posterior and its rivals."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rendezvous.geo import Array
from rendezvous.resolve.posterior import Posterior


def parts_of(posterior: Posterior) -> list[Posterior]:
    return [replace(posterior, rivals=()), *posterior.rivals] if posterior.rivals else [posterior]


def weighed(parts: Sequence[Posterior], likelihoods: Sequence[Array]) -> Posterior:
    """Each part has a likelihood for each candidate, and a last one for a goal that is at none of them."""
    joint = [part.probability.astype(float) for part in parts]
    joint = [np.append(p, max(1 - p.sum(), 1e-6)) * one for p, one in zip(joint, likelihoods, strict=True)]
    elsewhere = max(1 - sum(part.share * part.probability.sum() for part in parts), 1e-6)
    total = elsewhere * likelihoods[0][-1]
    total += sum(part.share * one[:-1].sum() for part, one in zip(parts, joint, strict=True))
    updated = [
        replace(
            part,
            probability=(one[:-1] / one.sum()).astype(np.float32),
            share=min(float(part.share * one.sum() / total), 1),
        )
        for part, one in zip(parts, joint, strict=True)
    ]
    first, *rivals = sorted(updated, key=lambda part: -part.share * (part.best.mass if part.best else 0))
    return replace(first, rivals=rivals)
