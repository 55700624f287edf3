"""`rendezvous evaluate`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rendezvous.cli.options import (
    EncodingOption,
    FormatOption,
    LanguageOption,
    MapOption,
    SheetOption,
    TextOrJson,
    progress_bar,
)
from rendezvous.cli.systems import LEARNED, SYSTEMS, RegionOption, Resources, check_system
from rendezvous.cli.terminal import note, say, say_fields, say_json
from rendezvous.errors import InputError
from rendezvous.text.language_codes import checked_language

if TYPE_CHECKING:
    from rendezvous.evaluation.run import Evaluation


def evaluate(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="An RVS file, or a table of texts and goals.")],
    map_path: MapOption = None,
    system: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"One of {', '.join(SYSTEMS)}; the first if left out.")
    ] = None,
    predictions: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Score these answers: `batch` output, or the RVS authors' TSV."),
    ] = None,
    pins: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score human followers' pins, each one apart.")
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="Compare with a second system or file, by paired tests."),
    ] = None,
    no_start: Annotated[
        bool, typer.Option("--no-start", help="Hide each row's start from the system.")
    ] = False,
    to_start: Annotated[
        bool,
        typer.Option("--to-start", help="Measure to the start, as the paper's Center and Landmark rows do."),
    ] = False,
    region: RegionOption = None,
    language: LanguageOption = None,
    form: FormatOption = TextOrJson.TEXT,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write the answers as a table, for --predictions."),
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write an HTML page of the errors and worst misses."),
    ] = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    model: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="Weights to use instead of the shipped ones, or a T5's folder."),
    ] = None,
) -> None:
    """Measure accuracy on descriptions whose goals are known."""
    from rendezvous.evaluation.datasets import read_rows
    from rendezvous.evaluation.run import evaluate_system, rows_about, swapped_goals
    from rendezvous.evaluation.saving import save_predictions
    from rendezvous.research.benchmark.followers import as_trials, read_pins

    if sum(choice is not None for choice in (system, predictions, pins)) > 1:
        raise InputError("give only one of --system, --predictions and --pins")
    if pins and (against or save):
        raise InputError("a row may have many pins or none, so --pins goes with neither --against nor --save")
    if to_start and report:
        raise InputError("--report shows the errors to the goals, so it does not go with --to-start")
    if report and map_path is None:
        raise InputError("--report draws the answers on a map: give --map FILE, or set RENDEZVOUS_MAP")
    first = predictions or pins or check_system(system or SYSTEMS[0])
    contenders = [first, *([] if against is None else [_name_or_file(against)])]
    _check_options(contenders, model=model, region=region, no_start=no_start)
    language = checked_language(language)
    rows = [
        replace(row, language=row.language or language)
        for row in read_rows(data, sheet=sheet, encoding=encoding)
    ]
    files = [data, *(each for each in contenders if isinstance(each, Path))]
    _check_outputs(save, report, inputs=[*files, *([Path(region)] if region else [])])

    resources = Resources(map_path, region)
    map_file = resources.map_file if map_path else None
    if swapped := swapped_goals(rows_about(rows, map_file), map_file):
        note(
            f"warning: the goal's latitude and longitude look swapped in {len(swapped):,} of the rows, "
            f"such as row {swapped[0].key}: they are scored as they are"
        )
    if pins:
        rows, human = as_trials(read_pins(pins, rows_about(rows, map_file)))
        if not rows:
            raise InputError(f"{pins} has no pin with the key of a row of {data}")
        systems = [human]
    else:
        modelled = next((index for index, each in enumerate(contenders) if each in LEARNED), None)
        systems = [
            resources.saved(each, rows)
            if isinstance(each, Path)
            else resources.system(each, model if index == modelled else None)
            for index, each in enumerate(contenders)
        ]
    with progress_bar() as progress:
        result, *rivals = (
            evaluate_system(
                rows, each, map_file, use_start=not no_start, to_start=to_start, progress=progress
            )
            for each in systems
        )
    # Files first: a reader such as `head` may close the output, and that ends the command.
    try:
        if save is not None:
            save_predictions(save, result.outcomes, made_from=data)
        if report is not None:
            from rendezvous.plot import write_report

            results = [
                (outcome.row.text, outcome.row.start, outcome.row.goal, outcome.answer)
                for outcome in result.outcomes
                if outcome.row.goal is not None
            ]
            write_report(report, resources.map_file, results)
    finally:
        _say_results(result, rivals, form)


def _name_or_file(value: str) -> str | Path:
    return Path(value) if Path(value).suffix else check_system(value)


def _check_options(
    contenders: list[str | Path], *, model: Path | None, region: str | None, no_start: bool
) -> None:
    """Refuse an option that nothing would use, since the figures would not be the ones asked for."""
    if model is not None and not any(each in LEARNED for each in contenders):
        raise InputError(f"--model is for the systems {', '.join(LEARNED)}")
    if region is not None and "center" not in contenders:
        raise InputError("--region is for the system center")
    for each in contenders:
        if no_start and each in SYSTEMS[1:]:
            raise InputError(f"the system {each} answers from the start, so it cannot run without one")


def _check_outputs(save: Path | None, report: Path | None, *, inputs: list[Path]) -> None:
    if report is not None:
        from rendezvous.plot.saving import PAGE_ENDINGS, check_ending

        check_ending(report, PAGE_ENDINGS)
    if save is not None:
        from rendezvous.tables import check_writable

        check_writable(save)
        if save.exists() and any(path.exists() and save.samefile(path) for path in inputs):
            raise InputError(f"cannot write {save}: it is an input, so choose another name")
    for output in filter(None, (save, report)):
        if not output.parent.is_dir():
            raise InputError(f"cannot write {output}: there is no folder {output.parent}")


def _say_results(result: Evaluation, rivals: list[Evaluation], form: TextOrJson) -> None:
    for each in (result, *rivals):
        if refused := [outcome for outcome in each.outcomes if outcome.answer.status == "error"]:
            first = f"row {refused[0].row.key}: {refused[0].answer.message}"
            note(f"warning: {len(refused):,} refused and scored as no answer, such as {first}")
    summary = result.summary
    for rival in rivals:
        from rendezvous.evaluation.comparison import compare

        summary = summary | {"against": rival.summary, "comparison": compare(result, rival)}
    if form is TextOrJson.JSON:
        say_json(summary)
        return
    _say_summary(summary)
    if rivals:
        _say_summary(summary["against"])
        _say_comparison(summary)


def _say_comparison(summary: dict[str, Any]) -> None:
    def finding(name: str, unit: str, test: str) -> str:
        part = summary["comparison"][name]
        rows = f"better on {part['wins']:,} rows, worse on {part['losses']:,}"
        chance = "p < 0.0001" if part["p_value"] < 0.0001 else f"p = {part['p_value']:.2g}"
        return f"{part['difference']:+,.2f} {unit} ({rows}; {test} {chance})"

    say(f"{summary['system']} minus {summary['against']['system']}", bold=True)
    say_fields(
        {
            "within 100 m": finding("accuracy_100m", "points", "McNemar"),
            "within 250 m": finding("accuracy_250m", "points", "McNemar"),
            "mean error": finding("error_m", "m", "Wilcoxon"),
        }
    )


def _say_summary(summary: dict[str, Any]) -> None:
    starts = "" if summary["uses_start"] else ", without starts"
    measure = ", measured to the start" if summary["measured_to"] == "start" else ""
    say(f"{summary['system']}{starts}{measure}", bold=True)
    fields = {
        "pins" if summary["system"] == "human" else "rows": _figure(summary, "count", "{:,}"),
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
