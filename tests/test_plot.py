"""Plots and reports, read back as pixels and as markup."""

import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from commands import run
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.colors import to_rgb
from matplotlib.image import imread
from towns import draw_town

from rendezvous.answer import Alternative, Answer, Evidence, Place
from rendezvous.errors import InputError
from rendezvous.geo import Point
from rendezvous.maps.cache import open_map
from rendezvous.plot import write_plot, write_report
from rendezvous.plot.story import CLUE_COLOURS, GREEN, STATUS_COLOURS

DRAWING = """
    +-----------+-----------+
    |  c        | PPP       |
    |           | PPP    d  |
    +-----------+-----------+
    |  b        |           |
    |           |        s  |
    +-----------+-----------+
"""
TEXT = "the cafe on Elm Street north of Chase, past Zorblax"
PLACES = {
    "c": {"amenity": "cafe", "name": "Cafe Quokka"},
    "b": {"amenity": "bank", "name": "Chase"},
    "P": {"leisure": "park"},
}
MARKUP = '</text></svg><script>alert(1)</script><img src="x"> $\\frac{ & \x00\x1b\ud83d 寿司'


class Page(HTMLParser):
    """A page's elements, its prose, and where each text of its drawings is."""

    def __init__(self, path):
        super().__init__()
        self.elements, self.prose, self.labels, self._open = [], "", [], {}
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self._open = dict(attributes, tag=tag)
        self.elements.append(self._open)

    def handle_endtag(self, _tag):
        self._open = {}

    def handle_data(self, data):
        if self._open.get("tag") == "text":
            self.labels.append((data, complex(float(self._open.get("x", 0)), -float(self._open.get("y", 0)))))
        elif self._open.get("tag") not in ("style", "title"):
            self.prose += data

    def count(self, tag):
        return sum(element["tag"] == tag for element in self.elements)

    def assert_stands_alone(self):
        assert {"script", "img", "image", "link", "iframe"}.isdisjoint(e["tag"] for e in self.elements)
        links = [value for e in self.elements for name, value in e.items() if name.endswith(("href", "src"))]
        assert all(link.startswith("#") for link in links)


@pytest.fixture(scope="module", params=[(48, 11)])
def town(request, tmp_path_factory):
    return draw_town(tmp_path_factory.mktemp("town") / "town.osm", DRAWING, PLACES, origin=request.param)


@pytest.fixture(scope="module")
def map_file(town):
    return open_map(town.path)


@pytest.fixture
def answer(town):
    def evidence(phrase, kind, matched, relation, point=(None, None)):
        span = TEXT.index(phrase), TEXT.index(phrase) + len(phrase)
        return Evidence(phrase, span, kind, matched, relation, bool(matched), None, *point)

    return Answer(
        "located",
        *town.at("c"),
        confidence=0.9,
        radius_m=40,
        place=Place("Cafe Quokka", "amenity=cafe", None),
        street="Elm Street",
        evidence=(
            evidence("Chase", "name", "Chase", "90 m south", town.at("b")),
            evidence("Elm Street", "street", "Elm Street", "the answer's street", town.point(0, 12)),
            evidence("Zorblax", "unmatched", None, "not on the map"),
        ),
        alternatives=(Alternative(*town.at("d"), 0.07, None, "Oak Street", "Clark Avenue"),),
    )


def pixels(path, colour):
    return int((np.abs(imread(path)[..., :3] - to_rgb(colour)).max(axis=2) < 0.01).sum())


@pytest.mark.parametrize("town", [(48, 11), (70, 25), (-16.8, 179.9987)], indirect=True)
def test_a_page_draws_everything_in_its_place_and_to_scale(town, map_file, answer, tmp_path):
    write_plot(tmp_path / "a.html", map_file, TEXT, town.at("s"), answer)
    page = Page(tmp_path / "a.html")
    page.assert_stands_alone()
    at = dict(page.labels)
    assert {"Answer", "Start", "Chase", "Elm Street", "Oak Street", "Baker Avenue"} <= set(at)
    drawn, real = at["A"] - at["1"], town.plane.position(town.at("d")) - town.plane.position(town.at("b"))
    px_per_m = drawn / real
    assert abs(np.angle(px_per_m, deg=True)) < 0.5
    circle = page.elements[[e.get("class") for e in page.elements].index("radius") + 1]
    across_px = np.ptp(np.array(re.findall(r"-?[\d.]+", circle["d"]), float)[::2])
    assert across_px == pytest.approx(2 * answer.radius_m * abs(px_per_m), rel=0.01)
    for words in (
        TEXT,
        "Located",
        "90%",
        "“Zorblax”: not on the map",
        "Clark Avenue (7%)",
        "ODbL",
    ):
        assert words in page.prose


def test_a_far_start_gets_a_map_of_its_own(town, map_file, answer, tmp_path):
    for start, maps in ((town.at("s"), 1), (town.point(60, 0), 2), (Point(49, 12), 2), (None, 1)):
        write_plot(tmp_path / "a.html", map_file, TEXT, start, answer)
        page = Page(tmp_path / "a.html")
        assert (page.count("svg"), "Start" in dict(page.labels)) == (maps, start is not None)


def test_an_image_shows_a_doubtful_answer_in_another_colour(town, map_file, answer, tmp_path):
    sure, unsure = tmp_path / "sure.PNG", tmp_path / "unsure.png"
    write_plot(sure, map_file, TEXT, town.at("s"), answer)
    write_plot(unsure, map_file, TEXT, town.at("s"), replace(answer, status="ambiguous", message="two cafes"))
    orange = STATUS_COLOURS["ambiguous"]
    assert min(pixels(sure, GREEN), pixels(sure, CLUE_COLOURS[0]), pixels(unsure, orange)) > 500
    assert pixels(sure, orange) == pixels(unsure, GREEN) == 0


@pytest.mark.parametrize("has_start", [True, False])
def test_no_answer_is_drawn_when_there_is_none(town, map_file, tmp_path, has_start):
    nothing = Answer("not_found", message="nothing in it is on the map")
    write_plot(tmp_path / "a.html", map_file, "hello", town.at("s") if has_start else None, nothing)
    page = Page(tmp_path / "a.html")
    assert "Not found" in page.prose and nothing.message in page.prose
    assert {"Answer", "Best guess"}.isdisjoint(dict(page.labels))


def test_descriptions_and_names_stay_text(town, map_file, answer, tmp_path):
    evidence = (replace(answer.evidence[0], matched=MARKUP, phrase=MARKUP),)
    answer = replace(answer, street=MARKUP, message=MARKUP, evidence=evidence)
    write_plot(tmp_path / "a.png", map_file, MARKUP * 60, town.at("s"), answer)
    assert imread(tmp_path / "a.png").shape[0] < 2000
    write_plot(tmp_path / "a.html", map_file, MARKUP, town.at("s"), answer)
    write_report(tmp_path / "b.html", map_file, [(MARKUP, None, town.at("s"), answer)])
    for page in (Page(tmp_path / "a.html"), Page(tmp_path / "b.html")):
        page.assert_stands_alone()
        assert page.prose.count("<script>alert(1)</script>") >= 4
        assert any(label.startswith("</text></svg>") for label, _ in page.labels)


@settings(max_examples=8)
@given(st.text(min_size=1), st.floats(-85, 85), st.floats(-180, 180), st.floats(0, 1e7))
def test_any_answer_can_be_drawn(town, map_file, text, lat, lon, radius_m):
    path = town.path.with_name("any.html")
    write_plot(path, map_file, text, town.at("s"), Answer("ambiguous", lat, lon, 0.1, radius_m))
    assert "Best guess" in dict(Page(path).labels)


def test_a_report_scores_every_row_and_lists_the_worst_first(town, map_file, answer, tmp_path):
    nothing = Answer("not_found")
    results = [
        ("right", town.at("s"), town.at("b"), answer),
        ("wrong", town.at("s"), town.at("d"), answer),
        ("silent", town.point(41, 3), town.at("c"), nothing),
        ("lucky", town.at("b"), town.at("c"), nothing),
    ]
    write_report(tmp_path / "r.html", map_file, results)
    page = Page(tmp_path / "r.html")
    page.assert_stands_alone()
    assert "Within 100 m50.0%" in page.prose
    assert "Located, but missed1No answer2" in page.prose
    assert re.findall(r"\d: [\d.]+ k?m off.*?(?:right|wrong|silent|lucky)", page.prose) == [
        "1: 1.2 km off, scored at its startsilent",
        "2: 272 m offwrong",
    ]
    assert {"All rows (4)", "Rows marked located (2)", "Goal"} <= set(dict(page.labels))


def test_a_report_does_not_grow_with_its_rows(town, map_file, answer, tmp_path):
    write_report(tmp_path / "r.html", map_file, [("wrong", None, town.at("d"), answer)] * 20_000)
    assert Page(tmp_path / "r.html").count("article") == 10
    assert (tmp_path / "r.html").stat().st_size < 10**6


def test_files_that_cannot_be_written_are_refused(town, map_file, answer, tmp_path):
    row = TEXT, None, town.at("c"), answer
    for write, cause in [
        (lambda: write_plot(tmp_path / "a.pdf", map_file, TEXT, None, answer), "ends in .png or .html"),
        (
            lambda: write_plot(tmp_path / "no" / "a.html", map_file, TEXT, None, answer),
            "cannot write .*a.html",
        ),
        (lambda: write_report(tmp_path / "r.png", map_file, [row]), "ends in .html"),
        (lambda: write_report(tmp_path / "r.html", map_file, []), "no row has a goal"),
    ]:
        with pytest.raises(InputError, match=cause):
            write()
    assert list(tmp_path.iterdir()) == []


def test_the_command_draws_the_landmarks_that_it_used(town, tmp_path):
    run("locate", "Cafe Quokka, north of Chase", "--map", town.path, "--plot", tmp_path / "a.html")
    assert {"Cafe Quokka", "Chase"} <= set(dict(Page(tmp_path / "a.html").labels))
