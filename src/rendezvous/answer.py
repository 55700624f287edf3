"""The answer to one description, as every way in reports it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

Status = Literal["located", "ambiguous", "not_found", "error"]
Precision = Literal["point", "address", "place", "corner", "block", "street", "area"]


@dataclass(frozen=True)
class Place:
    """A mapped place. `label` is its name or, if it has none, its kind in words."""

    label: str
    category: str
    """Its main OSM tag, such as "amenity=cafe"."""
    osm_id: str | None
    """Such as "node/42", "way/42" or "relation/42"; None for a place that is not from OSM."""


@dataclass(frozen=True)
class Evidence:
    """What one phrase of the description matched on the map, and how that bears on the answer."""

    phrase: str
    span: tuple[int, int]
    """Where the phrase is: `text[span[0]:span[1]]`, counted in code points."""
    kind: str
    """One of name, category, street, intersection, address, coordinates, direction, distance, area, denied
    and unmatched."""
    matched: str | None
    """The label of the place or street; None for a name that is not on the map."""
    relation: str
    """How the match lies from the answer, in words, such as "80 m south"."""
    supports: bool
    osm_id: str | None = None
    lat: float | None = None
    lon: float | None = None
    distance_m: float | None = None
    bearing_deg: float | None = None
    """From the answer to the match, in degrees clockwise from north."""


@dataclass(frozen=True)
class Alternative:
    """Another place that the description could mean."""

    lat: float
    lon: float
    confidence: float
    place: Place | None
    street: str | None
    cross_street: str | None
    house_number: str | None = None
    postcode: str | None = None
    city: str | None = None


@dataclass(frozen=True)
class QuestionOption:
    """One reply to a question. It has the position of what it names, unless it is "none of these"."""

    id: str
    """To give back in `replies`."""
    text: str
    lat: float | None
    lon: float | None


@dataclass(frozen=True)
class Question:
    """What to ask the person on the spot. The last of the options is "none of these"."""

    text: str
    options: tuple[QuestionOption, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"text": self.text, "options": [dict(vars(option)) for option in self.options]}


@dataclass(frozen=True)
class Answer:
    """Where a description leads, how sure that is, and why."""

    status: Status
    lat: float | None = None
    lon: float | None = None
    confidence: float = 0.0
    """The probability that the goal is within 100 m."""
    radius_m: float | None = None
    """The radius that holds the goal 9 times in 10."""
    place: Place | None = None
    street: str | None = None
    cross_street: str | None = None
    evidence: tuple[Evidence, ...] = ()
    alternatives: tuple[Alternative, ...] = ()
    message: str | None = None
    reason: str | None = None
    """A stable code for `message`."""
    precision: Precision | None = None
    """What the point stands for."""
    house_number: str | None = None
    postcode: str | None = None
    city: str | None = None
    question: Question | None = None
    """For an ambiguous answer: what would best tell the candidates apart."""
    route: tuple[tuple[float, float], ...] | None = None
    """The way that was followed, as (lat, lon) pairs, if the description gives steps."""
    language: str | None = None
    """The language that the text was read in, such as "es"."""

    def to_dict(self) -> dict[str, Any]:
        """The answer as plain JSON types."""
        # `dataclasses.asdict` copies every value, which takes a sixth as long as locating does.
        return _with_place(self) | {
            "evidence": [vars(item) | {"span": list(item.span)} for item in self.evidence],
            "alternatives": list(map(_with_place, self.alternatives)),
            "question": self.question.to_dict() if self.question else None,
            "route": self.route and list(map(list, self.route)),
        }

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        """The answer as a GeoJSON Feature, whose geometry is null when nothing was found."""
        point = None if self.lat is None else {"type": "Point", "coordinates": [self.lon, self.lat]}
        return {"type": "Feature", "geometry": point, "properties": self.to_dict()}

    def _repr_html_(self) -> str:
        from rendezvous.notebook import as_html

        spots: list[Answer | Alternative] = [self, *self.alternatives]
        return as_html(self.to_dict(), [(whereabouts(spot), certainty(spot.confidence)) for spot in spots])


def _with_place(spot: Answer | Alternative) -> dict[str, Any]:
    return vars(spot) | {"place": dict(vars(spot.place)) if spot.place else None}


def whereabouts(spot: Answer | Alternative, near: str = "{street} near {cross_street}") -> str:
    """A place and its streets in words, such as "Starbucks, Elm Street near Adams Avenue"."""
    streets = spot.street or spot.cross_street
    if spot.street and spot.cross_street:
        streets = near.format(street=spot.street, cross_street=spot.cross_street)
    return ", ".join(filter(None, (spot.place.label if spot.place else "", streets)))


def certainty(confidence: float) -> str:
    """A probability as a percentage that never claims to be certain."""
    return f"{min(confidence, 0.99):.0%}"
