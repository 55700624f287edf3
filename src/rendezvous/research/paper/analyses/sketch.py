"""A description with its entities, directions and numbers replaced by slots, for patterns to search.

"Meet me at the cafe two blocks north of Chase Bank." has the sketch
"meet me at the <kind0> <blocks> <direction0> of <name1> ."; data/fragments.toml lists the slots.
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Any

import numpy as np

from rendezvous.errors import InputError
from rendezvous.evaluation.datasets import Row
from rendezvous.geo import COMPASS, Array
from rendezvous.link.mentions import Kind, Mention
from rendezvous.link.reading import Reading, link
from rendezvous.locator import LONGEST_TEXT
from rendezvous.research.paper.analyses.city import City
from rendezvous.research.paper.analyses.counting import tidy
from rendezvous.text.parse import parse

_SLOTS = {Kind.CATEGORY: "kind", Kind.NAME: "name", Kind.UNMATCHED: "name", Kind.STREET: "street"}


@dataclass(frozen=True)
class Entity:
    """A place or street that the text speaks of, in the tokens from `first` up to `stop`."""

    slot: str
    first: int
    stop: int
    span: tuple[int, int]
    """Where it is in the tidy text, in characters."""
    sites: Array
    """All that it may mean; none if the map lacks it."""


@dataclass(frozen=True)
class Sketch:
    text: str
    entities: list[Entity]


def sketch_of(row: Row, city: City, *, goal_site: int | None = None) -> Sketch:
    """Read a row's text. A kind of place that `goal_site` belongs to is taken for the goal."""
    if len(row.text) > LONGEST_TEXT:
        raise InputError(f"row {row.key} has {len(row.text):,} characters; the limit is {LONGEST_TEXT:,}")
    reading = link(parse(tidy(row.text), city.index.language), city.index)
    tokens, entities = reading.text.tokens, _entities(reading)
    words = [
        token.word
        if token.number is None or token.number < 2
        else "<ordinal>"
        if token.is_ordinal
        else "<many>"
        for token in tokens
    ]

    def fill(first: int, stop: int, slot: str) -> None:
        words[first:stop] = [f"<{slot}>", *[""] * (stop - first - 1)]

    for quantity in reading.quantities:
        slot = "blocks" if quantity.blocks > 1 else "block" if quantity.blocks else "distance"
        fill(quantity.first, quantity.stop, slot)
    for number, entity in enumerate(entities):
        is_other = entity.first > 0 and tokens[entity.first - 1].word in ("another", "other")
        is_goal = (
            entity.slot == "kind" and not is_other and goal_site is not None and goal_site in entity.sites
        )
        fill(entity.first, entity.stop, "goal" if is_goal else f"{entity.slot}{number}")
    headings = reading.headings
    for mention in reading.of_kind(Kind.DIRECTION):
        if (key := tokens[mention.first].key) in COMPASS and words[mention.first] == tokens[
            mention.first
        ].word:
            slot = "heading" if mention in headings else "direction"
            fill(mention.first, mention.stop, f"{slot}{COMPASS.index(key)}")
    pieces = [
        f"{token.gap} {word}" if token.gap in ".," else word
        for token, word in zip(tokens, words, strict=True)
        if word
    ]
    return Sketch(" ".join([*pieces, "."]).removeprefix(". "), entities)


def _entities(reading: Reading) -> list[Entity]:
    """The likeliest mentions. Neighbours such as "Duane Reade" and "pharmacy" are one, known by its name."""
    entities: list[Entity] = []
    for mention in reading.of_kind(*_SLOTS):
        if mention.is_rival or _is_doubtful(mention, reading):
            continue
        sites = mention.referents.rows if mention.referents else np.zeros(0, np.int32)
        entity = Entity(
            _SLOTS[mention.kind], mention.first, mention.stop, reading.text.characters(*mention.span), sites
        )
        last = entities[-1] if entities else None
        if last and _is_one(last, entity, reading):
            known = last if last.slot == "name" and (entity.slot == "kind" or len(last.sites)) else entity
            entities[-1] = replace(
                known, first=last.first, stop=entity.stop, span=(last.span[0], entity.span[1])
            )
        elif not last or last.stop <= entity.first:
            entities.append(entity)
    return entities


def _is_doubtful(mention: Mention, reading: Reading) -> bool:
    """Whether it may be no name at all: common words in lower case, or a typo."""
    if mention.kind == Kind.UNMATCHED:
        return not any(token.is_capital for token in reading.text.tokens[mention.first : mention.stop])
    return mention.is_plain and (mention.length == 1 or (mention.kind == Kind.NAME and mention.fit < 1))


def _is_one(first: Entity, second: Entity, reading: Reading) -> bool:
    touch = first.stop == second.first and not reading.text.tokens[second.first].follows_pause
    return touch and "street" not in (first.slot, second.slot)


def read_data(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "data" / name).read_text(encoding="utf-8"))


_FRAGMENTS = read_data("fragments.toml")


class Patterns:
    """Regular expressions over whole words of a sketch, in which "{name}" stands for a fragment."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = [re.compile(rf"(?<!\S)(?:{_expanded(pattern)})(?!\S)") for pattern in patterns]

    def find(self, sketch: Sketch) -> Iterator[re.Match[str]]:
        """The matches of each pattern in turn, less those that overlap an earlier one."""
        taken: set[int] = set()
        for pattern in self._patterns:
            for match in pattern.finditer(sketch.text):
                if taken.isdisjoint(span := range(*match.span())):
                    taken.update(span)
                    yield match


def _expanded(pattern: str) -> str:
    return re.sub(r"\{([a-z_]+)\}", lambda name: f"(?:{_expanded(_FRAGMENTS[name[1]])})", pattern)
