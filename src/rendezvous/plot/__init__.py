"""Answers and evaluations drawn on the map, as files that need no network."""

from rendezvous.extras import needs_extra

with needs_extra("plot"):
    from rendezvous.plot.plot import write_plot
    from rendezvous.plot.report import write_report

__all__ = ["write_plot", "write_report"]
