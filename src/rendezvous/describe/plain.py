"""The grammar's plain wording: what a person would say, with full names and round metres."""

from __future__ import annotations

import re
from random import Random
from typing import Literal

from rendezvous.describe.wording import Length, Wording, indefinite_article, number_in_words
from rendezvous.geo import COMPASS
from rendezvous.maps.tile_index import INTERSECTION
from rendezvous.maps.words import fold
from rendezvous.relations.clues import Clue
from rendezvous.relations.naming import KIND_WORDS, Naming, Reference
from rendezvous.text.language import load_language
from rendezvous.text.templates import GRAMMAR, PLAIN, Piece, Slots, Text

CLOSE_M, SMALL_M = 50, 80
_ARTICLE = re.compile("^((the|le|la|les) |l['’])")
# An article, a number or an owner leaves no room for "the".
_DETERMINED = re.compile(rf"{_ARTICLE.pattern}|(one|two|three|four|five|six|\d+) |.*['’]s\b")


def kinds_of(naming: Naming, row: int) -> list[str]:
    """The first word of each of a place's categories."""
    return [naming.categories[category].words[0] for category in naming.categories_of.get(row, ())]


def is_corner(reference: Reference) -> bool:
    """Whether it goes by the two streets that meet there."""
    return reference.site.kind == INTERSECTION and reference.street is None


def is_on_the_road(naming: Naming, goal: Reference) -> bool:
    return any(kind in PLAIN["on_the_road"] for kind in kinds_of(naming, goal.site.row))


def category_of(naming: Naming, row: int) -> int | None:
    """The category that says most about a place: that of its main tag, unless it is broad."""
    main = naming.geometry.places[row].category

    def preference(category: int) -> tuple[bool, bool, bool]:
        entry = naming.categories[category]
        return entry.words[0] in PLAIN["vague"], entry.words[0] in PLAIN["broad"], main not in entry.tags

    best = min(naming.categories_of.get(row, ()), key=preference, default=None)
    return None if best is None or naming.categories[best].words[0] in ("building", "office") else best


def has_plain_name(naming: Naming, row: int) -> bool:
    """Whether people would call it by its name."""
    return (
        naming.names.get(row, "\0").isprintable()
        and naming.geometry.places[row].category not in PLAIN["nameless_tags"]
        and not any(kind in PLAIN["nameless"] for kind in kinds_of(naming, row)[:1])
    )


def are_alike(name: str, other: str) -> bool:
    """Whether two names may be of one thing: one holds the other, but for its article."""
    short, long = sorted((fold(_ARTICLE.sub("", own.lower()) or own) for own in (name, other)), key=len)
    return bool(short) and short in long


def _of_trade(word: str) -> str:
    """A shop that is worded from its tag, as people say it: not "hats shop" or "travel agency shop"."""
    trade = word.removesuffix(" shop")
    if trade == word or word in KIND_WORDS or trade.endswith(tuple(PLAIN["plural_wares"])):
        return word
    if trade.endswith(tuple(PLAIN["trades"])):
        return trade
    return re.sub(r"(?:(?<=[cs]h)e)?(?<!s)s shop$", " shop", word)


class PlainWording(Wording):
    """Each choice that `Wording` leaves to chance is made the plain way."""

    def __init__(self, naming: Naming) -> None:
        super().__init__(naming, Random(0))

    def say(self, rule: str, **slots: str | Text) -> Text:
        return GRAMMAR.expand(rule, slots, None)

    def streets(self, first: int, second: int) -> Slots:
        return {"first": self.street(first), "second": self.street(second)}

    def category(self, category: int, row: int | None = None) -> str:
        geometry, word = self.naming.geometry, self.naming.categories[category].words[0]
        if row is not None:
            tagged, tags = (
                PLAIN["tagged_words"].get(word, {}),
                map("=".join, geometry.places[row].tags.items()),
            )
            word = next((tagged[tag] for tag in tags if tag in tagged), word)
            word = PLAIN["small_words"].get(word, word) if geometry.site(row).size_m < SMALL_M else word
        return str(PLAIN["words"].get(word) or _of_trade(word))

    def thing(self, reference: Reference, article: Literal["the", "a", ""] = "the") -> Text:
        if is_corner(reference):
            return [Piece("the corner of "), *super().thing(reference, article)]
        if reference.category is None:
            return super().thing(reference, article)
        return [
            Piece("the "),
            Piece(self.category(reference.category, reference.site.row), "category", reference.site.row),
        ]

    def goal(self, goal: Reference) -> Text:
        """A name comes with the place's kind, unless it tells that itself or is a chain's."""
        row = goal.site.row
        if goal.category is not None:
            return self.thing(goal)
        is_branch = self._is_chain(row) and row not in self.naming.unique
        name, word = self._name(row, is_one_of_many=is_branch), self._untold_kind(row)
        if word is None or is_branch:
            return name
        kind = [Piece(f"{indefinite_article(word)} "), Piece(word, "category", row)]
        return self.say("common.introduced", name=name, a_kind=kind)

    def _is_chain(self, row: int) -> bool:
        return self.naming.geometry.places[row].tags.get("brand") == self.naming.names[row]

    def _untold_kind(self, row: int) -> str | None:
        """What a named place is, unless the name says that, or something like it."""
        category = category_of(self.naming, row)
        if category is None or (entry := self.naming.categories[category]).words[0] in PLAIN["vague"]:
            return None
        word, said = self.category(category, row), fold(self.naming.names[row])
        akin = {other.words[0] for other in load_language().categories if other.group == entry.group}
        is_told = any(own.split()[0] in said for own in (word.lower(), *entry.words))
        return None if is_told or not akin.isdisjoint(said.split()) else word

    def _either_way(self, first: int, second: int) -> tuple[int, int]:
        return first, second

    def _named(self, row: int, article: str) -> Text:  # noqa: ARG002
        """A small business is found by its kind as much as by its name, if both are short."""
        name, word, naming = self.naming.names[row], self._untold_kind(row), self.naming
        words = fold(name).split()
        is_short = word and max(len(words), len(word.split())) <= 2 and KIND_WORDS.isdisjoint(words)
        is_known = not {"brand", "wikidata", "wikipedia"}.isdisjoint(naming.geometry.places[row].tags)
        if word and is_short and not is_known and not _DETERMINED.match(name.lower()):
            groups = {naming.categories[category].group for category in naming.categories_of[row]}
            if not groups.isdisjoint(PLAIN["business_groups"]):
                return [Piece("the "), Piece(name, "name", row), Piece(" "), Piece(word, "category", row)]
        return self._name(row)

    def _name(self, row: int, *, is_one_of_many: bool = False) -> Text:
        name = self.naming.names[row]
        head, *of = re.split(" (?:of|for) ", name.lower(), maxsplit=1)
        last = head.split()[-1] if head.split() else ""
        takes_the = last in PLAIN["take_the"] or (of and head in PLAIN["take_the_before_of"])
        kinds = PLAIN["kinds_take_the"] if " " in name else PLAIN["kinds_always_take_the"]
        takes_the = takes_the or any(kind in kinds for kind in kinds_of(self.naming, row))
        # A branch is "the McDonald's", though a name with an owner otherwise has no article.
        lead = re.sub("['’]s", "", head) if is_one_of_many else head
        has_the = (takes_the or is_one_of_many) and not _DETERMINED.match(lead)
        return [Piece("the " if has_the else ""), Piece(name, "name", row)]

    def direction(self, point: int) -> str:
        return COMPASS[point % 8]

    def number(self, number: float) -> Text:
        return [Piece(f"{number:g}", "number")]

    def length(self, length: Length) -> Text:
        amount, unit = length
        if amount == 1:
            return self.say(f"{unit}.exactly_1")
        return self.say(
            f"{unit}.any", n=number_in_words(int(amount)) if unit == "block" else self.number(amount)
        )

    def distance(self, metres: float) -> Text:
        step = 10 if metres < 160 else 50 if metres < 600 else 100 if metres < 2000 else 500
        metres = round(metres / step) * step
        return self.length(Length(metres, "meter") if metres < 1000 else Length(metres / 1000, "kilometer"))

    def clause(self, clue: Clue, goal: Reference, before: Text) -> Text:
        """As `phrase`, in a way that suits the goal, the landmark and the words before it."""
        kinds = {kind for mark in clue.landmarks for kind in kinds_of(self.naming, mark.site.row)}
        switches = {
            "is_close": clue.span_m < CLOSE_M and not any(piece.text.startswith("just") for piece in before),
            "is_surface": not kinds.isdisjoint(PLAIN["surfaces"]),
            "is_grounds": not kinds.isdisjoint(PLAIN["grounds"]),
            "is_junction": is_on_the_road(self.naming, goal),
        }
        slots = self.slots(clue) | {name: "" for name, is_on in switches.items() if is_on}
        return self.say(f"{clue.relation}.phrase", **slots)
