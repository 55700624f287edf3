"""Answers and evaluations drawn on the map, as files that need no network."""

from rendezvous.pictures.plot import write_plot
from rendezvous.pictures.report import write_report

__all__ = ["write_plot", "write_report"]
