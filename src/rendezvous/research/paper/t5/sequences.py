"""Rows as the token sequences that T5 reads and writes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from tokenizers import Tokenizer

from rendezvous.errors import ModelError
from rendezvous.evaluation.datasets import Row
from rendezvous.geo import Point
from rendezvous.research.paper.t5.graph_codes import GraphCodes
from rendezvous.research.paper.t5.grid import AXIS_CELLS, Grid
from rendezvous.research.paper.t5.settings import Settings

PAD, END = 0, 1
MOST_TEXT_TOKENS = 256


def add_tokens(tokenizer: Tokenizer, settings: Settings, *, with_graph: bool) -> None:
    """Append a token for each X, each Y, and each cluster of each quantiser, in that order."""
    tokens = [f"loc{axis}{along}" for axis in "XY" for along in range(AXIS_CELLS)]
    if with_graph:
        tokens += [f"graph{q}_{c}" for q in range(settings.quantisers) for c in range(settings.clusters)]
    tokenizer.add_special_tokens(tokens)


def first_location(tokenizer: Tokenizer) -> int:
    return _id_of("locX0", tokenizer)


def _id_of(token: str, tokenizer: Tokenizer) -> int:
    if (number := tokenizer.token_to_id(token)) is None:
        raise ModelError(f"the run's tokenizer lacks the token {token}")
    return number


@dataclass(frozen=True)
class Sequences:
    """The sequences of one city. Only T5+Graph has `codes`."""

    tokenizer: Tokenizer
    grid: Grid
    codes: GraphCodes | None

    def __post_init__(self) -> None:
        # A description that says "locX3" is only text.
        self.tokenizer.encode_special_tokens = True

    def source(self, row: Row) -> list[int] | None:
        """The description, the start and the start's graph tokens. None without a start on the grid."""
        if row.start is None or not (start := self._location(row.start)):
            return None
        text = row.text.encode(errors="replace").decode()
        words: list[int] = self.tokenizer.encode(text, add_special_tokens=False).ids
        codes = enumerate(self.codes.at(row.start) if self.codes else [])
        graph = [_id_of(f"graph{quantiser}_{code}", self.tokenizer) for quantiser, code in codes]
        return [*words[:MOST_TEXT_TOKENS], *start, *graph, END]

    def target(self, path: Sequence[Point]) -> list[int]:
        return [*(token for point in path for token in self._location(point)), END]

    def goal(self, written: Sequence[int]) -> Point | None:
        """The last location before the end token, or None if that is no cell of the grid."""
        if END not in written or (end := written.index(END)) < 2:
            return None
        first = first_location(self.tokenizer)
        return self.grid.point((written[end - 2] - first, written[end - 1] - first - AXIS_CELLS))

    def _location(self, point: Point) -> list[int]:
        position, first = self.grid.position(point), first_location(self.tokenizer)
        return [first + position[0], first + AXIS_CELLS + position[1]] if position else []
