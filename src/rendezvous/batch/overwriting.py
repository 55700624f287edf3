"""A run never replaces a table that holds someone's corrections, unless it carries them over."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from rendezvous.batch.decisions import checked_answer, open_decisions
from rendezvous.batch.located import Cells, LocatedFile, LocatedRows
from rendezvous.errors import InputError
from rendezvous.tables import read_table
from rendezvous.tables.files import has_shapes
from rendezvous.tables.table import GEOMETRY


def check_no_corrections_lost(target: Path, carried: Iterable[Cells]) -> None:
    """`carried` are the checked answers that will be written to `target`."""
    held = _corrections(target)
    if held and (lost := (held - Counter((cells["lat"], cells["lon"]) for cells in carried)).total()):
        raise InputError(
            f"{target} has {lost:,} checked or edited {'row' if lost == 1 else 'rows'} that this would lose: "
            "give it as the input to keep them, or choose another name for the output"
        )


def _corrections(path: Path) -> Counter[object]:
    """The positions that people have given to the table's rows."""
    held: Counter[object] = Counter()
    try:
        table = read_table(path, expect=LocatedFile.EXPECT)
    except InputError:
        return held
    located = LocatedRows(table.columns, has_shapes=has_shapes(path), crs=table.systems.get(GEOMETRY))
    with open_decisions(path, create=False) as decisions:
        decided = decisions.matched(table.__iter__, located)
    for number, row in enumerate(table if located else ()):
        try:
            if cells := checked_answer(located, row.values, decided.get(number), as_nested=False):
                held[cells["lat"], cells["lon"]] += 1
        except InputError:
            # No run wrote a position that cannot be read.
            held[None] += 1
    return held
