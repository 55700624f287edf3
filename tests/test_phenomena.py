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

# The town, then three wordings: a text with a gap, and the phrases that make it mean cafe 1 and cafe 2.
PHENOMENA = {
    "names": (
        TWO_CAFES,
        ("Meet me at the cafe on Oak Street, across from {}.", "Quillon Books", "Marlowe Hotel"),
        ("I'm in the cafe opposite {}.", "Quillon Books", "the Marlowe Hotel"),
        ("Come to the cafe. {} is across the street from it.", "Quillon Books", "Marlowe Hotel"),
    ),
    "descriptions": (
        TWO_CAFES,
        ("Meet me at the cafe on Oak Street. It is next to a {}.", "bank", "church"),
        ("I'm at the cafe beside the {}.", "bank", "church"),
        ("Come to the cafe that has a {} next door.", "bank", "church"),
    ),
    "coreference": (
        AROUND_A_LIBRARY,
        ("Meet me at the cafe. {}.", "A library is south of it", "It is south of a library"),
        ("I'm at a cafe. {}.", "It is north of the library", "The library is north of it"),
        ("Come to the cafe. There is a library to the {} of it.", "south", "north"),
    ),
    "counts": (
        COUNTS,
        ("Meet me at the cafe on Oak Street. There {} on its block.", "are three banks", "is one bank"),
        ("I'm at a cafe, the one with {} beside it.", "three banks", "a single bank"),
        ("Come to the cafe that shares its block with {}.", "3 banks", "only one bank"),
    ),
    "compass directions": (
        TWO_CAFES.replace("S", " ").replace("M", "S"),
        ("Go {} and meet me at the cafe.", "northwest", "northeast"),
        ("I'm at the cafe {} of you.", "northwest", "northeast"),
        ("Head {} to the cafe on Oak Street.", "north west", "north east"),
    ),
    "shapes": (
        SHAPES,
        ("Meet me at the cafe across the street from the {} park.", "long narrow", "square shaped"),
        ("I'm at the cafe opposite a {} park.", "thin", "square"),
        ("Come to the cafe. There is {} park over the road.", "an elongated", "a squarish"),
    ),
    "allocentric relations": (
        TWO_CAFES,
        ("Meet me at the cafe a block {} of the library.", "west", "east"),
        ("I'm at the cafe to the {} of the library.", "west", "east"),
        ("Come to the cafe on Oak Street. The library is {} of it.", "east", "west"),
    ),
    "egocentric relations": (
        ALONG_A_STREET,
        ("Walk east along Oak Street. The cafe will be on your {}.", "left", "right"),
        ("Follow Oak Street east and meet me at the cafe on the {}.", "left", "right"),
        ("I'm at the cafe on Oak Street, on your {} hand side as you come.", "left", "right"),
    ),
    "temporal conditions": (
        TWO_CAFES,
        ("Head east on Oak Street. Stop at the cafe {} the library.", "before you reach", "after you pass"),
        ("Meet me at the cafe on Oak Street, just {} the library.", "before", "past"),
        ("Go east. {} the library, you will find me at a cafe.", "Before you get to", "Once you have passed"),
    ),
    "explicit actions": (
        TURNS,
        ("Go north on Baker Avenue and turn {} on Oak Street. Meet me at the cafe.", "left", "right"),
        ("Walk up Baker Avenue to Oak Street, take a {} and stop at the cafe.", "left", "right"),
        ("Head north and take the second {}. I'm in the cafe.", "left", "right"),
    ),
    "verification": (
        TWO_CAFES,
        ("Meet me at the cafe on Oak Street. You will see a {} when you are there.", "shoe shop", "hotel"),
        ("I'm at a cafe. You'll know it's the one if there is a {} across the street.", "shoe shop", "hotel"),
        ("Come to the cafe on Oak Street. You should see a {} nearby.", "shoe shop", "hotel"),
    ),
    "negative verification": (
        TWO_CAFES,
        (
            "Meet me at the cafe on Oak Street. If you reach the library, {}.",
            "you have gone too far",
            "keep going",
        ),
        (
            "I'm at a cafe on Oak Street. {} if you see the library.",
            "You've overshot",
            "You're not there yet",
        ),
        ("Go east to the cafe. If you get to the library, {}.", "you missed it", "it is a bit further"),
    ),
}


@pytest.mark.parametrize("phenomenon", PHENOMENA)
def test_one_phrase_decides_between_two_cafes(phenomenon, tmp_path):
    drawing, *wordings = PHENOMENA[phenomenon]
    town = draw_town(tmp_path / "town.osm", drawing, PLACES)
    locator = Locator.from_file(town.path)
    failed = []
    for text, *phrases in wordings:
        for cafe, phrase in zip("12", phrases, strict=True):
            answer = locator.locate(text.format(phrase), start=town.at("S"))
            if answer.confidence <= 0.6 or distance_m((answer.lat, answer.lon), town.at(cafe)) >= 5:
                failed.append((text.format(phrase), answer.confidence, answer.precision))
    assert failed == []
