"""Keep count of the junctions of a leg: "go through two lights, and at the third..."."""

from __future__ import annotations

from rendezvous.text.frames.route import Bearing, Counted, Ending, Leg
from rendezvous.text.frames.route_draft import RouteDraft
from rendezvous.text.frames.route_steps import Step
from rendezvous.text.frames.route_words import NAME, NUMBER, ORDINAL

FEW = 2


def add_count(leg: Leg, step: Step, *, is_through: bool) -> None:
    """Walk on to the junction that a step names, or through it."""
    before, stated, other = leg.count, int(step.value), None
    if step.determiner == ORDINAL:
        # People mostly count from the last turn, and sometimes from the last junction that they named.
        is_from_turn = stated > before or (stated == before and (leg.is_at_junction or stated > 1))
        leg.count = stated if is_from_turn else before + stated
        other = before + stated if is_from_turn and before else None
    elif step.determiner == NUMBER:
        leg.count += stated
        other = leg.count - 1 if leg.is_at_junction and is_through else None
    elif step.determiner == "few":
        leg.count += FEW
        leg.is_count_open = True
    elif step.determiner in ("next", "one") or not (
        leg.is_at_junction or (step.determiner == "this" and before)
    ):
        leg.count += 1
        # "The light with the bank" need not be the first.
        leg.is_count_open |= step.determiner in ("", "one") and not is_through and step.noun != "block"
    if other is not None or leg.other_count is not None:
        leg.other_count = other if other is not None else (leg.other_count or 0) + leg.count - before
    if step.counted is Counted.ROUNDABOUTS and not is_through and leg.counted is not step.counted:
        leg.count, leg.other_count, leg.counted = stated or 1, None, step.counted
    elif not before:
        leg.counted = step.counted
    elif step.counted is not leg.counted and step.noun != "same" and leg.count > before:
        leg.counted = Counted.JUNCTIONS
    leg.is_at_junction = not is_through


class CountingDraft(RouteDraft):
    """Reads the steps that say how far a leg goes."""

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
        is_of_goal = self.bearing is Bearing.GOAL and not self.is_stopping
        if (
            self.bearing in (Bearing.START, Bearing.TOO_FAR)
            or is_of_goal
            or (not self.has_moved and not self.relation)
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
