"""Read another language as English, word by word. Each new token keeps the span of what was typed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from rendezvous.text.detection import UNLISTED, is_english, ranks
from rendezvous.text.glossary import (
    ASKS,
    CLOSES,
    OPENS,
    QUALIFIES,
    SHORTENED,
    Translation,
    Node,
    Part,
    load_glossary,
)
from rendezvous.text.language import Language
from rendezvous.text.language_codes import ENGLISH
from rendezvous.text.tokens import UNGLOSSED, Token, respelt
from rendezvous.text.word_classes import word_classes

SHORTEST_COMPOUND_PART = 3
_RAISED = "ªº°"


class Gloss(NamedTuple):
    """The English for a word or a phrase. One that says nothing has no tokens."""

    tokens: list[Token]
    typed: list[Token]
    part: Part | None = None
    """None if it is left as it is."""


class _Match(NamedTuple):
    stop: int
    entries: list[Translation]
    is_plural: bool


class Glosser:
    """With `is_borrowed`, the text is in English but for some words."""

    def __init__(self, text: str, code: str, language: Language, *, is_borrowed: bool = False) -> None:
        self._text, self._language, self._is_borrowed = text, language, is_borrowed
        self._glossary, self._ranks = load_glossary(code), ranks(code)
        self._kinds = word_classes(language).category_phrases

    def glosses(self, typed: list[Token]) -> Iterator[Gloss]:
        """Abbreviations' stops and nouns' capitals are also taken out of `typed`, which names are sought in."""
        owners, words = list[int](), list[str]()
        for index, token in enumerate(typed):
            parts = (token.folded,) if token.is_capital else self._glossary.uncontracted(token.folded)
            owners, words = owners + [index] * len(parts), words + list(parts)
        self._typed, self._owners, self._words = typed, owners, words
        first = self._noun_stop = 0
        while first < len(words):
            first, glosses = self._at(first)
            if any(
                token.key in self._language.compass or glosses[-1].part == "nouns"
                for token in glosses[-1].tokens[-1:]
            ):
                self._noun_stop = first
            yield from glosses

    def _token(self, at: int) -> Token:
        return self._typed[self._owners[at]]

    def _gap(self, at: int) -> str:
        if at == len(self._words):
            return "."
        return " " if at and self._owners[at - 1] == self._owners[at] else self._token(at).gap

    def _at(self, first: int) -> tuple[int, list[Gloss]]:
        token = self._token(first)
        if token.point:
            return first + 1, [Gloss([token], [token])]
        if token.folded.isdigit() and (stop := self._ordinal_stop(first)):
            ordinal = token.folded + self._language.endings["ordinal"][-1]
            return stop, [self._gloss(first, stop, [ordinal], "ordinals")]
        if match := self._longest(first):
            entry = match.entries[0]
            gloss = self._gloss(first, match.stop, self._english(entry, match.is_plural), entry.part)
            if entry.english in self._kinds:
                senses = {one.english for one in match.entries if one.is_imported == entry.is_imported}
                gloss.tokens[0].senses = tuple(
                    sorted(self._kinds[one] for one in senses & self._kinds.keys())
                )
            if SHORTENED in entry.marks:
                self._run_on(match.stop)
            return match.stop, [gloss]
        if self._glossary.has_compounds and (parts := self._compound(first)):
            return first + 1, parts
        if self._is_common(token):
            token.is_capital, token.is_glossed = False, True
            return first + 1, [Gloss([replace(token, **_UNREAD)], [token])]
        return first + 1, [Gloss([token] if self._gap(first) == token.gap else [], [token])]

    def _english(self, entry: Translation, is_plural: bool) -> list[str]:
        ending = self._language.endings["plural"][-1][0] if is_plural and entry.part == "nouns" else ""
        return [*entry.english[:-1], *(word.removesuffix(ending) + ending for word in entry.english[-1:])]

    def _gloss(self, first: int, stop: int, english: Sequence[str], part: Part) -> Gloss:
        typed = self._typed[self._owners[first] : self._owners[stop - 1] + 1]
        whole = replace(typed[0], end=typed[-1].end, gap=self._gap(first))
        tokens = [respelt(whole, word, self._language) for word in english]
        is_name = any(token.word in self._language.concepts.street_type for token in tokens)
        if self._glossary.has_capital_nouns and not is_name and not self._is_beside_name(first, stop):
            for token in typed:
                token.is_capital = False
        for index, token in enumerate(tokens):
            token.gap = " " if index else token.gap
            token.is_capital = whole.is_capital and not self._glossary.has_capital_nouns and part == "nouns"
        for token in (*tokens, *typed):
            token.is_glossed = True
        return Gloss(tokens, typed, part)

    def _is_beside_name(self, first: int, stop: int) -> bool:
        is_led = first > 0 and self._gap(first) in " -" and self._token(first - 1).is_capital
        return is_led or (self._gap(stop) in " -" and self._token(stop).is_capital)

    def _is_common(self, token: Token) -> bool:
        """Whether it is an ordinary word of the language, and more so than of English."""
        word = token.folded
        if token.is_capital:
            return word in self._glossary.nouns and not is_english(word, self._language)
        if self._is_borrowed and is_english(word, self._language):
            return False
        return len(word) > 1 and self._ranks.get(word, UNLISTED) < ranks(ENGLISH).get(word, UNLISTED)

    def _run_on(self, at: int) -> None:
        """The full stop before this word ends no sentence."""
        if at < len(self._words):
            token, before = self._token(at), self._token(at - 1)
            if self._text[before.end : token.start].strip(" " + _RAISED) == ".":
                token.gap = " "
                token.is_capital = self._text[token.start].isupper() and not self._text.isupper()

    def _ordinal_stop(self, first: int) -> int:
        """The stop of "5ª", "3e" or "3." before a noun; else 0. The "5a" of an address is no ordinal."""
        token, after = self._token(first), first + 1
        if after == len(self._words):
            return 0
        ending, between = self._token(after), self._text[token.end : self._token(after).start]
        if between in ("", ".") and ending.folded in self._glossary.ordinal_endings:
            after += len(self._glossary.uncontracted(ending.folded)) if not ending.is_capital else 1
            is_sure = len(ending.folded) > 1 or self._text[ending.start] in _RAISED
            return after if is_sure or (self._gap(after) == " " and self._is_counted(after)) else 0
        if between.strip() == "°":
            return after
        if self._glossary.has_ordinal_stop and between.strip() == "." and self._is_counted(after):
            self._run_on(after)
            return after
        return 0

    def _is_counted(self, at: int) -> bool:
        match = self._longest(at)
        is_noun = match is not None and match.entries[0].part == "nouns"
        return is_noun or self._token(at).word in self._language.concepts.street_type

    def _longest(self, first: int) -> _Match | None:
        best, paths = None, [(self._glossary.phrases, False, False)]
        for at in range(first, len(self._words)):
            if at > first and self._gap(at) in ".,/":
                break
            paths = [step for path in paths for step in self._steps(self._words[at], *path)]
            if not paths:
                break
            for node, is_inflected, is_plural in sorted(paths, key=lambda path: path[1]):
                entries = [one for one in node.entries if self._fits(one, first, at + 1, is_inflected)]
                if entries:
                    typed = self._text[self._token(first).start : self._token(at).end].lower()
                    entries.sort(key=lambda one: _preference(one, typed))
                    best = _Match(at + 1, entries, is_plural)
                    break
        return best

    def _steps(
        self, word: str, node: Node, is_inflected: bool, is_plural: bool
    ) -> Iterator[tuple[Node, bool, bool]]:
        if exact := node.following.get(word):
            yield exact, is_inflected, is_plural
        for stem in self._glossary.stems(word, is_plural=True):
            if (found := node.following.get(stem)) and _has(
                found, ("nouns",), node is self._glossary.phrases
            ):
                yield found, True, True
        for stem in self._glossary.stems(word, is_plural=False):
            if (found := node.following.get(stem)) and _has(
                found, ("adjectives", "ordinals"), node is self._glossary.phrases
            ):
                yield found, True, is_plural

    def _fits(self, entry: Translation, first: int, stop: int, is_inflected: bool) -> bool:
        token, last = self._token(first), self._token(stop - 1)
        if is_inflected and entry.part == "words":
            return False
        if entry.marks and not self._is_placed(entry.marks, first, stop):
            return False
        if self._is_borrowed:
            is_own = any(not is_english(word, self._language) for word in self._words[first:stop])
            if (
                not is_own
                or token.is_capital
                or (entry.part != "nouns" and token is last and not entry.english)
            ):
                return False
        if entry.spelling.isupper():
            return self._text[token.start : last.end] == entry.spelling and not self._text.isupper()
        # "Prima" and "Sol" are names, where "Calle" and "Norte" are still a street and a direction.
        may_have_capital = entry.part in ("nouns", "ordinals") or not entry.spelling.islower()
        is_phrase = token is not last and not last.is_capital
        if token.is_capital and entry.part == "ordinals" and self._gap(stop) == " ":
            return self._is_counted(stop)
        if token.is_capital and not (may_have_capital or is_phrase):
            return token.number is None and self._is_direction(entry)
        return True

    def _is_direction(self, entry: Translation) -> bool:
        return len(entry.spelling) > 2 and any(word in self._language.compass for word in entry.english)

    def _is_placed(self, marks: str, first: int, stop: int) -> bool:
        if (OPENS in marks and self._gap(first) not in ".,") or (
            CLOSES in marks and self._gap(stop) not in ".,"
        ):
            return False
        if QUALIFIES in marks and (first != self._noun_stop or self._gap(first) != " "):
            return False
        if ASKS not in marks:
            return True
        end = next(at for at in range(stop, len(self._words) + 1) if self._gap(at) == ".")
        following = self._token(end).start if end < len(self._words) else None
        return "?" in self._text[self._token(end - 1).end : following]

    def _compound(self, at: int) -> list[Gloss]:
        """ "Nordseite" is two words, "Dorfkirche" is a church, and "Hauptstraße" a name and a type of street."""
        word, token = self._words[at], self._token(at)
        for cut in range(SHORTEST_COMPOUND_PART, len(word) - SHORTEST_COMPOUND_PART + 1):
            if not (head := self._entry(word[cut:])):
                continue
            stems = [word[:cut].removesuffix(joint) for joint in self._glossary.compound_joints]
            lead = next(filter(None, (self._entry(stem) for stem in stems)), None)
            english = self._english(*head)
            is_street = english[-1] in self._language.concepts.street_type
            if is_street and not self._is_borrowed and head[0].part == "nouns":
                name = replace(
                    respelt(token, word[:cut], self._language), is_capital=not self._text.islower()
                )
                last = respelt(replace(name, gap=" "), english[-1], self._language)
                if SHORTENED in head[0].marks:
                    self._run_on(at + 1)
                return [Gloss([name, replace(last, is_glossed=True)], [token])]
            is_kind = head[0].english in self._kinds and not head[0].is_imported and len(word) - cut > 3
            is_number = lead and all(map(self._is_number, (lead[0], head[0])))
            if is_kind or is_number or (lead and self._is_direction(lead[0])):
                was_capital = token.is_capital
                gloss = self._gloss(at, at + 1, [*(lead[0].english if lead else ()), *english], head[0].part)
                token.is_capital = was_capital and not lead
                if not lead:
                    gloss.tokens[:1] = [
                        replace(gloss.tokens[0], folded=word[:cut], **_UNREAD),
                        replace(gloss.tokens[0], gap=" "),
                    ]
                return [gloss]
        return []

    def _is_number(self, entry: Translation) -> bool:
        numbers = self._language.cardinals.keys() | self._language.scales.keys()
        return bool(entry.english) and entry.english[-1] in numbers

    def _entry(self, word: str) -> tuple[Translation, bool] | None:
        """A word's entry, and whether it is the plural of it."""
        for node, is_inflected, is_plural in self._steps(word, self._glossary.phrases, False, False):
            for entry in node.entries:
                if entry.english and not entry.marks.strip(SHORTENED) and not entry.spelling.isupper():
                    if not (is_inflected and entry.part == "words"):
                        return entry, is_plural
        return None


_UNREAD: dict[str, Any] = {
    "word": UNGLOSSED,
    "key": UNGLOSSED,
    "number": None,
    "is_ordinal": False,
    "bearing_deg": None,
    "is_glossed": True,
}


def _has(node: Node, parts: Sequence[Part], is_first: bool) -> bool:
    """Whether an inflected word may lead to a node. Within a phrase, any word may agree with its first."""
    return not is_first or bool(node.following) or any(entry.part in parts for entry in node.entries)


def _preference(entry: Translation, typed: str) -> tuple[bool, ...]:
    """Own before imported, one that is bound to its place before a free one, and the accents as typed."""
    return entry.is_imported, not entry.marks.strip(SHORTENED), entry.spelling.lower() != typed
