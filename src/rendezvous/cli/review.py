"""`rendezvous review`."""

from __future__ import annotations

import secrets
import signal
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rendezvous.cli import table_options as reading
from rendezvous.cli.options import MapOption, ModelOption, PortOption, open_locator, required_map
from rendezvous.cli.terminal import note
from rendezvous.errors import InputError
from rendezvous.extras import needs_extra

if TYPE_CHECKING:
    from rendezvous.batch.review import Review


def review(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="A table that `batch` wrote.")],
    map_path: MapOption = None,
    below: Annotated[
        float,
        typer.Option(min=0, max=1, metavar="P", help="Also review located rows under this confidence."),
    ] = 0,
    model: ModelOption = None,
    port: PortOption = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in the browser.")] = True,
    text_column: reading.TextColumns = None,
    place_name_column: reading.RoleColumn = None,
    number_column: reading.RoleColumn = None,
    street_column: reading.RoleColumn = None,
    cross_street_column: reading.RoleColumn = None,
    from_street_column: reading.RoleColumn = None,
    to_street_column: reading.RoleColumn = None,
    district_column: reading.RoleColumn = None,
    city_column: reading.RoleColumn = None,
    postcode_column: reading.RoleColumn = None,
    notes_column: reading.RoleColumn = None,
    start_column: reading.StartColumn = None,
    lat_column: reading.LatColumn = None,
    lon_column: reading.LonColumn = None,
    start_crs: reading.StartCrs = None,
    no_start: reading.NoStart = False,
    sheet: reading.Sheet = None,
    encoding: reading.Encoding = None,
) -> None:
    """Step through a located table's doubtful rows on a map, and save each decision in the table."""
    from rendezvous.batch.located import LocatedFile
    from rendezvous.batch.review import open_review

    with needs_extra("server"):
        from rendezvous.server import listen
        from rendezvous.server.review import review_app

    required_map(map_path)
    columns = reading.columns_of(locals())
    file = LocatedFile(table.expanduser(), sheet, encoding)
    with listen.bind("127.0.0.1", port) as listener, open_review(file, columns, below=below) as work:
        for line in work.notes:
            note(line)
        if work.count:
            secret = secrets.token_urlsafe(12)
            app = review_app(
                work, open_locator(map_path, model), secret, lambda: signal.raise_signal(signal.SIGINT)
            )
            url = f"{listen.url_of(listener)}{secret}/review"
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            with suppress(KeyboardInterrupt):
                note(f"Reviewing {work.count:,} of {work.row_count:,} rows at {url} until Ctrl+C")
                if browser and sys.stderr.isatty():
                    threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
                listen.run(app, listener)
        _finish(work)


def _finish(work: Review) -> None:
    from rendezvous.batch.decisions import decisions_path

    kept = decisions_path(work.path).name
    try:
        lost = work.write()
    except InputError as error:
        raise InputError(
            f"{error}: the decisions are safe in {kept}, which `batch` and `review` read"
        ) from error
    if lost:
        note(f"decisions left in {kept}, as their rows have changed: {lost:,}")
    note(f"{work.path}: {work.decided_count - lost:,} checked now, {work.open_count:,} still doubtful")
