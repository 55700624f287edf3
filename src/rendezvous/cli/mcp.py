"""`rendezvous mcp`: locating and describing, as tools for a language model."""

from __future__ import annotations

from contextlib import suppress

from rendezvous.cli.options import MapOption, ModelOption, open_locator
from rendezvous.extras import needs_extra


def mcp(map_path: MapOption = None, model: ModelOption = None) -> None:
    """Offer locate and describe to a language model, by the Model Context Protocol on standard input."""
    with needs_extra("mcp"):
        from rendezvous.mcp_tools import create_server

    server = create_server(open_locator(map_path, model))
    with suppress(KeyboardInterrupt):
        server.run("stdio")
