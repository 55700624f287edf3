"""`rendezvous paper`: the commands that reproduce the RVS paper."""

from __future__ import annotations

import typer

app = typer.Typer(help="Reproduce the RVS paper: its data, its systems and its tables.")
