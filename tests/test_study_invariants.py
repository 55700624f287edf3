"""Whatever people do, in whatever order, a study keeps its promises."""

import sqlite3
from contextlib import closing, suppress
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from rendezvous.geo import Bounds, Plane, Point
from rendezvous.research.study import people, workflow
from rendezvous.research.study.errors import TooLateError
from rendezvous.research.study.export import export
from rendezvous.research.study.records import Flag, Follow, Origin, Scenario, StudyRole, TaskKind, Verdict
from rendezvous.research.study.storage.ledger import Ledger
from rendezvous.research.study.storage.studyfile import SCHEMA

START, GOAL = Point(48, 11), Point(48, 11.01)
PINS = "follows f JOIN tasks t ON t.id = f.task WHERE kind = 'follow' AND t.state = 'done' AND flag IS NULL"
# Each finds what must never be.
FAULTS = {
    "more followers than wanted": f"""descriptions d WHERE pins_wanted <
        (SELECT count(*) FROM {PINS} AND description = d.id)
        + (SELECT count(*) FROM tasks WHERE description = d.id AND kind = 'follow' AND state = 'open')""",
    "a follower of their own text": """tasks t JOIN descriptions d ON d.id = t.description
        WHERE kind != 'write' AND participant = writer""",
    "two writers at once": """tasks WHERE kind = 'write' AND state = 'open'
        GROUP BY scenario HAVING count(*) > 1""",
    "writing before three examples": """tasks w WHERE kind = 'write' AND 3 != (SELECT count(*) FROM tasks
        WHERE participant = w.participant AND kind = 'practise' AND state = 'done' AND id < w.id)""",
    "qualified too soon": """participants p WHERE qualified_at IS NOT NULL AND 3 > (
        SELECT count(DISTINCT d.id) FROM descriptions d JOIN verdicts ON description = d.id
        WHERE writer = p.id AND is_good)""",
    "a trainee's text unreviewed": """descriptions WHERE origin = 'trainee' AND state != 'review'
        AND id NOT IN (SELECT description FROM verdicts)""",
    "two descriptions of a scenario in use": """descriptions WHERE state IN ('following', 'validated')
        GROUP BY scenario HAVING count(*) > 1""",
    "a spare for nothing": """descriptions WHERE state = 'spare' AND scenario NOT IN (
        SELECT scenario FROM descriptions WHERE state IN ('review', 'following', 'validated'))""",
    "a flag that nobody will see": """follows WHERE flag IS NOT NULL AND id NOT IN (
        SELECT follow FROM referrals WHERE reason = 'flagged')""",
    "not half wanted twice": "descriptions HAVING sum(pins_wanted = 1) - sum(pins_wanted = 2) NOT IN (0, 1)",
}
# The first of each scenario that was found and stands, unless it awaits a review.
EXPORTED = f"""SELECT min(id) AS first FROM descriptions d
    WHERE id IN (SELECT description FROM {PINS} AND error_m <= 100)
    AND coalesce((SELECT is_good FROM verdicts WHERE description = d.id ORDER BY id DESC), 1)
    GROUP BY scenario HAVING first NOT IN (SELECT description FROM referrals WHERE verdict IS NULL
        AND coalesce(follow, 0) NOT IN (SELECT f.id FROM follows f JOIN tasks t ON t.id = task
        WHERE state = 'void')) ORDER BY 1"""


def stocked(db):
    ledger = Ledger(db, 0)
    ledger.settings.begin("Town", Bounds(10, 47, 12, 49))
    people.invite(ledger, StudyRole.ORGANISER)
    for number in range(3):
        workflow.add_example(ledger, Scenario(START, GOAL), f"Example {number}", Origin.ORGANISER)
    for _ in range(25):
        ledger.scenarios.add(Scenario(START, GOAL, 800))
    return [people.invite(ledger, role)[0].id for role in (StudyRole.WRITER,) * 3 + (StudyRole.FOLLOWER,) * 2]


def answer(ledger, person, task, random):
    """An act on a task, ready to be done any number of times."""
    if task.kind is not TaskKind.PRACTISE and random.random() < 0.1:
        return lambda: workflow.skip(ledger, person, task.key)
    if task.kind is TaskKind.WRITE:
        return lambda: workflow.write(ledger, person, task.key, "Meet me here")
    follow = Follow(Plane(GOAL).point(random.choice([0, 0, 60, 300, 2500])))
    if task.kind is TaskKind.FOLLOW and random.random() < 0.15:
        follow = Follow(flag=Flag.UNCLEAR)
    return lambda: workflow.follow(ledger, person, task.key, follow)


def verdict(ledger, random):
    descriptions = ledger.descriptions.all()[3:]
    pending = [each for each in descriptions if each.state == "review"]
    if not (choices := descriptions if random.random() < 0.2 else pending):
        return lambda: None
    number, decision = random.choice(choices).id, Verdict(random.random() < 0.85, "Noted")
    revision = ledger.reviews.revision(number)
    return lambda: workflow.judge(ledger, ledger.descriptions[number], decision, revision=revision)


@settings(max_examples=12)
@given(st.integers(0, 2**32), st.sampled_from([0, 0.05, 0.3]))
def test_a_study_keeps_its_promises(seed, idleness):
    random, now, pages = Random(seed), 0, {}
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(SCHEMA)
        ids = stocked(db)
        for _ in range(250):
            now += random.choice([4000, 3e6]) if random.random() < idleness else 10
            ledger = Ledger(db, now)
            person = ledger.participants[random.choice(ids)]
            if not person.has_link:
                continue
            if random.random() < 0.003:
                people.revoke(ledger, person, discard=True)
            elif (is_review := random.random() < 0.25) or pages.get(person.id):
                act = (
                    verdict(ledger, random)
                    if is_review
                    else answer(ledger, person, pages.pop(person.id), random)
                )
                with suppress(TooLateError):
                    act()
                    changes = db.total_changes
                    act()
                    assert db.total_changes == changes
            else:
                pages[person.id] = workflow.next_task(ledger, person)

            found = {
                name: db.execute(f"SELECT count(*) FROM {sql}").fetchone() for name, sql in FAULTS.items()
            }
            assert [name for name, row in found.items() if row and row[0]] == []
        assert [row["key"] for row in export(ledger).rows] == [key for (key,) in db.execute(EXPORTED)]
