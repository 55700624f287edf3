"""The goal and its block."""

from __future__ import annotations

from rendezvous.geo import heading
from rendezvous.relations.geometry import toward
from rendezvous.relations.view import (
    MOST_COUNTED,
    Detail,
    Details,
    View,
    relation,
)


@relation()
def rank_on_block(view: View) -> Details:
    here, sites = view.here, view.geometry.area.sites
    if here.block:
        axes = [toward(here.grid), 1j * toward(here.grid)]
        yield from view.ranks(lambda rows: sites["block"][rows] == here.block, axes)


@relation()
def block_part(view: View) -> Details:
    """A diagonal is a corner of the block, and any other direction a side or an end."""
    here = view.here
    if here.block and (view.loose or (here.block_fill > 0.75 and here.size_m < 40)):
        offset = -here.to_block_centre / toward(here.grid)
        east, north = 2 * offset.real / here.block_size.real, 2 * offset.imag / here.block_size.imag
        least = 0.15 if view.loose else 0.45
        for point in range(8):
            way = heading(45 * point)
            reaches = [
                part * round(sign) for part, sign in ((east, way.real), (north, way.imag)) if round(sign)
            ]
            is_cornered = view.loose or point % 2 == 0 or abs(here.to_corner) < 45
            if min(reaches) > least and is_cornered:
                yield Detail(point)


@relation()
def block_shape(view: View) -> Details:
    here, slack = view.here, view.slack
    if here.block:
        short, long = sorted((here.block_size.real, here.block_size.imag))
        is_boxy = here.block_fill > 0.85 / slack**0.5
        shapes = {
            "triangular": abs(here.block_fill - 0.53) < 0.08 * slack**1.5 and long < 300,
            "narrow": is_boxy and long > 3 * short / slack,
            "square": is_boxy and long < 1.2 * short * slack**0.5,
            "small": long < 70 * slack,
            "large": short > 170 / slack,
        }
        yield from (Detail(word=word) for word, is_so in shapes.items() if is_so)


@relation()
def block_count(view: View) -> Details:
    if view.here.block:
        for category, count in view.naming.on_block[view.here.block].items():
            if 2 <= count <= MOST_COUNTED and category not in view.naming.categories_of[view.here.row]:
                yield Detail(number=count, category=category)
