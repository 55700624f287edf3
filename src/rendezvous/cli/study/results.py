"""The commands that give out what a study has collected."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

from rendezvous.cli.options import FormatOption, TextOrJson
from rendezvous.cli.study.options import StudyArgument, open_study
from rendezvous.cli.terminal import note, say, say_fields, say_json


def status(path: StudyArgument, form: FormatOption = TextOrJson.TEXT) -> None:
    """Show progress and agreement."""
    from rendezvous.research.study.progress import progress

    with open_study(path) as study, study.reading() as ledger:
        summary = progress(ledger)
    if form is TextOrJson.JSON:
        say_json(summary)
    else:
        _say_progress(summary)


def export(
    path: StudyArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The JSON Lines to write.")],
    pins: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the followers' pins.")] = None,
    unvalidated: Annotated[
        bool, typer.Option("--unvalidated", help="Include descriptions that no follower has found.")
    ] = False,
) -> None:
    """Write the validated descriptions in the RVS format, for `evaluate` and `train`."""
    from rendezvous.research.study import export as exporting

    with open_study(path) as study, study.reading() as ledger:
        result = exporting.export(ledger, unvalidated=unvalidated)
    exporting.save(result, output, pins, study_path=path)
    note(f"Descriptions written to {output}: {len(result.rows):,}. Still in review: {result.in_review:,}.")


def _say_progress(summary: dict[str, Any]) -> None:
    def shown(value: float | None, unit: str) -> str:
        return "-" if value is None else f"{value:,.1f}{unit}"

    agreement, counts = summary["agreement"], summary["descriptions"]
    say(summary["name"], bold=True)
    say_fields(
        {
            "scenarios left": f"{summary['scenarios_left']:,}",
            "examples in the bank": f"{summary['examples']:,}",
            "descriptions": ", ".join(f"{count:,} {state}" for state, count in counts.items()),
            "pins": f"{agreement['pins']:,}",
            "  within 100 m of the goal": shown(agreement["accuracy_100m"], "%"),
            "  median error": shown(agreement["median_m"], " m"),
            "pinned twice": f"{agreement['pairs']:,}",
            "  both within 100 m of the goal": shown(agreement["both_within_100m"], "%"),
            "  within 100 m of each other": shown(agreement["within_100m_of_each_other"], "%"),
        }
    )
    for each in summary["participants"]:
        stage = "revoked" if each["is_revoked"] else each["stage"]
        work = f"written {each['written']:,}, validated {each['validated']:,}, followed {each['followed']:,}"
        say(f"  {each['pseudonym']}  {stage:<10}  {work}")
