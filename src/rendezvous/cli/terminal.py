"""Writing to the terminal. Descriptions and map names are never read as markup or as escape sequences."""

from __future__ import annotations

import json
import re
import sys
from typing import Any

import typer

# Control characters, line separators, marks that reverse the text after them, and halves of characters.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")


def printable(text: str) -> str:
    """The text as one line that a terminal only shows."""
    return _UNPRINTABLE.sub(" ", text)


def say(line: str = "", *, colour: str | None = None, bold: bool = False) -> None:
    """Write one line of a result to standard output."""
    encoding = sys.stdout.encoding or "utf-8"
    shown = printable(line).encode(encoding, "backslashreplace").decode(encoding)
    typer.secho(shown, fg=colour, bold=bold or None)


def say_fields(fields: dict[str, str]) -> None:
    """Write names and values in two columns."""
    width = max(map(len, fields))
    for name, value in fields.items():
        say(f"  {name:<{width}}  {value}")


def say_json(value: Any) -> None:
    typer.echo(json.dumps(value, indent=2, allow_nan=False))


def note(line: str) -> None:
    """Write one line of progress, warning or error to standard error."""
    typer.echo(printable(line), err=True)
