"""Answers to a study's tasks that are bad, repeated, simultaneous or late."""

from concurrent.futures import ThreadPoolExecutor

from fastapi.testclient import TestClient
from servers import refused
from studies import TEXT, Person, Site, blank, clock, done, ok, site, town

from rendezvous.research.study.routes.app import create_app
from rendezvous.research.study.storage.studyfile import StudyFile

# Fixtures, which pytest finds by name.
__all__ = ["blank", "clock", "site", "town"]


HOUR_S = 3600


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


def test_a_skip_after_a_lost_reply_says_that_the_answer_stands(site):
    writer, other = site.trainee(), site.trainee()
    task, skipped = writer.write(), other.task()
    assert "first answer stands" in refused(writer.post("skip", task), 409)
    for _ in range(2):
        ok(other.post("skip", skipped))
    drafts = [task["key"], skipped["key"]]
    assert list(ok(writer.post("next", drafts=drafts))["sent"].values()) == [TEXT, ""]
    assert list(ok(other.post("next", drafts=drafts))["sent"].values()) == ["", ""]


def test_the_reviewers_map_outlasts_the_server_but_not_the_secret(site, blank, clock):
    view = f"/web/maps/{ok(site.post('description'))['map']['name']}/view?west=10&south=47&east=12&north=49"
    with StudyFile(site.path, clock) as study, TestClient(create_app(study, blank[2])) as restarted:
        assert ok(restarted.get(view))
        done("study", "secret", site.path)
        refused(restarted.get(view), 404)
