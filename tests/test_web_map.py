"""The web map in real Chromium, against a real server."""

import re
from contextlib import ExitStack, contextmanager
from urllib.parse import urlencode

import pytest
from browsers import EXPOSE_MAP, PATIENCE_MS, PHONE, browser, is_fault, pixel
from playwright.sync_api import expect
from servers import MARKUP, serving

from rendezvous.geo import distance_m
from rendezvous.points import parse_point

# Fixtures, which pytest finds by name.
__all__ = ["browser"]


@pytest.fixture(scope="module")
def server(folder, town, far_town):
    with serving(folder, "--map", town.path, "--map", far_town.path) as server:
        yield server


@pytest.fixture
def visit(browser, server):
    """Opens the page. Every visit must end with no script error and no request to another host."""

    @contextmanager
    def watched(link, script, settings):
        settings = {"viewport": {"width": 1000, "height": 700}, "reduced_motion": "reduce"} | settings
        with browser.new_context(**settings) as context:
            context.set_default_timeout(PATIENCE_MS)
            context.add_init_script(EXPOSE_MAP + script)
            urls, faults = [], []
            context.on("request", lambda request: urls.append(request.url))
            page = context.new_page()
            page.on("pageerror", faults.append)
            # A request that the page's policy blocks shows up here, as does any complaint of MapLibre's.
            page.on("console", lambda line: is_fault(line) and faults.append(line.text))
            page.goto(link)
            yield page
        assert server.url in [url.partition("#")[0] for url in urls]
        assert [url for url in urls if not url.removeprefix("blob:").startswith(server.url)] == []
        assert faults == []

    with ExitStack() as stack:

        def open_page(text="", start=None, *, link=None, script="", **settings):
            fields = {"q": text, "start": f"{start.lat}, {start.lon}" if start else ""}
            return stack.enter_context(watched(link or f"{server.url}#{urlencode(fields)}", script, settings))

        yield open_page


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
    ring = page.evaluate("async () => (await shown.getSource('radius').getData()).coordinates[0]")
    radius_m = server.locate("Quillon Library", start=start_of(page))["radius_m"]
    assert [distance_m(corner[::-1], town.at("l")) for corner in ring] == pytest.approx(
        [radius_m] * 73, abs=1
    )


def test_a_click_describes_a_spot_until_a_description_is_typed(visit, server, town):
    page = settled(visit(permissions=["clipboard-read", "clipboard-write"]))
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


def test_phrases_are_coloured_like_their_matches_even_after_emoji(visit, town):
    text = "🙂🙂 the library on Elm Street 🏦 north of Zentro Bank, opposite Xylophonica"
    page = settled(visit(text, town.at("s")))

    def colour(selector, style):
        return page.locator(selector).evaluate("(node, style) => getComputedStyle(node)[style]", style)

    assert page.locator(".reading").text_content() == text
    assert page.locator("mark.unmatched").all_text_contents() == ["Xylophonica"]
    expect(page.locator(".evidence li", has_text="Xylophonica")).to_contain_text("not on the map")
    bank, street = (
        colour(f"mark:text-is('{name}')", "borderBottomColor") for name in ("Zentro Bank", "Elm Street")
    )
    assert bank != street
    assert colour(".landmark:has-text('Zentro Bank') .badge", "backgroundColor") == bank
    badge = page.locator(".evidence li", has_text="Elm Street").locator(".badge").text_content()
    assert rendered(page, f"match-{badge}") == {"Elm Street"}
    on_map = page.evaluate("id => shown.getPaintProperty(id, 'text-color')", f"match-{badge}-name")
    assert f"rgb{tuple(bytes.fromhex(on_map[1:]))}" == street


def test_markup_in_a_description_or_a_name_stays_text(visit, town):
    text = f"the Vexillum museum {MARKUP}<script>window.ran=1</script><b>bold</b>"
    # Without the page's policy, which would hide the fault by blocking the script.
    page = settled(visit(text, town.at("s"), bypass_csp=True))

    assert page.locator(".reading").text_content() == text
    assert page.locator(".verdict h2").text_content() == f"Vexillum {MARKUP}"
    assert page.locator(".pin .tag").text_content().endswith(f"Vexillum {MARKUP}")
    page.get_by_role("textbox", name="Start").fill("<b>here</b>")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("<b>here</b>")
    assert page.locator("img[src=x], main script, main b").count() == 0
    assert page.evaluate("window.ran") is None


def test_doubt_and_failure_are_plain_and_leave_no_old_pin(visit):
    page = settled(visit("Brewmont"))
    expect(page.locator(".status")).to_have_text("Ambiguous: best guess")
    assert page.locator(".alternatives li", has_text="Brewmont").count() == 2
    assert page.locator(".rival", has_text="Brewmont").count() == 2

    ask(page, "qwxz vbnm")
    expect(page.locator(".status")).to_have_text("Not found")
    assert page.locator(".pin, .rival, #coordinates").count() == 0

    ask(page, "Quillon Library")
    expect(page.locator(".pin")).to_be_visible()
    page.route("**/v1/locate", lambda route: route.abort())
    ask(page, "Zentro Bank")
    expect(page.get_by_role("alert")).to_have_text("The server cannot be reached.")
    assert page.locator(".pin, .verdict").count() == 0


def test_a_slow_answer_never_replaces_a_newer_one(visit):
    page, held = settled(visit()), []
    page.route("**/v1/locate", lambda route: held.append(route), times=1)
    with page.expect_request("**/v1/locate"):
        ask(page, "Zentro Bank")
    ask(page, "Quillon Library")
    expect(page.locator(".verdict h2")).to_have_text("Quillon Library")
    held[0].fulfill(json={"status": "not_found", "lat": None, "evidence": [], "alternatives": []})
    expect(settled(page).locator(".verdict h2")).to_have_text("Quillon Library")


def test_an_example_gives_coordinates_and_a_link_to_copy(visit):
    page = visit(permissions=["clipboard-read", "clipboard-write"])
    example = page.locator("#examples button").first
    example.click()
    expect(page.get_by_label("Description")).to_have_value(example.text_content())

    def copy(name):
        page.get_by_role("button", name=name).click()
        expect(page.get_by_role("button", name=name)).to_have_text("Copied")
        return page.evaluate("navigator.clipboard.readText()")

    coordinates, link = copy("Copy coordinates"), copy("Copy link")
    assert re.fullmatch(r"4[78]\.\d{5}, 11\.\d{5}", coordinates)
    assert "?" not in link
    friend = visit(link=link)
    expect(friend.locator("#coordinates")).to_have_text(coordinates)
    assert start_of(friend) == start_of(page)


def test_the_browsers_location_sets_the_start_and_picks_the_map(visit, far_town):
    lat, lon = far_town.at("s")
    page = settled(visit(permissions=["geolocation"], geolocation={"latitude": lat, "longitude": lon}))
    page.get_by_label("Use my location").click()

    assert distance_m(start_of(page), (lat, lon)) < 2
    expect(page.get_by_role("combobox")).to_have_value("farville")
    expect(page.locator(".start-marker")).to_be_in_viewport()
    assert "شارع النيل" in rendered(settled(page), "street-names")
    assert page.evaluate("shown.hasImage('name:شارع النيل')")


def test_a_slow_tile_does_not_hold_up_the_others(visit):
    page, held = settled(visit()), []
    page.route("**/farville/full/*", lambda route: held.append(route), times=1)
    page.get_by_role("combobox").select_option("farville")

    expect(page.locator(".map-notice")).to_have_text("Loading streets…")
    page.wait_for_function("() => shown.querySourceFeatures('base').some(f => f.properties.layer === 'road')")
    held[0].continue_()
    expect(settled(page).locator(".map-notice")).to_be_empty()


def test_a_refused_location_says_what_to_do(visit):
    page = settled(visit(permissions=[]))
    page.get_by_label("Use my location").click()
    expect(page.get_by_role("alert")).to_contain_text("click the map")
    expect(page.get_by_role("radio", name="set the start")).to_be_checked()


def test_everything_works_by_keyboard(visit, town):
    page = settled(visit(permissions=["clipboard-read", "clipboard-write"]))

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
    ask(page, "Quillon Library " + "x" * 200)

    for part in ("textarea", ".primary", ".pin", ".status", ".verdict h2", ".maplibregl-ctrl-attrib"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert page.locator("#map").bounding_box()["height"] > 200
    widths = page.evaluate("[document.documentElement, results].map(node => node.scrollWidth)")
    assert max(widths) <= PHONE["viewport"]["width"]


def test_without_webgl_answers_come_in_words(visit):
    page = visit("Quillon Library", script="HTMLCanvasElement.prototype.getContext = () => null;")
    expect(page.locator("#map")).to_contain_text("WebGL")
    expect(page.locator(".verdict h2")).to_have_text("Quillon Library")
