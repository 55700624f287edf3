"""Numbers and letters as they are said aloud: "two eighty" is 280, and "c v s" is CVS."""

from __future__ import annotations

from dataclasses import replace
from itertools import groupby

from rendezvous.text.language import Language
from rendezvous.text.phrasing import Phrasing
from rendezvous.text.tokens import Token, respelt, tokenize

# No street has a greater ordinal, so "three fifty fifth" is a house on Fifth.
LAST_ORDINAL, LONGEST_NUMBER = 299, 5
# A word that is spelt out with so many letters may just have been said.
SPELT_WORD = 4


def as_written(tokens: list[Token], text: Phrasing, *, is_spoken: bool) -> list[Token]:
    if [token for token in tokens if token.number is not None and not text.text[token.start].isdigit()]:
        tokens = _with_numbers(tokens, text)
    has_letters = len([token for token in tokens if len(token.folded) == 1]) > 1
    return _with_letters(tokens, text, is_spoken=is_spoken) if has_letters else tokens


def _merged(run: list[Token], folded: str, language: Language) -> Token:
    return respelt(replace(run[0], end=run[-1].end), folded, language)


def _digits(token: Token, text: Phrasing) -> str:
    """Of a whole number that is said in words; else empty."""
    if token.word in text.say.zero:
        return "0"
    return token.key if token.key.isdigit() and text.text[token.start].isalpha() else ""


def _with_numbers(tokens: list[Token], text: Phrasing) -> list[Token]:
    written, first = list[Token](), 0
    while first < len(tokens):
        stop = first + 1
        if tokens[first].is_count and _digits(tokens[first], text):
            while stop < len(tokens) and _digits(tokens[stop], text) and not tokens[stop].follows_pause:
                stop += 1
                if tokens[stop - 1].is_ordinal:
                    break
        run, before = tokens[first:stop], written[-1].word if written else ""
        written += (
            _number(run, before, tokens[stop] if stop < len(tokens) else None, text) if run[1:] else run
        )
        first = stop
    return written


def _number(run: list[Token], before: str, after: Token | None, text: Phrasing) -> list[Token]:
    say, language, last = text.say, text.language, run[-1]
    digits = "".join(_digits(token, text) for token in run)
    # "A seven eleven" is a name, and "two fifty meter pools" no house.
    if before in say.indefinite_article | say.definite_article or len(digits) > LONGEST_NUMBER:
        return run
    if not last.is_ordinal:
        is_named = after is not None and not after.follows_pause and after.word not in say.function_word
        is_name = (
            len(run) == 2 and not is_named and (last.number or 0) % 10 and len(text.tokens) <= LONGEST_NUMBER
        )
        return (
            run if is_name or (before in say.position and not is_named) else [_merged(run, digits, language)]
        )
    ending = language.endings["ordinal"][-1]
    if len(run) == 2 and len(last.key) == 2 and int(digits) <= LAST_ORDINAL:
        return [_merged(run, digits + ending, language)]
    if len(run) == 3 and digits[1] == "0" and len(digits) == 3 and int(digits) <= LAST_ORDINAL:
        return [_merged(run, digits + ending, language)]
    house, street = run[:-1], last
    *leading, unit = text.text[last.start : last.end].replace("-", " ").split()
    if len(house) == 1 and len(leading) == 1 and (house[0].number or 0) < 10:
        tens, street = (tokenize(word, language)[0] for word in (leading[0], unit))
        house.append(replace(tens, start=last.start, end=last.start + len(leading[0])))
        street = replace(street, start=last.end - len(unit), end=last.end, gap=" ")
    return [_merged(house, "".join(_digits(token, text) for token in house), language), street]


def _with_letters(tokens: list[Token], text: Phrasing, *, is_spoken: bool) -> list[Token]:
    say, written, first = text.say, list[Token](), 0
    for is_letter, group in groupby(
        tokens, lambda one: one.end - one.start == len(one.folded) == 1 and one.folded.isalpha()
    ):
        run = list(group)
        first += len(run)
        if not is_letter or len(run) < 2 or any(one.follows_pause for one in run[1:]):
            written += run
            continue
        after = tokens[first] if first < len(tokens) and not tokens[first].follows_pause else None
        is_word = "".join(one.folded for one in run) in text.language.common_words
        has_article = bool(written) and written[-1].word in say.indefinite_article | say.definite_article
        head = run[:1] if run[0].word in say.indefinite_article and not (is_word or has_article) else []
        is_ended = not after or after.word in say.position | say.conjunction | say.street_type
        tail = run[-1:] if run[-1].word in say.indefinite_article | say.person and not is_ended else []
        letters = run[len(head) : len(run) - len(tail)]
        word = "".join(one.folded for one in letters)
        is_dotted = "." in text.text[run[0].start : run[-1].end]
        is_line = after is not None and after.word in say.train
        if len(word) < (2 if is_spoken and not is_word else 3) or is_dotted or is_line:
            written += run
            continue
        spelt = _merged(letters, word, text.language)
        if len(word) >= SPELT_WORD and not head and (said := _said_before(written, word, text)) is not None:
            # The spelling takes the place of the word, before any type of street.
            stop = say.spelling_cue.before([one.word for one in written], len(written))
            written[said:] = [respelt(written[said], word, text.language), *written[said + 1 : stop]]
            written += tail
        else:
            written += [*head, spelt, *tail]
    return written


def _said_before(tokens: list[Token], word: str, text: Phrasing) -> int | None:
    stop = text.say.spelling_cue.before([one.word for one in tokens], len(tokens))
    at = stop - 1 - (stop > 1 and tokens[stop - 1].word in text.say.street_type)
    is_same = at >= 0 and tokens[at].word not in text.say.function_word and tokens[at].folded[0] == word[0]
    return at if is_same else None
