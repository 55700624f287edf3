"""The phenomena of the RVS paper's Table 2. In each pair of texts, one phrase decides the answer."""

import pytest
from towns import draw_town

from rendezvous import Locator
from rendezvous.geo import distance_m

# Oak Street is the second from the top, and Baker Avenue the second from the left. S is the start.
TWO_CAFES = """
+-----------+-----------+-----------+-----------+-----------+
|           |           |           |           |           |
|           |           |           |           |           |
|           |    kl     |           |     h     |           |
+-----------+-----------+-----------+-----------+-----------+
|  S        |     1 b   |     L     |   w 2     |           |
|           |           |           |           |           |
|           |           |           |           |           |
+-----------+-----------+-----------+-----------+-----------+
|           |           |           |           |           |
|           |           |     M     |           |           |
|           |           |           |           |           |
+-----------+-----------+-----------+-----------+-----------+
"""
AROUND_A_LIBRARY = """
+-----------+-----------+-----------+
|           |           |           |
|           |           |           |
|           |     1     |           |
+-----------+-----------+-----------+
|           |           |           |
|           |           |           |
|           |           |           |
|           |     L     |        S  |
|           |           |           |
|           |           |           |
|           |           |           |
+-----------+-----------+-----------+
|           |     2     |           |
|           |           |           |
|           |           |           |
+-----------+-----------+-----------+
"""
ALONG_A_STREET = """
+-----------+-----------+-----------+-----------+-----------+
|           |           |           |           |           |
|           |           |           |           |           |
|S          |           |     1     |           |           |
+-----------+-----------+-----------+-----------+-----------+
|           |           |           |     2     |           |
|           |           |           |           |           |
|           |           |           |           |           |
+-----------+-----------+-----------+-----------+-----------+
"""
COUNTS = """
+-----------+-----------+-----------+-----------+-----------+
|           |           |           |           |           |
|           |           |     S     |           |           |
|           |           |           |           |           |
+-----------+-----------+-----------+-----------+-----------+
|           |   b 1 b b |           |     2 b   |           |
|           |           |           |           |           |
|           |           |           |           |           |
+-----------+-----------+-----------+-----------+-----------+
"""
SHAPES = """
+-----------+-----------+-----------+-----------+-----------+
|           |           |           |           |           |
|           |           |     S     |           |           |
|           |     1     |           |     2     |           |
+-----------+-----------+-----------+-----------+-----------+
|           |ppppppppppp|           |   ppppp   |           |
|           |           |           |   ppppp   |           |
|           |           |           |   ppppp   |           |
+-----------+-----------+-----------+-----------+-----------+
"""
TURNS = """
+-----------+-----------+-----------+
|           |           |           |
|           |           |           |
|      1    |    2      |           |
+-----------+-----------+-----------+
|           |           |           |
|           |           |           |
|           |           |           |
+-----------+-----------+-----------+
|           |           |           |
|           |S          |           |
|           |           |           |
+-----------+-----------+-----------+
"""
PLACES = {
    "1": {"amenity": "cafe"},
    "2": {"amenity": "cafe"},
    "b": {"amenity": "bank"},
    "w": {"amenity": "place_of_worship", "religion": "christian"},
    "k": {"shop": "books", "name": "Quillon Books"},
    "l": {"shop": "shoes"},
    "h": {"tourism": "hotel", "name": "Marlowe Hotel"},
    "L": {"amenity": "library"},
    "p": {"leisure": "park"},
}

# The town, a text with a gap, and the phrases that make it mean cafe 1 and cafe 2.
PHENOMENA = {
    "names": (
        TWO_CAFES,
        "Meet me at the cafe on Oak Street, across from {}.",
        "Quillon Books",
        "Marlowe Hotel",
    ),
    "descriptions": (TWO_CAFES, "Meet me at the cafe on Oak Street. It is next to a {}.", "bank", "church"),
    "coreference": (
        AROUND_A_LIBRARY,
        "Meet me at the cafe. {}.",
        "A library is south of it",
        "It is south of a library",
    ),
    "counts": (
        COUNTS,
        "Meet me at the cafe on Oak Street. There {} on its block.",
        "are three banks",
        "is one bank",
    ),
    "compass directions": (
        TWO_CAFES.replace("S", " ").replace("M", "S"),
        "Go {} and meet me at the cafe.",
        "northwest",
        "northeast",
    ),
    "shapes": (
        SHAPES,
        "Meet me at the cafe across the street from the {} park.",
        "long narrow",
        "square shaped",
    ),
    "allocentric relations": (TWO_CAFES, "Meet me at the cafe a block {} of the library.", "west", "east"),
    "egocentric relations": (
        ALONG_A_STREET,
        "Walk east along Oak Street. The cafe will be on your {}.",
        "left",
        "right",
    ),
    "temporal conditions": (
        TWO_CAFES,
        "Head east on Oak Street. Stop at the cafe {} the library.",
        "before you reach",
        "after you pass",
    ),
    "explicit actions": (
        TURNS,
        "Go north on Baker Avenue and turn {} on Oak Street. Meet me at the cafe.",
        "left",
        "right",
    ),
    "verification": (
        TWO_CAFES,
        "Meet me at the cafe on Oak Street. You will see a {} when you are there.",
        "shoe shop",
        "hotel",
    ),
    "negative verification": (
        TWO_CAFES,
        "Meet me at the cafe on Oak Street. If you reach the library, {}.",
        "you have gone too far",
        "keep going",
    ),
}
# docs/results.md reports these. Each is expected to fail until a model gets it.
NOT_UNDERSTOOD = {
    "counts",
    "shapes",
    "egocentric relations",
    "temporal conditions",
    "negative verification",
}


@pytest.mark.parametrize(
    "phenomenon",
    [
        pytest.param(name, marks=pytest.mark.xfail(name in NOT_UNDERSTOOD, reason="not learned", strict=True))
        for name in PHENOMENA
    ],
)
def test_one_phrase_decides_between_two_cafes(phenomenon, tmp_path):
    drawing, text, *phrases = PHENOMENA[phenomenon]
    town = draw_town(tmp_path / "town.osm", drawing, PLACES)
    locator = Locator.from_file(town.path)
    for cafe, phrase in zip("12", phrases, strict=True):
        answer = locator.locate(text.format(phrase), start=town.at("S"))
        assert distance_m((answer.lat, answer.lon), town.at(cafe)) < 5, phrase
        assert answer.confidence > 0.6, phrase
