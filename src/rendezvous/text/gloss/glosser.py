"""Put English for the words of another language. Each new token keeps the span of what was typed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from rendezvous.text.gloss.detection import is_english
from rendezvous.text.gloss.glossary import SHORTENED, SLASHED, Part, Translation
from rendezvous.text.gloss.lookup import PhraseFinder, PhraseMatch
from rendezvous.text.tokens import UNGLOSSED, Token, respelt
from rendezvous.text.word_classes import word_classes

SHORTEST_COMPOUND_PART, SHORTEST_COMPOUND_KIND = 3, 4
# Whoever writes so many words, and gives some a capital, gives one to each name.
CAREFUL_WORDS = 10
_RAISED = "ªº°"
_BEFORE_DIGITS = re.compile(r"\. ?\d| \d+\w? ?- ?\d")


class Gloss(NamedTuple):
    """The English for a word or a phrase. One that says nothing has no tokens."""

    tokens: list[Token]
    typed: list[Token]
    part: Part | None = None
    """None if the glossary does not have it."""


class Glosser:
    """It also mends the typed tokens, in which names are sought: their stops, and their nouns' capitals."""

    def __init__(self, lookup: PhraseFinder) -> None:
        self._lookup, self._text, self._language = lookup, lookup.text, lookup.language
        self._glossary, self._kinds = lookup.glossary, word_classes(lookup.language).category_phrases
        count = len(lookup.words)
        self._is_careful = count >= CAREFUL_WORDS and any(one.is_capital for one in lookup.tokens(0, count))

    def glosses(self) -> Iterator[Gloss]:
        self._restore_stops()
        first, follows_noun = 0, False
        while first < len(self._lookup.words):
            first, gloss = self._at(first, follows_noun)
            follows_noun = gloss.part == "nouns" or any(
                token.key in self._language.compass for token in gloss.tokens[-1:]
            )
            yield gloss

    def _at(self, first: int, follows_noun: bool) -> tuple[int, Gloss]:
        lookup, token = self._lookup, self._lookup.token(first)
        if token.point:
            return first + 1, Gloss([token], [token])
        if token.folded.isdigit() and (stop := self._ordinal_stop(first)):
            ordinal = token.folded + self._language.endings["ordinal"][-1]
            return stop, self._gloss(first, stop, [ordinal], "ordinals")
        if self._is_number_sign(first):
            self._run_on(first + 1)
            return first + 1, Gloss([token], [token])
        if found := lookup.longest(first, follows_noun=follows_noun):
            return found.stop, self._translated(first, found)
        if self._glossary.has_compounds and (gloss := self._compound(first)):
            return first + 1, gloss
        if lookup.respell(first) and (found := lookup.longest(first)):
            return found.stop, self._translated(first, found)
        if self._is_ordinary(token) and not (token.is_capital and self._is_beside_name(first, first + 1)):
            token.is_capital, token.is_glossed = False, True
            return first + 1, Gloss([_unglossed(token, token.folded)], [token])
        return first + 1, Gloss([token] if lookup.gap(first) == token.gap else [], [token])

    def _translated(self, first: int, found: PhraseMatch) -> Gloss:
        best, say = found.translations[0], self._language.concepts
        is_singular = not self._glossary.singular_cues.isdisjoint(
            self._lookup.words[max(first - 2, 0) : first]
        )
        english = self._inflected(best, found.is_plural and not is_singular)
        if len(english) > 1 and english[-1] in say.origin_cue and self._lookup.gap(found.stop) == ".":
            english.pop()
        gloss = self._gloss(first, found.stop, english, best.part)
        if best.english in self._kinds:
            senses = {one.english for one in found.translations if one.is_imported == best.is_imported}
            gloss.tokens[0].senses = tuple(sorted(self._kinds[one] for one in senses & self._kinds.keys()))
        if best.marks.endswith((SHORTENED, SLASHED)):
            self._run_on(found.stop, best.marks[-1])
        return gloss

    def _inflected(self, one: Translation, is_plural: bool) -> list[str]:
        ending = self._language.endings["plural"][-1][0] if is_plural and one.part == "nouns" else ""
        return [*one.english[:-1], *(word.removesuffix(ending) + ending for word in one.english[-1:])]

    def _gloss(self, first: int, stop: int, english: Sequence[str], part: Part) -> Gloss:
        typed, has_capital_nouns = self._lookup.tokens(first, stop), self._glossary.has_capital_nouns
        whole = replace(typed[0], end=typed[-1].end, gap=self._lookup.gap(first))
        tokens = [respelt(whole, word, self._language) for word in english]
        is_street = not self._language.concepts.street_type.isdisjoint(english)
        if has_capital_nouns and not is_street and not self._is_beside_name(first, stop):
            for token in typed:
                token.is_capital = False
        for index, token in enumerate(tokens):
            token.gap = " " if index else token.gap
            token.is_capital = whole.is_capital and not has_capital_nouns and part == "nouns"
        for token in (*tokens, *typed):
            token.is_glossed = True
        return Gloss(tokens, typed, part)

    def _is_number_sign(self, at: int) -> bool:
        """The "No." of "Calle 17 No. 16-44" denies nothing."""
        token = self._lookup.token(at)
        is_sign = token.folded in self._language.concepts.number_sign and not token.follows_pause
        return is_sign and bool(_BEFORE_DIGITS.match(self._text, token.end))

    def _is_beside_name(self, first: int, stop: int) -> bool:
        lookup = self._lookup
        is_led = first > 0 and lookup.gap(first) in " -" and lookup.token(first - 1).is_capital
        return is_led or (lookup.gap(stop) in " -" and lookup.token(stop).is_capital)

    def _is_ordinary(self, token: Token) -> bool:
        """Whether it is a word of the language, and neither a name nor English."""
        word, lookup = token.folded, self._lookup
        if token.is_capital:
            return word in self._glossary.nouns and lookup.is_own(word)
        if lookup.is_borrowed:
            return lookup.is_own(word) and not is_english(word, self._language)
        is_rare = self._is_careful and self._text[token.start].islower() and lookup.is_unlisted(word)
        return len(word) > 1 and (lookup.is_own(word) or is_rare)

    def _restore_stops(self) -> None:
        """The stop after the Spanish "mí" ends a sentence, though in English "mi." is short for a mile."""
        lookup = self._lookup
        for at in range(1, 0 if lookup.is_borrowed else len(lookup.words)):
            before, token = lookup.token(at - 1), lookup.token(at)
            is_word = self._text[before.start].islower() and lookup.is_own(before.folded)
            if is_word and before.word != before.folded and "." in self._text[before.end : token.start]:
                token.gap, token.is_capital = ".", False

    def _run_on(self, at: int, mark: str = SHORTENED) -> None:
        """The mark before this word is no pause."""
        if at < len(self._lookup.words):
            token, before = self._lookup.token(at), self._lookup.token(at - 1)
            if self._text[before.end : token.start].strip(" " + _RAISED) == mark:
                token.gap = " "
                token.is_capital = self._text[token.start].isupper() and not self._text.isupper()

    def _ordinal_stop(self, first: int) -> int:
        """The stop of "5ª", "3e" or "3." before a noun; else 0. The "5a" of an address is no ordinal."""
        lookup, after = self._lookup, first + 1
        if after == len(lookup.words):
            return 0
        ending = lookup.token(after)
        between = self._text[lookup.token(first).end : ending.start]
        if between in ("", ".") and ending.folded in self._glossary.ordinal_endings:
            while after < len(lookup.words) and lookup.token(after) is ending:
                after += 1
            is_sure = len(ending.folded) > 1 or self._text[ending.start] in _RAISED
            return after if is_sure or (lookup.gap(after) == " " and lookup.is_counted(after)) else 0
        if self._glossary.has_ordinal_stop and between.strip() == "." and lookup.is_counted(after):
            self._run_on(after)
            return after
        return after if between.strip() == "°" and lookup.is_counted(after) else 0

    def _compound(self, at: int) -> Gloss | None:
        """ "Nordseite" is two words, "Dorfkirche" a church, and "Hauptstraße" a name and a type of street."""
        word, token, language = self._lookup.words[at], self._lookup.token(at), self._language
        for cut in range(SHORTEST_COMPOUND_PART, len(word) - SHORTEST_COMPOUND_PART + 1):
            if not (found := self._lookup.word(word[cut:])):
                continue
            head, english = found[0], self._inflected(*found)
            if head.part == "nouns" and english[-1] in language.concepts.street_type:
                if SHORTENED in head.marks:
                    self._run_on(at + 1)
                name = replace(respelt(token, word[:cut], language), is_capital=not self._text.islower())
                kind = replace(respelt(name, english[-1], language), gap=" ", is_glossed=True)
                return Gloss([name, kind], [token])
            stems = (word[:cut].removesuffix(joint) for joint in self._glossary.compound_joints)
            lead = next((one[0].english for one in map(self._lookup.word, stems) if one), ("",))
            numbers = language.cardinals.keys() | language.scales.keys()
            if lead[-1] in language.compass or numbers >= {lead[-1], english[-1]}:
                return self._gloss(at, at + 1, [*lead, *english], head.part)
            is_known = head.english in self._kinds or english[-1] in language.concepts.oriented
            if is_known and not head.is_imported and len(word) - cut >= SHORTEST_COMPOUND_KIND:
                # It may be a name all the same: "Stadtpark".
                was_capital, gloss = token.is_capital, self._gloss(at, at + 1, english, head.part)
                token.is_capital, first = was_capital, gloss.tokens[0]
                gloss.tokens[:1] = [_unglossed(first, word[:cut]), replace(first, gap=" ")]
                return gloss
        return None


def _unglossed(token: Token, folded: str) -> Token:
    return Token(token.start, token.end, folded, UNGLOSSED, UNGLOSSED, gap=token.gap, is_glossed=True)
