import json
from xml.etree import ElementTree

import shapely
from hypothesis import given
from hypothesis import strategies as st

from rendezvous.answer import Alternative, Answer, Evidence, Place


def answer_with(words):
    place = Place(words, "amenity=cafe", "node/1")
    return Answer(
        "ambiguous",
        60.17,
        24.94,
        0.999,
        50,
        place,
        words,
        words,
        (
            Evidence(words, (0, 4), "name", words, words, True, lat=60.171, lon=24.94),
            Evidence(words, (5, 9), "unmatched", None, "not on the map", False),
        ),
        (Alternative(60.17, 24.941, 0.2, place, words, None),),
        words,
    )


def drawn(answer):
    return ElementTree.fromstring(answer._repr_html_())


def test_an_answer_is_a_geojson_feature():
    answer = answer_with("Quokka")
    assert shapely.geometry.shape(answer) == shapely.Point(24.94, 60.17)
    assert json.loads(json.dumps(answer.__geo_interface__))["properties"] == answer.to_dict()
    assert Answer("not_found").__geo_interface__["geometry"] is None


def test_a_notebook_draws_it_to_scale_with_north_up():
    page = drawn(answer_with("Quokka"))
    radius, rival, landmark, pin = (
        [float(mark.get(key)) for key in ("cx", "cy", "r")] for mark in page.iter("circle")
    )
    metres_per_pixel = 50 / radius[2]
    assert [round((mark[0] - pin[0]) * metres_per_pixel) for mark in (landmark, rival)] == [0, 55]
    assert [round((pin[1] - mark[1]) * metres_per_pixel) for mark in (landmark, rival)] == [111, 0]
    assert "Ambiguous Quokka" in "".join(page.itertext())
    assert "confidence 99%" in "".join(page.itertext())


def test_a_notebook_says_why_nothing_was_found():
    page = drawn(Answer("not_found", message="it names no place"))
    assert list(page.itertext()) == ["Not found", " ", "it names no place"]


@given(
    st.lists(st.sampled_from(["<script>", "</td>", "&", '"', "<img src=x>", "a"]), min_size=1).map("".join)
)
def test_names_stay_text_in_a_notebook(words):
    page = drawn(answer_with(words))
    assert [node.tag for node in page.iter()] == [node.tag for node in drawn(answer_with("Quokka")).iter()]
    assert words in [cell.text for cell in page.iter("td")]
