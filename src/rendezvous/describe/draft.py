"""One choice of clues as a finished text, with what each of its phrases stands for."""

from __future__ import annotations

from dataclasses import dataclass

from rendezvous.answer import Evidence
from rendezvous.describe.plain import PlainWording
from rendezvous.geo import bearing_deg, compass_word
from rendezvous.relations.clues import Clue
from rendezvous.relations.geometry import Geometry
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

    def worded(self, naming: Naming) -> tuple[str, tuple[Evidence, ...]]:
        text, evidence = "", []
        for piece in self._pieces(PlainWording(naming)):
            words = piece.text
            if piece.role == "words" and text[-1:] in ("", " "):
                words = words.lstrip()
            if piece.role == "words" and text[-1:] in (".", "!", "?"):
                words = words.removeprefix(".")
            if piece.row >= 0:
                evidence.append(_evidence(naming.geometry, piece, len(text), self.goal.site.at))
            text += words
        return text.rstrip(), tuple(evidence)

    def _pieces(self, words: PlainWording) -> Text:
        goal = words.goal(self.goal) if self.goal.site.row >= 0 and self.goal.street is None else []
        phrases: Text = []
        for clue in filter(None, (self.street, self.crossing, self.inside, *self.landmarks)):
            phrases += [Piece(self._joint(clue, goal, phrases)), *words.clause(clue, self.goal, phrases)]
        if not goal:
            sentences = [words.say("survey.spot", phrases=phrases)]
        else:
            sentences = [words.say("survey.goal", goal=goal, phrases=phrases)]
        if self.journey:
            sentences.append(words.say("common.statement", phrase=words.phrase(self.journey)))
        return [
            piece
            for first, *rest in sentences
            for piece in (Piece(first.text.capitalize()), *rest, Piece(". "))
        ]

    def _joint(self, clue: Clue, goal: Text, before: Text) -> str:
        if clue in self.landmarks[1:]:
            # Without the comma, the first one's distance would seem to hold for both.
            amount = self.landmarks[0].detail
            return ", and " if amount.number or amount.distance_m else " and "
        # The first phrase says which place of a kind is meant, but only adds to a name.
        is_aside = before or (goal and goal[-1].role == "name" and clue in self.landmarks)
        return ", " if is_aside and clue is not self.crossing else " "


def _evidence(geometry: Geometry, piece: Piece, begin: int, at: complex) -> Evidence:
    if piece.role == "street":
        label, osm_id, position = piece.text, None, geometry.foot_on(piece.row, at)[0]
    else:
        place = geometry.places[piece.row]
        label, osm_id, position = (
            place.label,
            place.osm_id,
            geometry.nearest_point(geometry.site(piece.row), at),
        )
    length_m, bearing = round(abs(position - at)), bearing_deg(position - at)
    return Evidence(
        piece.text,
        (begin, begin + len(piece.text)),
        piece.role,
        label,
        "here" if length_m < HERE_M else f"{length_m} m {compass_word(bearing)}",
        True,
        osm_id,
        *geometry.area.plane.point(position),
        length_m,
        round(bearing) % 360,
    )
