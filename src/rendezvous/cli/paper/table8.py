"""`rendezvous paper table8`"""

from __future__ import annotations

from pathlib import Path
from statistics import fmean, stdev
from typing import Annotated

import typer

from rendezvous.cli.options import FormatOption, TextOrJson, progress_bar
from rendezvous.cli.paper.train import (
    ChangesOption,
    OutputOption,
    Preset,
    PresetOption,
    SeedsOption,
    note_epoch,
)
from rendezvous.cli.terminal import say, say_json
from rendezvous.extras import needs_extra


def table8(
    train: Annotated[Path, typer.Option(metavar="DATA", help="The rows of the city to train on.")],
    train_map: Annotated[Path, typer.Option(metavar="MAP", help="The map of that city.")],
    test: Annotated[Path, typer.Option(metavar="DATA", help="The rows of the city to test on.")],
    test_map: Annotated[Path, typer.Option(metavar="MAP", help="The map of that city.")],
    output: OutputOption,
    preset: PresetOption = Preset.PAPER,
    seeds: SeedsOption = None,
    changes: ChangesOption = None,
    form: FormatOption = TextOrJson.TEXT,
) -> None:
    """Train T5 and T5+Graph on one city and test them on another, as the paper's Table 8 does."""
    from rendezvous.evaluation.datasets import read_rows
    from rendezvous.maps.cache import open_map
    from rendezvous.research.benchmark.table5 import COLUMNS, TITLES
    from rendezvous.research.paper.t5.settings import Settings

    settings = Settings.from_preset(preset, changes or ())
    seeds = list(dict.fromkeys(seeds or range(settings.seeds)))
    taught, tested = read_rows(train), read_rows(test)
    with progress_bar() as progress, needs_extra("paper"):
        home, abroad = (open_map(path, progress=progress) for path in (train_map, test_map))
        from rendezvous.research.paper.t5.training import Trainer
        from rendezvous.research.paper.t5.transfer import train_and_test

        trainer = Trainer(taught, home, settings, progress)
        scores = train_and_test(trainer, tested, abroad, output, seeds, note_epoch)
    if form is TextOrJson.JSON:
        say_json({"count": len(tested), "seeds": seeds, "systems": scores})
        return
    columns = COLUMNS | {"undecodable": ("Undecodable, %", ".2f")}
    say(f"| System | {' | '.join(heading for heading, _ in columns.values())} |")
    say("|---" + "|--:" * len(columns) + "|")
    for system, runs in scores.items():
        cells = (_cell([run[name] for run in runs], spec) for name, (_, spec) in columns.items())
        say(f"| {TITLES[system]} | {' | '.join(cells)} |")


def _cell(values: list[float], spec: str) -> str:
    return f"{fmean(values):{spec}}" + (f" ({stdev(values):{spec}})" if len(values) > 1 else "")
