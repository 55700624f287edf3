"""The words for kinds of place, and the sites of one area that each means."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np

from rendezvous.geo import Array
from rendezvous.index.keeping import kept
from rendezvous.index.referents import Referents
from rendezvous.maps.area import MapArea
from rendezvous.text.language import Language
from rendezvous.text.tokens import Keys, name_keys
from rendezvous.text.word_classes import word_classes

LOOSE_QUALITY = 0.5
# A place that is closed to the public fits the word for its kind this much less well.
PRIVATE, PRIVATE_QUALITY = "access=private", 0.45
_NOT_WORDS = frozenset({"yes", "no", "housenumber"})
# With these keys the value alone is a word for the place.
_PLAIN_KEYS = frozenset({"amenity", "tourism", "leisure", "historic", "man_made", "craft", "cuisine", "shop"})
_GROUP_OF_KEY = {"cuisine=*": "food", "denomination=*": "worship"}


class Categories:
    """`called` gives the rows of the places whose names say that they are of a kind."""

    def __init__(self, area: MapArea, language: Language, called: Callable[[str], list[int]]) -> None:
        self._area, self._language, self._called = area, language, called
        groups = {tag: category.group for category in language.categories for tag in category.tags}
        self._groups = {tag: language.groups.index(group) for tag, group in (groups | _GROUP_OF_KEY).items()}
        self.phrases = self._phrases()
        self.phrase_starts = {keys[0] for keys in self.phrases}
        self.referents = kept(self._referents, None)

    def _phrases(self) -> dict[Keys, tuple[Keys, Keys, int, Keys]]:
        """For each phrase: the tags that it means, and loosely means; its group; and its word in names."""
        phrases: dict[Keys, tuple[Keys, Keys, int, Keys]] = {}
        language = self._language
        for category, spellings in zip(
            language.categories, word_classes(language).category_keys, strict=True
        ):
            word = spellings[0] if len(spellings[0]) == 1 else ()
            entry = tuple(category.tags), tuple(category.loose), language.groups.index(category.group), word
            phrases.update(dict.fromkeys(spellings, entry))
        listed = set(phrases)
        for kind in sorted(self._area.kinds):
            key, value = kind.split("=", 1)
            words = name_keys(value.replace("_", " "), language)
            if not words or value in _NOT_WORDS:
                continue
            spellings = [(*words, suffix) for suffix in language.tag_suffixes.get(key, ())]
            if key in _PLAIN_KEYS and words[0] not in language.ordinary_words:
                spellings.append(words)
            for spelling in spellings:
                if spelling not in listed:
                    phrases[spelling] = (*phrases.get(spelling, ((),))[0], kind), (), self._group_of(kind), ()
        return phrases

    def _group_of(self, kind: str) -> int:
        return self._groups.get(kind, self._groups.get(kind.split("=")[0] + "=*", -1))

    def _referents(self, tags: Keys, loose: Keys, group: int, words: Keys, is_public: bool) -> Referents:
        quality = np.zeros(len(self._area.sites), np.float32)
        # "Pier 26" and "Marlowe Hotel" are likely a pier and a hotel, however they are tagged.
        for word in words:
            quality[self._called(word)] = LOOSE_QUALITY
        for kinds, value in ((loose, LOOSE_QUALITY), (tags, 1)):
            for kind in self._expand(kinds):
                quality[self._area.kinds[kind]] = value
        if PRIVATE in self._area.kinds:
            quality[self._area.kinds[PRIVATE]] *= 0 if is_public else PRIVATE_QUALITY
        rows = np.flatnonzero(quality > 0).astype(np.int32)
        return Referents(rows, quality[rows], group)

    def _expand(self, tags: Keys) -> list[str]:
        prefixes = tuple(tag[:-1] for tag in tags if tag.endswith("*"))
        wildcards = [kind for kind in self._area.kinds if kind.startswith(prefixes)] if prefixes else []
        return [tag for tag in tags if tag in self._area.kinds] + wildcards

    @cached_property
    def groups(self) -> Array:
        """Each site's group of categories, or -1."""
        groups = np.full(len(self._area.sites), -1, np.int8)
        # Listed tags come last, and so win over "key=*".
        for kind in sorted(self._area.kinds, key=lambda kind: (kind in self._groups, kind)):
            if (group := self._group_of(kind)) >= 0:
                groups[self._area.kinds[kind]] = group
        return groups
