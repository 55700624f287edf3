"""The grammar's plain wording: what a person would say, with full names and round metres."""

from __future__ import annotations

import re
from random import Random
from typing import Literal

from rendezvous.describe.clues import Clue
from rendezvous.describe.directory import Directory, Reference
from rendezvous.describe.templates import GRAMMAR, PLAIN, Piece, Slots, Text
from rendezvous.describe.wording import Length, Wording, indefinite_article, number_in_words
from rendezvous.geo import COMPASS
from rendezvous.maps import tags as osm_tags
from rendezvous.maps.words import fold

CLOSE_M, SMALL_M = 50, 80


def kinds_of(directory: Directory, row: int) -> list[str]:
    """The first word of each of a place's categories."""
    return [directory.categories[category].words[0] for category in directory.categories_of.get(row, ())]


def is_on_the_road(directory: Directory, goal: Reference) -> bool:
    return any(kind in PLAIN["on_the_road"] for kind in kinds_of(directory, goal.site.row))


def category_of(directory: Directory, row: int) -> int | None:
    """The category that says most about a place: that of its main tag, unless it is broad."""
    main = directory.atlas.places[row].category

    def preference(category: int) -> tuple[bool, bool, bool]:
        entry = directory.categories[category]
        return entry.words[0] in PLAIN["vague"], entry.words[0] in PLAIN["broad"], main not in entry.tags

    best = min(directory.categories_of.get(row, ()), key=preference, default=None)
    return None if best is None or directory.categories[best].words[0] in ("building", "office") else best


def has_plain_name(directory: Directory, row: int) -> bool:
    """Whether people would call it by its name."""
    return (
        directory.names.get(row, "\0").isprintable()
        and directory.atlas.places[row].category not in PLAIN["nameless_tags"]
        and not any(kind in PLAIN["nameless"] for kind in kinds_of(directory, row)[:1])
    )


class PlainWording(Wording):
    """Each choice that `Wording` leaves to chance is made the plain way."""

    def __init__(self, directory: Directory) -> None:
        super().__init__(directory, Random(0))

    def say(self, rule: str, **slots: str | Text) -> Text:
        return GRAMMAR.expand(rule, slots, None)

    def streets(self, first: int, second: int) -> Slots:
        return {"first": self.street(first), "second": self.street(second)}

    def category(self, category: int, row: int | None = None) -> str:
        atlas, word = self.directory.atlas, self.directory.categories[category].words[0]
        if row is not None:
            tagged = PLAIN["tagged_words"].get(word, {})
            word = next(
                (tagged[kind] for kind in osm_tags.kinds(atlas.places[row].tags) if kind in tagged), word
            )
            word = PLAIN["small_words"].get(word, word) if atlas.site(row).size_m < SMALL_M else word
        return str(PLAIN["words"].get(word, word))

    def thing(self, reference: Reference, article: Literal["the", "a", ""] = "the") -> Text:
        if reference.category is None:
            return super().thing(reference, article)
        return [
            Piece("the "),
            Piece(self.category(reference.category, reference.site.row), "category", reference.site.row),
        ]

    def goal(self, goal: Reference) -> Text:
        """A name comes with the place's kind, unless it tells that itself."""
        name, category = self.thing(goal), category_of(self.directory, goal.site.row)
        if goal.category is not None or category is None:
            return name
        entry, said = self.directory.categories[category], fold(name[-1].text)
        word = self.category(category, goal.site.row)
        if entry.words[0] in PLAIN["vague"] or any(
            other.split()[0] in said for other in (word.lower(), *entry.words)
        ):
            return name
        kind = [Piece(f"{indefinite_article(word)} "), Piece(word, "category", goal.site.row)]
        return self.say("common.introduced", name=name, a_kind=kind)

    def _either_way(self, first: int, second: int) -> tuple[int, int]:
        return first, second

    def _named(self, row: int, article: str) -> Text:  # noqa: ARG002
        name = self.directory.names[row]
        head, *of = re.split(" (?:of|for) ", name.lower(), maxsplit=1)
        last = head.split()[-1] if head.split() else ""
        takes_the = last in PLAIN["take_the"] or (of and head in PLAIN["take_the_before_of"])
        has_article = re.match(r"(the|le|la|les|one|two|three|four|five|six|\d+) |l'|.*['’]s\b", head)
        return [Piece("the " if takes_the and not has_article else ""), Piece(name, "name", row)]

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
        kinds = {kind for mark in clue.landmarks for kind in kinds_of(self.directory, mark.site.row)}
        switches = {
            "is_close": clue.span_m < CLOSE_M and not any(piece.text.startswith("just") for piece in before),
            "is_surface": not kinds.isdisjoint(PLAIN["surfaces"]),
            "is_grounds": not kinds.isdisjoint(PLAIN["grounds"]),
            "is_junction": is_on_the_road(self.directory, goal),
        }
        slots = self.slots(clue) | {name: "" for name, is_on in switches.items() if is_on}
        return self.say(f"{clue.relation}.phrase", **slots)
