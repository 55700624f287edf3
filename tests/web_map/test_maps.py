"""Drawing a map, and choosing among several."""

import re

from playwright.sync_api import expect

from rendezvous.geo import Point, distance_m
from web_map.pages import (
    CLIPBOARD,
    answered,
    ask,
    copy,
    set_field,
    settled,
    start_of,
    written,
)


def test_helsinki_has_dry_streets_and_a_match_may_turn_from_a_street_into_a_building(visit):
    pharmacy = "the pharmacy on Keskuskatu, north of Stockmann"
    page = settled(visit(pharmacy, Point(60.1712, 24.9414), fields={"map": "helsinki"}))
    # `visit` fails on any error in the console.
    set_field(page, "Start", "60.16960, 24.94235")
    settled(page)
    ask(page, "north of Stockmann, the pharmacy on Keskuskatu")
    expect(settled(page).locator(".reading")).to_contain_text("north of Stockmann, the")

    page.evaluate("shown.jumpTo({center: [24.949, 60.1772], zoom: 15})")
    is_sea = "at => shown.queryRenderedFeatures(shown.project(at), {layers: ['sea']}).length > 0"
    assert not settled(page).evaluate(is_sea, [24.9495, 60.1778])
    assert page.evaluate(is_sea, [24.9465, 60.1768])


def test_the_chosen_map_stays_where_maps_overlap_and_the_link_names_the_one_that_answered(
    visit, town, far_town
):
    page = settled(visit("Zentro Bank", town.at("s"), fields={"map": "overlap"}, permissions=CLIPBOARD))
    expect(page.get_by_role("combobox")).to_have_value("overlap")
    assert distance_m(answered(page), town.at("p")) < 2
    page.get_by_role("combobox").select_option("exton")
    expect(page).to_have_url(re.compile("map=exton"))
    assert distance_m(answered(page), town.at("b")) < 2
    assert distance_m(start_of(page), town.at("s")) < 2

    set_field(page, "Start", written(far_town.at("s")))
    expect(page.locator("#notices")).to_contain_text("the map is now farville")
    assert distance_m(answered(page), far_town.at("b")) < 2
    assert "map=farville" in copy(page, "Copy link")


def test_a_missing_map_is_not_replaced_and_the_map_that_knows_more_is_offered(visit, town, far_town):
    page = settled(visit("Orlop Theatre", fields={"map": "atlantis"}))
    expect(page.locator("#notices")).to_contain_text('"atlantis", which this server does not have')
    expect(page.locator("#answer")).to_be_empty()

    page.get_by_role("button", name="Ask on exton").click()
    expect(page.locator("#notices")).to_contain_text("More of this description is on the map farville")
    page.get_by_role("button", name="Ask on farville").click()
    assert distance_m(answered(page), far_town.at("l")) < 2

    ask(page, written(town.at("l")))
    page.get_by_role("button", name="Ask on exton").click()
    assert distance_m(answered(page), town.at("l")) < 2


def test_no_map_is_offered_that_knows_no_more(server):
    for text in ("Brewmont", "a cafe", "qwxz vbnm"):
        assert server.post("/web/better-map", json={"text": text, "map": "farville"}).json() is None
