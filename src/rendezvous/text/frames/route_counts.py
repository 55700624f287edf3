"""Keep count of the junctions of a leg: "go through two lights, and at the third..."."""

from __future__ import annotations

from rendezvous.text.frames.route import Counted, Leg
from rendezvous.text.frames.route_steps import Step
from rendezvous.text.frames.route_words import NUMBER, ORDINAL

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
