"""`rendezvous batch`."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from rendezvous.answer import Status
from rendezvous.cli import table_options as reading
from rendezvous.cli.options import (
    AnswerLanguageOption,
    LanguageOption,
    MapOption,
    ModelOption,
    open_locator,
    progress_bar,
    required_map,
)
from rendezvous.cli.terminal import note
from rendezvous.errors import InputError
from rendezvous.extras import needs_extra

if TYPE_CHECKING:
    from rendezvous.batch.workers import WorkerPool

INTERRUPTED = 130
MAX_WORKERS = 256


def batch(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="IN", help="A .csv, .tsv, .txt, .xlsx, .json, .jsonl, .parquet, .geojson or .gpkg file."
        ),
    ],
    target: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="OUT", help="A file in one of those formats but .txt."),
    ],
    map_path: MapOption = None,
    workers: Annotated[
        int, typer.Option(min=1, max=MAX_WORKERS, metavar="N", help="How many processes locate rows.")
    ] = 1,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Use the workers of this Dask scheduler, as tcp://HOST:8786."),
    ] = None,
    radius_m: Annotated[
        float | None,
        typer.Option("--radius", metavar="METRES", help="Look no farther than this from each start."),
    ] = None,
    top: Annotated[int, typer.Option(min=0, metavar="N", help="The most alternatives for a row.")] = 3,
    language: LanguageOption = None,
    answer_language: AnswerLanguageOption = None,
    model: ModelOption = None,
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
    """Locate every row of a table. If it is stopped, the same command resumes it."""
    from rendezvous.batch.job import Job
    from rendezvous.batch.located import CHECKED, MOVED_M
    from rendezvous.batch.queries import Languages, check_limits
    from rendezvous.batch.recipe import LocatorSpec

    required_map(map_path)
    check_limits(radius_m, top)
    languages = Languages.from_options(language, answer_language)
    columns = reading.columns_of(locals())
    try:
        with _pool(workers, scheduler) as pool:
            with progress_bar() as progress:
                progress("Reading", 0, None)
                job = Job(source, target, columns, sheet=sheet, encoding=encoding)
            locator = open_locator(map_path, model)
            recipe = replace(LocatorSpec.from_locator(locator, model, radius_m, top), languages=languages)
            with progress_bar() as progress:
                tally = job.run(
                    locator.locate, recipe, pool, progress=progress, note=note, covers=locator.map.covers
                )
    except KeyboardInterrupt:
        note("stopped: run the same command to resume")
        raise typer.Exit(INTERRUPTED) from None
    if tally.first_error:
        note(f"first bad row: {tally.first_error}")
    if tally.off_map:
        note(
            f"warning: the position is off the map in {tally.off_map:,} of the checked rows, such as "
            f"{tally.first_off_map}: look for a lost minus sign, or lat and lon swapped"
        )
    total = tally.statuses.total()
    statuses = list(get_args(Status))
    if (changes := tally.changes) is not None:
        statuses.append(CHECKED)
        if changes["edited"]:
            note(f"rows whose position was edited by hand, and are now checked: {changes['edited']:,}")
        note(
            f"since the last run, {changes['moved']:,} moved over {MOVED_M} m and {changes['status']:,} "
            "changed status: see the column 'change'"
        )
    counts = ", ".join(f"{tally.statuses[status]:,} {status}" for status in statuses)
    note(f"wrote {total:,} {'row' if total == 1 else 'rows'} to {target}: {counts}")


def _pool(workers: int, scheduler: str | None) -> AbstractContextManager[WorkerPool | None]:
    if scheduler is None:
        from rendezvous.batch.workers import local_pool

        return local_pool(workers)
    if workers > 1:
        raise InputError("give --workers or --scheduler, not both: a cluster has its own workers")
    with needs_extra("cluster"):
        from rendezvous.batch.cluster import cluster_pool
    return cluster_pool(scheduler, note)
