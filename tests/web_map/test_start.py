"""Setting the start, and how rough it is."""

import pytest
from playwright.sync_api import expect

from rendezvous.geo import distance_m
from web_map.pages import answered, rendered, ring_radii, set_field, settled, start_of, written


def test_the_browsers_location_sets_the_start_and_picks_the_map(visit, far_town):
    lat, lon = far_town.at("s")
    page = settled(visit(permissions=["geolocation"], geolocation={"latitude": lat, "longitude": lon}))
    page.get_by_label("Use my location").click()

    assert distance_m(start_of(page), (lat, lon)) < 2
    expect(page.get_by_role("combobox")).to_have_value("farville")
    expect(page.locator(".start-marker")).to_be_in_viewport()
    assert "شارع النيل" in rendered(settled(page), "street-names")
    assert page.evaluate("shown.hasImage('name:شارع النيل')")


def test_a_refused_location_says_what_to_do(visit):
    page = settled(visit(permissions=[]))
    page.get_by_label("Use my location").click()
    expect(page.get_by_role("alert")).to_contain_text("click the map")
    expect(page.get_by_role("radio", name="set the start")).to_be_checked()


def test_leaving_the_start_box_asks_again_and_warns_of_a_start_beyond_the_edge(visit, town):
    page = settled(visit("the nearest Brewmont", town.at("c")))
    assert distance_m(answered(page), town.at("c")) < 2

    page.get_by_role("textbox", name="Start").fill(written(town.at("e")))
    expect(page.locator("#answer")).to_have_css("opacity", "0.4")
    page.keyboard.press("Tab")
    assert distance_m(answered(page), town.at("e")) < 2
    expect(page.locator("#notices")).to_be_empty()

    lat, lon = town.at("e")
    set_field(page, "Start", written((lat - 0.008, lon)))
    expect(page.locator("#notices")).to_contain_text("The start is outside the mapped area")
    page.go_back()
    expect(page.locator("#notices")).to_be_empty()
    assert distance_m(start_of(page), town.at("e")) < 2


def test_the_starts_accuracy_comes_from_a_geo_uri_a_field_or_the_browser(visit, town):
    lat, lon = at = town.at("c")
    settings = {
        "permissions": ["geolocation"],
        "geolocation": {"latitude": lat, "longitude": lon, "accuracy": 40},
    }
    page = visit("I'm outside a Brewmont", fields={"start": f"geo:{lat},{lon};u=2000"}, **settings)
    assert ring_radii(page, "accuracy", at) == pytest.approx([2000] * 73, abs=2)
    expect(page.locator(".status")).to_have_text("Ambiguous: best guess")

    set_field(page, "Within", "15")
    assert ring_radii(page, "accuracy", at) == pytest.approx([15] * 73, abs=1)
    expect(page.locator(".status")).to_have_text("Located")
    assert "accuracy=15" in page.url
    set_field(page, "Within", "far")
    expect(page.get_by_role("alert")).to_contain_text('"far" is no distance')

    page.get_by_label("Use my location").click()
    expect(page.get_by_label("Within")).to_have_value("40")
    assert ring_radii(page, "accuracy", at) == pytest.approx([40] * 73, abs=1)
    set_field(page, "Start", written(town.at("e")))
    expect(page.get_by_label("Within")).to_be_empty()
