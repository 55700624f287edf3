"""Read a route from its steps, in the order in which a listener takes them."""

from __future__ import annotations

from dataclasses import replace

from rendezvous.text.concepts import Span
from rendezvous.text.frames.route import Bearing, Counted, Ending, Leg, Phrase, Route, Turn
from rendezvous.text.frames.route_counts import add_count
from rendezvous.text.frames.route_steps import Step, find_steps
from rendezvous.text.frames.route_words import COMPASS, NAME, NUMBER, ORDINAL, OTHER, route_words
from rendezvous.text.phrasing import Phrasing

MOST_LEGS = 24
_NAMING = (NAME, OTHER, NUMBER, ORDINAL, COMPASS)
_SLIGHT = ("padding", "article")
_AT_THE_END = (Bearing.AT, Bearing.AFTER, Bearing.BEFORE, Bearing.NEAR)
_NO_STEP = Step("", 0, 0, ".")


def find_route(text: Phrasing) -> Route | None:
    words = route_words(text.language)
    if not words.may_be_route(text):
        return None
    steps = [step for step in find_steps(words.read(text)) if step.meaning not in _SLIGHT or step.gap in ".,"]
    return _Reader(text, steps).route()


class _Reader:
    """`target` is the leg that words now speak of: after "turn left", that is still the one before."""

    def __init__(self, text: Phrasing, steps: list[Step]) -> None:
        self.text, self.steps, self.at = text, steps, 0
        self.legs, self.target = [Leg(None, Span(0, len(text.tokens)))], 0
        self.phrases: list[Phrase] = []
        self.taken: set[int] = set()
        self.bearing, self.relation, self.side = Bearing.PASSED, "", 0
        self.opening = self.sentence = self.unsided = self.stated = 0
        self.has_start = self.has_moved = self.is_stopping = self.has_stopped = self.is_goal_first = (
            self.is_meeting
        ) = False

    def route(self) -> Route | None:
        while self.at < len(self.steps) and len(self.legs) <= MOST_LEGS:
            step = self.steps[self.at]
            if step.gap == ".":
                self._begin_sentence()
            elif step.gap == "," and self.bearing is Bearing.ON:
                self._go_on()
                self._say(Bearing.SEEN)
            if step.meaning in _NAMING and not (step.meaning == COMPASS and self._compass(step)):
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
            self.legs, self.phrases, frozenset(self.taken), self.stated, self.is_goal_first, self.is_meeting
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
            if phrase.leg == self.target and phrase.bearing in _AT_THE_END:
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
        is_named &= self.text.tokens[step.first].is_capital or ORDINAL in (
            following.meaning,
            following.determiner,
        )
        if self._near(-1).meaning not in ("move", "toward", "turning", "count", "to"):
            return False
        if is_named or word in self.text.say.of or word in self.text.say.side:
            return False
        known = self.legs[-1].bearing_deg
        if self._is_under_way() and (known is None or 60 < (known - step.value) % 360 < 300):
            self._new_leg(Turn(is_sure=known is not None), step)
            self._go_on()
        self.legs[-1].bearing_deg = step.value
        self.taken.add(step.first)
        return True

    def _on_turning(self, step: Step) -> None:
        assert step.turn
        self.taken.update(range(step.first, step.stop))
        last, before = self.legs[-1], self._near(-1).meaning
        is_recalled = before in ("after", "when") and last.turn and step.turn.side in (0, last.turn.side)
        if is_recalled or (self.target < len(self.legs) - 1 and not step.turn.side and not step.turn.exit):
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

    def _on_count(self, step: Step) -> None:
        is_name = step.noun == "street" and (
            step.determiner in ("", "this", "one") or (step.determiner != "next" and self._is_numbered(step))
        )
        if is_name:
            if step.determiner in (ORDINAL, NUMBER) or step.stop - step.first == 1:
                self._name(step)
            elif self.relation == "through" and self.leg.is_at_junction:
                self.leg.is_at_junction = False
            return
        self.taken.update(range(step.first, step.stop))
        if self.bearing in (Bearing.START, Bearing.TOO_FAR, Bearing.GOAL) or (
            not self.has_moved and not self.relation
        ):
            return
        leg, count = self.leg, self.leg.count
        is_final = self.is_stopping or self.has_stopped
        if step.noun == "block" and step.determiner not in (NUMBER, "few", "one", "next"):
            return
        if (
            step.noun == "block"
            and (leg.block_share or self.relation == "on" or self._near(1).meaning == "to")
            and step.determiner != NUMBER
        ):
            return
        if leg.block_share and self.relation in ("to", "before", "beside", "toward", "on"):
            return
        if (
            self.has_stopped
            and not self.is_stopping
            and (leg.ending or self.relation not in ("before", "after"))
        ):
            return
        if self.relation in ("with", "toward") or (not self.relation and step.determiner in ("", "this")):
            return
        # "This is the first light", "the third light (3 blocks)"
        if (
            not self.relation
            and step.determiner == ORDINAL
            and step.value == 1
            and leg.turn
            and not leg.count
        ):
            return
        if step.determiner == NUMBER and step.gap == "," and step.value == leg.count:
            return
        is_through = self.relation in ("through", "passing", "after") and step.noun != "block"
        is_recalled = self.relation in ("after", "passing") and step.determiner in ("", "this")
        if (
            self.relation in ("after", "before", "passing", "on")
            and step.determiner == ORDINAL
            and step.value <= count
        ):
            if self.relation != "after":
                return
            is_recalled = True
        if is_recalled and (leg.count or (leg.turn and is_final)):
            leg.is_at_junction = False
        elif not (is_final and self.relation == "at" and step.noun == "corner" and not step.determiner):
            add_count(leg, step, is_through=is_through)
            self.stated += step.noun != "block" or self.relation == "move"
        if self.relation == "after" and (is_final or is_recalled):
            leg.ending = Ending.JUST_PAST
        elif self.relation == "before":
            leg.ending = Ending.SHORT_OF
        elif leg.count > count and not is_final:
            leg.ending, leg.block_share = None, 0
            if self.target == len(self.legs) - 1:
                self._leave_behind()
        self._say(Bearing.PASSED if is_through and not is_final else Bearing.AT, "with")

    def _is_numbered(self, step: Step) -> bool:
        """Whether a count of streets is the name of one: "34th Street", "8 avenue"."""
        noun = self.text.tokens[step.stop - 1]
        has_article = self.text.words[step.first] in self.text.say.definite_article
        return noun.key == noun.word and (noun.is_capital or not has_article or step.value > 4)

    def _on_road_end(self, step: Step) -> None:
        start = self.text.tokens[step.first].start
        if (
            (
                self.text.text[start - 1 : start] not in ("-", "&", "'")
                and self.bearing is not Bearing.START
                and self.has_moved
            )
            and self.relation != "through"
            and self._near(-1).meaning != NAME
        ):
            self.leg.ends_with_road = True
            self._say(Bearing.AT, "with")

    def _on_share(self, step: Step) -> None:
        self.taken.update(range(step.first, step.stop))
        self.legs[-1].block_share = step.value

    def _on_step(self, _: Step) -> None:
        if self._near(1).meaning not in ("before", "beside") and self.relation != "before":
            self._go_on()
            self.leg.ending = self.leg.ending or Ending.JUST_PAST
            self.leg.is_at_junction &= (
                self.leg.ending is not Ending.JUST_PAST or self._near(1).meaning == "on"
            )

    def _on_side(self, step: Step) -> None:
        self.taken.update(range(step.first, step.stop))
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
        if not self.has_moved:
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
        is_list = self._near(-1).meaning in (*_NAMING, "side") and self.bearing is not Bearing.ON
        is_list &= following.meaning in _NAMING and self.text.word(step.stop) not in self.text.say.follower
        if not is_list and (self.target < len(self.legs) - 1 or self.bearing is Bearing.ON):
            self._go_on()
            self.unsided = len(self.phrases)
            self._say(Bearing.SEEN)

    def _on_when(self, step: Step) -> None:
        if step.gap == ",":
            self._go_on()

    def _on_to(self, _: Step) -> None:
        if self.relation != "before" or self._near(-1).meaning in _NAMING[:1]:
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
        is_end = self.is_stopping or self.has_stopped or self.bearing in _AT_THE_END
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
