"""The page of an evaluation: the error curve, and the worst misses on the map."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from rendezvous.answer import Answer
from rendezvous.errors import InputError
from rendezvous.geo import Array, Point, distance_m
from rendezvous.maps.mapfile import MapFile
from rendezvous.plot.basemap import Basemap
from rendezvous.plot.canvas import Viewport
from rendezvous.plot.figures import add_canvas, as_svg, new_figure, own_style, story_svgs
from rendezvous.plot.marks import views_of
from rendezvous.plot.page import as_page, story_html
from rendezvous.plot.saving import PAGE_ENDINGS, check_ending, save
from rendezvous.plot.story import CLUE_COLOURS, GREEN, GREY, INK, RED, Story, metres

HIT_M, NEAR_M = 100, 250
WORST = 10
# The map of all goals shows an even sample beyond this, so that the page stays small.
MOST_GOALS = 2000
WIDTH_PX = 1000


def write_report(
    path: str | PathLike[str], map_file: MapFile, results: Iterable[tuple[str, Point | None, Point, Answer]]
) -> None:
    """Write the page for rows of (text, start, goal, answer).

    A row with no answer is scored at its start or, without one, at the centre of the map.
    """
    path = Path(path).expanduser()
    check_ending(path, PAGE_ENDINGS)
    stories = [
        Story(text, start and Point(*start), answer, Point(*goal)) for text, start, goal, answer in results
    ]
    if not stories:
        raise InputError(f"cannot write {path}: no row has a goal")
    goals = [story.goal for story in stories if story.goal]
    scored = [story.point or story.start or map_file.info.bounds.centre for story in stories]
    errors_m = np.array(list(map(distance_m, scored, goals)))
    worst = [row for row in np.argsort(-errors_m, kind="stable")[:WORST] if errors_m[row] > HIT_M]
    is_located = np.array([story.answer.status == "located" for story in stories])

    with own_style():
        body = [
            "<h1>Evaluation</h1>",
            _summary(errors_m, is_located, unanswered=sum(story.point is None for story in stories)),
            f'<h2>Error curve</h2><div class="maps">{_curve(errors_m, is_located)}</div>',
            f'<h2>Where the goals are</h2><p class="detail">Green goals were found within {HIT_M} m. '
            "Red ones were missed, and a line runs from each of the worst to where it was scored.</p>",
            f'<div class="maps">{_overview(map_file, goals, scored, errors_m, worst)}</div>',
            "<h2>Worst misses</h2>" + ("" if worst else f"<p>None: every row is within {HIT_M} m.</p>"),
        ]
        for rank, row in enumerate(worst, 1):
            story = stories[row]
            maps = story_svgs(map_file, story, views_of(story, map_file, WIDTH_PX, 460))
            how = (
                ""
                if story.point
                else f", scored at {'its start' if story.start else 'the centre of the map'}"
            )
            heading = f"<h3>Miss {rank}: {metres(errors_m[row])} off{how}</h3>"
            body.append(f"<article>{heading}{story_html(story, maps)}</article>")
    save(path, as_page("Rendezvous evaluation", "".join(body), map_file))


def _summary(errors_m: Array, is_located: Array, *, unanswered: int) -> str:
    figures = {
        "Rows with a goal": f"{len(errors_m):,}",
        f"Within {HIT_M} m": f"{np.mean(errors_m <= HIT_M):.1%}",
        f"Within {NEAR_M} m": f"{np.mean(errors_m <= NEAR_M):.1%}",
        "Median error": metres(float(np.median(errors_m))),
        "Located, but missed": f"{np.sum(is_located & (errors_m > HIT_M)):,}",
        "No answer": f"{unanswered:,}",
    }
    items = "".join(f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in figures.items())
    return f"<dl>{items}</dl>"


def _curve(errors_m: Array, is_located: Array) -> str:
    figure = new_figure(WIDTH_PX, 360)
    axes = figure.add_axes((0.06, 0.14, 0.91, 0.83))
    distances_m = np.union1d(np.geomspace(1, max(2000, 1.2 * errors_m.max()), 500), [HIT_M, NEAR_M])
    for name, errors, colour in (
        ("All rows", errors_m, CLUE_COLOURS[0]),
        ("Rows marked located", errors_m[is_located], GREEN),
    ):
        if len(errors):
            within = 100 * np.searchsorted(np.sort(errors), distances_m, side="right") / len(errors)
            label = f"{name} ({len(errors):,})"
            axes.step(distances_m, within, where="post", color=colour, lw=2.2, label=label, clip_on=False)
    ticks = [tick for tick in (1, 10, HIT_M, NEAR_M, *10 ** np.arange(3, 8)) if tick <= distances_m[-1]]
    axes.set(xscale="log", xlim=(1, distances_m[-1]), ylim=(0, 100))
    axes.set_xticks(ticks, [metres(tick) for tick in ticks])
    axes.set_xlabel("Distance from the goal", size=13, color=GREY)
    axes.set_ylabel("Per cent within that distance", size=13, color=GREY)
    axes.tick_params(which="both", labelsize=12, colors=GREY)
    axes.grid(color="#e4e7ec")
    axes.spines[:].set_color("#d0d5dd")
    axes.legend(loc="lower right", fontsize=13, edgecolor="#d0d5dd")
    return as_svg(figure, "The share of rows within each distance of their goal")


def _overview(
    map_file: MapFile, goals: Sequence[Point], scored: Sequence[Point], errors_m: Array, worst: Sequence[int]
) -> str:
    view = Viewport.of([*goals, *(scored[row] for row in worst)], WIDTH_PX, 760)
    figure = new_figure(view.width_px, view.height_px)
    canvas = add_canvas(figure, view)
    basemap = Basemap(canvas, map_file)
    basemap.paint()
    sample = np.unique(np.linspace(0, len(goals) - 1, MOST_GOALS).round().astype(int))
    is_hit = errors_m[sample] <= HIT_M
    size_px = 6 if len(sample) > 100 else 11
    for rows, shape, colour in ((sample[is_hit], "o", GREEN), (sample[~is_hit], "X", RED)):
        at = np.array([view.position(goals[row]) for row in rows], dtype=complex)
        size = size_px * (1.5 if shape == "X" else 1)
        canvas.axes.plot(at.real, at.imag, shape, ms=size, mfc=colour, mec="white", mew=0.6, zorder=5)
    for rank, row in enumerate(worst, 1):
        canvas.tie([(view.position(goals[row]), view.position(scored[row]))], INK, linewidths=1.2)
        canvas.marker(view.position(scored[row]), "o", 7, INK, zorder=7)
        canvas.badge(view.position(goals[row]), str(rank), RED)
    basemap.name_streets(skip=[])
    return as_svg(figure, "A map of every goal, with the worst misses numbered")
