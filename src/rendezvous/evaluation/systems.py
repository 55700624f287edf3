"""Whatever answers rows: Rendezvous itself, a baseline, another model, or a file of answers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from rendezvous.answer import Answer
from rendezvous.errors import InputError
from rendezvous.evaluation.datasets import Row
from rendezvous.geo import Point
from rendezvous.locator import Locator


@dataclass(frozen=True)
class System:
    name: str
    answer: Callable[[Sequence[Row]], Iterable[Answer]]
    """An answer for each row, in order."""
    model_sha256: str | None = None
    states_confidence: bool = False

    @classmethod
    def from_locator(cls, locator: Locator) -> System:
        def answer(rows: Sequence[Row]) -> Iterator[Answer]:
            for row in rows:
                try:
                    accuracy_m = row.start_accuracy_m if row.start else None
                    yield locator.locate(
                        row.text,
                        start=row.start,
                        start_accuracy_m=accuracy_m,
                        heading_deg=row.heading_deg,
                        language=row.language,
                        replies=row.replies,
                    )
                except InputError as error:
                    yield Answer("error", message=str(error))

        return cls("rendezvous", answer, locator.model_sha256, states_confidence=True)

    @classmethod
    def from_points(
        cls,
        name: str,
        predict: Callable[[Sequence[Row]], Sequence[Point | None]],
        model_sha256: str | None = None,
    ) -> System:
        """A system that gives bare points. With no confidence, each is only a best guess."""

        def answer(rows: Sequence[Row]) -> list[Answer]:
            return [Answer("ambiguous", *point) if point else Answer("not_found") for point in predict(rows)]

        return cls(name, answer, model_sha256)
