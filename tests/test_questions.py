"""Questions that split an ambiguous answer, and the replies to them."""

import csv
import io
import json
import re

import pytest
from commands import refusal, run
from hypothesis import given
from hypothesis import strategies as st
from servers import serving
from towns import draw_town

from rendezvous import InputError, Locator
from rendezvous.geo import Point, distance_m
from rendezvous.text.language import load_language
from rendezvous.text.reply import parse_reply

TEXT = "I'm outside a Dunkin"
DRAWING = """
+-----------+-----------+-----------+-----------+-----------+
| 1 b t     |           |           |           |     t c 2 |
|           |           |           |           |           |
|           |           |           |           |           |
|           |           |           |           |           |
|           |           |           |           |           |
+-----------+-----------+-----------+-----------+-----------+
|           |           |           |           |           |
|           |           |           |           |           |
|           |           |           |           |           |
|           |           |           |           |           |
|           |           |           |           |           |
+-----------+-----------+-----------+-----------+-----------+
|           |           |           |           |           |
|           |           |           |           |           |
|           |           |           |           |           |
|           |           |           |           |           |
| w         |           | 3 p t     |           |           |
+-----------+-----------+-----------+-----------+-----------+
"""
DUNKIN = {"amenity": "cafe", "name": "Dunkin", "brand": "Dunkin"}
PLACES = {
    **dict.fromkeys("123", DUNKIN),
    "t": {"amenity": "cafe", "name": "Starbucks", "brand": "Starbucks"},
    "b": {"amenity": "bank", "name": "Citibank", "brand": "Citibank"},
    "c": {"amenity": "place_of_worship", "religion": "christian"},
    "p": {"leisure": "playground"},
    "w": {"amenity": "pharmacy", "name": "Walgreens", "brand": "Walgreens"},
}


@pytest.fixture(scope="module")
def town(folder):
    return draw_town(folder / "town.osm", DRAWING, PLACES)


@pytest.fixture(scope="module")
def locator(town):
    return Locator.from_file(town.path)


def off_m(spot, point):
    return distance_m(Point(spot.lat, spot.lon), point)


def option_at(question, point):
    """What someone there would pick."""
    nearest = min(question.options[:-1], key=lambda option: off_m(option, point))
    return nearest if off_m(nearest, point) < 75 else question.options[-1]


def chance_of(answer, point):
    return sum(spot.confidence for spot in (answer, *answer.alternatives) if off_m(spot, point) < 50)


def test_an_ambiguous_answer_asks_what_tells_the_branches_apart(locator, town):
    answer = locator.locate(TEXT)
    *named, none = answer.question.options
    assert answer.status == "ambiguous"
    assert (none.text, none.lat, none.lon) == ("None of these", None, None)
    assert 2 <= len(named) <= 4
    assert all(option.text in answer.question.text for option in named)
    assert {"Dunkin", "Starbucks"}.isdisjoint(option.text for option in named)
    assert len({option_at(answer.question, town.at(branch)).id for branch in "123"}) == 3


def test_only_an_ambiguous_answer_has_a_question(locator):
    assert [locator.locate(text).question for text in ("Walgreens", "hello")] == [None, None]
    assert locator.locate(TEXT, ask=False).question is None


@pytest.mark.parametrize("branch", "123")
def test_true_replies_locate_each_branch(locator, town, branch):
    answer, replies = locator.locate(TEXT), []
    while answer.question and len(replies) < 2:
        replies.append(option_at(answer.question, town.at(branch)).id)
        answer = locator.locate(TEXT, replies=replies)
    assert (answer.status, answer.question) == ("located", None)
    assert off_m(answer, town.at(branch)) < 10


def test_an_option_may_be_given_by_its_words_or_its_number(locator):
    option = locator.locate(TEXT).question.options[1]
    for reply in (option.text, f"yes, I can see {option.text.lower()}", "2", "the second one"):
        assert locator.locate(TEXT, replies=[reply]) == locator.locate(TEXT, replies=[option.id]), reply


@pytest.mark.parametrize("reply", ["no", "None of these", "nope, none of those", "I can't see any of them"])
def test_none_of_these_may_be_said_in_words(locator, reply):
    none = locator.locate(TEXT).question.options[-1]
    assert locator.locate(TEXT, replies=[reply]) == locator.locate(TEXT, replies=[none.id])


@pytest.mark.parametrize("reply", ["I don't know", "no idea", "not sure, sorry", "a zorblax"])
def test_not_knowing_changes_nothing_but_the_question(locator, reply):
    before, after = locator.locate(TEXT), locator.locate(TEXT, replies=[reply])
    assert (after.lat, after.lon, after.confidence) == (before.lat, before.lon, before.confidence)
    assert {o.text for o in before.question.options} & {o.text for o in after.question.options} == {
        "None of these"
    }


@pytest.mark.parametrize(
    ("reply", "branch"),
    [
        ("there's a church", "2"),
        ("I can see Citibank", "1"),
        ("i can see a playground but no church", "3"),
        ("I'm at the corner of Maple and Clark", "3"),
        ("I can't see a church or a playground", "1"),
    ],
)
def test_free_text_points_to_a_branch(locator, town, reply, branch):
    assert off_m(locator.locate(TEXT, replies=[reply]), town.at(branch)) < 10


def test_a_wrong_reply_can_be_outweighed(locator, town):
    wrong = option_at(locator.locate(TEXT).question, town.at("1")).id
    assert 0 < chance_of(locator.locate(TEXT, replies=[wrong]), town.at("3")) < 0.2
    mended = locator.locate(TEXT, replies=[wrong, "sorry, I'm on Maple Street by a playground"])
    assert off_m(mended, town.at("3")) < 10


def test_saying_a_thing_twice_adds_nothing(locator):
    once, twice = (locator.locate(TEXT, replies=["there's a Starbucks on Elm Street"] * n) for n in (1, 2))
    assert twice.confidence == once.confidence


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        (["q1a-0000"], "no option of question 1"),
        ([" "], "reply 1 is empty"),
        ([3], "list of texts"),
        (["no"] * 21, "the limit is 20"),
    ],
)
def test_bad_replies_are_refused(locator, replies, message):
    with pytest.raises(InputError, match=message):
        locator.locate(TEXT, replies=replies)


def test_an_id_is_for_one_question_only(locator):
    first = locator.locate(TEXT).question.options[0].id
    with pytest.raises(InputError, match="no option of question 2"):
        locator.locate(TEXT, replies=["no idea", first])
    with pytest.raises(InputError, match="answers no question"):
        locator.locate("Walgreens", replies=[first])


WORDS = [
    "no",
    "yes",
    "not",
    "but",
    ",",
    "a",
    "church",
    "Elm",
    "and",
    "Adams",
    "2",
    "9",
    "last",
    "Citibank",
    "?",
]


@given(
    st.sampled_from([TEXT, "Elm Street", "a cafe", "Walgreens", "hello", "Zorblax on Oak Street"]),
    st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=6).map(" ".join), max_size=3),
)
def test_any_replies_give_a_sound_answer(locator, text, replies):
    answer = locator.locate(text, replies=replies)
    assert answer == locator.locate(text, replies=replies)
    assert sum(spot.confidence for spot in (answer, *answer.alternatives)) <= 1.002
    assert answer.question is None or answer.status == "ambiguous"
    json.dumps(answer.to_dict(), allow_nan=False)


def test_rows_have_a_column_of_replies(locator, town):
    cells = [
        "no idea | there's a church",
        '["no idea", "there is a church"]',
        ["there's a church"],
        "2",
        None,
    ]
    *replied, counted, plain = locator.locate_many([{"text": TEXT, "Replies": cell} for cell in cells])
    assert all(off_m(answer, town.at("2")) < 10 for answer in replied)
    assert counted == plain == locator.locate(TEXT)


def test_a_reply_brings_in_a_spot_that_was_no_candidate(locator, town):
    assert chance_of(locator.locate(TEXT, top=20), town.at("w")) == 0
    answer = locator.locate(TEXT, replies=["no, but I can see Walgreens on Maple"], top=20)
    assert any(off_m(spot, town.at("w")) < 100 for spot in (answer, *answer.alternatives))


def test_replies_narrow_a_whole_street_down(locator, town):
    assert locator.locate("Elm Street").status == "ambiguous"
    for reply, place in (("there's a church", "c"), ("next to Citibank", "b")):
        assert off_m(locator.locate("Elm Street", replies=[reply]), town.at(place)) < 100


def test_the_command_prints_the_question_and_takes_replies(locator, town):
    question = locator.locate(TEXT).question
    command, key = ("locate", TEXT, "--map", town.path), question.options[0].id
    printed = run(*command).out
    assert question.text in printed
    assert f"--reply {key}" in printed
    expected = locator.locate(TEXT, replies=[key, "a church"]).to_dict()
    assert run(*command, "--reply", key, "--reply", "a church", "--format", "json").json == expected
    assert "no option of question 1" in refusal(*command, "--reply", "q1a-0")


@pytest.mark.parametrize(
    ("typed", "replies"), [("", []), ("q1a-0\nno idea\n1\n\nnever read\n", ["no idea", "1"])]
)
def test_ask_holds_the_conversation(locator, town, monkeypatch, typed, replies):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    result = run("locate", TEXT, "--map", town.path, "--ask", "--format", "json")
    assert locator.locate(TEXT).question.text in result.err
    assert result.json == locator.locate(TEXT, replies=replies).to_dict()


def test_a_located_table_takes_replies_to_its_questions(locator, town, tmp_path):
    def located(row):
        with (tmp_path / "in.csv").open("w", newline="") as file:
            csv.writer(file).writerows([row, row.values()])
        assert run("batch", tmp_path / "in.csv", "-o", tmp_path / "out.csv", "--map", town.path).status == 0
        return next(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text())))

    first = located({"text": TEXT})
    assert first["question"] == locator.locate(TEXT).question.text
    key = first["question_options"].split(":")[0]
    second = located(first | {"replies": key})
    assert float(second["confidence"]) == locator.locate(TEXT, replies=[key]).confidence


def test_replies_choose_between_a_servers_maps(folder, town):
    other = draw_town(
        folder / "other.osm", DRAWING, PLACES | {"b": {"amenity": "bank", "name": "Zentro"}}, origin=(40, -3)
    )
    with serving(folder, "--map", town.path, "--map", other.path) as server:
        options = server.locate(TEXT)["question"]["options"]
        assert len({option["text"] for option in options}) == len(options)
        # The two towns have the same streets, so no street or corner tells them apart.
        keys = [option["id"] for option in options if option["text"].endswith(("Avenue", "Street"))]
        assert {server.locate(TEXT, replies=[key])["status"] for key in keys} == {"ambiguous"}
        for name, own in (("Citibank", town), ("Zentro", other)):
            answer = server.locate(TEXT, replies=[f"I can see {name}"])
            assert distance_m(Point(answer["lat"], answer["lon"]), own.at("1")) < 10


def test_a_number_is_an_option_and_an_ordinal_is_a_street(folder):
    streets = ["3rd Street", "2nd Street", "4th Street", "1st Street"]
    town = draw_town(folder / "numbered.osm", DRAWING, dict.fromkeys("123", DUNKIN), rows=streets)
    locator = Locator.from_file(town.path)
    for number, option in enumerate(locator.locate(TEXT).question.options, 1):
        assert locator.locate(TEXT, replies=[str(number)]) == locator.locate(TEXT, replies=[option.id])
    for reply in ("1st", "I'm on First"):
        assert off_m(locator.locate(TEXT, replies=[reply]), town.at("3")) < 10


@pytest.mark.parametrize(
    ("reply", "verdict", "seen", "unseen"),
    [
        ("no, but there's a church", "no", ["church"], []),
        ("no but theres a church", "no", ["church"], []),
        ("No. Mott Street", "no", ["Mott"], []),
        ("no church", None, [], ["church"]),
        ("I'm not on Mott", None, [], ["Mott"]),
        ("yes I can", "yes", [], []),
        ("no I can't", "no", [], []),
        ("not sure, maybe a park", None, ["park"], []),
        ("I don't know but I see a park", None, ["park"], []),
        ("I can't see anything", None, [], []),
        ("I'm by St. Mark's Church", None, ["St. Mark's Church"], []),
    ],
)
def test_a_reply_is_read(reply, verdict, seen, unseen):
    read = parse_reply(reply, load_language())
    assert (read.verdict, [one.is_seen for one in read.remarks]) == (
        verdict,
        [True] * len(seen) + [False] * len(unseen),
    )
    assert all(words in one.text for words, one in zip(seen + unseen, read.remarks, strict=True))


@pytest.mark.parametrize("reply", ["maybe a Citibank?", "not sure, maybe Citibank", "is it by a Citibank?"])
def test_a_guess_favours_a_spot_and_does_not_settle_it(town, locator, reply):
    answer = locator.locate(TEXT, town.point(6, 30), start_accuracy_m=900, replies=[reply])
    assert (answer.status, off_m(answer, town.at("1")) < 30) == ("ambiguous", True)


def test_a_reply_may_correct_itself(town, locator):
    replies = ["a Citibank, no wait, a playground"]
    answer = locator.locate(TEXT, town.point(6, 30), start_accuracy_m=900, replies=replies)
    assert (answer.status, off_m(answer, town.at("3")) < 30) == ("located", True)


@pytest.mark.parametrize("text", ["I'm outside a Hesburger", "I'm by a pharmacy"])
def test_no_question_is_about_a_town_or_a_tunnel(demo_locator, text):
    asked = set()
    for count in range(3):
        answer = demo_locator.locate(text, (60.17, 24.942), start_accuracy_m=800, replies=["no"] * count)
        asked.update(option.text for option in answer.question.options)
    assert not [one for one in asked if re.search(r"^Helsinki[ \d]*$|tunneli", one)]
