"""Write true descriptions, each with its answer, from any map."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import NamedTuple

import numpy as np

from rendezvous.describe.wordbook import NoWordError, checked_wordbook
from rendezvous.describe.wording import Wording, render
from rendezvous.errors import InputError, MapError
from rendezvous.geo import Point
from rendezvous.maps.area import MapArea
from rendezvous.maps.mapfile import MapFile
from rendezvous.relations.geometry import Geometry, Site
from rendezvous.relations.naming import Naming
from rendezvous.text.language_codes import ENGLISH
from rendezvous.text.templates import MissingSlotError
from rendezvous.training.synth import agency_places, agency_streets, nowhere, surveys
from rendezvous.training.synth import everyday_places as places
from rendezvous.training.synth import everyday_points as points
from rendezvous.training.synth.agency_wording import clip
from rendezvous.training.synth.language_mix import language_shares
from rendezvous.training.synth.sampler import SCOPE_M, DeadEndError, Pools, Sample, Sampler, StartKind, need
from rendezvous.training.synth.text_noise import noise_of

# A variant is kept for many attempts, so that the easy ones do not crowd out the hard.
ATTEMPTS = 80
LEAST_ROUNDS = 5
Starts = dict[StartKind, float]
_ANY_START: Starts = {"none": 0.37, "near": 0.53, "depot": 0.1}
_AGENCY_START: Starts = {"none": 0.9, "near": 0.05, "depot": 0.05}
_GIVEN_START: Starts = {"near": 1}
_START_IN_TEXT: Starts = {"in_text": 1}
_SURVEY_START: Starts = {"near": 0.97, "in_text": 0.03}


@dataclass(frozen=True)
class Written:
    """A description and its answer. A text that names no place on the map has no `goal`."""

    kind: str
    text: str
    start: Point | None
    goal: Point | None
    goal_row: int
    """The goal's row of `area.sites`, or -1 for a bare point."""
    tolerance_m: float
    """How exactly the text fixes the goal; 0 for a mapped place."""


Maker = Callable[[Sampler], Sample]


class _Kind(NamedTuple):
    percent: float
    variants: dict[Maker, float]
    starts: Starts = _ANY_START


def _by(relation: str) -> Maker:
    return partial(places.by_relation, relation=relation)


def _invented(sampler: Sampler, like: Maker) -> Sample:
    return nowhere.invented(sampler, like(sampler))


_INVENTED_LIKE: dict[Maker, float] = {
    points.intersection: 3,
    points.offset: 2,
    points.midpoint: 1,
    points.between_streets: 0.7,
    points.by_landmark: 1.5,
    places.name: 3,
    places.address: 1.5,
    places.on_street: 2,
    places.at_intersection: 1,
    places.nearest_to_landmark: 1,
    _by("next_to"): 2,
    _by("opposite"): 1.5,
    _by("near"): 1.5,
    _by("behind"): 0.5,
    _by("blocks_from"): 0.5,
    surveys.survey: 1.5,
}
_FROM_NAMED_START: dict[Maker, float] = {
    places.nearest: 4,
    points.offset_from_start: 4,
    places.chain: 0.5,
    places.on_street: 0.6,
    _by("next_to"): 0.4,
    points.intersection: 0.3,
}
_SPOKEN = {
    "intersection": _Kind(6.5, {points.intersection: 1}),
    "offset": _Kind(6, {points.offset: 1}),
    "blocks": _Kind(2.5, {points.blocks: 1}),
    "offset_from_street": _Kind(2, {points.offset_from_street: 1}),
    "offset_from_coordinate": _Kind(1.8, {points.offset_from_coordinate: 1}),
    "offset_from_start": _Kind(2, {points.offset_from_start: 1}, _GIVEN_START),
    "offset_place": _Kind(2.5, {_by("distance"): 5, _by("blocks_from"): 3, _by("direction"): 2}),
    "coordinate": _Kind(0.7, {points.coordinate: 1}),
    "midpoint": _Kind(2.5, {points.midpoint: 1}),
    "between": _Kind(2, {places.between: 1}),
    "between_streets": _Kind(2.3, {points.between_streets: 1}),
    "next_to": _Kind(2.7, {_by("next_to"): 1}),
    "opposite": _Kind(2.7, {_by("opposite"): 1}),
    "behind": _Kind(1.5, {_by("behind"): 1}),
    "inside": _Kind(1.5, {places.inside: 1}),
    "near": _Kind(1.8, {_by("near"): 1}),
    "outside": _Kind(0.8, {_by("outside"): 1}),
    "by_landmark": _Kind(2.7, {points.by_landmark: 1}),
    "nearest": _Kind(2.6, {places.nearest: 1}, _GIVEN_START),
    "nearest_to_landmark": _Kind(2.2, {places.nearest_to_landmark: 1}),
    "name": _Kind(3.5, {places.name: 1}),
    "chain": _Kind(0.9, {places.chain: 1}, _GIVEN_START),
    "on_street": _Kind(2, {places.on_street: 1}),
    "at_intersection": _Kind(1.8, {places.at_intersection: 1}),
    "address": _Kind(2.5, {places.address: 1}),
    "start_in_text": _Kind(2, _FROM_NAMED_START, _START_IN_TEXT),
    "survey": _Kind(13, {surveys.survey: 1}, _SURVEY_START),
    "twins": _Kind(
        17,
        {partial(surveys.twins, relation=name): share for name, share in surveys.TELLING_SHARES.items()},
        _SURVEY_START,
    ),
    "no_place": _Kind(3.6, {nowhere.no_place: 6, nowhere.gibberish: 1}),
    "invented": _Kind(4.4, {partial(_invented, like=like): share for like, share in _INVENTED_LIKE.items()}),
}
_AGENCY = {
    "agency_corner": _Kind(24, {agency_streets.corner: 3, agency_streets.named_corner: 1}, _AGENCY_START),
    "agency_segment": _Kind(9, {agency_streets.segment: 1}, _AGENCY_START),
    "agency_side": _Kind(7, {agency_streets.side_offset: 1}, _AGENCY_START),
    "agency_offset": _Kind(6, {agency_streets.plain_offset: 1}, _AGENCY_START),
    "agency_address": _Kind(
        26, {agency_places.address: 6, agency_places.place_with_address: 1}, _AGENCY_START
    ),
    "hundred_block": _Kind(12, {agency_places.hundred_block: 1}, _AGENCY_START),
    "agency_place": _Kind(
        11,
        {agency_places.place_with_corner: 2, agency_places.place_within: 2, agency_places.place_with_area: 1},
        _AGENCY_START,
    ),
    "false_corner": _Kind(3, {agency_streets.false_corner: 1}, _AGENCY_START),
    "impossible_address": _Kind(2, {agency_places.impossible_address: 1}, _AGENCY_START),
}
AGENCY_SHARE = 0.15
_KINDS = _SPOKEN | _AGENCY
KINDS = {
    name: kind.percent / 100 * (AGENCY_SHARE if name in _AGENCY else 1 - AGENCY_SHARE)
    for name, kind in _KINDS.items()
}
"""Each kind of description, with its share of the default mix."""
AGENCY_KINDS = tuple(_AGENCY)
"""The terse kinds that agencies and operators write in tables."""
NUMBERED_KINDS = "agency_address", "hundred_block", "impossible_address"


class TextGenerator:
    """With `sloppy=False`, texts keep their full names and have no slips or chat."""

    def __init__(self, map_file: MapFile, area: MapArea, *, sloppy: bool = True) -> None:
        if not len(area.standing):
            raise MapError(f"{map_file.path} has nothing to describe")
        self._pools, self._sloppy = Pools(Naming(Geometry(map_file, area))), sloppy
        self.language_shares = language_shares(self._pools.naming.streets.values())
        """The mix of languages to train on."""

    def write(
        self,
        rng: np.random.Generator,
        kind: str | Collection[str] | None = None,
        language: str = ENGLISH,
        *,
        wording_seed: int | None = None,
    ) -> Written:
        """One description, of a kind or a mix. A mix passes over the kinds that the map has no case of.

        The agency kinds are only written in English. With a `wording_seed`, the words are drawn apart from
        the goal, so that one state of `rng` mostly gives one goal in every language.
        """
        names = KINDS if kind is None else [kind] if isinstance(kind, str) else kind
        if any(name not in KINDS for name in names):
            raise InputError(f"{kind!r} is no kind of description: choose from {', '.join(KINDS)}")
        random = Random(int(rng.integers(1 << 63)))
        book = checked_wordbook(language)
        words = Wording(self._pools.naming, book, random if wording_seed is None else Random(wording_seed))
        shares = {name: KINDS[name] for name in names if book.code == ENGLISH or name not in _AGENCY}
        while shares:
            name = random.choices(list(shares), list(shares.values()))[0]
            if written := self._write(name, words, random):
                return written
            del shares[name]
        raise MapError(f"found no case of {kind!r} on this map: it has too few suitable places or streets")

    def _write(self, name: str, words: Wording, random: Random) -> Written | None:
        _, variants, starts = _KINDS[name]
        untried = dict(variants)
        for _ in range(max(LEAST_ROUNDS, len(variants))):
            untried = untried or dict(variants)
            make = random.choices(list(untried), list(untried.values()))[0]
            del untried[make]
            start_kind = random.choices(list(starts), list(starts.values()))[0]
            for _ in range(ATTEMPTS):
                sampler = Sampler(self._pools, words, random, start_kind)
                try:
                    return self._finish(name, sampler, make(sampler))
                except (DeadEndError, NoWordError, MissingSlotError):
                    continue
        return None

    def _finish(self, name: str, sampler: Sampler, sample: Sample) -> Written:
        text, goal, start = sample.text, sample.goal, sampler.start
        at = goal.at if isinstance(goal, Site) else goal
        if at is not None and start is not None and abs(start - at) > SCOPE_M:
            fixed = [piece for piece in text if piece.role in ("name", "street", "coordinate")]
            need(bool(fixed) and all(p.role != "name" or sampler.naming.is_distinctive(p.row) for p in fixed))
        is_long = name in ("survey", "twins")
        if sampler.start_landmark:
            rule = "start_in_text.long" if is_long else "start_in_text.text"
            text, start = (
                sampler.words.say(rule, start=sampler.words.thing(sampler.start_landmark), text=text),
                None,
            )
        book = sampler.words.book
        text = book.agreement.agreed(text)
        if not self._sloppy:
            words = render(text, book)
        elif name in _AGENCY:
            words = clip(text, sampler.random)
        else:
            words = noise_of(book).roughen(text, sampler.naming, sampler.random, is_long=is_long)
        plane = sampler.geometry.area.plane
        return Written(
            name,
            words,
            None if start is None else plane.point(start),
            None if at is None else plane.point(at),
            goal.row if isinstance(goal, Site) else -1,
            round(float(sample.tolerance_m), 1),
        )
