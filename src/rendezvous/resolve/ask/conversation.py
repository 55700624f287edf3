"""A conversation. Nothing is kept between calls, so it is played from its first question each time."""

from __future__ import annotations

from collections.abc import Sequence

from rendezvous.answer import Question
from rendezvous.errors import InputError
from rendezvous.index.sights import Sight
from rendezvous.resolve.ask.hearing import hear
from rendezvous.resolve.ask.prior import prior_of
from rendezvous.resolve.ask.questions import OPTION_ID, Inquiry, inquire
from rendezvous.resolve.ask.weighing import parts_of, weighed
from rendezvous.resolve.decide import Decision, decide, refusal
from rendezvous.resolve.posterior import Posterior
from rendezvous.resolve.scorer import Scorer
from rendezvous.text.phrasebook import Phrasebook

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
    if isinstance(found, str):
        for number, reply in enumerate(replies, 1):
            _option_of(reply, number, None)
        return refusal(found), None
    asked: set[Sight] = set()
    heard: set[object] = set()
    for number, reply in enumerate(replies, 1):
        decision = decide(found, scorer.calibration, top=top)
        prior = prior_of(found, decision)
        inquiry = inquire(prior, number, asked, book) if decision.status == "ambiguous" else None
        if (option := _option_of(reply, number, inquiry)) is not None and inquiry:
            parts = parts_of(prior)
            found = weighed(parts, [inquiry.likelihoods(part.query.index, part.at)[option] for part in parts])
        elif decision.options or found.is_weighed:
            found = hear(reply, prior, inquiry, scorer, heard, book.code) or found
        asked.update(thing.sighting.sight for thing in (inquiry.things if inquiry else ()))
    decision = decide(found, scorer.calibration, top=top)
    if not ask or decision.status != "ambiguous":
        return decision, None
    inquiry = inquire(prior_of(found, decision), len(replies) + 1, asked, book)
    return decision, inquiry.question if inquiry else None


def _option_of(reply: str, number: int, inquiry: Inquiry | None) -> int | None:
    """None for free text."""
    if not OPTION_ID.fullmatch(reply):
        return None
    ids = [option.id for option in inquiry.question.options] if inquiry else []
    if reply.lower() not in ids:
        problem = f"is no option of question {number}" if inquiry else "answers no question"
        raise InputError(
            f"reply {number}, {reply!r}, {problem}: an id holds only for the same description, start, map "
            "and earlier replies"
        )
    return ids.index(reply.lower())
