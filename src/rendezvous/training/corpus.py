"""What a model learns from: the rows, each on many states of their map, and text generated on any maps."""

from __future__ import annotations

import hashlib
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from rendezvous.errors import MapError
from rendezvous.evaluation.datasets import Row
from rendezvous.index.area_index import AreaIndex
from rendezvous.maps.area import MapArea
from rendezvous.maps.mapfile import MapFile
from rendezvous.text.language import load_language
from rendezvous.training.map_noise import Damage, damaged, with_few_addresses
from rendezvous.training.recipe import Recipe
from rendezvous.training.shards import Case, read_held_out, write_shard
from rendezvous.training.synth.generator import AGENCY_KINDS, NUMBERED_KINDS, TextGenerator

HELD_OUT_SHARE, GENERATED_HELD_OUT_SHARE = 0.08, 0.04
# The states of a map, in the turn in which they are used.
ROW_STATES = ("intact", "drift", "sparse", "drift", "intact", "drift", "sparse", "intact")
GENERATED_STATES = (
    "intact",
    "intact",
    "drift",
    "few addresses",
    "few addresses",
    "drift",
    "intact",
    "sparse",
)
NO_START_SHARE, SPOKEN_SHARE, SHORTENED_SHARE = 0.15, 0.08, 0.1
SHARD_SIZE = 2500
# Small parts give the calibration many maps with few addresses, each with another share of them.
CALIBRATION_PART = 250


@dataclass(frozen=True)
class ShardSpec:
    """One shard's worth of examples: `cases`, or else `count` generated texts."""

    name: str
    map_path: Path
    state: str
    seed: tuple[int, ...]
    cases: Sequence[Case] = ()
    count: int = 0
    is_for_calibration: bool = False
    """Then its texts are of the agency kinds, and all are held out. It is never encoded."""

    @property
    def source(self) -> str:
        return "rows" if self.cases else "agency texts" if self.is_for_calibration else "generated"


def shard_specs(
    rows: Sequence[Row],
    rows_map: Path,
    generating_maps: Sequence[Path],
    recipe: Recipe,
    split_seed: int,
) -> Iterator[ShardSpec]:
    """Half of the generated texts are written on the rows' map, and half on the others in turn.

    `split_seed` chooses the rows that are held out.
    """
    seed, generated = recipe.seed, recipe.generated
    cases = [
        Case(row.text, row.start, row.goal, 0, _is_held_out(row, split_seed), number)
        for number, row in enumerate(rows)
    ]
    for number, state in enumerate(islice(cycle(ROW_STATES), recipe.variants)):
        varied = cases if number == 0 else _varied(cases, np.random.default_rng([seed, 0, number]))
        for part, first in enumerate(range(0, len(cases), SHARD_SIZE)):
            name = f"rows-{state}-{number}-{part}"
            yield ShardSpec(
                name, rows_map, state, (seed, 1, number, part), varied[first : first + SHARD_SIZE]
            )
    maps = [path for other in generating_maps for path in (rows_map, other)] or [rows_map]
    for number in range(math.ceil(generated / SHARD_SIZE)):
        state = GENERATED_STATES[(number + number // len(GENERATED_STATES)) % len(GENERATED_STATES)]
        count = min(SHARD_SIZE, generated - number * SHARD_SIZE)
        yield ShardSpec(
            f"generated-{state}-{number}", maps[number % len(maps)], state, (seed, 2, number), count=count
        )
    for number, first in enumerate(range(0, recipe.calibration_texts, CALIBRATION_PART)):
        state = "few addresses" if number // len(maps) % 2 else "intact"
        count = min(CALIBRATION_PART, recipe.calibration_texts - first)
        yield ShardSpec(
            f"calibration-{number}", maps[number % len(maps)], state, (seed, 3, number), (), count, True
        )


def _is_held_out(row: Row, seed: int) -> bool:
    """Rows with one goal fall on one side."""
    goal = f"{row.goal.lat:.4f} {row.goal.lon:.4f}" if row.goal else row.text
    return (
        int.from_bytes(hashlib.blake2b(f"{seed} {goal}".encode(), digest_size=4).digest())
        < HELD_OUT_SHARE * 2**32
    )


def _varied(cases: Sequence[Case], rng: np.random.Generator) -> list[Case]:
    varied = []
    for case in cases:
        text, sentences = case.text, re.split(r"(?<=[a-z]{3}[.!?])\s+", case.text.strip())
        if rng.random() < SHORTENED_SHARE and len(sentences) > 2:
            del sentences[rng.integers(1, len(sentences))]
            text = " ".join(sentences)
        if rng.random() < SPOKEN_SHARE:
            text = re.sub(r"[.,!?;:()]+(\s|$)", " ", text.lower())
        varied.append(replace(case, text=text, start=None if rng.random() < NO_START_SHARE else case.start))
    return varied


@lru_cache(maxsize=4)
def _open(path: Path) -> tuple[MapFile, MapArea]:
    map_file = MapFile(path)
    return map_file, MapArea.from_map(map_file)


@lru_cache(maxsize=4)
def _writer(path: Path) -> TextGenerator:
    return TextGenerator(*_open(path))


def _index(spec: ShardSpec) -> AreaIndex:
    """The spec's map in its state, which is the same every time."""
    rng, area = np.random.default_rng([*spec.seed, 1]), _open(spec.map_path)[1]
    if spec.state == "few addresses":
        area = with_few_addresses(area, rng)
    elif spec.state != "intact":
        area = damaged(area, Damage.drift(rng) if spec.state == "drift" else Damage.sparse(rng), rng)
    return AreaIndex(area, load_language())


def _generated(spec: ShardSpec) -> list[Case]:
    rng = np.random.default_rng([*spec.seed, 2])
    if not spec.count:
        return []
    writer = _writer(spec.map_path)
    languages = rng.choice(list(writer.language_shares), spec.count, p=list(writer.language_shares.values()))
    written = [writer.write(rng, language=code) for code in languages.tolist()]
    return [
        Case(w.text, w.start, w.goal, w.tolerance_m, rng.random() < GENERATED_HELD_OUT_SHARE) for w in written
    ]


def encode_shard(spec: ShardSpec, folder: Path) -> None:
    """Write the spec's shard into `folder`, unless it is there."""
    if not spec.is_for_calibration and not (folder / spec.name).exists():
        write_shard(folder / spec.name, _index(spec), [*spec.cases, *_generated(spec)])


def held_out_cases(spec: ShardSpec, folder: Path) -> tuple[AreaIndex, list[Case]]:
    """The cases that were not trained on, and the map as their shard in `folder` saw it."""
    return _index(spec), _calibration_cases(spec) if spec.is_for_calibration else read_held_out(
        folder / spec.name
    )


def _calibration_cases(spec: ShardSpec) -> list[Case]:
    rng, cases = np.random.default_rng([*spec.seed, 2]), []
    kinds = AGENCY_KINDS if spec.state == "intact" else NUMBERED_KINDS
    # A map may have no addresses, or no corners.
    with suppress(MapError):
        for _ in range(spec.count):
            written = _writer(spec.map_path).write(rng, kinds)
            cases.append(
                Case(written.text, written.start, written.goal, written.tolerance_m, is_held_out=True)
            )
    return cases
