"""The `rendezvous` command. Each subcommand has a module, which imports heavy libraries only when it runs."""

from __future__ import annotations

import atexit
import gc
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from rendezvous.cli.terminal import note, say
from rendezvous.errors import RendezvousError

BAD_INPUT = 2
COLLECT_AFTER = 100_000

# Each has a module of its name, which holds a function of that name or, for a group, an `app`.
COMMANDS = ("demo", "locate", "describe", "batch", "review", "evaluate", "train", "serve", "mcp")
GROUPS = ("map", "paper", "study")


def app_with(names: Sequence[str] = COMMANDS + GROUPS) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
        callback=_root,
        invoke_without_command=True,
    )
    for name in names:
        module = import_module(f"{__name__}.{name}")
        if name in GROUPS:
            app.add_typer(module.app, name=name, callback=_help_if_bare, invoke_without_command=True)
        else:
            # `describe` refuses extra arguments itself, since one is most likely a point that lacks its --at.
            app.command(context_settings={"allow_extra_args": name == "describe"})(getattr(module, name))
    return app


def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version and exit.")] = False,
) -> None:
    """Turn a description of a place into coordinates, offline. Try: rendezvous demo"""
    if version:
        from importlib.metadata import version as version_of

        say(f"rendezvous {version_of('rendezvous-geo')}")
        raise typer.Exit
    _help_if_bare(context)


def _help_if_bare(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command. Bad input ends in one line on standard error and exit status 2."""
    first = next(iter(sys.argv[1:] if arguments is None else arguments), "")
    if arguments is None:
        # An open map is many objects and no cycles, and scanning them would be a fifth of a cold start.
        gc.set_threshold(0 if first == "locate" else COLLECT_AFTER)
        atexit.register(gc.freeze)
    # Preparing every command would be a tenth of a cold start.
    command = typer.main.get_command(app_with([first]) if first in COMMANDS + GROUPS else app_with())
    try:
        status = command.main(arguments, prog_name="rendezvous", standalone_mode=False)
    except typer.TyperException as error:
        _refuse(_with_advice(error.format_message()))
    except RendezvousError as error:
        _refuse(str(error))
    except OSError as error:
        _refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    sys.exit(status or 0)


def _with_advice(message: str) -> str:
    if "extra argument" in message:
        return f"{message}: put quotes around anything with spaces"
    if re.match(r"No such option: -[\d ]", message):
        return 'a text that begins with "-" looks like an option: put it last, after --'
    return message


def _refuse(message: str) -> NoReturn:
    note(f"error: {message}")
    sys.exit(BAD_INPUT)
