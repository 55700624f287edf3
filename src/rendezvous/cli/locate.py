"""`rendezvous locate`."""

from __future__ import annotations

from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from rendezvous.cli.answers import as_feature_collection, say_answer
from rendezvous.cli.conversation import hold_conversation
from rendezvous.cli.options import (
    AnswerLanguageOption,
    LanguageOption,
    MapOption,
    ModelOption,
    StartOption,
    open_locator,
    progress_bar,
)
from rendezvous.cli.terminal import note, say_json
from rendezvous.errors import InputError
from rendezvous.geo import Point
from rendezvous.locator import check_text
from rendezvous.points import checked_heading, parse_before_map, parse_point, start_accuracy
from rendezvous.text.language_codes import checked_language

NOT_FOUND = 1


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    GEOJSON = "geojson"


def locate(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The description, in quotes.")],
    map_path: MapOption = None,
    start: StartOption = None,
    start_accuracy_m: Annotated[
        float | None,
        typer.Option("--start-accuracy", metavar="METRES", help="The start is within this of the truth."),
    ] = None,
    heading_deg: Annotated[
        float | None,
        typer.Option(
            "--heading", metavar="DEGREES", help="Which way the listener faces, clockwise from north."
        ),
    ] = None,
    language: LanguageOption = None,
    answer_language: AnswerLanguageOption = None,
    radius_m: Annotated[
        float | None,
        typer.Option("--radius", metavar="METRES", help="Look no farther than this from the start."),
    ] = None,
    top: Annotated[int, typer.Option(min=0, metavar="N", help="The most alternatives to list.")] = 3,
    form: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="How to print it.")
    ] = Format.TEXT,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw the answer, as .png or .html.")
    ] = None,
    fetch: Annotated[
        bool, typer.Option("--fetch", help="Download the start's surroundings and use them as the map.")
    ] = False,
    replies: Annotated[
        list[str] | None,
        typer.Option(
            "--reply",
            metavar="REPLY",
            help="Answer the next question: an option's id, or free text. Repeatable.",
        ),
    ] = None,
    ask: Annotated[bool, typer.Option("--ask", help="Ask questions here until the place is found.")] = False,
    model: ModelOption = None,
) -> None:
    """Find the place that a description means. Exits 1 if there is none."""
    check_text(text)
    origin = None if start is None else parse_before_map(start)
    start_accuracy_m, heading_deg = start_accuracy(start, start_accuracy_m), checked_heading(heading_deg)
    language, answer_language = checked_language(language), checked_language(answer_language)
    if plot is not None:
        # Now, so that a missing extra is named before a map is downloaded or built.
        from rendezvous.plot import write_plot
    if fetch:
        map_path = _fetched(None if origin is None else parse_point(origin))
    elif map_path is None:
        raise InputError(
            "no map: give --map FILE, set RENDEZVOUS_MAP, or add --fetch to download the area around --start"
        )
    locator = open_locator(map_path, model)
    origin = None if origin is None else locator.read_point(origin)
    answer_to = partial(
        locator.locate,
        text,
        start=origin,
        radius_m=radius_m,
        top=top,
        start_accuracy_m=start_accuracy_m,
        heading_deg=heading_deg,
        language=language,
        answer_language=answer_language,
    )
    answer = (
        hold_conversation(answer_to, replies or [], answer_language) if ask else answer_to(replies=replies)
    )
    if plot is not None:
        write_plot(plot, locator.map, text, origin, answer)
    if form is Format.TEXT:
        say_answer(answer, answer_language)
    else:
        say_json(answer.to_dict() if form is Format.JSON else as_feature_collection(answer))
    if form is Format.GEOJSON and answer.status == "not_found":
        note(f"not found: {answer.message}")
    if answer.status == "not_found":
        raise typer.Exit(NOT_FOUND)


def _fetched(start: Point | None) -> Path:
    if start is None:
        raise InputError("--fetch downloads the area around the start: give --start LAT,LON")
    from rendezvous.maps.overpass import fetch_surroundings

    with progress_bar() as progress:
        return fetch_surroundings(start, progress=progress)
