"""The names of one area. kernels/names.hpp and kernels/name_runs.hpp match words to them."""

from __future__ import annotations

from collections import defaultdict

from rendezvous._kernels import Lexicon, NameIndex
from rendezvous.index.categories import CATEGORY_WORDS
from rendezvous.maps.area import MapArea
from rendezvous.maps.tile_index import STREET
from rendezvous.text import vocabulary as v
from rendezvous.text.tokens import Keys, name_keys

# The words of a street's name that people leave out.
STREET_TRIMMINGS = v.STREET_TYPES | v.DIRECTIONS.keys() | v.FUNCTION_WORDS
GENERIC = STREET_TRIMMINGS | CATEGORY_WORDS | v.RELATION_WORDS | {"block", "corner"}
# By the sort of name: a place's own, another of its names, its brand or operator.
NAME_QUALITY = (1.0, 0.9, 0.8)
_LEXICON = Lexicon(
    function=v.FUNCTION_WORDS,
    street_type=v.STREET_TYPES,
    trimming=STREET_TRIMMINGS,
    light=STREET_TRIMMINGS | CATEGORY_WORDS,
    generic=GENERIC,
)


def index_names(area: MapArea) -> tuple[NameIndex, dict[Keys, list[int]]]:
    """The index, and the rows of the streets by the keys of their names."""
    is_street = (area.sites["kind"] == STREET).tolist()
    bearers: dict[tuple[str, bool], dict[int, float]] = defaultdict(dict)
    for row, folded, sort in area.names:
        bearers[folded, is_street[row]][row] = NAME_QUALITY[sort]
    names = [
        (keys := name_keys(folded), street, street and keys[-1] not in v.ENGLISH, rows)
        for (folded, street), rows in bearers.items()
    ]
    return NameIndex(_LEXICON, names), {keys: list(rows) for keys, street, _, rows in names if street}
