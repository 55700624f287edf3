"""The folder of a run: JSON and safetensors files, never a pickle."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from rendezvous.errors import ModelError, RendezvousError
from rendezvous.files import atomic_rewrite
from rendezvous.geo import Bounds
from rendezvous.research.paper.t5.settings import Settings

FORMAT_VERSION = 1
RECORD, CONFIG, TOKENIZER, LOCK = "run.json", "config.json", "tokenizer.json", "training.lock"
WEIGHTS, GRAPH, CHECKPOINT = "weights.safetensors", "graph.safetensors", "checkpoint.safetensors"


@dataclass
class History:
    """How far training has come."""

    steps: int = 0
    cpu_s: float = 0.0
    losses: list[float] = field(default_factory=list)
    """The mean training loss of each whole epoch."""
    held_out: list[dict[str, float]] = field(default_factory=list)
    """The metrics of the held-out rows after each epoch, if there are such rows."""
    kept_epoch: int = 0
    """The epoch, counted from 1, after which the kept weights were saved."""


@dataclass(frozen=True)
class Run:
    """What was trained on what. It has a `history` once it has finished."""

    system: str
    seed: int
    settings: Settings
    rows_sha256: str
    map_sha256: str
    bounds: Bounds
    history: History | None = field(default=None, compare=False)

    @classmethod
    def from_folder(cls, folder: Path) -> Run:
        with reading(folder):
            record = json.loads((folder / RECORD).read_bytes())
            if (version := record.pop("format_version")) > FORMAT_VERSION:
                raise ModelError(
                    f"{folder} is from a newer release (run format {version}; this release reads up to "
                    f"{FORMAT_VERSION}): upgrade rendezvous-geo"
                )
            record["settings"], record["bounds"] = Settings(**record["settings"]), Bounds(*record["bounds"])
            return cls(**record | {"history": record["history"] and History(**record["history"])})

    def save(self, folder: Path) -> None:
        with atomic_rewrite(folder / RECORD) as draft:
            draft.write_text(json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=2) + "\n")


def seed_folder(output: Path, seed: int) -> Path:
    return output / f"seed-{seed}"


def find_run(folder: Path) -> Path:
    """The folder itself if it is a run, or else the one run in it."""
    if (folder / RECORD).is_file():
        return folder
    found = sorted(path.parent for path in folder.glob(f"seed-*/{RECORD}"))
    if not found:
        raise ModelError(f"{folder} is not a folder that `rendezvous paper train` wrote")
    if len(found) > 1:
        raise ModelError(f"{folder} holds {len(found)} runs: name one, such as {found[0]}")
    return found[0]


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Turn a failure to read a run's files into one line."""
    try:
        yield
    except RendezvousError:
        raise
    except Exception as error:  # `tokenizers` raises nothing narrower
        cause = str(error).partition("\n")[0]
        raise ModelError(f"the run in {folder} is damaged ({cause})") from error
