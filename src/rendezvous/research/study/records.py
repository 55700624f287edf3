"""The things that a study holds. The values of the enumerations are stored, so they never change.

Times are seconds since 1970.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from rendezvous.geo import Point


class StudyRole(StrEnum):
    WRITER = "writer"
    FOLLOWER = "follower"
    """Follows, and never writes."""
    ORGANISER = "organiser"
    """Holds the study's secret: reviews, and writes only examples."""


class TaskKind(StrEnum):
    PRACTISE = "practise"
    WRITE = "write"
    FOLLOW = "follow"


class TaskState(StrEnum):
    OPEN = "open"
    DONE = "done"
    SKIPPED = "skipped"
    LAPSED = "lapsed"
    VOID = "void"
    """Done, by someone whose work was then discarded."""


class Origin(StrEnum):
    ORGANISER = "organiser"
    GENERATED = "generated"
    TRAINEE = "trainee"
    QUALIFIED = "qualified"


class State(StrEnum):
    REVIEW = "review"
    FOLLOWING = "following"
    VALIDATED = "validated"
    MISSED = "missed"
    DISCARDED = "discarded"
    EXAMPLE = "example"
    SPARE = "spare"
    """Sound, but another description of its scenario is in use."""


class Reason(StrEnum):
    """Why a description goes to the reviewer."""

    TRAINING = "training"
    AFTER_FAILURE = "after_failure"
    AWAY = "away"
    TOO_EASY = "too_easy"
    FAR_OFF = "far_off"
    FLAGGED = "flagged"


class Flag(StrEnum):
    """What a follower may say is wrong with a description."""

    STEPS = "steps"
    STREETS = "streets"
    NAMES = "names"
    UNCLEAR = "unclear"
    OTHER = "other"


@dataclass(frozen=True)
class MapRecord:
    path: str
    """From the study's folder, with forward slashes."""
    sha256: str
    source: str
    date: str


@dataclass(frozen=True)
class Participant:
    id: int
    pseudonym: str
    role: StudyRole
    has_link: bool
    is_qualified: bool
    reviews_owed: int


@dataclass(frozen=True)
class Scenario:
    start: Point
    goal: Point
    walk_m: float | None = None
    shown: dict[str, Any] | None = None
    """The pop-ups of the `start`, the `goal` and the `landmarks`. An imported example has none."""

    @property
    def names_shown(self) -> list[str]:
        places = [self.shown["start"], *self.shown["landmarks"]] if self.shown else []
        return [place["name"] for place in places if "name" in place]


@dataclass(frozen=True)
class Task:
    id: int
    key: str
    """Its name in a browser: random, so that it tells nothing of the scenario."""
    participant: int
    kind: TaskKind
    scenario: int
    description: int | None
    state: TaskState


@dataclass(frozen=True)
class Submission:
    id: int
    scenario: int
    writer: int
    origin: Origin
    text: str
    pins_wanted: int
    state: State


@dataclass(frozen=True)
class Follow:
    """A follower's answer: a `pin` with its distance from the goal, or else a `flag`."""

    pin: Point | None = None
    error_m: float | None = None
    flag: Flag | None = None
    comment: str = ""


@dataclass(frozen=True)
class Verdict:
    is_good: bool
    feedback: str
