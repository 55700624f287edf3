"""How an answer is shown, and the steps that follow it."""

import pytest
from browsers import PHONE
from playwright.sync_api import expect
from servers import MARKUP, point

from rendezvous.geo import distance_m
from web_map.pages import CLIPBOARD, answered, ask, copy, rendered, set_field, settled, written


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

    page.get_by_label("Reply").fill("I can see Pine Street & Dover Avenue")
    page.keyboard.press("Enter")
    expect(page.locator(".turns bdi")).to_have_text("I can see Pine Street & Dover Avenue")
    assert distance_m(answered(page), town.at("e")) < 2
    expect(page.locator(".option")).to_have_count(0)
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
