"""Fit one network to encoded examples, resuming from its last checkpoint."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from rendezvous.geo import Array
from rendezvous.resolve.choice import RIGHT_M
from rendezvous.resolve.scorer import UNKNOWN, batch_of, word_ids
from rendezvous.resolve.shortlist import SIZE
from rendezvous.training.network import ABSENT, INPUTS, Network, Shape
from rendezvous.training.shards import Example

CHECKS = 8
# To be quicker, a step scores only some candidates. Each sampled one stands in for several.
NEAREST, SURE, SAMPLED = 2, 26, 18
# Texts are sorted by length in runs of this many batches, so that a batch needs little padding.
SORTED_BATCHES = 40
WARM_UP = 0.03
# The running average of the weights takes in every few steps, and remembers this share of the whole run.
AVERAGED_EVERY, AVERAGED_SHARE = 4, 0.06


@dataclass(frozen=True)
class Schedule:
    epochs: float = 3
    batch: int = 32
    rate: float = 3e-3
    decay: float = 0.1
    near_weight: float = 1.0
    """The weight in the loss of being within 100 m, beside that of being at the very goal."""
    shape: Shape = field(default_factory=Shape)


def vocabulary_of(examples: Sequence[Example], least: int = 4) -> list[str]:
    """The words in at least `least` different texts."""
    counts = Counter(word for text in {tuple(example.words) for example in examples} for word in set(text))
    return sorted(word for word, count in counts.items() if count >= least)


class Feeder:
    """Turns examples into a network's inputs."""

    def __init__(self, vocabulary: Sequence[str], device: str = "cpu") -> None:
        self.vocabulary, self.device = vocabulary, device
        self._ids = word_ids(vocabulary)

    def network(self, names: Mapping[str, Sequence[str]], shape: Shape) -> Network:
        return Network(UNKNOWN + 1 + len(self.vocabulary), names, shape).to(self.device)

    def batch(self, examples: Sequence[Example], rng: np.random.Generator | None = None) -> dict[str, Tensor]:
        """Given `rng`, each example has only a sample of its candidates."""
        arrays = [_sampled(example.arrays(), rng) if rng else example.arrays() for example in examples]
        batch = batch_of([[self._ids.get(word, UNKNOWN) for word in e.words] for e in examples], arrays)
        batch["error_m"] = np.linalg.norm([example["from_goal"] for example in arrays], axis=2)
        batch["has_goal"] = np.array([example.has_goal for example in examples])
        batch["tolerance_m"] = np.array([example.tolerance_m for example in examples], np.float32)
        tensors = {name: torch.from_numpy(array).to(self.device) for name, array in batch.items()}
        return {
            name: tensor.float() if tensor.is_floating_point() else tensor for name, tensor in tensors.items()
        }

    @torch.no_grad()
    def judge(self, network: nn.Module, examples: Sequence[Example]) -> tuple[Array, Array]:
        """Each example's logits, and its loss for being within 100 m."""
        network.eval()
        order = np.argsort([len(example.words) for example in examples], kind="stable")
        logits, losses = [], []
        for first in range(0, len(order), 32):
            batch = self.batch([examples[index] for index in order[first : first + 32]])
            logits.append(network(*(batch[name] for name in INPUTS))[0])
            losses.append(_losses(logits[-1], batch)[1])
        back = np.argsort(order)
        return torch.cat(logits).cpu().numpy()[back], torch.cat(losses).cpu().numpy()[back]


def _sampled(arrays: dict[str, Array], rng: np.random.Generator) -> dict[str, Array]:
    """The candidates nearest the goal and first on the shortlist, and then a random few of the rest."""
    order = np.arange(SIZE)
    order[np.argsort(np.abs(arrays["from_goal"]).sum(1))[:NEAREST]] = -1
    sure = np.argsort(order, kind="stable")[:SURE]
    kept = np.concatenate([sure, rng.permutation(np.delete(np.arange(SIZE), sure))[:SAMPLED]])
    return arrays | {
        name: arrays[name].take(kept, axis) for name, axis in (("pairs", 2), ("own", 1), ("from_goal", 0))
    }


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


def _batches(examples: Sequence[Example], size: int, seed: int) -> Iterator[list[Example]]:
    rng = np.random.default_rng(seed)
    lengths = np.array([len(example.words) for example in examples])
    while True:
        order, batches = rng.permutation(len(examples)), []
        for run in np.array_split(order, math.ceil(len(order) / (size * SORTED_BATCHES))):
            batches += np.array_split(
                run[np.argsort(lengths[run], kind="stable")], math.ceil(len(run) / size)
            )
        for index in rng.permutation(len(batches)):
            yield [examples[member] for member in batches[index]]


def step_count(examples: Sequence[Example], schedule: Schedule) -> int:
    return math.ceil(schedule.epochs * len(examples) / schedule.batch)


def fit(
    training: Sequence[Example],
    held_out: Sequence[Example],
    feeder: Feeder,
    schedule: Schedule,
    *,
    seed: int,
    checkpoint: Path,
    report: Callable[[int], None],
) -> Network:
    """The running average of the weights, as it stood when it did best on `held_out`.

    `report` is given the steps done.
    """
    torch.manual_seed(seed)
    network = feeder.network(training[0].shard.names, schedule.shape)
    steps = step_count(training, schedule)
    memory = 1 - min(1, AVERAGED_EVERY / (AVERAGED_SHARE * steps))
    blend = get_ema_multi_avg_fn(memory)  # type: ignore[no-untyped-call, unused-ignore]
    average = AveragedModel(network, multi_avg_fn=blend)
    optimiser = torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.98), weight_decay=schedule.decay, fused=True
    )
    parts: dict[str, nn.Module | torch.optim.Optimizer] = {
        "network": network,
        "average": average,
        "optimiser": optimiser,
    }
    done, best_loss, best = 0, math.inf, network.state_dict()
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=feeder.device)
        done, best_loss, best = saved["done"], saved["best_loss"], saved["best"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    stands_for = torch.tensor(
        [1] * SURE + [(SIZE - SURE) / SAMPLED] * SAMPLED + [1, 1], device=feeder.device
    ).log()
    batches = _batches(training, schedule.batch, seed)
    for step, examples in zip(range(steps), batches, strict=False):
        if step < done:
            continue
        torch.manual_seed(seed * steps + step)
        progress = (step + 0.5) / steps
        optimiser.param_groups[0]["lr"] = schedule.rate * min(progress / WARM_UP, 1, 1.5 * (1 - progress))
        batch = feeder.batch(examples, np.random.default_rng([seed, step]))
        exact, near = _losses(network.train()(*(batch[name] for name in INPUTS))[0] + stands_for, batch)
        optimiser.zero_grad()
        torch.autograd.backward((exact + schedule.near_weight * near).mean())
        nn.utils.clip_grad_norm_(network.parameters(), 2, foreach=True)
        optimiser.step()
        if step % AVERAGED_EVERY == 0:
            average.update_parameters(network)
        if (step + 1) % math.ceil(steps / CHECKS) == 0 or step + 1 == steps:
            loss = float(feeder.judge(average.module, held_out)[1].mean())
            if loss < best_loss:
                best_loss, best = loss, {name: t.clone() for name, t in average.module.state_dict().items()}
            state = {name: part.state_dict() for name, part in parts.items()}
            torch.save(
                state | {"done": step + 1, "best_loss": best_loss, "best": best},
                checkpoint.with_suffix(".draft"),
            )
            checkpoint.with_suffix(".draft").replace(checkpoint)
        report(step + 1)
    network.load_state_dict(best)
    return network.eval()
