"""A place given as fields: in Python, in the API and in a table's columns."""

import pytest
from commands import refusal, run
from hypothesis import given
from hypothesis import strategies as st
from servers import serving

from rendezvous import InputError, Locator
from rendezvous.geo import distance_m
from rendezvous.tables import read_table
from rendezvous.text.fields import ROLES

CORNER = {"street": "Oak St", "cross_street": "Baker Ave"}


@pytest.fixture(scope="module")
def locator(town):
    return Locator.from_file(town.path)


def is_at(answer, point, status="located"):
    return answer.status == status and distance_m((answer.lat, answer.lon), point) < 25


@pytest.mark.parametrize(
    ("fields", "cell", "precision"),
    [
        (CORNER, (4, 20), "corner"),
        ({"street": "oak", "cross_street": "baker", "city": "Exton", "postcode": "012"}, (4, 20), "corner"),
        (CORNER | {"district": "Tarragon Zone", "city": None}, (4, 20), "corner"),
        ({"street": "Oak St", "from_street": "Baker", "to_street": "Clark"}, (4, 30), "block"),
        ({"number": 7.0, "street": "Elm St"}, (1, 18), "address"),
        ({"place_name": "Zentro Bank", "city": "Exton"}, (3, 18), "place"),
    ],
)
def test_fields_go_into_frames(town, locator, fields, cell, precision):
    answer = locator.locate(**fields)
    assert is_at(answer, town.point(*cell)) and answer.precision == precision


def test_a_city_elsewhere_is_not_this_one(locator):
    assert locator.locate(**CORNER, city="Chicago").reason == "outside_map"


@pytest.mark.parametrize(
    "notes", ["caller works at Zentro Bank", "Pine St & Dover Ave", "not Oak St", "in Chicago"]
)
def test_notes_do_not_move_or_weaken_a_clear_answer(locator, notes):
    assert locator.locate(**CORNER, notes=notes) == locator.locate(**CORNER)


@pytest.mark.parametrize(
    ("notes", "letter"), [("corner of Pine St and Dover Ave", "e"), ("by Elm & Adams", "c")]
)
def test_notes_break_a_tie_but_make_nothing_certain(town, locator, notes, letter):
    assert is_at(locator.locate(place_name="Brewmont", notes=notes), town.at(letter), "ambiguous")


def test_bad_fields_are_refused(locator):
    with pytest.raises(InputError, match="empty"):
        locator.locate(notes="Zentro Bank")
    with pytest.raises(InputError, match="the street must be text"):
        locator.locate(street=["Elm"])
    with pytest.raises(TypeError, match="'stret'"):
        locator.locate(stret="Elm")


@given(
    st.dictionaries(
        st.sampled_from(ROLES),
        st.sampled_from(["Oak", "7", "&", "é,", "0", "Baker Ave"]) | st.text(max_size=6),
    )
)
def test_any_fields_give_an_answer(locator, fields):
    assert locator.locate("at", **fields).status in ("located", "ambiguous", "not_found")


def test_the_api_takes_the_same_fields(town, folder, locator):
    with serving(folder, "--map", town.path) as server:
        response = server.post("/v1/locate", json=CORNER | {"postcode": "012", "notes": "Zentro Bank"})
    assert response.json() == locator.locate(**CORNER, postcode="012").to_dict()


def test_columns_are_found_by_their_names_or_named_in_every_run(town, tmp_path):
    def located(source, target, *options):
        status, _, err = run(
            "batch", tmp_path / source, "-o", tmp_path / target, "--map", town.path, *options
        )
        assert status == 0, err
        (row,) = read_table(tmp_path / target)
        return row.values["status"], distance_m((row.values["lat"], row.values["lon"]), town.point(4, 20)) < 5

    row = "\nOak St,Baker Ave,Exton,012,caller works at Halvard Pharmacy"
    (tmp_path / "a.csv").write_text(f"Street,Cross Street,Borough,ZIP,Notes{row}")
    (tmp_path / "b.csv").write_text(f"A,B,C,D,Description{row}")
    options = ["--street-column=A", "--cross-street-column=B", "--notes-column=Description"]
    assert located("a.csv", "1.xlsx") == located("1.xlsx", "2.xlsx") == ("located", True)
    assert located("b.csv", "3.xlsx", *options) == located("3.xlsx", "4.xlsx", *options) == ("located", True)
    command = ["batch", tmp_path / "b.csv", "-o", tmp_path / "5.csv", "--map", town.path]
    assert "no column 'Town'" in refusal(*command, "--city-column=Town")
