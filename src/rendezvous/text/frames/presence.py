"""Whether the speaker says where they themselves are: "I'm outside a bank", "we can see a church"."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from rendezvous.text.concepts import Concepts, Span
from rendezvous.text.phrasing import Phrasing


@dataclass(frozen=True)
class Presence:
    """A text that directs no listener, so that a start may be the speaker's own position."""

    is_stated: bool
    """Whether the speaker says that they are there. A bare name does not."""
    seen: tuple[Span, ...] = ()
    """The clauses that say what is in sight."""


def find_presence(text: Phrasing) -> Presence | None:
    say, words = text.say, text.words
    if not text.is_brief or any(say.summons.find(words)) or not say.nearest.isdisjoint(words):
        return None
    if not text.is_call and not say.listener.isdisjoint(words):
        return None
    seen = tuple(Span(cue.first, _sight_stop(text, cue.stop)) for cue in say.sight.find(words))
    return Presence(text.is_call or bool(seen) or states_presence(text), seen)


def states_presence(text: Phrasing) -> bool:
    return bool(text.say.position.after(text.words, 0) or list(presence_cues(text.words, text.say)))


def presence_cues(words: list[str], say: Concepts) -> Iterator[int]:
    """Where each "I'm outside" or "we're right by" begins."""
    for first, stop in say.speaker.find(words):
        at = say.presence_padding.skip(words, stop)
        if say.position.after(words, at) > at:
            yield first


def _sight_stop(text: Phrasing, first: int) -> int:
    later = (cue.first for cue in text.say.speaker.find(text.words) if cue.first > first)
    return next(later, len(text.words))
