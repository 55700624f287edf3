"""`rendezvous study`: collect descriptions from people, as the RVS paper did."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlsplit

import typer

from rendezvous.cli.options import (
    BoundsOption,
    FormatOption,
    MapOption,
    TextOrJson,
    needs_extra,
    open_locator,
    progress_bar,
    required_map,
)
from rendezvous.cli.terminal import note, say, say_fields, say_json
from rendezvous.errors import InputError

if TYPE_CHECKING:
    from rendezvous.study.storage.studyfile import StudyFile

LOCAL_URL = "http://127.0.0.1:8000/"
MOST_SCENARIOS, MOST_EXAMPLES, MOST_INVITED = 100_000, 1000, 10_000

StudyArgument = Annotated[Path, typer.Argument(metavar="STUDY", help="The study's file.")]
PseudonymArgument = Annotated[str, typer.Argument(metavar="PSEUDONYM", help="Such as P-K7QM.")]
MovedMapOption = Annotated[
    Path | None, typer.Option("--map", "-m", metavar="MAP", help="Where the study's map is, if it has moved.")
]
UrlOption = Annotated[
    str,
    typer.Option(
        "--url",
        envvar="RENDEZVOUS_STUDY_URL",
        metavar="URL",
        help="The address at which people reach the study.",
    ),
]
SeedOption = Annotated[
    int | None, typer.Option(min=0, metavar="N", help="The same seed draws the same scenarios.")
]

app = typer.Typer(help="Collect descriptions of your own city from people, as the RVS paper did.")


@app.callback(invoke_without_command=True)
def _help_if_bare(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())


@app.command()
def create(
    path: StudyArgument,
    map_path: MapOption = None,
    scenarios: Annotated[
        int, typer.Option(min=1, max=MOST_SCENARIOS, metavar="N", help="How many scenarios to draw.")
    ] = 200,
    examples: Annotated[
        int, typer.Option(min=0, max=MOST_EXAMPLES, metavar="N", help="How many examples `describe` writes.")
    ] = 3,
    name: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The pages' title and the export's `region`.")
    ] = None,
    bbox: BoundsOption = None,
    seed: SeedOption = None,
    url: UrlOption = LOCAL_URL,
) -> None:
    """Make a study on a map, and print the reviewer's link."""
    from rendezvous.points import parse_bounds
    from rendezvous.study import people, studymap
    from rendezvous.study.records import Role
    from rendezvous.study.stock import Stock
    from rendezvous.study.storage.studyfile import new_study
    from rendezvous.study.texts import tidied

    base, area = _base(url), parse_bounds(bbox) if bbox else None
    with new_study(path) as study:
        locator = open_locator(map_path)
        if area and not locator._map.tiles(area):
            raise InputError(f"the box {bbox} is off the map: give WEST,SOUTH,EAST,NORTH, longitude first")
        with study.writing() as ledger:
            ledger.settings.begin(tidied(name or path.stem, "name"), area or locator._map.info.bounds)
            ledger.settings.use_map(studymap.record_of(locator._map, required_map(map_path), path))
            _, secret = people.invite(ledger, Role.ORGANISER)
        with progress_bar() as progress:
            stock = Stock(study, locator, seed, progress)
            # Examples come first, or the scenarios might use every goal of a small map.
            written, drawn = stock.add_generated_examples(examples), stock.add_scenarios(scenarios)
        if not drawn:
            raise InputError(
                "there is no scenario to draw: the area needs small places, such as cafes or benches, "
                "200 m to 2 km apart on foot"
            )
    note(f"Made {path}. Scenarios: {drawn:,}. Examples: {written:,}.")
    _warn_if_short("scenarios", drawn, scenarios)
    _warn_if_short("examples", written, examples)
    note("Keep the reviewer's link private. It is shown only now:")
    say(f"{base}review#{secret}")


@app.command()
def serve(
    path: StudyArgument,
    map_path: MovedMapOption = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="The port; 0 takes any.")] = 8000,
) -> None:
    """Serve the pages for participants and the reviewer."""
    with needs_extra("server"):
        from rendezvous.server import listen
        from rendezvous.study.routes.app import create_app
    from rendezvous.study.studymap import locator_for

    with _open(path) as study, listen.bind(host, port) as listener:
        application = create_app(study, locator_for(study, map_path, open_locator))
        _warn_of_few_examples(study)
        note(f"Serving {path} at {listen.url_of(listener)} until Ctrl+C")
        with suppress(KeyboardInterrupt):
            listen.run(application, listener)


@app.command()
def invite(
    path: StudyArgument,
    count: Annotated[int, typer.Option(min=1, max=MOST_INVITED, metavar="N", help="How many people.")] = 1,
    follow_only: Annotated[bool, typer.Option("--follow-only", help="They will never write.")] = False,
    url: UrlOption = LOCAL_URL,
) -> None:
    """Print a pseudonym and a private link for each new participant."""
    from rendezvous.study import people
    from rendezvous.study.records import Role

    base, role = _base(url), Role.FOLLOWER if follow_only else Role.WRITER
    with _open(path) as study:
        with study.writing() as ledger:
            invited = [people.invite(ledger, role) for _ in range(count)]
        _warn_of_few_examples(study)
    for participant, token in invited:
        say(f"{participant.pseudonym} {base}#{token}")


@app.command()
def relink(path: StudyArgument, pseudonym: PseudonymArgument, url: UrlOption = LOCAL_URL) -> None:
    """Replace a participant's link, which was lost or passed on. Their work is kept."""
    from rendezvous.study import people

    base = _base(url)
    with _open(path) as study, study.writing() as ledger:
        participant = people.invited(ledger, pseudonym)
        token = people.new_token(ledger, participant)
    say(f"{participant.pseudonym} {base}#{token}")


@app.command()
def revoke(
    path: StudyArgument,
    pseudonym: PseudonymArgument,
    discard: Annotated[
        bool, typer.Option("--discard", help="Also discard their descriptions and their pins.")
    ] = False,
) -> None:
    """Stop a participant's link."""
    from rendezvous.study import people

    with _open(path) as study, study.writing() as ledger:
        participant = people.invited(ledger, pseudonym)
        people.revoke(ledger, participant, discard=discard)
    note(f"Stopped the link of {participant.pseudonym}, whose work is {'discarded' if discard else 'kept'}.")


@app.command()
def secret(path: StudyArgument, url: UrlOption = LOCAL_URL) -> None:
    """Replace the study's secret, and print the reviewer's new link."""
    from rendezvous.study import people

    base = _base(url)
    with _open(path) as study, study.writing() as ledger:
        token = people.new_token(ledger, ledger.participants.organiser)
    say(f"{base}review#{token}")


@app.command()
def add_scenarios(
    path: StudyArgument,
    count: Annotated[int, typer.Option(min=1, max=MOST_SCENARIOS, metavar="N", help="How many.")] = 200,
    seed: SeedOption = None,
    map_path: MovedMapOption = None,
) -> None:
    """Draw more scenarios, with goals that the study has not used."""
    from rendezvous.study.stock import Stock
    from rendezvous.study.studymap import locator_for

    with _open(path) as study:
        locator = locator_for(study, map_path, open_locator)
        with progress_bar() as progress:
            drawn = Stock(study, locator, seed, progress).add_scenarios(count)
    note(f"Scenarios added: {drawn:,}.")
    _warn_if_short("scenarios", drawn, count)


@app.command()
def add_examples(
    path: StudyArgument,
    table: Annotated[
        Path | None, typer.Argument(metavar="[TABLE]", help="Your own texts, with their starts and goals.")
    ] = None,
    generate: Annotated[
        int | None,
        typer.Option(min=1, max=MOST_EXAMPLES, metavar="N", help="Have `describe` write this many."),
    ] = None,
    seed: SeedOption = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="TABLE's, if not UTF-8.")] = None,
    map_path: MovedMapOption = None,
) -> None:
    """Seed the bank of examples that new participants follow. The reviewer can also write them on the map."""
    from rendezvous.evaluation.datasets import read_rows
    from rendezvous.study import examples, stock
    from rendezvous.study.records import Origin
    from rendezvous.study.studymap import locator_for

    if (table is None) == (generate is None):
        raise InputError("give either a table of examples or --generate N")
    rows = read_rows(table, sheet=sheet, encoding=encoding) if table else []
    with _open(path) as study:
        locator = locator_for(study, map_path, open_locator)
        if generate:
            with progress_bar() as progress:
                added = stock.Stock(study, locator, seed, progress).add_generated_examples(generate)
        else:
            added = stock.add_examples(study, list(examples.from_rows(rows, locator)), Origin.ORGANISER)
    note(
        f"Examples added: {added:,}."
        + (f" Already there: {len(rows) - added:,}." if len(rows) > added else "")
    )
    _warn_if_short("examples", added, generate or 0)


@app.command()
def use_map(
    path: StudyArgument,
    map_path: Annotated[Path, typer.Argument(metavar="MAP", help="A map of the same area.")],
) -> None:
    """Go on with another map, such as a newer one. The scenarios stay as they were drawn."""
    from rendezvous.study import studymap

    with _open(path) as study:
        studymap.use_map(study, open_locator(map_path)._map, map_path)
    note(f"{path} now uses {map_path}. Restart its server, if one is running.")


@app.command()
def status(path: StudyArgument, form: FormatOption = TextOrJson.TEXT) -> None:
    """Show progress and agreement."""
    from rendezvous.study.progress import progress

    with _open(path) as study, study.reading() as ledger:
        summary = progress(ledger)
    if form is TextOrJson.JSON:
        say_json(summary)
    else:
        _say_progress(summary)


@app.command()
def export(
    path: StudyArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The JSON Lines to write.")],
    pins: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the followers' pins.")] = None,
    unvalidated: Annotated[
        bool, typer.Option("--unvalidated", help="Include descriptions that no follower has found.")
    ] = False,
) -> None:
    """Write the validated descriptions in the RVS format, for `evaluate` and `train`."""
    from rendezvous.study import export as exporting

    with _open(path) as study, study.reading() as ledger:
        result = exporting.export(ledger, unvalidated=unvalidated)
    exporting.save(result, output, pins, study_path=path)
    note(f"Descriptions written to {output}: {len(result.rows):,}. Still in review: {result.in_review:,}.")


def _open(path: Path) -> StudyFile:
    from rendezvous.study.storage.studyfile import StudyFile

    return StudyFile(path)


def _base(url: str) -> str:
    """The address to which a page's name is added."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and {*url}.isdisjoint("?# "):
            return url.rstrip("/") + "/"
    raise InputError(f"--url {url[:80]!r} is not an address such as https://study.example.org/")


def _warn_if_short(what: str, made: int, wanted: int) -> None:
    if made < wanted:
        note(f"warning: the map gave only {made:,} of the {wanted:,} {what} asked for")


def _warn_of_few_examples(study: StudyFile) -> None:
    from rendezvous.study.rules import PRACTICES

    with study.reading() as ledger:
        count = ledger.tasks.bank_size
    if count < PRACTICES:
        note(f"warning: newcomers need {PRACTICES} examples, and there are {count}: see `study add-examples`")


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
