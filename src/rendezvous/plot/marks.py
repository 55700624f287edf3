"""An answer on the map: its pin and radius, the start, the goal, the landmarks and the alternatives."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely
from matplotlib.patches import Circle
from matplotlib.path import Path

from rendezvous.geo import Bounds, Point, as_xy, distance_m
from rendezvous.maps.mapfile import MapFile
from rendezvous.plot.basemap import Basemap
from rendezvous.plot.canvas import Canvas, Viewport
from rendezvous.plot.story import GREY, INK, RED, ROUTE, Story

# The close view takes in the landmarks and alternatives within this distance of the answer.
CLOSE_M = 350
GAP_PX = 12
CLOSE_SHARE = 0.6
_PIN_HEAD = np.exp(1j * np.radians(np.linspace(-35, 215, 24))) + 1.75j
PIN = Path(as_xy([0, *_PIN_HEAD, 0]), closed=True)
PIN_PX = 56


def views_of(story: Story, map_file: MapFile, width_px: float, height_px: float) -> list[Viewport]:
    """One view of everything or, if that is too wide to read, that and a close view of the answer."""
    rivals = [point for _, point in story.alternatives]
    clues = [clue.point for clue in story.clues]
    everything = [point for point in (story.point, story.start, story.goal, *rivals, *clues) if point]
    everything += story.route
    if not everything:
        return [Viewport.of(_corners(Bounds.around(map_file.info.bounds.centre, 1000)), width_px, height_px)]
    if story.point is None:
        return [Viewport.of(everything, width_px, height_px)]
    close = [point for point in everything if distance_m(point, story.point) <= CLOSE_M]
    if (radius_m := story.answer.radius_m or 0) <= CLOSE_M:
        close += _corners(Bounds.around(story.point, radius_m))
    whole = Viewport.of(everything + close, width_px, height_px)
    near = Viewport.of(close, round(width_px * CLOSE_SHARE), height_px)
    if whole.metres_per_px <= 1.6 * near.metres_per_px:
        return [whole]
    return [
        Viewport.of(everything + _corners(near.bounds), width_px - near.width_px - GAP_PX, height_px),
        near,
    ]


def _corners(bounds: Bounds) -> list[Point]:
    return [Point(bounds.south, bounds.west), Point(bounds.north, bounds.east)]


def draw_story(canvas: Canvas, map_file: MapFile, story: Story, closer: Sequence[Viewport] = ()) -> None:
    """Draw one view. Landmarks that a view in `closer` shows are left to it."""
    view, basemap = canvas.view, Basemap(canvas, map_file)
    basemap.paint()
    for inner in closer:
        low, high = map(view.position, _corners(inner.bounds))
        frame = shapely.box(low.real, low.imag, high.real, high.imag).exterior
        canvas.stroke(np.array([frame]), GREY, 1.2, zorder=5)
    if len(story.route) > 1:
        line = shapely.LineString(as_xy([view.position(point) for point in story.route]))
        canvas.stroke(np.array([line]), ROUTE, 4, alpha=0.8, zorder=6)
    labels, badges = _draw_ends(canvas, story), {}

    clues = [clue for clue in story.clues if not any(inner.shows(clue.point) for inner in closer)]
    streets = {clue.evidence.matched: clue for clue in reversed(clues) if clue.evidence.kind == "street"}
    for name, clue in streets.items():
        canvas.stroke(
            basemap.street(name), clue.colour, max(basemap.road_width_px(0.3), 3), alpha=0.4, zorder=4
        )
    for clue in clues:
        shapes = basemap.outline(clue.evidence.osm_id if clue.evidence.kind != "street" else None)
        canvas.fill(shapes, clue.colour, alpha=0.2, zorder=4)
        canvas.stroke(shapes[shapely.get_dimensions(shapes) == 1], clue.colour, 3, alpha=0.5, zorder=4)
        if view.shows(clue.point):
            at = badges[clue.mark] = canvas.badge(view.position(clue.point), clue.mark, clue.colour)
            if clue.evidence.matched and clue.evidence.kind != "street":
                labels.setdefault(clue.evidence.matched, (at, clue.colour))
    for mark, point in story.alternatives:
        if view.shows(point):
            canvas.badge(view.position(point), mark, GREY)

    for text, (at, colour) in labels.items():
        canvas.label(at, text, colour)
    for name, clue in streets.items():
        is_named = basemap.name_line(basemap.street(name), name or "", clue.colour, weight="bold")
        if not is_named and clue.mark in badges:
            canvas.label(badges[clue.mark], name or "", clue.colour)
    basemap.name_streets(skip=list(streets))


def _draw_ends(canvas: Canvas, story: Story) -> dict[str, tuple[complex, str]]:
    """Draw the answer, start and goal, and return the position and colour of each one's label."""
    view, labels = canvas.view, {}
    if story.point:
        at = view.position(story.point)
        radius_px = (story.answer.radius_m or 0) / view.metres_per_px
        # A tint over most of the view would only dull it.
        tint = story.colour, 0.1 if radius_px < min(view.width_px, view.height_px) / 2 else 0
        circle = Circle((at.real, at.imag), radius_px, fc=tint, ec=story.colour, zorder=5)
        canvas.axes.add_artist(circle).set_gid("radius")
        canvas.marker(at, PIN, PIN_PX, story.colour, zorder=13)
        canvas.marker(at + 18j, "o", 5, "white", zorder=13)
        canvas.reserve(at + 17j, 11)
        canvas.reserve(at + 3j, 4)
        labels["Answer" if story.answer.status == "located" else "Best guess"] = at + 18j, story.colour
        if story.goal:
            canvas.tie([(at, view.position(story.goal))], RED, linewidths=1.2, linestyles="dashed")
    for text, point, shape, size_px, colour in (
        ("Goal", story.goal, "*", 25, RED),
        ("Start", story.start, "s", 15, INK),
    ):
        if point and view.shows(point, 0):
            canvas.marker(view.position(point), shape, size_px, colour)
            canvas.reserve(view.position(point), 10)
            labels[text] = view.position(point), colour
    return labels
