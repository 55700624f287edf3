"""A few descriptions to try, written from the places of the loaded map."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from rendezvous.geo import Point, bearing_deg, compass_word, distance_m
from rendezvous.locator import Locator
from rendezvous.maps.area import MapArea
from rendezvous.maps.tile_index import INTERSECTION, PLACE
from rendezvous.maps.tiles import tile_at
from rendezvous.server.page_words import web_words
from rendezvous.text.language import load_language
from rendezvous.text.phrasebook import phrasebook

Draft = tuple[str, complex]

# Each wording of web.toml, with the least and the most distance from the goal to its landmark.
WORDINGS = (("on_street", 60, 160), ("next_to", 5, 35), ("measured", 80, 220))
NEAREST_PLACES = 600
TRIES = 8
START_DISTANCE_M = 300
WITHIN_M = 30
LONGEST_NAME = 28
# The groups of categories.toml by which people steer.
LANDMARK_GROUPS = ("culture", "worship", "lodging", "school", "food", "grocery", "shop", "money")
_LANDMARK_TAGS = {
    tag for one in load_language().categories if one.group in LANDMARK_GROUPS for tag in one.tags
}


def find_examples(locator: Locator, centre: Point, language: str) -> list[dict[str, Any]]:
    """For each wording, the first description near `centre` that the locator follows back to its goal."""
    if tile_at(centre) not in locator.map.tiles():
        return []
    maker = _ExampleMaker(locator, centre, language)
    examples = []
    for drafts in (*(maker.beside_landmarks(*wording) for wording in WORDINGS), maker.corners()):
        for text, goal in islice(drafts, TRIES):
            start = maker.start_for(goal)
            answer = locator.locate(text, start=start)
            if answer.status != "located" or answer.lat is None or answer.lon is None:
                continue
            if distance_m((answer.lat, answer.lon), maker.area.plane.point(goal)) <= WITHIN_M:
                examples.append({"text": text, "start": start._asdict()})
                break
    return examples


class _ExampleMaker:
    def __init__(self, locator: Locator, centre: Point, language: str) -> None:
        self._words, self._compass = web_words(language), phrasebook(language).compass
        self.area = area = MapArea.from_map(locator.map, [tile_at(centre)])
        from_centre = np.abs(area.at[area.standing] - area.plane.position(centre))
        self._rows = area.standing[np.argsort(from_centre, kind="stable")]
        rows = self._rows[area.sites["kind"][self._rows] == PLACE][:NEAREST_PLACES].tolist()
        self._places = {row: locator.map.place(int(area.sites["id"][row])) for row in rows}
        uses = Counter(place.name for place in self._places.values())
        landmarks = [
            row
            for row, place in self._places.items()
            if place.name and uses[place.name] == 1 and len(place.name) <= LONGEST_NAME
            if place.category in _LANDMARK_TAGS and area.sites["size_m"][row] < 50
        ]
        self._landmarks = sorted(landmarks, key=lambda row: -area.sites["prominence"][row])
        self._used: set[str | int] = set()

    def beside_landmarks(self, wording: str, least_m: float, most_m: float) -> Iterator[Draft]:
        """Descriptions of named places by their kind. No kind and no landmark is used twice."""
        for row, place in self._places.items():
            kind, street = self._words["example_kinds"].get(place.category), self._street(row, "street")
            if not (place.name and kind and street) or kind in self._used:
                continue
            for landmark in self._landmarks:
                offset = complex(self.area.at[row] - self.area.at[landmark])
                if least_m <= abs(offset) <= most_m and landmark not in self._used:
                    self._used |= {kind, landmark}
                    text = self._words["examples"][wording].format(
                        kind=kind,
                        street=street,
                        direction=self._compass[compass_word(bearing_deg(offset))],
                        metres=50 * round(abs(offset) / 50),
                        landmark=self._places[landmark].name,
                    )
                    yield text, complex(self.area.at[row])
                    break

    def corners(self) -> Iterator[Draft]:
        for row in self._rows[self.area.sites["kind"][self._rows] == INTERSECTION].tolist():
            street, cross_street = self._street(row, "street"), self._street(row, "cross_street")
            if street and cross_street:
                text = self._words["examples"]["corner"].format(street=street, cross_street=cross_street)
                yield text, complex(self.area.at[row])

    def start_for(self, goal: complex) -> Point:
        """A spot on the map a short walk from the goal."""
        at = self.area.at[self._rows]
        return self.area.plane.point(complex(at[np.argmin(np.abs(np.abs(at - goal) - START_DISTANCE_M))]))

    def _street(self, row: int, field: str) -> str | None:
        return self.area.street_labels.get(int(self.area.sites[field][row]))
