"""Find the phrases of a glossary in a text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rendezvous.text.gloss.detection import UNLISTED, is_english, ranks
from rendezvous.text.gloss.glossary import (
    ASKS,
    CLOSES,
    OPENS,
    QUALIFIES,
    SHORTENED,
    SLASHED,
    Node,
    Part,
    Translation,
    load_glossary,
)
from rendezvous.text.language import Language
from rendezvous.text.language_codes import ENGLISH
from rendezvous.text.tokens import Token

# A shorter word is one letter from too many others to be read as a typo.
SHORTEST_TYPO = 6
# So many of a language's most frequent words are seldom names.
SMALL_WORDS = 500


class PhraseMatch(NamedTuple):
    stop: int
    translations: list[Translation]
    """The best comes first."""
    is_plural: bool


class _Path(NamedTuple):
    node: Node
    is_inflected: bool = False
    is_plural: bool = False


class PhraseFinder:
    """Positions count `words`, in which contractions are undone. With `is_borrowed`, the text is English."""

    def __init__(
        self, text: str, typed: list[Token], code: str, language: Language, *, is_borrowed: bool
    ) -> None:
        self.text, self.language, self.is_borrowed = text, language, is_borrowed
        self.glossary, self._ranks, self._typed = load_glossary(code), ranks(code), typed
        self.words, self._owners = list[str](), list[int]()
        for index, token in enumerate(typed):
            # What follows a speaker's label opens a sentence: "Anrufer: Nein".
            if token.is_capital and not is_borrowed and ":" in text[typed[index - 1].end : token.start]:
                token.is_capital = self._ranks.get(token.folded, UNLISTED) > SMALL_WORDS
            parts = (token.folded,) if token.is_capital else self.glossary.uncontracted(token.folded)
            self.words += parts
            self._owners += [index] * len(parts)

    def token(self, at: int) -> Token:
        return self._typed[self._owners[at]]

    def tokens(self, first: int, stop: int) -> list[Token]:
        return self._typed[self._owners[first] : self._owners[stop - 1] + 1]

    def gap(self, at: int) -> str:
        if at == len(self.words):
            return "."
        return " " if at and self._owners[at - 1] == self._owners[at] else self.token(at).gap

    def is_own(self, word: str) -> bool:
        """Whether it is more frequent in the language than in English."""
        return self._ranks.get(word, UNLISTED) < ranks(ENGLISH).get(word, UNLISTED)

    def is_unlisted(self, word: str) -> bool:
        return word not in self._ranks and word not in ranks(ENGLISH) and not is_english(word, self.language)

    def longest(self, first: int, *, follows_noun: bool = False) -> PhraseMatch | None:
        best, paths = None, [_Path(self.glossary.phrases)]
        for at in range(first, len(self.words)):
            if at > first and self.gap(at) in ".,/":
                break
            if not (paths := [step for path in paths for step in self._steps(self.words[at], path)]):
                break
            for path in sorted(paths, key=lambda path: path.is_inflected):
                fitting = [
                    one
                    for one in path.node.entries
                    if not (path.is_inflected and one.part == "words")
                    # The "the" of an English name is not the French for tea.
                    and not (
                        one.is_imported
                        and one.part != "words"
                        and at == first
                        and self._is_english(self.words[at])
                    )
                    and self._is_placed(one.marks, first, at + 1, follows_noun)
                    and self._is_written_so(one, first, at + 1)
                ]
                if fitting:
                    typed = self.text[self.token(first).start : self.token(at).end]
                    typed = typed if self.token(first).is_capital else typed.lower()
                    fitting.sort(key=lambda one: _preference(one, typed))
                    best = PhraseMatch(at + 1, fitting, path.is_plural)
                    break
        return best

    def word(self, word: str) -> tuple[Translation, bool] | None:
        """The translation of a word wherever it stands, and whether the word is its plural."""
        for path in self._steps(word, _Path(self.glossary.phrases)):
            for one in sorted(path.node.entries, key=lambda one: (one.is_imported, one.part != "nouns")):
                is_free = one.english and not one.marks.strip(SHORTENED) and not one.spelling.isupper()
                if is_free and not (path.is_inflected and one.part == "words"):
                    return one, path.is_plural
        return None

    def respell(self, at: int) -> bool:
        """Mend a typo of a noun or a direction. Whether there was one."""
        word = self.words[at]
        may_be_name = self.token(at).is_capital or self.is_borrowed
        if len(word) < SHORTEST_TYPO or may_be_name or not self.is_unlisted(word):
            return False
        near = self.glossary.keywords.near(word, 1)
        self.words[at] = min(near)[1] if near else word
        return bool(near)

    def is_counted(self, at: int) -> bool:
        """Whether an ordinal may come before this word."""
        found, say = self.longest(at), self.language.concepts
        best = found.translations[0] if found else None
        is_counted = best is not None and (best.part == "nouns" or not say.hand.isdisjoint(best.english[-1:]))
        return is_counted or self.token(at).word in say.street_type

    def _is_english(self, word: str) -> bool:
        return word in ranks(ENGLISH) and not self.is_own(word)

    def _steps(self, word: str, path: _Path) -> Iterator[_Path]:
        following, is_first = path.node.following, path.node is self.glossary.phrases
        if exact := following.get(word):
            yield path._replace(node=exact)
        for stem in self.glossary.stems(word, is_plural=True):
            if (node := following.get(stem)) and (not is_first or _leads_to(node, ("nouns",))):
                yield _Path(node, True, True)
        for stem in self.glossary.stems(word, is_plural=False):
            if (node := following.get(stem)) and (
                not is_first or _leads_to(node, ("adjectives", "ordinals"))
            ):
                yield _Path(node, True, path.is_plural)

    def _is_written_so(self, one: Translation, first: int, stop: int) -> bool:
        token, last = self.token(first), self.token(stop - 1)
        if self.is_borrowed and (
            token.is_capital or all(is_english(word, self.language) for word in self.words[first:stop])
        ):
            return False
        if one.spelling.isupper():
            return self.text[token.start : last.end] == one.spelling and not self.text.isupper()
        if not token.is_capital:
            return True
        if one.part == "ordinals":
            return self.gap(stop) != " " or self.is_counted(stop)
        # "Prima" and "Sol" are names, where "Calle" and "Norte" are still a street and a direction.
        is_direction = len(one.spelling) > 2 and not self.language.compass.keys().isdisjoint(one.english)
        is_phrase = token is not last and not last.is_capital
        return one.part == "nouns" or not one.spelling.islower() or is_direction or is_phrase

    def _is_placed(self, marks: str, first: int, stop: int, follows_noun: bool) -> bool:
        if not marks:
            return True
        if (OPENS in marks and self.gap(first) not in ".,") or (
            CLOSES in marks and self.gap(stop) not in ".,"
        ):
            return False
        if SLASHED in marks and not self.text.startswith("/", self.token(stop - 1).end):
            return False
        # What closes a clause may be said of a name too: "en San Quillo no".
        follows_name = CLOSES in marks and first > 0 and not self.token(first - 1).is_glossed
        if QUALIFIES in marks and not ((follows_noun or follows_name) and self.gap(first) == " "):
            return False
        if ASKS not in marks:
            return True
        end = next(at for at in range(stop, len(self.words) + 1) if self.gap(at) == ".")
        return (
            "?"
            in self.text[self.token(end - 1).end : self.token(end).start if end < len(self.words) else None]
        )


def _leads_to(node: Node, parts: Sequence[Part]) -> bool:
    return bool(node.following) or any(one.part in parts for one in node.entries)


def _preference(one: Translation, typed: str) -> tuple[bool, ...]:
    """Own before imported, one that is bound to its place before a free one, and then as it was typed."""
    return (
        one.is_imported,
        not one.marks.strip(SHORTENED),
        one.spelling != typed,
        one.spelling.lower() != typed.lower(),
    )
