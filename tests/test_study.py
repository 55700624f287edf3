"""A study's rules, through its HTTP interface, in this process."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient
from servers import refused
from studies import (
    EXAMPLES,
    TEXT,
    Person,
    Site,
    done,
    goal_of,
    lines_of,
    make_study,
    ok,
    query,
    studyton,
    token_in,
)

from rendezvous import Locator
from rendezvous.geo import distance_m
from rendezvous.study.routes.app import create_app
from rendezvous.study.storage.studyfile import StudyFile

HOUR_S, DAY_S = 3600, 86_400


class Clock:
    now = 2e9

    def __call__(self):
        return self.now


@pytest.fixture(scope="module")
def town(folder):
    return studyton(folder)


@pytest.fixture(scope="module")
def blank(folder, town):
    return *make_study(folder, town), Locator.from_file(folder / "town.rvmap")


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def site(blank, clock, tmp_path):
    original, secret, locator = blank
    path = tmp_path / original.name
    shutil.copy(original, path)
    with StudyFile(path, clock) as study, TestClient(create_app(study, locator)) as client:
        yield Site(client, path, secret)


def exported(site, *options):
    rows, pins = site.path.with_name("rows.jsonl"), site.path.with_name("pins.json")
    done("study", "export", site.path, "-o", rows, "--pins", pins, *options)
    return lines_of(rows), lines_of(pins)


def test_a_newcomer_follows_three_examples_and_qualifies_after_three_good_texts_in_a_row(site):
    person = site.invite()
    practised = [person.pin(off_m=400) for _ in range(3)]
    assert [(task["kind"], task["text"]) for task in practised] == [
        ("practise", text) for text, *_ in EXAMPLES
    ]

    for is_good, in_a_row in [(True, 1), (True, 2), (False, 0), (True, 1), (True, 2), (True, 3)]:
        assert person.visit()["you"]["stage"] == "training"
        person.write()
        waiting = person.visit()
        assert (waiting["task"], waiting["awaits_feedback"]) == (None, True)
        assert "training" in site.description()["reasons"]
        site.judge(is_good, feedback=f"That makes {in_a_row}.")
        visit = person.visit()
        assert visit["verdicts"][0] == {
            "text": TEXT,
            "is_good": is_good,
            "feedback": f"That makes {in_a_row}.",
        }
        assert (visit["you"]["good_in_a_row"], visit["is_newly_qualified"]) == (in_a_row, in_a_row == 3)

    assert visit["you"]["stage"] == "qualified"
    person.write()
    assert site.latest()["state"] == "following"
    assert not person.visit()["is_newly_qualified"]


def test_a_persons_example_is_given_before_a_generated_one(site):
    query(site.path, "UPDATE descriptions SET origin = 'generated' WHERE id < 3")
    assert site.invite().task()["text"] == EXAMPLES[2][0]


def test_someone_invited_only_to_follow_is_never_asked_to_write(site):
    pseudonym, link = done("study", "invite", site.path, "--follow-only").out.split()
    person = Person(site, pseudonym, token_in(link))
    for _ in EXAMPLES:
        person.pin()
    visit = person.visit()
    assert (visit["you"]["pseudonym"], visit["you"]["stage"], visit["task"]) == (pseudonym, "follower", None)


def test_a_newcomer_waits_until_the_organiser_has_written_enough_examples(site):
    site.judge(False, site.description(state="example"), feedback="")
    person = site.invite()
    assert "cannot be done" in refused(person.post("skip", person.task()))
    person.pin()
    person.pin()
    assert person.task() is None

    Person(site, "organiser", site.secret).write("Meet me at the one that the organiser wrote.")
    assert person.task()["text"] == "Meet me at the one that the organiser wrote."
    assert exported(site, "--unvalidated") == ([], [])


def test_only_a_qualified_writers_validated_text_joins_the_bank(site):
    writer, trainee = site.qualified(), site.trainee()
    trainee.write("Meet me where a trainee said to meet.")
    site.judge(True)
    writer.pin()
    writer.write("Meet me where a qualified writer said.")
    assert site.progress["examples"] == 3
    for follower in (site.follower(), site.follower()):
        while follower.task():
            follower.pin()

    assert site.progress["examples"] == 4
    assert site.invite().task()["text"] == "Meet me where a qualified writer said."


def test_a_pin_within_100_m_validates_and_every_other_text_gets_a_second_follower(site):
    writer = site.qualified()
    tasks = [writer.write(f"{TEXT} Number {number}.") for number in range(4)]
    first, second, third = site.follower(), site.follower(), site.follower()
    for off_m in (101, 99, 150, 101):
        first.pin(off_m)
    again = [second.pin(off_m)["text"] for off_m in (0, 500)]

    assert again == [f"{TEXT} Number 0.", f"{TEXT} Number 2."]
    assert [first.task(), second.task(), third.task()] == [None] * 3
    rows, pins = exported(site)
    assert [row | {"key": 0} for row in rows] == [
        {
            "content": f"{TEXT} Number {number}.",
            "rvs_goal_point": [task["goal"]["lat"], task["goal"]["lon"]],
            "key": 0,
            "region": "Studyton",
            "rvs_start_point": [task["start"]["lat"], task["start"]["lon"]],
        }
        for number, task in enumerate(tasks[:2])
    ]
    goals = {row["key"]: row["rvs_goal_point"] for row in rows}
    assert [round(distance_m(pin.pop("pin"), goals[pin.pop("key")])) for pin in pins] == [101, 0, 99]
    assert pins == [{}] * 3
    assert [len(part) for part in exported(site, "--unvalidated")] == [4, 6]
    assert site.progress["agreement"] == {
        "pins": 6,
        "accuracy_100m": 33.3,
        "median_m": pytest.approx(101, abs=0.1),
        "pairs": 2,
        "both_within_100m": 0,
        "within_100m_of_each_other": 0,
    }


def test_nobody_follows_their_own_text_or_one_whose_goal_they_have_seen(site):
    writer, skipper = site.qualified(), site.trainee()
    query(site.path, "UPDATE scenarios SET walk_m = NULL WHERE id != 10")
    seen = skipper.task()
    ok(skipper.post("skip", seen))

    assert writer.write()["goal"] == seen["goal"]
    assert [writer.task(), skipper.task()] == [None, None]
    assert site.follower().task()["text"] == TEXT


def test_what_a_follower_is_sent_does_not_depend_on_the_goal_or_on_the_pin(site):
    writer = site.qualified()
    writer.write()
    writer.write()
    followers = [site.follower() for _ in range(3)]
    visits = [follower.visit() for follower in followers]
    tasks = [visit["task"] for visit in visits]
    assert len({goal_of(site.path, task["key"]) for task in tasks}) == 2
    assert all(task.keys() == {"key", "kind", "text", "start"} for task in tasks)
    assert all(task["start"].keys() == {"lat", "lon"} for task in tasks)

    def impersonal(visit):
        return visit | {"task": None, "you": visit["you"] | {"pseudonym": None}}

    assert impersonal(visits[0]) == impersonal(visits[2])
    maps = [follower.tiles(task) for follower, task in zip(followers, tasks, strict=True)]
    assert maps[0] == maps[2]
    assert {"Quillon Library", "Kofoo"} <= {feature["properties"].get("name") for feature in maps[0]}

    hit, miss = followers[0].pinning(tasks[0], 0), followers[1].pinning(tasks[1], 2100)
    assert (ok(hit), hit.headers) == (ok(miss), miss.headers)
    assert impersonal(followers[0].visit()) == impersonal(followers[1].visit())


def test_a_writer_is_sent_no_name_from_within_200_m_of_the_goal(site, town):
    names = {
        "l": "Quillon",
        "b": "Zentro",
        "p": "Halvard",
        "r": "Kofoo",
        "w": "Orlop",
        "x": "Vexillum",
        "e": "Fryzo",
    }
    # A name is withheld if either branch of a chain is near, or any part of a park.
    spots = {name: [town.at(letter)] for letter, name in names.items()} | {
        "Brewmont": [town.at("c"), town.at("d")],
        "Tarragon": [town.point(row, column) for row in (0.6, 1, 2, 2.4) for column in (22.6, 26, 29.4)],
    }
    writer, withheld, shown = site.trainee(), set(), set()
    for _ in range(12):
        visit = writer.visit()
        task, tiles = visit["task"], writer.tiles(visit["task"])
        sent = json.dumps([visit, tiles])
        for name, points in spots.items():
            away_m = min(distance_m(point, goal_of(site.path, task["key"])) for point in points)
            if abs(away_m - 200) > 5:
                assert (name in sent) == (away_m > 200), name
                (shown if name in sent else withheld).add(name)
        assert "osm_id" not in sent
        assert "Oak Street" in sent
        assert {"cuisine": "korean"} in [feature["properties"].get("tags") for feature in tiles]
        ok(writer.post("skip", task))
    assert withheld == shown == spots.keys()


def test_a_writer_has_no_other_map(site):
    person = site.invite()
    practised = [person.pin() for _ in range(3)]
    (tile, *_) = ok(
        site.client.get(f"/web/maps/{person.task()['key']}/view?west=10&south=47&east=12&north=49")
    )
    for name in (practised[-1]["key"], "town", person.token):
        assert "closed" in refused(site.client.get(f"/web/maps/{name}/{tile}"), 404)
    assert "no such tile" in refused(site.client.get(f"/web/maps/{person.task()['key']}/full/{10**30}"), 404)
    for path in ("/web/maps", "/api?q=cafe", "/reverse?lat=48&lon=11", "/status", "/openapi.json"):
        assert site.client.get(path).status_code == 404


def test_a_text_that_breaks_a_rule_is_refused_and_can_be_mended(site):
    writer = site.trainee()
    task = writer.task()
    for text, cause in [
        ("The cafe on Elm Street, north of Oak Street.", "names “Elm Street”, “Oak Street”"),
        ("meet me at the corner of elm and clark", "at most one street"),
        ("I am at 7 Oak Street, not far from Baker Ave.", "at most one street"),
        ("The bench is at 47.9985, 11.0052 exactly.", "without coordinates"),
        (" \n", "too short"),
        ("the bench " * 101, "the limit is 1,000"),
    ]:
        assert cause in refused(writer.post("write", task, text=text))
    assert writer.post("write", task, text="x" * 70_000).status_code == 413

    ok(
        writer.post(
            "write", task, text="At 7 Oak Street.\n\tGo along Oak St \ud83d\x00 past the Baker's house ☕"
        )
    )
    assert site.latest()["text"] == "At 7 Oak Street. Go along Oak St past the Baker's house ☕"


def test_a_malformed_answer_is_refused_in_one_line(site):
    person = site.invite()
    task = person.task()
    assert "lat" in refused(person.post("pin", task, lat=float("nan"), lon=11))
    assert "lon" in refused(person.post("pin", task, lat=48))
    assert "off the map" in refused(person.post("pin", task, lat=11, lon=48))
    assert "task" in refused(person.post("pin", {"key": "\ud83d"}, lat=48, lon=11))
    assert "cannot be done" in refused(person.post("write", task, text=TEXT))
    assert "say what is wrong" in refused(person.post("flag", task, flag="other"))
    assert "not yours" in refused(site.invite().pinning(task), 403)
    assert "no such" in refused(site.verdict(True, {"id": 999, "revision": 0}), 404)
    assert "nobody" in refused(site.post("description", writer="P-"))
    assert person.task() == task


def test_followers_who_are_under_30_m_off_on_average_send_a_sample_to_review(site):
    writer, followers = site.qualified(), [site.follower(), site.follower()]
    for _ in range(10):
        writer.write()
    reasons = []
    for off_m in [90, 20, 20, 20, 20, 0, 0, 0, 0, 0, 0]:
        next(follower for follower in followers if follower.task()).pin(off_m)
        pending = site.description()
        reasons.append(pending and pending["reasons"])
        if pending:
            site.judge(True)
    # The mean is 34 m at the fifth pin, and 28 m at the sixth.
    assert reasons == [*[None] * 5, ["too_easy"], *[None] * 4, ["too_easy"]]


def test_a_pin_over_2_km_off_holds_the_text_out_of_the_export_until_it_is_reviewed(site):
    writer = site.qualified()
    writer.write()
    writer.write()
    site.follower().pin(0)
    follower = site.follower()
    follower.pin(2010)
    follower.pin(1990)

    assert [site.description()["reasons"], site.progress["descriptions"]["review"]] == [["far_off"], 1]
    assert exported(site) == ([], [])
    site.judge(True)
    assert len(exported(site)[0]) == 1


def test_the_first_text_after_a_month_away_is_reviewed_even_if_following_came_first(site, clock):
    writer = site.qualified()
    clock.now += 29 * DAY_S
    writer.write()
    assert site.description() is None

    site.trainee().write()
    site.judge(True)
    clock.now += 31 * DAY_S
    assert writer.pin()["kind"] == "follow"
    writer.write()
    writer.write()
    assert [site.description()["reasons"], site.progress["descriptions"]["review"]] == [["away"], 1]


def test_after_a_failed_review_the_next_three_texts_are_reviewed(site):
    writer = site.qualified()
    writer.write()
    left = site.progress["scenarios_left"]
    assert "tell the writer" in refused(site.verdict(False, site.latest(), feedback=" "))
    site.judge(False, site.latest())
    assert site.progress["scenarios_left"] == left + 1

    reasons = []
    for _ in range(4):
        writer.write()
        reasons.append(site.latest()["reasons"])
    assert reasons == [["after_failure"]] * 3 + [[]]


def test_a_flag_holds_a_text_and_a_good_verdict_gives_it_to_another_follower(site):
    site.trainee().write()
    site.judge(True)
    before = site.latest()
    flagger, other = site.follower(), site.follower()
    task = flagger.task()
    for _ in range(2):
        ok(flagger.post("flag", task, flag="steps", comment="Left, then right."))

    (follow,) = site.description()["follows"]
    assert (follow["follower"], follow["flag"], follow["comment"]) == (
        flagger.pseudonym,
        "steps",
        "Left, then right.",
    )
    assert other.task() is None
    assert "look again" in refused(site.verdict(True, before), 409)
    site.judge(True)
    assert (flagger.task(), other.task()["text"]) == (None, TEXT)


def test_a_double_submission_counts_once(site):
    writer, follower = site.trainee(), site.follower()

    def at_once(act):
        with ThreadPoolExecutor(3) as pool:
            assert [ok(response) for response in pool.map(lambda _: act(), range(3))] == [{"saved": True}] * 3

    task = writer.task()
    at_once(lambda: writer.post("write", task, text=TEXT))
    assert "first answer stands" in refused(writer.post("write", task, text=f"{TEXT} Really."), 409)
    description = site.description()
    at_once(lambda: site.verdict(True, description))
    task = follower.task()
    at_once(lambda: follower.pinning(task, 150))
    assert "first answer stands" in refused(follower.pinning(task, 0), 409)

    assert site.latest()["revision"] == description["revision"] + 1
    assert [writer.visit()["you"][count] for count in ("written", "good_in_a_row")] == [1, 1]
    assert [round(follow["error_m"]) for follow in site.latest()["follows"]] == [150]


def test_people_who_ask_at_once_of_two_servers_get_no_more_follows_than_are_wanted(site, blank, clock):
    writer = site.qualified()
    writer.write(f"{TEXT} Twice.")
    writer.write(f"{TEXT} Once.")
    followers = [site.follower() for _ in range(6)]
    with StudyFile(site.path, clock) as study, TestClient(create_app(study, blank[2])) as client:
        for follower in followers[::2]:
            follower.site = Site(client, site.path, site.secret)
        with ThreadPoolExecutor(6) as pool:
            tasks = list(pool.map(Person.task, followers))
    assert sorted(task["text"].split()[-1] for task in tasks if task) == ["Once.", "Twice.", "Twice."]


def test_an_abandoned_task_comes_back_but_may_be_answered_until_it_does(site, clock):
    slow = site.trainee()
    task = slow.task()
    clock.now += 5 * HOUR_S
    ok(slow.post("write", task, text=TEXT))
    site.judge(True)

    gone, next_one = site.follower(), site.follower()
    task = gone.task()
    clock.now += HOUR_S - 1
    assert next_one.task() is None
    clock.now += 2
    assert next_one.task()["text"] == TEXT
    assert "gone to someone else" in refused(gone.pinning(task), 409)
    next_one.pin()
    assert site.latest()["state"] == "validated"


def test_a_link_opens_only_its_own_pages_until_it_is_replaced_or_revoked(site):
    person = site.invite()
    for act in ("progress", "description", "verdict"):
        for secret in ("", person.token):
            response = site.post(act, secret=secret, description=1, revision=0, is_good=True)
            assert "secret" in refused(response, 403)
    assert "link" in refused(Person(site, "", person.token[:-1] + "\ud83d").post("next"), 403)
    stored = site.path.read_bytes()
    assert person.token.encode() not in stored
    assert site.secret.encode() not in stored

    task = person.task()
    again = Person(site, "", token_in(done("study", "relink", site.path, person.pseudonym.lower()).out))
    refused(person.post("next"), 403)
    assert again.task() == task
    done("study", "revoke", site.path, person.pseudonym)
    refused(again.post("next"), 403)

    secret = token_in(done("study", "secret", site.path).out)
    refused(site.post("progress"), 403)
    assert ok(site.post("progress", secret=secret))["participants"][0]["is_revoked"]


def test_discarding_someones_work_drops_their_texts_and_frees_what_they_followed(site):
    writer, careless = site.trainee(), site.trainee()
    writer.write()
    careless.write("Meet me wherever you like, really.")
    site.judge(True)
    careless.pin(900)
    assert site.description(writer=writer.pseudonym)["state"] == "missed"

    done("study", "revoke", site.path, careless.pseudonym, "--discard")
    site.follower().pin()
    rows, pins = exported(site, "--unvalidated")
    assert ([row["content"] for row in rows], len(pins)) == ([TEXT], 1)
    assert site.description() is None


def test_pages_carry_the_servers_protective_headers(site):
    for response in (site.client.get("/"), site.client.get("/review"), site.invite().post("next")):
        assert response.status_code == 200
        assert response.headers["referrer-policy"] == "no-referrer"
        assert "default-src 'self'" in response.headers["content-security-policy"]
    assert response.headers["cache-control"] == "no-store"
