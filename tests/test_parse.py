"""From text to parse, with no map and no model."""

import ast
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rendezvous
from rendezvous.text.frames.address import Address, HundredBlock
from rendezvous.text.frames.corner import Corner, Segment
from rendezvous.text.frames.highway import RoadPoint
from rendezvous.text.frames.offset import Offset
from rendezvous.text.house_numbers import read_house_number
from rendezvous.text.language import load_language
from rendezvous.text.parse import parse
from rendezvous.text.street_names import street_grammar

ENGLISH = load_language("en")


def frames(text, kind, *fields):
    """Each frame of a kind as some of its fields, with spans as the words that they cover."""
    parsed = parse(text, ENGLISH)

    def shown(value):
        is_span = type(value).__name__ == "Span"
        return (parsed.phrasing.typed(*value) if value.indices else "") if is_span else value

    found = [*parsed.frames, *parsed.sides, *parsed.denials]
    return [
        tuple(shown(getattr(one, name)) for name in fields)
        for one in found
        if type(one).__name__ == kind.__name__
    ]


@pytest.mark.parametrize(
    ("text", "metres", "blocks"),
    [
        ("200 m north", 200, 0),
        ("1 1/2 miles", 2414, 0),
        ("1½ miles", 2414, 0),
        ("½ mile", 805, 0),
        (".5 mi", 805, 0),
        ("go .25 miles", 402, 0),
        ("a mile and a half", 2414, 0),
        ("one and a half miles", 2414, 0),
        ("three quarters of a mile", 1207, 0),
        ("1/8 mile", 201, 0),
        ("1 500 m", 1500, 0),
        ("1,500 m", 1500, 0),
        ("1.500 m", 1500, 0),
        ("1.500 km", 1500, 0),
        ("a couple of hundred metres", 200, 0),
        ("1,5 km", 1500, 0),
        ("1 km 500 m", 1500, 0),
        ("two hundred and fifty metrs", 250, 0),
        ("one thousand five hundred meters", 1500, 0),
        ("3-4 blocks", 0, 3.5),
        ("a couple of short blocks", 0, 2),
    ],
)
def test_distances(text, metres, blocks):
    (quantity,) = parse(text, ENGLISH).phrasing.quantities
    assert (round(quantity.metres), quantity.blocks) == (metres, blocks)


@pytest.mark.parametrize("text", ["1500 block of Elm", "500 BLK E Elm", "a foot locker", "12 Milo Street"])
def test_what_is_no_distance(text):
    assert parse(text, ENGLISH).phrasing.quantities == []


@pytest.mark.parametrize(
    ("text", "identity", "street"),
    [
        ("14 Elm Street", (14, "", None), "Elm Street"),
        ("221B Baker St", (221, "b", None), "Baker St"),
        ("221 b Baker St", (221, "b", None), "Baker St"),
        ("63ter rue Haute", (63, "ter", None), "rue Haute"),
        ("158 1/2 Bowery", (158, "1/2", None), "Bowery"),
        ("37-12 Main St", (37, "", 12), "Main St"),
        ("35–12 Main St", (35, "", 12), "Main St"),
        ("5001-21 Spruce St", (5001, "", 21), "Spruce St"),
        ("200 E 21st St", (200, "", None), "E 21st St"),
        ("Keskuskatu 3, Helsinki", (3, "", None), "Keskuskatu"),
        ("Meierhofstr. 1", (1, "", None), "Meierhofstr"),
        ("Via Roma, n. 27", (27, "", None), "Via Roma"),
        ("Apt 5, 145 8th Avenue", (145, "", None), "8th Avenue"),
    ],
)
def test_addresses(text, identity, street):
    assert (identity, street) in [
        (number.identity, slot) for number, slot in frames(text, Address, "number", "street")
    ]


@pytest.mark.parametrize(
    ("text", "last"), [("5001-21", 5021), ("1027-1031", 1031), ("37-12", 37), ("27/31", 27)]
)
def test_a_range_has_its_last_number(text, last):
    assert read_house_number(text).last == last


def test_digits_and_the_letter_on_them_are_one_number():
    assert {number.identity for (number,) in frames("221B Baker St", Address, "number")} == {(221, "b", None)}


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("8 B", "8/b", True),
        ("8-B", "8b", True),
        ("31-05", "31-5", True),
        ("27/14", "27-14", True),
        ("7, Floors 1-3", "7", True),
        ("7, Floors 1-3", "1", False),
        ("8b", "8", False),
        ("63 bis", "63 ter", False),
    ],
)
def test_house_numbers_keep_their_identity(one, other, is_same):
    assert (read_house_number(one).identity == read_house_number(other).identity) == is_same


@pytest.mark.parametrize(
    ("text", "hundred", "street"),
    [
        ("1500 block of Walnut St", 1500, "Walnut St"),
        ("500 BLK E WILDEY", 500, "E WILDEY"),
        ("15XX Walnut St", 1500, "Walnut St"),
        ("1500-1599 Walnut St", 1500, "Walnut St"),
        ("the unit block of Elm", 0, "Elm"),
        ("Walnut St, 1500 block", 1500, "Walnut St"),
    ],
)
def test_hundred_blocks(text, hundred, street):
    assert (hundred, street) in [
        (number.first, slot) for number, slot in frames(text, HundredBlock, "number", "street")
    ]


@pytest.mark.parametrize(
    ("text", "corner"),
    [
        ("34th and Park", ("34th", "Park", True)),
        ("MOTT ST&GRAND ST", ("MOTT ST", "GRAND ST", True)),
        ("Elm St / Oak Ave", ("Elm St", "Oak Ave", True)),
        ("Elm Pl. & Ave. A", ("Elm Pl", "Ave. A", True)),
        ("Elm @ Oak", ("Elm", "Oak", True)),
        ("Elm St at the corner of Oak", ("Elm St", "Oak", True)),
        ("ELM ST C/O OAK AVE", ("ELM ST", "OAK AVE", True)),
        ("ELM ST NB AT OAK AVE", ("ELM ST", "OAK AVE", True)),
        ("5 AV, W 23 ST", ("5 AV", "W 23 ST", False)),
        ("Elm Street Oak Avenue", ("Elm Street", "Oak Avenue", False)),
    ],
)
def test_corners(text, corner):
    assert corner in frames(text, Corner, "one", "other", "is_stated")


@pytest.mark.parametrize(
    ("text", "segment"),
    [
        ("W 21st St bet 8th & 9th Aves", ("W 21st St", "8th", "9th Aves")),
        ("Elm St, Oak Ave & Ash Ave", ("Elm St", "Oak Ave", "Ash Ave")),
        ("Elm St from Oak to Ash", ("Elm St", "Oak", "Ash")),
        ("Elm St South Side b/w Oak and Ash".upper(), ("ELM ST", "OAK", "ASH")),
        ("between Oak and Ash, on Elm", ("Elm", "Oak", "Ash")),
    ],
)
def test_segments(text, segment):
    assert segment in frames(text, Segment, "street", "one", "other")


@pytest.mark.parametrize(
    ("text", "metres", "bearing_deg", "origin", "street"),
    [
        ("500 m north of the Old Mill", 500, 0, "Old Mill", None),
        ("1 km NNE of Malbun", 1000, 22.5, "Malbun", None),
        ("1 km north-north-east of Malbun", 1000, 22.5, "Malbun", None),
        ("700 m from Old Mill at a bearing of 120 degrees", 700, 120, "Old Mill", None),
        ("ELM ST 100 FT W/O OAK AVE", 30, 270, "OAK AVE", "ELM ST"),
        ("30 m west of Oak Ave, on Elm St", 30, 270, "Oak Ave", "Elm St"),
        ("ELM ST 50' N/O OAK AVE", 15, 0, "OAK AVE", "ELM ST"),
        ("ELM ST JNO OAK AVE", None, 0, "OAK AVE", "ELM ST"),
    ],
)
def test_offsets(text, metres, bearing_deg, origin, street):
    found = frames(text, Offset, "quantity", "bearing_deg", "origin", "street")
    assert (metres, bearing_deg, origin, street) in [(q and round(q.metres), *rest) for q, *rest in found]


@pytest.mark.parametrize(
    ("text", "found"), [("I-87 exit 14", ("14", "I-87")), ("exit 15A on the M1", ("15a", "M1"))]
)
def test_exits(text, found):
    assert found in frames(text, RoadPoint, "number", "road")


@pytest.mark.parametrize(
    ("text", "bearings"),
    [
        ("Elm & Oak, NE", [45]),
        ("NWC Elm & Oak", [315]),
        ("N/S ELM ST", [0]),
        ("18th and South SE", [135]),
        ("northeast of Elm & Oak", []),
        ("North Elm Street", []),
    ],
)
def test_sides(text, bearings):
    assert [side.bearing_deg for side in parse(text, ENGLISH).sides] == bearings


@pytest.mark.parametrize(
    ("text", "denied"),
    [
        ("I'm not at Elm and Oak", "Elm and Oak"),
        ("don't go to Quillon Hall", "Quillon Hall"),
        ("anywhere but Quillon Hall", "Quillon Hall"),
        ("please avoid the Quillon Hall", "Quillon Hall"),
        ("never made it to Quillon Hall", "Quillon Hall"),
        ("I left Quillon Hall an hour ago", "Quillon Hall an hour ago"),
        ("we were at Quillon Hall earlier", "Quillon Hall earlier"),
        ("a Pret, not on Elm St", "Elm St"),
        ("not at Quillon Hall but at the bank", "Quillon Hall"),
        ("Quillon Hall is not where I am", "Quillon Hall"),
        ("Quillon Hall, no", "Quillon Hall"),
        ("nor at Quillon Hall", "Quillon Hall"),
    ],
)
def test_denials(text, denied):
    parsed = parse(text, ENGLISH)
    assert denied in [parsed.phrasing.typed(*denial.scope) for denial in parsed.denials]


@pytest.mark.parametrize(
    "text",
    [
        "not far from Quillon Hall",
        "you can't miss Quillon Hall",
        "he isn't breathing at Quillon Hall",
        "why not meet at Quillon Hall",
        "can't get into Quillon Hall",
        "turn left at Quillon Hall",
        "I was at Quillon Hall when it happened",
        "I left my bag at Quillon Hall",
        "Quillon Hall, no?",
    ],
)
def test_what_denies_no_place(text):
    parsed = parse(text, ENGLISH)
    assert not any(parsed.phrasing.typed(*denial.scope).startswith("Quillon") for denial in parsed.denials)


@pytest.mark.parametrize(
    ("text", "postcodes"),
    [
        ("350 5th Ave, Brooklyn, NY 11215", ["11215"]),
        ("Landstrasse 67, 9491 Ruggell", ["9491"]),
        ("10 High Street, ZZ4 7CD", ["ZZ4 7CD"]),
        ("1500 Market St", []),
    ],
)
def test_postcodes(text, postcodes):
    parsed = parse(text, ENGLISH)
    assert [parsed.phrasing.typed(*span) for area in parsed.areas for span in area.postcodes] == postcodes


@pytest.mark.parametrize(
    ("text", "letters", "kind", "directions"),
    [
        ("W 23rd St", "23", "street", {"west"}),
        ("West 23 rd Street", "23", "street", {"west"}),
        ("South Street", "south", "street", set()),
        ("St James St", "streetyame", "street", set()),
        ("Avenue of the Americas", "america", "avenue", set()),
        ("Park Avenue South", "park", "avenue", {"south"}),
        ("Meierhofstr.", "meierhof", "street", set()),
        ("Via Napoleone III", "napoleone3", "via", set()),
        ("County Road 9", "#9", "cr", set()),
    ],
)
def test_street_names(text, letters, kind, directions):
    name = street_grammar(ENGLISH).read(parse(text, ENGLISH).phrasing.tokens)
    assert (name.letters, name.type, name.directions) == (letters, kind, directions)


PIECES = (
    "not at in the 14 B 1/2 - / , . & Elm St N/S W/O bet block of exit 100 ft NE corner left ago ½ no. Apt"
)


@given(st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=5), max_size=14).map(" ".join))
def test_every_span_of_any_parse_lies_in_its_text(text):
    parsed = parse(text, ENGLISH)
    assert all(0 <= token.start < token.end <= len(text) for token in parsed.phrasing.tokens)
    for frame in (*parsed.frames, *parsed.sides, *parsed.areas, *parsed.denials):
        for span in (value for value in vars(frame).values() if type(value).__name__ == "Span"):
            assert 0 <= span.first <= span.stop <= len(parsed.phrasing.tokens)


def test_the_parser_compares_no_token_with_a_word_of_its_own():
    words = []
    for package in ("text", "link"):
        for path in (Path(rendezvous.__file__).parent / package).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Compare) and re.search(
                    r"\.(word|key|folded)\b|words\[", ast.unparse(node)
                ):
                    sides = [
                        part
                        for side in (node.left, *node.comparators)
                        for part in getattr(side, "elts", [side])
                    ]
                    constants = [side.value for side in sides if isinstance(side, ast.Constant)]
                    words += [
                        (path.name, word) for word in constants if isinstance(word, str) and word.isalpha()
                    ]
    assert words == []
