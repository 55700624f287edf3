"""`rendezvous paper table5`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rendezvous.cli.options import FormatOption, TextOrJson, progress_bar
from rendezvous.cli.paper.download import CityOption
from rendezvous.cli.systems import RegionOption, Resources
from rendezvous.cli.terminal import note, say, say_json
from rendezvous.errors import InputError

if TYPE_CHECKING:
    from rendezvous.evaluation.datasets import Row
    from rendezvous.evaluation.systems import System
    from rendezvous.research.benchmark.splits import Folder
    from rendezvous.research.benchmark.table5 import Section


def table5(
    path: Annotated[Path, typer.Argument(metavar="FOLDER", help="A folder that `paper download` filled.")],
    models: Annotated[
        list[Path] | None,
        typer.Option(
            "--model", metavar="FOLDER", help="Add a T5 run, or a folder of seeds. It may be repeated."
        ),
    ] = None,
    predictions: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Add a file of answers to one split. It may be repeated."),
    ] = None,
    cities: CityOption = None,
    region: RegionOption = None,
    no_rendezvous: Annotated[
        bool, typer.Option("--no-rendezvous", help="Leave out Rendezvous itself, which takes longest.")
    ] = False,
    form: FormatOption = TextOrJson.TEXT,
) -> None:
    """Print the paper's Table 5, in Markdown, for every system at hand beside the published figures."""
    from rendezvous.evaluation.datasets import read_rows
    from rendezvous.research.benchmark.splits import Folder, splits_of
    from rendezvous.research.benchmark.table5 import Section, as_json, as_markdown

    folder = Folder(path)
    splits = [split for split in splits_of(cities or []) if split.published]
    absent = [str(folder.descriptions(split)) for split in splits if not folder.descriptions(split).exists()]
    if len(absent) == len(splits):
        raise InputError(f"there is no {' or '.join(absent)}: run `rendezvous paper download` first")
    data = {split.file: read_rows(file) for split in splits if (file := folder.descriptions(split)).exists()}
    saved = [_saved_system(file, data) for file in predictions or []]
    if region is None and folder.regions.exists():
        region = str(folder.regions)

    sections = [Section(split, len(data[split.file])) for split in splits if split.file in data]
    for section in sections:
        rows = data[section.split.file]
        _add_people(section, rows, folder)
        _add_systems(section, rows, folder.maps(section.split.city), region, models or [], not no_rendezvous)
        for split_file, system in saved:
            if split_file == section.split.file:
                _add(section, rows, "predictions", [system])
    for name in absent:
        note(f"left out, as it is not there: {name}")
    if form is TextOrJson.JSON:
        say_json(as_json(sections))
    else:
        for line in as_markdown(sections):
            say(line)


def _saved_system(path: Path, data: Mapping[str, list[Row]]) -> tuple[str, System]:
    """The split that a file of predictions is for, and its answers."""
    from rendezvous.evaluation.predictions import ForeignPredictionsError

    for file, rows in data.items():
        with suppress(ForeignPredictionsError):
            return file, Resources(None, None).saved(path, rows)
    raise InputError(f"{path} holds no row of {' or '.join(data)}")


def _add_people(section: Section, rows: list[Row], folder: Folder) -> None:
    from rendezvous.research.benchmark.followers import as_trials, read_pins

    if folder.pins.exists() and (pins := read_pins(folder.pins, rows)):
        trials, human = as_trials(pins)
        _add(section, trials, f"{len(trials):,} pins on {len(set(trials)):,} rows", [human])


def _add_systems(
    section: Section,
    rows: list[Row],
    maps: Sequence[Path],
    region: str | None,
    models: Sequence[Path],
    with_rendezvous: bool,
) -> None:
    from rendezvous.evaluation.run import map_name
    from rendezvous.research.benchmark.splits import known_bias

    mapless = Resources(None, region)
    _add(section, rows, "no map", [mapless.system("stop")])
    if region is not None:
        _add(section, rows, Path(region).name, [mapless.system("center")])
    if not maps:
        note(f"there is no map of {section.split.city}, so the systems that need one are left out")
    for path in maps:
        resources, bias = Resources(path, None), known_bias(path)
        source = f"{map_name(path.name)} map{f' ({bias})' if bias else ''}"
        for model in models:
            seeds = sorted(model.glob("seed-*")) or [model]
            label = f"{model.resolve().name}{f', {len(seeds)} seeds' if len(seeds) > 1 else ''}, {source}"
            _add(section, rows, label, map(resources.t5, seeds))
        for name in ["center"] * (region is None) + ["landmark"] + ["rendezvous"] * with_rendezvous:
            _add(section, rows, source, [resources.system(name)])


def _add(section: Section, rows: list[Row], source: str, seeds: Iterable[System]) -> None:
    from rendezvous.evaluation.run import evaluate_system
    from rendezvous.research.benchmark.table5 import PUBLISHED_TO_START

    runs = []
    for system in seeds:
        with progress_bar() as progress:
            runs.append(evaluate_system(rows, system, progress=progress))
    section.add(source, runs)
    if system.name in PUBLISHED_TO_START:
        section.add(source, [evaluate_system(rows, system, to_start=True)])
