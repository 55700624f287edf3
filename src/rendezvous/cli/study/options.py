"""The options that the study commands share, and what opens them."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlsplit

import typer

from rendezvous.cli.terminal import note
from rendezvous.errors import InputError

if TYPE_CHECKING:
    from rendezvous.research.study.storage.studyfile import StudyFile

LOCAL_URL = "http://127.0.0.1:8000/"

StudyArgument = Annotated[Path, typer.Argument(metavar="STUDY", help="The study's file.")]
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


def open_study(path: Path) -> StudyFile:
    from rendezvous.research.study.storage.studyfile import StudyFile

    return StudyFile(path)


def base_url(url: str) -> str:
    """The address to which a page's name is added."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and {*url}.isdisjoint("?# "):
            return url.rstrip("/") + "/"
    raise InputError(f"--url {url[:80]!r} is not an address such as https://study.example.org/")


def warn_of_few_examples(study: StudyFile) -> None:
    from rendezvous.research.study.rules import PRACTICES

    with study.reading() as ledger:
        count = ledger.tasks.bank_size
    if count < PRACTICES:
        note(f"warning: newcomers need {PRACTICES} examples, and there are {count}: see `study add-examples`")
