"""What the words around a name say of it, when an answer would rest on that name alone."""

from __future__ import annotations

from rendezvous.index.area_index import AreaIndex
from rendezvous.link.mentions import NEARLY_WHOLE, Kind, Mention
from rendezvous.link.reading import Reading
from rendezvous.maps.words import fold
from rendezvous.text.concepts import Span
from rendezvous.text.tokens import name_keys

# How many tokens before a name and after it are read for a word of place.
PLACE_CUE_BEFORE, PLACE_CUE_AFTER = 5, 2
# Ordinary words that are less of a name than this single out nothing.
LEAST_SHARE = 0.4


def flaw_of(
    name: Mention, row: int, quality: float, reading: Reading, index: AreaIndex
) -> tuple[str, Span] | None:
    """If the name may not mean the site `row`: the reason, and the words in question."""
    text = reading.text
    if name.length == 1 and _is_in_chat(name, reading):
        return "maybe_no_place", name.span
    kind = next((mention for mention in reading.of_kind(Kind.CATEGORY) if mention.first == name.stop), None)
    if kind and not kind.is_landmark and not text.pauses_at(kind.first):
        return "unknown_name", kind.span
    if name.length == 1 and _begins_longer_name(name, reading):
        return "unknown_name", Span(name.first, name.stop + 1)
    if _ends_longer_name(name, reading, index):
        return "unknown_name", Span(name.first - 1, name.stop)
    is_vague = name.fit < LEAST_SHARE and all(
        map(index.gazetteer.classes.is_common, text.tokens[name.first : name.stop])
    )
    if is_vague or (
        min(quality / NEARLY_WHOLE, name.fit) < 1 and _is_other_whole_name(name, row, reading, index)
    ):
        return "partial_name", name.span
    return None


def _is_in_chat(name: Mention, reading: Reading) -> bool:
    """Whether it is part of a longer clause in which nothing speaks of a place."""
    text, clause = reading.text, reading.text.clause(name.first)
    before, after = (
        [text.words[index] for index in indices if index not in reading.skipped]
        for indices in (range(clause.first, name.first), range(name.stop, clause.stop))
    )
    return len(before + after) > 1 and text.say.place_cue.isdisjoint(
        before[-PLACE_CUE_BEFORE:] + after[:PLACE_CUE_AFTER]
    )


def _ends_longer_name(name: Mention, reading: Reading, index: AreaIndex) -> bool:
    """Whether a word with a capital runs on into it, as "Boston" does into "City Hall"."""
    text, say = reading.text, reading.text.say
    first, before = text.tokens[name.first], text.tokens[name.first - 1]
    ordinary = (
        text.language.ordinary_words,
        say.place_cue,
        say.heading_cue,
        index.gazetteer.classes.category_words,
    )
    return (
        first.is_capital
        and not first.follows_pause
        and first.key not in say.function_word
        and text.text[before.start].isupper()
        and name.first - 1 not in reading.skipped
        and all(words.isdisjoint((before.word, before.key)) for words in ordinary)
    )


def _begins_longer_name(name: Mention, reading: Reading) -> bool:
    """Whether a word for a kind of ground follows, as in "crown heights"."""
    text, after = reading.text, reading.text.word(name.stop)
    return not text.pauses_at(name.stop) and (after in text.say.landform or after in text.say.street_type)


def unknown_title(kind: Mention, part: Mention, reading: Reading) -> Span | None:
    """A kind of place "of" a bit of some name is one name that the map lacks: "statue of liberty"."""
    text = reading.text
    is_joined = kind.stop < text.say.of.after(text.words, kind.stop) == part.first
    is_bit = part.kind in (Kind.NAME, Kind.STREET) and (part.fit < NEARLY_WHOLE or part.length == 1)
    return Span(kind.first, part.stop) if kind.kind == Kind.CATEGORY and is_joined and is_bit else None


def _is_other_whole_name(name: Mention, row: int, reading: Reading, index: AreaIndex) -> bool:
    """ "Madison Square" says what it is, a square, and so is no short form of Madison Square Garden."""
    text, categories = reading.text, index.gazetteer.categories
    if name.is_misspelt or name.length == 1:
        return False
    said = [token.key for token in text.tokens[name.first : name.stop]]
    kinds = [entry for key in said if (entry := categories.phrases.get((key,)))]
    fits = [categories.referents(tags, loose, group, (), False) for tags, loose, group, _ in kinds]
    if any(row in referents.rows for referents in fits):
        # A university's club is not the university, however it is tagged.
        own = name_keys(fold(place.label), text.language) if (place := index.labels.place(row)) else ()
        return (
            list(own[:-1]) == said and own[-1] in text.language.common_words and own[-1] not in text.say.unit
        )
    return (
        bool(kinds)
        or said[-1] in text.say.street_type
        or not text.say.landform.isdisjoint(text.words[name.first : name.stop])
    )
