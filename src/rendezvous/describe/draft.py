"""One choice of clues as a finished text, with what each of its phrases stands for."""

from __future__ import annotations

from dataclasses import dataclass

from rendezvous.answer import Evidence
from rendezvous.describe.plain import PlainWording
from rendezvous.describe.wordbook import Wordbook
from rendezvous.geo import bearing_deg, compass_word
from rendezvous.relations.clues import Clue
from rendezvous.relations.naming import Naming, Reference
from rendezvous.text.templates import Piece, Text

HERE_M = 5


@dataclass(frozen=True)
class Draft:
    """The parts of a description, in the order in which they are said."""

    goal: Reference
    street: Clue | None = None
    crossing: Clue | None = None
    inside: Clue | None = None
    landmarks: tuple[Clue, ...] = ()
    journey: Clue | None = None

    @property
    def clues(self) -> list[Clue]:
        return list(filter(None, (*self.landmarks, self.inside, self.street, self.crossing, self.journey)))

    def worded(self, naming: Naming, book: Wordbook) -> tuple[str, tuple[Evidence, ...]]:
        text, evidence = "", []
        for piece in self._pieces(PlainWording(naming, book)):
            words = piece.text
            if piece.role == "words" and text[-1:] in ("", " "):
                words = words.lstrip()
            if piece.role == "words" and text[-1:] in (".", "!", "?"):
                words = words.removeprefix(".")
            if piece.row >= 0:
                evidence.append(_evidence(naming, book, piece, len(text), self.goal.site.at))
            text += words
        return text.rstrip(), tuple(evidence)

    def _pieces(self, words: PlainWording) -> Text:
        goal = words.goal(self.goal) if self.goal.site.row >= 0 and self.goal.street is None else []
        phrases: Text = []
        for clue in filter(None, (self.street, self.crossing, self.inside, *self.landmarks)):
            phrases += [*self._joint(words, clue, goal, phrases), *words.clause(clue, self.goal, phrases)]
        if not goal:
            sentences = [words.say("survey.spot", phrases=phrases)]
        else:
            sentences = [words.say("survey.goal", goal=goal, phrases=phrases)]
        if self.journey:
            sentences.append(words.say("common.statement", phrase=words.phrase(self.journey)))
        return [
            piece
            for first, *rest in map(words.book.agreement.agreed, sentences)
            for piece in (first._replace(text=first.text[0].upper() + first.text[1:]), *rest, Piece(". "))
        ]

    def _joint(self, words: PlainWording, clue: Clue, goal: Text, before: Text) -> Text:
        if clue in self.landmarks[1:]:
            amount = self.landmarks[0].detail
            return words.say(
                "survey.also", **({"after_amount": ""} if amount.number or amount.distance_m else {})
            )
        if clue is self.crossing or not (before or goal):
            return [Piece(" ")]
        # The first phrase says which place of a kind is meant, but only adds to a name.
        follows_name = not before and goal[-1].role == "name"
        if before or (follows_name and clue in self.landmarks):
            return [Piece(", ")]
        return words.say("survey.after_name") if follows_name else [Piece(" ")]


def _evidence(naming: Naming, book: Wordbook, piece: Piece, begin: int, at: complex) -> Evidence:
    geometry = naming.geometry
    if piece.role == "street":
        label, osm_id, position = naming.streets[piece.row], None, geometry.foot_on(piece.row, at)[0]
    else:
        place = geometry.places[piece.row]
        label, osm_id, position = (
            place.label,
            place.osm_id,
            geometry.nearest_point(geometry.site(piece.row), at),
        )
    length_m, bearing = round(abs(position - at)), bearing_deg(position - at)
    lie = book.plain["messages"]["here" if length_m < HERE_M else "away"]
    return Evidence(
        piece.text,
        (begin, begin + len(piece.text)),
        piece.role,
        label,
        lie.format(metres=length_m, direction=book.term(compass_word(bearing)).forms),
        True,
        osm_id,
        *geometry.area.plane.point(position),
        length_m,
        round(bearing) % 360,
    )
