"""What the scorer sees of the text. Names are hidden, and so is which way a direction points."""

from __future__ import annotations

import math

import numpy as np

from rendezvous.geo import Array
from rendezvous.language import vocabulary as v
from rendezvous.language.gazetteer import CATEGORY_WORDS
from rendezvous.language.mentions import Kind, Mention
from rendezvous.language.names import is_common
from rendezvous.language.tokens import Token
from rendezvous.resolve.query import Query

_KINDS = [kind.name.lower() for kind in Kind]
TOKEN_FEATURES = (
    *(
        "after_stop",
        "after_comma",
        "after_slash",
        "capital",
        "plural",
        "ordinal",
        "in_quantity",
        "begins_mention",
    ),
    *(f"in_{kind}" for kind in _KINDS),
    "in_rival",
)
MENTION_FEATURES = (
    *(f"is_{kind}" for kind in _KINDS),
    *("is_metres", "is_blocks", "amount", "fit", "misspelt", "plain", "rival", "repeated", "gives_start"),
    *("has_start", "start_in_text", "has_referents", "unique", "referents", "referents_near_start", "length"),
    *(f"group_{group}" for group in v.GROUPS),
)
_MENTION_COLUMN = {name: column for column, name in enumerate(MENTION_FEATURES)}
_KEPT_IN_NAMES = CATEGORY_WORDS | v.STREET_TYPES | v.FUNCTION_WORDS
LARGEST_SPELT_NUMBER = 6


def words_and_features(query: Query) -> tuple[list[str], Array]:
    """Each token's word and TOKEN_FEATURES, after a first token that stands for the start."""
    reading = query.reading
    words = [_word(token) for token in reading.tokens]
    features = np.zeros((len(words) + 1, len(TOKEN_FEATURES)), np.float32)
    own = features[1:]
    for row, token in zip(own, reading.tokens, strict=True):
        is_plural = token.word.endswith("s") and not token.key.endswith("s")
        row[:6] = (
            token.gap == ".",
            token.gap == ",",
            token.gap == "/",
            token.is_capital,
            is_plural,
            token.is_ordinal,
        )
    for quantity in reading.quantities:
        own[quantity.first : quantity.stop, TOKEN_FEATURES.index("in_quantity")] = 1
    for mention in reading.mentions:
        run = range(mention.first, mention.stop)
        own[
            run, TOKEN_FEATURES.index("in_rival" if mention.is_rival else f"in_{mention.kind.name.lower()}")
        ] = 1
        if mention.is_rival:
            continue
        own[mention.first, TOKEN_FEATURES.index("begins_mention")] = 1
        is_name = mention.kind in (Kind.NAME, Kind.STREET) or (
            mention.kind == Kind.UNMATCHED and mention.fit > 0.5
        )
        if is_name and not (mention.is_plain and (mention.length == 1 or mention.fit < 0.8)):
            for index in run:
                if reading.tokens[index].key not in _KEPT_IN_NAMES:
                    words[index] = "<name>"
    return ["<no start>" if query.start is None else "<start>", *words], features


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


def phrases(query: Query, mentions: list[Mention]) -> tuple[Array, Array, Array]:
    """For each mention, then each quantity: its end tokens, MENTION_FEATURES, and what it states.

    What it states is a direction's east and north parts, the log of metres, and blocks.
    """
    reading, area = query.reading, query.scene.area
    count = len(mentions) + len(reading.quantities)
    spans = np.zeros((count, 2), np.int64)
    features = np.zeros((count, len(MENTION_FEATURES)), np.float32)
    stated = np.zeros((count, 4), np.float32)
    values: list[dict[str, float]] = []
    for index, mention in enumerate(mentions):
        meaning = mention.meaning
        referents = len(meaning.rows) if meaning else int(mention.position is not None)
        near = referents
        if meaning and query.start is not None and mention.kind != Kind.STREET:
            near = int(np.count_nonzero(np.abs(area.at[meaning.rows] - query.start) < 2200))
        values.append(
            {
                f"is_{mention.kind.name.lower()}": 1,
                "fit": mention.fit,
                "misspelt": mention.is_misspelt,
                "plain": mention.is_plain,
                "rival": mention.is_rival,
                "repeated": bool(meaning) and any(other.meaning is meaning for other in mentions[:index]),
                "gives_start": mention is query.start_mention,
                "has_referents": near > 0,
                "unique": referents == 1,
                "referents": math.log1p(referents) / 5,
                "referents_near_start": math.log1p(near) / 4,
                "length": min(mention.length, 4) / 4,
            }
        )
        if meaning and meaning.group >= 0:
            values[-1][f"group_{v.GROUPS[meaning.group]}"] = 1
        if mention.kind == Kind.DIRECTION:
            direction = reading.direction(mention)
            stated[index, :2] = direction.real, direction.imag
        spans[index] = mention.first + 1, mention.stop
    for index, quantity in enumerate(reading.quantities, len(mentions)):
        amount = math.log1p(quantity.blocks + quantity.metres / 100) / 2
        values.append(
            {"is_metres": quantity.metres > 0, "is_blocks": quantity.blocks > 0, "amount": min(amount, 3)}
        )
        stated[index, 2:] = math.log1p(quantity.metres), min(quantity.blocks, 100)
        spans[index] = quantity.first + 1, quantity.stop
    for row, named in zip(features, values, strict=True):
        row[[_MENTION_COLUMN[name] for name in named]] = list(named.values())
    features[:, _MENTION_COLUMN["has_start"]] = query.start is not None
    features[:, _MENTION_COLUMN["start_in_text"]] = query.start_mention is not None
    return spans, features, stated
