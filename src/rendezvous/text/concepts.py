"""The concepts that the parser knows. A language's concepts.toml gives the words for each, and says more."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Span(NamedTuple):
    """The tokens from `first` up to `stop`."""

    first: int
    stop: int

    @property
    def indices(self) -> range:
        return range(self.first, self.stop)


_NO_SPANS: Iterator[Span] = iter(())


class Concept(frozenset[str]):
    """As a set, the words that say a concept by themselves. Its methods find its phrases too."""

    def __new__(cls, phrases: Iterable[list[str]]) -> Concept:
        return super().__new__(cls, [phrase[0] for phrase in phrases if len(phrase) == 1])

    def __init__(self, phrases: Iterable[list[str]]) -> None:
        self._by_first: dict[str, list[list[str]]] = defaultdict(list)
        self._by_last: dict[str, list[list[str]]] = defaultdict(list)
        self.phrases = sorted(phrases, key=len, reverse=True)
        for phrase in self.phrases:
            self._by_first[phrase[0]].append(phrase)
            self._by_last[phrase[-1]].append(phrase)
        self._firsts = frozenset(self._by_first)

    def after(self, words: Sequence[str], first: int) -> int:
        """The stop of the longest phrase that begins at `first`, or `first` if there is none."""
        for phrase in self._by_first.get(words[first], ()) if first < len(words) else ():
            if words[first : first + len(phrase)] == phrase:
                return first + len(phrase)
        return first

    def before(self, words: Sequence[str], stop: int) -> int:
        """The first of the longest phrase that ends at `stop`, or `stop` if there is none."""
        for phrase in self._by_last.get(words[stop - 1], ()) if stop > 0 else ():
            if words[max(stop - len(phrase), 0) : stop] == phrase:
                return stop - len(phrase)
        return stop

    def skip(self, words: Sequence[str], first: int) -> int:
        """The stop of the run of its phrases that begins at `first`."""
        while (stop := self.after(words, first)) > first:
            first = stop
        return first

    def find(self, words: Sequence[str]) -> Iterator[Span]:
        # A text lacks most concepts, and is then spared a generator.
        return _NO_SPANS if self._firsts.isdisjoint(words) else self._found(words)

    def _found(self, words: Sequence[str]) -> Iterator[Span]:
        for first, word in enumerate(words):
            if word in self._firsts and (stop := self.after(words, first)) > first:
                yield Span(first, stop)


@dataclass(frozen=True)
class Concepts:
    street_type: Concept
    function_word: Concept
    street_adjective: Concept
    place_cue: Concept
    landmark_cue: Concept
    start_cue: Concept
    clause_opener: Concept
    heading_cue: Concept
    follower: Concept
    relation: Concept
    middle: Concept
    definite_article: Concept
    indefinite_article: Concept
    conjunction: Concept
    disjunction: Concept
    of: Concept
    origin_cue: Concept
    name_joiner: Concept
    start_lead: Concept
    midpoint: Concept
    general: Concept
    public: Concept
    landform: Concept
    oriented: Concept
    distance_lead: Concept
    relative: Concept
    subject_lead: Concept
    final_verb: Concept
    place_preposition: Concept
    goal_preposition: Concept
    hand: Concept
    unsaid_unit: Concept
    speaker: Concept
    presence_padding: Concept
    position: Concept
    sight: Concept
    listener: Concept
    summons: Concept
    nearest: Concept
    block: Concept
    counted_street: Concept
    rough_unit: Concept
    amount_padding: Concept
    and_a_half: Concept
    range_joiner: Concept
    leg_joiner: Concept
    bearing: Concept
    degrees: Concept
    offset_padding: Concept
    corner_joiner: Concept
    loose_joiner: Concept
    corner: Concept
    between: Concept
    stretch_joiner: Concept
    on: Concept
    side: Concept
    mid_block: Concept
    exit: Concept
    number_sign: Concept
    address_joiner: Concept
    first_block: Concept
    masked_digits: Concept
    unit: Concept
    area_cue: Concept
    no_area_cue: Concept
    filler: Concept
    displacement: Concept
    no_displacement: Concept
    negation: Concept
    denial_padding: Concept
    exclusion: Concept
    vicinity: Concept
    reverser: Concept
    departure: Concept
    earlier_stay: Concept
    past_time: Concept
    afterthought: Concept
    parting_no: Concept
    clause_turn: Concept
    hesitation: Concept
    zero: Concept
    spelling_cue: Concept
    asker: Concept
    caller: Concept
    open_question: Concept
    question_lead: Concept
    question_tail: Concept
    closed_question: Concept
    question_tag: Concept
    cross_question: Concept
    yes: Concept
    no: Concept
    unsure: Concept
    first_choice: Concept
    last_choice: Concept
    correction: Concept
    correction_padding: Concept
    person: Concept
    thing: Concept
    incident: Concept
    elsewhere: Concept
    small_talk: Concept
    road_word: Concept
    road_lead: Concept
    road_follower: Concept
    bound: Concept
    train: Concept
    either_side: Concept
    road_padding: Concept
    named_exit: Concept
    exit_letter: Concept
    short_of: Concept
    beyond: Concept
    structure: Concept
    midspan: Concept
    span_end: Concept
    line_word: Concept
    station: Concept
    story: Concept
