"""Find the towns, districts, postcodes and large places that a text says the goal is in."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rendezvous.geo import Array
from rendezvous.index.area_index import AreaIndex
from rendezvous.index.named_areas import NamedArea
from rendezvous.link.constraints import Constraint, fading
from rendezvous.link.mentions import NEARLY_WHOLE, Kind, Mention
from rendezvous.text.concepts import Span
from rendezvous.text.frames.address import Address
from rendezvous.text.frames.area import LONGEST_AREA, Area
from rendezvous.text.parse import Parse
from rendezvous.text.tokens import POINT

# A town elsewhere must be this large to be meant by an ordinary word, or by a name that nothing sets apart.
WELL_KNOWN, FAMOUS = 100_000, 1_000_000
# People are this likely to give the wrong area for a spot, when the map has that area.
MISTAKEN = 0.01
# A name that is a town elsewhere may be a street or a shop here, if the goal is this near that.
NAMESAKE_M = 100
# A place of this radius can hold others, and what is this near it is said to be in it.
HOLDER_M, BESIDE_M = 70, 120
# A place of this radius or prominence is meant before a district of its name.
SIZEABLE_M, PROMINENT = 15, 0.8
# A large town is as good as off the map if its part of it has less than this share of the map's radius.
FRINGE = 0.2
LONGEST_CODE, LONGEST_UNSURE = 2, 3
# The likelihood left by words that may be a town elsewhere, and by a large place that is mapped in part.
UNSURE, PARTLY_MAPPED = 0.02, 0.3


class _Found(NamedTuple):
    span: Span
    area: NamedArea


class AreaLinker:
    """`names` are all the runs of tokens that fit a name on the map."""

    def __init__(self, parse: Parse, names: list[Mention], index: AreaIndex) -> None:
        self._parse, self._text, self._index = parse, parse.phrasing, index
        self._names = [name for name in names if name.kind != Kind.CATEGORY]
        self._words = [token.folded for token in self._text.tokens]

    def constraints(self) -> list[Constraint]:
        found: list[Constraint] = []
        for frame in self._parse.areas:
            named = self._cued(frame) if frame.is_cued else [*self._peeled(frame), *self._leading(frame)]
            for one in [self._constraint(one, frame) for one in named] or [
                *self._holder(frame),
                *self._unsure(frame),
            ]:
                if all(set(one.span.indices).isdisjoint(other.span.indices) for other in found):
                    found.append(one)
        return found

    def _cued(self, frame: Area) -> list[_Found]:
        text, first = self._text, frame.slot.first
        for stop in reversed(range(first + 1, frame.slot.stop + 1)):
            runs_on = not text.pauses_at(stop) and text.word(stop) not in text.say.function_word
            if (
                not runs_on
                and (named := self._named(Span(first, stop)))
                and self._is_meant(named, is_apart=True)
            ):
                return [named]
        return []

    def _peeled(self, frame: Area) -> list[_Found]:
        """The areas that a clause ends in: "... Chelsea Manhattan", "Brooklyn NY 11215"."""
        (first, stop), found = frame.slot, list[_Found]()
        while stop > first:
            named = self._postcode(frame, stop) or self._longest(first, stop)
            if named:
                found.append(named)
            elif stop < frame.slot.stop or not self._is_code(Span(stop - 1, stop)):
                break
            stop = named.span.first if named else stop - 1
        while found:
            is_apart = found[-1].span.first == first and (
                first > 0 or found[0].span.stop == len(self._text.tokens)
            )
            if self._is_meant(
                found[-1],
                is_apart=is_apart,
                is_qualified=len(found) > 1,
                is_whole=found[-1].span.first == first,
            ):
                break
            found.pop()
        return found

    def _longest(self, first: int, stop: int) -> _Found | None:
        """The area with the longest name that ends at `stop`."""
        begin = stop
        while begin > max(first, stop - LONGEST_AREA) and not self._words[begin - 1].isdigit():
            begin -= 1
        for at in range(begin, stop):
            if named := self._named(Span(at, stop)):
                return named
        return None

    def _leading(self, frame: Area) -> Iterator[_Found]:
        """The town of "Schaan Landstrasse 21"."""
        if frame.slot.first == 0 and any(
            isinstance(one, Address) and not one.is_number_first for one in self._parse.frames
        ):
            for street in self._names:
                named = (
                    self._named(Span(0, street.first))
                    if street.kind == Kind.STREET and 0 < street.first <= LONGEST_AREA
                    else None
                )
                if (
                    named
                    and named.area.is_mapped
                    and named.area.kind == "town"
                    and self._is_meant(named, is_apart=True)
                ):
                    yield named

    def _postcode(self, frame: Area, stop: int) -> _Found | None:
        span = min([span for span in frame.postcodes if span.stop == stop], default=None)
        return _Found(span, self._index.named_areas.postcode(self._folded(span))) if span else None

    def _folded(self, span: Span) -> str:
        if self._text.originals:
            return " ".join(token.folded for token in self._text.as_typed(*span))
        return " ".join(self._words[span.first : span.stop])

    def _is_code(self, span: Span) -> bool:
        """Whether it could be the letters of a state or a province."""
        return len(self._folded(span)) <= LONGEST_CODE and self._folded(span).isalpha()

    def _named(self, span: Span) -> _Found | None:
        tokens, generic = self._text.tokens[span.first : span.stop], self._index.gazetteer.classes.generic
        words = self._words[span.first : span.stop]
        if tokens[-1].key in self._text.say.function_word or POINT in words or any(map(str.isdigit, words)):
            return None
        if len(tokens) == 1 and tokens[0].key in generic and not self._is_code(span):
            return None
        area = self._index.named_areas.named(self._folded(span))
        return _Found(span, area) if area else None

    def _is_meant(
        self, named: _Found, *, is_apart: bool, is_qualified: bool = False, is_whole: bool = False
    ) -> bool:
        """`is_apart`: punctuation or a cue sets it apart. `is_qualified`: a state or a postcode follows."""
        (span, area), text = named, self._text
        is_attached = not (is_apart or is_whole)
        if is_attached and (
            not text.is_brief
            or text.word(span.first - 1)
            in text.language.ordinary_words - text.say.street_type - text.language.spellings.keys()
        ):
            return False
        if any(
            name.is_whole_name and name.overlaps(span) and not name.is_within(span) for name in self._names
        ):
            return False
        if (
            is_attached
            and area.presence != "here"
            and text.say.no_area_cue.before(text.words, span.first) < span.first
        ):
            return False
        if area.kind == "postcode":
            return True
        if area.kind == "district" and (not text.is_brief or self._is_place_too(span)):
            return False
        if self._is_code(span):
            # "NE" is a corner, and what follows a dash an agency's code.
            is_set_off = self._follows_comma(span) and text.tokens[span.first].bearing_deg is None
            return area.presence == "here" or ((is_qualified or is_set_off) and text.typed(*span).isupper())
        if area.presence == "here" or is_qualified:
            return True
        tokens = text.tokens[span.first : span.stop]
        is_word = len(tokens) == 1 and self._index.gazetteer.classes.is_common(tokens[0])
        is_capital = text.text[tokens[0].start].isupper() or text.text.islower()
        is_known = area.population >= WELL_KNOWN or area.kind in ("state", "country")
        return is_capital and (is_known or not is_word) if is_apart else is_known and not is_word

    def _follows_comma(self, span: Span) -> bool:
        return self._text.text[: self._text.tokens[span.first].start].rstrip().endswith(",")

    def _unsure(self, frame: Area) -> Iterator[Constraint]:
        """Ordinary words after a comma that may be a town: "Garden City", "Bay Ridge"."""
        span, text = frame.slot, self._text
        if (
            frame.is_cued
            or not text.is_brief
            or len(span.indices) > LONGEST_UNSURE
            or not self._follows_comma(span)
        ):
            return
        words, generic = text.words[span.first : span.stop], self._index.gazetteer.classes.generic
        if self._bearers(span) or not all(word.isalpha() and len(word) > LONGEST_CODE for word in words):
            return
        if len(words) == 1 and (words[0] in text.say.filler or text.tokens[span.first].key in generic):
            return
        is_ground = (
            len(words) > 1 and words[-1] in text.say.landform and words[0] not in text.say.function_word
        )
        is_titled = text.text[text.tokens[span.first].start].isupper() or text.text.islower()
        if is_titled and (is_ground or self._index.named_areas.may_be_named(self._folded(span))):
            yield Constraint(span, span, lambda at: np.full(len(at), UNSURE), "unknown_area")

    def _bearers(self, span: Span, least_fit: float = NEARLY_WHOLE) -> list[int]:
        """The places and streets of this very name."""
        return [
            row
            for name in self._names
            if name.referents
            and name.stop == span.stop
            and not name.is_misspelt
            and span.first
            in (
                name.first,
                self._text.say.definite_article.before(self._text.words, name.first),
                name.first + 1,
            )
            for row, quality in name.referents.items()
            if quality >= (least_fit if name.kind == Kind.NAME else 0.6)
        ]

    def _is_place_too(self, span: Span) -> bool:
        """Whether a park, a square or a station has the district's name."""
        area = self._index.area
        return any(
            (area.sites["size_m"][row] > SIZEABLE_M or area.sites["prominence"][row] >= PROMINENT)
            and (place := area.place_label(row))
            and (not place.category.startswith("place=") or place.category == "place=square")
            for row in self._bearers(span)
        )

    def _constraint(self, named: _Found, frame: Area) -> Constraint:
        (span, area), say = named, self._text.say
        cue = say.area_cue.before(self._text.words, say.definite_article.before(self._text.words, span.first))
        is_last = not frame.is_cued and span.stop == frame.slot.stop - 1
        taken = Span(
            cue if cue < span.first and self._text.words[cue] in say.area_cue else span.first,
            span.stop + is_last,
        )
        if area.presence != "elsewhere":
            is_fringe = (
                area.kind == "town"
                and area.population >= WELL_KNOWN
                and area.radius_m < FRINGE * self._index.radius_m
            )
            return Constraint(
                span,
                taken,
                lambda at: np.maximum(area.holds(at), MISTAKEN),
                "outside_map"
                if is_fringe or (area.kind == "postcode" and area.centre is None)
                else "outside_area",
                area.label,
                area.centre,
                area.radius_m,
                is_on_map=True,
            )
        return self._elsewhere(named, taken, frame)

    def _elsewhere(self, named: _Found, taken: Span, frame: Area) -> Constraint:
        """An area that is not on the map, unless its name is that of a street or a place here."""
        (span, area), say = named, self._text.say
        is_subject = say.function_word.union(say.filler).issuperset(self._text.words[: span.first])
        rows = [] if self._is_code(span) else self._bearers(span)
        if not is_subject and area.population >= WELL_KNOWN:
            rows = [row for row in rows if not self._index.area.place_label(row)]
        if not rows:
            return Constraint(span, taken, lambda at: np.zeros(len(at)), "outside_map", area.label)
        shapes = self._index.shapes(tuple(rows))
        is_famous = area.kind in ("state", "country") or area.population >= FAMOUS
        # By itself, "Chicago" is more likely the city than a shop of that name.
        weight = MISTAKEN if is_subject and (is_famous or frame.is_cued) else 1

        def likelihood(at: Array) -> Array:
            return weight * fading(shapes.distance_m(at), NAMESAKE_M)

        return Constraint(
            span, Span(span.first, span.first) if is_subject else taken, likelihood, "outside_map", area.label
        )

    def _holder(self, frame: Area) -> Iterator[Constraint]:
        """The park of "Pier 57, Hudson River Park"."""
        span, area = frame.slot, self._index.area
        if (
            frame.is_cued
            or not span.first
            or not self._text.is_brief
            or self._text.tokens[span.first].gap != ","
        ):
            return
        rows = [row for row in self._bearers(span, 0.95) if area.place_label(row)]
        if not rows or area.sites["size_m"][rows].max() < HOLDER_M:
            return
        largest, shapes = rows[area.sites["size_m"][rows].argmax()], self._index.shapes(tuple(rows))
        place = self._index.labels.place(largest)

        # A distinctive name outweighs the outline, which may be only a part of the place.
        is_common = self._index.gazetteer.classes.is_common
        has_name = any(
            name.kind == Kind.NAME
            and name.is_whole_name
            and name.length > 1
            and name.stop <= span.first
            and any(
                token.is_count or not is_common(token) for token in self._text.tokens[name.first : name.stop]
            )
            for name in self._names
        )

        def likelihood(at: Array) -> Array:
            return np.maximum(
                fading(shapes.distance_m(at), BESIDE_M), PARTLY_MAPPED if has_name else MISTAKEN
            )

        radius_m = float(np.quantile(np.abs(shapes.middle - area.at[largest]), 0.8))
        yield Constraint(
            span,
            span,
            likelihood,
            "outside_area",
            place.label if place else None,
            area.at.item(largest),
            radius_m,
            is_on_map=True,
        )
