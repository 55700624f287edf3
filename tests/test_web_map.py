"""The web map in real Chromium, against a real server."""

import re
from contextlib import ExitStack, contextmanager
from urllib.parse import urlencode

import pytest
from browsers import EXPOSE_MAP, PATIENCE_MS, PHONE, browser, is_fault, pixel
from playwright.sync_api import expect
from servers import DRAWING, MARKUP, PLACES, point, serving
from towns import draw_town

from rendezvous.geo import Point, distance_m
from rendezvous.locator import DEMO_MAP
from rendezvous.points import parse_point

# Fixtures, which pytest finds by name.
__all__ = ["browser"]
CLIPBOARD = ["clipboard-read", "clipboard-write"]


@pytest.fixture(scope="module")
def server(folder, town, far_town):
    # Exton again, with its bank moved.
    overlap = draw_town(folder / "overlap.osm", DRAWING, {"p": PLACES["b"]})
    maps = (town.path, far_town.path, overlap.path, DEMO_MAP)
    with serving(folder, *(f"--map={path}" for path in maps)) as server:
        yield server


@pytest.fixture
def visit(browser, server):
    """Opens the page. Every visit must end with no script error and no request to another host."""

    @contextmanager
    def watched(link, script, settings, has_examples):
        settings = {"viewport": {"width": 1000, "height": 700}, "reduced_motion": "reduce"} | settings
        with browser.new_context(**settings) as context:
            context.set_default_timeout(PATIENCE_MS)
            context.add_init_script(EXPOSE_MAP + script)
            if not has_examples:
                # Writing them keeps the server from drawing tiles.
                context.route("**/examples", lambda route: route.fulfill(json=[]))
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

        def open_page(
            text="", start=None, *, link=None, fields=(), script="", has_examples=False, **settings
        ):
            fields = {"q": text, "start": f"{start.lat}, {start.lon}" if start else ""} | dict(fields)
            return stack.enter_context(
                watched(link or f"{server.url}#{urlencode(fields)}", script, settings, has_examples)
            )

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
    ask(page, "Quillon Library " + "x" * 200)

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


def test_a_silent_server_takes_the_old_pin_away_shows_a_sign_and_times_out(visit):
    page, held = settled(visit("Quillon Library")), []
    page.clock.install()
    page.route("**/v1/locate", lambda route: held.append(route), times=1)
    with page.expect_request("**/v1/locate"):
        ask(page, "Zentro Bank")
    expect(page.get_by_text("Waiting for the server")).to_be_visible()
    expect(page.locator(".pin, .verdict")).to_have_count(0)

    page.clock.fast_forward(20_000)
    expect(page.get_by_role("alert")).to_contain_text("did not answer in 20 seconds")
    expect(page.get_by_text("Waiting for the server")).to_have_count(0)
    held[0].abort()
    ask(page, "Zentro Bank")
    expect(page.locator(".verdict h2")).to_have_text("Zentro Bank")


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


def test_choosing_an_alternative_moves_the_pin_the_copy_and_the_link(visit, server):
    page = settled(visit("Brewmont", fields={"map": "exton"}, permissions=CLIPBOARD))
    answer = server.locate("Brewmont", map="exton")
    first, second, third = (written(point(spot)) for spot in (answer, *answer["alternatives"]))
    page.locator(".rival", has_text="C").locator(".badge").click()
    expect(page.locator("#coordinates")).to_have_text(third)
    page.locator(".alternatives .row", has=page.get_by_text("B", exact=True)).click()

    expect(page.locator(".status")).to_have_text("Chosen by you")
    expect(page.locator(".pin .head")).to_have_text("B")
    assert copy(page, "Copy coordinates") == second
    assert copy(page, "Copy link") == page.url
    page.reload()
    expect(page.locator("#coordinates")).to_have_text(second)
    page.get_by_role("button", name="Back").click()
    expect(page.locator("#coordinates")).to_have_text(first)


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


def ring_radii(page, source, centre):
    ring = settled(page).evaluate("async id => (await shown.getSource(id).getData()).coordinates[0]", source)
    return [distance_m(corner[::-1], centre) for corner in ring]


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


def test_a_call_takes_replies_that_the_link_keeps_and_back_undoes(visit, server, town):
    text = "I'm outside a Brewmont"
    page = visit(text, fields={"map": "exton"}, **PHONE)
    question = server.locate(text, map="exton")["question"]
    *named, _ = question["options"]
    expect(page.locator(".option")).to_have_text([option["text"] for option in question["options"]])
    expect(page.locator(".asked")).to_have_count(len(named))
    for part in (page.locator(".prompt"), page.locator(".option").first):
        expect(part).to_be_in_viewport(ratio=0.99)

    page.get_by_role("button", name=named[-1]["text"], exact=True).tap()
    after = server.locate(text, map="exton", replies=[named[-1]["id"]])
    for _ in range(2):
        expect(page.locator(".turns li")).to_have_text(question["text"] + named[-1]["text"])
        expect(page.locator("#coordinates")).to_have_text(written(point(after)))
        page.reload()
    page.get_by_role("button", name="Back").tap()
    expect(page.locator(".prompt")).to_have_text(question["text"])

    page.get_by_label("Reply").fill("I can see the Vexillum museum & Maple Street")
    page.keyboard.press("Enter")
    expect(page.locator(".turns bdi")).to_have_text("I can see the Vexillum museum & Maple Street")
    assert distance_m(answered(page), town.at("e")) < 2
    page.go_back()
    expect(page.locator(".turns")).to_have_count(0)
    expect(page.locator(".prompt")).to_have_text(question["text"])


def test_directions_are_drawn_as_a_route_that_the_heading_turns(visit, server, town):
    text, corner = "Go straight to the next intersection, turn left and stop.", town.point(4, 20)
    page = visit(text, corner, fields={"heading": "east"})

    def route():
        line = settled(page).evaluate("async () => (await shown.getSource('route').getData()).coordinates")
        return [[pytest.approx(lat), pytest.approx(lon)] for lon, lat in line]

    east, west = (server.locate(text, start=corner, heading_deg=deg)["route"] for deg in (90, 270))
    assert east != west
    assert route() == east
    set_field(page, "Facing", "270°")
    assert route() == west
    expect(page.locator(".start-marker.facing")).to_have_css("--heading", "270deg")
