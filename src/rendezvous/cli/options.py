"""The options that commands share, and what opens them."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rendezvous.cli.terminal import printable
from rendezvous.errors import InputError
from rendezvous.progress import Progress

if TYPE_CHECKING:
    from rich.progress import Progress as RichProgress

    from rendezvous.locator import Locator


class TextOrJson(StrEnum):
    TEXT = "text"
    JSON = "json"


MapOption = Annotated[
    Path | None,
    typer.Option(
        "--map",
        "-m",
        envvar="RENDEZVOUS_MAP",
        metavar="MAP",
        help="A .rvmap file, or an OpenStreetMap file, which is built once and cached.",
    ),
]
ModelOption = Annotated[
    Path | None, typer.Option("--model", metavar="FILE", help="Weights to use instead of the shipped ones.")
]
StartOption = Annotated[
    str | None,
    typer.Option("--start", metavar="LAT,LON", help='Where the listener is, such as "40.77, -73.97".'),
]
LanguageOption = Annotated[
    str | None,
    typer.Option(
        "--language", metavar="CODE", help="The text's language, such as es. By default, worked out."
    ),
]
AnswerLanguageOption = Annotated[
    str | None,
    typer.Option(
        "--answer-language", metavar="CODE", help="The language of messages and questions, if not the text's."
    ),
]
BoundsOption = Annotated[
    str | None, typer.Option("--bbox", metavar="W,S,E,N", help="A box in degrees, longitude first.")
]
PlacesOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Your own landmarks and nicknames, as a table or GeoJSON.")
]
SheetOption = Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")]
EncodingOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The encoding of the descriptions, if not UTF-8.")
]
HostOption = Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")]
AllowHostOption = Annotated[
    list[str] | None,
    typer.Option(
        "--allow-host", metavar="NAME", help="A name by which a proxy reaches this server; repeatable."
    ),
]
PortOption = Annotated[
    int, typer.Option(metavar="N", min=0, max=65535, help="The port; 0 takes any free one.")
]
FormatOption = Annotated[TextOrJson, typer.Option("--format", case_sensitive=False, help="How to print it.")]


def required_map(map_path: Path | None) -> Path:
    if map_path is None:
        raise InputError(
            "no map: give --map FILE or set RENDEZVOUS_MAP (`rendezvous map fetch` downloads one)"
        )
    return map_path


def open_locator(map_path: Path | None, model: Path | None = None) -> Locator:
    """Open the `--map` and `--model` options, showing progress if the map has to be built."""
    from rendezvous.locator import Locator

    with progress_bar() as progress:
        return Locator.from_file(required_map(map_path), model=model, progress=progress)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A callback of (stage, done, total or None) that draws a bar if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return

    bar: RichProgress | None = None
    shown = ""

    def report(stage: str, done: int, total: int | None) -> None:
        nonlocal bar, shown
        bar = bar or _started_bar()
        if stage != shown:
            for finished in bar.task_ids:
                bar.remove_task(finished)
            bar.add_task(printable(stage), total=total, count="")
            shown = stage
        count = f"{done:,}" if total is None else f"{done:,} of {total:,}"
        bar.update(bar.task_ids[0], completed=done, total=total, count=count)

    try:
        yield report
    finally:
        if bar:
            bar.stop()


def _started_bar() -> RichProgress:
    # Most commands end before there is any progress to show, and need not wait for this import.
    from rich import progress as bars
    from rich.console import Console

    bar = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TextColumn("{task.fields[count]}"),
        bars.TimeElapsedColumn(),
        bars.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.start()
    return bar
