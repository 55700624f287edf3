"""`locate --ask`: questions go to standard error, so that standard output holds only the result."""

from __future__ import annotations

import sys
from collections.abc import Callable

from rendezvous.answer import Answer, certainty, whereabouts
from rendezvous.cli.answers import phrasebook_for
from rendezvous.cli.terminal import note
from rendezvous.errors import InputError


def hold_conversation(answer_to: Callable[..., Answer], replies: list[str], language: str | None) -> Answer:
    """Ask until there is no question left, or the reply is an empty line."""
    answer = answer_to(replies=replies)
    book = phrasebook_for(answer, language)
    while question := answer.question:
        spot = whereabouts(answer, book.parts["near"]) or f"{answer.lat:.6f}, {answer.lon:.6f}"
        note(book.terminal["best_guess"].format(confidence=certainty(answer.confidence), spot=spot))
        note(question.text)
        for number, option in enumerate(question.options, 1):
            note(f"  {number}  {option.text}")
        note(book.terminal["how_to_reply"])
        if not (reply := sys.stdin.readline().strip()):
            break
        try:
            answer = answer_to(replies=[*replies, reply])
        except InputError as error:
            note(str(error))
        else:
            replies = [*replies, reply]
    return answer
