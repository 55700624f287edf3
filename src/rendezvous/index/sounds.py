"""Names by how they sound, for the words that a speech recogniser makes of them: "mick doogle"."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from rapidfuzz.distance import Indel

from rendezvous.text.language import Language

# A shorter key fits too many names, unless the spellings are nearly the same.
SHORTEST_KEY, LEAST_LIKENESS, SHORT_KEY_LIKENESS = 4, 0.55, 0.7


class Sounds:
    """A set of names of plain lower-case letters, with no spaces."""

    def __init__(self, names: Iterable[str], language: Language) -> None:
        self._rules = [(re.compile(pattern, re.MULTILINE), sound) for pattern, sound in language.sounds]
        listed = sorted({name for name in names if name.isalpha()})
        self._by_key: dict[str, list[str]] = defaultdict(list)
        for name, key in zip(listed, self._key("\n".join(listed)).split("\n"), strict=False):
            self._by_key[key].append(name)

    def _key(self, letters: str) -> str:
        for pattern, sound in self._rules:
            letters = pattern.sub(sound, letters)
        return letters

    def like(self, letters: str) -> list[str]:
        """The names that sound the same, and are spelt most alike."""
        key = self._key(letters)
        likeness = {name: Indel.normalized_similarity(letters, name) for name in self._by_key.get(key, ())}
        least = max([LEAST_LIKENESS if len(key) >= SHORTEST_KEY else SHORT_KEY_LIKENESS, *likeness.values()])
        return [name for name, value in likeness.items() if value >= least] if len(key) > 1 else []
