"""A server that is slow or silent."""

from playwright.sync_api import expect

from web_map.pages import (
    ask,
    settled,
)


def test_a_slow_answer_never_replaces_a_newer_one(visit):
    page, held = settled(visit()), []
    page.route("**/v1/locate", lambda route: held.append(route), times=1)
    with page.expect_request("**/v1/locate"):
        ask(page, "Zentro Bank")
    ask(page, "Quillon Library")
    expect(page.locator(".verdict h2")).to_have_text("Quillon Library")
    held[0].fulfill(json={"status": "not_found", "lat": None, "evidence": [], "alternatives": []})
    expect(settled(page).locator(".verdict h2")).to_have_text("Quillon Library")


def test_a_slow_tile_does_not_hold_up_the_others(visit):
    page, held = settled(visit()), []
    page.route("**/farville/full/*", lambda route: held.append(route), times=1)
    page.get_by_role("combobox").select_option("farville")

    expect(page.locator(".map-notice")).to_have_text("Loading streets…")
    page.wait_for_function("() => shown.querySourceFeatures('base').some(f => f.properties.layer === 'road')")
    held[0].continue_()
    expect(settled(page).locator(".map-notice")).to_be_empty()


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
