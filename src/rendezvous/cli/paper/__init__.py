"""`rendezvous paper`: the commands that reproduce the RVS paper."""

from __future__ import annotations

import typer

from rendezvous.cli.paper import analyses, download, table5, table8, train

app = typer.Typer(help="Reproduce the RVS paper: its data, its systems and its tables.")
app.command()(download.download)
app.command()(analyses.table1)
app.command()(analyses.table2)
app.command()(analyses.table3)
app.command()(analyses.table4)
app.command()(table5.table5)
app.command()(analyses.table6)
app.command()(analyses.table7)
app.command()(train.train)
app.command()(table8.table8)
