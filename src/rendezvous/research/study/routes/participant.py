"""A participant's routes. An answer is acknowledged only after its transaction has ended."""

from __future__ import annotations

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from rendezvous.errors import InputError
from rendezvous.geo import Point
from rendezvous.locator import Locator
from rendezvous.research.study import people, rules, workflow
from rendezvous.research.study.progress import standing
from rendezvous.research.study.records import Flag, Follow, Task, TaskKind
from rendezvous.research.study.storage.ledger import Ledger
from rendezvous.research.study.storage.studyfile import StudyFile
from rendezvous.research.study.texts import LONGEST_TEXT, checked_description, tidied
from rendezvous.server.coverage import Coverage

SHOWN_VERDICTS = 5
# The same whatever was sent, so that it never tells how near a pin was.
SAVED = {"saved": True}
LIMITS = {"practices": rules.PRACTICES, "good_in_a_row": rules.GOOD_IN_A_ROW, "characters": LONGEST_TEXT}

TaskKey = Annotated[str, Field(pattern="^[0-9a-f]{1,64}$")]


class Visit(BaseModel):
    token: str


class Arrival(Visit):
    drafts: list[TaskKey] = []
    """The tasks of which the browser keeps a draft. It is told what was sent for each."""


class Act(Visit):
    task: TaskKey


class Writing(Act):
    text: str


class Pinning(Act):
    lat: Annotated[float, Field(ge=-90, le=90)]
    lon: Annotated[float, Field(ge=-180, le=180)]


class Flagging(Act):
    flag: Flag
    comment: str = ""


def routes(study: StudyFile, locator: Locator, coverage: Coverage) -> APIRouter:
    router = APIRouter(prefix="/study")

    def follow(act: Act, answer: Follow) -> dict[str, bool]:
        with study.writing() as ledger:
            workflow.follow(ledger, people.holder_of(ledger, act.token), act.task, answer)
        return SAVED

    @router.post("/next")
    def next_task(visit: Arrival) -> dict[str, Any]:
        with study.writing() as ledger:
            participant = people.holder_of(ledger, visit.token)
            task = workflow.next_task(ledger, participant)
            judged = ledger.reviews.latest_for(participant.id, SHOWN_VERDICTS)
            training, you = workflow.training_verdicts(ledger, participant), standing(ledger, participant)
            reply = {
                "study": ledger.settings.name,
                "limits": LIMITS,
                "you": you,
                "awaits_feedback": None in training,
                "is_newly_qualified": participant.is_qualified and you["written"] == len(training),
                "verdicts": [
                    {"text": ledger.descriptions[number].text} | vars(workflow.verdict_on(ledger, number))
                    for number in judged
                ],
                "sent": {key: workflow.words_sent(ledger, participant, key) for key in visit.drafts},
                "task": task and _shown(ledger, task),
            }
        return reply | {"map": coverage.summary}

    @router.post("/write")
    def write(act: Writing) -> dict[str, bool]:
        with study.reading() as ledger:
            task = workflow.task_of(ledger, people.holder_of(ledger, act.token), act.task, TaskKind.WRITE)
            scenario = ledger.scenarios[task.scenario]
        # Reading a text takes a while, and nobody else should wait for it.
        text = checked_description(act.text, scenario.start, locator, scenario.names_shown)
        with study.writing() as ledger:
            workflow.write(ledger, people.holder_of(ledger, act.token), act.task, text)
        return SAVED

    @router.post("/pin")
    def pin(act: Pinning) -> dict[str, bool]:
        point = Point(round(act.lat, 7), round(act.lon, 7))
        if not locator.map.covers(point):
            raise InputError("the pin is off the map")
        return follow(act, Follow(point))

    @router.post("/flag")
    def flag(act: Flagging) -> dict[str, bool]:
        comment = tidied(act.comment, "comment")
        if act.flag is Flag.OTHER and not comment:
            raise InputError("say what is wrong with the description")
        return follow(act, Follow(flag=act.flag, comment=comment))

    @router.post("/skip")
    def skip(act: Act) -> dict[str, bool]:
        with study.writing() as ledger:
            workflow.skip(ledger, people.holder_of(ledger, act.token), act.task)
        return SAVED

    return router


def _shown(ledger: Ledger, task: Task) -> dict[str, Any]:
    """All that a browser learns of a task. For a follower, that is the text and the start."""
    scenario = ledger.scenarios[task.scenario]
    named = {"key": task.key, "kind": task.kind}
    if task.kind is TaskKind.WRITE:
        return named | (scenario.shown or {})
    return named | {"text": workflow.description_of(ledger, task).text, "start": scenario.start._asdict()}
