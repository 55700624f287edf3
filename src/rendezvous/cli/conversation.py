"""`locate --ask`: questions go to standard error, so that standard output holds only the result."""

from __future__ import annotations

import sys
from collections.abc import Callable

from rendezvous.answer import Answer, certainty, whereabouts
from rendezvous.cli.terminal import note
from rendezvous.errors import InputError


def hold_conversation(answer_to: Callable[..., Answer], replies: list[str]) -> Answer:
    """Ask until there is no question left, or the reply is an empty line."""
    answer = answer_to(replies=replies)
    while question := answer.question:
        spot = whereabouts(answer) or f"{answer.lat:.6f}, {answer.lon:.6f}"
        note(f"Best guess ({certainty(answer.confidence)}): {spot}")
        note(question.text)
        for number, option in enumerate(question.options, 1):
            note(f"  {number}  {option.text}")
        note("Type a number, or what was said. An empty line stops.")
        if not (reply := sys.stdin.readline().strip()):
            break
        try:
            answer = answer_to(replies=[*replies, reply])
        except InputError as error:
            note(str(error))
        else:
            replies = [*replies, reply]
    return answer
