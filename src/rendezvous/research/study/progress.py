"""How far a study has come, how well its followers agree, and how each participant is doing."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from statistics import fmean, median
from typing import Any

from rendezvous.geo import distance_m
from rendezvous.research.study import rules, workflow
from rendezvous.research.study.records import Participant, State, StudyRole, Submission, TaskKind
from rendezvous.research.study.storage.descriptions import Pin
from rendezvous.research.study.storage.ledger import Ledger


def standing(ledger: Ledger, participant: Participant) -> dict[str, Any]:
    """Where someone is in their training. Nothing in it depends on how near their pins were."""
    practised = len(ledger.tasks.done_by(participant.id, TaskKind.PRACTISE))
    if participant.role is StudyRole.ORGANISER:
        stage = "organiser"
    elif practised < rules.PRACTICES:
        stage = "practising"
    elif participant.role is StudyRole.FOLLOWER:
        stage = "follower"
    else:
        stage = "qualified" if participant.is_qualified else "training"
    return {
        "pseudonym": participant.pseudonym,
        "stage": stage,
        "practised": practised,
        "good_in_a_row": rules.streak(workflow.training_verdicts(ledger, participant)),
        "written": len(ledger.descriptions.by(participant.id)),
        "followed": len(ledger.tasks.done_by(participant.id, TaskKind.FOLLOW)),
    }


def progress(ledger: Ledger) -> dict[str, Any]:
    descriptions = {description.id: description for description in ledger.descriptions.all()}
    states = Counter(description.state for description in descriptions.values())
    states[State.REVIEW] = len(ledger.descriptions.numbers(State.REVIEW))
    pins = ledger.follows.pins()
    made, received = defaultdict(list), defaultdict(list)
    for pin in pins:
        made[pin.follower].append(pin.error_m)
        received[descriptions[pin.description].writer].append(pin.error_m)
    return {
        "name": ledger.settings.name,
        "scenarios_left": ledger.tasks.scenarios_left,
        "examples": ledger.tasks.bank_size,
        "descriptions": {state.value: states[state] for state in State if state is not State.EXAMPLE},
        "agreement": _agreement([pin for pin in pins if _stands(descriptions[pin.description])]),
        "participants": [
            _participant(ledger, each, made[each.id], received[each.id])
            for each in ledger.participants.all()
            if each.role is not StudyRole.ORGANISER
        ],
    }


def _stands(description: Submission) -> bool:
    return description.state is not State.DISCARDED


def _agreement(pins: Sequence[Pin]) -> dict[str, Any]:
    by_description = defaultdict(list)
    for pin in pins:
        by_description[pin.description].append(pin)
    pairs = [pair for pair in by_description.values() if len(pair) == 2]
    return {
        "pins": len(pins),
        "accuracy_100m": _per_cent([pin.error_m <= rules.VALID_M for pin in pins]),
        "median_m": round(median(pin.error_m for pin in pins), 1) if pins else None,
        "pairs": len(pairs),
        "both_within_100m": _per_cent([max(a.error_m, b.error_m) <= rules.VALID_M for a, b in pairs]),
        "within_100m_of_each_other": _per_cent(
            [distance_m(a.point, b.point) <= rules.VALID_M for a, b in pairs]
        ),
    }


def _participant(
    ledger: Ledger, participant: Participant, made_m: Sequence[float], received_m: Sequence[float]
) -> dict[str, Any]:
    states = Counter(description.state for description in ledger.descriptions.by(participant.id))
    active_at = ledger.tasks.active_at(participant.id)
    return standing(ledger, participant) | {
        "is_revoked": not participant.has_link,
        "validated": states[State.VALIDATED],
        "discarded": states[State.DISCARDED],
        "followers_mean_m": round(fmean(received_m), 1) if received_m else None,
        "accuracy_100m": _per_cent([error_m <= rules.VALID_M for error_m in made_m]),
        "last_active": datetime.fromtimestamp(active_at[-1], UTC).date().isoformat() if active_at else None,
    }


def _per_cent(trials: Sequence[bool]) -> float | None:
    return round(100 * fmean(trials), 1) if trials else None
