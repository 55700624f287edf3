"""Find on a map what a text denies, be it a name, a kind of place, a street, a frame or an area."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from rendezvous.geo import Array
from rendezvous.index.area_index import AreaIndex
from rendezvous.link.constraints import Constraint, fading
from rendezvous.link.frames.proposal import Proposal
from rendezvous.link.mentions import Kind, Mention
from rendezvous.text.concepts import Span
from rendezvous.text.frames.denial import Denial
from rendezvous.text.parse import Parse

Closeness = Callable[[Array], Array]

# A goal this near a thing is at it. A kind of place is denied narrowly: the goal may be next door.
REACH_M = {Kind.CATEGORY: 8, Kind.STREET: 25, Kind.NAME: 30}
SPOT_REACH_M, QUALIFIER_REACH_M, WIDE_REACH_M = 45, 60, 150
# People are this likely to deny the very place where the goal is.
MISTAKEN = 0.01
BEST_FIT = 0.8
# How many words may describe what is denied: "not the big old church".
ADJECTIVES = 2


def link_denials(
    parse: Parse,
    mentions: list[Mention],
    proposals: list[Proposal],
    areas: list[Constraint],
    index: AreaIndex,
) -> Iterator[Constraint]:
    text, stop = parse.phrasing, 0
    sure = [mention for mention in mentions if not mention.is_rival]
    for frame in sorted(
        parse.denials, key=lambda frame: (min(frame.cue.first, frame.scope.first), -frame.cue.stop)
    ):
        first = min(frame.cue.first, frame.scope.first)
        # "Not Just Coffee" may be a cafe.
        if first < stop or any(
            m.is_whole_name and m.length > 1 and m.first <= frame.cue.first < m.stop for m in sure
        ):
            continue
        things = _things_in(frame, sure, proposals, areas, index)
        has_article = (
            text.word(frame.scope.first - 1) in text.say.definite_article | text.say.indefinite_article
        )
        if not things:
            continue
        is_after = frame.cue.first >= frame.scope.stop
        gap = frame.scope.stop - things[-1][0].stop if is_after else things[0][0].first - frame.scope.first
        if gap > ADJECTIVES * has_article:
            continue
        scope = Span(things[0][0].first, things[-1][0].stop)
        stop = max(scope.stop, frame.scope.stop, frame.cue.stop)
        options: list[list[Closeness]] = [[]]
        for (span, closeness), (before, _) in zip(things, [things[0], *things], strict=False):
            if not text.say.disjunction.isdisjoint(text.words[before.stop : span.first]):
                options.append([])
            options[-1].append(closeness)
        if _is_repeat(scope, sure):
            options = []
        yield Constraint(scope, Span(first, stop), partial(_likelihood, options), "denied")


def _is_repeat(scope: Span, mentions: list[Mention]) -> bool:
    """In "the cafe, but not the first cafe", no one cafe is ruled out."""
    own = next((mention for mention in mentions if mention.span == scope), None)
    if own is None or own.referents is None or own.kind == Kind.STREET or len(own.referents.rows) < 2:
        return False
    return any(other is not own and other.referents is own.referents for other in mentions)


def _likelihood(options: Sequence[Sequence[Closeness]], at: Array) -> Array:
    """A position is denied if it is close to all the things of one option: "not the cafe on Oak Street"."""
    denied = np.zeros(len(at))
    for option in options:
        denied = np.maximum(denied, np.prod([closeness(at) for closeness in option], axis=0))
    return 1 - (1 - MISTAKEN) * denied


def _things_in(
    frame: Denial,
    mentions: list[Mention],
    proposals: list[Proposal],
    areas: list[Constraint],
    index: AreaIndex,
) -> list[tuple[Span, Closeness]]:
    """What the scope names, in order. A frame stands for the mentions that it covers."""
    things: list[tuple[Span, Closeness]] = []

    def is_free(span: Span) -> bool:
        # A name may begin with the cue's last word, an article.
        is_inside = frame.scope.first - 1 <= span.first < frame.scope.stop and span.stop > frame.scope.first
        return is_inside and all(span.first >= other.stop or span.stop <= other.first for other, _ in things)

    for proposal in sorted(proposals, key=lambda proposal: -len(proposal.covered)):
        span = Span(min(proposal.covered), max(proposal.covered) + 1)
        if (
            not proposal.failure
            and is_free(span)
            and frame.scope.first <= span.first
            and span.stop <= frame.scope.stop
        ):
            things.append(
                (span, partial(_to_points, proposal, WIDE_REACH_M if frame.is_wide else SPOT_REACH_M))
            )
    things += [(area.span, area.likelihood) for area in areas if is_free(area.span)]
    for mention in sorted(mentions, key=lambda mention: (mention.first, -mention.stop)):
        if is_free(mention.span) and not (mention.is_plain and mention.fit < BEST_FIT):
            reach_m = REACH_M.get(mention.kind, SPOT_REACH_M)
            if mention.kind != Kind.STREET and any(other.first < mention.first for other, _ in things):
                reach_m = QUALIFIER_REACH_M
            things.append(
                (
                    mention.span,
                    partial(_to_mention, mention, WIDE_REACH_M if frame.is_wide else reach_m, index),
                )
            )
    return sorted(things, key=lambda thing: thing[0])


def _to_points(proposal: Proposal, reach_m: float, at: Array) -> Array:
    return np.asarray(
        np.max([fading(np.abs(at - p.at), max(reach_m, p.spread_m)) for p in proposal.points], axis=0)
    )


def _to_mention(mention: Mention, reach_m: float, index: AreaIndex, at: Array) -> Array:
    if mention.position is not None:
        return fading(np.abs(at - mention.position), reach_m)
    if not mention.is_landmark or not (referents := mention.referents):
        return np.zeros(len(at))
    rows = referents.rows[referents.quality >= BEST_FIT * referents.quality.max()]
    return fading(index.shapes(tuple(rows.tolist())).distance_m(at), reach_m)
