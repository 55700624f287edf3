"""What the scorer sees of the text. Names are hidden, and so is which way a direction points."""

from __future__ import annotations

import math
from array import array
from dataclasses import dataclass

import numpy as np

from rendezvous.geo import Array
from rendezvous.index.categories import CATEGORY_WORDS
from rendezvous.link.mentions import KIND_NAMES, Kind, Mention
from rendezvous.link.names import is_common
from rendezvous.resolve.query import Query
from rendezvous.text import vocabulary as v
from rendezvous.text.tokens import Token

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
_KIND_COLUMN = [MENTION_COLUMN[f"is_{kind}"] for kind in KIND_NAMES]
_GROUP_COLUMN = [MENTION_COLUMN[f"group_{group}"] for group in v.GROUPS]
_INSIDE_COLUMN = [_TOKEN_COLUMN[f"in_{kind}"] for kind in KIND_NAMES]
_KEPT_IN_NAMES = CATEGORY_WORDS | v.STREET_TYPES | v.FUNCTION_WORDS
_PLAIN_WORDS = _KEPT_IN_NAMES - v.DIRECTIONS.keys()
LARGEST_SPELT_NUMBER = 6
NEAR_START_M = 2200


@dataclass(frozen=True)
class TextFeatures:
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


def wording_of(query: Query, mentions: list[Mention]) -> TextFeatures:
    spans = [(one.first + 1, one.stop) for one in mentions]
    spans += [(one.first + 1, one.stop) for one in query.reading.quantities]
    return TextFeatures(
        _words(query), _tokens(query), spans, _phrases(query, mentions), _stated(query, mentions)
    )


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
    marks = array("f", bytes(4 * rows.stop))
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
        inside = column["in_rival"] if mention.is_rival else _INSIDE_COLUMN[mention.kind]
        for row in rows[mention.first : mention.stop]:
            marks[row + inside] = 1
        if not mention.is_rival:
            marks[rows[mention.first] + column["begins_mention"]] = 1
    return np.ndarray((len(rows) + 1, width), np.float32, marks)


def _phrases(query: Query, mentions: list[Mention]) -> Array:
    column, width, quantities = MENTION_COLUMN, len(MENTION_FEATURES), query.reading.quantities
    blank = array("f", bytes(4 * width))
    blank[column["has_start"]] = query.start is not None
    blank[column["start_in_text"]] = query.start_mention is not None
    features = blank * (len(mentions) + len(quantities))
    rows = range(0, len(features), width)
    seen = set()
    for row, mention in zip(rows, mentions, strict=False):
        meaning = mention.meaning
        features[row + _KIND_COLUMN[mention.kind]] = 1
        features[row + column["fit"]] = mention.fit
        features[row + column["length"]] = min(mention.length, 4) / 4
        if not meaning and mention.position is None:
            continue
        near = referents = len(meaning.rows) if meaning else 1
        if meaning and referents and query.start is not None and mention.kind != Kind.STREET:
            near = query.scene.footprint(meaning).count_inside(query.start, NEAR_START_M)
        features[row + column["misspelt"]] = mention.is_misspelt
        features[row + column["plain"]] = mention.is_plain
        features[row + column["rival"]] = mention.is_rival
        features[row + column["repeated"]] = meaning is not None and meaning in seen
        features[row + column["gives_start"]] = mention is query.start_mention
        features[row + column["has_referents"]] = near > 0
        features[row + column["unique"]] = referents == 1
        features[row + column["referents"]] = math.log1p(referents) / 5
        features[row + column["referents_near_start"]] = math.log1p(near) / 4
        seen.add(meaning)
        if meaning and meaning.group >= 0:
            features[row + _GROUP_COLUMN[meaning.group]] = 1
    for row, quantity in zip(rows[len(mentions) :], quantities, strict=True):
        features[row + column["is_metres"]] = quantity.metres > 0
        features[row + column["is_blocks"]] = quantity.blocks > 0
        features[row + column["amount"]] = min(math.log1p(quantity.blocks + quantity.metres / 100) / 2, 3)
    return np.ndarray((len(rows), width), np.float32, features)


def _stated(query: Query, mentions: list[Mention]) -> Array:
    reading = query.reading
    stated = array("f")
    for mention in mentions:
        direction = reading.direction(mention) if mention.kind == Kind.DIRECTION else 0j
        stated.extend((direction.real, direction.imag, 0, 0))
    for quantity in reading.quantities:
        stated.extend((0, 0, math.log1p(quantity.metres), min(quantity.blocks, 100)))
    return np.ndarray((len(stated) // 4, 4), np.float32, stated)
