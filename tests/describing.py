"""A town to describe, and the check that a description is true and leads back."""

import pytest
from towns import draw_town
from truth import Checker

from rendezvous import Locator
from rendezvous.geo import distance_m

# The letters s, x and y mark bare points. Oak Street is the middle row, and the benches are b, c and d.
DRAWING = """
+-------------+-------------+-------------+
|             |  GGGGGGGGG  |             |
|             |  GGGGyGGGG  |      h      |
|      b      |  GGGGGGGGG  |   x         |
+-------------+-------------+-------------+
|      l      |k    c       |   p    nam  |
|             |             |             |
| s           |             |      d      |
+-------------+-------------+-------------+
"""
PLACES = {
    **{letter: {"amenity": "bench"} for letter in "bcd"},
    "l": {"amenity": "library"},
    "k": {"amenity": "cafe", "name": "Brewmont"},
    "p": {"amenity": "pharmacy", "name": "Halvard Pharmacy"},
    "a": {"amenity": "atm"},
    "n": {"shop": "gift", "name": "Nibwick"},
    "m": {"tourism": "museum", "name": "Vexillum Museum", "wikipedia": "en:Vexillum"},
    "h": {"addr:housenumber": "12", "addr:street": "Oak Street"},
    "G": {"leisure": "park", "name": "Tarragon Park"},
}


@pytest.fixture(scope="module")
def town(folder):
    return draw_town(folder / "town.osm", DRAWING, PLACES)


@pytest.fixture(scope="module")
def locator(town):
    return Locator.from_file(town.path)


@pytest.fixture(scope="module")
def checker(locator):
    return Checker(locator.map)


def untrue(checker, description, start=None):
    return [said.relation for said in checker.statements(description, start) if not said.is_true]


def check(locator, checker, point, start):
    """A description that is true and short, and whose status is what the locator makes of it."""
    description = locator.describe(point, start)
    answer = locator.locate(description.text, start)
    leads_back = answer.status == "located" and distance_m(point, (answer.lat, answer.lon)) <= 100
    assert untrue(checker, description, start) == [], description.text
    assert len(description.text.split()) <= 50
    assert description.status == ("located" if leads_back else "ambiguous")
    assert (description.message is None) == leads_back
    return description
