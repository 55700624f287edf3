"""What each act of a participant or the reviewer does to a study. Each runs within one transaction.

An act that is repeated, as by a double click or after a lost reply, changes nothing the second time.
"""

from __future__ import annotations

import secrets
from dataclasses import replace

from rendezvous.errors import InputError
from rendezvous.geo import distance_m
from rendezvous.research.study import rules
from rendezvous.research.study.errors import NotAllowedError, TooLateError
from rendezvous.research.study.records import (
    Follow,
    Origin,
    Participant,
    Reason,
    Scenario,
    State,
    Submission,
    Task,
    TaskKind,
    TaskState,
    Verdict,
)
from rendezvous.research.study.storage.ledger import Ledger

_ENDED = {
    TaskState.DONE: "you have already answered this task, and your first answer stands",
    TaskState.VOID: "you have already answered this task",
    TaskState.SKIPPED: "you have skipped this task",
    TaskState.LAPSED: "this task was left for too long, and has gone to someone else",
}


def next_task(ledger: Ledger, participant: Participant) -> Task | None:
    """The task that someone has open, or else a new one, if there is any for them."""
    due_at = ledger.now + rules.HELD_S
    if task := ledger.tasks.open_for(participant.id):
        ledger.tasks.hold(task, due_at)
        return task
    practised = len(ledger.tasks.done_by(participant.id, TaskKind.PRACTISE))
    awaits_feedback = None in training_verdicts(ledger, participant)
    for kind in rules.kinds_for(participant, practised=practised, awaits_feedback=awaits_feedback):
        if offer := ledger.tasks.offer(participant.id, kind, eager=rules.EAGER_WRITERS):
            task = ledger.tasks.add(secrets.token_hex(16), participant.id, kind, offer, due_at)
            _take_over(ledger, task)
            return task
    return None


def _take_over(ledger: Ledger, task: Task) -> None:
    """End the overdue tasks for which the new one leaves no room. Until then, they may still be answered."""
    if task.kind is TaskKind.PRACTISE:
        return
    room = 1
    if task.kind is TaskKind.FOLLOW:
        description = description_of(ledger, task)
        room = description.pins_wanted - len(_errors_m(ledger, description.id))
    for overdue in [other for other in ledger.tasks.open_like(task) if other != task][room - 1 :]:
        ledger.tasks.end(overdue, TaskState.LAPSED)


def task_of(ledger: Ledger, participant: Participant, key: str, *kinds: TaskKind) -> Task:
    task = ledger.tasks.with_key(key)
    if task is None or task.participant != participant.id:
        raise NotAllowedError("that task is not yours")
    if task.kind not in kinds:
        raise InputError(f"that cannot be done in a task to {task.kind}")
    return task


def write(ledger: Ledger, writer: Participant, key: str, text: str) -> None:
    task = task_of(ledger, writer, key, TaskKind.WRITE)
    if task.state is TaskState.DONE and description_of(ledger, task).text == text:
        return
    _check_open(task)
    reasons = rules.reasons_on_writing(writer, [*ledger.tasks.active_at(writer.id), ledger.now])
    origin = rules.origin_of(writer)
    wanted = rules.pins_wanted(origin, collected=ledger.descriptions.collected)
    description = ledger.descriptions.add(task.scenario, writer.id, origin, text, wanted)
    ledger.tasks.end(task, TaskState.DONE, description)
    ledger.participants.set_reviews_owed(writer.id, max(writer.reviews_owed - 1, 0))
    for reason in reasons:
        ledger.reviews.refer(description, reason)
    settle(ledger, task.scenario)


def follow(ledger: Ledger, follower: Participant, key: str, answer: Follow) -> None:
    """Record a pin or a flag."""
    kinds = (TaskKind.FOLLOW, TaskKind.PRACTISE) if answer.pin else (TaskKind.FOLLOW,)
    task = task_of(ledger, follower, key, *kinds)
    if task.state is TaskState.DONE and replace(ledger.follows.answer_to(task), error_m=None) == answer:
        return
    _check_open(task)
    error_m = distance_m(answer.pin, ledger.scenarios[task.scenario].goal) if answer.pin else None
    number = ledger.follows.add(task, replace(answer, error_m=error_m))
    ledger.tasks.end(task, TaskState.DONE)
    description = description_of(ledger, task)
    if error_m is None:
        reasons = [Reason.FLAGGED]
    elif task.kind is TaskKind.PRACTISE or description.state is State.DISCARDED:
        reasons = []
    else:
        sampled = ledger.reviews.last_follow_referred(description.writer, Reason.TOO_EASY)
        unsampled = len(ledger.follows.errors_under(description.writer, after=sampled))
        errors_m = ledger.follows.errors_under(description.writer)
        reasons = rules.reasons_on_pinning(error_m, errors_m, unsampled=unsampled)
    for reason in reasons:
        ledger.reviews.refer(description.id, reason, number)
    settle(ledger, task.scenario)


def skip(ledger: Ledger, participant: Participant, key: str) -> None:
    """Hand a task back. Practice cannot be skipped, since the bank may hold no other example."""
    task = task_of(ledger, participant, key, TaskKind.WRITE, TaskKind.FOLLOW)
    if task.state not in (TaskState.SKIPPED, TaskState.LAPSED):
        _check_open(task)
        ledger.tasks.end(task, TaskState.SKIPPED)


def judge(ledger: Ledger, description: Submission, verdict: Verdict, *, revision: int) -> None:
    """Give the verdict on a description as it was at `revision`. It overrules any earlier verdict."""
    earlier = ledger.reviews.verdicts(description.id)
    agrees = bool(earlier) and earlier[-1].is_good == verdict.is_good
    if not (verdict.is_good or verdict.feedback or agrees or description.origin in rules.SEEDS):
        raise InputError("tell the writer what was wrong")
    is_awaited = description.state is State.REVIEW or ledger.reviews.pending(description.id)
    if agrees and verdict.feedback in ("", earlier[-1].feedback) and not is_awaited:
        return
    if revision != ledger.reviews.revision(description.id):
        raise TooLateError("this description has been flagged or judged since you opened it: look again")
    number = ledger.reviews.decide(description.id, verdict)
    settle(ledger, description.scenario)
    if description.origin in rules.SEEDS or agrees:
        return
    writer = ledger.participants[description.writer]
    if not verdict.is_good:
        ledger.participants.set_reviews_owed(writer.id, rules.REVIEWS_AFTER_FAILURE)
    elif earlier:
        _pardon(ledger, writer, number)
    if not writer.is_qualified and rules.streak(training_verdicts(ledger, writer)) >= rules.GOOD_IN_A_ROW:
        ledger.participants.qualify(writer.id)


def _pardon(ledger: Ledger, writer: Participant, verdict: int) -> None:
    """After a discard is undone, leave only the reviews that the writer's other discards call for."""
    written_at, failed_at = ledger.descriptions.written_at(writer.id), ledger.reviews.failed_at(writer.id)
    times = list(written_at.values())
    ledger.participants.set_reviews_owed(writer.id, rules.reviews_owed(times, failed_at))
    for number, time in written_at.items():
        if Reason.AFTER_FAILURE in ledger.reviews.pending(number) and not rules.reviews_owed(
            [each for each in times if each < time], [each for each in failed_at if each < time]
        ):
            ledger.reviews.withdraw(number, Reason.AFTER_FAILURE, verdict)
            settle(ledger, ledger.descriptions[number].scenario)


def add_example(ledger: Ledger, scenario: Scenario, text: str, origin: Origin) -> None:
    number = ledger.scenarios.add(scenario)
    ledger.descriptions.add(number, ledger.participants.organiser.id, origin, text, 0)
    settle(ledger, number)


def settle(ledger: Ledger, scenario: int) -> None:
    """Bring the states of a scenario's descriptions into line with their pins and reviews."""
    descriptions = ledger.descriptions.of(scenario)
    errors_m = {each.id: _errors_m(ledger, each.id) for each in descriptions}
    states = {
        each.id: rules.state_of(
            each.origin,
            verdict_on(ledger, each.id),
            errors_m[each.id],
            wanted=each.pins_wanted,
            is_referred=bool(ledger.reviews.pending(each.id)),
        )
        for each in descriptions
    }
    states = rules.with_spares(states, [number for number in states if rules.is_found(errors_m[number])])
    for each in descriptions:
        ledger.descriptions.set_state(each.id, states[each.id], each.pins_wanted - len(errors_m[each.id]))


def verdict_on(ledger: Ledger, description: int) -> Verdict | None:
    return rules.standing_verdict(ledger.reviews.verdicts(description))


def words_sent(ledger: Ledger, participant: Participant, key: str) -> str:
    """The description or the comment with which someone answered a task, if they did."""
    task = ledger.tasks.with_key(key)
    if task is None or task.participant != participant.id or task.state is not TaskState.DONE:
        return ""
    is_written = task.kind is TaskKind.WRITE
    return description_of(ledger, task).text if is_written else ledger.follows.answer_to(task).comment


def training_verdicts(ledger: Ledger, writer: Participant) -> list[Verdict | None]:
    """The verdict on each description that someone wrote in training, in order."""
    written = ledger.descriptions.by(writer.id)
    return [verdict_on(ledger, each.id) for each in written if each.origin is Origin.TRAINEE]


def description_of(ledger: Ledger, task: Task) -> Submission:
    assert task.description is not None
    return ledger.descriptions[task.description]


def _errors_m(ledger: Ledger, description: int) -> list[float]:
    return [answer.error_m for _, answer in ledger.follows.of(description) if answer.error_m is not None]


def _check_open(task: Task) -> None:
    if task.state is not TaskState.OPEN:
        raise TooLateError(_ENDED[task.state])
