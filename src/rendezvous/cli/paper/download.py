"""`rendezvous paper download`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from rendezvous.cli.map.fetch import EndpointOption, parse_day
from rendezvous.cli.options import progress_bar
from rendezvous.cli.terminal import say

CityOption = Annotated[
    list[str] | None, typer.Option("--city", metavar="NAME", help="Only this city. It may be repeated.")
]


def download(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to put rvs/ and maps/.")],
    cities: CityOption = None,
    day: Annotated[
        str, typer.Option("--date", metavar="YYYY-MM-DD", help='The day of the maps, or "today".')
    ] = "2022-01-01",
    no_maps: Annotated[bool, typer.Option("--no-maps", help="Get only the descriptions.")] = False,
    url: Annotated[
        str | None,
        typer.Option("--url", metavar="URL", help="A copy of the data set's folder, in place of GitHub."),
    ] = None,
    endpoint: EndpointOption = None,
) -> None:
    """Download the RVS descriptions and maps of their cities. Files that are already there are kept."""
    from rendezvous.research.benchmark.download import download
    from rendezvous.research.benchmark.splits import Folder, splits_of

    when = None if day.strip().lower() == "today" else parse_day(day)
    splits = splits_of(cities or [])
    with progress_bar() as progress:
        files = list(
            download(
                Folder(folder),
                splits,
                url=url,
                with_maps=not no_maps,
                day=when,
                endpoint=endpoint,
                progress=progress,
            )
        )
    for path, content in files:
        say(f"{path}: {content}")
