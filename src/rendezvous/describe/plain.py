"""The grammar's plain wording: what a person would say, with full names and round metres."""

from __future__ import annotations

import re
from random import Random

from rendezvous.describe.agreement import rewritten
from rendezvous.describe.wordbook import Noun, Wordbook
from rendezvous.describe.wording import Length, Wording, kinds_of
from rendezvous.geo import COMPASS
from rendezvous.maps.tile_index import INTERSECTION
from rendezvous.maps.words import fold
from rendezvous.relations.clues import Clue
from rendezvous.relations.naming import Naming, Reference
from rendezvous.text.language import load_language
from rendezvous.text.templates import NO_GENDER, THE, WRITING, A, Piece, Slots, Text, article

CLOSE_M, SMALL_M = 50, 80


def is_corner(reference: Reference) -> bool:
    """Whether it goes by the two streets that meet there."""
    return reference.site.kind == INTERSECTION and reference.street is None


def is_on_the_road(naming: Naming, goal: Reference) -> bool:
    return any(kind in WRITING["on_the_road"] for kind in kinds_of(naming, goal.site.row))


def category_of(naming: Naming, book: Wordbook, row: int) -> int | None:
    """The category that says most about a place: that of its main tag, unless it is broad."""
    main = naming.geometry.places[row].category

    def preference(category: int) -> tuple[bool, bool, bool]:
        entry = naming.categories[category]
        return entry.words[0] in WRITING["vague"], entry.words[0] in WRITING["broad"], main not in entry.tags

    sayable = (one for one in naming.categories_of.get(row, ()) if book.nouns(naming.categories[one]))
    best = min(sayable, key=preference, default=None)
    return None if best is None or naming.categories[best].words[0] in WRITING["unsaid"] else best


def has_plain_name(naming: Naming, book: Wordbook, row: int) -> bool:
    """Whether people would call it by its name."""
    return (
        naming.names.get(row, "\0").isprintable()
        and fold(naming.names[row]) not in book.kind_words
        and naming.geometry.places[row].category not in WRITING["nameless_tags"]
        and not any(kind in WRITING["nameless"] for kind in kinds_of(naming, row)[:1])
    )


def are_alike(book: Wordbook, name: str, other: str) -> bool:
    """Whether two names may be of one thing: one holds the other, but for its article."""
    short, long = sorted(
        (fold(re.sub(book.grammar["own_article"], "", own.lower()) or own) for own in (name, other)), key=len
    )
    return bool(short) and short in long


def _kind(noun: Noun, row: int) -> Text:
    return [article(noun.gender), Piece(noun.word, "category", row)]


class PlainWording(Wording):
    """Each choice that `Wording` leaves to chance is made the plain way."""

    def __init__(self, naming: Naming, book: Wordbook) -> None:
        super().__init__(naming, book, Random(0))

    def say(self, rule: str, **slots: str | Text) -> Text:
        return self.book.rules.expand(rule, slots, None)

    def streets(self, first: int, second: int) -> Slots:
        return {"first": self.street(first), "second": self.street(second)}

    def category(self, category: int, row: int | None = None) -> Noun:
        geometry, plain = self.naming.geometry, self.book.plain
        kind, noun = self.naming.categories[category].words[0], self._nouns(category)[0]
        if row is not None:
            tagged = plain.get("tagged_words", {}).get(kind, {})
            entries = [tagged.get(f"{key}={value}") for key, value in geometry.places[row].tags.items()]
            if geometry.site(row).size_m < SMALL_M:
                entries.append(plain.get("small_words", {}).get(kind))
            if entry := next(filter(None, entries), None):
                return self.book.noun(entry)
        if entry := plain.get("words", {}).get(kind):
            return self.book.noun(entry)
        is_listed = fold(noun.word) in self.book.kind_words
        return noun if is_listed else noun._replace(word=rewritten(noun.word, plain.get("tag_rewrites", ())))

    def thing(self, reference: Reference, form: str = THE) -> Text:
        site = reference.site
        if is_corner(reference):
            return self.say("common.corner_of", **self.streets(site.street, site.cross_street))
        if reference.category is None:
            return super().thing(reference, form)
        return _kind(self.category(reference.category, site.row), site.row)

    def goal(self, goal: Reference) -> Text:
        """A name comes with the place's kind, unless it tells that itself or is a chain's."""
        row = goal.site.row
        if goal.category is not None:
            return self.thing(goal)
        if self._is_chain(row) and row not in self.naming.unique:
            return self._name(row, "branch")
        return self._with_kind("common.introduced", row)

    def _with_kind(self, rule: str, row: int) -> Text:
        own, name = the_name = self._name(row)
        if (noun := self._untold_kind(row)) is None:
            return the_name
        the, word = the_kind = _kind(noun, row)
        slots = {
            "name": [name],
            "the_name": the_name,
            "category": [word],
            "a_kind": [the._replace(form=A), word],
        }
        return self.say(rule, **slots, **({"the_kind": the_kind} if own.gender == NO_GENDER else {}))

    def _is_chain(self, row: int) -> bool:
        return self.naming.geometry.places[row].tags.get("brand") == self.naming.names[row]

    def _untold_kind(self, row: int) -> Noun | None:
        """What a named place is, unless the name says that, or something like it."""
        book, category = self.book, category_of(self.naming, self.book, row)
        if category is None or (entry := self.naming.categories[category]).words[0] in WRITING["vague"]:
            return None
        noun, said = self.category(category, row), fold(self.naming.names[row])
        group = (book.nouns(other) for other in load_language().categories if other.group == entry.group)
        akin = {fold(nouns[0].word) for nouns in group if nouns}
        is_told = any(fold(own.word).split()[0] in said for own in (noun, *book.nouns(entry)))
        return None if is_told or not akin.isdisjoint(said.split()) else noun

    def _either_way(self, first: int, second: int) -> tuple[int, int]:
        return first, second

    def _named(self, row: int, form: str) -> Text:  # noqa: ARG002
        """A small business is found by its kind as much as by its name, if both are short."""
        name, noun, naming, plain = (
            self.naming.names[row],
            self._untold_kind(row),
            self.naming,
            self.book.plain,
        )
        words = fold(name).split()
        is_short = noun and max(len(words), len(noun.word.split())) <= plain["most_words_with_kind"]
        is_known = not {"brand", "wikidata", "wikipedia"}.isdisjoint(naming.geometry.places[row].tags)
        is_determined = "determined" in plain and re.match(plain["determined"], name.lower())
        if is_short and self.book.kind_words.isdisjoint(words) and not is_known and not is_determined:
            groups = {naming.categories[category].group for category in naming.categories_of[row]}
            if not groups.isdisjoint(WRITING["business_groups"]):
                return self._with_kind("common.with_kind", row)
        return self._name(row)

    def direction(self, point: int) -> Text:
        return [self.book.term(COMPASS[point % 8])]

    def number(self, number: float) -> Text:
        return [Piece(self.book.digits(number), "number")]

    def length(self, length: Length) -> Text:
        amount, unit = length
        if amount == 1:
            return self.say(f"{unit}.exactly_1")
        return self.say(
            f"{unit}.any", n=self.book.spelt(int(amount)) if unit == "block" else self.number(amount)
        )

    def distance(self, metres: float) -> Text:
        step = 10 if metres < 160 else 50 if metres < 600 else 100 if metres < 2000 else 500
        metres = round(metres / step) * step
        return self.length(Length(metres, "meter") if metres < 1000 else Length(metres / 1000, "kilometer"))

    def clause(self, clue: Clue, goal: Reference, before: Text) -> Text:
        """As `phrase`, in a way that suits the goal, the landmark and the words before it."""
        kinds = {kind for mark in clue.landmarks for kind in kinds_of(self.naming, mark.site.row)}
        emphasis = self.book.plain["emphasis"]
        switches = {
            "is_close": clue.span_m < CLOSE_M
            and not any(piece.text.startswith(emphasis) for piece in before),
            "after_kind": goal.category is not None and not before,
            "is_surface": not kinds.isdisjoint(WRITING["surfaces"]),
            "is_grounds": not kinds.isdisjoint(WRITING["grounds"]),
            "is_junction": is_on_the_road(self.naming, goal),
        }
        slots = self.slots(clue) | {name: "" for name, is_on in switches.items() if is_on}
        return self.say(f"{clue.relation}.phrase", **slots)
