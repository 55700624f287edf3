"""Find the runs of tokens that could be the name, or part of the name, of a place or a street."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rendezvous.index.categories import CATEGORY_WORDS
from rendezvous.index.gazetteer import Gazetteer
from rendezvous.index.name_index import GENERIC
from rendezvous.link.mentions import Kind, Mention
from rendezvous.text import vocabulary as v
from rendezvous.text.tokens import Keys, Token, key_of

_JOINERS = frozenset({"and", "x", "meets", "the", "onto", "down", "up", "off", "with", "crosses"})
_CUES, _AFTER_STREETS = _JOINERS | v.LANDMARK_CUES, _JOINERS | v.STREET_TYPES


def is_common(token: Token) -> bool:
    """Whether a token is an ordinary word or a number."""
    return (
        token.word in v.ENGLISH or token.number is not None or token.key in GENERIC or token.key in v.ENGLISH
    )


def find_names(tokens: Sequence[Token], gazetteer: Gazetteer, taken: set[int]) -> Iterator[Mention]:
    """Every run that fits a name. Tokens in `taken` are in one only when it is said whole."""
    words = []
    for index, token in enumerate(tokens):
        is_generic = token.key in GENERIC
        is_ordinary = is_generic or is_common(token)
        meant = () if is_generic else _meant(tokens, index, is_ordinary, gazetteer)
        words.append((token.key, meant, token.gap, token.is_capital, is_ordinary, index in taken))
    for first, stop, is_street, is_misspelt, is_plain, fit, fits in gazetteer.names.find_runs(words):
        if (
            _could_be_street(tokens, first, stop, is_plain)
            if is_street
            else _could_be_place(tokens, first, stop, is_plain, fit, gazetteer)
        ):
            kind = Kind.STREET if is_street else Kind.NAME
            yield Mention(kind, first, stop, gazetteer.named(fits), None, fit, is_misspelt, is_plain)


def spelt_exactly(tokens: Sequence[Token], gazetteer: Gazetteer) -> list[int]:
    """The rows of the places whose names these tokens fit with no typo, if they are the whole of one."""
    words = [(token.key, (), token.gap, token.is_capital, is_common(token), False) for token in tokens]
    return [
        row
        for first, stop, is_street, _, _, fit, fits in gazetteer.names.find_runs(words)
        if stop - first == len(tokens) and fit == 1 and not is_street
        for row in gazetteer.named(fits).rows.tolist()
    ]


def _meant(tokens: Sequence[Token], index: int, is_ordinary: bool, gazetteer: Gazetteer) -> Keys:
    """The other keys that a token may be a typo of."""
    token = tokens[index]
    if token.number is not None or token.point or len(token.word) < 3:
        return ()
    before_type = index + 1 < len(tokens) and tokens[index + 1].key in v.STREET_TYPES
    if is_ordinary and not token.is_capital and not before_type:
        return ()
    if (is_ordinary or len(token.word) == 3) and gazetteer.names.count(token.key):
        return ()
    return tuple(dict.fromkeys((token.key, *map(key_of, gazetteer.corrections(token.word)))))[1:]


def is_cued(tokens: Sequence[Token], first: int) -> bool:
    """Whether a name would be expected at this token."""
    return first == 0 or tokens[first].follows_pause or tokens[first - 1].word in _CUES


def _could_be_street(tokens: Sequence[Token], first: int, stop: int, is_plain: bool) -> bool:
    token = tokens[first]
    if stop - first > 1:
        return not any(later.gap == "." for later in tokens[first + 1 : stop])
    if token.key in GENERIC or (token.number is not None and not token.is_ordinal):
        return False
    if not is_plain or (token.is_ordinal and token.word[0].isdigit()):
        return True
    joins = stop < len(tokens) and (tokens[stop].word in _AFTER_STREETS or tokens[stop].gap == "/")
    return joins or (is_cued(tokens, first) and (first == 0 or tokens[first - 1].word != "the"))


def _could_be_place(
    tokens: Sequence[Token], first: int, stop: int, is_plain: bool, fit: float, gazetteer: Gazetteer
) -> bool:
    run = tokens[first:stop]
    keys = tuple([token.key for token in run if token.key not in v.FUNCTION_WORDS])
    if v.DIRECTIONS.keys() >= set(keys):
        return False
    if len(run) == 1 and (run[0].number is not None or len(run[0].word) < 2):
        return len(tokens) == 1 and fit == 1
    if keys in gazetteer.categories.phrases or (len(keys) == 1 and keys[0] in GENERIC):
        # "Subway" or "The Library" may be a name; "the library" is a kind of place.
        return fit == 1 and any(token.is_capital for token in run)
    if not is_plain or len(keys) > 1:
        return True
    before_category = stop < len(tokens) and tokens[stop].key in CATEGORY_WORDS
    return before_category or (fit > 0.85 and is_cued(tokens, first))
