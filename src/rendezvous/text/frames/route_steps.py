"""The small phrases of a route that take several words: turns, counts, sides and shares of a block."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass

from rendezvous.text.frames.route import LEFT, RIGHT, Counted, Turn
from rendezvous.text.frames.route_words import COMPASS, NAME, NUMBER, ORDINAL, OTHER, Word

SIDES = {"left": LEFT, "right": RIGHT}
COUNTABLE = ("light", "junction", "corner", "block", "street", "roundabout", "same", "block_end")
MOST_COUNTED = 40
_VERBS = ("turn", "veer", "take", "move", "turn_back")
_END = Word("", 0, 0)


@dataclass(frozen=True)
class Step:
    """`meaning` is "turning", "count", "side", "share", or that of a single word."""

    meaning: str
    first: int
    stop: int
    gap: str
    value: float = 0
    turn: Turn | None = None
    noun: str = ""
    determiner: str = ""
    """Of a count: "number", "ordinal", "next", "this", "one", "few", or none for "the light"."""
    counted: Counted = Counted.JUNCTIONS


class _Cursor:
    """Reads on from one word, within its clause."""

    def __init__(self, words: list[Word], at: int) -> None:
        self._words, self._first, self.at = words, at, at

    @property
    def current(self) -> Word:
        word = self._words[self.at] if self.at < len(self._words) else _END
        return _END if word.gap in ".," and self.at > self._first else word

    def take(self, *meanings: str) -> Word | None:
        if (word := self.current).meaning in meanings:
            self.at += 1
            return word
        return None

    def skip(self, *meanings: str) -> None:
        while self.take("padding", *meanings):
            pass

    def step(self, meaning: str, value: float = 0, turn: Turn | None = None, **count: str) -> Step:
        first, last = self._words[self._first], self._words[self.at - 1]
        noun, determiner = count.get("noun", ""), count.get("determiner", "")
        counted = {"light": Counted.LIGHTS, "roundabout": Counted.ROUNDABOUTS}.get(noun, Counted.JUNCTIONS)
        if turn and turn.side and value:
            counted = Counted.LEFTS if turn.side == LEFT else Counted.RIGHTS
        return Step(meaning, first.first, last.stop, first.gap, value, turn, noun, determiner, counted)


def find_steps(words: list[Word]) -> Iterator[Step]:
    at = 0
    while at < len(words):
        word = words[at]
        for read in _READERS.get(word.meaning, ()):
            if step := read(cursor := _Cursor(words, at)):
                yield step
                at = cursor.at
                break
        else:
            yield Step(word.meaning, word.first, word.stop, word.gap, word.value)
            at += 1


def _turn(cursor: _Cursor) -> Step | None:
    """ "Turn left", "make a sharp right", "take the second street on the left", "take the third exit"."""
    verb = cursor.take(*_VERBS)
    assert verb
    if verb.meaning == "turn_back":
        return cursor.step("turning", turn=Turn(is_back=True))
    if verb.meaning == "turn" and cursor.take("in_place"):
        return cursor.step("turning", turn=Turn())
    if verb.meaning == "move":
        cursor.skip()
    else:
        cursor.skip("one", "article", "this", "to", "toward")
    nth = cursor.take(ORDINAL, "next") if verb.meaning != "move" else None
    if nth:
        cursor.skip()
        if cursor.take("exit"):
            return cursor.step("turning", turn=Turn(exit=int(nth.value or 1)))
        cursor.take("street", "turn", "junction")
        cursor.skip("on", "to", "article")
    if side := cursor.take(*SIDES):
        # "Go right past it"
        if (verb.meaning, side.meaning) == ("move", "right") and cursor.current.meaning in (
            "through",
            "beside",
            "ahead",
        ):
            return None
        cursor.take("turn")
        turn = Turn(SIDES[side.meaning], is_slight=verb.meaning == "veer")
        return cursor.step("turning", nth.value or 1 if nth else 0, turn)
    if verb.meaning == "turn" and not nth and cursor.current.meaning in ("on", "then", COMPASS):
        return cursor.step("turning", turn=Turn())
    return None


def _bare_turn(cursor: _Cursor) -> Step | None:
    """ "Left at the lights", "then a right onto Elm Street", "second left". Its clause must begin with it."""
    opens = cursor.current.gap in ".," or cursor.current.meaning == "then"
    cursor.skip("then", "one", "article")
    if (nth := cursor.take(ORDINAL, "next")) and nth.meaning == ORDINAL and cursor.take("on"):
        cursor.skip("article")
    if not (opens and (side := cursor.take(*SIDES))):
        return None
    follows = ("on", "at", "then", "") if nth or side.meaning == "left" else ("on", "at")
    # ", right on the corner"
    is_side = cursor.current.meaning == "on" and _side(copy(cursor))
    if cursor.take("turn") or (cursor.current.meaning in follows and not is_side):
        return cursor.step("turning", nth.value or 1 if nth else 0, Turn(SIDES[side.meaning]))
    return None


def _side(cursor: _Cursor) -> Step | None:
    """ "On your left", "on the far right corner", "on the corner"."""
    is_on = not cursor.take("to", "at") and cursor.take("on")
    cursor.skip("article", "beside", "next", ORDINAL)
    side = cursor.take(*SIDES)
    cursor.skip()
    corner = cursor.take("corner")
    if not (side or (corner and is_on)):
        return None
    return cursor.step("side", SIDES[side.meaning] if side else 0, noun="corner" if corner else "")


def _share(cursor: _Cursor) -> Step | None:
    """ "Halfway", "2/3", "three quarters"."""
    number = cursor.take(NUMBER, "one")
    amount = (number.value or 1) if number else 1
    if number and cursor.current.gap == "/" and (parts := cursor.take(NUMBER, ORDINAL)):
        return cursor.step("share", amount / parts.value) if amount < parts.value else None
    if part := cursor.take("half", "quarter", "third", "most"):
        share = {"half": 1 / 2, "quarter": amount / 4, "third": amount / 3, "most": 0.8}[part.meaning]
        return cursor.step("share", share) if share < 1 else None
    return cursor.step("share", amount) if amount < 1 else None


def _count(cursor: _Cursor) -> Step | None:
    """ "The light", "the next two sets of lights", "the third intersection", "a few blocks"."""
    cursor.take("article")
    lead = cursor.take("next", "this", "one", ORDINAL, "few")
    lead = cursor.take("few") or lead
    cursor.skip()
    number = cursor.take(NUMBER)
    if cursor.current.gap == "/":
        return None
    cursor.skip(*SIDES)
    noun = cursor.take(*COUNTABLE)
    if noun and noun.meaning == "same":
        cursor.skip()
        noun = cursor.take(*COUNTABLE) or noun
    if noun and noun.meaning == "light":
        cursor.take("junction")
    determiner, value = (lead.meaning, lead.value) if lead else ("", 0)
    if not noun:
        # "At the third one", "at the next, turn left"
        if determiner not in (ORDINAL, "next") or not (
            number.value == 1 if number else not cursor.current.meaning
        ):
            return None
        return (
            cursor.step("count", value, noun="same", determiner=determiner) if number or not value else None
        )
    if number:
        determiner, value = NUMBER, number.value
    # "5th Avenue" and "34 Street" are names, and "the street" is only crossed.
    if value > MOST_COUNTED or (noun.meaning == "street" and cursor.current.meaning == NAME):
        return None
    return cursor.step("count", value, noun=noun.meaning, determiner=determiner)


_READERS = {
    **dict.fromkeys(_VERBS, (_turn,)),
    **dict.fromkeys(("on", "to", "at"), (_side,)),
    **dict.fromkeys(("half", "quarter", "third", "most"), (_share,)),
    **dict.fromkeys(("then", *SIDES), (_bare_turn,)),
    **dict.fromkeys(("this", "few", *COUNTABLE), (_count,)),
    **dict.fromkeys(("article", "next", ORDINAL), (_bare_turn, _count)),
    "one": (_bare_turn, _share, _count),
    NUMBER: (_share, _count),
    OTHER: (),
}
