"""What the places and streets of an area can be called, and what else answers to the same words."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from rendezvous.geo import Array
from rendezvous.maps import tags as osm_tags
from rendezvous.maps.tile_index import INTERSECTION
from rendezvous.maps.words import fold
from rendezvous.relations.geometry import Geometry, Site
from rendezvous.text.language import Category, load_language
from rendezvous.text.language_codes import ENGLISH
from rendezvous.text.templates import WRITING, read_templates

# Things of one name that are this close together are one place to a person.
SAME_PLACE_M = 60
_SAYABLE = re.compile(r"(?=.*[^\W\d_]{2})[^;/|()\"]{3,42}")
_TAG_WORDS = read_templates(ENGLISH, "words")["tag_words"]
KIND_WORDS = frozenset(word for category in load_language().categories for word in category.words)
_PLAIN_WORDS = load_language().ordinary_words | {word for words in KIND_WORDS for word in words.split()}


class Reference(NamedTuple):
    """A site as it is spoken of: by its `category`, or else by name.

    An intersection goes by both its streets, or by `street` alone when the other is understood.
    """

    site: Site
    category: int | None = None
    street: int | None = None


def _other_categories(area_kinds: list[str]) -> list[Category]:
    """Categories for the tags that the vocabulary does not list, worded from the tag itself."""
    listed = {tag for category in load_language().categories for tag in category.tags} | set(
        WRITING["unspoken_tags"]
    )
    found = []
    for kind in area_kinds:
        key, value = kind.split("=", 1)
        if kind not in listed and key in _TAG_WORDS["patterns"] and re.fullmatch("[a-z_]{3,}", value):
            word = value.replace("_", " ")
            word = word.title() if key == "cuisine" and re.search(_TAG_WORDS["capitalised"], word) else word
            words = [pattern.format(word) for pattern in _TAG_WORDS["patterns"][key]]
            found.append(Category(key, [kind], words, []))
    return found


class Naming:
    def __init__(self, geometry: Geometry) -> None:
        self.geometry = geometry
        area = geometry.area
        self.streets = {row: name for row, name in area.street_labels.items() if _SAYABLE.fullmatch(name)}

        self.categories: list[Category] = []
        self.members: list[Array] = []
        self.categories_of: dict[int, list[int]] = defaultdict(list)
        for category in (*load_language().categories, *_other_categories(sorted(area.kinds))):
            rows = {row for tag in category.tags if tag in area.kinds for row in area.kinds[tag].tolist()}
            members = sorted(rows & geometry.places.keys())
            if members and category.words[0] not in WRITING["unspoken_categories"]:
                for row in members:
                    self.categories_of[row].append(len(self.categories))
                self.categories.append(category)
                self.members.append(np.array(members))
        self.on_block: dict[int, Counter[int]] = defaultdict(Counter)
        for row, categories in self.categories_of.items():
            self.on_block[int(area.sites["block"][row])].update(categories)

        self.rows_named: dict[str, list[int]] = defaultdict(list)
        self.rows_with_word: dict[str, set[int]] = defaultdict(set)
        self.other_street_names: dict[int, list[str]] = {}
        for row, name, sort in sorted(area.names):
            self.rows_named[name].append(row)
            if row in self.streets and sort == osm_tags.OTHER_NAME and len(name) > 6:
                self.other_street_names.setdefault(row, []).append(name.title())
            for word in name.split():
                self.rows_with_word[word].add(row)
        self.names: dict[int, str] = {}
        self._namesakes: dict[int, Array] = {}
        streets = set(area.street_labels)
        for row, place in geometry.places.items():
            if not _SAYABLE.fullmatch(name := place.name or ""):
                continue
            namesakes = self.rows_named.get(folded := fold(name))
            is_region = place.tags.get("place", "square") != "square" and place.category.startswith("place=")
            if namesakes and not is_region and not self._is_generic(folded) and streets.isdisjoint(namesakes):
                self.names[row], self._namesakes[row] = name, np.array(namesakes)
        self.unique = frozenset(row for row in self.names if self._are_together(row, self._namesakes[row]))
        self.is_sayable_corner = cache(self._is_sayable_corner)

    @staticmethod
    def _is_generic(folded: str) -> bool:
        """Whether a name only says what the place is, or is that of a street."""
        return all(word in _PLAIN_WORDS or word[0].isdigit() for word in folded.split())

    def _are_together(self, row: int, others: Array) -> bool:
        at = self.geometry.area.at
        return len(others) == 1 or bool(np.abs(at[others] - at[row]).max() < SAME_PLACE_M)

    def is_distinctive(self, row: int) -> bool:
        """Whether its name is the only such on the map, and is more than one ordinary word."""
        return row in self.unique and fold(self.names[row]) not in load_language().common_words

    def look_alikes(self, reference: Reference) -> Array:
        """The rows of all that the same words could mean, the site itself among them."""
        site = reference.site
        if reference.category is not None:
            return self.members[reference.category]
        if site.kind == INTERSECTION:
            shared = set(self.geometry.corners_on[site.street]) & set(
                self.geometry.corners_on[site.cross_street]
            )
            return np.array(sorted(shared))
        return self._namesakes.get(site.row, np.array([site.row]))

    def _is_sayable_corner(self, site: Site) -> bool:
        """Whether two really different streets meet there, and nowhere else."""
        names = [self.streets.get(street) for street in (site.street, site.cross_street)]
        cores = [set(fold(name or "").split()) - load_language().ordinary_words for name in names]
        is_one_street = cores[0] == cores[1] and bool(cores[0])
        return (
            all(names)
            and not is_one_street
            and self._are_together(site.row, self.look_alikes(Reference(site)))
        )

    def corners_near(self, site: Site, most: int) -> list[Site]:
        """The sayable corners of a site's street, the nearest first."""
        corners = map(self.geometry.site, self.geometry.corners_on.get(site.street, []))
        by_distance = sorted(corners, key=lambda corner: abs(corner.at - site.at))
        return list(islice(filter(self.is_sayable_corner, by_distance), most))

    def cross_streets(self, site: Site, most: int = 4) -> list[Reference]:
        """The streets that meet a site's own, the nearest first."""
        return [
            Reference(corner, street=corner.street + corner.cross_street - site.street)
            for corner in self.corners_near(site, most)
        ]

    def other_names(self, row: int) -> list[str]:
        """A place's names in other languages and scripts, and its short and old names."""
        names = osm_tags.names(self.geometry.places[row].tags)
        return [
            name
            for name, sort in names.items()
            if sort == osm_tags.OTHER_NAME
            and 1 < len(name) < 50
            and 0 < len(self.rows_named.get(fold(name), ())) <= len(self._namesakes[row])
        ]

    def partial_names(self, row: int) -> list[str]:
        """The first or last words of a place's name, where they still mean nothing else."""
        words, namesakes = self.names[row].split(), set(self._namesakes[row].tolist())
        found = []
        for cut in range(1, len(words)):
            for part in (" ".join(words[:cut]), " ".join(words[cut:])):
                folded = fold(part).split()
                if (
                    len(part) < 4
                    or self._is_generic(fold(part))
                    or (len(folded) == 1 and folded[0] in load_language().common_words)
                ):
                    continue
                is_whole = (
                    folded[0] not in load_language().ordinary_words
                    and folded[-1] not in load_language().ordinary_words
                )
                if is_whole and set.intersection(*(self.rows_with_word[w] for w in folded)) <= namesakes:
                    found.append(part.strip(" ,-&"))
        return found
