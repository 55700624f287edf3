"""The web map in the browser's language."""

import re

import pytest
from browsers import PHONE
from playwright.sync_api import expect

from rendezvous.server.page_words import web_words
from rendezvous.server.web import PAGES
from rendezvous.text.language_codes import language_codes
from rendezvous.text.phrasebook import phrasebook
from web_map.pages import set_field, settled, written

# The names of the boxes that are wider than what holds them, or than the screen.
OVERFLOWING = """
[...document.querySelectorAll(".ask *, .results *, .mode, .mode *")]
  .filter((node) => node.checkVisibility() && !node.matches(".unseen, input, select, textarea"))
  .filter((node) => (node.clientWidth && node.scrollWidth > node.clientWidth + 1)
    || node.getBoundingClientRect().right > 361)
  .map((node) => node.textContent.trim())
"""


@pytest.mark.parametrize(
    ("wish", "code"), [("", "en"), ("es-CO,es;q=0.9", "es"), ("fi,es;q=0.8,en;q=0.5", "es"), ("fi", "en")]
)
def test_the_page_is_in_the_first_language_that_there_is(server, wish, code):
    page = server.get("/", headers={"Accept-Language": wish}).text
    assert f'<html lang="{code}">' in page
    assert f">{web_words(code)['page']['locate']}</button>" in page


def test_the_scripts_use_only_words_that_there_are():
    scripts = "".join(path.read_text("utf-8") for path in PAGES.glob("*.js")).replace(
        "PANEL.", "WORDS.panel."
    )
    used = set(re.findall(r"\bWORDS\.(\w+)\.(\w+)", scripts))
    assert len(used) > 40
    assert {(table, key) for table, key in used if key not in web_words("en")[table]} == set()


@pytest.mark.parametrize("code", language_codes()[1:])
def test_a_call_on_a_phone_is_in_the_browsers_language(visit, town, code):
    words, book = web_words(code), phrasebook(code)
    page = settled(
        visit("I'm outside a Brewmont", town.at("p"), fields={"accuracy": "900"}, locale=code, **PHONE)
    )
    expect(page.locator("html")).to_have_attribute("lang", code)
    expect(page.locator(".status")).to_have_text(words["status"]["ambiguous"])
    expect(page.locator(".prompt")).to_contain_text(book.wording["question"].partition("{")[0].strip())
    page.get_by_role("button", name=words["page"]["more"]).tap()
    assert page.evaluate(OVERFLOWING) == []

    page.get_by_role("button", name=book.wording["none"]).tap()
    expect(page.locator(".turns bdi")).to_have_text(book.wording["none"])
    assert page.evaluate(OVERFLOWING) == []


def test_a_shared_call_keeps_its_replies_and_a_plain_link_takes_the_readers_language(visit, town):
    page = settled(visit("I'm outside a Brewmont", town.at("p"), fields={"accuracy": "900"}, locale="es"))
    assert "lang=" not in page.url
    page.get_by_label("Respuesta", exact=True).fill("no veo la Quillon Library")
    page.get_by_role("button", name="Enviar").click()
    expect(page.locator(".turns bdi")).to_have_text("no veo la Quillon Library")

    friend = visit(link=page.url, locale="en")
    expect(friend.get_by_role("heading", name="Replies")).to_be_visible()
    assert friend.locator(".prompt").text_content().startswith("¿")
    for part in ("#coordinates", ".prompt"):
        expect(friend.locator(part)).to_have_text(page.locator(part).text_content())

    for typed, degrees in [("O", 270), ("nor-este", 45), ("NW", 315), ("22,5°", 22.5)]:
        set_field(page, "Hacia", typed)
        expect(page.locator(".start-marker.facing")).to_have_css("--heading", f"{degrees}deg")


def test_a_spot_is_described_in_the_browsers_language(visit, server, town):
    page = visit(fields={"at": written(town.at("b"))}, locale="de-AT")
    german = server.describe(written(town.at("b")), language="de")
    expect(page.locator(".reading")).to_have_text(german["text"])
    expect(page.locator(".status")).to_have_text(web_words("de")["described"][german["status"]])


@pytest.mark.parametrize("code", language_codes()[1:])
def test_the_examples_are_in_the_browsers_language(server, code):
    examples = server.get("/web/maps/exton/examples", headers={"Accept-Language": code}).json()
    assert len(examples) >= 2
    assert {server.locate(one["text"], start=one["start"])["language"] for one in examples} == {code}
