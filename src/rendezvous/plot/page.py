"""Pages that stand alone: no script, and no request for anything."""

from __future__ import annotations

import re
from html import escape
from importlib.resources import files

from rendezvous.maps.mapfile import MapFile
from rendezvous.plot.story import INK, Story, Stretch

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def credit(map_file: MapFile) -> str:
    return f"Map: {map_file.info.source}, {map_file.info.date}. {map_file.info.attribution}"


def as_page(title: str, body: str, map_file: MapFile) -> bytes:
    style = (files(__package__) / "page.css").read_text(encoding="utf-8")
    page = (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{style}</style></head>"
        f"<body><main>{body}<footer>{escape(credit(map_file))}</footer></main></body></html>\n"
    )
    return re.sub("[\x00-\x08\x0b-\x1f\x7f]", " ", page).encode(errors="replace")


def story_html(story: Story, maps: str) -> str:
    status, where = story.verdict()
    key = "".join(
        f'<li><b style="background:{entry.colour}">{entry.mark}</b><span>{escape(entry.text)}</span></li>'
        for entry in story.key()
    )
    return (
        f'<p class="description" dir="auto">{"".join(map(_run_html, story.runs()))}</p>'
        f'<p class="verdict"><b style="color:{story.colour}">{status}</b> {escape(where)}</p>'
        + "".join(f'<p class="detail">{escape(line)}</p>' for line in story.details())
        + f'{maps}<ul class="key">{key}</ul>'
    )


def _run_html(run: Stretch) -> str:
    if run.is_unmatched:
        return f'<u title="Not on the map">{escape(run.text)}</u>'
    return escape(run.text) if run.colour == INK else f'<b style="color:{run.colour}">{escape(run.text)}</b>'
