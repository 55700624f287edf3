"""A map's frame in a figure: its scale, and marks and labels that keep out of each other's way."""

from __future__ import annotations

import cmath
import math
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke

from rendezvous.geo import Array, Bounds, Plane, Point, as_xy
from rendezvous.maps.segments import to_plane
from rendezvous.plot.story import GREY, INK, metres

MARGIN_PX = 56
LEAST_REACH_M = 170
LONGEST_LABEL = 30


@dataclass(frozen=True)
class Viewport:
    """A rectangle of ground centred on `plane.origin`, north up. A pixel is a point of the figure."""

    plane: Plane
    width_px: float
    height_px: float
    metres_per_px: float

    @classmethod
    def of(cls, points: Sequence[Point], width_px: float, height_px: float) -> Viewport:
        """The closest view that shows every point."""
        plane = Plane(points[0])
        xy = as_xy(plane.project(*np.array(points).T))
        low, high = xy.min(axis=0), xy.max(axis=0)
        plane = Plane(plane.point(complex(*(low + high) / 2)))
        size = np.ptp(as_xy(plane.project(*np.array(points).T)), axis=0)
        room = np.array([width_px, height_px]) - 2 * MARGIN_PX
        return cls(plane, width_px, height_px, float(np.max(np.maximum(size, 2 * LEAST_REACH_M) / room)))

    @property
    def box(self) -> shapely.Polygon:
        """The view in pixels from its centre."""
        return shapely.box(-self.width_px / 2, -self.height_px / 2, self.width_px / 2, self.height_px / 2)

    @property
    def bounds(self) -> Bounds:
        corner = complex(self.width_px, self.height_px) / 2 * self.metres_per_px
        low, high = self.plane.point(-corner), self.plane.point(corner)
        return Bounds(low.lon, low.lat, high.lon, high.lat)

    def position(self, point: Point) -> complex:
        return self.plane.position(point) / self.metres_per_px

    def shows(self, point: Point, margin_px: float = 12) -> bool:
        at = self.position(point)
        return abs(at.real) < self.width_px / 2 - margin_px and abs(at.imag) < self.height_px / 2 - margin_px

    def project(self, geometries: Iterable[shapely.Geometry]) -> Array:
        """Geometries in (lon, lat) as geometries in pixels."""
        in_metres = to_plane(np.array(list(geometries), dtype=object), self.plane)
        return np.asarray(shapely.transform(in_metres, lambda xy: xy / self.metres_per_px))


class Canvas:
    """Draws in a view's pixels. `lettering` fits text to an image's font; a page needs none."""

    def __init__(self, axes: Axes, view: Viewport, lettering: Callable[[str], str] | None = None) -> None:
        self.axes, self.view, self._lettering = axes, view, lettering
        self._taken: list[shapely.Geometry] = []
        west, south, east, north = view.box.bounds
        axes.set(xlim=(west, east), ylim=(south, north), xticks=[], yticks=[], facecolor="#f1efe9")
        axes.spines[:].set(color="#d0d5dd", zorder=20)
        self._scale_bar(complex(west + 14, south + 14))
        self.label(complex(west + 14, north - 16), "↑ N", offsets=[(0j, "left")])

    def clipped(self, shapes: Array) -> Array:
        """The parts of shapes that can be seen, without detail below a pixel."""
        inside = shapely.clip_by_rect(shapes, *self.view.box.buffer(12).bounds)
        parts = shapely.get_parts(shapely.simplify(inside, 0.4))
        return np.asarray(parts[~shapely.is_empty(parts)])

    def fill(self, shapes: Array, colour: str, **style: Any) -> None:
        polygons = shapely.orient_polygons(self.clipped(shapes))
        rings = shapely.get_rings(polygons[shapely.area(polygons) > 2])
        self._patch(rings, facecolor=colour, linewidth=0, **style)

    def stroke(self, shapes: Array, colour: str, width_px: float, **style: Any) -> None:
        rounded = {"capstyle": "round", "joinstyle": "round"}
        self._patch(
            self.clipped(shapes), fill=False, edgecolor=colour, linewidth=width_px, **rounded, **style
        )

    def _patch(self, lines: Array, **style: Any) -> None:
        xy, line = shapely.get_coordinates(lines, return_index=True)
        if len(xy):
            codes = np.where(np.diff(line, prepend=-1), Path.MOVETO, Path.LINETO)
            self.axes.add_artist(PathPatch(Path(xy, codes), **style))

    def tie(self, pairs: Iterable[tuple[complex, complex]], colour: str, **style: Any) -> None:
        lines = [as_xy(pair) for pair in pairs]
        self.axes.add_collection(LineCollection(lines, colors=colour, zorder=6, **style), autolim=False)

    def marker(self, at: complex, shape: Any, size_px: float, colour: str, zorder: int = 12) -> None:
        self.axes.plot(
            at.real, at.imag, marker=shape, ms=size_px, mfc=colour, mec="white", mew=1.5, zorder=zorder
        )

    def reserve(self, at: complex, radius_px: float) -> None:
        self._taken.append(shapely.Point(at.real, at.imag).buffer(radius_px, 2))

    def badge(self, at: complex, mark: str, colour: str) -> complex:
        """A lettered disc at a position or, if that is taken, on a tether near it. Returns where it went."""
        turns = [cmath.rect(1, math.radians(angle)) for angle in (-30, 210, -90, 30, 150, 90)]
        choices = [at, *(at + reach * turn for reach in (24, 44) for turn in turns)]
        spot = next((c for c in choices if self._is_free(shapely.Point(c.real, c.imag).buffer(9, 2))), at)
        if spot != at:
            self.tie([(at, spot)], colour, linewidths=1.2)
            self.marker(at, "o", 7, colour, zorder=9)
        self.marker(spot, "o", 20, colour, zorder=10)
        self._text(
            spot - 0.5j, mark, color="white", size=11, weight="bold", ha="center", zorder=11, gid="mark"
        )
        self.reserve(spot, 10)
        return spot

    def label(
        self,
        at: complex,
        text: str,
        colour: str = INK,
        *,
        size_px: float = 12,
        weight: str = "bold",
        offsets: Sequence[tuple[complex, str]] = (
            (14, "left"),
            (-14, "right"),
            (-21j, "center"),
            (21j, "center"),
            (12 - 16j, "left"),
            (-12 - 16j, "right"),
            (12 + 16j, "left"),
            (-12 + 16j, "right"),
        ),
        angle_deg: float = 0,
    ) -> bool:
        """Write text at the first of the offsets where there is room, and say whether there was any."""
        text = self.shortened(text)
        width = text_width(text, size_px) * (1.13 if weight == "bold" else 1)
        for offset, align in offsets:
            left = -width * {"left": 0, "center": 0.5, "right": 1}[align]
            spine = at + offset + np.array([left, left + width]) * cmath.rect(1, math.radians(angle_deg))
            box = shapely.LineString(as_xy(spine)).buffer(size_px * 0.62, cap_style="flat")
            if self._is_free(box):
                self._taken.append(box)
                halo = [withStroke(linewidth=3, foreground="white")] if self._lettering else []
                style = {
                    "color": colour,
                    "size": size_px,
                    "weight": weight,
                    "ha": align,
                    "rotation": angle_deg,
                }
                self._text(at + offset, text, path_effects=halo, zorder=14, **style)
                return True
        return False

    def shortened(self, text: str) -> str:
        text = " ".join("".join(char if char.isprintable() else " " for char in text).split())
        text = self._lettering(text) if self._lettering else text
        return text if len(text) <= LONGEST_LABEL else f"{text[: LONGEST_LABEL - 1]}…"

    def _text(self, at: complex, text: str, **style: Any) -> None:
        self.axes.text(at.real, at.imag, text, va="center_baseline", rotation_mode="anchor", **style)

    def _is_free(self, box: shapely.Geometry) -> bool:
        return bool(self.view.box.contains(box) and not shapely.intersects(box, self._taken).any())

    def _scale_bar(self, at: complex) -> None:
        most_m = 110 * self.view.metres_per_px
        power = 10 ** math.floor(math.log10(most_m))
        bar_m = max(step * power for step in (1, 2, 5) if step * power <= most_m)
        end = at + bar_m / self.view.metres_per_px
        self.tie([(at, end), (at, at + 5j), (end, end + 5j)], GREY, linewidths=1.5, capstyle="projecting")
        self._taken.append(shapely.box(at.real, at.imag, end.real, at.imag + 5))
        self.label(end + 2j, metres(bar_m), GREY, size_px=11, weight="normal", offsets=[(6, "left")])


def text_width(text: str, size_px: float) -> float:
    """About how wide text is in any common sans-serif face."""
    return size_px * sum(1 if unicodedata.east_asian_width(char) in "WF" else 0.56 for char in text)
