"""`rendezvous train`"""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

import typer

from rendezvous.cli.options import MapOption, progress_bar, required_map
from rendezvous.cli.terminal import say
from rendezvous.errors import InputError
from rendezvous.extras import needs_extra
from rendezvous.files import check_replaceable
from rendezvous.training.recipe import WARM_RATE, Recipe, Schedule


def train(
    data: Annotated[Path, typer.Argument(help="Descriptions with their goals: an RVS file or a table.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The model file to write.")],
    map_path: MapOption = None,
    generate_on: Annotated[
        list[Path] | None,
        typer.Option(metavar="MAP", help="Another map to generate text on. May be repeated."),
    ] = None,
    earlier_path: Annotated[
        Path | None, typer.Option("--from", metavar="MODEL", help="Begin from this model's weights.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=10**6, help="The same seed gives the same model.")] = 0,
    variants: Annotated[
        int, typer.Option(min=1, help="On how many states of the map each row is seen.")
    ] = Recipe.variants,
    generated: Annotated[int, typer.Option(min=0, help="How many texts to generate.")] = Recipe.generated,
    calibration_texts: Annotated[
        int,
        typer.Option(min=0, help="How many more to generate, as agencies write them, only to calibrate on."),
    ] = Recipe.calibration_texts,
    epochs: Annotated[float, typer.Option(min=0.01, help="Passes over all of those.")] = Schedule.epochs,
    rate: Annotated[
        float | None,
        typer.Option(
            min=0, max=1, help=f"The peak learning rate: {Schedule.rate}, or {WARM_RATE} with --from."
        ),
    ] = None,
    members: Annotated[
        int, typer.Option(min=1, help="How many networks to train and average.")
    ] = Recipe.members,
    workers: Annotated[int, typer.Option(min=1, help="How many processes to use.")] = min(
        os.cpu_count() or 1, 8
    ),
    work: Annotated[
        Path, typer.Option(metavar="FOLDER", help="Where features and checkpoints are kept, for resuming.")
    ] = Path("runs"),
) -> None:
    """Train a scorer, for `--model`. After a stop, the same command goes on where it was."""
    from rendezvous.evaluation.datasets import read_rows
    from rendezvous.maps.cache import open_map
    from rendezvous.resolve.model_file import ModelFile

    if output.is_dir() or not output.parent.is_dir():
        raise InputError(f"cannot write the model to {output}: give a file in a folder that exists")
    inputs = data, required_map(map_path), earlier_path, *(generate_on or ())
    if output.resolve() in {path.resolve() for path in inputs if path}:
        raise InputError(f"{output} is an input: choose another name for the model")
    check_replaceable(output, "model", ".rvmodel", _is_model)
    rows, earlier = read_rows(data), ModelFile.read(earlier_path) if earlier_path else None
    with needs_extra("train"):
        from rendezvous.training import pipeline

    if rate is None:
        rate = WARM_RATE if earlier else Schedule.rate
    recipe = Recipe(seed, variants, generated, members, Schedule(epochs, rate=rate), calibration_texts)
    with progress_bar() as progress:
        rows_map, *others = (
            open_map(p, progress=progress) for p in (required_map(map_path), *(generate_on or ()))
        )
        accuracies = pipeline.train(
            rows,
            rows_map,
            others,
            output,
            recipe,
            work=work,
            workers=workers,
            earlier=earlier,
            progress=progress,
        )
    say(f"Wrote {output}. Held-out examples within 100 m, by the state of the map:")
    for (source, state), accuracy in accuracies.items():
        say(f"  {source} ({state}): {accuracy:.1f}%")
    say(f"The features and checkpoints in {work} can now be deleted.")


def _is_model(path: Path) -> bool:
    from zipfile import BadZipFile, ZipFile

    try:
        with ZipFile(path) as archive:
            return "about.npy" in archive.namelist()
    except BadZipFile:
        return False
