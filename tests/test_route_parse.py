"""From directions to their legs, with no map."""

import pytest

from rendezvous.text.frames.route import LEFT, RIGHT
from rendezvous.text.language import load_language
from rendezvous.text.parse import parse


def route_of(text):
    return parse(text, load_language()).route


def in_short(leg):
    """Its turn, then the junctions that it comes to: "2" stops at the second, and "2+" goes through it."""
    turn = leg.turn and (
        "back" if leg.turn.is_back else {LEFT: "left", RIGHT: "right", 0: "any"}[leg.turn.side]
    )
    parts = [
        turn,
        leg.count and f"{leg.count}{'' if leg.is_at_junction else '+'}",
        leg.ends_with_road and "T",
    ]
    parts += [leg.ending and leg.ending.name.lower(), leg.block_share and f"{leg.block_share:.2f}"]
    return " ".join(filter(None, parts))


@pytest.mark.parametrize(
    ("text", "legs"),
    [
        ("Turn left at the second light.", ["2", "left"]),
        ("Go through two lights. At the third, hang a right.", ["2+", "right"]),
        ("Go through two lights. At the third light, hang a right.", ["3", "right"]),
        ("Pass one intersection and at the next one go left, then stop.", ["2", "left"]),
        ("Take the third right and the first left.", ["3", "right 1", "left"]),
        ("Left at the lights, then a right onto Elm Street.", ["1", "left", "right"]),
        ("Walk three blocks and make a sharp left.", ["3", "left"]),
        ("Go to the end of the road and turn right.", ["T", "right"]),
        ("Turn left and stop at the next light.", ["", "left 1"]),
        ("Turn around and walk two blocks.", ["", "back 2"]),
        ("Turn right. Stop two thirds of the way to the next light.", ["", "right 0.67"]),
        ("Turn right, go through one light and stop just before the next light.", ["", "right 2 short_of"]),
        ("Turn left and stop a few steps after turning left.", ["", "left just_past"]),
        ("Cross two junctions. After the second one, stop.", ["2+ just_past"]),
        ("Turn right at 5th Avenue and go right past the bus stop.", ["", "right"]),
        ("Turn left. If you reach the lights you have gone too far.", ["", "left"]),
    ],
)
def test_legs(text, legs):
    assert [in_short(leg) for leg in route_of(text).legs] == legs


@pytest.mark.parametrize(
    ("text", "name", "leg", "bearing", "side"),
    [
        ("Start at Voma Bank, and turn left.", "Voma", 0, "START", 0),
        ("Turn left at the light with Voma on the far right corner.", "Voma", 0, "AT", RIGHT),
        ("Turn left onto Voma Street.", "Voma", 1, "ON", 0),
        ("Turn left toward Voma.", "Voma", 1, "TOWARD", 0),
        ("Turn left and pass Voma on your left.", "Voma", 1, "PASSED", LEFT),
        ("Turn left after passing Voma.", "Voma", 0, "AFTER", 0),
        ("Turn left and stop before you get to Voma.", "Voma", 1, "BEFORE", 0),
        ("Turn left. If you see Voma, you went too far.", "Voma", 1, "TOO_FAR", 0),
        ("Turn left and stop at Corner Bistro.", "Corner", 1, "GOAL", 0),
    ],
)
def test_how_a_landmark_bears_on_its_leg(text, name, leg, bearing, side):
    parsed = parse(text, load_language())
    token = parsed.phrasing.words.index(name.lower())
    (phrase,) = (one for one in parsed.route.phrases if token in one.span.indices)
    assert (phrase.leg, phrase.bearing.name, phrase.side) == (leg, bearing, side)


@pytest.mark.parametrize(
    "text",
    [
        "the cafe right next to the bank",
        "I left the hall an hour ago",
        "bus stop on Elm Street",
        "Left Bank Books",
    ],
)
def test_these_are_no_routes(text):
    assert route_of(text) is None
