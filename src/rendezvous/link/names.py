"""Find the runs of tokens that could be the name, or part of the name, of a place or a street."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from rendezvous.index.gazetteer import Gazetteer
from rendezvous.link.mentions import NEARLY_WHOLE, Kind, Mention
from rendezvous.text.concepts import Span
from rendezvous.text.gloss.glossary import load_glossary
from rendezvous.text.language_codes import ENGLISH
from rendezvous.text.phrasing import Phrasing
from rendezvous.text.tokens import UNGLOSSED, Keys, Token, key_of

# A word this short is one letter from many others, so it is no typo if any name has it.
SHORT_WORD = 5


class _Run(NamedTuple):
    """As the kernel gives it."""

    first: int
    stop: int
    is_street: bool
    is_misspelt: bool
    is_plain: bool
    fit: float
    names: bytes


def find_names(text: Phrasing, gazetteer: Gazetteer) -> Iterator[Mention]:
    """Every run that fits a name. The tokens of a distance are in one only when it is said whole."""
    runs = _runs_of_gloss(text, gazetteer) if text.originals else _runs(text, text.measured, gazetteer)
    for first, stop, is_street, is_misspelt, is_plain, fit, fits in runs:
        if (
            _could_be_street(text, first, stop, is_plain, gazetteer)
            if is_street
            else _could_be_place(text, first, stop, is_plain, fit, gazetteer)
        ):
            kind = Kind.STREET if is_street else Kind.NAME
            yield Mention(kind, first, stop, gazetteer.named(fits), None, fit, is_misspelt, is_plain)


def _runs(
    text: Phrasing, taken: Set[int], gazetteer: Gazetteer
) -> Sequence[tuple[int, int, bool, bool, bool, float, bytes]]:
    classes, words = gazetteer.classes, []
    for index, token in enumerate(text.tokens):
        is_generic = token.key in classes.generic
        is_ordinary = is_generic or classes.is_common(token)
        meant = () if is_generic or token.is_glossed else _meant(text, index, is_ordinary, gazetteer)
        words.append((token.key, meant, token.gap, token.is_capital, is_ordinary, index in taken))
    return gazetteer.names.find_runs(words)


def _runs_of_gloss(text: Phrasing, gazetteer: Gazetteer) -> Iterable[_Run]:
    """A name is as it was typed ("Via Roma"), or as it reads in English ("calle Walnut")."""
    best: dict[tuple[int, int, bool], _Run] = {}
    measured = {text.tokens[index].start for index in text.measured}
    taken = {index for index, token in enumerate(text.originals) if token.start in measured}
    typed = [
        run._replace(first=span.first, stop=span.stop)
        for run in map(
            _Run._make, _runs(replace(text, tokens=_uninflected(text, gazetteer)), taken, gazetteer)
        )
        if (span := text.span_of(*run[:2])) and _may_be_name(text, span, run)
    ]
    glossed = [
        run
        for run in map(_Run._make, _runs(text, text.measured, gazetteer))
        # "Agua" is not Water Street, though "Quinta Avenida" is Fifth Avenue.
        if not (
            _is_ordinary(text.tokens[run.first : run.stop]) and (run.is_plain or run.stop == run.first + 1)
        )
    ]
    for run in typed + glossed:
        if (key := (run.first, run.stop, run.is_street)) not in best or run.fit > best[key].fit:
            best[key] = run
    return best.values()


def _uninflected(text: Phrasing, gazetteer: Gazetteer) -> list[Token]:
    """The tokens as typed, but with the "Oberen" of "in der Oberen Gasse" as the map has it."""
    tokens = list(text.originals)
    if text.code != ENGLISH and (glossary := load_glossary(text.code)).has_capital_nouns:
        for index, (token, following) in enumerate(pairwise(text.originals)):
            if token.is_capital and following.is_capital and not following.follows_pause:
                keys = (key_of(form, text.language) for form in (token.folded, *glossary.forms(token.folded)))
                key = next((key for key in keys if gazetteer.names.has_all((key, following.key))), token.key)
                tokens[index] = replace(token, key=key)
    return tokens


def _is_ordinary(tokens: Sequence[Token]) -> bool:
    return all(token.is_glossed and token.number is None for token in tokens)


def _may_be_name(text: Phrasing, span: Span, run: _Run) -> bool:
    """Of a run as it was typed. Ordinary words must be all of a name, and a small word is never one."""
    typed, first = text.originals[run.first : run.stop], text.tokens[span.first]
    if first.is_glossed and first.word in text.say.function_word and (run.is_street or run.fit < 1):
        return False
    if not (run.is_plain and _is_ordinary(typed)):
        return True
    is_careless = first.key == UNGLOSSED and not any(token.is_capital for token in text.originals)
    # A well-known name is among a language's frequent words, and may open a sentence.
    opens = first.key == UNGLOSSED and first.gap == "." and text.text[first.start].isupper()
    return run.fit >= NEARLY_WHOLE and (len(typed) > 1 or is_careless or opens)


def _meant(text: Phrasing, index: int, is_ordinary: bool, gazetteer: Gazetteer) -> Keys:
    """The other keys that a token may be a typo of."""
    token = text.tokens[index]
    if token.number is not None or token.point or len(token.word) < 3:
        return ()
    before_type = index + 1 < len(text.tokens) and text.tokens[index + 1].key in text.say.street_type
    if is_ordinary and not token.is_capital and not before_type:
        return ()
    if (is_ordinary or len(token.word) <= SHORT_WORD) and gazetteer.names.count(token.key):
        return ()
    keys = (key_of(word, text.language) for word in gazetteer.corrections(token.word))
    return tuple(dict.fromkeys((token.key, *keys)))[1:]


def is_cued(text: Phrasing, first: int) -> bool:
    """Whether a name would be expected at this token."""
    before = text.word(first - 1)
    if text.is_brief and before in text.say.indefinite_article:
        # "Outside a chase", "I see a target"
        return is_cued(text, first - 1) or text.say.sight.before(text.words, first - 1) < first - 1
    return text.pauses_at(first) or before in text.say.name_joiner or before in text.say.landmark_cue


def _could_be_street(text: Phrasing, first: int, stop: int, is_plain: bool, gazetteer: Gazetteer) -> bool:
    tokens, say = text.tokens, text.say
    token = tokens[first]
    if stop - first > 1:
        return not any(later.gap == "." for later in tokens[first + 1 : stop])
    if token.key in gazetteer.classes.generic or token.is_count:
        return False
    if not is_plain or (token.is_ordinal and token.word[0].isdigit()):
        return True
    after = text.word(stop)
    joins = after in say.name_joiner or after in say.street_type or (after and tokens[stop].gap == "/")
    return bool(joins) or (is_cued(text, first) and text.word(first - 1) not in say.definite_article)


def _could_be_place(
    text: Phrasing, first: int, stop: int, is_plain: bool, fit: float, gazetteer: Gazetteer
) -> bool:
    tokens, classes = text.tokens, gazetteer.classes
    run = tokens[first:stop]
    keys = tuple([token.key for token in run if token.key not in text.say.function_word])
    if text.language.directions.keys() >= set(keys):
        return False
    if len(run) == 1 and (run[0].number is not None or len(run[0].word) < 2):
        return len(tokens) == 1 and fit == 1
    if keys in gazetteer.categories.phrases or (len(keys) == 1 and keys[0] in classes.generic):
        # "Subway" or "The Library" may be a name; "the library" is a kind of place.
        has_no_case = text.is_call and text.text.islower() and len(run) == 1
        return fit == 1 and (has_no_case or any(token.is_capital for token in run))
    if not is_plain or len(keys) > 1:
        return True
    before_category = stop < len(tokens) and tokens[stop].key in classes.category_words
    return before_category or (fit > NEARLY_WHOLE and is_cued(text, first))
