"""Stock a study with scenarios and examples."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

import numpy as np

from rendezvous.locator import Locator
from rendezvous.progress import Progress
from rendezvous.research.study import examples, workflow
from rendezvous.research.study.records import Origin, Scenario
from rendezvous.research.study.scenarios import ScenarioMaker
from rendezvous.research.study.storage.studyfile import StudyFile

Item = TypeVar("Item")

# Many of the locator's descriptions break a writer's rules, so this many scenarios are tried for each.
TRIES_AN_EXAMPLE = 20


class Stock:
    """Draws from a study's area. The slow work is done outside any transaction, so a server can go on."""

    def __init__(self, study: StudyFile, locator: Locator, seed: int | None, progress: Progress) -> None:
        self._study, self._locator, self._progress = study, locator, progress
        self._rng = np.random.default_rng(seed)
        progress("Reading the map", 0, None)
        with study.reading() as ledger:
            area = ledger.settings.area
        self._maker = ScenarioMaker(locator.map, area)

    def add_scenarios(self, count: int) -> int:
        """Add up to `count`, each with a new goal, and say how many."""
        drawn = self._first(count, self._fresh(), "Drawing scenarios")
        with self._study.writing() as ledger:
            for scenario in drawn:
                ledger.scenarios.add(scenario)
        return len(drawn)

    def add_generated_examples(self, count: int) -> int:
        """Add up to `count`, and say how many."""
        written = examples.generated(islice(self._fresh(), TRIES_AN_EXAMPLE * count), self._locator)
        return add_examples(self._study, self._first(count, written, "Writing examples"), Origin.GENERATED)

    def _fresh(self) -> Iterator[Scenario]:
        with self._study.reading() as ledger:
            used = [goal for _, goal in ledger.scenarios.ends()]
        return self._maker.draw(self._rng, used)

    def _first(self, count: int, items: Iterable[Item], stage: str) -> list[Item]:
        found = []
        for item in islice(items, count):
            found.append(item)
            self._progress(stage, len(found), count)
        return found


def add_examples(study: StudyFile, written: Sequence[examples.Example], origin: Origin) -> int:
    """Add those that the study lacks, and say how many."""
    with study.writing() as ledger:
        known = {description.text for description in ledger.descriptions.by(ledger.participants.organiser.id)}
        new = {text: scenario for scenario, text in written if text not in known}
        for text, scenario in new.items():
            workflow.add_example(ledger, scenario, text, origin)
    return len(new)
