"""Every language with templates describes points and writes training text, from its folder alone."""

import re

import numpy as np
import pytest
from commands import refusal, run
from describing import locator, town
from towns import draw_town

from rendezvous import Locator
from rendezvous.describe.wordbook import load_wordbook, written_languages
from rendezvous.errors import InputError
from rendezvous.geo import COMPASS, distance_m
from rendezvous.locator import DEMO_MAP
from rendezvous.maps.area import MapArea
from rendezvous.text.language import load_language
from rendezvous.text.templates import Piece, article, read_templates
from rendezvous.training.synth.generator import AGENCY_KINDS, KINDS, TextGenerator
from rendezvous.training.synth.language_mix import language_shares

# Fixtures, which pytest finds by name.
__all__ = ["locator", "town"]

OTHERS = written_languages()[1:]
FILES = "common", "clues", "everyday", "chat", "nowhere"
every_language = pytest.mark.parametrize("code", OTHERS)


@pytest.fixture(scope="module")
def generator():
    map_file = Locator.from_file(DEMO_MAP).map
    return TextGenerator(map_file, MapArea.from_map(map_file))


@every_language
def test_a_description_leads_back_and_its_evidence_is_in_its_text(locator, town, code):
    for letter, start in zip("bcklpnmhxy", [None, town.at("s")] * 5, strict=True):
        description = locator.describe(town.at(letter), start, language=code)
        answer = locator.locate(description.text, start)
        assert description.text != locator.describe(town.at(letter), start).text
        assert answer.status == "located", description.text
        assert distance_m(town.at(letter), (answer.lat, answer.lon)) <= 100, description.text
        assert all(description.text[slice(*one.span)] == one.phrase for one in description.evidence)


@every_language
def test_every_kind_of_text_is_written_whole(generator, code):
    rng = np.random.default_rng(0)
    for kind in [kind for kind in KINDS if kind not in AGENCY_KINDS] * 8:
        text = generator.write(rng, kind, code).text
        assert re.fullmatch(r"[^{}<>|]+", text), text


@every_language
def test_every_form_that_a_template_asks_for_exists_for_every_gender(code):
    book = load_wordbook(code)
    templates = str([read_templates(code, name) for name in FILES])
    genders = {noun.gender for category in load_language().categories for noun in book.nouns(category)}
    genders |= {
        rule["gender"] for rules in book.grammar["names"].values() for rule in rules if "gender" in rule
    }
    for slot, form in set(re.findall(r"\{(\w+):(\w+)\}", templates)):
        if slot in ("dir", "back", "second_dir", "second_back", "hand"):
            names = ("left", "right") if slot == "hand" else COMPASS
            assert all(form in book.term(name).forms for name in names), (slot, form)
            continue
        forms = [(form, one) for one in (*genders, "none")]
        forms += [(f"a_{form}", one) for one in genders - {"none"} if slot.startswith("a_")]
        for own, gender in forms:
            assert book.agreement.agreed([article(gender, own), Piece("x")])[-1].text == "x"


@every_language
def test_kinds_and_messages_go_by_known_keys(code):
    known = {category.words[0] for category in load_language().categories}
    assert {key for key in read_templates(code, "kinds") if "=" not in key} <= known
    assert load_wordbook(code).plain["messages"].keys() == load_wordbook().plain["messages"].keys()


@pytest.mark.parametrize(
    ("code", "rule", "name", "expected"),
    [
        ("es", "next_to", "Hotel Sol", "al lado del Hotel Sol"),
        ("es", "next_to", "Iglesia del Carmen", "al lado de la Iglesia del Carmen"),
        ("es", "next_to", "Texaco", "al lado de Texaco"),
        ("fr", "next_to", "Le Méridien", "à côté du Méridien"),
        ("fr", "next_to", "Les Ligures", "à côté des Ligures"),
        ("fr", "next_to", "Église Saint-Martin", "à côté de l'Église Saint-Martin"),
        ("fr", "next_to", "Apple", "à côté d'Apple"),
        ("fr", "on_street", "Rue Grimaldi", "dans la rue Grimaldi"),
        ("fr", "on_street", "Avenue du Port", "sur l'avenue du Port"),
        ("de", "next_to", "Pfarrkirche St. Veit", "neben der Pfarrkirche St. Veit"),
        ("de", "on_street", "Obere Landstraße", "in der Oberen Landstraße"),
        ("de", "on_street", "Hoher Markt", "am Hohen Markt"),
        ("de", "on_street", "Am Hafen", "in der Straße Am Hafen"),
        ("de", "off_street", "Pfarrplatz", "unweit des Pfarrplatzes"),
        ("it", "next_to", "Stadio Olimpico", "accanto allo Stadio Olimpico"),
        ("it", "next_to", "Hotel Pisa", "accanto all'Hotel Pisa"),
        ("it", "next_to", "Terme di Traiano", "accanto alle Terme di Traiano"),
    ],
)
def test_articles_contract_and_agree_with_a_name(code, rule, name, expected):
    book, sort = load_wordbook(code), "street" if "street" in rule else "place"
    thing = [article(book.agreement.gender_of(name, sort)), Piece(name)]
    text = book.rules.expand(f"{rule}.phrase", {"mark": thing, "street": thing}, None)
    assert "".join(piece.text for piece in book.agreement.agreed(text)) == expected


@pytest.mark.parametrize(
    ("code", "letter", "opening"),
    [
        ("es", "k", "Nos vemos en la cafetería Brewmont, en "),
        ("fr", "b", "Rendez-vous au banc du côté nord d'Oak Street"),
        ("fr", "h", "Rendez-vous au 12 Oak Street"),
        ("de", "b", "Wir treffen uns bei der Sitzbank auf der Nordseite der Oak Street"),
        ("de", "h", "Wir treffen uns in der Oak Street 12"),
        ("it", "k", "Ci vediamo al caffè Brewmont, in "),
    ],
)
def test_kinds_and_addresses_are_said_the_local_way(locator, town, code, letter, opening):
    assert locator.describe(town.at(letter), language=code).text.startswith(opening)


@every_language
def test_the_message_is_in_the_language(tmp_path, code):
    nameless = Locator.from_file(draw_town(tmp_path / "nameless.osm", "+----------+", rows=[{}]).path)
    description = nameless.describe((48, 11), language=code)
    assert (description.status, description.language) == ("not_found", code)
    assert description.message not in (None, nameless.describe((48, 11)).message)


def test_the_command_takes_a_language_and_refuses_an_unknown_one(locator, town):
    arguments = "describe", "--map", town.path, "--at", "{},{}".format(*town.at("b")), "--language"
    assert run(*arguments, "es-CO").out == locator.describe(town.at("b"), language="es").text + "\n"
    rows = run("describe", "--map", town.path, "--rows", 5, "--language", "de").out
    assert " der " in rows and " the " not in rows
    assert "use one of en, " in refusal(*arguments, "tlh")
    with pytest.raises(InputError, match="no language 'tlh'"):
        locator.describe(town.at("b"), language="tlh")


def test_a_maps_own_language_has_most_of_the_text_that_is_not_english():
    at_home = language_shares(["Calle 15", "Carrera 7", "Walnut Street"])
    abroad = language_shares(["Mannerheimintie", "Bulevardi", "Kaivokatu", "Yrjönkatu", "Calle 15"])
    assert at_home["es"] == 0.4 > abroad["es"] > 0
    assert abroad["en"] == pytest.approx(0.88)
    assert sum(at_home.values()) == pytest.approx(1)
    assert tuple(abroad) == written_languages()
