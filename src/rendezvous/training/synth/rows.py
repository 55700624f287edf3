"""Any number of seeded rows in the format of the RVS data set, for a map of any size."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import count, islice
from typing import Any

import numpy as np

from rendezvous.errors import MapError
from rendezvous.geo import Bounds
from rendezvous.maps.area import MapArea
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.tiles import tile_bounds
from rendezvous.text.language_codes import ENGLISH
from rendezvous.training.synth.generator import TextGenerator, Written

COLUMNS = "content", "rvs_start_point", "rvs_goal_point", "key", "region"
# The kinds of `TextGenerator` that RVS's own writers gave: a goal, a start and several clues.
KINDS = {"survey": 0.7, "twins": 0.3}
# A map of more tiles than this is written a part at a time: one tile, and those within MARGIN_M of it.
WHOLE_TILES, MARGIN_M = 36, 2100
NAMES_PER_ROW, MOST_PART_ROWS = 10, 500
# So many misses in a row show that the map, or the part, has nothing more to give.
MOST_MISSES, MOST_EMPTY_PARTS = 100, 100


def rvs_rows(map_file: MapFile, seed: int, language: str = ENGLISH) -> Iterator[dict[str, Any]]:
    """Rows without end. A seed gives the same ones in the same order."""
    region = map_file.info.source.partition(".")[0]
    for number, written in enumerate(_written(map_file, np.random.default_rng(seed), language), 1):
        values = written.text, list(written.start or ()), list(written.goal or ()), number, region
        yield dict(zip(COLUMNS, values, strict=True))
    raise MapError(f"{map_file.info.source} has too few named streets and places to write rows about")


def _written(map_file: MapFile, rng: np.random.Generator, language: str) -> Iterator[Written]:
    tiles = map_file.tiles()
    if len(tiles) <= WHOLE_TILES:
        yield from _written_in(map_file, MapArea.from_map(map_file), None, rng, language)
        return
    empty = 0
    while empty < MOST_EMPTY_PARTS:
        middle = tile_bounds(tiles[rng.integers(len(tiles))])
        area = MapArea.from_map(map_file, map_file.tiles(middle.padded(MARGIN_M)))
        # A part gives rows by how much it holds, so that fields do not crowd out towns.
        share = min(math.ceil(len(area.names) / NAMES_PER_ROW), MOST_PART_ROWS)
        empty += 1
        # Near the edge of a part, a look-alike or the rest of a street may be out of sight.
        for written in islice(_written_in(map_file, area, middle.padded(MARGIN_M / 2), rng, language), share):
            empty = 0
            yield written


def _written_in(
    map_file: MapFile, area: MapArea, box: Bounds | None, rng: np.random.Generator, language: str
) -> Iterator[Written]:
    if not len(area.standing):
        return
    writer, kinds, last_hit = TextGenerator(map_file, area, sloppy=False), dict(KINDS), 0
    for attempt in count():
        if not kinds or attempt - last_hit > MOST_MISSES:
            return
        kind = str(rng.choice(list(kinds), p=np.array(list(kinds.values())) / sum(kinds.values())))
        try:
            written = writer.write(rng, kind, language)
        except MapError:
            # One failure among many successes is only bad luck.
            if not last_hit or kind != "survey":
                del kinds[kind]
            continue
        if written.start and written.goal and (box is None or box.contains(written.goal)):
            last_hit = attempt + 1
            yield written
