"""Rendezvous's own routes: /v1/locate, /v1/describe and /status."""

from __future__ import annotations

from dataclasses import dataclass
from importlib.metadata import version
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    model_validator,
)

from rendezvous.answer import Answer
from rendezvous.describe.description import Description
from rendezvous.errors import InputError
from rendezvous.geo import Point
from rendezvous.points import parse_before_map, start_accuracy
from rendezvous.server.map_set import MapSet
from rendezvous.server.workers import Workers
from rendezvous.text.fields import ROLES
from rendezvous.text.language_codes import checked_language, language_codes

MOST_ALTERNATIVES = 20
LARGEST_RADIUS_M = 10_000


class LatLon(BaseModel):
    lat: float
    lon: float


def _read_point(value: Any) -> Point | str:
    return parse_before_map([value.get("lat"), value.get("lon")] if isinstance(value, dict) else value)


def _read_start(value: Any) -> Point | str | None:
    return None if value is None or (isinstance(value, str) and not value.strip()) else _read_point(value)


_Written = tuple[float, float] | LatLon | str
Start = Annotated[Point | str | None, PlainValidator(_read_start, json_schema_input_type=_Written | None)]
LanguageCode = Annotated[str | None, AfterValidator(checked_language), Field(examples=[*language_codes()])]


class _Request(BaseModel):
    # A misspelt field is refused, because an answer that ignored the start could be far off.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class LocateRequest(_Request):
    text: str = ""
    """The description, of up to 5,000 characters. The fields from `place_name` on may stand in for it."""
    start: Start = None
    """Where the listener is: [lat, lon], {"lat", "lon"}, or text such as "60.17, 24.94"."""
    start_accuracy_m: Annotated[float, Field(ge=0)] | None = None
    """The start is within this distance of the truth. A start such as "geo:60.17,24.94;u=500" says it too."""
    heading_deg: Annotated[float, Field(ge=0, le=360)] | None = None
    """Which way the listener faces at the start, clockwise from north."""
    language: LanguageCode = None
    """The language of the text. By default it is worked out."""
    answer_language: LanguageCode = None
    """The language of the message, the evidence and the question. By default it is that of the text."""
    radius_m: Annotated[float, Field(gt=0, le=LARGEST_RADIUS_M)] | None = None
    """How far from the start to search."""
    top: Annotated[int, Field(ge=0, le=MOST_ALTERNATIVES)] = 3
    """The most alternatives to return."""
    map: str | None = None
    """The name of a map in /status. By default the start chooses the map."""
    place_name: str | None = None
    number: str | int | None = None
    """The house number."""
    street: str | None = None
    cross_street: str | None = None
    from_street: str | None = None
    to_street: str | None = None
    district: str | None = None
    city: str | None = None
    postcode: str | int | None = None
    notes: str | None = None
    """They only choose between spots that fit the rest about equally well."""
    replies: list[str] | None = None
    """Answers to the questions so far, in order: each an option's `id`, or free text."""

    @model_validator(mode="before")
    @classmethod
    def _keep_accuracy(cls, given: Any) -> Any:
        """Reading the start would lose the accuracy that it states."""
        if isinstance(given, dict) and given.get("start_accuracy_m") is None:
            return given | {"start_accuracy_m": start_accuracy(given.get("start"), None)}
        return given


class DescribeRequest(_Request):
    at: Annotated[
        Point | str,
        PlainValidator(_read_point, json_schema_input_type=_Written),
        Field(validation_alias=AliasChoices("at", "point")),
    ]
    """The point to describe, in any form that a start can have. It may also be called "point"."""
    start: Start = None
    """Where the listener is: [lat, lon], {"lat", "lon"}, or text such as "60.17, 24.94"."""
    map: str | None = None
    """The name of a map in /status. By default the point chooses the map."""
    language: LanguageCode = None
    """The language to write in, such as "es". The default is English."""


REQUESTS: dict[str, type[_Request]] = {"/v1/locate": LocateRequest, "/v1/describe": DescribeRequest}


@dataclass(frozen=True)
class MapStatus:
    name: str
    source: str
    date: str
    attribution: str
    bounds: tuple[float, float, float, float]
    counts: dict[str, int]
    sha256: str
    problem: str | None
    """Why the file that has replaced this map's is not served."""


@dataclass(frozen=True)
class ModelStatus:
    sha256: str


@dataclass(frozen=True)
class ServerStatus:
    status: Literal["ok", "degraded"]
    version: str
    maps: list[MapStatus]
    model: ModelStatus


def routes(map_set: MapSet, workers: Workers) -> APIRouter:
    router = APIRouter()
    release = version("rendezvous-geo")

    @router.post("/v1/locate")
    async def locate(request: LocateRequest) -> Answer:
        """Turn a description into a point. Finding nothing is an answer too, with the status `not_found`."""
        if request.model_fields_set.isdisjoint(["text", *ROLES]):
            raise InputError("text: field required, or else fields such as street and cross_street")
        _, answer = await workers.run(
            lambda: map_set.locate(
                request.text,
                request.start,
                radius_m=request.radius_m,
                top=request.top,
                map_name=request.map,
                start_accuracy_m=request.start_accuracy_m,
                heading_deg=request.heading_deg,
                language=request.language,
                answer_language=request.answer_language,
                replies=request.replies or (),
                **request.model_dump(include={*ROLES}, exclude_none=True),
            )
        )
        return answer

    @router.post("/v1/describe")
    async def describe(request: DescribeRequest) -> Description:
        """Turn a point into words. The status is `ambiguous` where no description surely leads back."""
        return await workers.run(
            lambda: map_set.describe(
                request.at, request.start, map_name=request.map, language=request.language
            )[1]
        )

    @router.get("/status")
    def status() -> ServerStatus:
        """The server's health, maps and model. A map's bounds are west, south, east, north."""
        maps = []
        for name, locator in map_set.locators.items():
            info = locator.map.info
            about = (info.source, info.date, info.attribution, info.bounds, info.counts)
            maps.append(MapStatus(name, *about, locator.map.sha256, map_set.problems.get(name)))
        model = ModelStatus(next(iter(map_set.locators.values())).model_sha256)
        return ServerStatus("degraded" if any(one.problem for one in maps) else "ok", release, maps, model)

    return router
