"""Read a route from its steps, in the order in which a listener takes them."""

from __future__ import annotations

from dataclasses import replace

from rendezvous.text.concepts import Span
from rendezvous.text.frames.route import Bearing, Counted, Ending, Phrase, Route, Turn
from rendezvous.text.frames.route_counts import CountingDraft, add_count
from rendezvous.text.frames.route_draft import AT_THE_END, NAMING
from rendezvous.text.frames.route_steps import Step, find_steps
from rendezvous.text.frames.route_words import COMPASS, NAME, ORDINAL, route_words
from rendezvous.text.phrasing import Phrasing

_SLIGHT = ("padding", "article")


def find_route(text: Phrasing) -> Route | None:
    words = route_words(text.language)
    if not words.may_be_route(text):
        return None
    steps = [step for step in find_steps(words.read(text)) if step.meaning not in _SLIGHT or step.gap in ".,"]
    return _Reader(text, steps).route()


class _Reader(CountingDraft):
    """Reads the actions, and the words that relate landmarks to them."""

    def _on_turning(self, step: Step) -> None:
        assert step.turn
        self.taken.update(range(step.first, step.stop))
        if not step.gap.strip() and self.text.word(step.first - 1) in self.text.say.negation:
            return
        last, before = self.legs[-1], self._near(-1).meaning
        is_recalled = before in ("after", "when") and last.turn and step.turn.side in (0, last.turn.side)
        if is_recalled or (self.target < len(self.legs) - 1 and not step.turn.side and not step.turn.exit):
            return
        if last.turn == Turn() and not self._is_under_way() and last.span.first >= self.opening:
            # "Turn in place and go right"
            last.turn = step.turn
            return
        self._go_on()
        if step.value:
            add_count(last, replace(step, determiner=ORDINAL), is_through=False)
        if step.turn.exit and last.counted is not Counted.ROUNDABOUTS:
            last.count, last.counted, last.is_at_junction = 1, Counted.ROUNDABOUTS, True
        self._new_leg(step.turn, step)
        self.has_moved, self.bearing, self.relation, self.side = True, Bearing.AT, "to", 0
        self.unsided = len(self.phrases)

    def _on_move(self, step: Step) -> None:
        self._go_on()
        self.taken.update(range(step.first, step.stop))
        ahead = [self._near(offset).meaning for offset in (1, 2, 3)]
        if ahead[0] == "on" and ahead[1] in (NAME, ORDINAL, COMPASS) and self._is_under_way():
            # "Walk to Elm Street. Go down Elm Street" turns without saying so.
            if any(one.leg == self.target and one.bearing is Bearing.AT for one in self.phrases):
                self._new_leg(Turn(is_sure=False), step)
                self._go_on()
        elif ahead[0] != COMPASS:
            self._leave_behind()
        self.has_moved, self.is_stopping, self.has_stopped = True, False, False
        self.bearing, self.relation, self.side = Bearing.PASSED, "move", 0
        self.unsided = len(self.phrases)

    def _on_through(self, step: Step) -> None:
        if self.is_stopping or self.relation == "after":
            return self._say(Bearing.AFTER, "after")
        self._go_on()
        self.has_moved = True
        if self.bearing is Bearing.START:
            self.bearing = Bearing.PASSED
        following = self._near(1)
        if (
            self.leg.is_at_junction
            and not self.has_stopped
            and (following.gap == "." or following.meaning != "count")
        ):
            is_it = self.text.word(step.stop) in self.text.say.function_word - self.text.say.definite_article
            self.leg.is_at_junction = not (is_it or following.gap == ".")
        self.unsided, self.side = len(self.phrases), 0
        return self._say(Bearing.PASSED, "through")

    def _on_passing(self, _: Step) -> None:
        if self.relation == "after" or self.is_stopping:
            self._say(Bearing.AFTER, "after")
        elif self.relation != "before":
            self._say(Bearing.PASSED, "passing")

    def _on_side(self, step: Step) -> None:
        self.taken.update(range(step.first, step.stop))
        if self._near(-1).turn == Turn():
            self.legs[-1].turn = Turn(int(step.value))
            return
        named = [one for one in self.phrases[self.unsided :] if one.bearing is not Bearing.ON]
        for phrase in named:
            phrase.side = int(step.value)
        self.unsided, self.side = len(self.phrases), 0 if named else int(step.value)
        if self.bearing is Bearing.ON:
            self._say(Bearing.PASSED)

    def _on_stop(self, step: Step) -> None:
        self._go_on()
        self.taken.update(range(step.first, step.stop))
        self.leg.span = Span(self.opening, len(self.text.tokens))
        for phrase in self.phrases:
            if (
                phrase.leg == self.target
                and phrase.bearing is Bearing.SEEN
                and phrase.span.first < self.opening
            ):
                phrase.bearing = Bearing.NEAR if self._near(1).meaning == "here" else Bearing.PASSED
        self.is_stopping = self.has_stopped = True
        self.unsided, self.side = len(self.phrases), 0
        self.bearing, self.relation = Bearing.AT, ""

    def _on_meet(self, step: Step) -> None:
        self.is_meeting = True
        self._on_goal(step)

    def _on_goal(self, _: Step) -> None:
        self._go_on()
        self.is_goal_first |= not self.has_moved
        self.is_stopping = self.has_stopped = self.has_moved
        self.unsided, self.side = len(self.phrases), 0
        self.bearing, self.relation = Bearing.GOAL, ""

    def _on_start(self, _: Step) -> None:
        if not self.has_moved and not self.is_goal_first and self._near(-1).meaning != "at":
            self.bearing, self.has_start = Bearing.START, True

    def _on_if(self, _: Step) -> None:
        """What follows is no step. It names something that lies beyond the goal, or on the way to it."""
        rest = self.steps[self.at + 1 :]
        rest = rest[: next((at for at, one in enumerate(rest) if one.gap == "."), len(rest))]
        meanings = {one.meaning for one in rest}
        is_too_far = "too_far" in meanings or (
            "turning" in meanings and any(one.turn and one.turn.is_back for one in rest)
        )
        if "turning" in meanings and not is_too_far:
            return
        if rest:
            bearing = Bearing.TOO_FAR if is_too_far else Bearing.PASSED
            self.phrases.append(Phrase(Span(rest[0].first, rest[-1].stop), len(self.legs) - 1, bearing))
            self.taken.update(
                i
                for one in rest
                if one.meaning == "count" and one.noun != "street"
                for i in range(one.first, one.stop)
            )
        self.at += len(rest)

    def _on_too_far(self, _: Step) -> None:
        is_verdict = self._near(1).gap in ".,"
        for phrase in self.phrases[self.sentence :] if is_verdict else ():
            phrase.bearing = Bearing.TOO_FAR
        self.bearing = Bearing.TOO_FAR

    def _on_then(self, step: Step) -> None:
        following = self._near(1)
        is_list = self._near(-1).meaning in (*NAMING, "side") and self.bearing is not Bearing.ON
        is_list &= following.meaning in NAMING and self.text.word(step.stop) not in self.text.say.follower
        if not is_list and (self.target < len(self.legs) - 1 or self.bearing in (Bearing.ON, Bearing.PASSED)):
            self._go_on()
            self.unsided = len(self.phrases)
            self._say(Bearing.SEEN)

    def _on_when(self, step: Step) -> None:
        if step.gap == ",":
            self._go_on()

    def _on_to(self, _: Step) -> None:
        if self.relation != "before" or self._near(-1).meaning in NAMING[:1]:
            if self.target < len(self.legs) - 1 and self.bearing in (Bearing.ON, Bearing.TOWARD):
                self._go_on()
            self.unsided = len(self.phrases)
            self._say(Bearing.GOAL if self.bearing is Bearing.GOAL else Bearing.AT, "to")

    def _on_at(self, step: Step) -> None:
        if step.gap == "," and self._near(-1).meaning != "turning":
            self._go_on()
        is_goal = self.bearing is Bearing.GOAL and self._near(-1).meaning in ("goal", "meet")
        self._say(Bearing.GOAL if is_goal or self._near(-1).meaning == "stop" else Bearing.AT, "at")

    def _on_with(self, _: Step) -> None:
        self.unsided = len(self.phrases)
        self._say(
            Bearing.NEAR
            if self.is_stopping
            else Bearing.PASSED
            if self.bearing is Bearing.ON
            else self.bearing,
            "with",
        )

    def _on_on(self, _: Step) -> None:
        if self.relation != "before":
            self._say(Bearing.ON, "on")

    def _on_toward(self, _: Step) -> None:
        self.bearing, self.relation = Bearing.TOWARD, "toward"

    def _on_beside(self, _: Step) -> None:
        self.unsided = len(self.phrases)
        is_end = self.is_stopping or self.has_stopped or self.bearing in AT_THE_END
        self._say(Bearing.AT if is_end else Bearing.PASSED, "beside")

    def _on_before(self, _: Step) -> None:
        self.unsided = len(self.phrases)
        if self._near(1).meaning != "turning":
            self._say(Bearing.BEFORE, "before")

    def _on_after(self, _: Step) -> None:
        self.unsided = len(self.phrases)
        if self.is_stopping and self._near(1).meaning in ("turn", "turning"):
            self.leg.ending = self.leg.ending or Ending.JUST_PAST
        self._say(Bearing.AFTER, "after")

    def _on_ahead(self, _: Step) -> None:
        for phrase in self.phrases[self.unsided :] if self.has_stopped and not self.is_stopping else ():
            phrase.bearing = Bearing.BEFORE
