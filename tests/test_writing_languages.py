"""Every language with templates describes points and writes training text, from its folder alone."""

import re

import numpy as np
import pytest
from commands import refusal, run
from describing import locator, town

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
    ("code", "letter", "text"),
    [],
)
def test_articles_contract_and_agree(locator, town, code, letter, text):
    assert locator.describe(town.at(letter), language=code).text == text


def test_the_command_takes_a_language_and_refuses_an_unknown_one(locator, town):
    arguments = "describe", "--map", town.path, "--at", "{},{}".format(*town.at("b")), "--language"
    assert run(*arguments, "es-CO").out == locator.describe(town.at("b"), language="es").text + "\n"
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
