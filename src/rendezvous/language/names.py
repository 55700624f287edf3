"""Find the runs of tokens that could be the name, or part of the name, of a place or a street."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from rendezvous.language import vocabulary as v
from rendezvous.language.categories import CATEGORY_WORDS
from rendezvous.language.gazetteer import Gazetteer
from rendezvous.language.mentions import Kind, Mention
from rendezvous.language.name_index import MISSPELT_FIT, STREET_TRIMMINGS, Fits
from rendezvous.language.tokens import Keys, Token, key_of

LONGEST_NAME = 12
# A part of a name that more names than this share singles out none of them.
MOST_NAMES = 250
# The least share of a name that must be said: with an uncommon word, with a capital, with neither.
LEAST_FIT_UNCOMMON, LEAST_FIT_CAPITAL, LEAST_FIT_PLAIN = 0.15, 0.3, 0.6
_JOINERS = frozenset({"and", "x", "meets", "the", "onto", "down", "up", "off", "with", "crosses"})
_CUES, _AFTER_STREETS = _JOINERS | v.LANDMARK_CUES, _JOINERS | v.STREET_TYPES
_GENERIC = STREET_TRIMMINGS | CATEGORY_WORDS | v.RELATION_WORDS | {"block", "corner"}


def is_common(token: Token) -> bool:
    """Whether a token is an ordinary word or a number."""
    return (
        token.word in v.ENGLISH or token.number is not None or token.key in _GENERIC or token.key in v.ENGLISH
    )


def find_names(tokens: Sequence[Token], gazetteer: Gazetteer, taken: set[int]) -> Iterator[Mention]:
    """Every run that fits a name. Tokens in `taken` are in one only when it is said whole."""
    longer, fits_of = gazetteer.names.longer, gazetteer.names.fits
    common = list(map(is_common, tokens))
    options = [
        (token.key,) if token.key in _GENERIC else _options(tokens, index, common[index], gazetteer)
        for index, token in enumerate(tokens)
    ]
    for first, opening in enumerate(tokens):
        run, may_be_part = None, opening.key not in v.FUNCTION_WORDS
        is_misspelt = is_telling = is_uncommon = is_capital = False
        for last, token in enumerate(tokens[first : first + LONGEST_NAME], first):
            if not (run := longer(run, options[last])):
                break
            if last > first and token.follows_pause:
                if _ends_name(tokens, last):
                    break
                may_be_part = False
            is_content = token.key not in v.FUNCTION_WORDS
            may_be_part = may_be_part and last not in taken
            is_misspelt = is_misspelt or len(options[last]) > 1
            is_telling = is_telling or token.key not in _GENERIC
            is_uncommon = is_uncommon or not common[last]
            is_capital = is_capital or (token.is_capital and is_content)
            is_few = 0 < len(run.shared) <= MOST_NAMES
            in_part = may_be_part and is_few and is_telling and is_content
            least = 0 if in_part else MISSPELT_FIT if is_misspelt and is_few else math.inf
            if run.is_whole or least <= 1:
                for fits in fits_of(run, least):
                    spelling = is_uncommon, is_capital, is_misspelt and not run.is_whole
                    if mention := _mention(tokens, first, last + 1, fits, gazetteer, spelling):
                        yield mention


def _ends_name(tokens: Sequence[Token], index: int) -> bool:
    """Whether the pause before a token parts two phrases, as in "7th Avenue, south of it"."""
    return (
        tokens[index].gap in ".,"
        and (tokens[index].key in _GENERIC or tokens[index - 1].key in _GENERIC)
        and not tokens[index].is_capital
    )


def _options(tokens: Sequence[Token], index: int, is_ordinary: bool, gazetteer: Gazetteer) -> Keys:
    """The keys that a token may stand for: its own, then those it may be a typo of."""
    token = tokens[index]
    if token.number is not None or token.point or len(token.word) < 3:
        return (token.key,)
    if is_ordinary or len(token.word) == 3:
        if token.key in gazetteer.names.with_key:
            return (token.key,)
        before_type = index + 1 < len(tokens) and tokens[index + 1].key in v.STREET_TYPES
        if is_ordinary and not token.is_capital and not before_type:
            return (token.key,)
    return tuple(dict.fromkeys((token.key, *map(key_of, gazetteer.corrections(token.word)))))


def _mention(
    tokens: Sequence[Token],
    first: int,
    stop: int,
    fits: Fits,
    gazetteer: Gazetteer,
    spelling: tuple[bool, bool, bool],
) -> Mention | None:
    is_uncommon, is_capital, is_misspelt = spelling
    is_plain, best = not is_uncommon and not is_capital, fits.best
    if fits.is_street:
        kind, least = Kind.STREET, max(0.35, best - 0.41)
        is_name = best >= least and _could_be_street(tokens, first, stop, is_plain)
    else:
        least = LEAST_FIT_UNCOMMON if is_uncommon else LEAST_FIT_CAPITAL if is_capital else LEAST_FIT_PLAIN
        kind, least = Kind.NAME, max(least, best * (0.3 if is_uncommon else 0.6))
        is_name = best >= least and _could_be_place(tokens, first, stop, is_plain, best, gazetteer)
    if not is_name:
        return None
    meaning = gazetteer.names.meaning(fits, least)
    return Mention(kind, first, stop, meaning, fit=best, is_misspelt=is_misspelt, is_plain=is_plain)


def is_cued(tokens: Sequence[Token], first: int) -> bool:
    """Whether a name would be expected at this token."""
    return first == 0 or tokens[first].follows_pause or tokens[first - 1].word in _CUES


def _could_be_street(tokens: Sequence[Token], first: int, stop: int, is_plain: bool) -> bool:
    token = tokens[first]
    if stop - first > 1:
        return not any(later.gap == "." for later in tokens[first + 1 : stop])
    if token.key in _GENERIC or (token.number is not None and not token.is_ordinal):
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
    if keys in gazetteer.categories.phrases or (len(keys) == 1 and keys[0] in _GENERIC):
        # "Subway" or "The Library" may be a name; "the library" is a kind of place.
        return fit == 1 and any(token.is_capital for token in run)
    if not is_plain or len(keys) > 1:
        return True
    before_category = stop < len(tokens) and tokens[stop].key in CATEGORY_WORDS
    return before_category or (fit > 0.85 and is_cued(tokens, first))
