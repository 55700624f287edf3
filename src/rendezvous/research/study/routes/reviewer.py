"""The reviewer's routes, each of which needs the study's secret."""

from __future__ import annotations

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field

from rendezvous.research.study import people, workflow
from rendezvous.research.study.progress import progress, standing
from rendezvous.research.study.records import State, Submission, Verdict
from rendezvous.research.study.storage.ledger import Ledger
from rendezvous.research.study.storage.studyfile import StudyFile
from rendezvous.research.study.texts import LONGEST_TEXT, tidied
from rendezvous.server.coverage import Coverage

Count = Annotated[int, Field(ge=0, lt=2**31)]


class ReviewerVisit(BaseModel):
    secret: str


class Browsing(ReviewerVisit):
    state: State | None = None
    writer: str | None = None
    position: Count = 0
    description: Count | None = None
    """It overrules `position`. If it is not among those chosen, it is shown among all."""


class Judging(ReviewerVisit):
    description: Count
    revision: Count
    is_good: bool
    feedback: str = ""


def routes(study: StudyFile, coverage: Coverage) -> APIRouter:
    router = APIRouter(prefix="/study/review")

    @router.post("/progress")
    def show_progress(visit: ReviewerVisit) -> dict[str, Any]:
        with study.reading() as ledger:
            people.check_secret(ledger, visit.secret)
            return progress(ledger)

    @router.post("/description")
    def show_description(visit: Browsing) -> dict[str, Any]:
        """One of the descriptions in a state and by a writer, or the last of them."""
        with study.reading() as ledger:
            people.check_secret(ledger, visit.secret)
            writer = people.called(ledger, visit.writer).id if visit.writer else None
            numbers, choice = ledger.descriptions.numbers(visit.state, writer), {"state", "writer"}
            if visit.description and visit.description not in numbers:
                numbers, choice = ledger.descriptions.numbers(None), set()
            position = max(min(visit.position, len(numbers) - 1), 0)
            if visit.description in numbers:
                position = numbers.index(visit.description)
            map_key = people.reviewers_map_key(ledger)
            reply = {
                "study": ledger.settings.name,
                "created_at": ledger.settings.created_at,
                "limits": {"characters": LONGEST_TEXT},
                "choice": visit.model_dump(include=choice),
                "count": len(numbers),
                "position": position,
                "description": _shown(ledger, ledger.descriptions[numbers[position]]) if numbers else None,
            }
        return reply | {"map": coverage.summary | {"name": map_key}}

    @router.post("/verdict")
    def judge(act: Judging) -> dict[str, bool]:
        with study.writing() as ledger:
            people.check_secret(ledger, act.secret)
            if act.description not in ledger.descriptions:
                raise HTTPException(404, "there is no such description")
            verdict = Verdict(act.is_good, tidied(act.feedback, "feedback"))
            workflow.judge(ledger, ledger.descriptions[act.description], verdict, revision=act.revision)
        return {"saved": True}

    return router


def _shown(ledger: Ledger, description: Submission) -> dict[str, Any]:
    scenario = ledger.scenarios[description.scenario]
    bare = {"start": scenario.start._asdict(), "goal": scenario.goal._asdict(), "landmarks": []}
    follows = [
        vars(answer)
        | {"follower": ledger.participants[follower].pseudonym, "pin": answer.pin and answer.pin._asdict()}
        for follower, answer in ledger.follows.of(description.id)
    ]
    return (scenario.shown or bare) | {
        "id": description.id,
        "revision": ledger.reviews.revision(description.id),
        "text": description.text,
        "state": description.state,
        "origin": description.origin,
        "writer": standing(ledger, ledger.participants[description.writer]),
        "reasons": ledger.reviews.pending(description.id),
        "verdicts": [vars(verdict) for verdict in ledger.reviews.verdicts(description.id)],
        "follows": follows,
    }
