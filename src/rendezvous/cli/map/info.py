"""`rendezvous map info`."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from rendezvous.cli.options import FormatOption, TextOrJson, progress_bar, required_map
from rendezvous.cli.terminal import say, say_fields, say_json
from rendezvous.maps.cache import open_map
from rendezvous.maps.records import MapInfo
from rendezvous.maps.schema import INDEX_VERSION


def info(
    map_path: Annotated[
        Path | None, typer.Argument(metavar="MAP", envvar="RENDEZVOUS_MAP", help="A map file.")
    ] = None,
    form: FormatOption = TextOrJson.TEXT,
) -> None:
    """Check a map, and show where it is from, where it lies and what it holds."""
    path = required_map(map_path)
    with progress_bar() as progress:
        map_file = open_map(path, progress=progress)
        map_file.check(progress)
    found = map_file.info
    if form is TextOrJson.JSON:
        say_json(asdict(found) | {"lacks": found.lacks})
    else:
        say_info(path, found)


def say_info(path: Path, found: MapInfo) -> None:
    say(str(path), bold=True)
    say_fields(
        {
            "source": found.source,
            "date": found.date,
            "format": str(found.format_version),
            "box (W,S,E,N)": ",".join(f"{edge:.5f}" for edge in found.bounds),
            "centre (lat,lon)": ",".join(f"{degrees:.5f}" for degrees in found.bounds.centre),
            **{name.replace("_", " "): f"{count:,}" for name, count in found.counts.items()},
        }
    )
    if found.index_version != INDEX_VERSION:
        say(
            "Its index is from another release, and was rebuilt. `rendezvous map upgrade` stores the new one."
        )
    if found.lacks:
        say(f"A rebuild from OpenStreetMap data would add: {'; '.join(found.lacks)}.")
    say(found.attribution)
