"""The commands that make a study and give it its map, scenarios and examples."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from rendezvous.cli.options import (
    BoundsOption,
    EncodingOption,
    MapOption,
    SheetOption,
    open_locator,
    progress_bar,
    required_map,
)
from rendezvous.cli.study.options import (
    LOCAL_URL,
    MovedMapOption,
    StudyArgument,
    UrlOption,
    base_url,
    open_study,
)
from rendezvous.cli.terminal import note, say
from rendezvous.errors import InputError

MOST_SCENARIOS, MOST_EXAMPLES = 100_000, 1000

SeedOption = Annotated[
    int | None, typer.Option(min=0, metavar="N", help="The same seed draws the same scenarios.")
]


def create(
    path: StudyArgument,
    map_path: MapOption = None,
    scenarios: Annotated[
        int, typer.Option(min=1, max=MOST_SCENARIOS, metavar="N", help="How many scenarios to draw.")
    ] = 200,
    examples: Annotated[
        int, typer.Option(min=0, max=MOST_EXAMPLES, metavar="N", help="How many examples `describe` writes.")
    ] = 3,
    name: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The pages' title and the export's `region`.")
    ] = None,
    bbox: BoundsOption = None,
    seed: SeedOption = None,
    url: UrlOption = LOCAL_URL,
) -> None:
    """Make a study on a map, and print the reviewer's link."""
    from rendezvous.points import parse_bounds
    from rendezvous.research.study import people, studymap
    from rendezvous.research.study.records import StudyRole
    from rendezvous.research.study.stock import Stock
    from rendezvous.research.study.storage.studyfile import new_study
    from rendezvous.research.study.texts import tidied

    base, area = base_url(url), parse_bounds(bbox) if bbox else None
    with new_study(path) as study:
        locator = open_locator(map_path)
        if area and not locator.map.tiles(area):
            raise InputError(f"the box {bbox} is off the map: give WEST,SOUTH,EAST,NORTH, longitude first")
        with study.writing() as ledger:
            ledger.settings.begin(tidied(name or path.stem, "name"), area or locator.map.info.bounds)
            ledger.settings.use_map(studymap.record_of(locator.map, required_map(map_path), path))
            _, secret = people.invite(ledger, StudyRole.ORGANISER)
        with progress_bar() as progress:
            stock = Stock(study, locator, seed, progress)
            # Examples come first, or the scenarios might use every goal of a small map.
            written, drawn = stock.add_generated_examples(examples), stock.add_scenarios(scenarios)
        if not drawn:
            raise InputError(
                "there is no scenario to draw: the area needs small places, such as cafes or benches, "
                "200 m to 2 km apart on foot"
            )
    note(f"Made {path}. Scenarios: {drawn:,}. Examples: {written:,}.")
    _warn_if_short("scenarios", drawn, scenarios)
    _warn_if_short("examples", written, examples)
    note("Keep the reviewer's link private. It is shown only now:")
    say(f"{base}review#{secret}")


def add_scenarios(
    path: StudyArgument,
    count: Annotated[int, typer.Option(min=1, max=MOST_SCENARIOS, metavar="N", help="How many.")] = 200,
    seed: SeedOption = None,
    map_path: MovedMapOption = None,
) -> None:
    """Draw more scenarios, with goals that the study has not used."""
    from rendezvous.research.study.stock import Stock
    from rendezvous.research.study.studymap import locator_for

    with open_study(path) as study:
        locator = locator_for(study, map_path, open_locator)
        with progress_bar() as progress:
            drawn = Stock(study, locator, seed, progress).add_scenarios(count)
    note(f"Scenarios added: {drawn:,}.")
    _warn_if_short("scenarios", drawn, count)


def add_examples(
    path: StudyArgument,
    table: Annotated[
        Path | None, typer.Argument(metavar="[TABLE]", help="Your own texts, with their starts and goals.")
    ] = None,
    generate: Annotated[
        int | None,
        typer.Option(min=1, max=MOST_EXAMPLES, metavar="N", help="Have `describe` write this many."),
    ] = None,
    seed: SeedOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    map_path: MovedMapOption = None,
) -> None:
    """Seed the bank of examples that new participants follow. The reviewer can also write them on the map."""
    from rendezvous.evaluation.datasets import read_rows
    from rendezvous.research.study import examples, stock
    from rendezvous.research.study.records import Origin
    from rendezvous.research.study.studymap import locator_for

    if (table is None) == (generate is None):
        raise InputError("give either a table of examples or --generate N")
    rows = read_rows(table, sheet=sheet, encoding=encoding) if table else []
    with open_study(path) as study:
        locator = locator_for(study, map_path, open_locator)
        if generate:
            with progress_bar() as progress:
                added = stock.Stock(study, locator, seed, progress).add_generated_examples(generate)
        else:
            added = stock.add_examples(study, list(examples.from_rows(rows, locator)), Origin.ORGANISER)
    note(
        f"Examples added: {added:,}."
        + (f" Already there: {len(rows) - added:,}." if len(rows) > added else "")
    )
    _warn_if_short("examples", added, generate or 0)


def use_map(
    path: StudyArgument,
    map_path: Annotated[Path, typer.Argument(metavar="MAP", help="A map of the same area.")],
) -> None:
    """Go on with another map, such as a newer one. The scenarios stay as they were drawn."""
    from rendezvous.research.study import studymap

    with open_study(path) as study:
        studymap.use_map(study, open_locator(map_path).map, map_path)
    note(f"{path} now uses {map_path}. Restart its server, if one is running.")


def _warn_if_short(what: str, made: int, wanted: int) -> None:
    if made < wanted:
        note(f"warning: the map gave only {made:,} of the {wanted:,} {what} asked for")
