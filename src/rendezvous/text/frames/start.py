"""Where the text says that the listener starts: "From Union Square, ..."."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from rendezvous.text.phrasing import Phrasing


@dataclass(frozen=True)
class Start:
    cue: int
    """Its first token."""
    names: range
    """The tokens at which the start's name may begin."""


def find_starts(text: Phrasing) -> Iterator[Start]:
    say, words = text.say, text.words
    for first, stop in say.start_cue.find(words):
        # "Across from" and "a mile from" give no start.
        if stop - first > 1 or text.pauses_at(first) or words[first - 1] in say.clause_opener:
            yield Start(first, range(stop, say.start_lead.after(words, stop) + 1))
