"""The rule that a description names at most one street."""

import json

import pytest
from fastapi.testclient import TestClient
from servers import refused
from studies import DRAWING, PLACES, make_study, ok, query
from towns import draw_town

from rendezvous import Locator
from rendezvous.research.study.routes.app import create_app
from rendezvous.research.study.storage.studyfile import StudyFile

# With this, a text is too long to be read as a bare statement of a place.
PROSE = " It is in the middle of the block, two blocks east of you, so at its end you have gone too far."


@pytest.fixture(scope="module")
def writing(folder):
    """Sends a text, as a writer whose page offers these landmarks."""
    places = PLACES | {
        "b": {"highway": "bus_stop", "name": "Torvikatu"},
        "x": {"railway": "station", "name": "Oak Street"},
        "e": {"tourism": "hotel", "name": "The Marlowe"},
        "r": {"amenity": "bicycle_rental", "name": "Broadway & Oak St"},
        "w": {"tourism": "attraction", "name": "Torvald Circle"},
    }
    rows = ["Torvikatu", "Oak Street", "Main Street", "Torvald Circle"]
    columns = ["2nd Street", "3rd Street", "Marlowe", "Broadway"]
    drawing = DRAWING + "|" + (" " * 19 + "|") * 3 + "\n" + DRAWING.splitlines()[-1]
    town = draw_town(folder / "town.osm", drawing, places, rows=rows, columns=columns)
    path, secret = make_study(folder, town, examples=[])
    with (
        StudyFile(path) as study,
        TestClient(create_app(study, Locator.from_file(folder / "town.rvmap"))) as client,
    ):

        def write(text, *offered):
            task = ok(client.post("/study/next", json={"token": secret}))["task"]
            landmarks = json.dumps([{"name": name} for name in offered])
            query(
                path,
                "UPDATE scenarios SET shown = json_set(shown, '$.landmarks', json(?), '$.start', json('{}'))",
                landmarks,
            )
            return client.post("/study/write", json={"token": secret, "task": task["key"], "text": text})

        yield write


@pytest.mark.parametrize("more", ["", PROSE])
@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("The pharmacy on the corner of Broadway and Oak Street.", "“Broadway”, “Oak Street”"),
        ("meet me at the pharmacy at oak & broadway.", "“oak”, “broadway”"),
        ("The pharmacy on the corner of Oak Street and the Marlowe.", "“Oak Street”, “Marlowe”"),
        ("The pharmacy on the corner of 3rd and main.", "“3rd”, “main”"),
        ("The pharmacy on Torvald Circle at 3rd Street.", "“Torvald Circle”, “3rd Street”"),
        ("The pharmacy on 3rd Street, south of Torvikatu.", "“3rd Street”, “Torvikatu”"),
        ("The pharmacy on Oak Street, west of Broadway.", "“Oak Street”, “Broadway”"),
        ("The pharmacy is between 2nd and 3rd Streets.", "“2nd”, “3rd Streets”"),
    ],
)
def test_two_streets_count_though_a_stop_has_their_names(writing, text, named, more):
    assert refused(writing(text + more)).endswith(f"this names {named}")


@pytest.mark.parametrize(
    "text",
    [
        "The pharmacy on Broadway, near the Oak Street station.",
        "The pharmacy on Oak Street, west of the Marlowe.",
        "The pharmacy on Oak Street, east of Torvald Circle.",
        "The pharmacy is south of Oak Street and west of the church.",
        "It is the 3rd door on Oak Street, off the main street.",
        "The pharmacy on Oak Street, north of 2 benches.",
        "Take your second street, which is Oak Street, a divided roadway.",
    ],
)
def test_landmarks_and_ordinary_words_do_not_count(writing, text):
    ok(writing(text))


def test_a_landmark_that_the_page_offers_is_a_street_only_if_it_is_used_as_one(writing):
    offered = "Oak Street", "Broadway & Oak St"
    for text in [
        "The bench on 3rd Street, west of Oak Street.",
        "The bench on 3rd Street, by Broadway & Oak St.",
    ]:
        refused(writing(text))
        ok(writing(text, *offered))
    for text in [
        "The bench on Oak Street, west of 3rd Street.",
        "The bench at 3rd Street and Oak Street.",
        "The bench on the corner of Broadway and Oak Street.",
    ]:
        assert "at most one street" in refused(writing(text, *offered))
