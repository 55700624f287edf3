"""`rendezvous describe`."""

from __future__ import annotations

import json
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from rendezvous.cli.options import (
    FormatOption,
    MapOption,
    ModelOption,
    StartOption,
    TextOrJson,
    open_locator,
    progress_bar,
)
from rendezvous.cli.terminal import note, say, say_json
from rendezvous.describe.wordbook import checked_wordbook
from rendezvous.errors import InputError
from rendezvous.maps.mapfile import MapFile
from rendezvous.points import parse_before_map


def describe(
    context: typer.Context,
    at: Annotated[str | None, typer.Option(metavar="LAT,LON", help="The point to describe.")] = None,
    map_path: MapOption = None,
    start: StartOption = None,
    language: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="The language to write in, such as es. The default is English."),
    ] = None,
    form: FormatOption = TextOrJson.TEXT,
    rows: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Instead, write N varied rows in the RVS format.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The seed of `--rows`.")] = 0,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="A .jsonl file for `--rows`, not standard output."
        ),
    ] = None,
    model: ModelOption = None,
) -> None:
    """Put a point into words that lead back to it, or write rows to test and train on."""
    if context.args:
        raise InputError(f"unexpected {context.args[0]!r}: give the point as --at LAT,LON, with no spaces")
    code = checked_wordbook(language).code
    if rows is not None:
        if at is not None or start is not None:
            raise InputError("--rows chooses its own points: leave out --at and --start")
        if output and output.suffix.lower() not in (".jsonl", ".ndjson", ".json"):
            raise InputError(f"cannot write {output}: the rows are JSON Lines, so end its name in .jsonl")
        _write_rows(open_locator(map_path, model).map, rows, seed, code, output)
        return
    if at is None:
        raise InputError("give the point to describe as --at LAT,LON, or ask for --rows N")
    if output:
        raise InputError("--output is for --rows: a description goes to standard output")
    point, origin = parse_before_map(at), None if start is None else parse_before_map(start)
    description = open_locator(map_path, model).describe(point, origin, language=code)
    if form is TextOrJson.JSON:
        say_json(description.to_dict())
        return
    if description.text:
        say(description.text)
    if description.message:
        note(f"{description.status.replace('_', ' ')}: {description.message}")


def _write_rows(map_file: MapFile, count: int, seed: int, language: str, output: Path | None) -> None:
    from rendezvous.files import atomic_write
    from rendezvous.training.synth.rows import rvs_rows

    lines = (json.dumps(row) for row in islice(rvs_rows(map_file, seed, language), count))
    if output is None:
        for line in lines:
            typer.echo(line)
        return
    with atomic_write(output) as draft, draft.open("w", encoding="utf-8") as file, progress_bar() as progress:
        for done, line in enumerate(lines, 1):
            print(line, file=file)
            progress("Writing", done, count)
    note(f"wrote {count:,} rows to {output}")
