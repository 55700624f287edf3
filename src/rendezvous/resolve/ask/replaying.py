"""The replies so far. Nothing is kept between calls, so a conversation is played from its first question."""

from __future__ import annotations

from collections.abc import Sequence

from rendezvous.errors import InputError
from rendezvous.index.sights import Sight
from rendezvous.resolve.ask.hearing import hear
from rendezvous.resolve.ask.prior import prior_of
from rendezvous.resolve.ask.questions import OPTION_ID, Inquiry, inquire
from rendezvous.resolve.ask.weighing import parts_of, weighed
from rendezvous.resolve.decide import decide
from rendezvous.resolve.posterior import Posterior
from rendezvous.resolve.scorer import Scorer
from rendezvous.text.phrasebook import Phrasebook


def replayed(
    found: Posterior | str, replies: Sequence[str], scorer: Scorer, book: Phrasebook, top: int
) -> tuple[Posterior | str, set[Sight]]:
    """The posterior after the replies, and the things that their questions named."""
    if isinstance(found, str):
        for number, reply in enumerate(replies, 1):
            _option_of(reply, number, None)
        return found, set()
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
    return found, asked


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
