"""The picture of one answer."""

from __future__ import annotations

from os import PathLike
from pathlib import Path

from rendezvous.answer import Answer
from rendezvous.geo import Point
from rendezvous.maps.mapfile import MapFile
from rendezvous.plot.figures import own_style, story_svgs
from rendezvous.plot.marks import views_of
from rendezvous.plot.page import as_page, story_html
from rendezvous.plot.poster import as_png
from rendezvous.plot.saving import PAGE_ENDINGS, check_ending, save
from rendezvous.plot.story import Story

WIDTH_PX, HEIGHT_PX = 1000, 600


def write_plot(
    path: str | PathLike[str], map_file: MapFile, text: str, start: Point | None, answer: Answer
) -> None:
    """Draw an answer on the map, as an image or a page according to the ending of `path`."""
    path = Path(path).expanduser()
    check_ending(path, (".png", *PAGE_ENDINGS))
    story = Story(text, start and Point(*start), answer)
    views = views_of(story, map_file, WIDTH_PX, HEIGHT_PX)
    with own_style():
        if path.suffix.lower() in PAGE_ENDINGS:
            content = as_page(text[:80], story_html(story, story_svgs(map_file, story, views)), map_file)
        else:
            content = as_png(map_file, story, views)
    save(path, content)
