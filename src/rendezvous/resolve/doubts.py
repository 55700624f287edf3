"""Reasons not to trust an answer, however well it scores."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rendezvous.answer import Evidence
from rendezvous.index.categories import CATEGORY_WORDS
from rendezvous.link.mentions import Kind, Mention
from rendezvous.link.names import spelt_exactly
from rendezvous.link.reading import Reading
from rendezvous.resolve.choice import RIGHT_M
from rendezvous.resolve.query import PINPOINTS, Query
from rendezvous.text import vocabulary as v

# Common words in lower case count as a name when they are this much of one.
NEARLY_WHOLE = 0.85
# A spot that scores this much less by rule than the best anywhere needs a landmark close by.
FAR_WORSE = -2
# How many tokens before a name are read for a negation, and for a word of place.
NEGATION_REACH, PLACE_WORD_REACH = 3, 5
_ORDINARY = v.ORDINARY_WORDS | v.PLACE_WORDS | v.HEADING_CUES | CATEGORY_WORDS


def doubt_about(text: str, query: Query, evidence: Sequence[Evidence]) -> str | None:
    """Why the answer with this evidence is only a guess, if it is."""
    reading = query.reading
    if query.unknown_names and not has_known_name(query):
        return missing_names(text, query)
    spans = {item.span for item in evidence if item.supports}
    support = [mention for mention in reading.mentions if reading.span(mention) in spans]
    if not support and not (reading.quantities and not query.landmarks):
        return "nothing that the description names is near"
    if not support or any(mention.kind != Kind.NAME for mention in support if not mention.is_rival):
        return None
    name = max(support, key=lambda mention: mention.length)
    if reading.quantities or not all(map(name.overlaps, support)):
        return None
    phrase = _quoted(text, reading, name)
    if _is_negated(name, reading):
        return f"the description says that the place is not by {phrase}"
    if name.length == 1 and _is_in_chat(name, reading):
        return f"{phrase} may not be meant as a place"
    kind = next((m for m in reading.of_kind(Kind.CATEGORY) if m.first == name.stop), None)
    if kind and kind not in query.landmarks and not reading.tokens[kind.first].follows_pause:
        return f"the map has no {_quoted(text, reading, kind)}"
    if _ends_longer_name(name, text, reading):
        return f"the map has no {_quoted(text, reading, replace(name, first=name.first - 1))}"
    if _has_truer_bearer(name, query, evidence):
        return f"another place is spelt exactly {phrase}"
    return None


def is_beyond_limit(query: Query, evidence: Sequence[Evidence], rule_score: float) -> bool:
    """Whether the best spot within a limit is only the least bad, and what the text means lies outside."""
    pinpoints = query.reading.of_kind(*PINPOINTS)
    close = {item.kind for item in evidence if item.distance_m is not None and item.distance_m <= RIGHT_M}
    # Being on the street is not enough when the text names a spot.
    if close - ({"street"} if pinpoints else set()):
        return False
    return rule_score < FAR_WORSE or any(all(map(spot.overlaps, query.landmarks)) for spot in pinpoints)


def has_known_name(query: Query) -> bool:
    named = query.reading.of_kind(Kind.STREET, *PINPOINTS)
    return any(not mention.is_plain or mention.fit >= NEARLY_WHOLE for mention in named)


def missing_names(text: str, query: Query) -> str:
    """Which landmarks the map lacks, in words; empty if none."""
    names = list(dict.fromkeys(_quoted(text, query.reading, mention) for mention in query.unknown_names))
    return f"the map has no {' or '.join(names[:3])}" if names else ""


def _quoted(text: str, reading: Reading, mention: Mention) -> str:
    return '"{}"'.format(" ".join(text[slice(*reading.span(mention))].split())[:60])


def _clause(mention: Mention, reading: Reading) -> tuple[list[str], list[str]]:
    """The words of a mention's clause before it and after it."""
    tokens, first, stop = reading.tokens, mention.first, mention.stop
    while not tokens[first].follows_pause:
        first -= 1
    while stop < len(tokens) and not tokens[stop].follows_pause:
        stop += 1
    return [t.word for t in tokens[first : mention.first]], [t.word for t in tokens[mention.stop : stop]]


def _is_negated(mention: Mention, reading: Reading) -> bool:
    # "Not far from" negates twice.
    return sum(word in v.NEGATIONS for word in _clause(mention, reading)[0][-NEGATION_REACH:]) == 1


def _is_in_chat(mention: Mention, reading: Reading) -> bool:
    """Whether it is part of a longer clause in which nothing speaks of a place."""
    before, after = _clause(mention, reading)
    return len(before + after) > 1 and v.PLACE_WORDS.isdisjoint(before[-PLACE_WORD_REACH:] + after[:2])


def _ends_longer_name(mention: Mention, text: str, reading: Reading) -> bool:
    """Whether a word with a capital runs on into it, as "Boston" does into "City Hall"."""
    first, before = reading.tokens[mention.first], reading.tokens[mention.first - 1]
    return (
        first.is_capital
        and not first.follows_pause
        and first.key not in v.FUNCTION_WORDS
        and text[before.start].isupper()
        and _ORDINARY.isdisjoint((before.word, before.key))
    )


def _has_truer_bearer(mention: Mention, query: Query, evidence: Sequence[Evidence]) -> bool:
    """Whether it was taken for a typo of the answer's name, though it is the whole of another's."""
    rows = spelt_exactly(query.reading.tokens[mention.first : mention.stop], query.scene.gazetteer)
    matched = {item.matched for item in evidence if item.span == query.reading.span(mention)}
    places = filter(None, map(query.scene.labels.place, rows))
    return bool(rows) and not any(place.label in matched for place in places)
