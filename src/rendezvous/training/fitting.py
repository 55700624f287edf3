"""Fit one network to encoded examples, resuming from its last checkpoint."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from rendezvous.files import atomic_rewrite
from rendezvous.geo import Array
from rendezvous.resolve.choice import RIGHT_M
from rendezvous.resolve.shortlist import SIZE
from rendezvous.training.collator import SAMPLED, SURE, Collator, batches
from rendezvous.training.network import ABSENT, INPUTS, Network
from rendezvous.training.recipe import Schedule
from rendezvous.training.shards import Example

CHECKS = 8
WARM_UP = 0.03
# A sample of the candidates mostly lacks the hardest rivals, so this last share of the steps has them all.
UNSAMPLED = 0.06
# Muon steps the layers' matrices, at this many times the rate at which AdamW steps the other weights.
MUON_GAIN, THINNEST_MATRIX = 2.5, 16
# The running average of the weights takes in every few steps, and remembers this share of the whole run.
AVERAGED_EVERY, AVERAGED_SHARE = 4, 0.06


@torch.no_grad()
def judge(network: nn.Module, collator: Collator, examples: Sequence[Example]) -> tuple[Array, Array]:
    """Each example's logits, and its loss for being within 100 m."""
    network.eval()
    order = np.argsort([len(example.words) for example in examples], kind="stable")
    logits, losses = [], []
    for first in range(0, len(order), 32):
        batch = collator.batch([examples[index] for index in order[first : first + 32]])
        logits.append(network(*(batch[name] for name in INPUTS)))
        losses.append(_losses(logits[-1], batch)[1])
    back = np.argsort(order)
    return torch.cat(logits).numpy()[back], torch.cat(losses).numpy()[back]


def _losses(logits: Tensor, batch: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
    """The negative log of the probability on the goal's nearest candidates, and of that within 100 m."""
    error, has_goal = batch["error_m"], batch["has_goal"][:, None]
    least = error.min(1, keepdim=True).values
    is_listed = has_goal & (least < RIGHT_M)
    nulls = ABSENT * torch.cat([is_listed | ~has_goal, has_goal], 1)
    at_goal = -((error - least) / (3 + batch["tolerance_m"][:, None] / 2 + least / 2)).square()
    near_goal = nn.functional.logsigmoid((0.9 * RIGHT_M - error) / 8)
    log_probability = logits.log_softmax(1)
    exact, near = (
        -(
            log_probability + torch.cat([torch.where(is_listed, weight.clamp(min=ABSENT), ABSENT), nulls], 1)
        ).logsumexp(1)
        for weight in (at_goal, near_goal)
    )
    return exact, near


def step_count(examples: Sequence[Example], schedule: Schedule) -> int:
    return math.ceil(schedule.epochs * len(examples) / schedule.batch)


def _optimisers(network: Network, decay: float) -> tuple[torch.optim.AdamW, torch.optim.Muon]:
    tables = {module.weight for module in network.modules() if isinstance(module, nn.Embedding)}
    matrices: list[Tensor] = []
    others: list[Tensor] = []
    for weights in network.parameters():
        is_matrix = weights.dim() == 2 and min(weights.shape) >= THINNEST_MATRIX and weights not in tables
        (matrices if is_matrix else others).append(weights)
    return (
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=decay, fused=True),
        torch.optim.Muon(matrices, weight_decay=decay, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
    )


@contextmanager
def _without_denormals() -> Iterator[None]:
    """They slow the network down. But without them SciPy's k-d tree can recurse until the process dies."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@_without_denormals()
def fit(
    training: Sequence[Example],
    held_out: Sequence[Example],
    collator: Collator,
    schedule: Schedule,
    *,
    seed: int,
    checkpoint: Path,
    report: Callable[[int], None],
    start: Mapping[str, Tensor] | None = None,
) -> Network:
    """The running average of the weights, as it stood when it did best on `held_out`.

    `report` is given the steps done. `start` is the weights to begin with, in place of random ones.
    """
    torch.manual_seed(seed)
    network = collator.network(schedule.shape)
    if start is not None:
        network.load_state_dict(start)
    steps = step_count(training, schedule)
    memory = 1 - min(1, AVERAGED_EVERY / (AVERAGED_SHARE * steps))
    blend = get_ema_multi_avg_fn(memory)  # type: ignore[no-untyped-call, unused-ignore]
    average = AveragedModel(network, multi_avg_fn=blend)
    adam, muon = _optimisers(network, schedule.decay)
    parts: dict[str, nn.Module | torch.optim.Optimizer] = {
        "network": network,
        "average": average,
        "adam": adam,
        "muon": muon,
    }
    done, best_loss, best = 0, math.inf, network.state_dict()
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        done, best_loss, best = saved["done"], saved["best_loss"], saved["best"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    stands_for = torch.tensor([1] * SURE + [(SIZE - SURE) / SAMPLED] * SAMPLED + [1, 1]).log()
    for step, examples in zip(range(steps), batches(training, schedule.batch, seed), strict=False):
        if step < done:
            continue
        torch.manual_seed(seed * steps + step)
        progress = (step + 0.5) / steps
        rate = schedule.rate * min(progress / WARM_UP, 1, 1.5 * (1 - progress))
        adam.param_groups[0]["lr"], muon.param_groups[0]["lr"] = rate, MUON_GAIN * rate
        rng = np.random.default_rng([seed, step]) if progress < 1 - UNSAMPLED else None
        batch = collator.batch(examples, rng)
        logits = network.train()(*(batch[name] for name in INPUTS))
        exact, near = _losses(logits + stands_for if rng else logits, batch)
        network.zero_grad()
        torch.autograd.backward((exact + schedule.near_weight * near).mean())
        # One gradient that is not finite would ruin the weights, and the run would go on without a word.
        if nn.utils.clip_grad_norm_(network.parameters(), 2, foreach=True).isfinite():
            adam.step()
            muon.step()  # type: ignore[no-untyped-call, unused-ignore]
        if step % AVERAGED_EVERY == 0:
            average.update_parameters(network)
        if (step + 1) % math.ceil(steps / CHECKS) == 0 or step + 1 == steps:
            loss = float(judge(average.module, collator, held_out)[1].mean())
            if loss < best_loss:
                best_loss, best = loss, {name: t.clone() for name, t in average.module.state_dict().items()}
            state = {name: part.state_dict() for name, part in parts.items()}
            with atomic_rewrite(checkpoint) as draft:
                torch.save(state | {"done": step + 1, "best_loss": best_loss, "best": best}, draft)
        report(step + 1)
    network.load_state_dict(best)
    return network.eval()
