"""In real Chromium: nothing typed is lost, whatever happens to the tab, the network or the server."""

import signal

import pytest
from browsers import PHONE, browser, pixel
from playwright.sync_api import expect
from studies import TEXT, serving_study
from study_pages import blank, new_context, press, served, settled

from rendezvous.geo import Point, distance_m

# Fixtures, which pytest finds by name.
__all__ = ["blank", "browser", "served"]

# MapLibre as it is in a browser without WebGL.
NO_MAP = "maplibregl = { LngLatBounds: class { extend() {} }, Map: class { constructor() { throw 0; } } };"
# In one turn of the page's event loop, so that no timer comes between the two.
PRESS_AND_SEND = """([clientX, clientY]) => {
  shown.getCanvas().dispatchEvent(new MouseEvent("click", { clientX, clientY, detail: 1, bubbles: true }));
  document.querySelector(".buttons .primary").click();
}"""


@pytest.fixture
def visit(served, browser):
    """Opens a link in a new tab of one phone."""
    faults = []

    def open_tab(link, prepare=None):
        page = context.new_page()
        page.on("pageerror", faults.append)
        if prepare:
            prepare(page)
        page.goto(f"{served[0].client.base_url}{link}")
        return page

    with new_context(browser, **PHONE) as context:
        yield open_tab
    assert faults == []


def without_map(page):
    """With no GPU, drawing would take most of a test's time."""
    page.route("**/maplibre-gl.js", lambda route: route.fulfill(content_type="text/javascript", body=NO_MAP))


def lose_reply(page, act):
    page.route(f"**/study/{act}", lambda route: (route.fetch(), route.abort()), times=1)


def are_apart(one, other):
    a, b = one.bounding_box(), other.bounding_box()
    return any(
        a[at] + a[size] <= b[at] or b[at] + b[size] <= a[at] for at, size in (("x", "width"), ("y", "height"))
    )


def test_a_writers_words_outlast_the_tab_the_limit_a_lost_reply_and_a_skip(served, visit):
    site = served[0]
    writer, too_long = site.trainee(), "The bench. " * 100
    page = visit(f"#{writer.token}", without_map)
    page.get_by_label("Your description").focus()
    page.keyboard.insert_text(too_long)
    expect(page.get_by_text("99 over the limit of 1,000")).to_be_visible()
    press(page, "Send")
    expect(page.get_by_role("alert")).to_contain_text("Shorten the text")
    page.close()

    page = visit(f"#{writer.token}", without_map)
    expect(page.get_by_label("Your description")).to_have_value(too_long)
    press(page, "Skip this one")
    page.get_by_text("Your words that were not sent").click()
    expect(page.locator("details blockquote")).to_have_text(too_long)
    stranger = visit(f"#{site.trainee().token}", without_map)
    expect(stranger.get_by_label("Your description")).to_be_empty()
    expect(stranger.get_by_text("not sent")).to_have_count(0)
    press(page, "Delete")

    lose_reply(page, "write")
    page.get_by_label("Your description").fill(TEXT)
    press(page, "Send")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    press(page, "Skip this one")
    expect(page.get_by_text("your first answer stands")).to_be_visible()
    expect(page.get_by_role("heading", name="Waiting for feedback")).to_be_visible()
    assert (site.latest()["text"], page.evaluate("localStorage.length")) == (TEXT, 0)


def test_a_follower_keeps_their_pin_and_flag_sees_the_pin_and_sends_its_last_place(served, visit):
    site = served[0]
    site.trainee().write()
    site.judge(True)
    page = settled(visit(f"#{site.follower().token}"))
    pin, frame = page.get_by_role("img", name="Your pin"), page.locator("#map").bounding_box()

    page.evaluate("shown.panBy([-160, 0], { duration: 0 })")
    label = page.locator(".start-marker .tag").bounding_box()
    assert 0 < label["x"] < label["x"] + label["width"] < frame["width"]

    start = Point(*map(site.latest()["start"].get, ("lat", "lon")))
    place = next(
        Point(each["lat"], each["lon"]) for each in site.latest()["landmarks"] if each["type"] == "bench"
    )
    for offset in ([0, -60], [120, 90]):
        page.evaluate(
            "view => void shown.easeTo({ ...view, zoom: 18, duration: 0 })",
            {"center": place._asdict(), "offset": offset},
        )
        x, y = pixel(settled(page), place)
        page.touchscreen.tap(x, y)
        expect(page.locator(".maplibregl-popup")).to_contain_text("Bench")
        expect(pin).to_be_visible()
        assert are_apart(pin, page.locator(".maplibregl-popup"))
    page.get_by_text("Flag this description").click()
    page.get_by_label("Something else").check()
    page.get_by_label("Comment").fill("Which block?")

    page.reload()
    expect(page.get_by_label("Comment")).to_have_value("Which block?")
    expect(page.get_by_label("Something else")).to_be_checked()
    x, y = pixel(settled(page), place)
    box = pin.bounding_box()
    assert (box["x"] + box["width"] / 2, box["y"] + box["height"]) == pytest.approx((x, y), abs=3)

    page.evaluate(PRESS_AND_SEND, pixel(page, start))
    expect(page.locator("details blockquote")).to_have_text("Which block?")
    sent = site.latest()["follows"][0]["pin"]
    assert distance_m(Point(**sent), start) < 20 < distance_m(place, start)


def test_a_reviewers_feedback_outlasts_the_tab_the_server_and_a_flag(served, visit):
    site, process = served
    site.trainee().write()
    site.judge(True, feedback="Clear.")
    follower = site.follower()
    page = visit(f"review#{site.secret}", without_map)
    page.get_by_label("Show").select_option("following")
    page.get_by_label("Feedback for the writer").fill("And brief.")
    page.close()

    page = visit(f"review#{site.secret}", without_map)
    feedback = page.get_by_label("Feedback for the writer")
    expect(feedback).to_have_value("And brief.")
    process.kill()
    process.wait()
    press(page, "Progress")
    expect(page.locator("#fault")).to_contain_text("cannot be reached")
    expect(feedback).to_have_value("And brief.")

    with serving_study(site.path, site.client.base_url.port):
        follower.post("flag", follower.task(), flag="unclear")
        press(page, "Good")
        expect(page.get_by_text("A follower flagged it.")).to_be_visible()
        expect(feedback).to_have_value("And brief.")
        press(page, "Good")
        expect(page.get_by_text("is marked good")).to_be_visible()
        expect(page.get_by_text("Earlier verdict: good. Clear.")).to_be_visible()
        expect(feedback).to_be_empty()


def test_a_browser_that_stores_nothing_asks_before_the_tab_is_closed(served, visit):
    def block_storage(page):
        without_map(page)
        page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw Error(); } })")

    page = visit(f"#{served[0].trainee().token}", block_storage)
    page.get_by_label("Your description").click()
    page.keyboard.insert_text(TEXT)
    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    asked.value.dismiss()
    press(page, "Send")
    expect(page.get_by_text("Your description is saved.")).to_be_visible()


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="Windows cannot pause a process")
def test_a_paused_server_shows_a_sign_and_then_times_out(served, visit):
    site, process = served
    site.trainee().write()

    def with_clock(page):
        without_map(page)
        page.clock.install()

    for link, label, button, news in [
        (f"#{site.trainee().token}", "Your description", "Send", "Your description is saved."),
        (f"review#{site.secret}", "Feedback for the writer", "Good", "is marked good."),
    ]:
        page = visit(link, with_clock)
        page.get_by_label(label).fill(TEXT)
        process.send_signal(signal.SIGSTOP)
        press(page, button)
        expect(page.get_by_text("Waiting for the server")).to_be_visible()
        page.clock.fast_forward(20_000)
        expect(page.get_by_role("alert")).to_contain_text("did not answer in 20 seconds")
        expect(page.get_by_label(label)).to_have_value(TEXT)
        process.send_signal(signal.SIGCONT)
        press(page, button)
        expect(page.get_by_text(news)).to_be_visible()

    held = []
    page = visit(
        f"#{site.invite().token}",
        lambda page: (
            with_clock(page),
            page.route("**/study/next", lambda route: held.append(route), times=1),
        ),
    )
    expect(page.get_by_text("Waiting for the server")).to_be_visible()
    page.clock.fast_forward(20_000)
    expect(page.get_by_role("alert")).to_contain_text("did not answer in 20 seconds")
    held[0].abort()
    press(page, "Try again")
    expect(page.get_by_role("heading", name="Welcome")).to_be_visible()
