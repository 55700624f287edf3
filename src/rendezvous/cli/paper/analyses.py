"""`rendezvous paper table1` to `table4`, `table6` and `table7`: the analyses of data and predictions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rendezvous.cli.options import (
    EncodingOption,
    FormatOption,
    MapOption,
    SheetOption,
    TextOrJson,
    progress_bar,
)
from rendezvous.cli.paper import analyses_text as text
from rendezvous.cli.systems import Resources
from rendezvous.cli.terminal import note, say_json
from rendezvous.errors import InputError
from rendezvous.extras import needs_extra

if TYPE_CHECKING:
    from rendezvous.geo import Point
    from rendezvous.research.paper.analyses.city import City

DataArgument = Annotated[
    list[Path],
    typer.Argument(metavar="DATA", help="RVS files, or tables of texts and goals, all of one city."),
]
_PREDICTIONS = typer.Option(metavar="FILE", help="A system's answers: `batch` output, or the authors' TSV.")


@dataclass
class _Data:
    """The rows of some files, less any that name another map, and the city that they are about."""

    paths: Sequence[Path]
    map_path: Path | None
    sheet: str | None
    encoding: str | None

    def __post_init__(self) -> None:
        from rendezvous.evaluation.datasets import read_rows
        from rendezvous.evaluation.run import rows_about

        self._all = [
            row for path in self.paths for row in read_rows(path, sheet=self.sheet, encoding=self.encoding)
        ]
        self._resources = Resources(self.map_path, None)
        self.rows = rows_about(self._all, self._resources.map_file if self.map_path else None)

    @cached_property
    def city(self) -> City:
        from rendezvous.research.paper.analyses.city import City

        return City(self._resources.map_file, self.rows)

    def predictions(self, path: Path) -> list[Point | None]:
        return self._resources.predictions(path, self._all)

    def report(self, result: dict[str, Any], form: TextOrJson, say: Callable[[dict[str, Any]], None]) -> None:
        if left_out := len(self._all) - len(self.rows):
            note(f"rows left out, as they are about other maps: {left_out:,}")
        (say_json if form is TextOrJson.JSON else say)(result)


def table1(
    paths: DataArgument,
    map_path: MapOption = None,
    region: Annotated[
        str | None,
        typer.Option(
            metavar="W,S,E,N|FILE",
            help="A box, or GeoJSON polygons. By default, the convex hull of the starts and goals.",
        ),
    ] = None,
    form: FormatOption = TextOrJson.TEXT,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
) -> None:
    """Data statistics: area, landmarks, path length, text length, entities and vocabulary."""
    from rendezvous.research.benchmark.regions import Regions
    from rendezvous.research.paper.analyses.statistics import data_statistics

    regions = None if region is None else Regions.from_option(region)
    data = _Data(paths, map_path, sheet, encoding)
    with progress_bar() as progress:
        result = data_statistics(data.rows, data.city, regions, progress)
    data.report(result, form, text.say_statistics)


def table2(
    paths: DataArgument,
    map_path: MapOption = None,
    form: FormatOption = TextOrJson.TEXT,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
) -> None:
    """Count the linguistic phenomena that can be found automatically."""
    from rendezvous.research.paper.analyses.phenomena import count_phenomena

    data = _Data(paths, map_path, sheet, encoding)
    data.report(count_phenomena(data.rows, data.city), form, text.say_phenomena)


def table3(
    paths: DataArgument,
    map_path: MapOption = None,
    pins: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Human followers' pins, to test their errors too.")
    ] = None,
    predictions: Annotated[Path | None, _PREDICTIONS] = None,
    least_rows: Annotated[
        int, typer.Option(min=2, metavar="N", help="Leave out the types of goal with fewer rows.")
    ] = 5,
    form: FormatOption = TextOrJson.TEXT,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
) -> None:
    """Test whether entities, tokens and errors vary with the type of goal (ANOVA, corrected for FDR)."""
    from rendezvous.research.benchmark.followers import read_pins
    from rendezvous.research.paper.analyses.anova import anova_by_goal_type

    data = _Data(paths, map_path, sheet, encoding)
    pinned = read_pins(pins, data.rows) if pins else []
    if pins and not pinned:
        raise InputError(f"{pins} has no pin with the key of a row of the data")
    points = data.predictions(predictions) if predictions else None
    result = anova_by_goal_type(data.rows, data.city, pins=pinned, predictions=points, least_rows=least_rows)
    data.report(result, form, text.say_anova)


def table4(
    paths: DataArgument,
    seen: Annotated[
        list[Path], typer.Option(metavar="FILE", help="The other city's descriptions. It may be repeated.")
    ],
    map_path: MapOption = None,
    top: Annotated[int, typer.Option(min=0, metavar="N", help="How many of the commonest to list.")] = 5,
    form: FormatOption = TextOrJson.TEXT,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
) -> None:
    """List DATA's tokens that another city's descriptions lack and, with DATA's map, what they name."""
    from rendezvous.research.paper.analyses.vocabulary import compare_vocabularies

    data, other = _Data(paths, map_path, sheet, encoding), _Data(seen, None, sheet, encoding)
    result = compare_vocabularies(data.rows, other.rows, data.city if map_path else None, top=top)
    data.report(result, form, text.say_vocabulary)


def table6(
    paths: DataArgument,
    predictions: Annotated[Path, _PREDICTIONS],
    map_path: MapOption = None,
    form: FormatOption = TextOrJson.TEXT,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
) -> None:
    """Count the stated spatial relations that a system's predictions satisfy."""
    from rendezvous.research.paper.analyses.relations import satisfied_relations

    data = _Data(paths, map_path, sheet, encoding)
    result = satisfied_relations(data.rows, data.predictions(predictions), data.city)
    data.report(result, form, text.say_relations)


def table7(
    paths: DataArgument,
    predictions: Annotated[Path, _PREDICTIONS],
    map_path: MapOption = None,
    form: FormatOption = TextOrJson.TEXT,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
) -> None:
    """Count the predictions that share the goal's S2 cell, direction, street and type."""
    with needs_extra("paper"):
        from rendezvous.research.paper.analyses.errors import error_types

    data = _Data(paths, map_path, sheet, encoding)
    data.report(error_types(data.rows, data.predictions(predictions), data.city), form, text.say_errors)
