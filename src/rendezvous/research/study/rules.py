"""The rules of a study, as plain functions. Nothing here reads a file, a clock or a request.

The numbers are the paper's, except where a comment says that it gives none.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise, takewhile
from statistics import fmean

from rendezvous.research.study.records import Origin, Participant, Reason, State, StudyRole, TaskKind, Verdict

SHORTEST_WALK_M, LONGEST_WALK_M = 200, 2000
MOST_LANDMARKS = 40
NAMELESS_M = 200
MOST_STREETS = 1
# No goal reaches farther than this from its centre, so a pin anywhere on it validates.
VALID_M = 100

PRACTICES = 3
GOOD_IN_A_ROW = 3
REVIEWS_AFTER_FAILURE = 3
TOO_EASY_M = 30
# The paper says only "consistently". A writer is sampled again after as many more pins.
CONSISTENT_PINS = 5
FAR_OFF_M = 2000
AWAY_S = 30 * 24 * 3600
# Not in the paper: how long a task is kept for someone before it may go to another.
HELD_S = 3600
# Nor is this: a scenario that so many writers have had waits for the others, since it may be a hopeless one.
EAGER_WRITERS = 3

SEEDS = (Origin.ORGANISER, Origin.GENERATED)


def kinds_for(participant: Participant, *, practised: int, awaits_feedback: bool) -> tuple[TaskKind, ...]:
    """The kinds of task that someone may be given now, the most wanted first."""
    if participant.role is StudyRole.ORGANISER:
        return (TaskKind.WRITE,)
    if practised < PRACTICES:
        return (TaskKind.PRACTISE,)
    if participant.role is StudyRole.FOLLOWER or (awaits_feedback and not participant.is_qualified):
        return (TaskKind.FOLLOW,)
    # Following comes first once training is over, so that descriptions do not pile up unvalidated.
    return (
        (TaskKind.FOLLOW, TaskKind.WRITE) if participant.is_qualified else (TaskKind.WRITE, TaskKind.FOLLOW)
    )


def origin_of(writer: Participant) -> Origin:
    if writer.role is StudyRole.ORGANISER:
        return Origin.ORGANISER
    return Origin.QUALIFIED if writer.is_qualified else Origin.TRAINEE


def pins_wanted(origin: Origin, *, collected: int) -> int:
    """Every other description gets a second follower, settled before the first has pinned it."""
    return 0 if origin in SEEDS else 1 + collected % 2


def streak(verdicts: Sequence[Verdict | None]) -> int:
    """How many of a trainee's latest judged descriptions were good, in a row."""
    return len(list(takewhile(lambda verdict: verdict.is_good, filter(None, reversed(verdicts)))))


def reviews_owed(written_at: Sequence[float], failed_at: Sequence[float]) -> int:
    """How many more descriptions are reviewed, given when a writer's were written and were discarded."""
    since = sum(time > max(failed_at) for time in written_at) if failed_at else REVIEWS_AFTER_FAILURE
    return max(REVIEWS_AFTER_FAILURE - since, 0)


def standing_verdict(verdicts: Sequence[Verdict]) -> Verdict | None:
    """The last, with the feedback of all that agree with it, so that none is erased."""
    if not verdicts:
        return None
    agreeing = (each.feedback for each in verdicts if each.is_good == verdicts[-1].is_good and each.feedback)
    return Verdict(verdicts[-1].is_good, " ".join(dict.fromkeys(agreeing)))


def reasons_on_writing(writer: Participant, active_at: Sequence[float]) -> list[Reason]:
    """Why a new description is reviewed. `active_at` runs from the writer's last one up to this one."""
    if writer.role is StudyRole.ORGANISER:
        return []
    holds = {
        Reason.TRAINING: not writer.is_qualified,
        Reason.AFTER_FAILURE: writer.reviews_owed > 0,
        Reason.AWAY: any(later - earlier > AWAY_S for earlier, later in pairwise(active_at)),
    }
    return [reason for reason, is_so in holds.items() if is_so]


def reasons_on_pinning(error_m: float, writers_errors_m: Sequence[float], *, unsampled: int) -> list[Reason]:
    """Why a pin sends its description to review.

    `writers_errors_m` are those of all pins of this writer's descriptions. `unsampled` of them have come
    since one was last reviewed for being too easy.
    """
    holds = {
        Reason.FAR_OFF: error_m > FAR_OFF_M,
        Reason.TOO_EASY: unsampled >= CONSISTENT_PINS and fmean(writers_errors_m) < TOO_EASY_M,
    }
    return [reason for reason, is_so in holds.items() if is_so]


def is_found(errors_m: Sequence[float]) -> bool:
    return any(error_m <= VALID_M for error_m in errors_m)


def state_of(
    origin: Origin, verdict: Verdict | None, errors_m: Sequence[float], *, wanted: int, is_referred: bool
) -> State:
    """Where a description stands, given its latest verdict, its pins and whether a review is pending."""
    if verdict and not verdict.is_good:
        return State.DISCARDED
    if origin in SEEDS:
        return State.EXAMPLE
    if is_referred:
        return State.REVIEW
    if is_found(errors_m):
        return State.VALIDATED
    return State.FOLLOWING if len(errors_m) < wanted else State.MISSED


def with_spares(states: Mapping[int, State], found: Collection[int]) -> dict[int, State]:
    """The states of one scenario's descriptions, by number, with only one in use.

    That is the first that a follower has `found`, or else the first. One in review stays there for now.
    """
    in_use = (State.FOLLOWING, State.VALIDATED)
    rivals = [number for number, state in states.items() if state in (*in_use, State.REVIEW)]
    first = min(rivals, key=lambda number: (number not in found, number), default=None)
    return {
        number: State.SPARE if state in in_use and number != first else state
        for number, state in states.items()
    }
