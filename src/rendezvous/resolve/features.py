"""The geometry that the scorer sees: how each candidate lies in its street, and from each referent.

A vector is a complex feature, which the scorer only ever compares with the directions that the text states.
"""

from __future__ import annotations

import numpy as np

from rendezvous.geo import Array, unit
from rendezvous.language.mentions import Kind, Mention
from rendezvous.maps.sheet import INTERSECTION, PLACE, SPOT, STREET
from rendezvous.resolve.query import Query
from rendezvous.resolve.reckoning import GRID_OFFSET, MIDPOINT, OFFSET, STATED, TWO_LEGS
from rendezvous.resolve.referents import Referents
from rendezvous.resolve.shortlist import Candidates

Features = dict[str, Array]

# A candidate that fits a mention this well is a peer of the others that do.
PEER_QUALITY = 0.7
BLOCK_RANGE_M = (50, 320)


def _near(distance: Array, scale_m: float) -> Array:
    square = np.float32(scale_m * scale_m)
    return np.asarray(square / (square + distance * distance))


def _heading(offset: Array, slack_m: float) -> Array:
    """Unit offsets, which shrink when they are too short for their direction to mean much."""
    return np.asarray(offset * (1 / (np.abs(offset) + np.float32(slack_m))))


def _per_axis(offset: Array, size: Array) -> Array:
    return np.asarray(offset.real / size.real + np.complex64(1j) * (offset.imag / size.imag))


def _squashed(offset: Array) -> Array:
    return np.asarray(np.tanh(offset.real) + np.complex64(1j) * np.tanh(offset.imag))


def _block_size(sites: Array) -> Array:
    size = sites["block_size"]
    return np.asarray(
        np.clip(size.real, *BLOCK_RANGE_M) + np.complex64(1j) * np.clip(size.imag, *BLOCK_RANGE_M)
    )


def _travel(query: Query, candidates: Candidates) -> tuple[Array, Array]:
    """The unit offset from the start to each candidate, and the way along its street to reach it."""
    route = candidates.at * 0 if query.start is None else unit(candidates.at - np.complex64(query.start))
    street = candidates.sites["street_direction"]
    return route, street * np.tanh(4 * (route * street.conj()).real)


def membership(mentions: list[Mention], candidates: Candidates) -> Array:
    """By mention, then candidate: how well the candidate itself fits the mention."""
    fits = np.zeros((len(mentions), len(candidates)), np.float32)
    for row, mention in zip(fits, mentions, strict=True):
        if (meaning := mention.meaning) and len(meaning.rows):
            index = np.minimum(np.searchsorted(meaning.rows, candidates.rows), len(meaning.rows) - 1)
            row[:] = meaning.quality[index] * (meaning.rows[index] == candidates.rows)
    return fits


def candidate_features(query: Query, candidates: Candidates, fits: Array) -> tuple[Features, Features]:
    """Each candidate's own features, and its own vectors."""
    sites, kind = candidates.sites, candidates.sites["kind"]
    turn = unit(sites["grid"]).conj()
    size = _block_size(sites)
    corner_m, end_m = np.abs(sites["to_corner"]), np.abs(sites["to_street_end"])
    along_m = np.abs((sites["to_corner"] * sites["street_direction"].conj()).real)
    in_block = _per_axis(-2 * sites["to_block_centre"] * turn, size)
    places, spots = query.scene.density(candidates.at)
    apart = np.abs(candidates.at[:, None] - candidates.at)
    kinds = {"place": PLACE, "intersection": INTERSECTION, "spot": SPOT}
    kinds |= {
        "stated": STATED,
        "offset": OFFSET,
        "grid_offset": GRID_OFFSET,
        "two_legs": TWO_LEGS,
        "midpoint": MIDPOINT,
    }
    features = {
        "present": np.ones(len(candidates)),
        **{f"is_{name}": kind == value for name, value in kinds.items()},
        "mentioned": fits.max(axis=0),
        "rule_score": np.tanh(candidates.rule_score / 6),
        "size": np.log1p(sites["size_m"]) / 4,
        "prominence": np.tanh(sites["prominence"] / 3),
        "fill": sites["fill"],
        "stretch": np.tanh(sites["stretch"] / 4),
        "beside_street": _near(np.abs(sites["to_street"]), 25),
        "in_street": _near(np.abs(sites["to_street"]), 4),
        "street_importance": sites["street_importance"],
        "at_corner": _near(corner_m, 25),
        "by_corner": _near(along_m, 20),
        "near_corner": _near(along_m, 60),
        "at_street_end": _near(end_m, 50),
        "near_street_end": _near(end_m, 150),
        "in_block": sites["block"] != 0,
        "block_fill": sites["block_fill"],
        "block_narrowness": np.log(np.minimum(size.real, size.imag) / 100),
        "block_length": np.log(np.maximum(size.real, size.imag) / 100),
        "mid_block": np.tanh(np.minimum(np.abs(in_block.real), np.abs(in_block.imag))),
        "grid_regularity": np.abs(sites["grid"]),
        "on_the_left": _heading(-sites["to_street"] * _travel(query, candidates)[1].conj(), 3).imag,
        "places_around": np.log1p(places) / 5,
        "spots_around": np.log1p(spots) / 5,
        "candidates_around": np.log(_near(apart, 30).sum(axis=1)),
    }
    vectors = {
        "side_of_street": _heading(-sites["to_street"] * turn, 3),
        "place_in_block": _squashed(1.5 * in_block),
        "side_of_corner": _squashed(-sites["to_corner"] * turn / 10) * _near(corner_m, 60),
        "to_street_end": _heading(sites["to_street_end"] * turn, 20) * _near(end_m, 200),
    }
    return features, vectors


def referent_features(
    query: Query, mentions: list[Mention], candidates: Candidates, referents: Referents, fits: Array
) -> tuple[Features, Features]:
    """The features and the vectors of each pair of a referent and a candidate."""
    area, own, at = query.scene.area, candidates.sites, candidates.at
    site = area.sites.take(referents.site)
    is_street = (referents.site >= 0) & (site["kind"] == STREET)
    is_place = (referents.site >= 0) & ~is_street
    centre = np.where(is_place, area.at[referents.site], referents.nearest)
    offset, from_centre = at - referents.nearest, at - centre
    distance = np.abs(offset)
    turn = unit(own["grid"]).conj()
    in_grid = offset * turn

    size = np.where(is_place, (_block_size(site) + _block_size(own)) / 2, _block_size(own))
    has_block = is_place & (site["block"] != 0)
    between_blocks = from_centre + own["to_block_centre"] - site["to_block_centre"] * has_block
    blocks = _per_axis(between_blocks * turn, size)
    across, down = np.abs(blocks.real), np.abs(blocks.imag)
    same_block = has_block & (site["block"] == own["block"])
    group = np.array([m.meaning.group if m.meaning else -1 for m in mentions])[referents.mention, None]
    own_group = np.where(candidates.rows >= 0, query.scene.gazetteer.groups[candidates.rows], -1)
    neighbours, from_previous = _neighbour_features(mentions, referents, at)

    features = {
        "present": referents.is_present,
        "second": referents.rank[:, None] == 1,
        "later": referents.rank[:, None] > 1,
        "quality": referents.quality,
        "distance": np.log1p(distance / 20) / 3,
        **{f"within_{scale}m": _near(distance, scale) for scale in (12, 35, 90, 220, 700)},
        "beyond_2km": np.clip((distance - 1900) / 300, 0, 1),
        "centre_within_60m": _near(np.abs(from_centre), 60),
        "itself": (referents.site == candidates.rows) & is_place,
        "fits_mention": fits[referents.mention],
        "same_group": (group >= 0) & (group == own_group),
        "anchor": _anchors(mentions, candidates)[referents.mention],
        "inside": referents.is_inside,
        "same_block": same_block,
        "blocks_apart": np.tanh((across + down) / 3),
        "next_block": np.exp(-3 * (across + down - 1) ** 2),
        "blocks_off_line": np.tanh(np.minimum(across, down)),
        "on_grid_axis": _near(np.minimum(np.abs(in_grid.real), np.abs(in_grid.imag)), 40),
        "size": np.log1p(site["size_m"]) / 4 * is_place,
        "prominence": np.tanh(site["prominence"] / 3) * is_place,
        "fill": site["fill"] * is_place,
        "stretch": np.tanh(site["stretch"] / 4) * is_place,
        "count_60m": referents.within_60m / np.float32(3),
        "count_150m": referents.within_150m / np.float32(4),
        "count_on_block": referents.on_block / np.float32(3),
        "candidate_is_place": own["kind"] == PLACE,
        "candidate_at_corner": _near(np.abs(own["to_corner"]), 35),
        "candidate_at_street_end": _near(np.abs(own["to_street_end"]), 100),
        **_street_features(own, site, referents, is_place, is_street, offset, from_centre),
        **_route_features(query, candidates, referents, offset),
        **_peer_features(referents, fits, np.where(is_place, np.abs(from_centre), distance)),
        **neighbours,
    }
    vectors = {
        "true": _heading(offset, 6),
        "grid": _heading(in_grid, 6),
        "from_centre": _heading(from_centre * turn, 6),
        "from_block": _squashed(1.2 * blocks),
        "from_others": _squashed(referents.away_from_others * turn),
        "from_previous": from_previous * turn,
        # These three are compared with stated distances, and so keep their length.
        "kilometres": from_centre / 1000,
        "blocks": blocks,
        "steps": _per_axis(from_centre * turn, size),
    }
    return features, vectors


def _street_features(
    own: Array,
    site: Array,
    referents: Referents,
    is_place: Array,
    is_street: Array,
    offset: Array,
    from_centre: Array,
) -> Features:
    street = np.where(is_street, referents.site, np.where(is_place, site["street"], -1))
    is_known = street >= 0
    same_street = is_known & (street == own["street"])
    in_street_frame = offset * own["street_direction"].conj()
    facing, its_facing = _heading(own["to_street"], 2), _heading(site["to_street"], 2) * is_place
    over_m = (-offset * facing.conj()).real - np.abs(own["to_street"])
    return {
        "same_street": same_street,
        "on_cross_street": is_known & (street == own["cross_street"]),
        "its_cross_street": is_place & (own["street"] >= 0) & (site["cross_street"] == own["street"]),
        "address_street": is_known & (street == own["address_street"]),
        "same_side": (facing * its_facing.conj()).real * same_street,
        "abreast": _near(in_street_frame.real, 25) * _near(in_street_frame.imag, 120),
        "along_street": _near(in_street_frame.imag, 35),
        "over_the_street": np.tanh(over_m / 8) * _near(in_street_frame.real, 150),
        "before_its_front": (_heading(from_centre, 5) * its_facing.conj()).real,
        "same_corner": _near(np.abs(from_centre + own["to_corner"] - site["to_corner"]), 20) * is_place,
        "at_corner": _near(np.abs(site["to_corner"]), 35) * is_place,
        "parallel": np.abs((referents.direction * own["street_direction"].conj()).real),
    }


def _route_features(query: Query, candidates: Candidates, referents: Referents, offset: Array) -> Features:
    route, approach = _travel(query, candidates)
    ahead, on_street = -offset * route.conj(), (-offset - candidates.sites["to_street"]) * approach.conj()
    has_start = query.start is not None
    from_start = np.abs(referents.nearest - np.complex64(query.start or 0))
    detour = from_start + np.abs(offset) - np.abs(candidates.at - np.complex64(query.start or 0))
    return {
        "beyond_goal": np.tanh(ahead.real / 60),
        "beyond_on_street": np.tanh(on_street.real / 30),
        "left_of_route": np.tanh(ahead.imag / 60),
        "left_of_street": np.tanh(on_street.imag / 10),
        "on_the_way": _near(detour, 120) * has_start,
        "by_the_start": _near(from_start, 200) * has_start,
    }


def _peer_features(referents: Referents, fits: Array, distance: Array) -> Features:
    """How a candidate ranks, by distance from the referent, among the candidates of its own kind."""
    is_peer = fits >= PEER_QUALITY
    kind = np.where(is_peer.any(axis=0), is_peer.argmax(axis=0), -1)
    least = np.full(distance.shape, -1e4, np.float32)
    for value in np.unique(kind[kind >= 0]):
        least[:, kind == value] = distance[:, is_peer[value]].min(axis=1, keepdims=True)
    excess = (distance - least) + 1e4 * (referents.rank[:, None] > 0)
    return {"closest_peer": excess < 0.5, "nearly_closest_peer": _near(excess, 60)}


def _anchors(mentions: list[Mention], candidates: Candidates) -> Array:
    """By mention, then candidate: whether the candidate was reckoned from it."""
    is_anchor = np.zeros((len(mentions), len(candidates)), bool)
    for column, point in enumerate(candidates.reckoned):
        for row, mention in enumerate(mentions):
            anchor = None if mention.kind in (Kind.START, Kind.DIRECTION) else mention
            is_anchor[row, column] = any(anchor is other for other in point.anchors)
    return is_anchor


def _neighbour_features(mentions: list[Mention], referents: Referents, at: Array) -> tuple[Features, Array]:
    """How each referent lies with the nearest referents of the landmarks named before and after it."""
    firsts = [
        (row, mentions[index])
        for row, index in enumerate(referents.mention.tolist())
        if referents.rank[row] == 0
        and not mentions[index].is_rival
        and mentions[index].kind not in (Kind.START, Kind.DIRECTION, Kind.INTERSECTION)
    ]
    previous = [next((row for row, m in reversed(firsts) if m.stop <= one.first), -1) for one in mentions]
    following = [next((row for row, m in firsts if m.first >= one.stop), -1) for one in mentions]
    offset = at - referents.nearest
    heading, distance = _heading(offset, 6), np.abs(offset)
    features, gaps = {}, []
    for name, rows in (("previous", previous), ("next", following)):
        other = np.array(rows)[referents.mention]
        exists = (other >= 0)[:, None]
        gaps.append((referents.nearest - referents.nearest[other]) * exists)
        features[f"same_way_as_{name}"] = (heading * heading[other].conj()).real * exists
        features[f"close_to_{name}"] = _near(np.abs(gaps[-1]), 70) * exists
        features[f"farther_than_{name}"] = (
            (distance - distance[other]) / (distance + distance[other] + 10) * exists
        )
    return features, _heading(gaps[0], 6)
