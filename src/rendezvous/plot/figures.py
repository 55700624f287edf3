"""Matplotlib figures measured in pixels, and their bytes."""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import matplotlib.style
from matplotlib.figure import Figure

from rendezvous.maps.mapfile import MapFile
from rendezvous.plot.canvas import Canvas, Viewport
from rendezvous.plot.marks import GAP_PX, draw_story
from rendezvous.plot.story import Story

_PX_PER_INCH = 72
_SETTINGS = {
    "text.parse_math": False,
    "text.hinting": "none",
    "svg.fonttype": "none",
    "svg.hashsalt": "rendezvous",
}


@contextmanager
def own_style() -> Iterator[None]:
    """Draw the same whatever the user's Matplotlib settings are, and never read text as a formula."""
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        # In a page, the browser finds a font for every script.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def new_figure(width_px: float, height_px: float) -> Figure:
    return Figure((width_px / _PX_PER_INCH, height_px / _PX_PER_INCH), dpi=_PX_PER_INCH)


def add_canvas(
    figure: Figure,
    view: Viewport,
    left_px: float = 0,
    top_px: float = 0,
    lettering: Callable[[str], str] | None = None,
) -> Canvas:
    width, height = figure.bbox.size
    bottom_px = height - top_px - view.height_px
    axes = figure.add_axes(
        (left_px / width, bottom_px / height, view.width_px / width, view.height_px / height)
    )
    return Canvas(axes, view, lettering)


def story_svgs(map_file: MapFile, story: Story, views: Sequence[Viewport]) -> str:
    """A story's views side by side, as markup for a page."""
    pictures = []
    for index, view in enumerate(views):
        figure = new_figure(view.width_px, view.height_px)
        draw_story(add_canvas(figure, view), map_file, story, views[index + 1 :])
        pictures.append(as_svg(figure, "A closer map of the answer" if index else "A map of the description"))
    return f'<div class="maps" style="gap:{GAP_PX}px">{"".join(pictures)}</div>'


def as_svg(figure: Figure, title: str) -> str:
    """The figure as an element that scales with the page."""
    buffer = io.StringIO()
    figure.savefig(buffer, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    drawing = buffer.getvalue().partition("<svg ")[2].partition(">")[2]
    drawing = re.sub(r"<defs>\s*<style.*?</style>\s*</defs>", "", drawing, count=1, flags=re.DOTALL)
    # A page has several figures, whose groups all have the same names.
    drawing = drawing.replace("<g id=", "<g class=")
    # Paths are most of a page, and a tenth of a pixel is fine enough.
    drawing = re.sub(r'(?<=<path d=")[^"]*', lambda path: re.sub(r"(\.\d)\d+|\n", r"\1", path[0]), drawing)
    width, height = map(round, figure.bbox.size)
    frame = f'viewBox="0 0 {width:g} {height:g}" style="flex:{width:g} 1 0"'
    return f'<svg {frame} role="img" aria-label="{title}">{drawing}'
