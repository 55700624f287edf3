"""Participants and their links. A study keeps only the hash of a token, so a copy of it opens no page."""

from __future__ import annotations

import hashlib
import secrets

from rendezvous.errors import InputError
from rendezvous.research.study import workflow
from rendezvous.research.study.errors import NotAllowedError
from rendezvous.research.study.records import Participant, State, StudyRole, TaskKind, TaskState, Verdict
from rendezvous.research.study.storage.ledger import Ledger

TOKEN_BYTES = 24
ORGANISER = "organiser"
# No vowels, so that no word is spelt, and nothing that looks like another character.
_PSEUDONYM_LETTERS = "BCDFGHJKMNPQRTVWXZ34679"


def invite(ledger: Ledger, role: StudyRole) -> tuple[Participant, str]:
    """A new participant, and the token of their link."""
    pseudonym = ORGANISER if role is StudyRole.ORGANISER else _pseudonym(ledger)
    participant = ledger.participants.add(pseudonym, role)
    return participant, new_token(ledger, participant)


def new_token(ledger: Ledger, participant: Participant) -> str:
    """A token that replaces the one that they had."""
    # Hexadecimal, since mail programs cut a link that ends in "-" or "_".
    token = secrets.token_hex(TOKEN_BYTES)
    ledger.participants.set_token(participant.id, _digest(token))
    return token


def holder_of(ledger: Ledger, token: str) -> Participant:
    if participant := ledger.participants.holding(_digest(token)):
        return participant
    raise NotAllowedError("this link does not open the study: check that it is whole, or ask for a new one")


def check_secret(ledger: Ledger, secret: str) -> None:
    holder = ledger.participants.holding(_digest(secret))
    if holder is None or holder.role is not StudyRole.ORGANISER:
        raise NotAllowedError("that is not this study's secret")


def reviewers_map_key(ledger: Ledger) -> str:
    """The name of the reviewer's map. It outlasts the server but not the secret, and does not reveal that."""
    return _digest("map" + ledger.participants.token_sha256(ledger.participants.organiser.id))[:32]


def invited(ledger: Ledger, pseudonym: str) -> Participant:
    """A participant other than the organiser."""
    participant = called(ledger, pseudonym)
    if participant.role is StudyRole.ORGANISER:
        raise InputError("the organiser's link is the study's secret: `rendezvous study secret` replaces it")
    return participant


def called(ledger: Ledger, pseudonym: str) -> Participant:
    if participant := ledger.participants.called(pseudonym.strip().encode(errors="replace").decode()):
        return participant
    raise InputError(f"nobody in this study is called {pseudonym[:40]!r}")


def revoke(ledger: Ledger, participant: Participant, *, discard: bool) -> None:
    """Stop someone's link. Discarding also sets aside their descriptions, their pins and their flags."""
    ledger.participants.set_token(participant.id, None)
    if task := ledger.tasks.open_for(participant.id):
        ledger.tasks.end(task, TaskState.LAPSED)
    if not discard:
        return
    for description in ledger.descriptions.by(participant.id):
        if description.state is not State.DISCARDED:
            ledger.reviews.decide(description.id, Verdict(False, "All of this writer's work was discarded."))
            workflow.settle(ledger, description.scenario)
    for task in ledger.tasks.done_by(participant.id, TaskKind.FOLLOW):
        ledger.tasks.void(task)
        workflow.settle(ledger, task.scenario)


def _pseudonym(ledger: Ledger) -> str:
    while True:
        pseudonym = "P-" + "".join(secrets.choice(_PSEUDONYM_LETTERS) for _ in range(4))
        if ledger.participants.called(pseudonym) is None:
            return pseudonym


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
