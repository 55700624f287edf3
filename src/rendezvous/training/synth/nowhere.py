"""Texts that name no place on the map."""

from __future__ import annotations

import re
import string
from collections.abc import Callable
from functools import cache

from rendezvous.describe.wordbook import Wordbook
from rendezvous.maps.tile_index import STREET
from rendezvous.maps.words import fold
from rendezvous.text.language import load_language
from rendezvous.text.templates import Piece
from rendezvous.training.synth.sampler import Sample, Sampler, need


@cache
def _dictionary(book: Wordbook) -> list[str]:
    if "dictionary_words" not in book.words:
        return []
    words = load_language().common_words - load_language().ordinary_words
    return sorted(filter(re.compile(book.words["dictionary_words"]).fullmatch, words))


def _any_word(sampler: Sampler) -> str:
    book, random = sampler.words.book, sampler.random
    return (
        random.choice(_dictionary(book)) if _dictionary(book) else book.rules.say("invented.made_up", random)
    )


def _without_goal(sampler: Sampler, text: list[Piece]) -> Sample:
    area = sampler.geometry.area
    sampler.set_start(complex(area.at[area.standing[sampler.random.randrange(len(area.standing))]]), 0)
    return Sample(text, None)


def no_place(sampler: Sampler) -> Sample:
    return _without_goal(sampler, sampler.words.say("no_place.text"))


def gibberish(sampler: Sampler) -> Sample:
    random, book = sampler.random, sampler.words.book
    makers: list[Callable[[], str]] = [
        lambda: "".join(random.choices(string.ascii_lowercase, k=random.randint(3, 9))),
        lambda: "".join(random.choices(random.choice(book.words["keyboard"]), k=random.randint(3, 9))),
        lambda: "".join(random.choices(string.digits + "?!.#*-", k=random.randint(1, 6))),
        lambda: book.rules.say("invented.made_up", random),
        lambda: _any_word(sampler),
    ]
    chosen = random.sample(makers, random.randint(1, 2))
    words = [random.choice(chosen)() for _ in range(random.randint(1, 6))]
    need(not any(word.isalpha() and sampler.naming.rows_with_word.get(word) for word in words))
    return _without_goal(sampler, [Piece(" ".join(words))])


def invent(sampler: Sampler, role: str) -> str:
    """A name for a street or a place, such that no run of its own words is a name on the map."""
    random, naming, book = sampler.random, sampler.naming, sampler.words.book
    core = book.rules.say(f"invented.{role}_core", random, word=_any_word(sampler))
    words = fold(core).split()
    for word in words:
        rows = naming.rows_with_word.get(word, ())
        is_in_street = any(naming.geometry.area.sites["kind"][row] == STREET for row in rows)
        need(
            not rows
            or (role == "name" and len(words) > 1 and word not in naming.rows_named and not is_in_street)
        )
    need(not set.intersection(*(naming.rows_with_word.get(word, set()) for word in words)))
    return book.rules.say(f"invented.{role}", random, core=string.capwords(core))


def invented(sampler: Sampler, sample: Sample) -> Sample:
    """A description with each of its names and streets replaced by one that is not on the map."""
    names: dict[str, str] = {}
    text = []
    for piece in sample.text:
        if piece.role in ("name", "street"):
            names.setdefault(piece.text, invent(sampler, piece.role))
            piece = Piece(names[piece.text], piece.role)
        text.append(piece)
    need(bool(names))
    return Sample(text, None)
