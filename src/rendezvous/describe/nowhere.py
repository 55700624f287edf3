"""Texts that name no place on the map."""

from __future__ import annotations

import string
from collections.abc import Callable

from rendezvous.describe.stage import Scene, Stage, need
from rendezvous.describe.templates import GRAMMAR, Piece
from rendezvous.language.vocabulary import ENGLISH, ORDINARY_WORDS
from rendezvous.maps.sheet import STREET
from rendezvous.maps.words import fold

_DICTIONARY = sorted(
    word for word in ENGLISH - ORDINARY_WORDS if 4 < len(word) < 10 and word[-1] not in "sdg"
)


def _without_goal(stage: Stage, text: list[Piece]) -> Scene:
    area = stage.atlas.area
    stage.set_start(complex(area.at[area.standing[stage.random.randrange(len(area.standing))]]), 0)
    return Scene(text, None)


def no_place(stage: Stage) -> Scene:
    return _without_goal(stage, stage.words.say("no_place.text"))


def gibberish(stage: Stage) -> Scene:
    random = stage.random
    makers: list[Callable[[], str]] = [
        lambda: "".join(random.choices(string.ascii_lowercase, k=random.randint(3, 9))),
        lambda: "".join(
            random.choices(random.choice(["asdfghjkl", "qwertyuiop", "zxcvbnm"]), k=random.randint(3, 9))
        ),
        lambda: "".join(random.choices(string.digits + "?!.#*-", k=random.randint(1, 6))),
        lambda: GRAMMAR.say("invented.made_up", random),
        lambda: random.choice(_DICTIONARY),
    ]
    chosen = random.sample(makers, random.randint(1, 2))
    words = [random.choice(chosen)() for _ in range(random.randint(1, 6))]
    need(not any(word.isalpha() and stage.directory.rows_with_word.get(word) for word in words))
    return _without_goal(stage, [Piece(" ".join(words))])


def _invent(stage: Stage, role: str) -> str:
    """A name for a street or a place, such that no run of its own words is a name on the map."""
    random, directory = stage.random, stage.directory
    core = GRAMMAR.say(f"invented.{role}_core", random, word=random.choice(_DICTIONARY))
    words = fold(core).split()
    for word in words:
        rows = directory.rows_with_word.get(word, ())
        is_in_street = any(directory.atlas.area.sites["kind"][row] == STREET for row in rows)
        need(
            not rows
            or (role == "name" and len(words) > 1 and word not in directory.rows_named and not is_in_street)
        )
    need(not set.intersection(*(directory.rows_with_word.get(word, set()) for word in words)))
    return GRAMMAR.say(f"invented.{role}", random, core=string.capwords(core))


def invented(stage: Stage, scene: Scene) -> Scene:
    """A description with each of its names and streets replaced by one that is not on the map."""
    names: dict[str, str] = {}
    text = []
    for piece in scene.text:
        if piece.role in ("name", "street"):
            names.setdefault(piece.text, _invent(stage, piece.role))
            piece = Piece(names[piece.text], piece.role)
        text.append(piece)
    need(bool(names))
    return Scene(text, None)
