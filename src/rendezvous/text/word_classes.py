"""A language's words as keys, and the classes of key that matching tells apart."""

from __future__ import annotations

from functools import cache

from rendezvous.text.language import Language
from rendezvous.text.spelling import Spellings
from rendezvous.text.tokens import Token, name_keys


class WordClasses:
    def __init__(self, language: Language) -> None:
        say = language.concepts
        self._common = language.common_words
        self.category_keys = [[name_keys(word, language) for word in c.words] for c in language.categories]
        self.category_words = frozenset(
            keys[0] for phrases in self.category_keys for keys in phrases if len(keys) == 1
        )
        self.category_phrases = {
            tuple(word.split()): keys
            for category, phrases in zip(language.categories, self.category_keys, strict=True)
            for word, keys in zip(category.words, phrases, strict=True)
        }
        # The words of a street's name that people leave out.
        self.trimmings = say.street_type.union(language.directions, say.function_word)
        # These are no part of a name by themselves.
        self.generic = self.trimmings.union(self.category_words, say.relation, say.general)
        # The words that carry a description's sense, to which a typo is corrected.
        self.keywords = frozenset(
            key for phrases in self.category_keys for keys in phrases for key in keys
        ).union(
            *(language.spellings, say.street_type, say.landmark_cue, say.middle, say.relation),
            *(language.metres, language.cardinals, language.ordinals, language.directions, language.scales),
        )
        self.units = Spellings(say.block.union(language.metres))

    def is_common(self, token: Token) -> bool:
        """Whether a token is an ordinary word or a number."""
        return (
            token.word in self._common
            or token.number is not None
            or token.key in self.generic
            or token.key in self._common
            or token.is_glossed
        )


@cache
def word_classes(language: Language) -> WordClasses:
    return WordClasses(language)
