"""A conversation: the decision after its replies, and the next question."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rendezvous.answer import Question
from rendezvous.errors import InputError
from rendezvous.resolve.decide import Decision, decide, refusal
from rendezvous.resolve.posterior import Posterior
from rendezvous.resolve.scorer import Scorer
from rendezvous.text.phrasebook import Phrasebook

if TYPE_CHECKING:
    from rendezvous.index.sights import Sight

MOST_REPLIES, LONGEST_REPLY = 20, 500


def checked_replies(replies: Sequence[str] | str | None) -> list[str]:
    if replies is None:
        return []
    replies = [replies] if isinstance(replies, str) else replies
    if not isinstance(replies, Sequence) or not all(isinstance(reply, str) for reply in replies):
        raise InputError("the replies must be a list of texts, each an option's id or what was said")
    if len(replies) > MOST_REPLIES:
        raise InputError(f"there are {len(replies):,} replies; the limit is {MOST_REPLIES}")
    for number, reply in enumerate(replies, 1):
        if not reply.strip():
            raise InputError(f"reply {number} is empty")
        if len(reply) > LONGEST_REPLY:
            raise InputError(f"reply {number} has {len(reply):,} characters; the limit is {LONGEST_REPLY}")
    return [reply.strip() for reply in replies]


def converse(
    found: Posterior | str, replies: Sequence[str], scorer: Scorer, book: Phrasebook, *, top: int, ask: bool
) -> tuple[Decision, Question | None]:
    """The decision after the replies, and the next question if that is still ambiguous."""
    # Most answers need no question, so a cold start does not wait for these imports.
    asked: set[Sight] = set()
    if replies:
        from rendezvous.resolve.ask.replaying import replayed

        found, asked = replayed(found, replies, scorer, book, top)
    if isinstance(found, str):
        return refusal(found), None
    decision = decide(found, scorer.calibration, top=top)
    if not ask or decision.status != "ambiguous":
        return decision, None
    from rendezvous.resolve.ask.prior import prior_of
    from rendezvous.resolve.ask.questions import inquire

    inquiry = inquire(prior_of(found, decision), len(replies) + 1, asked, book)
    return decision, inquiry.question if inquiry else None
