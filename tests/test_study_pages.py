"""A real study server: the whole round in real Chromium, and what is left when the server is killed."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest
from browsers import PHONE, browser, is_fault, pixel  # noqa: F401
from playwright.sync_api import expect
from servers import MARKUP
from studies import done, goal_of, lines_of, query
from study_pages import blank, new_context, press, served, settled

from rendezvous.evaluation.datasets import read_rows
from rendezvous.geo import distance_m

# Fixtures, which pytest finds by name.
__all__ = ["blank", "served"]


def test_the_whole_round_write_review_follow_export_evaluate(served, browser, tmp_path):  # noqa: F811
    site, process = served
    url, requests, faults = str(site.client.base_url), [], []

    def visit(link, **settings):
        context = new_context(browser, **settings)
        context.on("request", lambda request: requests.append((request.url, request.headers.get("referer"))))
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: is_fault(line) and faults.append(line.text))
        page.goto(url + link)
        return page

    # A newcomer follows the examples: the last of them here, by keyboard.
    writer = site.invite()
    page = visit(f"#{writer.token}")
    expect(page.get_by_role("heading", name="Welcome")).to_be_visible()
    writer.pin()
    writer.pin()
    press(page, "Begin")
    expect(page.get_by_role("heading", name="Example 3 of 3")).to_be_visible()
    press(settled(page), "Send pin")
    expect(page.get_by_text("Put a pin on the map first.")).to_be_visible()
    page.get_by_role("region", name="Enter pins the centre").press("Enter")
    page.get_by_role("button", name="Send pin").press("Enter")

    # They write.
    expect(page.get_by_role("heading", name="Say where to meet")).to_be_focused()
    task = writer.task()
    goal, museum = task["goal"], next(place for place in task["landmarks"] if place["type"] == "museum")
    pin = settled(page).get_by_role("img", name="Goal").bounding_box()
    tip = pin["x"] + pin["width"] / 2, pin["y"] + pin["height"]
    assert tip == pytest.approx(pixel(page, goal_of(site.path, task["key"])), abs=3)
    page.get_by_text("Landmarks (").click()
    page.get_by_role("button", name="Vexillum").click()
    expect(page.locator(".maplibregl-popup strong")).to_have_text(museum["name"])
    page.get_by_label("Your description").fill("Meet me where Elm Street meets Adams Avenue.")
    press(page, "Send")
    expect(page.get_by_role("alert")).to_contain_text("Name at most one street")
    text = f"Meet me at the {goal['type']} on Elm Street. {MARKUP}"
    page.get_by_label("Your description").fill(text)
    page.get_by_role("button", name="Send", exact=True).dblclick()
    expect(page.get_by_role("heading", name="Waiting for feedback")).to_be_visible()

    # The reviewer passes it.
    desk = visit("review")
    desk.get_by_label("The study's secret").fill(writer.token)
    press(desk, "Open")
    expect(desk.get_by_role("alert")).to_have_text("That is not this study's secret.")
    desk.get_by_label("The study's secret").fill(site.secret)
    press(desk, "Open")
    expect(desk.locator("blockquote")).to_have_text(text)
    settled(desk).get_by_label("Feedback for the writer").fill(f"Well put. {MARKUP}")
    press(desk, "Good")
    expect(desk.get_by_role("heading", name="Nothing to review")).to_be_visible()

    # On a phone, one follower finds it.
    follower = site.follower()
    phone = settled(visit(f"#{follower.token}", **PHONE))
    expect(phone.locator("blockquote")).to_have_text(text)
    expect(phone.locator(".legend")).to_contain_text("Restaurant, cafe")
    centre = phone.evaluate("shown.getCenter()")
    assert distance_m((centre["lat"], centre["lng"]), (task["start"]["lat"], task["start"]["lon"])) < 1
    assert phone.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
    phone.evaluate("goal => void shown.jumpTo({center: goal})", goal)
    phone.touchscreen.tap(*pixel(settled(phone), goal_of(site.path, task["key"])))
    expect(phone.get_by_role("img", name="Your pin")).to_be_visible()
    press(phone, "Send pin")
    expect(phone.get_by_role("heading", name="Nothing to do for now")).to_be_visible()

    # The writer reads the feedback, and their next text is flagged.
    writer.write()
    press(page, "Look again")
    expect(page.locator(".feedback")).to_contain_text(f"Well put. {MARKUP}")
    press(desk, "Look again")
    press(desk, "Good")
    expect(desk.get_by_role("heading", name="Nothing to review")).to_be_visible()
    press(phone, "Look again")
    phone.get_by_text("Flag this description").click()
    phone.get_by_label("It gives turn-by-turn directions").check()
    press(phone, "Send flag")
    expect(phone.get_by_text("Your flag is saved.")).to_be_visible()

    press(desk, "Progress")
    expect(desk.get_by_role("button", name="1 validated")).to_be_visible()
    expect(desk.get_by_role("button", name="1 in review")).to_be_visible()
    expect(desk.get_by_role("row", name=follower.pseudonym)).to_contain_text("100%")

    rows, pins = tmp_path / "rows.jsonl", tmp_path / "pins.jsonl"
    done("study", "export", site.path, "-o", rows, "--pins", pins)
    # `train` reads its data with this too.
    (row,) = read_rows(rows)
    assert (row.text, row.goal) == (text, (goal["lat"], goal["lon"]))
    assert distance_m(lines_of(pins)[0]["pin"], row.goal) < 10
    evaluate = ["evaluate", rows, "--map", site.path.with_suffix(".rvmap"), "--format", "json"]
    assert done(*evaluate).json["count"] == 1
    assert done(*evaluate, "--system", "stop").json["mean_m"] == pytest.approx(
        distance_m(row.start, row.goal)
    )

    assert [each.evaluate("window.ran") for each in (page, desk, phone)] == [None] * 3
    assert faults == []
    assert [sent for sent, _ in requests if not sent.removeprefix("blob:").startswith(url)] == []
    process.kill()
    seen = str(requests) + process.stdout.read()
    assert [token for token in (writer.token, follower.token, site.secret) if token in seen] == []


def test_a_killed_server_loses_nothing_that_it_acknowledged(served):
    site, process = served
    newcomers, acknowledged = [site.invite() for _ in range(8)], []

    def work(person):
        with suppress(httpx.TransportError):
            while task := person.task():
                acknowledged.append((person.write if task["kind"] == "write" else person.pin)()["key"])
                if len(acknowledged) >= 27:
                    process.kill()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, newcomers))
    assert process.wait(60) == -9

    summary = done("study", "status", site.path, "--format", "json").json
    assert sum(each["practised"] + each["written"] for each in summary["participants"]) >= len(acknowledged)
    answered = """SELECT key FROM tasks t WHERE state = 'done'
        AND (id IN (SELECT task FROM follows) OR kind = 'write' AND description IS NOT NULL)"""
    assert set(acknowledged) <= {key for (key,) in query(site.path, answered)}
    assert query(site.path, "PRAGMA integrity_check") == [("ok",)]
