"""A numbered exit of a road: "I-87 exit 14", "exit 15 on the M1"."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from rendezvous.text.concepts import Span
from rendezvous.text.frames.corner import Side, street_before
from rendezvous.text.phrasing import Phrasing


@dataclass(frozen=True)
class Exit:
    number: str
    """Folded, with no spaces: "14a"."""
    span: Span
    road: Span


def find_exits(text: Phrasing, sides: list[Side]) -> Iterator[Exit]:
    say, words, tokens = text.say, text.words, text.tokens
    for first, at in say.exit.find(words):
        if at == len(tokens) or not tokens[at].is_count:
            continue
        has_letter = at + 1 < len(tokens) and tokens[at + 1].start == tokens[at].end
        number, stop = tokens[at].key + (tokens[at + 1].folded if has_letter else ""), at + 1 + has_letter
        after = say.definite_article.after(words, say.of.after(words, say.loose_joiner.after(words, stop)))
        yield Exit(number, Span(first, after), text.slot_from(after))
        lead = min(say.corner_joiner.before(words, first), say.loose_joiner.before(words, first))
        yield from (Exit(number, Span(lead, stop), road) for road in street_before(text, lead, sides))
