"""`rendezvous map add`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from rendezvous.cli.map.info import say_info
from rendezvous.cli.options import progress_bar
from rendezvous.cli.terminal import note
from rendezvous.maps.mapfile import MapFile


def add(
    source: Annotated[Path, typer.Argument(metavar="MAP", help="A .rvmap file.")],
    places: Annotated[
        Path, typer.Option(metavar="FILE", help="Your own landmarks and nicknames, as a table or GeoJSON.")
    ],
    replace: Annotated[
        bool,
        typer.Option("--replace", help="First remove all the landmarks and nicknames that you added before."),
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="CITY.rvmap", help="Write this file, and leave MAP as it is."),
    ] = None,
) -> None:
    """Add your own landmarks and nicknames to a built map."""
    from rendezvous.maps.adding import add_to_map
    from rendezvous.maps.local_places import read_local_places

    own = read_local_places(places, note=note)
    with progress_bar() as progress:
        add_to_map(source, output or source, own, replace=replace, note=note, progress=progress)
    say_info(output or source, MapFile(output or source).info)
