"""Keyboards, phones, themes, and browsers with no WebGL."""

import re

import pytest
from browsers import PHONE, pixel
from playwright.sync_api import expect

from rendezvous.geo import distance_m
from rendezvous.points import parse_point
from web_map.pages import (
    CLIPBOARD,
    ask,
    settled,
    start_of,
)


def test_everything_works_by_keyboard(visit, town):
    page = settled(visit(permissions=CLIPBOARD))

    def tab_to(selector):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("[type=radio]")
    page.keyboard.press("ArrowRight")
    tab_to("canvas")
    expect(page.locator(".key-hint")).to_be_visible()
    page.keyboard.press("Enter")
    first = start_of(page)
    page.keyboard.press("ArrowRight")
    settled(page).keyboard.press("Enter")
    assert start_of(page).lon > first.lon

    tab_to("textarea")
    page.keyboard.type("Quillon Library\n")
    expect(page.locator("#news")).to_contain_text("Located. Quillon Library")
    tab_to("[aria-label='Copy coordinates']")
    page.keyboard.press("Enter")
    expect(page.locator("#news")).to_have_text("Copied")
    assert distance_m(parse_point(page.evaluate("navigator.clipboard.readText()")), town.at("l")) < 2


def test_a_phone_shows_the_question_the_pin_and_the_answer_at_once(visit, town):
    page = settled(visit(**PHONE))
    page.get_by_role("radio", name="set the start").tap()
    page.touchscreen.tap(*pixel(page, town.at("b")))
    assert distance_m(start_of(page), town.at("b")) < 10
    ask(page, "Quillon Library " + "_" * 200)

    for part in ("textarea", ".primary", ".pin", ".status", ".verdict h2", ".maplibregl-ctrl-attrib"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    switch, frame = page.locator("#mode").bounding_box(), page.locator("#map").bounding_box()
    assert frame["height"] > 200
    assert switch["y"] + switch["height"] <= frame["y"]
    widths = page.evaluate("[document.documentElement, results].map(node => node.scrollWidth)")
    assert max(widths) <= PHONE["viewport"]["width"]


def test_without_webgl_answers_come_in_words(visit):
    page = visit("Quillon Library", script="HTMLCanvasElement.prototype.getContext = () => null;")
    expect(page.locator("#map")).to_contain_text("WebGL")
    expect(page.locator(".verdict h2")).to_have_text("Quillon Library")


def test_the_theme_follows_the_system_until_it_is_switched(visit):
    page = settled(visit("Quillon Library", color_scheme="dark"))

    def lightness():
        land = settled(page).evaluate("shown.getPaintProperty('land', 'fill-color')")
        paper = page.evaluate("getComputedStyle(document.documentElement).backgroundColor")
        return [*bytes.fromhex(land[1:]), *map(int, re.findall(r"\d+", paper))]

    assert max(lightness()) < 60
    page.get_by_label("Switch between light and dark").click()
    assert min(lightness()) > 200
    expect(page.locator(".pin")).to_be_in_viewport()
    page.reload()
    assert min(lightness()) > 200
