"""The public way in: open a map, locate descriptions on it, and describe its points."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from rendezvous.answer import Answer
from rendezvous.describe.description import Description
from rendezvous.errors import InputError
from rendezvous.geo import Point
from rendezvous.index.windows import Windows
from rendezvous.link.reading import Reading, link
from rendezvous.maps.cache import open_map
from rendezvous.maps.mapfile import MapFile
from rendezvous.points import checked_heading, parse_point, short_code_locality, start_accuracy
from rendezvous.progress import Progress
from rendezvous.resolve.ask.conversation import checked_replies, converse
from rendezvous.resolve.explain import explain
from rendezvous.resolve.posterior import Posterior, merged
from rendezvous.resolve.scorer import SHIPPED_MODEL, Scorer
from rendezvous.resolve.search import Search
from rendezvous.text.fields import Fields, FieldText, parse_fields
from rendezvous.text.language import load_language
from rendezvous.text.language_codes import ENGLISH, checked_language
from rendezvous.text.parse import parse
from rendezvous.text.phrasebook import phrasebook

if TYPE_CHECKING:
    from rendezvous.describe.describer import Describer

DEMO_MAP = Path(__file__).parent / "data" / "helsinki.rvmap"
LONGEST_TEXT = 5000


class Locator:
    """Locates descriptions on one map. Make one with `from_file`; it may be shared between threads."""

    def __init__(self, map_file: MapFile, scorer: Scorer) -> None:
        self._map, self._scorer, self._language = map_file, scorer, load_language()
        self._windows = Windows(map_file, self._language)

    @classmethod
    def from_file(
        cls,
        path: str | PathLike[str],
        *,
        model: str | PathLike[str] | None = None,
        progress: Progress | None = None,
    ) -> Locator:
        """Open a map file, or an OpenStreetMap file, which is built once and cached.

        `model` replaces the shipped weights. `progress` is called during a build with a stage's name,
        how much of it is done, and its total if that is known.
        """
        scorer = Scorer(model or SHIPPED_MODEL)
        return cls(open_map(path, progress=progress), scorer)

    @property
    def map(self) -> MapFile:
        """The open map: its `path`, its `sha256`, and `info` with its source, date, bounds and credit."""
        return self._map

    @property
    def model_sha256(self) -> str:
        """The hash of the weights in use."""
        return self._scorer.sha256

    def locate(
        self,
        text: str = "",
        start: tuple[float, float] | str | None = None,
        *,
        radius_m: float | None = None,
        top: int = 3,
        start_accuracy_m: float | None = None,
        heading_deg: float | None = None,
        language: str | None = None,
        answer_language: str | None = None,
        replies: Sequence[str] | None = None,
        ask: bool = True,
        **fields: Unpack[Fields],
    ) -> Answer:
        """Where a description leads. No match is an answer with the status "not_found", not an error.

        `start` is (lat, lon), or a point as people paste it. `radius_m` is a hard limit around it, and `top`
        is the most alternatives to list. `replies` answer the questions so far, in order: each is an
        option's `id`, or free text. `ask=False` saves the time of working out the next question.
        The start is within `start_accuracy_m` of the truth; a geo: URI's "u" says that too.
        `heading_deg` is the way that the listener faces there, clockwise from north.
        `language`, such as "es", is that of the text, which is otherwise worked out. The message, the
        evidence and the question are in it too, unless `answer_language` is another.
        The `fields`, such as `street` and `city`, go with the text or stand in for it.
        Unusable input raises InputError.
        """
        found, code = self._posterior(text, start, radius_m, start_accuracy_m, heading_deg, language, fields)
        return self._answer(found, code, answer_language, top, replies, ask=ask)[1]

    def _posterior(
        self,
        text: str,
        start: tuple[float, float] | str | None,
        radius_m: float | None,
        accuracy_m: float | None,
        heading_deg: float | None,
        language: str | None,
        fields: Fields,
    ) -> tuple[Posterior | str, str]:
        """With the language that the text was read in."""
        given = (
            FieldText.from_fields(text, fields) if fields and isinstance(text, str) else FieldText(text, {})
        )
        check_text(given.text)
        point = None if start is None else self.read_point(start)
        if radius_m is not None and not 0 < radius_m < math.inf:
            raise InputError(f"the radius must be a positive number of metres, not {radius_m}")
        if radius_m is not None and point is None:
            raise InputError("a radius needs a start")
        accuracy_m, heading_deg = start_accuracy(start, accuracy_m), checked_heading(heading_deg)
        near = point or self._map.info.bounds.centre
        parsed = parse_fields(given, self._language, near=near, code=checked_language(language))
        search = Search(
            self._map, self._windows, self._scorer, parsed, point, radius_m, accuracy_m, heading_deg
        )
        found, code = search.run(), parsed.phrasing.code
        # A name alone, such as "le pain quotidien", is in no language.
        if code != ENGLISH and not language and isinstance(found, Posterior):
            code = code if found.query.reading.has_foreign_words else ENGLISH
        return found, code

    def _answer(
        self,
        found: Posterior | str,
        code: str,
        answer_language: str | None,
        top: int,
        replies: Sequence[str] | None,
        *,
        ask: bool = True,
    ) -> tuple[str, Answer]:
        """With the name of the map that it is on, where there are several."""
        if top < 0:
            raise InputError(f"the number of alternatives cannot be negative ({top})")
        book = phrasebook(checked_language(answer_language) or code)
        decision, question = converse(found, checked_replies(replies), self._scorer, book, top=top, ask=ask)
        source = decision.posterior.source if decision.posterior else ""
        return source, explain(decision, question, code, book)

    def read(self, text: str, start: Point) -> Reading:
        """What the words of a description could mean around a start, before any answer is sought."""
        if (index := self._windows.around(start)) is None:
            raise InputError("the start is off the map")
        return link(parse(text, self._language, near=start), index)

    def locate_many(
        self,
        rows: Iterable[Any],
        *,
        radius_m: float | None = None,
        top: int = 3,
        language: str | None = None,
        answer_language: str | None = None,
        progress: Progress | None = None,
        **columns: Any,
    ) -> Any:
        """Answers for texts, (text, start) pairs or mappings, in order; or, for a DataFrame, a frame of them.

        A bad row gives an answer with the status "error". `language` is for the rows that do not give
        their own. For `columns`, see docs/tables.md.
        """
        from rendezvous.batch.rows import locate_many

        return locate_many(
            self.locate,
            rows,
            radius_m=radius_m,
            top=top,
            language=language,
            answer_language=answer_language,
            progress=progress,
            **columns,
        )

    def describe(
        self,
        point: tuple[float, float] | str,
        start: tuple[float, float] | str | None = None,
        *,
        language: str | None = None,
    ) -> Description:
        """A point in words, for someone at `start`. The status says whether the words lead back to it.

        Both are (lat, lon), or a point as people paste it. One that is off the map raises InputError.
        `language` is a code such as "es", for the text and the message. The default is English.
        """
        from rendezvous.describe.wordbook import checked_wordbook

        book = checked_wordbook(language)
        goal = self.read_point(point, role="point")
        origin = None if start is None else self.read_point(start)
        return self._describer.describe(goal, origin, book, lambda text: self.locate(text, origin, ask=False))

    def read_point(self, value: tuple[float, float] | str, *, role: str = "start") -> Point:
        """A point of this map, as people paste it. One that is off the map raises InputError."""
        near = None
        if (locality := short_code_locality(value)) is not None:
            from rendezvous.index.short_codes import reference_point

            near = reference_point(self._map, locality)
        return start_on(self._map, parse_point(value, near=near), role=role)

    def is_mapped(self, point: tuple[float, float]) -> bool:
        """Whether a point is within the mapped area. A start may lie up to about 2 km beyond it."""
        point = Point(*point)
        index = self._windows.around(point) if self._map.covers(point) else None
        return index is not None and not index.is_in_blank(index.area.plane.position(point))

    @cached_property
    def _describer(self) -> Describer:
        # The templates and shapely would slow the start of every other command.
        from rendezvous.describe.describer import Describer

        return Describer(self._map)


def locate_among(
    locators: Mapping[str, Locator],
    text: str,
    start: Point | None,
    *,
    radius_m: float | None,
    top: int,
    start_accuracy_m: float | None = None,
    heading_deg: float | None = None,
    language: str | None = None,
    answer_language: str | None = None,
    replies: Sequence[str] = (),
    ask: bool = True,
    **fields: Unpack[Fields],
) -> tuple[str, Answer]:
    """One answer from several maps, by their names, and the name of the map that it is on."""
    found = {
        name: locator._posterior(text, start, radius_m, start_accuracy_m, heading_deg, language, fields)
        for name, locator in locators.items()
    }
    posteriors = [
        replace(one, source=name, rivals=[replace(rival, source=name) for rival in one.rivals])
        for name, (one, _) in found.items()
        if isinstance(one, Posterior)
    ]
    best = merged(posteriors) if posteriors else None
    name = best.source if best else next(iter(found))
    own, code = found[name]
    source, answer = locators[name]._answer(best or own, code, answer_language, top, replies, ask=ask)
    return source or name, answer


def check_text(text: str) -> None:
    if not isinstance(text, str):
        raise InputError(f"the description must be text, not {type(text).__name__}")
    if not text.strip():
        raise InputError("the description is empty")
    if len(text) > LONGEST_TEXT:
        raise InputError(f"the description has {len(text):,} characters; the limit is {LONGEST_TEXT:,}")


def start_on(map_file: MapFile, start: Point, *, role: str = "start") -> Point:
    """The start, or a point in another role, if the map covers it."""
    if map_file.covers(start):
        return start
    box = map_file.info.bounds
    message = (
        f"the {role} {start.lat:.5f}, {start.lon:.5f} is off the map, which lies within "
        f"latitudes {box.south:.3f} to {box.north:.3f} and longitudes {box.west:.3f} to {box.east:.3f}"
    )
    if abs(start.lon) <= 90 and map_file.covers(Point(start.lon, start.lat)):
        message += f"; latitude and longitude look swapped: try {start.lon:.5f}, {start.lat:.5f}"
    raise InputError(message)
