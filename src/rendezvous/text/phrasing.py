"""A description's tokens and distances, from which frames are recognised."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rendezvous.geo import Point
from rendezvous.text.concepts import Concepts, Span
from rendezvous.text.gloss.detection import Detection, detect
from rendezvous.text.language import Language
from rendezvous.text.language_codes import ENGLISH
from rendezvous.text.quantities import Quantity, find_quantities
from rendezvous.text.tokens import PAUSES, Token, as_tokens, respelt, word_tokens
from rendezvous.text.word_classes import word_classes

# No longer text is a bare statement of a place. It is prose, which the network reads.
BRIEF_TOKENS, BRIEF_CALL_TOKENS = 26, 60
LONGEST_SLOT = 7


@dataclass(frozen=True)
class Phrasing:
    text: str
    language: Language
    tokens: list[Token]
    words: list[str]
    """The tokens' words."""
    quantities: list[Quantity]
    is_call: bool = False
    """Whether it is someone's own account of where they are, and not directions."""
    code: str = ENGLISH
    """The language that the text was read in."""
    originals: Sequence[Token] = ()
    """If the tokens are glosses of another language: those as typed, in which names are sought."""
    is_unknown: bool = False
    """Whether it seems to be in a language that has no folder."""
    say: Concepts = field(init=False, repr=False)
    is_brief: bool = field(init=False)
    is_spoken: bool = field(init=False)
    """Whether a speech recogniser may have written it."""
    measured: frozenset[int] = field(init=False)
    """The tokens that state distances."""
    _pauses: list[bool] = field(init=False, repr=False)
    """Before each token, and after the last."""

    @classmethod
    def from_text(
        cls, text: str, language: Language, *, near: Point | None = None, code: str | None = None
    ) -> Phrasing:
        typed, originals = word_tokens(text, language, near=near), []
        found = Detection(code) if code else detect(text, typed, language)
        if source := found.borrowed or (found.code != ENGLISH and found.code):
            # A cold start in English does not wait for these.
            from rendezvous.text.gloss.glosser import Glosser
            from rendezvous.text.gloss.lookup import PhraseFinder
            from rendezvous.text.gloss.prepositions import with_english_prepositions
            from rendezvous.text.gloss.word_order import in_english_order

            lookup = PhraseFinder(text, typed, source, language, is_borrowed=bool(found.borrowed))
            glosses = list(Glosser(lookup).glosses())
            originals = as_tokens(typed, text, language)
            typed = with_english_prepositions(in_english_order(glosses, lookup.glossary, language), language)
        tokens = as_tokens(typed, text, language)
        for index, token in enumerate(tokens[1:], 1):
            if tokens[index - 1].number is not None:
                tokens[index] = _as_unit(token, language)
        words = [token.word for token in tokens]
        _mark_bearings(text, tokens, words, language.concepts)
        return cls(
            text,
            language,
            tokens,
            words,
            find_quantities(tokens, words, language),
            False,
            found.code,
            originals,
            found.is_unknown,
        )

    def __post_init__(self) -> None:
        # Nearly every text needs all of these, and a cached property costs more than any of them.
        is_brief = len(self.tokens) <= (BRIEF_CALL_TOKENS if self.is_call else BRIEF_TOKENS)
        vars(self).update(
            say=self.language.concepts,
            is_brief=is_brief,
            is_spoken=self.is_call or (is_brief and self.text.islower()),
            measured=frozenset([index for one in self.quantities for index in range(one.first, one.stop)]),
            _pauses=[*[token.gap in PAUSES for token in self.tokens], True],
        )

    def word(self, index: int) -> str:
        """Empty beyond either end."""
        return self.words[index] if 0 <= index < len(self.words) else ""

    def pauses_at(self, index: int) -> bool:
        """Whether punctuation or the end of the text comes before this token."""
        return index >= len(self.tokens) or self.tokens[index].gap in PAUSES

    def clause(self, index: int) -> Span:
        """The tokens around one that no pause parts from it."""
        pauses, first = self._pauses, index
        while not pauses[first]:
            first -= 1
        return Span(first, pauses.index(True, index + 1))

    def slot_from(self, first: int) -> Span:
        """The tokens that a name beginning at `first` could take."""
        stop = self.clause(first).stop if first < len(self.tokens) else first
        return Span(first, min(stop, first + LONGEST_SLOT))

    def slot_until(self, stop: int) -> Span:
        """The tokens that a name ending at `stop` could take."""
        return Span(max(self.clause(stop - 1).first, stop - LONGEST_SLOT) if stop > 0 else 0, stop)

    def characters(self, first: int, stop: int) -> tuple[int, int]:
        if self.originals:
            # Glosses are in the order of English.
            tokens = self.tokens[first:stop]
            return min(token.start for token in tokens), max(token.end for token in tokens)
        return self.tokens[first].start, self.tokens[stop - 1].end

    def as_typed(self, first: int, stop: int) -> list[Token]:
        """The tokens as they were before any gloss."""
        if not self.originals:
            return self.tokens[first:stop]
        start, end = self.characters(first, stop)
        return [token for token in self.originals if start < token.end and token.start < end]

    def span_of(self, first: int, stop: int) -> Span | None:
        """The tokens that some of the originals became. None if those are only part of a glossed phrase."""
        start, end = self.originals[first].start, self.originals[stop - 1].end
        inside = [at for at, token in enumerate(self.tokens) if start < token.end and token.start < end]
        span = Span(inside[0], inside[-1] + 1) if inside else None
        return span if span and start <= (own := self.characters(*span))[0] and own[1] <= end else None

    def typed(self, first: int, stop: int) -> str:
        return self.text[slice(*self.characters(first, stop))]


def _as_unit(token: Token, language: Language) -> Token:
    """The token after a number, or the unit that it is a typo of. "12 Milo Street" has none."""
    classes = word_classes(language)
    if token.is_capital or token.point or len(token.word) < 4 or classes.is_common(token):
        return token
    near = [unit for spelling in {token.word, token.key} for unit in classes.units.near(spelling, 1)]
    return respelt(token, min(near)[1], language) if near else token


def _mark_bearings(text: str, tokens: list[Token], words: list[str], say: Concepts) -> None:
    """Give a direction to the number of "bearing 120" or "heading 120 degrees"."""
    for _, index in say.bearing.find(words):
        if index < len(tokens) and tokens[index].is_count and (degrees := tokens[index].number or 0) <= 360:
            token, is_last = tokens[index], index + 1 == len(tokens)
            is_marked = text[token.end : token.end + 1] in "°º" or (
                not is_last and words[index + 1] in say.degrees
            )
            if is_marked or is_last or tokens[index + 1].follows_pause or words[index + 1] in say.origin_cue:
                tokens[index] = replace(token, bearing_deg=degrees)
