"""What a discard, its undoing, and a second verdict do to a study."""

import pytest
from servers import refused
from studies import TEXT, blank, clock, done, exported, ok, site, town

# Fixtures, which pytest finds by name.
__all__ = ["blank", "clock", "site", "town"]


def numbered(site, description):
    return site.description(description=description["id"])


@pytest.mark.parametrize("fate", ["discarded", "missed", "skipped"])
def test_a_scenario_that_comes_back_goes_to_the_next_writer(site, fate):
    writer = site.trainee()
    task = writer.task()
    if fate == "skipped":
        ok(writer.post("skip", task))
    else:
        writer.write()
        site.judge(fate == "missed")
    if fate == "missed":
        site.follower().pin(300)
    assert site.trainee().task()["goal"] == task["goal"]


def test_a_scenario_that_three_writers_have_had_waits_for_the_others(site):
    goals = []
    for _ in range(4):
        writer = site.trainee()
        goals.append(writer.task()["goal"])
        ok(writer.post("skip", writer.task()))
    assert goals[0] == goals[1] == goals[2] != goals[3]


@pytest.mark.parametrize("is_second_found", [False, True])
def test_undoing_a_discard_leaves_one_description_in_use_and_the_other_spare(site, is_second_found):
    site.trainee().write(f"{TEXT} First.")
    site.judge(False)
    first = site.latest()
    site.trainee().write(f"{TEXT} Second.")
    site.judge(True)
    second = site.latest()
    if is_second_found:
        site.follower().pin()
    site.judge(True, first)

    used, spare = (second, first) if is_second_found else (first, second)
    assert numbered(site, spare)["state"] == "spare"
    assert site.follower().pin()["text"] == used["text"]
    assert site.follower().task() is None
    assert [row["content"] for row in exported(site)[0]] == [used["text"]]
    site.judge(False, numbered(site, used))
    assert site.follower().task()["text"] == spare["text"]


def test_someone_who_is_writing_when_a_discard_is_undone_can_still_send(site):
    site.trainee().write()
    site.judge(False)
    late = site.trainee()
    task = late.task()
    site.judge(True, site.latest())
    ok(late.post("write", task, text=f"{TEXT} Late."))
    site.judge(True)
    assert (site.latest()["state"], late.visit()["you"]["good_in_a_row"]) == ("spare", 1)


def test_undoing_a_discard_lifts_its_penalty_but_not_that_of_another(site):
    writer = site.qualified()

    def written():
        writer.write()
        return site.latest()

    *_, fair, unfair = [written() for _ in range(5)]
    site.judge(False, unfair)
    held = written()
    assert held["reasons"] == ["after_failure"]
    site.judge(True, numbered(site, unfair))
    assert (numbered(site, held)["state"], written()["reasons"]) == ("following", [])

    site.judge(False, fair)
    held = written()
    site.judge(False, numbered(site, unfair))
    site.judge(True, numbered(site, unfair))
    later = [numbered(site, held), written(), written(), written()]
    assert [each["reasons"] for each in later] == [["after_failure"]] * 3 + [[]]


def test_a_second_verdict_erases_no_feedback(site):
    writer = site.trainee()
    writer.write()
    seen = []
    for is_good, feedback in [
        (True, "Clear."),
        (True, ""),
        (True, "Brief."),
        (False, "Wrong."),
        (False, ""),
        (True, ""),
    ]:
        site.judge(is_good, site.latest(), feedback)
        seen.append(writer.visit()["verdicts"][0]["feedback"])
    assert seen == ["Clear.", "Clear.", "Clear. Brief.", "Wrong.", "Wrong.", "Clear. Brief."]
    assert [each["feedback"] for each in site.latest()["verdicts"]] == ["Clear.", "Brief.", "Wrong.", ""]


def test_a_flag_on_a_description_that_was_just_discarded_reaches_the_reviewer(site):
    site.trainee().write()
    site.judge(True)
    follower = site.follower()
    task = follower.task()
    site.judge(False, site.latest())
    unflagged = site.latest()
    ok(follower.post("flag", task, flag="other", comment="It is rude."))

    flagged = site.description()
    assert (flagged["state"], flagged["reasons"]) == ("discarded", ["flagged"])
    assert (flagged["follows"][0]["comment"], site.progress["descriptions"]["review"]) == ("It is rude.", 1)
    assert "look again" in refused(site.verdict(True, unflagged), 409)
    site.judge(False, feedback="")
    assert site.description() is None


def test_discarding_someones_work_lifts_their_flags_and_wild_pins_but_nobody_elses(site):
    writer = site.qualified()
    for number in range(3):
        writer.write(f"{TEXT} Number {number}.")
    vandal, honest = site.follower(), site.follower()
    tasks = vandal.task(), honest.task()
    for person, task in zip((vandal, honest), tasks, strict=True):
        ok(person.post("flag", task, flag="unclear"))
    ok(vandal.post("flag", vandal.task(), flag="unclear"))
    vandal.pin(2010)
    assert site.progress["descriptions"]["review"] == 3

    done("study", "revoke", site.path, vandal.pseudonym, "--discard")
    assert [site.progress["descriptions"][state] for state in ("review", "following")] == [1, 2]
    assert [follow["follower"] for follow in site.description()["follows"]] == [honest.pseudonym]
