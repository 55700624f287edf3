"""`rendezvous map graph`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from rendezvous.cli.options import BoundsOption, progress_bar
from rendezvous.cli.terminal import say, say_fields
from rendezvous.errors import InputError
from rendezvous.maps.cache import open_map
from rendezvous.points import parse_bounds


def graph(
    source: Annotated[Path, typer.Argument(metavar="MAP", help="A .rvmap file, or an OpenStreetMap file.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="CITY.graphml", help="The file to write.")
    ],
    bbox: BoundsOption = None,
) -> None:
    """Write the streets and landmarks as one graph, in GraphML."""
    from rendezvous.files import atomic_write
    from rendezvous.research.graph.graph import MapGraph
    from rendezvous.research.graph.graphml import write_graphml

    if output.suffix.lower() != ".graphml":
        raise InputError(f"cannot write {output}: give it a name that ends in .graphml")
    bounds = None if bbox is None else parse_bounds(bbox)
    with progress_bar() as progress:
        map_file = open_map(source, progress=progress)
    map_graph = MapGraph(map_file, bounds)
    if not map_graph.ways:
        raise InputError(f"{source} has no streets to walk on{' inside the bounding box' if bounds else ''}")
    with atomic_write(output) as draft, draft.open("w", encoding="utf-8") as file:
        counts = write_graphml(map_graph, map_file.info, file)
    say(str(output), bold=True)
    say_fields({f"{kind}s": f"{count:,}" for kind, count in counts.items()})
