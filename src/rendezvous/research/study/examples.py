"""Seed the bank of examples that new participants follow. An example keeps the rules, as any text must."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from rendezvous.describe.description import Description
from rendezvous.errors import InputError
from rendezvous.evaluation.datasets import Row
from rendezvous.geo import distance_m
from rendezvous.locator import Locator, start_on
from rendezvous.maps.records import MapPlace
from rendezvous.research.study import rules
from rendezvous.research.study.places import places_near, type_of
from rendezvous.research.study.records import Scenario
from rendezvous.research.study.texts import checked_description

Example = tuple[Scenario, str]


def from_rows(rows: Sequence[Row], locator: Locator) -> Iterator[Example]:
    """The examples that an organiser wrote in a table. One bad row refuses them all."""
    for row in rows:
        try:
            if row.start is None or row.goal is None:
                raise InputError("an example needs a start and a goal")
            start_on(locator.map, row.start)
            if not locator.map.info.bounds.contains(row.goal):
                raise InputError("the goal is off the study's map")
            if distance_m(row.start, row.goal) > rules.LONGEST_WALK_M:
                raise InputError(f"the goal is over {rules.LONGEST_WALK_M:,} m from the start")
            yield Scenario(row.start, row.goal), checked_description(row.text, row.start, locator)
        except InputError as error:
            raise InputError(f"row {row.key}: {error}") from error


def generated(scenarios: Iterable[Scenario], locator: Locator) -> Iterator[Example]:
    """The locator's own descriptions, for those scenarios in which they keep the rules and lead back."""
    for scenario in scenarios:
        description = locator.describe(scenario.goal, start=scenario.start)
        if description.status != "located":
            continue
        try:
            nameless = _without_near_names(description, places_near(locator.map, scenario.goal))
            text = checked_description(nameless, scenario.start, locator)
        except InputError:
            continue
        answer = locator.locate(text, start=scenario.start)
        if answer.lat is None or answer.lon is None or answer.status != "located":
            continue
        if distance_m((answer.lat, answer.lon), scenario.goal) <= rules.VALID_M:
            yield scenario, text


def _without_near_names(description: Description, near: Sequence[MapPlace]) -> str:
    """The text with each place near the goal called by its type, as a writer must."""
    by_id = {place.osm_id: place for place in near}
    kinds = {item.osm_id: item for item in description.evidence if item.kind == "category"}
    text = description.text
    for item in sorted(description.evidence, key=lambda item: item.span, reverse=True):
        if item.kind != "name" or item.osm_id not in by_id:
            continue
        kind = type_of(by_id[item.osm_id])
        word, stop = kind.word if kind.is_generic else None, item.span[1]
        # A name may come with its type already: "Kofoo, a restaurant", "the Kofoo restaurant".
        if (said := kinds.get(item.osm_id)) and said.span[0] > stop:
            word, stop = said.phrase, said.span[1]
        before, after = text[: item.span[0]].removesuffix("the "), text[stop:]
        if word is None or f"the {word}" in before + after:
            raise InputError(f"there is no plain word for {item.phrase}")
        text = f"{before}the {word}{after}"
    return text
