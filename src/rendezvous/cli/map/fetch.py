"""`rendezvous map fetch`."""

from __future__ import annotations

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from rendezvous.cli.map.info import say_info
from rendezvous.cli.options import BoundsOption, PlacesOption, progress_bar
from rendezvous.cli.terminal import note
from rendezvous.errors import InputError
from rendezvous.points import parse_bounds, parse_point

LEAST_RADIUS_M = 50

EndpointOption = Annotated[
    str | None,
    typer.Option(
        metavar="URL", envvar="RENDEZVOUS_OVERPASS_URL", help="An Overpass server other than the public one."
    ),
]


def parse_day(day: str) -> date:
    try:
        return date.fromisoformat(day.strip())
    except ValueError as error:
        raise InputError(f"{day!r} is not a date: give YYYY-MM-DD") from error


def fetch(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="CITY.rvmap", help="The map file to write.")
    ],
    around: Annotated[
        str | None, typer.Option(metavar="LAT,LON", help="A point of the area; it is sent rounded.")
    ] = None,
    radius_m: Annotated[
        float | None,
        typer.Option("--radius", metavar="METRES", help="How far around it; 2,200 if left out."),
    ] = None,
    bbox: BoundsOption = None,
    day: Annotated[
        str | None, typer.Option("--date", metavar="YYYY-MM-DD", help="Get the map as it was on that day.")
    ] = None,
    places: PlacesOption = None,
    endpoint: EndpointOption = None,
) -> None:
    """Download an area from OpenStreetMap's Overpass service and build a map file of it."""
    from rendezvous.maps.local_places import read_local_places
    from rendezvous.maps.overpass import SURROUNDINGS_M, fetch_map, surroundings

    if around is not None and bbox is None:
        radius_m = SURROUNDINGS_M if radius_m is None else radius_m
        if not radius_m >= LEAST_RADIUS_M:
            raise InputError(f"--radius is in metres, and must be at least {LEAST_RADIUS_M}")
        bounds = surroundings(parse_point(around), radius_m)
    elif bbox is not None and around is None and radius_m is None:
        bounds = parse_bounds(bbox)
    else:
        raise InputError("give either --around LAT,LON (with --radius, if you like) or --bbox W,S,E,N")
    when = None if day is None else parse_day(day)
    local_places = [] if places is None else read_local_places(places, note=note)
    with progress_bar() as progress:
        built = fetch_map(
            bounds,
            output,
            day=when,
            endpoint=endpoint,
            local_places=local_places,
            note=note,
            progress=progress,
        )
    if when and built.date != when.isoformat():
        note(f"warning: the server has no edits after {built.date}, so the map is of that day, not of {when}")
    say_info(output, built)
