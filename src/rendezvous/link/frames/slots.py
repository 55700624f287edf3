"""Find the street that fills a frame's slot."""

from __future__ import annotations

from typing import Literal, NamedTuple

from rendezvous.index.area_index import AreaIndex
from rendezvous.index.streets import Street, StreetFits
from rendezvous.link.mentions import Kind, Mention
from rendezvous.text.concepts import Span
from rendezvous.text.parse import Parse
from rendezvous.text.phrasing import Phrasing
from rendezvous.text.street_names import NUMBERED, StreetName, street_grammar

# A longer run of tokens is preferred to a shorter one if it fits at least this share as well.
LONGER_FIT = 0.66
# A street that is named by a letter may have a type and two directions besides.
LONGEST_LETTERED = 4


class SaidStreet(NamedTuple):
    span: Span
    name: StreetName
    fits: StreetFits
    is_firm: bool
    """Whether it is surely meant as a street, by its type, its number or its capital."""

    @property
    def fit(self) -> float:
        return self.fits.best

    @property
    def best_roads(self) -> tuple[int, ...]:
        return self.fits.best_roads

    @property
    def mention(self) -> Mention:
        return Mention(Kind.STREET, *self.span, self.fits.referents, fit=self.fits.best)


class StreetSlots:
    """`mended` is the parse's text with its typos of keywords corrected, and `found` its mentions."""

    def __init__(self, parse: Parse, mended: Phrasing, found: list[Mention], index: AreaIndex) -> None:
        self.index, self.text = index, parse.phrasing
        self._grammar = street_grammar(self.text.language)
        self._tokens, self._mended = self.text.tokens, mended.tokens
        self._taken = self.text.measured
        for side in parse.sides:
            if len(side.span.indices) > 1:
                self._taken = self._taken.union(side.span.indices)
        # A stop or a shop may be named for its corner or its address, and is then no rival to that.
        self._places = [
            one
            for one in found
            if one.kind == Kind.NAME
            and one.is_whole_name
            and self._is_own_name(one)
            and not any(other.span == one.span and other.kind == Kind.STREET for other in found)
        ]
        self._found: dict[tuple[Span, str], SaidStreet | None] = {}
        self._read: dict[tuple[int, int], SaidStreet | None] = {}

    def street(self, slot: Span, touching: Literal["first", "last", "both"]) -> SaidStreet | None:
        """The longest street in a slot that has its first token, its last, or both."""
        if (slot, touching) not in self._found:
            first, stop = slot
            spans = [(first, stop)]
            if touching == "first":
                spans = [(first, end) for end in range(first + 1, stop + 1)]
            elif touching == "last":
                spans = [(begin, stop) for begin in reversed(range(first, stop))]
            best = None
            for span in spans:
                if span not in self._read:
                    self._read[span] = self._street(Span(*span)) if self._may_be_street(*span) else None
                if (said := self._read[span]) and (
                    best is None or said.fits.best >= LONGER_FIT * best.fits.best
                ):
                    best = said
            self._found[slot, touching] = best
        return self._found[slot, touching]

    def _match(self, name: StreetName) -> dict[Street, float]:
        fits = self.index.streets.match(name)
        return fits if fits or not self.text.is_spoken else self.index.streets.sounding_like(name)

    def _may_be_street(self, first: int, stop: int) -> bool:
        """Most runs of prose are told from a street's name without reading them as one."""
        # "West Side Highway" has no side in it.
        is_typed = stop - 1 not in self._taken and self._grammar.type_of(self._tokens[stop - 1])
        if not (self.text.measured if is_typed else self._taken).isdisjoint(range(first, stop)):
            return False
        tokens, function_words = self._tokens[first:stop], self.text.say.function_word
        begins_well = tokens[0].folded not in function_words or self._grammar.leads(tokens[0])
        if begins_well and tokens[-1].folded not in function_words:
            return True
        # "Avenue A", "I 87"
        if len(tokens) <= LONGEST_LETTERED and any(len(token.folded) == 1 for token in tokens):
            return True
        return any(token.is_count for token in tokens[1:][-2:])

    def _street(self, span: Span) -> SaidStreet | None:
        text, tokens, say = self.text, self._tokens[span.first : span.stop], self.text.say
        if len(tokens) > 1 and self._grammar.type_of(self._mended[span.stop - 1]):
            tokens[-1] = self._mended[span.stop - 1]
        name = self._grammar.read(tokens)
        if text.originals and (typed := text.as_typed(*span)):
            # "Via Roma" is on the map as it is typed, and "calle Walnut" as it reads in English.
            # "Calle quince" is there with its number in digits.
            numbers = {token.start: token for token in tokens if token.number is not None}
            spans = [(token.start, token.end) for token in numbers.values()]
            digits = [numbers.get(t.start, t) for t in typed if not any(a < t.start < b for a, b in spans)]
            names = (self._grammar.read(typed), self._grammar.read(digits), name)
            name = max(names, key=lambda one: max(self._match(one).values(), default=0))
        fits = self.index.streets.fits(name, text.is_spoken)
        if not fits or self._is_part_of_more(span, name):
            return None
        is_lettered = name.is_letter and (name.type or text.text[tokens[0].start].isupper())
        ends = (tokens[0].folded, tokens[-1].folded)[name.type != "" and name.is_type_first :]
        if not is_lettered and not say.function_word.isdisjoint(ends):
            return None if name.core[0] != NUMBERED else SaidStreet(span, name, fits, is_firm=True)
        is_worded = self.index.gazetteer.classes.generic.issuperset([token.key for token in tokens])
        is_capital = text.text[tokens[0].start].isupper()
        if (
            is_worded
            and not is_capital
            and text.word(span.first - 1) in say.definite_article | say.indefinite_article
        ):
            return None
        return SaidStreet(
            span, name, fits, bool(name.type) or tokens[0].is_ordinal or (is_capital and not is_worded)
        )

    def _is_own_name(self, place: Mention) -> bool:
        """Whether it ends in a kind of place, or has nothing of a corner or an address in it."""
        tokens, joiners = self._tokens[place.first : place.stop], self.text.say.corner_joiner
        if tokens[-1].key in self.index.gazetteer.classes.category_words:
            return not self._grammar.type_of(tokens[-1])
        return not any(
            token.number is not None or token.word in joiners or self._grammar.type_of(token)
            for token in tokens
        ) and all(token.gap == " " for token in tokens[1:])

    def _is_part_of_more(self, span: Span, name: StreetName) -> bool:
        """ "Park" is no street in "Park Terrace", nor "West" in "West 168th Street" or "West End Market"."""
        for place in self._places:
            if place.holds(span) and place.span != span:
                return True
        if name.is_letter and not name.type:
            # The letters of "- A, C, E" are lines, not avenues.
            beside = self._tokens[max(span.first - 1, 0) : span.stop + 1]
            letters = sum(len(token.folded) == 1 for token in beside)
            if letters > 1 or beside[-1].gap == "," == self._tokens[span.first].gap:
                return True
        if name.type or self.text.pauses_at(span.stop):
            return False
        following = self._mended[span.stop]
        is_type = self._grammar.type_of(following) and len(following.folded) > 1
        is_direction = all(token.bearing_deg is not None for token in self._tokens[span.first : span.stop])
        # "South" is a street before its corner, or before the ends of a stretch.
        is_apart = (following.bearing_deg or 0) % 90 or following.word in self.text.say.between
        return bool(
            is_type or (is_direction and not is_apart and following.word not in self.text.say.function_word)
        )
