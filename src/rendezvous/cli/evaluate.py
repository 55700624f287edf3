"""`rendezvous evaluate`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

from rendezvous.cli.options import (
    FormatOption,
    MapOption,
    ModelOption,
    TextOrJson,
    open_locator,
    progress_bar,
)
from rendezvous.cli.terminal import note, say, say_fields, say_json


def evaluate(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="An RVS file, or a table of texts and goals.")],
    map_path: MapOption = None,
    system: Annotated[
        str, typer.Option(metavar="NAME", help="rendezvous, or stop (which answers with the start).")
    ] = "rendezvous",
    no_start: Annotated[
        bool, typer.Option("--no-start", help="Hide each row's start from the system.")
    ] = False,
    form: FormatOption = TextOrJson.TEXT,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write an HTML page of the errors and worst misses."),
    ] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="DATA's encoding, if not UTF-8.")
    ] = None,
    model: ModelOption = None,
) -> None:
    """Measure accuracy on descriptions whose goals are known."""
    from rendezvous.evaluation.datasets import read_rows
    from rendezvous.evaluation.run import evaluate_rows

    rows = read_rows(data, sheet=sheet, encoding=encoding)
    if report is not None:
        from rendezvous.pictures.saving import PAGE_ENDINGS, check_ending

        check_ending(report, PAGE_ENDINGS)
    locator = open_locator(map_path, model)
    with progress_bar() as progress:
        result = evaluate_rows(
            rows, locator, system=system.lower(), use_start=not no_start, progress=progress
        )
    if refused := [outcome for outcome in result.outcomes if outcome.answer.status == "error"]:
        first = f"row {refused[0].row.key}: {refused[0].answer.message}"
        note(f"warning: {len(refused):,} refused and scored as no answer, such as {first}")
    if form is TextOrJson.JSON:
        say_json(result.summary)
    else:
        _say_summary(result.summary)
    if report is not None:
        from rendezvous.pictures import write_report

        results = [
            (outcome.row.text, outcome.row.start, outcome.row.goal, outcome.answer)
            for outcome in result.outcomes
            if outcome.row.goal is not None
        ]
        write_report(report, locator._map, results)


def _say_summary(summary: dict[str, Any]) -> None:
    say(f"{summary['system']}{'' if summary['uses_start'] else ', without starts'}", bold=True)
    fields = {
        "rows": _figure(summary, "count", "{:,}"),
        "left out (other maps)": summary["left_out"] and _figure(summary, "left_out", "{:,}"),
        "without a goal": summary["without_goal"] and _figure(summary, "without_goal", "{:,}"),
        "within 100 m": _share(summary, "accuracy_100m"),
        "within 250 m": _share(summary, "accuracy_250m"),
        "mean error": _figure(summary, "mean_m", "{:,.1f} m"),
        "median error": _figure(summary, "median_m", "{:,.1f} m"),
        "largest error": _figure(summary, "max_m", "{:,.1f} m"),
        "AUC": _figure(summary, "auc", "{:.2f}"),
        "marked located": _share(summary, "located_share"),
        "of those, within 100 m": _share(summary, "located_precision"),
        "radius holds the goal": _share(summary, "radius_coverage"),
        "calibration error": _figure(summary, "calibration_error", "{:.3f}"),
        "cases right": _share(summary, "case_accuracy"),
        **{
            f"  {kind} ({part['count']:,})": _share(part, "accuracy")
            for kind, part in summary.get("kinds", {}).items()
        },
        "map SHA-256": summary["map_sha256"],
        "model SHA-256": summary["model_sha256"],
    }
    say_fields({name: value for name, value in fields.items() if value})


def _figure(summary: dict[str, Any], name: str, form: str) -> str | None:
    return None if summary.get(name) is None else form.format(summary[name])


def _share(summary: dict[str, Any], name: str) -> str | None:
    if summary.get(name) is None:
        return None
    low, high = summary[f"{name}_interval"]
    return f"{summary[name]:.2f}% (95% interval {low:.1f} to {high:.1f})"
