"""Asking by typing, by clicking and by an example."""

import re

import pytest
from browsers import pixel
from playwright.sync_api import expect

from rendezvous.geo import distance_m
from web_map.pages import (
    CLIPBOARD,
    ask,
    copy,
    rendered,
    ring_radii,
    settled,
    start_of,
)


def test_click_a_start_then_ask_and_see_the_pin_and_its_radius(visit, server, town):
    page = settled(visit())
    assert rendered(page, "street-names") >= {"Elm Street", "Oak Street"}
    expect(page.get_by_role("link", name="© OpenStreetMap contributors")).to_be_visible()

    page.get_by_role("radio", name="set the start").check()
    page.mouse.click(*pixel(page, town.at("p")))
    assert distance_m(start_of(page), town.at("p")) < 5
    ask(page, "Quillon Library")

    expect(page.get_by_role("heading", name="Quillon Library")).to_be_visible()
    expect(page.locator(".status")).to_have_text("Located")
    pin = settled(page).locator(".pin").bounding_box()
    tip = pin["x"] + pin["width"] / 2, pin["y"] + pin["height"]
    assert tip == pytest.approx(pixel(page, town.at("l")), abs=3)
    radius_m = server.locate("Quillon Library", start=start_of(page))["radius_m"]
    assert ring_radii(page, "radius", town.at("l")) == pytest.approx([radius_m] * 73, abs=1)


def test_a_click_describes_a_spot_until_a_description_is_typed(visit, server, town):
    page = settled(visit(permissions=CLIPBOARD))
    reading, clicked = page.locator(".verdict .reading"), pixel(page, town.at("b"))
    page.mouse.click(*clicked)
    expect(reading).to_have_text(server.describe(town.at("b"))["text"])
    expect(page.locator(".status")).to_have_text("Leads back here")
    expect(page.locator(".pin")).to_contain_text("Zentro Bank")
    assert pixel(settled(page), town.at("b")) == clicked

    page.get_by_role("textbox", name="Start").click()
    page.mouse.click(*pixel(page, town.at("p")))
    expect(reading).to_contain_text("northwest of you")
    said = reading.text_content()
    page.get_by_role("button", name="Copy text").click()
    expect(page.get_by_role("button", name="Copy text")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == said
    page.reload()
    expect(reading).to_have_text(said)
    expect(page.get_by_role("radio", name="describe a spot")).to_be_checked()

    ask(page, said)
    expect(page.locator(".verdict h2")).to_have_text("Zentro Bank")
    expect(page.get_by_role("radio", name="set the start")).to_be_checked()


def test_a_typed_description_takes_the_place_of_a_clicked_spot(visit, town):
    page = settled(visit())
    page.mouse.click(*pixel(page, town.at("b")))
    expect(page.locator(".status")).to_have_text("Leads back here")
    page.get_by_label("Description").fill("the library on Elm Street")
    page.keyboard.press("Escape")
    page.mouse.click(*pixel(page, town.at("p")))
    expect(page.locator(".verdict h2")).to_have_text("Quillon Library")
    page.reload()
    expect(page.get_by_label("Description")).to_have_value("the library on Elm Street")
    expect(page.locator(".verdict h2")).to_have_text("Quillon Library")


def test_an_example_gives_coordinates_and_a_link_to_copy(visit):
    page = visit(permissions=CLIPBOARD, has_examples=True)
    example = page.locator("#examples button").first
    example.click()
    expect(page.get_by_label("Description")).to_have_value(example.text_content())

    coordinates, link = copy(page, "Copy coordinates"), copy(page, "Copy link")
    assert re.fullmatch(r"4[78]\.\d{5}, 11\.\d{5}", coordinates)
    assert "?" not in link
    friend = visit(link=link)
    expect(friend.locator("#coordinates")).to_have_text(coordinates)
    assert start_of(friend) == start_of(page)
