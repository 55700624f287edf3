"""What the scorer sees of the text. Names are hidden, and so is which way a direction points."""

from __future__ import annotations

import math
from array import array
from dataclasses import dataclass
from functools import cache

import numpy as np

from rendezvous.geo import Array
from rendezvous.link.mentions import KIND_NAMES, Kind, Mention
from rendezvous.link.unmatched import NAME_LIKE
from rendezvous.resolve.query import Query
from rendezvous.text.language import Language, load_language
from rendezvous.text.tokens import POINT, Token
from rendezvous.text.word_classes import word_classes

# Every language sorts kinds of place into the same groups.
_GROUPS = load_language().groups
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
    *(f"group_{group}" for group in _GROUPS),
)
MENTION_COLUMN = {name: column for column, name in enumerate(MENTION_FEATURES)}
_TOKEN_COLUMN = {name: column for column, name in enumerate(TOKEN_FEATURES)}
_KIND_COLUMN = [MENTION_COLUMN[f"is_{kind}"] for kind in KIND_NAMES]
_GROUP_COLUMN = [MENTION_COLUMN[f"group_{group}"] for group in _GROUPS]
_INSIDE_COLUMN = [_TOKEN_COLUMN[f"in_{kind}"] for kind in KIND_NAMES]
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


def text_features(query: Query, mentions: list[Mention]) -> TextFeatures:
    """The tokens that constraints take are left out, so the scorer reads what is said of the goal alone."""
    reading = query.reading
    spans = [(one.first + 1, one.stop) for one in mentions]
    spans += [(one.first + 1, one.stop) for one in reading.quantities]
    words, tokens = _words(query), _tokens(query)
    if reading.skipped:
        kept = [row for row in range(len(words)) if row - 1 not in reading.skipped]
        new_row = {row: new for new, row in enumerate(kept)}
        words, tokens = [words[row] for row in kept], tokens[kept]
        spans = [(new_row[first], new_row[last]) for first, last in spans]
    return TextFeatures(words, tokens, spans, _phrases(query, mentions), _stated(query, mentions))


@cache
def _unhidden(language: Language) -> tuple[frozenset[str], frozenset[str]]:
    """The keys that are shown even inside a name, and those of them that are no direction."""
    say = language.concepts
    kept = word_classes(language).category_words.union(say.street_type, say.function_word)
    return kept, kept.difference(language.directions)


def _words(query: Query) -> list[str]:
    tokens, language = query.reading.text.tokens, query.reading.text.language
    kept_in_names, plain = _unhidden(language)
    words = [
        token.key if token.key in plain and token.number is None else _word(token, language)
        for token in tokens
    ]
    for mention in query.reading.mentions:
        is_name = mention.kind in (Kind.NAME, Kind.STREET) or (
            mention.kind == Kind.UNMATCHED and mention.fit > NAME_LIKE
        )
        is_doubtful = mention.is_rival or (mention.is_plain and (mention.length == 1 or mention.fit < 0.8))
        if is_name and not is_doubtful:
            for index in range(mention.first, mention.stop):
                if tokens[index].key not in kept_in_names:
                    words[index] = "<name>"
    return ["<no start>" if query.start is None else "<start>", *words]


def _word(token: Token, language: Language) -> str:
    if token.point:
        return POINT
    if token.bearing_deg is not None:
        if token.key in language.directions and token.key not in language.compass:
            return "<up>"
        ending = token.word.removeprefix(token.key) if token.number is None else ""
        return f"<{'diagonal' if token.bearing_deg % 90 else 'cardinal'}>{ending}"
    if token.number is not None:
        return token.key if token.number in range(LARGEST_SPELT_NUMBER + 1) else "<number>"
    return token.key if word_classes(language).is_common(token) else "<name>"


def _tokens(query: Query) -> Array:
    reading, tokens = query.reading, query.reading.text.tokens
    column, width = _TOKEN_COLUMN, len(TOKEN_FEATURES)
    # The first token's features begin after the start's.
    rows = range(width, (len(tokens) + 1) * width, width)
    marks = array("f", bytes(4 * rows.stop))
    for row, token in zip(rows, tokens, strict=True):
        if token.gap in _GAPS:
            marks[row + column[_GAPS[token.gap]]] = 1
        if token.is_capital:
            marks[row + column["capital"]] = 1
        if token.word[-1] != token.key[-1] and token.number is None and token.bearing_deg is None:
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
        referents = mention.referents
        features[row + _KIND_COLUMN[mention.kind]] = 1
        features[row + column["fit"]] = mention.fit
        features[row + column["length"]] = min(mention.length, 4) / 4
        if not referents and mention.position is None:
            continue
        near = count = len(referents.rows) if referents else 1
        if referents and count and query.start is not None and mention.kind != Kind.STREET:
            near = query.index.footprint(referents).count_inside(query.start, NEAR_START_M)
        features[row + column["misspelt"]] = mention.is_misspelt
        features[row + column["plain"]] = mention.is_plain
        features[row + column["rival"]] = mention.is_rival
        features[row + column["repeated"]] = referents is not None and referents in seen
        features[row + column["gives_start"]] = mention is query.start_mention
        features[row + column["has_referents"]] = near > 0
        features[row + column["unique"]] = count == 1
        features[row + column["referents"]] = math.log1p(count) / 5
        features[row + column["referents_near_start"]] = math.log1p(near) / 4
        seen.add(referents)
        if referents and referents.group >= 0:
            features[row + _GROUP_COLUMN[referents.group]] = 1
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
