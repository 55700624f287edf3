"""Short descriptions of a point that need not be a mapped place."""

from __future__ import annotations

import math

import numpy as np

from rendezvous.describe.atlas import Site, toward
from rendezvous.describe.stage import Scene, Stage, need
from rendezvous.describe.templates import Text
from rendezvous.describe.wording import Length, round_length
from rendezvous.geo import bearing_deg, heading

CORNER_OFFSET_M = 18
LEAST_TOLERANCE_M = 20


def _bare(stage: Stage, text: Text, at: complex, tolerance_m: float) -> Scene:
    stage.on_map(at)
    if stage.start is None:
        stage.set_start(at)
    return Scene(text, at, max(LEAST_TOLERANCE_M, tolerance_m))


def _streets_of(stage: Stage, corner: Site) -> list[int]:
    return stage.random.sample([corner.street, corner.cross_street], 2)


def intersection(stage: Stage) -> Scene:
    site = stage.draw(stage.cast.corners).site
    slots = stage.words.streets(*_streets_of(stage, site))
    if site.has_grid and stage.chance(0.18):
        point = stage.random.choice([1, 3, 5, 7])
        at = site.at + CORNER_OFFSET_M * heading(45 * point) * toward(site.grid)
        return _bare(
            stage, stage.words.say("intersection.corner", dir=stage.words.direction(point), **slots), at, 0
        )
    stage.set_start(site.at)
    return Scene(stage.words.say("intersection.text", **slots), site, LEAST_TOLERANCE_M)


def coordinate(stage: Stage) -> Scene:
    at = _anywhere(stage)
    text = stage.words.say("coordinate.text", point=stage.words.coordinate(stage.atlas.area.plane.point(at)))
    return _bare(stage, text, at, 0)


def _anywhere(stage: Stage) -> complex:
    area, random = stage.atlas.area, stage.random
    row = area.standing[random.randrange(len(area.standing))]
    return complex(area.at[row]) + complex(random.gauss(0, 15), random.gauss(0, 15))


def _length(stage: Stage) -> Length:
    return round_length(
        math.exp(stage.random.triangular(math.log(40), math.log(1700), math.log(240))), stage.random
    )


def _compass_point(stage: Stage) -> int:
    return 2 * stage.random.randrange(4) + stage.chance(0.35)


def _offset(
    stage: Stage, origin: complex, slack_m: float, rule: str, *, blocks: bool, **slots: str | Text
) -> Scene:
    """One or two legs from `origin`: in blocks on the street grid, or else by true north."""
    legs = 2 if stage.chance(0.1) else 1
    point = 2 * stage.random.randrange(4) if blocks or legs == 2 else _compass_point(stage)
    at = origin
    for name in ("", "second_")[:legs]:
        if blocks:
            length = Length(
                stage.random.choice([0.5, 1, 1, 1, 1, 1.5, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 8]), "block"
            )
            site = stage.atlas.nearest_site(at)
            need(site.has_grid)
            way = heading(45 * point) * toward(site.grid)
            at += way * need(stage.atlas.blocks_to_m(at, way, length.amount))
        else:
            length = _length(stage)
            at += heading(45 * point) * length.metres
        slots |= {f"{name}distance": stage.words.length(length), f"{name}dir": stage.words.direction(point)}
        slots |= {f"{name}back": stage.words.direction(point + 4)}
        point += stage.random.choice([2, 6])
    need(slack_m < 0.5 * abs(at - origin) < 1000)
    text = stage.words.say(f"{rule}.{'two_legs' if legs == 2 else 'text'}", **slots)
    return _bare(stage, text, at, slack_m + 15 * blocks + 0.12 * abs(at - origin))


def _from_landmark(stage: Stage, *, blocks: bool) -> Scene:
    mark = stage.fixed_point(corner=0.25)
    return _offset(
        stage, mark.site.at, mark.site.size_m, "offset", blocks=blocks, mark=stage.words.thing(mark)
    )


def offset(stage: Stage) -> Scene:
    return _from_landmark(stage, blocks=False)


def blocks(stage: Stage) -> Scene:
    return _from_landmark(stage, blocks=True)


def offset_from_coordinate(stage: Stage) -> Scene:
    at = _anywhere(stage)
    mark = stage.words.coordinate(stage.atlas.area.plane.point(at))
    return _offset(stage, at, 0, "offset", blocks=stage.chance(0.06), mark=mark)


def offset_from_start(stage: Stage) -> Scene:
    stage.set_start(_anywhere(stage), 0, 300)
    here = stage.words.say("common.there" if stage.start_kind == "in_text" else "common.here")
    return _offset(stage, need(stage.start), 0, "offset_from_start", blocks=stage.chance(0.25), here=here)


def offset_from_street(stage: Stage) -> Scene:
    """Along one street from where another crosses it, or square off the middle of a short street."""
    corner = stage.draw(stage.cast.corners).site
    street, cross = _streets_of(stage, corner)
    words = stage.words
    if stage.chance(0.2):
        course = stage.atlas.course(street)
        need(len(course) > 0 and (half_m := float(np.abs(course - course.mean()).max()) + 12) < 130)
        middle, _ = stage.atlas.foot_on(street, complex(course.mean()))
        return _offset(stage, middle, half_m, "offset", blocks=False, mark=words.street(street))
    way = stage.atlas.foot_on(street, corner.at)[1] * stage.random.choice([1, -1])
    if stage.chance(0.35):
        length = Length(stage.random.choice([0.5, 0.5, 1, 1, 1.5, 2, 2, 3, 4]), "block")
        metres = need(stage.atlas.blocks_to_m(corner.at, way, length.amount))
    else:
        length = _length(stage)
        metres = length.metres
    at, _ = stage.atlas.foot_on(street, corner.at + way * metres)
    need(abs(at - corner.at - way * metres) < 0.15 * metres and metres < 700)
    eighths = bearing_deg((at - corner.at) / (corner.grid if corner.has_grid else 1)) / 45
    slots = {"street": words.street(street), "cross": words.street(cross), "distance": words.length(length)}
    text = words.say("offset_from_street.text", dir=words.direction(round(eighths)), **slots)
    return _bare(stage, text, at, 0.12 * metres)


def midpoint(stage: Stage) -> Scene:
    first = stage.fixed_point(corner=0.04)
    near = stage.landmarks(first, first.site.at, stage.random.choice([150, 300, 600]), named=True)
    second = need(next((mark for mark in near if mark.site.row in stage.directory.unique), None))
    span_m = abs(second.site.at - first.site.at)
    need(span_m > 40 + 2 * max(stage.atlas.extent_m[[first.site.row, second.site.row]].tolist()))
    marks = [stage.words.thing(mark) for mark in stage.random.sample([first, second], 2)]
    text = stage.words.say("midpoint.text", mark=marks[0], other=marks[1])
    return _bare(stage, text, (first.site.at + second.site.at) / 2, 0.2 * span_m)


def between_streets(stage: Stage) -> Scene:
    corner = stage.draw(stage.cast.corners).site
    street, first = _streets_of(stage, corner)
    others = [
        stage.atlas.site(row) for row in stage.atlas.corners_on[street] if row in stage.cast.sayable_corners
    ]
    others = sorted(
        (site for site in others if abs(site.at - corner.at) > 40), key=lambda s: abs(s.at - corner.at)
    )
    need(bool(others))
    other = stage.random.choice(others[:2] * 4 + others[:4])
    span_m, middle = abs(other.at - corner.at), (other.at + corner.at) / 2
    at, _ = stage.atlas.foot_on(street, middle)
    need(span_m < 400 and abs(at - middle) < 0.2 * span_m)
    slots = stage.words.streets(first, other.street + other.cross_street - street)
    return _bare(
        stage,
        stage.words.say("between_streets.text", street=stage.words.street(street), **slots),
        at,
        span_m / 2,
    )


def by_landmark(stage: Stage) -> Scene:
    """ "Outside X" and the like, with no goal named. A small place stands for the pavement in front of it."""
    mark = stage.draw(stage.cast.unique)
    site, where = (
        mark.site,
        stage.pick({"outside": 5, "beside": 3, "inside": 1.5, "opposite": 4, "behind": 2}),
    )
    text = stage.words.say(f"by_landmark.{where}", mark=stage.words.thing(mark))
    if where in ("beside", "inside") or (where == "outside" and abs(site.to_street) < 25):
        need(where == "inside" or site.size_m < 40)
        stage.set_start(site.at)
        return Scene(text, site)
    need(site.street >= 0 and 4 < abs(site.to_street) < 35 + site.size_m and site.size_m < 70)
    outward = toward(site.to_street)
    at = {
        "outside": site.at + site.to_street - 7 * outward,
        "opposite": site.at + site.to_street + 14 * outward,
        "behind": site.at - (site.size_m + 22) * outward,
    }[where]
    return _bare(stage, text, at, 25 + site.size_m / 2)
