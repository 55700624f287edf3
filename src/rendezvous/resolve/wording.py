"""What the scorer sees of the text. Names are hidden, and so is which way a direction points."""

from __future__ import annotations

import math
from array import array
from dataclasses import dataclass

import numpy as np

from rendezvous.geo import Array
from rendezvous.language import vocabulary as v
from rendezvous.language.categories import CATEGORY_WORDS
from rendezvous.language.mentions import KIND_NAMES, Kind, Mention
from rendezvous.language.names import is_common
from rendezvous.language.tokens import Token
from rendezvous.resolve.query import Query

_GAPS = {".": "after_stop", ",": "after_comma", "/": "after_slash"}
# kernels/reader.hpp reads "after_stop", "after_comma" and "is_direction" by position.
TOKEN_FEATURES = (
    *_GAPS.values(),
    *("capital", "plural", "ordinal", "in_quantity", "begins_mention"),
    *(f"in_{kind}" for kind in KIND_NAMES),
    "in_rival",
)
MENTION_FEATURES = (
    *(f"is_{kind}" for kind in KIND_NAMES),
    *("is_metres", "is_blocks", "amount", "fit", "misspelt", "plain", "rival", "repeated", "gives_start"),
    *("has_start", "start_in_text", "has_referents", "unique", "referents", "referents_near_start", "length"),
    *(f"group_{group}" for group in v.GROUPS),
)
MENTION_COLUMN = {name: column for column, name in enumerate(MENTION_FEATURES)}
_TOKEN_COLUMN = {name: column for column, name in enumerate(TOKEN_FEATURES)}
_KEPT_IN_NAMES = CATEGORY_WORDS | v.STREET_TYPES | v.FUNCTION_WORDS
_PLAIN_WORDS = _KEPT_IN_NAMES - v.DIRECTIONS.keys()
LARGEST_SPELT_NUMBER = 6
NEAR_START_M = 2200


@dataclass(frozen=True)
class Wording:
    """The first token stands for the start. The phrases are the mentions, then the quantities."""

    words: list[str]
    tokens: Array
    """By token: TOKEN_FEATURES."""
    spans: list[tuple[int, int]]
    """By phrase: its first and last token."""
    phrases: Array
    """By phrase: MENTION_FEATURES."""
    stated: Array
    """By phrase: a direction's east and north parts, the log of metres, and blocks."""


def wording_of(query: Query, mentions: list[Mention]) -> Wording:
    spans = [(one.first + 1, one.stop) for one in mentions]
    spans += [(one.first + 1, one.stop) for one in query.reading.quantities]
    return Wording(_words(query), _tokens(query), spans, _phrases(query, mentions), _stated(query, mentions))


def _words(query: Query) -> list[str]:
    tokens = query.reading.tokens
    words = [
        token.key if token.key in _PLAIN_WORDS and token.number is None else _word(token) for token in tokens
    ]
    for mention in query.reading.mentions:
        is_name = mention.kind in (Kind.NAME, Kind.STREET) or (
            mention.kind == Kind.UNMATCHED and mention.fit > 0.5
        )
        is_doubtful = mention.is_rival or (mention.is_plain and (mention.length == 1 or mention.fit < 0.8))
        if is_name and not is_doubtful:
            for index in range(mention.first, mention.stop):
                if tokens[index].key not in _KEPT_IN_NAMES:
                    words[index] = "<name>"
    return ["<no start>" if query.start is None else "<start>", *words]


def _word(token: Token) -> str:
    if token.point:
        return "<point>"
    if token.number is not None:
        return token.key if token.number in range(LARGEST_SPELT_NUMBER + 1) else "<number>"
    if token.key in v.DIRECTIONS:
        if not token.key.startswith(("north", "south", "east", "west")):
            return "<up>"
        shape = "diagonal" if v.DIRECTIONS[token.key] % 90 else "cardinal"
        return f"<{shape}>{token.word.removeprefix(token.key)}"
    return token.key if is_common(token) else "<name>"


def _tokens(query: Query) -> Array:
    reading = query.reading
    column, width = _TOKEN_COLUMN, len(TOKEN_FEATURES)
    # The first token's features begin after the start's.
    rows = range(width, (len(reading.tokens) + 1) * width, width)
    marks = bytearray(rows.stop)
    for row, token in zip(rows, reading.tokens, strict=True):
        if token.gap in _GAPS:
            marks[row + column[_GAPS[token.gap]]] = 1
        if token.is_capital:
            marks[row + column["capital"]] = 1
        if token.word[-1] == "s" != token.key[-1]:
            marks[row + column["plural"]] = 1
        if token.is_ordinal:
            marks[row + column["ordinal"]] = 1
    for quantity in reading.quantities:
        for row in rows[quantity.first : quantity.stop]:
            marks[row + column["in_quantity"]] = 1
    for mention in reading.mentions:
        inside = column["in_rival" if mention.is_rival else f"in_{KIND_NAMES[mention.kind]}"]
        for row in rows[mention.first : mention.stop]:
            marks[row + inside] = 1
        if not mention.is_rival:
            marks[rows[mention.first] + column["begins_mention"]] = 1
    return np.ndarray((len(rows) + 1, width), np.uint8, marks).astype(np.float32)


def _phrases(query: Query, mentions: list[Mention]) -> Array:
    rows: list[dict[str, float]] = []
    seen = set()
    for mention in mentions:
        meaning = mention.meaning
        near = referents = len(meaning.rows) if meaning else int(mention.position is not None)
        if meaning and referents and query.start is not None and mention.kind != Kind.STREET:
            near = query.scene.footprint(meaning).count_inside(query.start, NEAR_START_M)
        rows.append(
            {
                f"is_{KIND_NAMES[mention.kind]}": 1,
                "fit": mention.fit,
                "misspelt": mention.is_misspelt,
                "plain": mention.is_plain,
                "rival": mention.is_rival,
                "repeated": meaning is not None and meaning in seen,
                "gives_start": mention is query.start_mention,
                "has_referents": near > 0,
                "unique": referents == 1,
                "referents": math.log1p(referents) / 5,
                "referents_near_start": math.log1p(near) / 4,
                "length": min(mention.length, 4) / 4,
            }
        )
        seen.add(meaning)
        if meaning and meaning.group >= 0:
            rows[-1][f"group_{v.GROUPS[meaning.group]}"] = 1
    for quantity in query.reading.quantities:
        amount = min(math.log1p(quantity.blocks + quantity.metres / 100) / 2, 3)
        rows.append({"is_metres": quantity.metres > 0, "is_blocks": quantity.blocks > 0, "amount": amount})
    width = len(MENTION_FEATURES)
    features = array("f", bytes(4 * width * len(rows)))
    of_all = {"has_start": query.start is not None, "start_in_text": query.start_mention is not None}
    for first, row in zip(range(0, len(features), width), rows, strict=True):
        for name, value in (row | of_all).items():
            if value:
                features[first + MENTION_COLUMN[name]] = value
    return np.ndarray((len(rows), width), np.float32, features)


def _stated(query: Query, mentions: list[Mention]) -> Array:
    reading = query.reading
    stated = np.zeros((len(mentions) + len(reading.quantities), 4), np.float32)
    for index, mention in enumerate(mentions):
        if mention.kind == Kind.DIRECTION:
            direction = reading.direction(mention)
            stated[index, :2] = direction.real, direction.imag
    for index, quantity in enumerate(reading.quantities, len(mentions)):
        stated[index, 2:] = math.log1p(quantity.metres), min(quantity.blocks, 100)
    return stated
