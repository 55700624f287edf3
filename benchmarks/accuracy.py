"""Print the tables of docs/results.md, and draw its reliability plot.

Usage: python benchmarks/accuracy.py ../shared [--model FILE] [--plot docs/images/reliability.png]
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from rendezvous import Locator
from rendezvous.evaluation.datasets import read_rows
from rendezvous.evaluation.run import evaluate_rows

# The descriptions, the map, and whether the start is given.
TESTS = {
    "Manhattan": ("data/rvs/manhattan_dev.json", "manhattan", True),
    "Pittsburgh": ("data/rvs/pittsburgh.json", "pittsburgh", True),
    "Manhattan, drift map": ("data/rvs/manhattan_dev.json", "manhattan_drift", True),
    "Pittsburgh, sparse map": ("data/rvs/pittsburgh.json", "pittsburgh_sparse", True),
    "Manhattan, no start": ("data/rvs/manhattan_dev.json", "manhattan", False),
}
EVERYDAY = [("cases/everyday.jsonl", name, True) for name in ("manhattan_drift", "monaco")]
# The plot leaves out bins with fewer answers than this.
LEAST_IN_BIN = 15


def summary_of(shared, model, test):
    data, name, use_start = test
    locator = Locator.from_file(shared / "data" / "maps" / f"{name}.osm.pbf", model=model)
    return evaluate_rows(read_rows(shared / data), locator, use_start=use_start).summary


def with_interval(summary, name):
    low, high = summary[f"{name}_interval"]
    return f"{summary[name]:.1f} ({low:.1f}–{high:.1f})"


def print_table(header, rows):
    for cells in (header, ["---", *["--:"] * (len(header) - 1)], *rows):
        print("| " + " | ".join(map(str, cells)) + " |")
    print()


def plot_reliability(summaries, path):
    figure = Figure(figsize=(5.6, 4.4), layout="constrained")
    axes = figure.add_subplot(
        xlim=(0, 1), ylim=(0, 1), xlabel="Stated confidence", ylabel="Share within 100 m"
    )
    axes.plot((0, 1), (0, 1), color="0.7", linestyle="--", linewidth=1)
    for name, summary in summaries.items():
        bins = [part for part in summary["calibration_bins"] if part["count"] >= LEAST_IN_BIN]
        axes.plot(
            [part["confidence"] for part in bins], [part["hit_rate"] for part in bins], "o-", ms=4, label=name
        )
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    with ProcessPoolExecutor(2) as pool:
        results = list(
            pool.map(partial(summary_of, options.shared, options.model), [*TESTS.values(), *EVERYDAY])
        )
    summaries = dict(zip(TESTS, results, strict=False))

    print_table(
        ["", "Within 100 m, %", "Within 250 m, %", "Mean, m", "Median, m", "Max, m", "AUC"],
        [
            [
                name,
                *(with_interval(s, f"accuracy_{metres}m") for metres in (100, 250)),
                *(f"{s[f'{figure}_m']:,.0f}" for figure in ("mean", "median", "max")),
                f"{s['auc']:.2f}",
            ]
            for name, s in summaries.items()
        ],
    )
    shares = ("located_share", "located_precision", "radius_coverage")
    print_table(
        ["", "`located`, %", "Of those, right, %", "Goals within `radius_m`, %", "Calibration error"],
        [
            [name, *(with_interval(s, share) for share in shares), f"{s['calibration_error']:.3f}"]
            for name, s in summaries.items()
        ],
    )
    right, cases = Counter(), Counter()
    for summary in results[len(TESTS) :]:
        for kind, figures in summary["kinds"].items():
            right[kind] += round(figures["accuracy"] * figures["count"] / 100)
            cases[kind] += figures["count"]
    kinds = [[kind, right[kind], cases[kind]] for kind in sorted(cases)]
    print_table(["Kind", "Right", "Cases"], [*kinds, ["all", right.total(), cases.total()]])
    if options.plot:
        plot_reliability(summaries, options.plot)


if __name__ == "__main__":
    main()
