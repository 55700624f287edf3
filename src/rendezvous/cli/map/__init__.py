"""`rendezvous map`: the commands about map files."""

from __future__ import annotations

import typer

from rendezvous.cli.map import add, build, fetch, graph, info, upgrade

app = typer.Typer(help="Build, download and inspect map files.")
app.command()(build.build)
app.command()(add.add)
app.command()(fetch.fetch)
app.command()(graph.graph)
app.command()(info.info)
app.command()(upgrade.upgrade)
