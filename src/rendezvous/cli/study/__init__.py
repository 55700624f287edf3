"""`rendezvous study`: collect descriptions from people, as the RVS paper did."""

from __future__ import annotations

import typer

from rendezvous.cli.study import links, results, serve, stock

app = typer.Typer(help="Collect descriptions of your own city from people, as the RVS paper did.")
app.command()(stock.create)
app.command()(serve.serve)
app.command()(links.invite)
app.command()(links.relink)
app.command()(links.revoke)
app.command()(links.secret)
app.command()(stock.add_scenarios)
app.command()(stock.add_examples)
app.command()(stock.use_map)
app.command()(results.status)
app.command()(results.export)
