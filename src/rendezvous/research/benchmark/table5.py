"""The paper's Table 5: each system's six metrics, beside the published ones."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rendezvous.errors import InputError
from rendezvous.evaluation.run import Evaluation
from rendezvous.research.benchmark.splits import CREDIT, Split

COLUMNS = {
    "accuracy_100m": ("100 m, %", ".2f"),
    "accuracy_250m": ("250 m, %", ".2f"),
    "mean_m": ("Mean, m", ",.0f"),
    "median_m": ("Median, m", ",.0f"),
    "max_m": ("Max, m", ",.0f"),
    "auc": ("AUC", ".2f"),
}
TITLES = {
    "human": "Human",
    "stop": "Stop",
    "center": "Center",
    "landmark": "Landmark",
    "t5": "T5",
    "t5-graph": "T5+Graph",
    "rendezvous": "Rendezvous",
}
# The paper's rows for these measure the distance to the start.
PUBLISHED_TO_START = ("center", "landmark")
NOTES = (
    f'"Paper" is {CREDIT}. Brackets are standard deviations over seeds. '
    "The paper's Center and Landmark rows measure the distance to the start, not to the goal, so ours are "
    "given both ways.",
    "The paper's own maps are not used, so a figure that depends on a map is not like for like with the "
    "paper's or with the followers'. A map that was completed with the benchmark's own goals and landmarks "
    "flatters a system. An independent map that lacks many of them understates it.",
)


@dataclass(frozen=True)
class TableLine:
    """A row of the table. `source` says where its figures are from."""

    system: str
    source: str
    measured_to: str
    figures: dict[str, float]
    spread: dict[str, float] | None = None


@dataclass
class Section:
    """The table of one split."""

    split: Split
    count: int
    _own: list[TableLine] = field(default_factory=list)

    def add(self, source: str, runs: Sequence[Evaluation]) -> None:
        """Add a system's result, or the mean of the results of its seeds."""
        values = np.array([[run.summary[name] for name in COLUMNS] for run in runs], dtype=float)
        if np.isnan(values).any():
            raise InputError(f"{self.split.file} has fewer than two goals to score with {source}")
        spread = _named(values.std(axis=0, ddof=1).tolist()) if len(runs) > 1 else None
        system, measured_to = (runs[0].summary[name] for name in ("system", "measured_to"))
        self._own.append(TableLine(system, source, measured_to, _named(values.mean(axis=0).tolist()), spread))

    @property
    def lines(self) -> list[TableLine]:
        """Ours and the paper's, with those that can be compared next to each other."""
        published = [
            TableLine(
                system,
                "paper",
                "start" if system in PUBLISHED_TO_START else "goal",
                _named(figures),
                _named(self.split.spread[system]) if system in self.split.spread else None,
            )
            for system, figures in self.split.published.items()
        ]
        order = list(dict.fromkeys([*TITLES, *(line.system for line in self._own)]))
        return sorted(published + self._own, key=lambda line: (order.index(line.system), line.measured_to))


def _named(values: Sequence[float]) -> dict[str, float]:
    return dict(zip(COLUMNS, values, strict=True))


def as_json(sections: Sequence[Section]) -> dict[str, Any]:
    splits = [
        {
            "file": section.split.file,
            "count": section.count,
            "rows": [
                {"system": line.system, "source": line.source, "measured_to": line.measured_to}
                | line.figures
                | {"spread": line.spread}
                for line in section.lines
            ],
        }
        for section in sections
    ]
    return {"splits": splits, "notes": NOTES}


def as_markdown(sections: Sequence[Section]) -> Iterator[str]:
    """The lines of a Markdown page, padded so that they also read as plain text."""
    header = ["System", "Source", *(title for title, _ in COLUMNS.values())]
    for section in sections:
        rows = [header, *map(_cells, section.lines)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * (width - 1) + ("-" if i < 2 else ":") for i, width in enumerate(widths)])
        yield from (f"{section.split.title} ({section.count:,} descriptions)", "")
        for row in rows:
            padded = (cell.ljust(widths[i]) if i < 2 else cell.rjust(widths[i]) for i, cell in enumerate(row))
            yield f"| {' | '.join(padded)} |"
        yield ""
    yield from (NOTES[0], "", NOTES[1])


def _cells(line: TableLine) -> list[str]:
    title = TITLES.get(line.system, line.system) + (", to the start" if line.measured_to == "start" else "")
    # The names of users' files stay text. An underscore inside a word already is.
    words = [re.sub(r"[\\|`*<>\[\]&~$]|\b_|_\b", r"\\\g<0>", text) for text in (title, line.source)]
    return words + [
        f"{line.figures[name]:{form}}" + (f" ({line.spread[name]:{form}})" if line.spread else "")
        for name, (_, form) in COLUMNS.items()
    ]
