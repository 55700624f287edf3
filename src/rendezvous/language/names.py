"""Find the runs of tokens that could be the name, or part of the name, of a place or a street."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rendezvous.language import vocabulary as v
from rendezvous.language.gazetteer import CATEGORY_WORDS, MISSPELT_FIT, STREET_TRIMMINGS, Gazetteer, Keys
from rendezvous.language.mentions import Kind, Mention
from rendezvous.language.tokens import Token, key_of

LONGEST_NAME = 12
# A part of a name that more names than this share singles out none of them.
MOST_NAMES = 250
# The least share of a name that must be said: with an uncommon word, with a capital, with neither.
LEAST_FIT_UNCOMMON, LEAST_FIT_CAPITAL, LEAST_FIT_PLAIN = 0.15, 0.3, 0.6
_JOINERS = frozenset({"and", "x", "meets", "the", "onto", "down", "up", "off", "with", "crosses"})
_GENERIC = STREET_TRIMMINGS | CATEGORY_WORDS | v.RELATION_WORDS | {"block", "corner"}


def is_common(token: Token) -> bool:
    """Whether a token is an ordinary word or a number."""
    return (
        token.word in v.ENGLISH or token.number is not None or token.key in _GENERIC or token.key in v.ENGLISH
    )


def find_names(tokens: Sequence[Token], gazetteer: Gazetteer, taken: set[int]) -> Iterator[Mention]:
    """Every run that fits a name. Tokens in `taken` are in one only when it is said whole."""
    options = [_options(tokens, index, gazetteer) for index in range(len(tokens))]
    postings = [gazetteer.names_with(keys) for keys in options]
    doubted = {index for index, keys in enumerate(options) if len(keys) > 1}
    for first in range(len(tokens)):
        shared = postings[first]
        letters = ""
        for stop in range(first + 1, min(first + LONGEST_NAME, len(tokens)) + 1):
            shared = shared & postings[stop - 1] if stop > first + 1 else shared
            letters += tokens[stop - 1].key
            whole = gazetteer.run_together.get(letters, [])
            if (not shared and stop > first + 3) or (stop > first + 1 and _ends_name(tokens, stop - 1)):
                break
            if not shared and not whole:
                continue
            run = tokens[first:stop]
            in_part = (
                run[0].key not in v.FUNCTION_WORDS
                and run[-1].key not in v.FUNCTION_WORDS
                and 0 < len(shared) <= MOST_NAMES
                and taken.isdisjoint(range(first, stop))
                and not any(token.follows_pause for token in run[1:])
                and any(token.key not in _GENERIC for token in run)
            )
            is_misspelt = not doubted.isdisjoint(range(first, stop))
            fits = {}
            if in_part or (is_misspelt and len(shared) <= MOST_NAMES):
                fits = gazetteer.fits(tuple(options[first:stop]), 0 if in_part else MISSPELT_FIT)
            fits = fits | dict.fromkeys(whole, 1.0)
            if fits:
                yield from _mentions(tokens, first, stop, fits, gazetteer, is_misspelt and not whole)


def _ends_name(tokens: Sequence[Token], index: int) -> bool:
    """Whether the pause before a token parts two phrases, as in "7th Avenue, south of it"."""
    return (
        tokens[index].gap in ".,"
        and (tokens[index].key in _GENERIC or tokens[index - 1].key in _GENERIC)
        and not tokens[index].is_capital
    )


def _options(tokens: Sequence[Token], index: int, gazetteer: Gazetteer) -> Keys:
    """The keys that a token may stand for: its own, then those it may be a typo of."""
    token = tokens[index]
    is_known = token.key in gazetteer.with_key
    if token.number is not None or token.point or len(token.word) < 3 or token.key in _GENERIC:
        return (token.key,)
    if is_common(token) or len(token.word) == 3:
        before_type = index + 1 < len(tokens) and tokens[index + 1].key in v.STREET_TYPES
        if is_known or not (token.is_capital or before_type or not is_common(token)):
            return (token.key,)
    return tuple(dict.fromkeys((token.key, *map(key_of, gazetteer.corrections(token.word)))))


def _mentions(
    tokens: Sequence[Token],
    first: int,
    stop: int,
    fits: dict[int, float],
    gazetteer: Gazetteer,
    is_misspelt: bool,
) -> Iterator[Mention]:
    run = tokens[first:stop]
    is_uncommon = not all(map(is_common, run))
    is_capital = any(token.is_capital and token.key not in v.FUNCTION_WORDS for token in run)
    is_plain = not is_uncommon and not is_capital
    for kind in (Kind.STREET, Kind.NAME):
        own = {n: fit for n, fit in fits.items() if gazetteer.names[n].is_street == (kind == Kind.STREET)}
        if not own:
            continue
        best = max(own.values())
        if kind == Kind.STREET:
            least = max(0.35, best - 0.41)
            is_name = _could_be_street(tokens, first, stop, is_plain)
        else:
            least = (
                LEAST_FIT_UNCOMMON if is_uncommon else LEAST_FIT_CAPITAL if is_capital else LEAST_FIT_PLAIN
            )
            least = max(least, best * (0.3 if is_uncommon else 0.6))
            is_name = _could_be_place(tokens, first, stop, is_plain, best, gazetteer)
        if is_name and best >= least:
            meaning = gazetteer.named(
                tuple(sorted((n, round(fit, 2)) for n, fit in own.items() if fit >= least))
            )
            yield Mention(kind, first, stop, meaning, fit=best, is_misspelt=is_misspelt, is_plain=is_plain)


def is_cued(tokens: Sequence[Token], first: int) -> bool:
    """Whether a name would be expected at this token."""
    return first == 0 or tokens[first].follows_pause or tokens[first - 1].word in v.LANDMARK_CUES | _JOINERS


def _could_be_street(tokens: Sequence[Token], first: int, stop: int, is_plain: bool) -> bool:
    token = tokens[first]
    if stop - first > 1:
        return not any(later.gap == "." for later in tokens[first + 1 : stop])
    if token.key in _GENERIC or (token.number is not None and not token.is_ordinal):
        return False
    if not is_plain or (token.is_ordinal and token.word[0].isdigit()):
        return True
    joins = stop < len(tokens) and (tokens[stop].word in _JOINERS | v.STREET_TYPES or tokens[stop].gap == "/")
    return joins or (is_cued(tokens, first) and (first == 0 or tokens[first - 1].word != "the"))


def _could_be_place(
    tokens: Sequence[Token], first: int, stop: int, is_plain: bool, fit: float, gazetteer: Gazetteer
) -> bool:
    run = tokens[first:stop]
    content = [token for token in run if token.key not in v.FUNCTION_WORDS]
    keys = tuple(token.key for token in content)
    if not content or all(key in v.DIRECTIONS for key in keys):
        return False
    if len(run) == 1 and (run[0].number is not None or len(run[0].word) < 2):
        return len(tokens) == 1 and fit == 1
    if keys in gazetteer.phrases or (len(keys) == 1 and keys[0] in _GENERIC):
        # "Subway" or "The Library" may be a name; "the library" is a kind of place.
        return fit == 1 and any(token.is_capital for token in run)
    if not is_plain or len(content) > 1:
        return True
    before_category = stop < len(tokens) and tokens[stop].key in CATEGORY_WORDS
    return before_category or (fit > 0.85 and is_cued(tokens, first))
