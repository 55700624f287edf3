"""Weigh the places of the goal's kind by how their settings fit what a short text says of them.

The network has hardly learnt these words, so its odds between such places are softened first.
"""

from __future__ import annotations

import numpy as np

from rendezvous.geo import Array, heading, unit
from rendezvous.link.mentions import PINPOINTS, Kind, Mention
from rendezvous.resolve.query import Query
from rendezvous.resolve.shortlist import Candidates
from rendezvous.text.frames.setting import SHAPES, Setting

SOFTENING, LEAST_PROBABILITY = 0.5, 1e-5
# The likelihood where a setting does not hold, and where a count or a rank is out by one.
UNMET, NEARLY = 0.01, 0.04
# If a place fits all that is said, the goal is of its kind at least this surely.
OF_ITS_KIND = 0.93
MOST_LANDMARKS, GOOD_QUALITY = 4, 0.7
# Metres by which the goal lies the right way of a landmark, and the likelihood there.
ORDER = ([-5, 8, 120, 300, 600], [0, 1, 1, 0.4, 0])
ACROSS_M, ON_STREET_M, SHAPE_M = 90, 60, 110
BESIDE_M = (20, 40, 65)
# How much of its tightest rectangle a shape fills, and that rectangle's length over its width.
TRIANGLE_FILL, ROUND_FILL, NARROW_STRETCH, SQUARE_STRETCH = 0.68, 0.87, 2.5, 1.6


def by_settings(query: Query, candidates: Candidates, probability: Array) -> Array:
    settings = query.reading.parse.settings
    named = [one for one in query.landmarks if not one.is_rival and one.referents] if settings else []
    places = [one for one in named if one.kind in (Kind.NAME, Kind.CATEGORY)]
    others = {
        at for one in settings if one.relation in ("before", "after", "count") for at in one.slot.indices
    }
    goal = next((one for one in places if one.first not in others), None)
    if not (goal and goal.referents) or len(named) > MOST_LANDMARKS:
        return probability
    # A text with other landmarks to go by does not rest on its settings, and people word those loosely.
    read = others.union(*(one.slot.indices for one in settings if one.relation in SHAPES))
    is_ranked = any(one.origin is not None for one in settings)
    if query.unknown_names or not (is_ranked or all(one is goal or one.first in read for one in places)):
        return probability
    rivals = np.flatnonzero(np.isin(candidates.rows[: len(probability)], goal.referents.rows))
    judge = _Judge(query, goal, named, candidates.rows[rivals])
    # "Long narrow" says one thing twice.
    distinct = dict.fromkeys(settings) if len(rivals) else ()
    fits = [fit for setting in distinct if (fit := judge.fit(setting)) is not None]
    if not fits:
        return probability
    fit = np.prod(np.maximum(fits, UNMET), axis=0)
    is_met = fit * judge.on_streets() > 0.5
    if not is_met.any():
        return probability
    weights = (probability[rivals] + LEAST_PROBABILITY) ** SOFTENING * fit * judge.on_streets()
    held = float(probability[rivals].sum())
    share = max(held, OF_ITS_KIND if held > 0.1 else 0)
    weighed = probability * ((1 - share) / max(1 - held, 1e-6))
    weighed[rivals] = share * weights / weights.sum()
    return weighed


class _Judge:
    """Of the sites with some `rows`, all of which the goal's words could mean."""

    def __init__(self, query: Query, goal: Mention, named: list[Mention], rows: Array) -> None:
        self.query, self.goal, self.named, self.rows = query, goal, named, rows
        self.area = query.index.area
        self.sites, self.at = self.area.sites[rows], self.area.at[rows]

    def fit(self, setting: Setting) -> Array | None:
        """None if the setting says nothing that can be checked."""
        said = [one for one in self.named if one.first in setting.slot.indices]
        if setting.relation in ("left", "right"):
            places = [one for one in said if one.kind in (Kind.NAME, Kind.CATEGORY)]
            return self._side(setting) if places[-1:] in ([], [self.goal]) else None
        if setting.relation in SHAPES and setting.is_of_block:
            size = self.sites["block_size"]
            stretch = np.maximum(size.real, size.imag) / np.maximum(np.minimum(size.real, size.imag), 1)
            return _has_shape(setting, self.sites["block_fill"], stretch)
        if setting.relation == "rank":
            return self._rank(setting) if self.goal in said else None
        if setting.relation in SHAPES:
            return self._shape(setting, said[0]) if said and said[0].kind == Kind.CATEGORY else None
        if not (landmark := next((one for one in said if one is not self.goal), None)):
            return None
        if setting.relation == "count":
            return self._count(setting, landmark) if landmark.kind == Kind.CATEGORY else None
        return self._order(setting, landmark)

    def on_streets(self) -> Array | float:
        """Softening must not loosen the hold of a street that the text names."""
        streets = [one for one in self.named if one.kind == Kind.STREET]
        if not streets:
            return 1
        away_m = np.min([np.abs(self._nearest(one) - self.at) for one in streets], axis=0)
        return np.where(away_m < ON_STREET_M, 1, NEARLY)

    def _good_rows(self, mention: Mention) -> Array:
        assert mention.referents
        return np.asarray(
            mention.referents.rows[
                mention.referents.quality >= GOOD_QUALITY * mention.referents.quality.max()
            ]
        )

    def _nearest(self, mention: Mention) -> Array:
        return self.query.index.shapes(tuple(self._good_rows(mention).tolist())).feet(self.at)[0]

    def _onward(self) -> Array | None:
        """The way along each place's street that the listener will be walking."""
        query, reading = self.query, self.query.reading
        if reading.parse.route and len(reading.parse.route.legs) > 1:
            return None
        if reading.headings:
            way: Array | complex = reading.direction(reading.headings[-1])
        elif query.start is not None:
            way = unit(self.at - query.start)
        elif query.heading_deg is not None:
            way = heading(query.heading_deg)
        else:
            return None
        along = self.sites["street_direction"]
        agreement = (along * np.conj(way)).real
        return np.asarray(np.where(np.abs(agreement) > 0.3, along * np.sign(agreement), way))

    def _side(self, setting: Setting) -> Array | None:
        if (onward := self._onward()) is None:
            return None
        is_left = (self.sites["to_street"] * onward.conj()).imag < 0
        return np.asarray(is_left == (setting.relation == "left"), float)

    def _order(self, setting: Setting, landmark: Mention) -> Array | None:
        if (onward := self._onward()) is None:
            return None
        others = (
            self.area.at[self._good_rows(landmark)][None]
            if landmark.kind != Kind.STREET
            else self._nearest(landmark)[:, None]
        )
        offset = (self.at[:, None] - others) * onward.conj()[:, None]
        past_m = offset.real * (1 if setting.relation == "after" else -1)
        return np.asarray((np.interp(past_m, *ORDER) * (np.abs(offset.imag) < ACROSS_M)).max(axis=1))

    def _count(self, setting: Setting, landmark: Mention) -> Array:
        rows = self._good_rows(landmark)
        is_other = rows != self.rows[:, None]
        if setting.is_of_block:
            groups = [self.area.sites["block"][rows] == self.sites["block"][:, None]]
        else:
            apart_m = np.abs(self.area.at[rows] - self.at[:, None])
            groups = [apart_m <= reach_m for reach_m in BESIDE_M]
        counts = np.array([(is_near & is_other).sum(axis=1) for is_near in groups])
        return np.asarray((_number_fit(counts, setting.number) * (counts > 0)).max(axis=0))

    def _rank(self, setting: Setting) -> Array | None:
        """Among the places of its kind along its street: from a corner, a landmark or the start."""
        rows = self._good_rows(self.goal)
        along = self.sites["street_direction"][:, None]
        offset_m = ((self.area.at[rows] - self.at[:, None]) * along.conj()).real
        is_in_row = (self.area.sites["street"][rows] == self.sites["street"][:, None]) & (
            rows != self.rows[:, None]
        )
        origins = [one for one in self.named if setting.origin is not None and one.first >= setting.origin]
        if anchor := next((one for one in origins if one.kind in (*PINPOINTS, Kind.CATEGORY)), None):
            origin = self._nearest(anchor)
        elif setting.origin is not None:
            is_in_row &= self.area.sites["block"][rows] == self.sites["block"][:, None]
            corner = np.sign((self.sites["to_corner"][:, None] * along.conj()).real)
            near, far = (1 + (is_in_row & (offset_m * way > 0)).sum(axis=1) for way in (corner, -corner))
            return np.asarray(
                np.maximum(_number_fit(near, setting.number), _number_fit(far, setting.number) * 0.15)
            )
        elif self.query.start is not None:
            origin = np.full(len(self.at), self.query.start)
        else:
            return None
        origin_m = ((origin - self.at)[:, None] * along.conj()).real
        is_between = (offset_m * origin_m > 0) & (np.abs(offset_m) < np.abs(origin_m))
        is_abreast = np.abs(((origin - self.at) * along[:, 0].conj()).imag) < ACROSS_M
        return np.asarray(_number_fit(1 + (is_in_row & is_between).sum(axis=1), setting.number) * is_abreast)

    def _shape(self, setting: Setting, landmark: Mention) -> Array | None:
        rows = self.rows if landmark is self.goal else self._good_rows(landmark)
        fits = _has_shape(setting, self.area.sites["fill"][rows], self.area.sites["stretch"][rows])
        if landmark is self.goal or not fits.any():
            return fits if fits.any() else None
        shapes = self.query.index.shapes(tuple(rows[fits > 0].tolist()))
        return np.asarray(shapes.distance_m(self.at) < SHAPE_M, float)


def _number_fit(found: Array, stated: int) -> Array:
    return np.asarray(NEARLY ** np.abs(found - stated))


def _has_shape(setting: Setting, fill: Array, stretch: Array) -> Array:
    is_compact = stretch < SQUARE_STRETCH
    fits = {
        "narrow": stretch > NARROW_STRETCH,
        "square": is_compact & (fill > ROUND_FILL),
        "round": is_compact & (fill > TRIANGLE_FILL) & (fill <= ROUND_FILL),
        "triangular": fill <= TRIANGLE_FILL,
    }
    return np.asarray(fits[setting.relation] & (fill > 0), float)
