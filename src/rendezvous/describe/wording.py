"""Clues, places, streets and distances put into words. The templates are in languages/en/templates/."""

from __future__ import annotations

import re
from random import Random
from typing import Literal, NamedTuple

from rendezvous.geo import COMPASS, Point
from rendezvous.maps.tile_index import INTERSECTION
from rendezvous.maps.words import fold
from rendezvous.relations.clues import Clue
from rendezvous.relations.geometry import Site
from rendezvous.relations.naming import Naming, Reference
from rendezvous.text.language import load_language
from rendezvous.text.templates import GRAMMAR, WORDS, Piece, Slots, Text

_CARDINAL = {value: word for word, value in load_language().cardinals.items()}
_ORDINAL = {value: word for word, value in load_language().ordinals.items()}
_NARROW_WORDS = frozenset(WORDS["narrow_words"])
_ABBREVIATIONS = {"ft.", "no."} | {
    form.lower()
    for table in ("short_forms", "short_street_forms")
    for forms in WORDS[table].values()
    for form in forms
}
_UNCOUNTED = re.compile(
    r"(ing|water|fuel|food|s|coffee|pizza|cream|police|information|historic|art|hire|eat)$"
)


class Length(NamedTuple):
    """An amount of one of the units in `vocabulary.load_language().metres`."""

    amount: float
    unit: str

    @property
    def metres(self) -> float:
        return self.amount * load_language().metres[self.unit]


def round_length(metres: float, random: Random) -> Length:
    """A length as someone would put it: a round number of some unit, within an eighth of the truth."""
    while True:
        unit = random.choices(list(WORDS["units"]), [entry["share"] for entry in WORDS["units"].values()])[0]
        amount = metres / load_language().metres[unit]
        steps = [step for step in WORDS["units"][unit]["steps"] if step <= amount / 4 or step == amount]
        near = [step for step in WORDS["units"][unit]["steps"] if abs(step - amount) < amount / 8]
        if (steps or near) and amount <= WORDS["units"][unit]["most"]:
            step = random.choice(steps[-2:] + near)
            return Length(round(round(amount / step) * step, 2), unit)


def number_in_words(number: int, *, ordinal: bool = False) -> str:
    """Such as "twenty three", or "twenty third"."""
    for size, word in ((1000, "thousand"), (100, "hundred")):
        if number >= size:
            head, rest = f"{number_in_words(number // size)} {word}", number % size
            return f"{head} {number_in_words(rest, ordinal=ordinal)}" if rest else head + "th" * ordinal
    last = _ORDINAL if ordinal else _CARDINAL
    return last[number] if number in last else f"{_CARDINAL[number - number % 10]} {last[number % 10]}"


def plural(word: str) -> str:
    if " of " in word:
        return word.replace(" of ", "s of ", 1)
    if re.search("[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word if word.endswith("s") else word + ("es" if word.endswith(("ch", "sh", "x")) else "s")


def indefinite_article(word: str) -> str:
    is_vowel = re.match("[aeio]|u(?!ni|kr)|AED|EV", word, re.IGNORECASE)
    return "the" if re.search("[^s]s$", word) else "an" if is_vowel else "a"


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


def render(text: Text, *, capitals: bool = True) -> str:
    """The pieces as one tidy string, with `capitals` at the start of each sentence."""
    joined = " ".join("".join(piece.text for piece in text).split()).replace("( ", "(")
    joined = re.sub(r" +([,.!?;)]|:(?!\)))(?!\d)", r"\1", joined).replace("....", "...")
    joined = re.sub(r"(?<!\.)[.,]([.,!?]| -)(?!\.)|([!?])(?:[.,!]+| -)", lambda m: m[1] or m[2], joined)
    return re.sub(r"(^|(\w*)[.!?] )([a-z])", _capital, joined) if capitals else joined


def _capital(match: re.Match[str]) -> str:
    return match[0] if f"{match[2]}.".lower() in _ABBREVIATIONS else match[1] + match[3].upper()


class Wording:
    """The words for one description. Its `random` chooses among the ways to say each thing."""

    def __init__(self, naming: Naming, random: Random) -> None:
        self.naming, self.random = naming, random

    def say(self, rule: str, **slots: str | Text) -> Text:
        return GRAMMAR.expand(rule, slots, self.random)

    def street(self, row: int) -> Text:
        return [Piece(self.naming.streets[row], "street", row)]

    def streets(self, first: int, second: int) -> Slots:
        """Two streets as {first} and {second}; now and then they share a type: "5th" and "6th Avenues"."""
        names = [self.naming.streets[row].rpartition(" ") for row in (first, second)]
        ending = names[0][2]
        if (
            ending == names[1][2]
            and ending.lower() in load_language().concepts.street_type
            and self.random.random() < 0.2
        ):
            return {
                "first": [Piece(names[0][0], "street", first)],
                "second": [
                    Piece(f"{names[1][0]} {self.random.choice([ending, plural(ending)])}", "street", second)
                ],
            }
        return {"first": self.street(first), "second": self.street(second)}

    def category(self, category: int, row: int | None = None) -> str:
        """A word for the category. A word for only some of its members must be in the place's own name."""
        first, *others = self.naming.categories[category].words
        name = fold(self.naming.names.get(row, "")) if row is not None else ""
        others = [word for word in others if word not in _NARROW_WORDS or word in name]
        word = self.random.choice(others) if others and self.random.random() < 0.45 else first
        return str(self.random.choice(WORDS["written_forms"].get(word, [word])))

    def thing(self, reference: Reference, article: Literal["the", "a", ""] = "the") -> Text:
        """A place or an intersection. The article is for one that goes by its category."""
        site = reference.site
        if reference.street is not None:
            return self.street(reference.street)
        if site.kind == INTERSECTION:
            return self.say(
                "common.intersection", **self.streets(*self._either_way(site.street, site.cross_street))
            )
        if reference.category is None:
            return self._named(site.row, article)
        word = self.category(reference.category, site.row)
        if article and (shape := _shape_of(site)) and self.random.random() < 0.3:
            is_open_ground = self.naming.categories[reference.category].group in ("green", "sport", "car")
            word = f"{GRAMMAR.say(f'shape.{shape}', self.random)} {word}" if is_open_ground else word
        return [Piece(f"{indefinite_article(word) if article == 'a' else article} {word}".strip())]

    def _either_way(self, first: int, second: int) -> tuple[int, int]:
        return (first, second) if self.random.random() < 0.5 else (second, first)

    def _named(self, row: int, article: str) -> Text:
        name, categories = self.naming.names[row], self.naming.categories_of.get(row)
        slots: dict[str, str | Text] = {"name": [Piece(name, "name", row)]}
        if article and not name.lower().startswith(("the ", "le ", "la ", "les ", "l'")):
            is_one_of_many = article == "a" and row not in self.naming.unique
            slots["article"] = ("an" if name[0] in "AEIO" else "a") if is_one_of_many else "the"
        if categories and not {*fold(word := self.category(categories[0], row)).split()} & {
            *fold(name).split()
        }:
            slots["category"] = word
        return self.say("common.named" if article else "common.bare_name", **slots)

    def direction(self, point: int) -> str:
        word = COMPASS[point % 8]
        if point % 2 and self.random.random() < 0.3:
            return word[:5] + self.random.choice(" -") + word[5:]
        return word

    def number(self, number: float) -> Text:
        if number == int(number) and self.random.random() < (0.55 if number <= 10 else 0.04):
            return [Piece(number_in_words(int(number)))]
        return [Piece(f"{number:,g}" if self.random.random() < 0.3 else f"{number:g}", "number")]

    def length(self, length: Length) -> Text:
        amount, unit = length
        idiom = f"{unit}.exactly_{amount:g}".replace("0.", "point_").replace("1.5", "1_5")
        if idiom in GRAMMAR and (
            amount == 1 or (unit == "block" and amount < 1) or self.random.random() < 0.6
        ):
            return self.say(idiom)
        return self.say(f"{unit}.any", n=self.number(amount), digits=[Piece(f"{amount:g}", "number")])

    def distance(self, metres: float) -> Text:
        return self.length(round_length(metres, self.random))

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
        return [Piece(GRAMMAR.say("common.coordinate", self.random, **slots), "coordinate")]

    def slots(self, clue: Clue) -> dict[str, str | Text]:
        """What the templates of a clue may use; clues.toml lists it."""
        detail = clue.detail
        slots: dict[str, str | Text] = {}
        for name, landmark in zip(("mark", "other"), clue.landmarks, strict=False):
            slots[name], slots[f"a_{name}"] = self.thing(landmark), self.thing(landmark, "a")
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
                "nth": number_in_words(detail.number, ordinal=True),
            }
            slots |= {"blocks": self.length(Length(detail.number, "block"))}
            slots["is_first" if detail.number == 1 else "is_later"] = ""
        if detail.second_number:
            slots |= {"total": self.number(detail.second_number)}
            slots |= {"more_blocks": self.length(Length(detail.second_number, "block"))}
        if clue.relation == "address":
            slots["number"] = [Piece(detail.word, "number")]
        elif detail.word:
            is_hand = detail.word in ("left", "right")
            slots |= {"hand": detail.word} if is_hand else {"shape": self.say(f"shape.{detail.word}")}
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
        word = self.category(category)
        if _UNCOUNTED.search(word) and not word.endswith(("parking", "building")):
            return f"{word} {self.random.choice(['places', 'spots'])}"
        return plural(word)

    def phrase(self, clue: Clue) -> Text:
        """Words to follow the goal, such as "just north of the bank"."""
        return self.say(f"{clue.relation}.phrase", **self.slots(clue))

    def sentence(self, clue: Clue, goal: Reference) -> Text:
        """A sentence about a goal that has been, or will be, spoken of."""
        slots = self.slots(clue)
        if goal.category is not None:
            word = self.naming.categories[goal.category].words[0]
            slots |= {"kind": word, "kinds": self._several(goal.category)}
        if has_phrase(clue) and self.random.random() < 0.35:
            return self.say("common.statement", phrase=self.say(f"{clue.relation}.phrase", **slots), **slots)
        return self.say(f"{clue.relation}.sentence", **slots)


def has_phrase(clue: Clue) -> bool:
    return f"{clue.relation}.phrase" in GRAMMAR
