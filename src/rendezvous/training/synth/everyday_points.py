"""Short descriptions of a point that need not be a mapped place."""

from __future__ import annotations

import math

import numpy as np

from rendezvous.describe.wording import Length, round_length
from rendezvous.geo import bearing_deg, heading
from rendezvous.relations.geometry import Site, toward
from rendezvous.text.templates import Text
from rendezvous.training.synth.sampler import Sample, Sampler, need

CORNER_OFFSET_M = 18
LEAST_TOLERANCE_M = 20


def bare_point(sampler: Sampler, text: Text, at: complex, tolerance_m: float) -> Sample:
    sampler.on_map(at)
    if sampler.start is None:
        sampler.set_start(at)
    return Sample(text, at, max(LEAST_TOLERANCE_M, tolerance_m))


def streets_of(sampler: Sampler, corner: Site) -> list[int]:
    return sampler.random.sample([corner.street, corner.cross_street], 2)


def intersection(sampler: Sampler) -> Sample:
    site = sampler.draw(sampler.pools.corners).site
    slots = sampler.words.streets(*streets_of(sampler, site))
    if site.has_grid and sampler.chance(0.18):
        point = sampler.random.choice([1, 3, 5, 7])
        at = site.at + CORNER_OFFSET_M * heading(45 * point) * toward(site.grid)
        return bare_point(
            sampler,
            sampler.words.say("intersection.corner", dir=sampler.words.direction(point), **slots),
            at,
            0,
        )
    sampler.set_start(site.at)
    return Sample(sampler.words.say("intersection.text", **slots), site, LEAST_TOLERANCE_M)


def coordinate(sampler: Sampler) -> Sample:
    at = _anywhere(sampler)
    text = sampler.words.say(
        "coordinate.text", point=sampler.words.coordinate(sampler.geometry.area.plane.point(at))
    )
    return bare_point(sampler, text, at, 0)


def _anywhere(sampler: Sampler) -> complex:
    area, random = sampler.geometry.area, sampler.random
    row = area.standing[random.randrange(len(area.standing))]
    return complex(area.at[row]) + complex(random.gauss(0, 15), random.gauss(0, 15))


def _length(sampler: Sampler) -> Length:
    metres = math.exp(sampler.random.triangular(math.log(40), math.log(1700), math.log(240)))
    return round_length(metres, sampler.words.book, sampler.words.random)


def _compass_point(sampler: Sampler) -> int:
    return 2 * sampler.random.randrange(4) + sampler.chance(0.35)


def _offset(
    sampler: Sampler, origin: complex, slack_m: float, rule: str, *, blocks: bool, **slots: str | Text
) -> Sample:
    """One or two legs from `origin`: in blocks on the street grid, or else by true north."""
    legs = 2 if sampler.chance(0.1) else 1
    point = 2 * sampler.random.randrange(4) if blocks or legs == 2 else _compass_point(sampler)
    at = origin
    for name in ("", "second_")[:legs]:
        if blocks:
            length = Length(
                sampler.random.choice([0.5, 1, 1, 1, 1, 1.5, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 8]), "block"
            )
            site = sampler.geometry.nearest_site(at)
            need(site.has_grid)
            way = heading(45 * point) * toward(site.grid)
            at += way * need(sampler.geometry.blocks_to_m(at, way, length.amount))
        else:
            length = _length(sampler)
            at += heading(45 * point) * length.metres
        slots |= {
            f"{name}distance": sampler.words.length(length),
            f"{name}dir": sampler.words.direction(point),
        }
        slots |= {f"{name}back": sampler.words.direction(point + 4)}
        point += sampler.random.choice([2, 6])
    need(slack_m < 0.5 * abs(at - origin) < 1000)
    text = sampler.words.say(f"{rule}.{'two_legs' if legs == 2 else 'text'}", **slots)
    return bare_point(sampler, text, at, slack_m + 15 * blocks + 0.12 * abs(at - origin))


def _from_landmark(sampler: Sampler, *, blocks: bool) -> Sample:
    mark = sampler.fixed_point(corner=0.25)
    return _offset(
        sampler, mark.site.at, mark.site.size_m, "offset", blocks=blocks, mark=sampler.words.thing(mark)
    )


def offset(sampler: Sampler) -> Sample:
    return _from_landmark(sampler, blocks=False)


def blocks(sampler: Sampler) -> Sample:
    return _from_landmark(sampler, blocks=True)


def offset_from_coordinate(sampler: Sampler) -> Sample:
    at = _anywhere(sampler)
    mark = sampler.words.coordinate(sampler.geometry.area.plane.point(at))
    return _offset(sampler, at, 0, "offset", blocks=sampler.chance(0.06), mark=mark)


def offset_from_start(sampler: Sampler) -> Sample:
    sampler.set_start(_anywhere(sampler), 0, 300)
    here = sampler.words.say("common.there" if sampler.start_kind == "in_text" else "common.here")
    return _offset(
        sampler, need(sampler.start), 0, "offset_from_start", blocks=sampler.chance(0.25), here=here
    )


def offset_from_street(sampler: Sampler) -> Sample:
    """Along one street from where another crosses it, or square off the middle of a short street."""
    corner = sampler.draw(sampler.pools.corners).site
    street, cross = streets_of(sampler, corner)
    words = sampler.words
    if sampler.chance(0.2):
        course = sampler.geometry.course(street)
        need(len(course) > 0 and (half_m := float(np.abs(course - course.mean()).max()) + 12) < 130)
        middle, _ = sampler.geometry.foot_on(street, complex(course.mean()))
        return _offset(sampler, middle, half_m, "offset", blocks=False, mark=words.street(street))
    way = sampler.geometry.foot_on(street, corner.at)[1] * sampler.random.choice([1, -1])
    if sampler.chance(0.35):
        length = Length(sampler.random.choice([0.5, 0.5, 1, 1, 1.5, 2, 2, 3, 4]), "block")
        metres = need(sampler.geometry.blocks_to_m(corner.at, way, length.amount))
    else:
        length = _length(sampler)
        metres = length.metres
    at, _ = sampler.geometry.foot_on(street, corner.at + way * metres)
    need(abs(at - corner.at - way * metres) < 0.15 * metres and metres < 700)
    eighths = bearing_deg((at - corner.at) / (corner.grid if corner.has_grid else 1)) / 45
    slots = {"street": words.street(street), "cross": words.street(cross), "distance": words.length(length)}
    text = words.say("offset_from_street.text", dir=words.direction(round(eighths)), **slots)
    return bare_point(sampler, text, at, 0.12 * metres)


def midpoint(sampler: Sampler) -> Sample:
    first = sampler.fixed_point(corner=0.04)
    near = sampler.landmarks(first, first.site.at, sampler.random.choice([150, 300, 600]), named=True)
    second = need(next((mark for mark in near if mark.site.row in sampler.naming.unique), None))
    span_m = abs(second.site.at - first.site.at)
    need(span_m > 40 + 2 * max(sampler.geometry.extent_m[[first.site.row, second.site.row]].tolist()))
    marks = [sampler.words.thing(mark) for mark in sampler.random.sample([first, second], 2)]
    text = sampler.words.say("midpoint.text", mark=marks[0], other=marks[1])
    return bare_point(sampler, text, (first.site.at + second.site.at) / 2, 0.2 * span_m)


def stretch_of_street(sampler: Sampler) -> tuple[int, tuple[int, int], complex, float]:
    """A street, the streets at the ends of a block or two of it, and its middle and length there."""
    corner = sampler.draw(sampler.pools.corners).site
    street, first = streets_of(sampler, corner)
    others = [
        sampler.geometry.site(row)
        for row in sampler.geometry.corners_on[street]
        if row in sampler.pools.sayable_corners
    ]
    others = sorted(
        (site for site in others if abs(site.at - corner.at) > 40), key=lambda s: abs(s.at - corner.at)
    )
    need(bool(others))
    other = sampler.random.choice(others[:2] * 4 + others[:4])
    span_m, middle = abs(other.at - corner.at), (other.at + corner.at) / 2
    at, _ = sampler.geometry.foot_on(street, middle)
    need(span_m < 400 and abs(at - middle) < 0.2 * span_m)
    return street, (first, other.street + other.cross_street - street), at, span_m


def between_streets(sampler: Sampler) -> Sample:
    street, ends, at, span_m = stretch_of_street(sampler)
    slots = sampler.words.streets(*ends)
    return bare_point(
        sampler,
        sampler.words.say("between_streets.text", street=sampler.words.street(street), **slots),
        at,
        span_m / 2,
    )


def by_landmark(sampler: Sampler) -> Sample:
    """ "Outside X" and the like, with no goal named. A small place stands for the pavement in front of it."""
    mark = sampler.draw(sampler.pools.unique)
    site, where = (
        mark.site,
        sampler.pick({"outside": 5, "beside": 3, "inside": 1.5, "opposite": 4, "behind": 2}),
    )
    text = sampler.words.say(f"by_landmark.{where}", mark=sampler.words.thing(mark))
    if where in ("beside", "inside") or (where == "outside" and abs(site.to_street) < 25):
        need(where == "inside" or site.size_m < 40)
        sampler.set_start(site.at)
        return Sample(text, site)
    need(site.street >= 0 and 4 < abs(site.to_street) < 35 + site.size_m and site.size_m < 70)
    outward = toward(site.to_street)
    at = {
        "outside": site.at + site.to_street - 7 * outward,
        "opposite": site.at + site.to_street + 14 * outward,
        "behind": site.at - (site.size_m + 22) * outward,
    }[where]
    return bare_point(sampler, text, at, 25 + site.size_m / 2)
