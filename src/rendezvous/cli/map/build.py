"""`rendezvous map build`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from rendezvous.cli.map.info import say_info
from rendezvous.cli.options import BoundsOption, PlacesOption, progress_bar
from rendezvous.cli.terminal import note
from rendezvous.points import parse_bounds


def build(
    source: Annotated[
        Path, typer.Argument(metavar="SOURCE", help="A .osm.pbf, .osm, .osm.gz or .osm.bz2 file.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="CITY.rvmap", help="The map file to write.")
    ],
    bbox: BoundsOption = None,
    places: PlacesOption = None,
) -> None:
    """Build a map file from an OpenStreetMap file."""
    from rendezvous.maps.build import build_map

    bounds = None if bbox is None else parse_bounds(bbox)
    local_places = []
    if places is not None:
        from rendezvous.maps.local_places import read_local_places

        local_places = read_local_places(places, note=note)
    with progress_bar() as progress:
        built = build_map(
            source, output, bounds=bounds, local_places=local_places, progress=progress, note=note
        )
    say_info(output, built)
