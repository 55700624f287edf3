"""From a grid of cells, as in CSV or a sheet, to named rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain, repeat

from rendezvous.tables.header import Header, Line, is_number
from rendezvous.tables.names import distinct
from rendezvous.tables.table import Source, TableRow
from rendezvous.tables.values import as_text, is_blank


def grid_source(
    lines: Callable[[], Iterator[Line]], header: Header, *, split_text: bool, notes: tuple[str, ...] = ()
) -> Source:
    """The rows below a header. With `split_text`, surplus cells mean that a stray separator shifted a row."""
    given = [as_text(cell).strip() for cell in header.line.cells]
    unit = "line" if split_text else "row"

    def names_for(width: int) -> list[str]:
        padded = given + [""] * (width - len(given))
        return distinct([name or f"column_{index}" for index, name in enumerate(padded, 1)])

    header_names = names_for(len(given))
    named = {name for name, text in zip(header_names, given, strict=True) if text}
    unnamed = set(header_names) - named

    def rows() -> Iterator[TableRow]:
        for line in lines():
            if line.number <= header.line.number or not (width := line.width):
                continue
            where, names, problem = f"{unit} {line.number}", header_names, None
            if width > len(given):
                names = names_for(width)
            if split_text and (width > len(given) or _is_shifted(line, header)):
                problem = (
                    f"{where} has {len(line.cells)} cells but the header has "
                    f"{len(given)}: put quotes around text that holds the separator"
                )
            cells = zip(names, chain(line.cells, repeat("" if split_text else None)), strict=False)
            values = dict(cells)
            for name in unnamed if names is header_names else set(names) - named:
                if is_blank(values[name]):
                    del values[name]
            yield TableRow(where, values, problem)

    if header.rows_above:
        notes += (f"the header is on {unit} {header.line.number}, and what is above it is left out",)
    return Source(rows, header_names, unnamed, notes=notes)


def _is_shifted(line: Line, header: Header) -> bool:
    """Whether text spilt into the next column and pushed out a blank. A separator may also just end a row."""
    if len(line.cells) <= len(header.line.cells):
        return False
    is_unusual = len(line.cells) > header.usual_length
    texts = line.texts
    return any(
        (rest.startswith(" ") and not texts[key].startswith(" ")) or (is_unusual and not is_number(rest))
        for key in header.keys
        if key in texts and (rest := texts.get(key + 1))
    )
