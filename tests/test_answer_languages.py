"""The language of a text and that of its answer, in every way in."""

import csv
import io
import json

import pytest
from commands import refusal, run
from servers import refused, serving
from towns import draw_town

from rendezvous import InputError, Locator
from rendezvous.geo import distance_m
from rendezvous.text.language_codes import language_codes
from rendezvous.text.phrasebook import phrasebook

DRAWING = """
+-----------+-----------+-----------+-----------+-----------+
| 1 b       |           |           |           |       c 2 |
|           |           |           |           |           |
|           |           |           |           |           |
|           |           |           |           |           |
+-----------+-----------+-----------+-----------+-----------+
|           |           |           |           |           |
|           |           |           |           |           |
|           |           |           |           |           |
|           |           | 3 p       |           |           |
+-----------+-----------+-----------+-----------+-----------+
"""
PLACES = {
    **{key: {"amenity": "cafe", "name": "Dunkin", "brand": "Dunkin"} for key in "123"},
    "b": {"amenity": "bank", "name": "Citibank", "brand": "Citibank"},
    "c": {"amenity": "place_of_worship", "religion": "christian"},
    "p": {"leisure": "playground"},
}
ENGLISH, SPANISH = "I'm outside a Dunkin", "Estoy frente a un Dunkin"
each_language = pytest.mark.parametrize("code", language_codes())
# What a caller says, by the English that it must equal.
REPLIES = {
    "yes": {"es": ["Sí, señor"], "fr": ["oui je la vois"], "de": ["Ja, genau"], "it": ["sì, la vedo"]},
    "no": {
        "es": ["no veo nada de eso", "ninguno de los dos", "creo que no"],
        "fr": ["je ne vois rien de tout ça", "aucun des deux", "pas du tout"],
        "de": ["ich sehe nichts davon", "weder noch", "leider nicht"],
        "it": ["non vedo niente di tutto questo", "nessuno dei due", "credo di no"],
    },
    "I don't know": {
        "es": ["no sé", "no veo nada"],
        "fr": ["je n'en sais rien"],
        "de": ["ich weiß es nicht"],
        "it": ["non lo so"],
    },
    "2": {"es": ["el segundo", "dos"], "fr": ["le deuxième"], "de": ["das zweite"], "it": ["il secondo"]},
    "1": {"es": ["la primera"], "fr": ["la première"], "de": ["die erste"], "it": ["la prima", "uno"]},
    "a church": {
        "es": ["veo una iglesia", "un Citibank, digo, una iglesia", "I can see a church"],
        "fr": ["je vois une église"],
        "de": ["da ist eine Kirche", "eine Citibank, nein Moment, eine Kirche"],
        "it": ["c'è una chiesa"],
    },
    "Oak Street": {"es": ["la calle Elm, digo, la calle Oak", "Elm Street, I mean Oak"]},
    "no, but there's a church": {
        "es": ["no, veo una iglesia"],
        "fr": ["non je vois une église"],
        "de": ["nein, aber eine Kirche"],
        "it": ["no, ma vedo una chiesa"],
    },
    "I can't see a church": {
        "es": ["no veo una iglesia", "no se ve ninguna iglesia", "la iglesia no la veo"],
        "fr": ["je ne vois pas d'église", "l'église je ne la vois pas"],
        "de": ["ich sehe keine Kirche", "eine Kirche sehe ich aber nicht"],
        "it": ["non vedo nessuna chiesa", "la chiesa non la vedo"],
    },
    "maybe a church": {
        "es": ["quizás una iglesia", "¿es junto a la iglesia?"],
        "fr": ["peut-être une église"],
        "de": ["vielleicht eine Kirche"],
        "it": ["forse una chiesa"],
    },
}


@pytest.fixture(scope="module")
def town(folder):
    return draw_town(folder / "town.osm", DRAWING, PLACES)


@pytest.fixture(scope="module")
def locator(town):
    return Locator.from_file(town.path)


@pytest.fixture(scope="module")
def server(folder, town):
    with serving(folder, "--map", town.path) as server:
        yield server


def findings(answer):
    """All of an answer but its words."""
    options = answer.question.options if answer.question else ()
    spots = [(spot.lat, spot.lon, spot.confidence) for spot in (answer, *answer.alternatives)]
    return answer.status, answer.reason, answer.language, spots, [option.id for option in options]


def several_matches(code):
    return phrasebook(code).reasons["several_matches"]


def test_an_answer_is_in_the_language_of_its_text(locator):
    answer = locator.locate(SPANISH)
    assert (answer.language, answer.message) == ("es", "la descripción corresponde a más de un lugar")
    assert answer.question.text.startswith("¿Ve desde ahí ")
    assert answer.question.options[-1].text == "Nada de eso"
    assert locator.locate(ENGLISH).language == "en"


def test_evidence_is_in_the_answers_language(locator):
    evidence = locator.locate("1200 metros al este del Citibank", answer_language="es").evidence
    said = {item.kind: (item.matched, item.relation) for item in evidence}
    assert said["distance"] == ("1\u00a0200 m", "la distancia interpretada")
    assert said["name"] == ("Citibank", "1,2 km al oeste")


def test_a_place_with_no_name_is_labelled_in_the_answers_language(locator):
    answers = {code: locator.locate("the playground", answer_language=code) for code in ("en", "de")}
    labels = [(answer.place.label, answer.evidence[0].matched) for answer in answers.values()]
    assert labels == [("playground", "playground"), ("Spielplatz", "Spielplatz")]
    assert locator.locate("Citibank", answer_language="de").place.label == "Citibank"


@each_language
def test_the_answers_language_changes_only_its_words(locator, code):
    for text in (ENGLISH, SPANISH):
        answer = locator.locate(text, answer_language=code)
        assert findings(answer) == findings(locator.locate(text))
        assert answer.message == several_matches(code)
        assert answer.question.options[-1].text == phrasebook(code).wording["none"]


@each_language
def test_an_option_can_be_said_in_its_own_words(locator, code):
    for option in locator.locate("Dunkin", language=code).question.options:
        by_words, by_id = (
            locator.locate("Dunkin", language=code, replies=[r]) for r in (option.text, option.id)
        )
        assert by_words == by_id


@each_language
@pytest.mark.parametrize(("kind", "key"), [("church", "2"), ("playground", "3")])
def test_a_kind_that_questions_name_is_understood_in_a_reply(town, locator, code, kind, key):
    answer = locator.locate("Dunkin", language=code, replies=[phrasebook(code).kinds[kind]])
    assert (answer.status, distance_m((answer.lat, answer.lon), town.at(key)) < 30) == ("located", True)


@pytest.mark.parametrize(
    ("code", "reply", "english"),
    [
        (code, reply, english)
        for english, said in REPLIES.items()
        for code in language_codes()
        for reply in said.get(code, ())
    ],
)
def test_a_reply_means_what_its_english_does(locator, code, reply, english):
    answer = locator.locate(ENGLISH, answer_language=code, replies=[reply])
    assert findings(answer) == findings(locator.locate(ENGLISH, replies=[english]))


@pytest.mark.parametrize("reply", ["sí", "no veo una iglesia", "iglesia", "yes"])
def test_a_reply_may_be_in_the_language_of_the_text_or_in_english(locator, reply):
    answer = locator.locate(SPANISH, answer_language="en", replies=[reply])
    assert findings(answer) == findings(locator.locate(SPANISH, replies=[reply]))
    assert answer.confidence != locator.locate(SPANISH).confidence


@pytest.mark.parametrize("given", ["es", "ES", "es-MX", " es_419 "])
def test_a_language_that_is_given_is_used(locator, given):
    answer = locator.locate("Dunkin", language=given)
    assert (answer.language, answer.message) == ("es", several_matches("es"))


@pytest.mark.parametrize("option", ["language", "answer_language"])
def test_an_unsupported_language_is_refused(town, locator, server, option):
    with pytest.raises(InputError, match="no language 'tlh': use one of en, "):
        locator.locate("Dunkin", **{option: "tlh"})
    with pytest.raises(InputError, match="no language 'tlh'"):
        locator.locate_many(["Dunkin"], **{option: "tlh"})
    assert "no language 'tlh'" in refusal(
        "locate", "Dunkin", "-m", town.path, f"--{option.replace('_', '-')}=tlh"
    )
    line = refused(server.post("/v1/locate", json={"text": "Dunkin", option: "tlh"}))
    assert line.startswith(f"{option}: there is no language 'tlh'")


@pytest.mark.parametrize("option", ["language", "answer_language"])
def test_every_way_in_gives_the_same_answer(town, locator, server, option):
    expected = locator.locate("Dunkin", **{option: "es"})
    flag = f"--{option.replace('_', '-')}=es"
    assert expected.message == several_matches("es")
    assert run("locate", "Dunkin", "-m", town.path, flag, "--format", "json").json == expected.to_dict()
    assert server.locate("Dunkin", **{option: "es"}) == expected.to_dict()
    assert locator.locate_many(["Dunkin"], **{option: "es"}) == [expected]


def test_a_conversation_in_the_terminal(town, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("no sé\nveo una iglesia\n"))
    status, out, err = run("locate", SPANISH, "-m", town.path, "--ask")
    assert (status, err.count("Lo más probable"), err.count("Escriba un número")) == (0, 2, 2)
    assert out.startswith("Localizado: Dunkin, ")
    assert " cerca de " in out.splitlines()[0]


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_a_table_gives_each_row_its_language(town, tmp_path):
    source, first, second = (tmp_path / f"{name}.csv" for name in ("in", "first", "second"))
    source.write_text(
        f"text,Language\nDunkin,Español\nDunkin,EN\nDunkin,\n{SPANISH},NA\nDunkin,Klingon\n", "utf-8"
    )
    run("batch", source, "-o", first, "-m", town.path)
    rows = rows_of(first)
    assert [row["language"] for row in rows] == ["es", "en", "en", "es", ""]
    assert [row["message"] for row in rows[:2]] == [several_matches("es"), several_matches("en")]
    assert (rows[4]["status"], rows[4]["input_Language"]) == ("error", "Klingon")
    assert "no language 'Klingon'" in rows[4]["message"]

    # What the first run worked out does not bind the second.
    run("batch", first, "-o", second, "-m", town.path, "--language", "es", "--answer-language", "en")
    rows = rows_of(second)[:4]
    assert [row["language"] for row in rows] == ["es", "en", "es", "es"]
    assert {row["message"] for row in rows} == {several_matches("en")}


def test_a_data_frame_gives_languages_and_replies(locator):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"text": "Dunkin", "language": ["es", None], "replies": ["una iglesia", None]})
    located = locator.locate_many(frame)
    assert (list(located["language"]), list(located["status"])) == (["es", "en"], ["located", "ambiguous"])


def test_evaluate_reads_the_column_and_the_flag(town, tmp_path):
    def accuracy(cells, *flags):
        row = {"text": "Dunkin", "goal": list(town.at("3")), "replies": ["un parque infantil"]}
        (path := tmp_path / "goals.jsonl").write_text(json.dumps(row | cells))
        return run("evaluate", path, "-m", town.path, "--format", "json", *flags).json["located_share"]

    assert accuracy({"language": "es"}) == accuracy({}, "--language", "es") == 100
    assert accuracy({"language": "en"}, "--language", "es") == 0


@pytest.mark.parametrize(
    ("wish", "code"),
    [("", "es"), ("en", "en"), ("es-MX", "es"), ("fi", "en"), ("fi, es;q=0.5, en;q=0.2", "es")],
)
def test_a_geocoders_language_is_only_that_of_the_answer(server, wish, code):
    photon = server.get("/api", params={"q": SPANISH, "lang": wish}).json()["features"][0]["properties"]
    nominatim = server.get("/search", params={"q": SPANISH, "accept-language": wish}).json()[0]
    by_header = server.get("/search", params={"q": SPANISH}, headers={"Accept-Language": wish}).json()[0]
    for result in (photon, nominatim, by_header):
        assert (result["language"], result["message"]) == ("es", several_matches(code))
