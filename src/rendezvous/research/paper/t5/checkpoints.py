"""Everything that training needs in order to go on as if it had never stopped."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path

from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor
from torch.optim import Optimizer

from rendezvous.files import atomic_rewrite
from rendezvous.research.paper.t5.runs import CHECKPOINT, History, reading


def _parameters(optimiser: Optimizer) -> list[Tensor]:
    return [parameter for group in optimiser.param_groups for parameter in group["params"]]


def save(folder: Path, optimiser: Optimizer, history: History, losses: list[float]) -> None:
    """`losses` are those of the steps of the epoch under way."""
    tensors = {
        f"{number}.{name}": tensor.detach()
        for number, parameter in enumerate(_parameters(optimiser))
        for name, tensor in {"value": parameter, **optimiser.state[parameter]}.items()
    }
    with atomic_rewrite(folder / CHECKPOINT) as draft:
        save_file(tensors, draft, {"history": json.dumps(asdict(history)), "losses": json.dumps(losses)})


def restore(folder: Path, optimiser: Optimizer) -> tuple[History, list[float]]:
    """Put back the optimiser's state and the weights that it trains, if any were saved."""
    if not (folder / CHECKPOINT).exists():
        return History(), []
    with reading(folder), safe_open(folder / CHECKPOINT, "pt") as saved:
        state: dict[int, dict[str, Tensor]] = {}
        for key in saved.offset_keys():
            number, name = key.split(".")
            state.setdefault(int(number), {})[name] = saved.get_tensor(key).clone()
        for number, parameter in enumerate(_parameters(optimiser)):
            parameter.detach().copy_(state[number].pop("value"))
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
        notes = saved.metadata()
        return History(**json.loads(notes["history"])), json.loads(notes["losses"])
