"""An answer as one image: the description and verdict, the map, and its key."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from anyascii import anyascii
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.textpath import text_to_path

from rendezvous.maps.mapfile import MapFile
from rendezvous.plot.canvas import Viewport
from rendezvous.plot.figures import add_canvas, new_figure
from rendezvous.plot.marks import GAP_PX, draw_story
from rendezvous.plot.page import credit
from rendezvous.plot.story import GREY, INK, Story, Stretch

MARGIN_PX = 24
SHARPNESS = 1.6
MOST_DESCRIPTION_LINES, MOST_LINES = 10, 3


@cache
def _glyphs() -> frozenset[int]:
    return frozenset(get_font(findfont(FontProperties())).get_charmap())


def _lettering(text: str) -> str:
    """The text with Latin letters for those that the image's font lacks."""
    return "".join(
        " " if not char.isprintable() else char if ord(char) in _glyphs() else anyascii(char) for char in text
    )


@dataclass
class _Column:
    """Text laid out downwards, before the size of the figure is known."""

    right_px: float
    top_px: float = MARGIN_PX
    texts: list[tuple[float, float, str, dict[str, Any]]] = field(default_factory=list)

    def write(
        self,
        runs: Iterable[Stretch],
        size_px: float,
        left_px: float = MARGIN_PX,
        most_lines: int = MOST_LINES,
    ) -> None:
        x, lines = left_px, 1
        for run in runs:
            font = FontProperties(
                size=size_px,
                weight="normal" if run.colour in (INK, GREY) else "bold",
                style="italic" if run.is_unmatched else "normal",
            )
            style = {"font": font, "color": run.colour}
            for word in re.findall(r"\S{1,40}|\s+", _lettering(run.text)):
                if word.isspace():
                    x += 0.32 * size_px * (x > left_px)
                    continue
                width = text_to_path.get_text_width_height_descent(word, font, ismath=False)[0]
                if x + width > self.right_px and x > left_px:
                    if lines == most_lines:
                        self.texts.append((x, self.top_px + size_px, "…", style))
                        self.top_px += 1.45 * size_px
                        return
                    x, lines, self.top_px = left_px, lines + 1, self.top_px + 1.45 * size_px
                self.texts.append((x, self.top_px + size_px, word, style))
                x += width
        self.top_px += 1.45 * size_px


def as_png(map_file: MapFile, story: Story, views: Sequence[Viewport]) -> bytes:
    column = _Column(MARGIN_PX + sum(view.width_px + GAP_PX for view in views) - GAP_PX)
    column.write(story.runs(), 19, most_lines=MOST_DESCRIPTION_LINES)
    column.top_px += 10
    status, where = story.verdict()
    column.write([Stretch(status, story.colour, False), Stretch(f" {where}", INK, False)], 16)
    for line in story.details():
        column.write([Stretch(line, GREY, False)], 13)
    map_top_px = column.top_px + 10
    column.top_px = map_top_px + views[0].height_px + 14
    badges = []
    for entry in story.key():
        badges.append((column.top_px + 8.5, entry))
        column.write([Stretch(entry.text, INK, False)], 13, MARGIN_PX + 28)
        column.top_px += 5
    column.top_px += 6
    column.write([Stretch(credit(map_file), GREY, False)], 11)

    width_px, height_px = column.right_px + MARGIN_PX, round(column.top_px + MARGIN_PX / 2)
    figure = new_figure(width_px, height_px)
    page = figure.add_axes((0, 0, 1, 1), xlim=(0, width_px), ylim=(height_px, 0))
    page.set_axis_off()
    for x, y, word, style in column.texts:
        page.text(x, y, word, **style)
    for y, entry in badges:
        page.plot(MARGIN_PX + 9, y, "o", ms=18, color=entry.colour)
        page.text(
            MARGIN_PX + 9, y, entry.mark, color="w", size=11, weight="bold", ha="center", va="center_baseline"
        )
    left_px: float = MARGIN_PX
    for index, view in enumerate(views):
        draw_story(
            add_canvas(figure, view, left_px, map_top_px, _lettering), map_file, story, views[index + 1 :]
        )
        left_px += view.width_px + GAP_PX
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=figure.dpi * SHARPNESS, metadata={"Software": None})
    return buffer.getvalue()
