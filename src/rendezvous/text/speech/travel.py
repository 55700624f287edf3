"""Roads and trains as travellers say them: "on ninety five south", "uptown bound", "the 6 train"."""

from __future__ import annotations

from dataclasses import replace

from rendezvous.text.language import Language
from rendezvous.text.speech.chatter import without
from rendezvous.text.tokens import Token, respelt

LONGEST_CODE = 2


def as_mapped(tokens: list[Token], language: Language) -> list[Token]:
    return _with_stations(_with_road_words(_with_bounds(tokens, language), language), language)


def _with_bounds(tokens: list[Token], language: Language) -> list[Token]:
    """ "North bound" is one word. The place of "Manhattan bound" is not where the speaker is."""
    dropped = set()
    for index, token in enumerate(tokens[1:], 1):
        if token.word in language.concepts.bound and not token.follows_pause:
            goal = tokens[index - 1]
            if goal.word in language.compass:
                joined = respelt(replace(goal, end=token.end), goal.word + token.word, language)
                tokens = [*tokens[: index - 1], joined, *tokens[index:]]
                dropped.add(index)
            elif not token.is_capital:
                dropped |= {index - 1, index}
    return without(tokens, dropped, None) if dropped else tokens


def _with_road_words(tokens: list[Token], language: Language) -> list[Token]:
    """A bare number gets the word for a road, and the direction after a road's number is that of travel."""
    say, written = language.concepts, list[Token]()
    for index, token in enumerate(tokens):
        if index and tokens[index - 1].is_count and token.key in language.compass and not token.follows_pause:
            number, lead = tokens[index - 1], tokens[index - 2].word if index > 1 else ""
            after = tokens[index + 1] if index + 1 < len(tokens) else None
            # "200 South Street" and "200 south of here" are no roads.
            is_travel = token.word != token.key
            is_closed = (
                is_travel
                or not after
                or after.follows_pause
                or after.word in say.road_follower
                or (after.is_count and _is_amount(tokens[index + 2 : index + 3], language))
            )
            is_bare = lead in say.road_lead or (number.follows_pause and (is_travel or after is not None))
            is_closed = is_closed and (is_travel or token.folded == token.word)
            if is_closed and is_bare:
                code = respelt(number, min(say.road_word), language)
                written[-1:] = [code, replace(number, gap=" ")]
            if is_closed and (is_bare or lead in say.road_word or 0 < len(lead) <= LONGEST_CODE):
                token = respelt(token, token.key + min(say.bound), language)
        written.append(token)
    return written


def _is_amount(following: list[Token], language: Language) -> bool:
    """The "14" of "200 West 14 Street" is a street's, and that of "95 south 14 miles on" a distance's."""
    return any(token.key in language.metres or token.key in language.concepts.exit for token in following)


def _with_stations(tokens: list[Token], language: Language) -> list[Token]:
    """A train stands for its station. Maps do not say which lines stop there, so their codes go."""
    say, dropped = language.concepts, set[int]()
    for index, token in enumerate(tokens):
        after = tokens[index + 1] if index + 1 < len(tokens) else None
        if token.word not in say.train or (
            after and not after.follows_pause and after.word not in say.position | say.station
        ):
            continue
        first = index
        while first and not tokens[first].follows_pause and _is_line(tokens[first - 1], language):
            first -= 1
        if first < index or (first and tokens[first - 1].word in say.definite_article):
            stop = index + 1 + bool(after and after.word in say.station)
            station = respelt(replace(tokens[first], end=tokens[stop - 1].end), min(say.station), language)
            tokens = [*tokens[:first], station, *tokens[first + 1 :]]
            dropped.update(range(first + 1, stop))
    return without(tokens, dropped, None) if dropped else tokens


def _is_line(token: Token, language: Language) -> bool:
    is_code = token.is_count or (len(token.folded) == 1 and token.folded.isalpha())
    return is_code or token.word in language.concepts.line_word
