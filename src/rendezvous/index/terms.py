"""The words and pairs of words of a description that may say where on a large map it is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from rendezvous.index.categories import CATEGORY_WORDS
from rendezvous.index.gazetteer import Gazetteer
from rendezvous.link.names import is_common
from rendezvous.text import vocabulary as v
from rendezvous.text.tokens import Token, key_of

# A text of so few tokens is little but a name, with capitals or without.
BRIEF_TOKENS = 4
_NUMBER_WORDS = [*v.CARDINALS, *v.ORDINALS]


class Term(NamedTuple):
    tokens: tuple[Token, ...]
    is_name: bool
    """Whether it is written like a name. A plain word may be part of one, but seldom is."""

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(token.key for token in self.tokens)

    @property
    def entries(self) -> list[str]:
        """The ways in which a map file's index may spell it."""
        return [" ".join(words) for words in product(*map(_spellings, self.tokens))]

    def is_in(self, gazetteer: Gazetteer) -> bool:
        return gazetteer.names.has_all(self.keys)

    def lies_within(self, span: tuple[int, int]) -> bool:
        return span[0] <= self.tokens[0].start and self.tokens[-1].end <= span[1]


def find_terms(text: str, tokens: Sequence[Token]) -> Iterator[Term]:
    is_brief = len(tokens) <= BRIEF_TOKENS
    for token in filter(_is_telling, tokens):
        yield Term((token,), is_brief or token.is_capital or token.is_ordinal or not is_common(token))
    for pair in pairwise(tokens):
        first, second = pair
        if second.follows_pause or _is_count(first) or any(token.key in v.FUNCTION_WORDS for token in pair):
            continue
        has_capitals = (text[first.start].isupper() or first.is_ordinal) and (
            second.is_capital or second.word[0].isdigit()
        )
        if has_capitals or any(map(_is_telling, pair)):
            yield Term(pair, is_brief or has_capitals)


def _is_count(token: Token) -> bool:
    return token.number is not None and not token.is_ordinal


def _is_telling(token: Token) -> bool:
    return not (token.key in v.ORDINARY_WORDS or token.key in CATEGORY_WORDS or _is_count(token))


def _spellings(token: Token) -> set[str]:
    """The folded words that have the token's key."""
    key = token.key
    forms = [key, f"{key}s", f"{key}es", f"{key[:-1]}ies", *v.SPELLINGS.get(key, ())]
    if key.isdigit():
        forms = [key, *(key + ending for ending in ("st", "nd", "rd", "th")), *_NUMBER_WORDS]
    return {token.word, *(form for form in forms if key_of(form) == key)}
