"""Make an area worse than the map that a text was written from: out of date, cluttered or thinly mapped."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from rendezvous.geo import Array
from rendezvous.maps.area import MapArea
from rendezvous.maps.tile_index import PLACE, STREET

# Places larger than this change less often, and never move.
SMALL_M, LARGE_RATE = 20, 0.35
MOVE_M, CLUTTER_M = 20, 25
# The ranges of the shares of house numbers that go, and of streets that lose all of theirs.
NUMBERS_DROPPED, STREETS_UNNUMBERED = (0.3, 0.95), (0.1, 0.5)


@dataclass(frozen=True)
class Damage:
    """Each is a share of the places, but for the streets' own."""

    dropped: float = 0
    unnamed_dropped: float = 0
    """Dropped as well, of the places that have no name."""
    renamed: float = 0
    moved: float = 0
    added: float = 0
    streets_renamed: float = 0

    @classmethod
    def drift(cls, rng: np.random.Generator) -> Damage:
        age = rng.uniform(0.3, 1)
        return cls(0.25 * age, 0.1 * age, 0.2 * age, 0.3 * age, rng.uniform(0.2, 0.8), 0.03)

    @classmethod
    def sparse(cls, rng: np.random.Generator) -> Damage:
        return cls(rng.uniform(0.2, 0.7), rng.uniform(0.7, 1), 0.1, 0.2, 0.05, 0.03)


def damaged(area: MapArea, damage: Damage, rng: np.random.Generator) -> MapArea:
    count = len(area.sites)
    is_place = (area.sites["kind"] == PLACE) & area.sites["is_home"]
    is_small = is_place & (area.sites["size_m"] < SMALL_M)
    rate = np.where(is_small, 1, LARGE_RATE) * is_place
    has_name = np.bincount([row for row, _, _ in area.names], minlength=count) > 0

    def some(share: Array) -> Array:
        return rng.random(count) < share

    is_gone = some(damage.dropped * rate) | some(damage.unnamed_dropped * rate * ~has_name)
    is_renamed = some(damage.renamed * rate + damage.streets_renamed * (area.sites["kind"] == STREET))
    is_point = is_small & (np.bincount(area.edges["site"], minlength=count) == 1)
    moved = np.flatnonzero(some(damage.moved * is_point))
    # A new place is of one place's kind, and stands near another.
    models = np.flatnonzero(some(damage.added * is_point))
    hosts = rng.choice(np.flatnonzero(is_point), len(models))

    at = np.concatenate([area.at, _nudged(area, hosts, CLUTTER_M, rng)])
    at[moved] = _nudged(area, moved, MOVE_M, rng)
    sites = np.concatenate([area.sites, area.sites[models]])
    placed = np.concatenate([moved, np.arange(count, len(at))])
    setting = area.bare_sites(at[placed], PLACE)
    for field in ("id", "size_m", "prominence", "fill", "stretch"):
        setting[field] = sites[field][placed]
    sites[placed] = setting
    sites["is_home"][:count] &= ~is_gone
    copy_of = np.full(count, -1, np.int32)
    copy_of[models] = np.arange(count, len(at))
    kinds = {
        kind: np.concatenate([rows[~is_gone[rows]], copy_of[rows][copy_of[rows] >= 0]])
        for kind, rows in area.kinds.items()
    }
    return replace(
        area,
        sites=sites,
        at=at,
        edge_at=area.edge_at + (at[:count] - area.at)[area.edges["site"]],
        names=[name for name in area.names if not (is_gone[name[0]] or is_renamed[name[0]])],
        label_starts=np.concatenate([area.label_starts, area.label_starts[hosts]]),
        kinds={kind: rows for kind, rows in kinds.items() if len(rows)},
        addresses=[address for address in area.addresses if not is_gone[address[0]]],
    )


def with_few_addresses(area: MapArea, rng: np.random.Generator) -> MapArea:
    """Most maps have only some of a town's house numbers, and none at all on many streets."""
    numbers = sorted({(address.street, address.number) for address in area.addresses})
    streets = sorted({street for street, _ in numbers})
    kept = set(compress(numbers, rng.random(len(numbers)) > rng.uniform(*NUMBERS_DROPPED)))
    bare = set(compress(streets, rng.random(len(streets)) < rng.uniform(*STREETS_UNNUMBERED)))
    addresses = [a for a in area.addresses if (a.street, a.number) in kept and a.street not in bare]
    return replace(area, addresses=addresses)


def _nudged(area: MapArea, rows: Array, scale_m: float, rng: np.random.Generator) -> Array:
    """The sites' positions, shifted mostly along their streets."""
    shift = rng.laplace(0, scale_m, len(rows)) + 1j * rng.laplace(0, scale_m / 4, len(rows))
    return np.asarray(area.at[rows] + shift * area.sites["street_direction"][rows], np.complex64)
