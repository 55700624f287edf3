"""An answer as HTML for a notebook: a sketch to scale beside the evidence, with no script and no request."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

from rendezvous.geo import Plane, Point

_SIDE_PX, _MARGIN_PX = 240, 30
_LEAST_REACH_M = 50
_COLOURS = {"located": "#1a7f37", "ambiguous": "#b35900", "not_found": "#cf222e", "error": "#cf222e"}
_LANDMARK, _RIVAL = "#0b62c4", "#6e7781"
_LEFT = 'style="text-align:left;padding:2px 8px 2px 0"'


def as_html(answer: Mapping[str, Any], captions: Sequence[tuple[str, str]]) -> str:
    """`answer` is as JSON. `captions` say where and how sure: first for it, then for each alternative."""
    where, sure = captions[0]
    status = answer["status"].replace("_", " ").capitalize()
    lines = [f'<b style="color:{_COLOURS[answer["status"]]}">{status}</b> {escape(where)}']
    sketch = ""
    if answer["lat"] is not None:
        sketch = _sketch(answer, Plane(_point(answer)))
        radius = "" if answer["radius_m"] is None else f", radius {answer['radius_m']:,.0f} m"
        lines.append(f"{_coordinates(answer)}, confidence {sure}{radius}")
    if answer["message"]:
        lines.append(escape(answer["message"]))
    evidence = _table(
        (
            str(n),
            "✓" if item["supports"] else "✗",
            f"“{item['phrase']}”",
            item["matched"] or "",
            item["relation"],
        )
        for n, item in enumerate(answer["evidence"], 1)
    )
    rivals = _table(
        (_letter(index), f"or {where}", _coordinates(answer["alternatives"][index]), sure)
        for index, (where, sure) in enumerate(captions[1:])
    )
    # The classes keep a notebook from typesetting text between two dollar signs.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" '
        'style="display:flex;flex-wrap:wrap;align-items:flex-start;gap:16px;font-family:sans-serif">'
        f'{sketch}<div style="flex:1 1 320px"><div>{"<br/>".join(lines)}</div>{evidence}{rivals}</div></div>'
    )


def _point(spot: Mapping[str, Any]) -> Point:
    return Point(spot["lat"], spot["lon"])


def _coordinates(spot: Mapping[str, Any]) -> str:
    return f"{spot['lat']:.6f}, {spot['lon']:.6f}"


def _table(rows: Iterable[tuple[str, ...]]) -> str:
    cells = ("".join(f"<td {_LEFT}>{escape(cell)}</td>" for cell in row) for row in rows)
    return f'<table style="margin:8px 0 0">{"".join(f"<tr>{row}</tr>" for row in cells)}</table>'


def _sketch(answer: Mapping[str, Any], plane: Plane) -> str:
    """The answer at the centre, north up, with each mark labelled as its row of the table."""
    marks = [
        (plane.position(_point(rival)), _letter(index), _RIVAL)
        for index, rival in enumerate(answer["alternatives"])
    ] + [
        (plane.position(_point(item)), str(number), _LANDMARK)
        for number, item in enumerate(answer["evidence"], 1)
        if item["lat"] is not None
    ]
    radius_m = answer["radius_m"] or 0
    spread_m = max([_LEAST_REACH_M, *(max(abs(at.real), abs(at.imag)) for at, _, _ in marks)])
    # A wide radius runs off the edge rather than crowd the marks together.
    reach_m = max(spread_m, min(radius_m, 1.5 * spread_m))
    centre = _SIDE_PX / 2
    scale = (centre - _MARGIN_PX) / reach_m
    colour = _COLOURS[answer["status"]]
    bar_m = float(f"{reach_m / 2:.0e}")
    shapes = [
        f'<rect width="{_SIDE_PX}" height="{_SIDE_PX}" rx="6" fill="#f3f4f6"/>',
        f'<circle cx="{centre}" cy="{centre}" r="{radius_m * scale:.1f}" fill="{colour}" '
        f'fill-opacity=".15" stroke="{colour}"/>',
        f'<path d="M8 {_SIDE_PX - 10}h{bar_m * scale:.1f}" stroke="#24292f" stroke-width="2"/>',
        f'<text x="{12 + bar_m * scale:.1f}" y="{_SIDE_PX - 6}" fill="#24292f">{bar_m:,.0f} m</text>',
        '<text x="8" y="16" fill="#24292f">↑ N</text>',
    ]
    for at, label, fill in marks:
        x, y = centre + at.real * scale, centre - at.imag * scale
        shapes.append(
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="8" fill="{fill}" stroke="#fff"/>'
            f'<text x="{x:.1f}" y="{y + 4:.1f}" text-anchor="middle" fill="#fff">{label}</text>'
        )
    shapes.append(
        f'<circle cx="{centre}" cy="{centre}" r="7" fill="{colour}" stroke="#fff" stroke-width="2"/>'
    )
    return (
        f'<svg width="{_SIDE_PX}" height="{_SIDE_PX}" font-size="11" role="img" '
        f'aria-label="The answer, its radius, landmarks and alternatives">{"".join(shapes)}</svg>'
    )


def _letter(index: int) -> str:
    return chr(ord("A") + index % 26)
