"""`rendezvous map upgrade`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from rendezvous.cli.map.info import say_info
from rendezvous.cli.options import progress_bar
from rendezvous.cli.terminal import say
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.reindexing import upgrade_map


def upgrade(
    source: Annotated[Path, typer.Argument(metavar="MAP", help="A .rvmap file.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="CITY.rvmap", help="Write this file, and leave MAP as it is."),
    ] = None,
) -> None:
    """Store this release's index in a map file from another release."""
    with progress_bar() as progress:
        was_stale = upgrade_map(source, output or source, progress=progress)
    if not was_stale:
        say(f"{source} already has this release's index.")
    say_info(output or source, MapFile(output or source).info)
