"""The words and pairs of words of a description that may say where on a large map it is."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise, product
from typing import NamedTuple

from rendezvous.text.concepts import Span
from rendezvous.text.language import Language
from rendezvous.text.phrasing import Phrasing
from rendezvous.text.tokens import Token, key_of
from rendezvous.text.word_classes import word_classes

# A text of so few tokens is little but a name, with capitals or without.
NAME_TOKENS = 4


class Term(NamedTuple):
    span: Span
    tokens: tuple[Token, ...]
    is_name: bool
    """Whether it is written like a name. A plain word may be part of one, but seldom is."""
    language: Language

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(token.key for token in self.tokens)

    @property
    def entries(self) -> list[str]:
        """The ways in which a map file's index may spell it."""
        return [
            " ".join(words) for words in product(*(_spellings(one, self.language) for one in self.tokens))
        ]


def find_terms(text: Phrasing) -> Iterator[Term]:
    language, classes = text.language, word_classes(text.language)
    is_bare = len(text.tokens) <= NAME_TOKENS

    def is_telling(token: Token) -> bool:
        return not (
            token.key in language.ordinary_words or token.key in classes.category_words or token.is_count
        )

    for index, token in enumerate(text.tokens):
        if is_telling(token):
            is_name = is_bare or token.is_capital or token.is_ordinal or not classes.is_common(token)
            yield Term(Span(index, index + 1), (token,), is_name, language)
    for index, pair in enumerate(pairwise(text.tokens)):
        first, second = pair
        if (
            second.follows_pause
            or first.is_count
            or any(token.key in text.say.function_word for token in pair)
        ):
            continue
        has_capitals = (text.text[first.start].isupper() or first.is_ordinal) and (
            second.is_capital or second.word[0].isdigit()
        )
        if has_capitals or any(map(is_telling, pair)):
            yield Term(Span(index, index + 2), pair, is_bare or has_capitals, language)


def _spellings(token: Token, language: Language) -> set[str]:
    """The folded words that have the token's key."""
    key = token.key
    if key.isdigit():
        forms = [
            *(key + ending for ending in language.endings["ordinal"]),
            *language.cardinals,
            *language.ordinals,
        ]
    else:
        forms = [key.removesuffix(ending) + plural for plural, ending in language.endings["plural"]]
        forms += language.spellings.get(key, ())
    return {token.word, *(form for form in (key, *forms) if key_of(form, language) == key)}
