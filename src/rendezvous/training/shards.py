"""Encoded examples on disk. A shard is a folder of arrays, written whole or not at all and read lazily."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
import torch

from rendezvous.geo import Array, Point, as_xy
from rendezvous.index.area_index import AreaIndex
from rendezvous.resolve.encoding import Encoder
from rendezvous.resolve.query import Query
from rendezvous.resolve.shortlist import SIZE, shortlist

# The distance from the goal of a candidate that is only padding.
NO_CANDIDATE_M = 1e6
LARGEST_HALF = torch.finfo(torch.half).max


@dataclass(frozen=True)
class Case:
    text: str
    start: Point | None
    goal: Point | None
    tolerance_m: float = 0
    """How exactly the text fixes the goal."""
    is_held_out: bool = False
    row: int | None = None
    """The number of the row that it is a copy of, unless it is generated."""


def _halved(features: Array) -> Array:
    """Features in half precision, padded to a full shortlist. Torch converts many times faster than NumPy."""
    # A coordinate on another continent is more blocks away than half precision can count.
    halved = torch.from_numpy(features).clamp(-LARGEST_HALF, LARGEST_HALF).half()
    return torch.nn.functional.pad(halved, (0, 0, 0, SIZE - features.shape[-2])).numpy()


def write_shard(folder: Path, index: AreaIndex, cases: Sequence[Case]) -> None:
    columns: dict[str, list[Array]] = {}
    about = []
    for case in cases:
        query = Query.from_text(index, case.text, case.start)
        # The network never sees a statement.
        if query.reading.statement or not query.points_somewhere:
            continue
        candidates = shortlist(query)
        encoding = Encoder(query, candidates).encode(len(candidates))
        text, spare = encoding.wording, SIZE - len(candidates)
        goal = index.area.plane.position(case.goal) if case.goal else 0
        from_goal = np.pad(candidates.at - goal, (0, spare), constant_values=NO_CANDIDATE_M)
        arrays = {
            "tokens": text.tokens,
            "spans": np.array(text.spans),
            "phrases": text.phrases,
            "stated": text.stated,
            "owners": np.array(encoding.owners),
            "pairs": _halved(encoding.pairs),
            "own": _halved(encoding.own),
            "from_goal": as_xy(from_goal).astype(np.float32),
        }
        for name, array in arrays.items():
            columns.setdefault(name, []).append(array)
        about.append([text.words, case.goal is not None, case.tolerance_m, case.is_held_out])
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch) / "shard"
        draft.mkdir()
        for name, parts in columns.items():
            np.save(draft / f"{name}.npy", np.concatenate(parts))
        ends = {name: np.cumsum([0, *map(len, parts)]).tolist() for name, parts in columns.items()}
        (draft / "index.json").write_text(json.dumps({"ends": ends, "about": about}))
        (draft / "held_out.json").write_text(json.dumps([astuple(c) for c in cases if c.is_held_out]))
        draft.rename(folder)


def read_held_out(folder: Path) -> list[Case]:
    """A shard's held-out cases, even those that gave no example."""
    return [
        Case(text, start and Point(*start), goal and Point(*goal), *rest)
        for text, start, goal, *rest in json.loads((folder / "held_out.json").read_text())
    ]


@dataclass(frozen=True)
class Example:
    shard: Shard
    index: int
    words: list[str]
    has_goal: bool
    tolerance_m: float
    is_held_out: bool

    def arrays(self) -> dict[str, Array]:
        """The encoding's arrays, and `from_goal`: each candidate's offset from the goal."""
        return {
            name: column[self.shard.ends[name][self.index] : self.shard.ends[name][self.index + 1]]
            for name, column in self.shard.columns.items()
        }


class Shard:
    def __init__(self, folder: Path) -> None:
        index = json.loads((folder / "index.json").read_text())
        self.ends: dict[str, list[int]] = index["ends"]
        self.columns = {
            name: np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in self.ends
        }
        self.examples = [Example(self, number, *about) for number, about in enumerate(index["about"])]
