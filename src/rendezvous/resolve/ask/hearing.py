"""What a reply in free text says of the question, and of whatever else it names."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rendezvous.geo import Array
from rendezvous.index.area_index import AreaIndex
from rendezvous.index.sights import KIND_TRUST, distances_m, shape_of_points
from rendezvous.link.mentions import NEARLY_WHOLE, Kind, Mention
from rendezvous.link.reading import link
from rendezvous.resolve.ask.caller import MISTAKEN, in_sight
from rendezvous.resolve.ask.questions import Inquiry
from rendezvous.resolve.ask.weighing import parts_of, weighed
from rendezvous.resolve.ask.widening import widened
from rendezvous.resolve.posterior import Posterior
from rendezvous.resolve.scorer import Scorer
from rendezvous.text.language import Language
from rendezvous.text.parse import parse
from rendezvous.text.reply import Remark, Reply, parse_reply
from rendezvous.text.tokens import tokenize

# Of a phrase's referents, those that fit it nearly as well as the best are meant.
BEST_FIT = 0.75
# A reply that names only kinds of place misleads more often, because maps lack many of them.
UNMAPPED_KIND = 0.4
# A thing that is only guessed at makes the spots in sight of it twice as likely, and no more.
GUESSED = 1


class Seen(NamedTuple):
    """What one phrase of a reply stands for."""

    shape: Array
    rows: frozenset[int]
    is_seen: bool
    is_kind: bool = False
    is_guess: bool = False


def hear(
    text: str,
    posterior: Posterior,
    inquiry: Inquiry | None,
    scorer: Scorer,
    heard: set[object],
    asked_in: str,
) -> Posterior | None:
    """The posterior after a reply, if it says anything. `heard` gains what it names, which counts once.

    The reply may be in the language that the question was `asked_in`, or in that of the description.
    """
    description, parts = posterior.query.reading.text, parts_of(posterior)
    reply = parse_reply(text, description.language, (asked_in, description.code))
    options, remarks = _options_picked(reply, inquiry)
    named = [
        [one for remark in remarks for one in _named(remark, part.query.index) if _is_news(one, part, heard)]
        for part in parts
    ]
    if not options and not any(named):
        return None
    is_located = any(one.is_seen for own in named for one in own)
    widenings = [
        widened(part, [one.shape for one in own if one.is_seen], scorer)
        for part, own in zip(parts, named, strict=True)
    ]
    rarity = max(share for _, share in widenings)
    parts, likelihoods = [part for part, _ in widenings], []
    for part, own in zip(parts, named, strict=True):
        likelihood = np.ones(len(part.at) + 1)
        if inquiry and options:
            likelihood *= inquiry.likelihoods(part.query.index, part.at)[options].sum(axis=0)
        sight = in_sight(distances_m([one.shape for one in own], part.at))
        is_seen = np.array([one.is_seen for one in own], bool)
        likelihood[:-1] *= (1 - KIND_TRUST * sight[~is_seen]).prod(axis=0)
        if is_located:
            # A wrong reply could have named anything, so it names a rare thing seldom.
            doubt = rarity * (UNMAPPED_KIND if all(one.is_kind for one in own) else MISTAKEN)
            doubt = GUESSED if all(one.is_guess for one in own if one.is_seen) and is_seen.any() else doubt
            likelihood *= doubt + np.append(sight[is_seen].prod(axis=0) * is_seen.any(), 0)
        likelihoods.append(likelihood)
    return weighed(parts, likelihoods)


def _is_news(one: Seen, part: Posterior, heard: set[object]) -> bool:
    key = (id(part.query.index), one.shape.tobytes(), one.is_seen, one.is_guess)
    is_news = key not in heard
    heard.add(key)
    return is_news


def _options_picked(reply: Reply, inquiry: Inquiry | None) -> tuple[list[int], list[Remark]]:
    """The options of which the reply means one, and its remarks on other things."""
    if inquiry is None:
        return [], reply.remarks
    index, none = inquiry.things[0].area_index, len(inquiry.things)
    labels = [_keys(option.text, index.language) for option in inquiry.question.options]
    if (keys := _keys(reply.text, index.language)) in labels:
        return [labels.index(keys)], []
    if reply.number and len(reply.remarks) == 1 and reply.number <= none + 1:
        return [none - 1 if reply.number < 0 else reply.number - 1], []
    picked, others = [], []
    for remark in reply.remarks:
        is_sighting = remark.is_seen and not remark.is_guess
        named = list(_options_named(remark, inquiry)) if is_sighting else []
        picked += named
        others += [] if named else [remark]
    is_no = any(remark.may_be_no and not any(_named(remark, index)) for remark in others)
    verdict = reply.verdict or ("no" if is_no else None)
    if picked or verdict is None:
        return sorted(set(picked)), others
    if verdict == "no":
        return [none], others
    return ([] if any(remark.is_seen for remark in others) else list(range(none))), others


def _keys(text: str, language: Language) -> list[str]:
    return [token.key for token in tokenize(text, language)]


def _options_named(remark: Remark, inquiry: Inquiry) -> Iterator[int]:
    """The option that a remark names, if it names nothing else."""
    for number, ((_, row, _), index, _) in enumerate(inquiry.things):
        named = list(_named(remark, index))
        if len(named) == 1 and row in named[0].rows:
            yield number


def _named(remark: Remark, index: AreaIndex) -> Iterator[Seen]:
    parsed = parse(remark.text, index.language, near=index.area.plane.point(0), code=remark.code)
    reading = link(parsed, index)
    statement, is_guess = reading.statement, remark.is_guess
    if statement and statement.points and not statement.failure and not statement.unread:
        points = [one for one in statement.points if one.precision in ("point", "address", "corner", "block")]
        if points:
            shape = shape_of_points([one.at for one in points])
            yield Seen(shape, frozenset(one.row for one in points), remark.is_seen, is_guess=is_guess)
            return
    taken: list[Mention] = []
    for mention in sorted(reading.mentions, key=lambda one: (one.is_rival, -one.length)):
        is_doubtful = mention.is_plain and mention.fit < NEARLY_WHOLE and mention.kind == Kind.NAME
        if not mention.is_landmark or is_doubtful or any(map(mention.overlaps, taken)):
            continue
        taken.append(mention)
        if mention.position is not None:
            yield Seen(shape_of_points([mention.position]), frozenset(), remark.is_seen, is_guess=is_guess)
        elif referents := mention.referents:
            rows = referents.rows[referents.quality >= BEST_FIT * referents.quality.max()]
            shape = index.sights.shape_of_rows(rows)
            yield Seen(
                shape, frozenset(rows.tolist()), remark.is_seen, mention.kind == Kind.CATEGORY, is_guess
            )
