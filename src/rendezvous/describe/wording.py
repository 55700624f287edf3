"""Clues, places, streets and distances put into words. The templates are in languages/CODE/templates/."""

from __future__ import annotations

import re
from random import Random
from typing import NamedTuple

from rendezvous.describe.agreement import NameSort, rewritten
from rendezvous.describe.wordbook import Noun, NoWordError, Wordbook
from rendezvous.geo import COMPASS, Point
from rendezvous.maps.tile_index import INTERSECTION
from rendezvous.maps.words import fold
from rendezvous.relations.clues import Clue
from rendezvous.relations.geometry import Site
from rendezvous.relations.naming import Naming, Reference
from rendezvous.text.language import load_language
from rendezvous.text.templates import BARE, NO_GENDER, THE, WRITING, A, Piece, Slots, Text, article


class Length(NamedTuple):
    """An amount of one of the units in `vocabulary.load_language().metres`."""

    amount: float
    unit: str

    @property
    def metres(self) -> float:
        return self.amount * load_language().metres[self.unit]


def round_length(metres: float, book: Wordbook, random: Random) -> Length:
    """A length as someone would put it: a round number of some unit, within an eighth of the truth."""
    units = book.words["units"]
    while True:
        unit = random.choices(list(units), [entry["share"] for entry in units.values()])[0]
        amount = metres / load_language().metres[unit]
        steps = [step for step in units[unit]["steps"] if step <= amount / 4 or step == amount]
        near = [step for step in units[unit]["steps"] if abs(step - amount) < amount / 8]
        if (steps or near) and amount <= units[unit]["most"]:
            step = random.choice(steps[-2:] + near)
            return Length(round(round(amount / step) * step, 2), unit)


def kinds_of(naming: Naming, row: int) -> list[str]:
    """The first word of each of a place's categories."""
    return [naming.categories[category].words[0] for category in naming.categories_of.get(row, ())]


def house_number(number: str) -> dict[str, str | Text]:
    """A number with a dash, as in Colombia, may be written in its own way."""
    return {"number": [Piece(number, "number")]} | ({"is_dashed": ""} if "-" in number else {})


def _shape_of(site: Site) -> str | None:
    """A word for the outline of an area, when it has a plain one."""
    if site.size_m < 12:
        return None
    if site.stretch > 3.5:
        return "narrow"
    if 0.45 < site.fill < 0.6:
        return "triangular"
    if site.fill > 0.9:
        return "square" if site.stretch < 1.25 else "rectangular"
    return None


def render(text: Text, book: Wordbook, *, capitals: bool = True) -> str:
    """Agreed pieces as one tidy string, with `capitals` at the start of each sentence."""
    joined = " ".join("".join(piece.text for piece in text).split()).replace("( ", "(")
    joined = re.sub(r" +([,.!?;)]|:(?!\)))(?!\d)", r"\1", joined).replace("....", "...")
    joined = re.sub(r"(?<!\.)[.,]([.,!?]| -)(?!\.)|([!?])(?:[.,!]+| -)", lambda m: m[1] or m[2], joined)

    def capital(match: re.Match[str]) -> str:
        return match[0] if f"{match[2]}.".lower() in book.abbreviations else match[1] + match[3].upper()

    return re.sub(r"(^|(\w*)[.!?] )([^\W\d])", capital, joined) if capitals else joined


class Wording:
    """The words for one description. Its `random` chooses among the ways to say each thing.

    Its texts are yet to be agreed. It raises NoWordError for a thing that the language cannot call.
    """

    def __init__(self, naming: Naming, book: Wordbook, random: Random) -> None:
        self.naming, self.book, self.random = naming, book, random

    def say(self, rule: str, **slots: str | Text) -> Text:
        return self.book.rules.expand(rule, slots, self.random)

    def has_phrase(self, clue: Clue) -> bool:
        return f"{clue.relation}.phrase" in self.book.rules

    def can_say(self, relation: str) -> bool:
        return any(f"{relation}.{part}" in self.book.rules for part in ("phrase", "sentence"))

    def street(self, row: int) -> Text:
        return self.street_named(self.naming.streets[row], row)

    def street_named(self, name: str, row: int = -1) -> Text:
        return [article(self.book.agreement.gender_of(name, "street")), Piece(name, "street", row)]

    def streets(self, first: int, second: int) -> Slots:
        """Two streets as {first} and {second}; now and then they share a type: "5th" and "6th Avenues"."""
        names = [self.naming.streets[row].rpartition(" ") for row in (first, second)]
        ending = names[0][2]
        if (
            ending == names[1][2]
            and ending.lower() in load_language().concepts.street_type
            and self.random.random() < self.book.words.get("shared_street_type", 0)
        ):
            ending = self.random.choice([ending, self._plural(ending)])
            return {
                "first": self.street_named(names[0][0], first),
                "second": self.street_named(f"{names[1][0]} {ending}", second),
            }
        return {"first": self.street(first), "second": self.street(second)}

    def _plural(self, word: str) -> str:
        return rewritten(word, self.book.grammar.get("plurals", ()))

    def _nouns(self, category: int) -> list[Noun]:
        if nouns := self.book.nouns(self.naming.categories[category]):
            return nouns
        raise NoWordError(self.naming.categories[category].words[0])

    def category(self, category: int, row: int | None = None) -> Noun:
        """A word for the category. A word for only some of its members must be in the place's own name."""
        first, *others = self._nouns(category)
        name = fold(self.naming.names.get(row, "")) if row is not None else ""
        narrow = self.book.words.get("narrow_words", ())
        others = [noun for noun in others if noun.word not in narrow or fold(noun.word) in name]
        noun = self.random.choice(others) if others and self.random.random() < 0.45 else first
        forms = self.book.words.get("written_forms", {}).get(noun.word, [noun.word])
        return noun._replace(word=self.random.choice(forms))

    def thing(self, reference: Reference, form: str = THE) -> Text:
        """A place or an intersection, with the article of that form: THE, A or BARE."""
        site = reference.site
        if reference.street is not None:
            return self.street(reference.street)
        if site.kind == INTERSECTION:
            return self.say(
                "common.intersection", **self.streets(*self._either_way(site.street, site.cross_street))
            )
        if reference.category is None:
            return self._named(site.row, form)
        word, gender = self.category(reference.category, site.row)
        rules, shape = self.book.rules, _shape_of(site)
        is_open_ground = self.naming.categories[reference.category].group in WRITING["open_ground_groups"]
        has_shape = form != BARE and shape and "common.shaped" in rules
        if has_shape and self.random.random() < 0.3 and is_open_ground:
            word = rules.say(
                "common.shaped", None, shape=rules.say(f"shape.{shape}", self.random), category=word
            )
        return [article(gender, form), Piece(word)]

    def _either_way(self, first: int, second: int) -> tuple[int, int]:
        return (first, second) if self.random.random() < 0.5 else (second, first)

    def _name(self, row: int, sort: NameSort = "place") -> Text:
        """With the article that the name itself calls for, if any."""
        name = self.naming.names[row]
        gender = self.book.agreement.gender_of(name, sort, kinds_of(self.naming, row))
        return [article(gender), Piece(name, "name", row)]

    def _named(self, row: int, form: str) -> Text:
        name, categories, grammar = (
            self.naming.names[row],
            self.naming.categories_of.get(row),
            self.book.grammar,
        )
        if fold(name) in self.book.kind_words:
            raise NoWordError(name)
        own, piece = the_name = self._name(row)
        slots: dict[str, str | Text] = {"name": [piece], "the_name": the_name}
        gender = grammar["name_gender"] if own.gender == NO_GENDER else own.gender
        if form != BARE and not re.match(grammar["own_article"], name.lower()):
            slots["article"] = [article(gender, A if form == A and row not in self.naming.unique else THE)]
        if categories and self.book.nouns(self.naming.categories[categories[0]]):
            noun = self.category(categories[0], row)
            if not {*fold(noun.word).split()} & {*fold(name).split()}:
                slots["category"] = noun.word
                if own.gender == NO_GENDER:
                    slots["the_kind"] = [article(noun.gender), Piece(noun.word)]
        if form == BARE:
            return [article(gender, BARE), *self.say("common.bare_name", **slots)]
        return self.say("common.named", **slots)

    def direction(self, point: int) -> Text:
        piece = self.book.term(COMPASS[point % 8])
        forms = self.book.words.get("written_forms", {}).get(piece.text)
        return [
            piece._replace(text=self.random.choice(forms)) if forms and self.random.random() < 0.3 else piece
        ]

    def number(self, number: float) -> Text:
        if number == int(number) and self.random.random() < (0.55 if number <= 10 else 0.04):
            return [Piece(self.book.spelt(int(number)))]
        return [Piece(self.book.digits(number, grouped=self.random.random() < 0.3), "number")]

    def length(self, length: Length) -> Text:
        amount, unit = length
        idiom = f"{unit}.exactly_{amount:g}".replace("0.", "point_").replace("1.5", "1_5")
        if idiom in self.book.rules and (
            amount == 1 or (unit == "block" and amount < 1) or self.random.random() < 0.6
        ):
            return self.say(idiom)
        return self.say(
            f"{unit}.any", n=self.number(amount), digits=[Piece(self.book.digits(amount), "number")]
        )

    def distance(self, metres: float) -> Text:
        return self.length(round_length(metres, self.book, self.random))

    def coordinate(self, point: Point) -> Text:
        places = self.random.choice([4, 5, 5, 5, 6, 6, 7])
        slots: dict[str, str] = {}
        for axis, degrees, sides in (("lat", point.lat, "NS"), ("lon", point.lon, "EW")):
            tenths = round(abs(degrees) * 36000)
            slots |= {
                axis: f"{degrees:.{places}f}",
                f"{axis}_unsigned": f"{abs(degrees):.{places}f}",
                f"{axis}_sixtieths": f"{tenths // 36000}°{tenths // 600 % 60:02}'{tenths % 600 / 10:04.1f}\"",
                f"{axis}_side": sides[degrees < 0],
            }
        return [Piece(self.book.rules.say("common.coordinate", self.random, **slots), "coordinate")]

    def slots(self, clue: Clue) -> dict[str, str | Text]:
        """What the templates of a clue may use; clues.toml lists it."""
        detail = clue.detail
        slots: dict[str, str | Text] = {}
        for name, landmark in zip(("mark", "other"), clue.landmarks, strict=False):
            slots[name], slots[f"a_{name}"] = self.thing(landmark), self.thing(landmark, A)
        if clue.landmarks:
            site, _, street = clue.landmarks[0]
            slots[
                "is_street"
                if street is not None
                else "is_corner"
                if site.kind == INTERSECTION
                else "is_place"
            ] = ""
            if site.kind == INTERSECTION and street is None:
                slots |= self.streets(*self._either_way(site.street, site.cross_street))
            elif street is not None and (other := clue.landmarks[-1].street) not in (None, street):
                slots["mark"], slots["other"] = self.streets(street, other).values()
        if detail.direction is not None:
            slots |= {"dir": self.direction(detail.direction), "back": self.direction(detail.direction + 4)}
            slots["is_diagonal" if detail.direction % 2 else "is_cardinal"] = ""
        if detail.number:
            slots |= {
                "count": self.number(detail.number),
                "nth": self.book.spelt(detail.number, ordinal=True),
            }
            slots |= {"blocks": self.length(Length(detail.number, "block"))}
            slots["is_first" if detail.number == 1 else "is_later"] = ""
        if detail.second_number:
            slots |= {"total": self.number(detail.second_number)}
            slots |= {"more_blocks": self.length(Length(detail.second_number, "block"))}
        if clue.relation == "address":
            slots |= house_number(detail.word)
        elif detail.word:
            is_hand = detail.word in ("left", "right")
            slots |= (
                {"hand": [self.book.term(detail.word)]}
                if is_hand
                else {"shape": self.say(f"shape.{detail.word}")}
            )
        if detail.street is not None:
            slots["street"] = self.street(detail.street)
        if detail.category is not None:
            slots["things"] = self._several(detail.category)
        if detail.distance_m:
            slots["distance"] = self.distance(detail.distance_m)
        if legs := detail.legs:
            slots |= {"distance": self.distance(abs(legs.imag)), "dir": self.direction(4 * (legs.imag < 0))}
            slots["second_distance"] = self.distance(abs(legs.real))
            slots["second_dir"] = self.direction(2 + 4 * (legs.real < 0))
        return slots

    def _several(self, category: int) -> str:
        word, uncounted = self.category(category).word, self.book.grammar.get("uncounted")
        if uncounted and re.search(uncounted, word):
            return self.book.rules.say("common.uncounted", self.random, category=word)
        return self._plural(word)

    def phrase(self, clue: Clue) -> Text:
        """Words to follow the goal, such as "just north of the bank"."""
        return self.say(f"{clue.relation}.phrase", **self.slots(clue))

    def sentence(self, clue: Clue, goal: Reference) -> Text:
        """A sentence about a goal that has been, or will be, spoken of."""
        slots = self.slots(clue)
        if goal.category is not None:
            word, gender = self._nouns(goal.category)[0]
            slots |= {
                "kind": word,
                "the_kind": [article(gender), Piece(word)],
                "kinds": self._several(goal.category),
            }
        rule = f"{clue.relation}.sentence"
        if self.has_phrase(clue) and (rule not in self.book.rules or self.random.random() < 0.35):
            return self.say("common.statement", phrase=self.say(f"{clue.relation}.phrase", **slots), **slots)
        return self.say(rule, **slots)
