"""The names of one area. kernels/names.hpp and kernels/name_runs.hpp match words to them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import partial

from rendezvous._kernels import Lexicon, NameIndex
from rendezvous.maps.area import MapArea
from rendezvous.maps.tags import TEAM_NAME
from rendezvous.maps.tile_index import STREET
from rendezvous.text.language import Language
from rendezvous.text.tokens import Keys, joinable, key_of, name_keys
from rendezvous.text.word_classes import word_classes

# By the sort of name: a place's own, another of its names, its brand or operator, a team's name for it.
NAME_QUALITY = (1.0, 0.9, 0.8, 1.0)


def team_keys(keys: Iterable[str], language: Language) -> Keys:
    """A team's name is the same with its article as without."""
    return tuple(key for key in keys if key not in language.concepts.definite_article)


def index_team_names(area: MapArea, language: Language) -> dict[Keys, list[int]]:
    found = defaultdict(list)
    for row, folded, sort in area.names:
        if sort == TEAM_NAME:
            found[team_keys(name_keys(folded, language), language)].append(row)
    return dict(found)


def index_names(area: MapArea, language: Language) -> NameIndex:
    def read(folded: str) -> tuple[Keys, bool]:
        keys = name_keys(folded, language)
        return keys, keys[-1] not in language.common_words

    classes = word_classes(language)
    lexicon = Lexicon(
        function=language.concepts.function_word,
        street_type=language.concepts.street_type,
        trimming=classes.trimmings,
        light=classes.trimmings | classes.category_words,
        generic=classes.generic,
    )
    return NameIndex(
        lexicon,
        area.names,
        area.sites["kind"] == STREET,
        NAME_QUALITY,
        joinable(language),
        partial(key_of, language=language),
        read,
    )
