"""Speech and transcripts: from text to what the speaker stands by, and from there to a spot."""

import json
import random

import pytest
from towns import draw_town

from rendezvous import Locator
from rendezvous.geo import distance_m
from rendezvous.text.language import load_language
from rendezvous.text.parse import parse
from rendezvous.text.tokens import tokenize

ENGLISH = load_language()


def meant(text):
    """The words that are kept, with "/" between streets that cross, and each denied phrase after "not"."""
    parsed = parse(text, ENGLISH)
    tokens = parsed.phrasing.tokens
    stop = min((one.scope.first for one in parsed.denials), default=len(tokens))
    stop = max(at for at in range(stop + 1) if at == len(tokens) or tokens[at].gap == ".")
    words = [("/ " * (one.gap == "/")) + (one.word if one.number is None else one.key) for one in tokens]
    return " ".join([*words[:stop], *("not " + " ".join(words[slice(*one.scope)]) for one in parsed.denials)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        # Numbers and letters
        ("two eighty elm street", "280 elm street"),
        ("215 West 114 Street", "215 west 114 street"),
        ("im on 20 east 9 st", "im on 20 east 9 street"),
        ("two eight zero elm", "280 elm"),
        ("two oh five east elm", "205 east elm"),
        ("twelve fifty elm apartment four b", "1250 elm apartment 4 b"),
        ("one twenty fifth street and elm", "125 street and elm"),
        ("one oh third and elm", "103 and elm"),
        ("three fifty fifth avenue", "350 5 avenue"),
        ("im at a seven eleven", "im at a 7 11"),
        ("im at a c v s i need help", "im at a cvs"),
        ("im outside the y m c a on elm", "im outside the ymca on elm"),
        ("im by an a t m", "im by an atm"),
        ("im on mot street thats m o t t at oak", "im on mott street at oak"),
        ("5th and, um, Elm", "5 and elm"),
        # Corrections
        ("23rd and 3rd no wait sorry 2nd avenue", "23 and 2 avenue"),
        ("23rd and 3rd sorry 24th", "3 / 24"),
        ("on the corner of Elm and Adams, I mean Baker", "on the corner of elm and baker"),
        ("34th and elm i mean oak", "34 and oak"),
        ("34th and elm i mean 35th", "elm / 35"),
        ("42nd and 7th, no, 8th", "42 and 8"),
        ("3rd avenue i mean 2nd at 14th street", "2 avenue at 14 street"),
        ("280 elm street i mean 218", "elm street 218"),
        ("280 elm street no wait 300 oak street", "300 oak street"),
        ("elm and oak no wait pine and ash", "pine and ash"),
        ("im on elm no wait im on oak", "im on oak"),
        ("the bank on elm street scratch that its a cafe", "on elm street its a cafe"),
        ("elm and oak i mean hes just lying there", "elm and oak i mean hes just lying there"),
        ("west 42nd and 8th no sorry west 44th and 9th", "west 44 and 9"),
        ("150 West 34th Street, I mean East 34th Street", "150 east 34 street"),
        ("350 5th Ave, sorry I mean 150 1st Avenue", "150 1 avenue"),
        # Turns
        ("I'm at a bakery. Is that on Elm Street? Not anymore.", "im at a bakery not elm street"),
        ("I'm at a bakery. Is that on Elm Street? Yeah, no.", "im at a bakery not elm street"),
        ("I'm at a bakery. Is that on Elm Street? No.", "im at a bakery not elm street"),
        ("I'm at a bakery. Is that on Elm Street? Yes.", "im at a bakery on elm street"),
        ("I'm at a bakery. Is that on Elm Street? I don't know.", "im at a bakery"),
        ("im at a bakery is that on elm street no its on oak", "im at a bakery its on oak not elm street"),
        (
            "where are you at a bank what street are you on elm whats the cross street oak",
            "at a bank elm / oak",
        ),
        ("where are you / a bank / on elm or oak? / oak", "a bank oak"),
        ("Dispatcher: Is he breathing?\nCaller: No.\nDispatcher: Near Elm?\nCaller: A bank.", "a bank"),
        ("Operator: Where are you? Caller: Elm Street? Operator: Help is coming to Oak.", "elm street"),
        ("[00:01] Q: Where?\n[00:03] A: Elm.\n[00:05] Q: At Oak, correct?\n[00:07] A: Yeah.", "elm at oak"),
        (
            "Speaker 1: Where are you?\nSpeaker 2: A bank.\nSpeaker 1: On Elm?\nSpeaker 2: Nope.",
            "a bank not elm",
        ),
        ("Dispatcher: Are you on Elm Street?", ""),
        # Chatter
        ("i need an ambulance 280 elm street", "280 elm street"),
        ("my mom fell elm and oak", "elm and oak"),
        ("theres a fire at elm and oak please hurry", "at elm and oak"),
        ("i live on elm street but im at the bank on oak", "im at the bank on oak"),
        ("i was at the zoo with my son im at the bank on oak", "im at the bank on oak"),
        ("i live at 280 elm street my husband is not breathing", "i live at 280 elm street"),
        # Roads and trains
        ("im on ninety five south by the zoo", "im on highway 95 southbound by the zoo"),
        ("I-95 north bound at exit 22", "i 95 northbound at exit 22"),
        ("the uptown 6 train at 86th street", "the station at 86 street"),
    ],
)
def test_what_a_speaker_stands_by(text, expected):
    assert meant(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Baker Street no 5",
        "5th Avenue, no parking here",
        "Elm Street or Oak Street",
        "the cafe on Elm Street, wait by the door",
        "Sorry, I'm at Elm and Oak",
        "Can you meet me at the cafe on Elm Street?",
        "Do you see the church on Elm Street? I'm right behind it.",
        "a fire station on 5th",
        "the Stroke Center",
        "200 South Street",
        "by the train tracks",
        "P.S. 41",
        "outside the H & M by AT&T",
        "im at a t mobile",
        "Head east to the bike parking on Elm Street. It has 2 spaces, so hurry.",
    ],
)
def test_written_text_is_left_alone(text):
    assert parse(text, ENGLISH).phrasing.tokens == tokenize(text, ENGLISH)


DRAWING = """
+-----------+-----------+-----------+-----------+-----------+
| a         |           |           |           |           |
|           |           |           |           |           |
|           |           |           |         d |           |
+-----------+-----------+-----------+-----------+-----------+
|           |           |           |           | t         |
|           |           |           |           |           |
| S         |           | b         |           |           |
+-----------+-----------+-----------+-----------+-----------+
|           |           |           |           |           |
|           |           |           |           |           |
|           |           |           |           |           |
+-----------+-----------+-----------+-----------+-----------+
"""
ROWS = ["Elm Street", "MacDougal Street", "Varick Street", {"ref": "I 95", "highway": "primary"}]
BAKERY = {"shop": "bakery"}
PLACES = {"a": BAKERY, "b": BAKERY, "d": {"amenity": "pharmacy", "name": "Duane Reade"}}
PLACES |= {"t": {"railway": "station", "station": "subway", "name": "Quillon"}}


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    columns = [f"{name} Avenue" for name in ("Adams", "Baker", "Clark", "Dover", "Essex")] + ["Fulton Bridge"]
    return draw_town(
        tmp_path_factory.mktemp("calls") / "town.osm", DRAWING, PLACES, rows=ROWS, columns=columns
    )


@pytest.fixture(scope="module")
def locator(town):
    return Locator.from_file(town.path)


@pytest.mark.parametrize(
    ("text", "goal"),
    [
        ("I'm at a bakery. Is that on Elm Street? No.", "b"),
        ("I'm at a bakery. Is that on Elm Street? Yes.", "a"),
        ("where are you / a bakery / is that on varick street / no", "a"),
        ("were on verrick and dover theres a fight", (8, 36)),
        ("mick doogle and baker", (4, 12)),
        ("im outside the dwayne reed", "d"),
        ("elm and baker no wait clark", (0, 24)),
        (
            "i was at the duane reade and then he fell hes bleeding from his head were at elm and dover",
            (0, 36),
        ),
        ("i just came up out of the 6 train at essex avenue", "t"),
        ("im on ninety five east three hundred feet before dover avenue my car died", (12, 30)),
        ("im on ninety five west three hundred feet before dover avenue my car died", (12, 42)),
        ("I-95 eastbound 100 yards past Baker Avenue", (12, 18)),
        ("halfway across the fulton bridge", (6, 60)),
    ],
)
def test_calls_are_located(town, locator, text, goal):
    answer = locator.locate(text, town.at("S"), start_accuracy_m=700)
    spot = town.at(goal) if isinstance(goal, str) else town.point(*goal)
    assert (answer.status, distance_m((answer.lat, answer.lon), spot) < 25) == ("located", True)


@pytest.mark.parametrize("text", ["Is that on Elm Street? No.", "Dispatcher: Are you at Elm and Baker?"])
def test_a_question_is_no_evidence(town, locator, text):
    assert locator.locate(text, town.at("S")).status == "not_found"


@pytest.mark.parametrize(("reply", "label"), [("The first one.", "Kiasma"), ("The second one.", "Ateneum")])
def test_a_reply_picks_one_side_of_a_question(reply, label, demo_locator):
    assert label in demo_locator.locate(f"Are you at Kiasma or Ateneum? {reply}").place.label


def test_any_jumble_of_speech_gets_an_answer_that_quotes_it(town, locator):
    parts = """no wait|i mean|sorry|no|yes|is that|where are you|Caller:|Dispatcher:|?|/|\n|um|two|eighty|"""
    parts += """fifty fifth|oh|c v s|a|the|and|on|at|im|he fell|i was|elm|baker avenue|bakery|"""
    parts += """train|6|exit|south|bound|before|a mile|halfway|bridge|00:01|i see"""
    rng = random.Random(0)
    for _ in range(300):
        text = (
            " ".join(["x"] * (rng.random() < 0.1) + rng.choices(parts.split("|"), k=rng.randint(1, 12))) + "."
        )
        answer = locator.locate(text, town.at("S"), start_accuracy_m=rng.choice([None, 0, 500]), ask=False)
        json.dumps(answer.to_dict(), allow_nan=False)
        assert all(item.phrase and text[slice(*item.span)] == item.phrase for item in answer.evidence), text


def test_the_shared_calls_are_located_and_none_wrongly(shared):
    rows = list(map(json.loads, (shared / "cases" / "calls.jsonl").read_text("utf-8").splitlines()))
    maps = shared / "data" / "maps"
    locators = {name: Locator.from_file(maps / f"{name}.osm.pbf") for name in {row["map"] for row in rows}}
    missed = {}
    for row in rows:
        start = row.get("start") and tuple(row["start"])
        answer = locators[row["map"]].locate(
            row["text"], start, start_accuracy_m=row.get("start_accuracy_m"), ask=False
        )
        if answer.lat is None or distance_m((answer.lat, answer.lon), row["goal"]) > row["within_m"]:
            missed[row["text"]] = answer.status
    assert len(rows) - len(missed) >= 22, missed
    assert "located" not in missed.values(), missed
