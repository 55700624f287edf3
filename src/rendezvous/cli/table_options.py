"""The options that say how a table is read, which `batch` and `review` share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from rendezvous.batch.columns import Columns


def _reading(*flags: str, metavar: str | None = "NAME", text: str) -> Any:
    return typer.Option(*flags, metavar=metavar, help=text, rich_help_panel="Reading the input")


TextColumns = Annotated[
    list[str] | None, _reading(text="The column of descriptions. Repeat it to join several.")
]
StartColumn = Annotated[str | None, _reading(text='A column of starts as "lat, lon".')]
LatColumn = Annotated[
    str | None, _reading("--lat-column", "--y-column", text="The start's latitude or northing.")
]
LonColumn = Annotated[
    str | None, _reading("--lon-column", "--x-column", text="The start's longitude or easting.")
]
StartCrs = Annotated[
    str | None, _reading(metavar="CRS", text="The starts' coordinate system, such as EPSG:3067.")
]
NoStart = Annotated[bool, _reading("--no-start", metavar=None, text="Use no column as a start.")]
Sheet = Annotated[str | None, _reading(text="The workbook's sheet, or the GeoPackage's layer.")]
Encoding = Annotated[str | None, _reading(text="The text's encoding, if it is not UTF-8.")]
RoleColumn = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", show_default=False, rich_help_panel="Columns with a role, if their names are unusual"
    ),
]


def columns_of(options: Mapping[str, Any]) -> Columns:
    """What a command's options say about the columns."""
    from rendezvous.batch.columns import Columns

    starts = (options[name] for name in ("start_column", "lat_column", "lon_column", "start_crs", "no_start"))
    return Columns(tuple(filter(None, options["text_column"] or ())), *starts).with_roles(options)
