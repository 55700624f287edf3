"""The figures of big_maps.py as a table beside their targets, and as growth curves."""

from matplotlib.figure import Figure

# By how a figure's name begins: the most that it may be over the city's own,
MOST_RATIO = {
    "build, cpu": 1.15,
    "build, wall": 1.15,
    "opening and one answer": 1.3,
    "query": 1.3,
    "rare name, with opening": 1.3,
    "no rare name, median": 1.3,
}
# or the most that it may be on a larger map.
MOST = {
    "build, peak MB": 4000,
    "server, peak over": 1.15,
    "no rare name, % not asked for a start": 1,
}
CURVES = {
    "opening": ("start", "opening and one answer, cpu ms"),
    "query, median": ("start", "query, median, cpu ms"),
    "query, mean": ("start", "query, mean, cpu ms"),
    "first 1,000 queries": ("start", "first queries with their openings, mean, cpu ms"),
    "query, p95": ("start", "query, 95th percentile, cpu ms"),
    "rare name": ("no-start", "rare name, with opening, cpu ms"),
}


def print_growth(figures):
    """Print figures, given by size and then by name, and return whether they meet their targets."""
    city, *larger = figures.values()
    print(f"{'':<48}{'1x':>9}" + "".join(f"{f'{size}x':>10}{'ratio':>7}" for size in list(figures)[1:]))
    is_met = True
    for name, base in city.items():
        if isinstance(base, list):
            continue
        values = [own[name] for own in larger]
        has_ratio = "%" not in name
        line = f"{name:<48}{base:>9.2f}" + "".join(
            f"{value:>10.2f}{f'{value / base:.2f}' if has_ratio else '':>7}" for value in values
        )
        for targets, unit, words in ((MOST_RATIO, base, "ratio at most"), (MOST, 1, "at most")):
            for most in (most for start, most in targets.items() if name.startswith(start)):
                is_within = max(values) <= most * unit
                line += f"  {words} {most}: {'met' if is_within else 'MISSED'}"
                is_met &= is_within
        print(line)
    print(flush=True)
    return is_met


def plot_growth(parts, path):
    """`parts` has each part's figures, as they come from JSON."""
    figure = Figure(figsize=(9, 6.4), layout="constrained")
    (time, memory), (answering, server) = figure.subplots(2, 2)

    def curve(part, name):
        return list(map(int, parts[part])), [own[name] for own in parts[part].values()]

    def guide(axes, xs, ys, label):
        axes.plot(xs, ys, color="0.6", linestyle="--", linewidth=1, label=label, zorder=1)

    sizes, each_s = curve("build", "build, cpu s a copy")
    time.plot(sizes, [size * own for size, own in zip(sizes, each_s, strict=True)], "o-", label="measured")
    guide(time, sizes, [size * each_s[0] for size in sizes], "in proportion")
    time.set(title="Build time", ylabel="CPU seconds", yscale="log")

    memory.plot(*curve("build", "build, peak MB"), "o-", label="measured")
    guide(memory, sizes, [MOST["build, peak MB"]] * len(sizes), "limit")
    memory.set(title="Build memory", ylabel="Peak MB", ylim=0)

    for label, source in CURVES.items():
        own_sizes, times = curve(*source)
        answering.plot(own_sizes, [own / times[0] for own in times], "o-", label=label)
    guide(answering, sizes, [MOST_RATIO["query"]] * len(sizes), "limit")
    answering.set(title="Answering", ylabel="CPU time over the city's", ylim=0)

    for size, megabytes in zip(*curve("server", "server, MB after each area"), strict=True):
        server.plot(range(1, len(megabytes) + 1), megabytes, label=f"{size}×")
    server.set(title="Server memory", xlabel="Areas visited", ylabel="Resident MB", ylim=0)

    for axes in (time, memory, answering):
        axes.set(xscale="log", xlabel="Size of the map, in cities")
        axes.set_xticks(sizes, [f"{size}×" for size in sizes])
    for axes in (time, memory, server):
        axes.legend(frameon=False)
    answering.legend(frameon=False, ncols=2, fontsize="small", loc="lower center")
    figure.savefig(path, dpi=100)
