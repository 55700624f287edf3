"""The results of the analyses as text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rendezvous.cli.terminal import say, say_fields

Result = dict[str, Any]


def say_statistics(result: Result) -> None:
    say("Data statistics", bold=True)
    fields = {
        "area": _figure(result["area_km2"], "{:,.2f} sq km"),
        "landmarks in the graph": _figure(result["landmarks"]),
        "descriptions": _figure(result["count"]),
        "mean path on foot": _figure(result["mean_path_m"], "{:,.2f} m"),
        "without a path": _figure(result["without_path"]),
        "mean straight line": _figure(result["mean_straight_m"], "{:,.2f} m"),
        "mean text length": _figure(result["mean_tokens"], "{:,.2f} tokens"),
        "mean entities": _figure(result["mean_entities"], "{:.2f}"),
        "vocabulary": _figure(result["vocabulary"], "{:,} tokens"),
    }
    say_fields(fields)


def say_phenomena(result: Result) -> None:
    say(f"Phenomena found automatically, by patterns (rows: {result['count']:,})", bold=True)
    _say_table(
        ["phenomenon", "% of rows", "mean in a row"],
        {
            name: [_figure(part["per_cent"], "{:.1f}"), _figure(part["mean"], "{:.2f}")]
            for name, part in result["automatic"].items()
        },
    )
    say("Not counted, as they take a reader", bold=True)
    say_fields({name.replace("_", " "): reason for name, reason in result["not_automatic"].items()})


def say_anova(result: Result) -> None:
    counts = f"rows: {result['count']:,}, of which {result['without_type']:,} have no place at the goal"
    say(f"One-way ANOVA by type of goal ({counts})", bold=True)
    _say_table(
        ["feature", "rows", "types", "F", "p", "p, FDR corrected"],
        {
            name: [
                _figure(test["rows"]),
                _figure(test["types"]),
                _figure(test["f"], "{:.2f}"),
                _figure(test["p"], "{:.2g}"),
                _figure(test["p_corrected"], "{:.2g}"),
            ]
            for name, test in result["tests"].items()
        },
    )
    if any(test["p"] is None for test in result["tests"].values()):
        say("A test needs two types that each have --least-rows rows, and values that vary within a type.")


def say_vocabulary(result: Result) -> None:
    say("Out-of-vocabulary tokens", bold=True)
    fields = {
        "vocabulary": f"{result['vocabulary']:,} tokens, against {result['seen_vocabulary']:,} seen",
        "unseen": f"{result['unseen']:,} tokens: {_shares(result, 'unseen')}",
    }
    if result["named_per_cent"] is not None:
        fields["of those, in names"] = _shares(result, "named")
    say_fields(fields)
    if result["top"]:
        say("The commonest", bold=True)
        width = len(str(result["top"][0]["count"]))
        say_fields(
            {
                each["token"]: f"{each['count']:>{width}}  {', '.join(each['types'])}".rstrip()
                for each in result["top"]
            }
        )


def _shares(result: Result, name: str) -> str:
    tokens, uses = (_figure(result[f"{name}{of}_per_cent"], "{:.2f}%") for of in ("", "_occurrences"))
    return f"{tokens} of tokens, {uses} of occurrences"


def say_relations(result: Result) -> None:
    say(f"Stated relations, found automatically (rows with a goal: {result['count']:,})", bold=True)
    _say_table(
        ["relation", "read", "true of the goal", "and of the prediction", "%"],
        {
            name: [
                *(_figure(part[key]) for key in ("read", "judged", "satisfied")),
                _figure(part["per_cent"], "{:.1f}"),
            ]
            for name, part in (result["kinds"] | {"all": result}).items()
        },
    )
    say()
    _say_table(
        ["in a row", "min", "max", "mean"],
        {
            name: [_figure(part["min"]), _figure(part["max"]), _figure(part["mean"], "{:.2f}")]
            for name, part in (
                ("true of the goal", result["judged_per_row"]),
                ("and of the prediction", result["satisfied_per_row"]),
            )
        },
    )


def say_errors(result: Result) -> None:
    def cells(part: Result) -> list[str]:
        return [f"{part['count']:,} of {part['of']:,}", _figure(part["per_cent"], "{:.1f}")]

    every, misses = result["all"], result["misses"]
    say(f"What predictions share with their goals (rows with a goal: {every['count']:,})", bold=True)
    _say_table(
        ["", "all rows", "%", "over 100 m off", "%"],
        {name: cells(part) + cells(misses["types"][name]) for name, part in every["types"].items()},
    )


def _figure(value: float | None, form: str = "{:,}") -> str:
    return "-" if value is None else form.format(value)


def _say_table(head: Sequence[str], rows: dict[str, list[str]]) -> None:
    """Write names on the left, and figures under their headings."""
    lines = [head, *([name.replace("_", " "), *cells] for name, cells in rows.items())]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    for name, *cells in lines:
        say("  ".join(["", name.ljust(first), *map(str.rjust, cells, widths)]))
