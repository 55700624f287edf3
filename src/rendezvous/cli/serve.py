"""`rendezvous serve`: the HTTP API and the web map."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from rendezvous.cli.options import AllowHostOption, HostOption, ModelOption, PortOption, progress_bar
from rendezvous.cli.terminal import note
from rendezvous.errors import InputError
from rendezvous.extras import needs_extra


def serve(
    maps: Annotated[
        list[Path] | None,
        typer.Option(
            "--map",
            "-m",
            metavar="MAP",
            help="A .rvmap or OpenStreetMap file; repeatable. Default: RENDEZVOUS_MAP, or the demo map.",
        ),
    ] = None,
    model: ModelOption = None,
    host: HostOption = "127.0.0.1",
    port: PortOption = 8000,
    allowed_origins: Annotated[
        list[str] | None,
        typer.Option(
            "--allow-origin", metavar="URL", help="A site whose pages may call the API; repeatable."
        ),
    ] = None,
    allowed_hosts: AllowHostOption = None,
    log_requests: Annotated[
        bool, typer.Option("--log-requests", help="Log every URL, with any description and start in it.")
    ] = False,
) -> None:
    """Serve a web map, a JSON API, and the APIs of Photon and Nominatim."""
    from rendezvous.locator import DEMO_MAP

    with needs_extra("server"):
        from rendezvous.server import listen
        from rendezvous.server.app import create_app

    paths = _by_name(maps or [Path(os.environ.get("RENDEZVOUS_MAP") or DEMO_MAP)])
    # Binding comes first, so that a port in use is noticed before a long build.
    with listen.bind(host, port) as listener:
        origins = [origin.rstrip("/") for origin in allowed_origins or ()]
        with progress_bar() as progress:
            app = create_app(paths, model=model, allowed_origins=origins, progress=progress)
        served = (
            "the demo map (use --map for your own)" if [*paths.values()] == [DEMO_MAP] else ", ".join(paths)
        )
        note(f"Serving {served} at {listen.url_of(listener)} until Ctrl+C")
        with suppress(KeyboardInterrupt):
            listen.run(app, listener, allowed_hosts=allowed_hosts or (), log_requests=log_requests)


def _by_name(paths: list[Path]) -> dict[str, Path]:
    """A map is named for its file, without the endings."""
    named: dict[str, Path] = {}
    for path in paths:
        name = path.stem.removesuffix(".osm")
        if named.setdefault(name, path) != path:
            raise InputError(f"{named[name]} and {path} would both be called {name}: rename one")
    return named
