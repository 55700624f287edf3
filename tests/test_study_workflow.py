"""A study's rules for qualifying, following and review, through its HTTP interface."""

import pytest
from servers import refused
from studies import EXAMPLES, TEXT, Person, blank, clock, done, exported, ok, query, site, token_in, town

from rendezvous.geo import distance_m

# Fixtures, which pytest finds by name.
__all__ = ["blank", "clock", "site", "town"]

DAY_S = 86_400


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
