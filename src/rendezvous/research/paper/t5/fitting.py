"""The training loop: AdamW on the likelihood of paths, with early stopping and checkpoints."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch

from rendezvous.errors import InputError
from rendezvous.geo import Array
from rendezvous.research.paper.t5 import checkpoints
from rendezvous.research.paper.t5.network import T5Network
from rendezvous.research.paper.t5.runs import History

# Rows are sorted by length within runs of this many batches, so that little of a batch is padding.
SORTED_BATCHES = 20
# With `fast_start`, the share of the steps over which the rate rises. It then falls to zero.
WARM_UP = 0.04


def fit(
    network: T5Network,
    examples: Sequence[tuple[list[int], list[int]]],
    judge: Callable[[], dict[str, float]] | None,
    folder: Path,
    *,
    seed: int,
    report: Callable[[int, int], None],
    on_epoch: Callable[[History], None],
) -> History:
    """Train on (source, target) pairs. `folder` keeps the epoch that `judge` finds best, or else the last."""
    settings = network.settings
    optimiser = _optimiser(network)
    rates = [group["lr"] for group in optimiser.param_groups]
    history, losses = checkpoints.restore(folder, optimiser)
    lengths = np.array([len(source) for source, _ in examples])
    per_epoch = math.ceil(len(examples) / settings.batch)
    steps, began_s = settings.epochs * per_epoch, time.process_time() - history.cpu_s

    def checkpoint() -> None:
        history.cpu_s = time.process_time() - began_s
        checkpoints.save(folder, optimiser, history, losses)

    while history.steps < steps and not (
        judge and len(history.losses) - history.kept_epoch >= settings.patience
    ):
        epoch, done = divmod(history.steps, per_epoch)
        network.train()
        for batch in _batches(lengths, settings.batch, np.random.default_rng([seed, epoch]))[done:]:
            # Dropout depends on the step alone, so a resumed run draws what an unbroken one would.
            torch.manual_seed(seed << 32 | history.steps)
            share = (history.steps + 0.5) / steps
            for group, rate in zip(optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * (min(share / WARM_UP, 1 - share) if settings.fast_start else 1)
            loss = network.loss(*zip(*(examples[row] for row in batch), strict=True))
            if not loss.isfinite():
                raise InputError(f"training diverged at step {history.steps + 1}: set a lower rate")
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1, foreach=True)
            optimiser.step()
            losses.append(loss.item())
            history.steps += 1
            if history.steps % settings.checkpoint_steps == 0 and history.steps % per_epoch:
                checkpoint()
            report(history.steps, steps)

        history.losses.append(float(np.mean(losses)))
        losses.clear()
        if judge:
            history.held_out.append(judge())
        areas = [metrics["auc"] for metrics in history.held_out]
        if np.argmin(areas) == epoch if judge else history.steps == steps:
            history.kept_epoch = epoch + 1
            network.save(folder)
        checkpoint()
        on_epoch(history)
    return history


def _optimiser(network: T5Network) -> torch.optim.AdamW:
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    rate = network.settings.rate
    if not network.settings.fast_start:
        return torch.optim.AdamW(trained, rate, fused=True)
    # T5's matrices differ a hundredfold in scale, so one rate is too slow for some and too fast for others.
    groups = [{"params": [p], "lr": rate * p.detach().square().mean().sqrt().item()} for p in trained]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)


def _batches(lengths: Array, size: int, rng: np.random.Generator) -> list[Array]:
    order, batches = rng.permutation(len(lengths)), []
    for run in np.split(order, range(size * SORTED_BATCHES, len(order), size * SORTED_BATCHES)):
        batches += np.split(run[np.argsort(lengths[run], kind="stable")], range(size, len(run), size))
    return [batches[number] for number in rng.permutation(len(batches))]
