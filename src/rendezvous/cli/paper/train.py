"""`rendezvous paper train`"""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rendezvous.cli.options import MapOption, progress_bar, required_map
from rendezvous.cli.terminal import note, say
from rendezvous.extras import needs_extra

if TYPE_CHECKING:
    from rendezvous.research.paper.t5.runs import History


class SystemName(StrEnum):
    T5 = "t5"
    T5_GRAPH = "t5-graph"


class Preset(StrEnum):
    PAPER = "paper"
    SMALL = "small"


OutputOption = Annotated[
    Path,
    typer.Option("--output", "-o", metavar="FOLDER", help="Where to keep the runs and their checkpoints."),
]
PresetOption = Annotated[
    Preset, typer.Option(case_sensitive=False, help="The paper's settings, or reduced ones for a CPU.")
]
SeedsOption = Annotated[
    list[int] | None,
    typer.Option(
        "--seed", min=0, max=10**6, help="A seed to train, in place of the preset's. May be repeated."
    ),
]
ChangesOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Change a setting of the preset. May be repeated."),
]


def train(
    data: Annotated[Path, typer.Argument(help="Descriptions with starts and goals: an RVS file or a table.")],
    output: OutputOption,
    map_path: MapOption = None,
    system: Annotated[SystemName, typer.Option(case_sensitive=False, help="Which to train.")] = SystemName.T5,
    preset: PresetOption = Preset.PAPER,
    seeds: SeedsOption = None,
    changes: ChangesOption = None,
) -> None:
    """Train the paper's T5 or T5+Graph. After a stop, the same command goes on where it was."""
    from rendezvous.evaluation.datasets import read_rows
    from rendezvous.maps.cache import open_map
    from rendezvous.research.paper.t5.runs import seed_folder
    from rendezvous.research.paper.t5.settings import Settings

    settings, rows = Settings.from_preset(preset, changes or ()), read_rows(data)
    with progress_bar() as progress:
        map_file = open_map(required_map(map_path), progress=progress)
        with needs_extra("paper"):
            from rendezvous.research.paper.t5.training import Trainer

            trainer = Trainer(rows, map_file, settings, progress)
            for seed in dict.fromkeys(seeds or range(settings.seeds)):
                folder = seed_folder(output, seed)
                history = trainer.train(system.value, seed, folder, note_epoch)
                say(
                    f"Wrote {folder}: epoch {history.kept_epoch} of {len(history.losses)} "
                    f"({history.steps:,} steps, {history.cpu_s / 60:.1f} CPU minutes)."
                )


def note_epoch(history: History) -> None:
    line = f"epoch {len(history.losses)}: loss {history.losses[-1]:.3f}"
    if history.held_out:
        line += (
            "; held out: {accuracy_100m:.1f}% within 100 m, {accuracy_250m:.1f}% within 250 m, "
            "median {median_m:,.0f} m, AUC {auc:.4f}"
        ).format_map(history.held_out[-1])
    note(line)
