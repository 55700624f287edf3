"""Corners, stretches of street and offsets, as agencies and operators write them in tables."""

from __future__ import annotations

import math

import numpy as np

from rendezvous.geo import COMPASS, bearing_deg, heading
from rendezvous.relations.geometry import Site, along, toward
from rendezvous.text.templates import BARE, Piece, Text
from rendezvous.training.synth.agency_wording import AGENCY, core_of, say
from rendezvous.training.synth.everyday_points import (
    CORNER_OFFSET_M,
    LEAST_TOLERANCE_M,
    bare_point,
    streets_of,
    stretch_of_street,
)
from rendezvous.training.synth.sampler import Sample, Sampler, need

KERB_M = 9
# "Just west of" a street is no farther from it than this.
JUST_M = 40
# A street runs in a compass direction if the cosine between the two is more than this.
ALIGNED = 0.85
# Streets that come no nearer than this could not be taken for a corner.
APART_M = 150
UNIT_M = {"foot": 0.3048, "meter": 1, "kilometer": 1000, "mile": 1609.344}
POINTS = "N NNE NE ENE E ESE SE SSE S SSW SW WSW W WNW NW NNW".split()  # noqa: SIM905


def corner(sampler: Sampler) -> Sample:
    site = sampler.draw(sampler.pools.corners).site
    sampler.set_start(site.at)
    slots = sampler.words.streets(*streets_of(sampler, site))
    return Sample(say(sampler, "corner.text", site.at, **slots), site, LEAST_TOLERANCE_M)


def named_corner(sampler: Sampler) -> Sample:
    site, point = sampler.draw(sampler.pools.corners).site, sampler.random.choice([1, 3, 5, 7])
    need(site.has_grid)
    at = site.at + CORNER_OFFSET_M * heading(45 * point) * toward(site.grid)
    slots = sampler.words.streets(*streets_of(sampler, site))
    return bare_point(sampler, say(sampler, "corner.named", at, corner=POINTS[2 * point], **slots), at, 0)


def segment(sampler: Sampler) -> Sample:
    street, ends, at, span_m = stretch_of_street(sampler)
    slots = sampler.words.streets(*ends)
    text = say(sampler, "segment.text", at, street=sampler.words.street(street), **slots)
    return bare_point(sampler, text, at, span_m / 2)


def side_offset(sampler: Sampler) -> Sample:
    """On one side of a street, some way from where another crosses it."""
    geometry, random, site = sampler.geometry, sampler.random, sampler.draw(sampler.pools.corners).site
    street, cross = streets_of(sampler, site)
    way = geometry.foot_on(street, site.at)[1] * random.choice([1, -1])
    distance, metres = _distance(sampler, random.uniform(12, 170), sampler.pick({"foot": 3, "meter": 1}))
    middle = site.at + way * metres
    need(abs(geometry.foot_on(street, middle)[0] - middle) < KERB_M)
    outward = way * random.choice([1j, -1j])
    slots = {
        "street": sampler.words.street(street),
        "cross": sampler.words.street(cross),
        "distance": distance,
    }
    for name, direction in (("way", way), ("side", outward)):
        word = _cardinal(site, direction)
        slots |= {name: [Piece(word)], f"{name}_letter": [Piece(word[0].upper())]}
    if metres < JUST_M:
        slots["just"] = []
    at = middle + KERB_M * outward
    return bare_point(sampler, say(sampler, "side_offset.text", at, **slots), at, 0.12 * metres)


def _cardinal(site: Site, direction: complex) -> str:
    in_grid = direction / (toward(site.grid) if site.has_grid else 1)
    quarter = round(bearing_deg(in_grid) / 90) % 4
    need(along(in_grid, heading(90 * quarter)) > ALIGNED)
    return COMPASS[2 * quarter]


def _distance(sampler: Sampler, about_m: float, unit: str) -> tuple[Text, float]:
    """A distance of two significant figures, in words and in metres."""
    amount = float(f"{about_m / UNIT_M[unit]:.2g}")
    words = [Piece(f"{amount:g}", "number"), Piece(AGENCY.say(f"units.{unit}", sampler.random))]
    return words, amount * UNIT_M[unit]


def plain_offset(sampler: Sampler) -> Sample:
    """A measured distance, and one of sixteen points of the compass or a bearing."""
    random, mark = sampler.random, sampler.fixed_point(corner=0.35)
    about_m = math.exp(random.uniform(math.log(40), math.log(3000)))
    distance, metres = _distance(sampler, about_m, random.choice(list(UNIT_M)[: 4 if about_m > 400 else 2]))
    need(mark.site.size_m < metres / 2)
    if sampler.chance(0.12):
        degrees: float = random.randrange(0, 360, 5)
        rule, slots = "offset.by_bearing", {"degrees": str(degrees)}
    else:
        point = random.randrange(0, 16, random.choice([1, 2, 2, 4]))
        is_spelt = point % 2 == 0 and sampler.chance(0.5)
        rule, degrees = "offset.text", 22.5 * point
        slots = {"direction": COMPASS[point // 2] if is_spelt else POINTS[point]}
    at = mark.site.at + heading(degrees) * metres
    text = say(sampler, rule, at, distance=distance, mark=sampler.words.thing(mark, BARE), **slots)
    return bare_point(sampler, text, at, mark.site.size_m + 0.05 * metres)


def false_corner(sampler: Sampler) -> Sample:
    """Two streets that never meet. Nor do any that have their names but for a side or a type."""
    geometry, names = sampler.geometry, sampler.geometry.area.street_labels
    sites = [sampler.draw(sampler.pools.corners).site for _ in range(2)]
    streets = [streets_of(sampler, site)[0] for site in sites]
    cores = [core_of(names[street]) for street in streets]
    first, second = (
        geometry.area.edge_at[
            geometry.area.edges_of(np.array([r for r in names if core_of(names[r]) == core]))
        ]
        for core in cores
    )
    need(bool(len(first) and len(second) and np.abs(first[::3, None] - second[::3]).min() > APART_M))
    sampler.set_start(sites[0].at)
    return Sample(say(sampler, "common.pair", sites[0].at, **sampler.words.streets(*streets)), None)
