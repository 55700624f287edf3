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
from rendezvous.training.recipe import Recipe, Schedule


def train(
    data: Annotated[Path, typer.Argument(help="Descriptions with their goals: an RVS file or a table.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The model file to write.")],
    map_path: MapOption = None,
    generate_on: Annotated[
        list[Path] | None,
        typer.Option(metavar="MAP", help="Another map to generate text on. May be repeated."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=10**6, help="The same seed gives the same model.")] = 0,
    variants: Annotated[
        int, typer.Option(min=1, help="On how many states of the map each row is seen.")
    ] = Recipe.variants,
    generated: Annotated[int, typer.Option(min=0, help="How many texts to generate.")] = Recipe.generated,
    epochs: Annotated[float, typer.Option(min=0.01, help="Passes over all of those.")] = Schedule.epochs,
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

    if output.is_dir() or not output.parent.is_dir():
        raise InputError(f"cannot write the model to {output}: give a file in a folder that exists")
    if output.resolve() in {path.resolve() for path in (data, required_map(map_path), *(generate_on or ()))}:
        raise InputError(f"{output} is an input: choose another name for the model")
    rows = read_rows(data)
    with needs_extra("train"):
        from rendezvous.training import pipeline

    recipe = Recipe(seed, variants, generated, members, Schedule(epochs))
    with progress_bar() as progress:
        rows_map, *others = (
            open_map(p, progress=progress) for p in (required_map(map_path), *(generate_on or ()))
        )
        trained = pipeline.train(
            rows, rows_map, others, output, recipe, work=work, workers=workers, progress=progress
        )
    say(f"Wrote {output}. Held-out examples within 100 m:")
    for (source, state), accuracy in trained.held_out_accuracy.items():
        say(f"  {source}, {state} map: {accuracy:.1f}%")
    say(f"The features and checkpoints in {work} can now be deleted.")
