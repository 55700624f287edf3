"""A route while it is being read. Each meaning of a step has a method `_on_MEANING` in a subclass."""

from __future__ import annotations

from rendezvous.text.concepts import Span
from rendezvous.text.frames.route import Bearing, Leg, Phrase, Route, Turn
from rendezvous.text.frames.route_steps import Step
from rendezvous.text.frames.route_words import COMPASS, NAME, NUMBER, ORDINAL, OTHER
from rendezvous.text.phrasing import Phrasing

MOST_LEGS = 24
NAMING = (NAME, OTHER, NUMBER, ORDINAL, COMPASS)
AT_THE_END = (Bearing.AT, Bearing.AFTER, Bearing.BEFORE, Bearing.NEAR)
_NO_STEP = Step("", 0, 0, ".")


class RouteDraft:
    """`target` is the leg that words now speak of: after "turn left", that is still the one before."""

    def __init__(self, text: Phrasing, steps: list[Step]) -> None:
        self.text, self.steps, self.at = text, steps, 0
        self.legs, self.target = [Leg(None, Span(0, len(text.tokens)))], 0
        self.phrases: list[Phrase] = []
        self.taken: set[int] = set()
        self.bearing, self.relation, self.side = Bearing.PASSED, "", 0
        self.opening = self.sentence = self.unsided = self.stated = 0
        self.is_mapped = self.has_start = self.has_moved = self.is_stopping = self.has_stopped = (
            self.is_goal_first
        ) = self.is_meeting = False

    def route(self) -> Route | None:
        while self.at < len(self.steps) and len(self.legs) <= MOST_LEGS:
            step = self.steps[self.at]
            if step.gap == ".":
                self._begin_sentence()
            elif step.gap == "," and self.bearing is Bearing.ON:
                self._go_on()
                self._say(Bearing.SEEN)
            if step.meaning in NAMING and not (step.meaning == COMPASS and self._compass(step)):
                self._name(step)
            elif read := getattr(self, f"_on_{step.meaning}", None):
                read(step)
            self.at += 1
        if not self.has_moved:
            return None
        last = self.legs[-1]
        if last.block_share and last.is_at_junction:
            last.is_at_junction = False
        return Route(
            self.legs,
            self.phrases,
            frozenset(self.taken),
            self.stated,
            self.is_goal_first,
            self.has_start,
            self.is_meeting or self.is_goal_first or self.is_mapped,
        )

    @property
    def leg(self) -> Leg:
        return self.legs[self.target]

    def _near(self, offset: int) -> Step:
        return self.steps[self.at + offset] if 0 <= self.at + offset < len(self.steps) else _NO_STEP

    def _say(self, bearing: Bearing, relation: str = "") -> None:
        if self.bearing not in (Bearing.START, Bearing.TOO_FAR):
            self.bearing = bearing
        self.relation = relation

    def _go_on(self) -> None:
        self.target = len(self.legs) - 1

    def _begin_sentence(self) -> None:
        self._go_on()
        self.opening, self.sentence, self.unsided = self._near(0).first, len(self.phrases), len(self.phrases)
        self.is_stopping, self.relation, self.side = False, "", 0
        self.bearing = Bearing.NEAR if self.has_stopped or self.leg.is_at_junction else Bearing.SEEN
        if self.has_start and not self.has_moved and self._near(0).meaning not in ("at", "when"):
            self.bearing = Bearing.START

    def _name(self, step: Step) -> None:
        if step.meaning == OTHER and self.text.words[step.first] in self.text.say.function_word:
            return
        last = self.phrases[-1] if len(self.phrases) > self.unsided else None
        target = len(self.legs) - 1 if self.bearing in (Bearing.ON, Bearing.TOWARD) else self.target
        if self.is_goal_first and not self.has_moved:
            # These words are of the goal, and so of the last leg, whichever that will be.
            target, self.bearing = -1, self.bearing if self.bearing is Bearing.GOAL else Bearing.NEAR
        if (
            last
            and last.span.stop == step.first
            and step.gap not in ".,"
            and (last.leg, last.bearing) == (target, self.bearing)
        ):
            last.span = Span(last.span.first, step.stop)
        else:
            self.phrases.append(Phrase(Span(step.first, step.stop), target, self.bearing, self.side))
        if step.meaning == NUMBER:
            metres = next((one.metres for one in self.text.quantities if one.first == step.first), 0)
            self.leg.length_m += metres * (self.bearing is not Bearing.START)

    def _leave_behind(self) -> None:
        """The walk goes on, so what it came to is only passed."""
        for phrase in self.phrases:
            if phrase.leg == self.target and phrase.bearing in AT_THE_END:
                phrase.bearing = Bearing.PASSED

    def _new_leg(self, turn: Turn, step: Step) -> None:
        end = len(self.text.tokens)
        self.legs[-1].span = Span(self.opening, self.text.clause(step.first).stop)
        self.legs.append(Leg(turn, Span(min(step.stop, end - 1), end)))
        self.has_stopped = self.is_stopping = False
        self.stated += bool(turn.side or turn.exit or turn.is_back or self.has_start)

    def _is_under_way(self) -> bool:
        """Whether the last leg has come to anything yet."""
        leg, number = self.legs[-1], len(self.legs) - 1
        ends = any(one.leg == number and one.bearing is Bearing.AT for one in self.phrases)
        return bool(leg.count or leg.length_m or leg.ends_with_road or ends)

    def _compass(self, step: Step) -> bool:
        """Whether it gives the way to walk, and is no part of "West 4th Street" or "north of the park"."""
        following, word = self._near(1), self.text.word(step.stop)
        is_named = following.gap == " " and following.meaning in (NAME, ORDINAL, NUMBER, "count")
        is_named &= (
            self.text.tokens[step.first].is_capital
            or following.noun == "street"
            or ORDINAL
            in (
                following.meaning,
                following.determiner,
            )
        )
        self.is_mapped |= not self.has_start and (word in self.text.say.of or word in self.text.say.side)
        if self._near(-1).noun == "street":
            return False
        if self._near(-1).meaning not in ("move", "toward", "turning", "count", "to"):
            return False
        if is_named or word in self.text.say.of or word in self.text.say.side:
            return False
        known = self.legs[-1].bearing_deg
        if self._is_under_way() if known is None else 60 < (known - step.value) % 360 < 300:
            self._new_leg(Turn(is_sure=known is not None), step)
            self._go_on()
        self.legs[-1].bearing_deg = step.value
        self.taken.add(step.first)
        return True
