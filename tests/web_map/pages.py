"""What a person does on the web map, and sees there."""

from playwright.sync_api import expect

from rendezvous.geo import distance_m
from rendezvous.points import parse_point

CLIPBOARD = ["clipboard-read", "clipboard-write"]


def settled(page):
    page.wait_for_selector("#answer[aria-busy=false]", state="attached")
    page.wait_for_selector("#map[aria-busy=false]")
    return page


def rendered(page, layer):
    return set(
        page.evaluate("id => shown.queryRenderedFeatures({layers: [id]}).map(f => f.properties.name)", layer)
    )


def start_of(page):
    expect(page.get_by_role("textbox", name="Start")).not_to_be_empty()
    return parse_point(page.get_by_role("textbox", name="Start").input_value())


def ask(page, text):
    page.get_by_label("Description").fill(text)
    page.get_by_role("button", name="Locate").click()


def written(spot):
    return "{:.5f}, {:.5f}".format(*spot)


def set_field(page, name, value):
    page.get_by_role("textbox", name=name).fill(value)
    page.keyboard.press("Tab")


def answered(page):
    return parse_point(settled(page).locator("#coordinates").text_content())


def copy(page, name):
    page.get_by_role("button", name=name).click()
    expect(page.get_by_role("button", name=name)).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def ring_radii(page, source, centre):
    ring = settled(page).evaluate("async id => (await shown.getSource(id).getData()).coordinates[0]", source)
    return [distance_m(corner[::-1], centre) for corner in ring]
