"""geo: URIs and the share links of map sites. Only a link's text is read: it is never opened."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote, unquote_plus

from rendezvous.errors import InputError
from rendezvous.geo import Point
from rendezvous.points.degrees import find_degrees, read_degrees
from rendezvous.points.found import Found, checked, quoted
from rendezvous.points.plus_codes import find_plus_codes, without_locality

_MAP_SITE = (
    r"(?:[a-z]{1,12}\.){0,2}(?:google(?:\.[a-z]{2,3}){1,2}|goo\.gl|(?:openstreetmap|osm)\.[a-z]{2,3}"
    r"|maps\.apple(?:\.com)?|bing\.com|binged\.it|plus\.codes|waze\.com)(?=[/?#]|$)"
)
_APP = r"(?:geo|maps|bingmaps|comgooglemaps|google\.navigation)"
_LINK = re.compile(
    rf"(?<![\w.-])(?:https?(?:://|%3A%2F%2F)|geo(?::|%3A)(?=[-+.\d])|{_APP}:(?=//|\?|q=)|{_MAP_SITE})"
    # A label may hold spaces, and so may a pair that was typed into a link.
    r"(?:\([^()\n]{0,200}\)|(?<=\d,) (?=-?\d{1,3}\.\d)|[^\s<>])*",
    re.IGNORECASE,
)
_HINT = re.compile(r":\S|%3[Aa]|\.[a-z]{2,5}[/?]")
_KNOWN = re.compile(rf"(?:https?://)?{_MAP_SITE}|{_APP}:", re.IGNORECASE)
_ENCODED = re.compile(r"(?:https?|geo)%3A", re.IGNORECASE)
_PARAMETER = re.compile(r"(?:[?&#:]|&amp;)(\w{1,20})=([^&#]*)")
_OPENING = {")": "(", "]": "[", "}": "{"}

_DESTINATIONS = ("destination", "daddr", "to", "route", "rtp")
_MARKERS = ("coordinate", "marker", "markers", "sp", "ppois", "q", "query", "where1", "viewpoint", "cbll")
_CENTRES = ("ll", "center", "cp", "sll")

_NUMBER = r"[-+]?(?:\d{1,3}(?:\.\d{1,25})?|\.\d{1,25})"
_GEO = re.compile(rf"geo:(?P<lat>{_NUMBER}), ?(?P<lon>{_NUMBER})(?:,-?[\d.]{{1,25}})?(?:[;?&]|$)", re.I)
_UNCERTAINTY = re.compile(r"geo:[^?#\s]*?;u=(\d{1,9}(?:\.\d{1,25})?)(?![\w.])", re.I)
# A pair with what sites put around it: "loc:", "Label@", "color:red|", "pos.", "(Label)" and "_Label".
_VALUE = re.compile(
    rf"(?:^|[:@|]|^(?:point|pos|ll)\.) ?(?P<lat>{_NUMBER}) ?[,~_ ] {{0,2}}(?P<lon>{_NUMBER})(?: ?\(|_|$)"
)
_LAST_STOP = re.compile(r"(?:\+|%20)to(?::|%3A)|[;~]|%3B|%7E", re.IGNORECASE)
_GOOGLE_PATH = re.compile(r"/maps/(?P<kind>place|search|dir)/(?P<stops>[^?#]*?)(?:/@|/data=|/am=|[?#]|$)")
_GOOGLE_PIN = re.compile(rf"!3d(?P<lat>{_NUMBER})!4d(?P<lon>{_NUMBER})")
_GOOGLE_STOP = re.compile(rf"!2m2!1d(?P<lon>{_NUMBER})!2d(?P<lat>{_NUMBER})")
_VIEWS = (
    re.compile(rf"/@(?P<lat>{_NUMBER}),(?P<lon>{_NUMBER})"),
    re.compile(rf"map=[\d.]{{1,8}}/(?P<lat>{_NUMBER})/(?P<lon>{_NUMBER})"),
    re.compile(rf"!2d(?P<lon>{_NUMBER})!3d(?P<lat>{_NUMBER})"),
)
_OSM_SHORT = re.compile(r"(?:osm|openstreetmap)\.org/go/([A-Za-z0-9_~@]{1,12})")
_OSM_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_~"


def find_links(text: str, near: Point | None) -> Iterator[Found]:
    if not _HINT.search(text):
        return
    for match in _LINK.finditer(text):
        link = _trimmed(match[0])
        point: Point | InputError
        try:
            point = _point_in(link, near) or InputError(
                f"the link {quoted(link)} does not hold its place's coordinates, and links are never opened: "
                "open it and copy them"
            )
        except InputError as error:
            point = error
        yield Found(match.start(), match.start() + len(link), point)


def _trimmed(link: str) -> str:
    """The link without the punctuation of the sentence around it."""
    spare = {closing: link.count(closing) - link.count(opening) for closing, opening in _OPENING.items()}
    end = len(link)
    while (last := link[end - 1]) in ".,;:!?'\"" or spare.get(last, 0) > 0:
        spare[last] = spare.get(last, 0) - 1
        end -= 1
    return link[:end]


def _point_in(link: str, near: Point | None, *, may_wrap: bool = True) -> Point | None:
    """A route's end, or else the marker, or else the middle of the view."""
    link = unquote(link) if _ENCODED.match(link) else link
    values = {name.lower(): value for name, value in _PARAMETER.findall(link)}
    # Mail filters and consent pages wrap a link in one of their own.
    inner = next(
        (value for value in map(unquote, values.values()) if "/" in value and _KNOWN.match(value)), ""
    )
    if inner and may_wrap:
        return _point_in(inner, near, may_wrap=False)
    plain = unquote(link)
    if not _KNOWN.match(link):
        return _only_point(plain, near)
    path = _GOOGLE_PATH.search(link)
    stop = path["stops"].rstrip("/").rpartition("/")[2] if path else ""
    # The view of a route is its middle, so a route that ends at a name gives no point.
    if route := next((values[name] for name in _DESTINATIONS if values.get(name)), None):
        return _value(_LAST_STOP.split(route)[-1], near)
    if path and path["kind"] == "dir":
        return _value(stop, near) or _last(_GOOGLE_STOP, plain)
    return (
        _last(_GOOGLE_PIN, plain)
        or _value(f"{values.get('mlat')},{values.get('mlon')}", near)
        or _first([stop, *(values.get(name, "") for name in _MARKERS)], near)
        or _value(link.partition("plus.codes/")[2].partition("?")[0], near)
        or _view(plain, values, near)
    )


def _view(link: str, values: dict[str, str], near: Point | None) -> Point | None:
    if geo := _GEO.match(link):
        point = checked(float(geo["lat"]), float(geo["lon"]))
        # Android writes 0,0 where the query alone says what to show.
        return None if point == (0, 0) and "q" in values else point
    if short := _OSM_SHORT.search(link):
        return _from_osm_code(short[1])
    centres = [f"{values.get('lat')},{values.get('lon')}", *(values.get(name, "") for name in _CENTRES)]
    return _first(centres, near) or next(filter(None, (_last(view, link) for view in _VIEWS)), None)


def _first(values: list[str], near: Point | None) -> Point | None:
    return next(filter(None, (_value(value, near) for value in values if value)), None)


def _value(encoded: str, near: Point | None) -> Point | None:
    """The point in a parameter or a step of the path. It may hold a name instead."""
    text = unquote_plus(encoded).strip()
    if (pair := _VALUE.search(text)) and "." in pair["lat"] + pair["lon"]:
        return checked(float(pair["lat"]), float(pair["lon"]))
    # A plus sign stands for a space, but not all who write a plus code into a link know it.
    for code in map(without_locality, (text, unquote(encoded))):
        for found in find_plus_codes(code, near):
            if found.end - found.start == len(code) and isinstance(found.point, Point):
                return found.point
    with suppress(InputError):
        return read_degrees(text) if "°" in text or "," in text else None
    return None


def _last(pattern: re.Pattern[str], link: str) -> Point | None:
    """Google keeps the places that were looked at before ahead of the one that is shown."""
    pairs = list(pattern.finditer(link))
    return checked(float(pairs[-1]["lat"]), float(pairs[-1]["lon"])) if pairs else None


def _only_point(link: str, near: Point | None) -> Point | None:
    """Another site's parameters could mean anything, so its link counts only if it holds just one point."""
    points = {found.point for found in find_degrees(link, near) if isinstance(found.point, Point)}
    return points.pop() if len(points) == 1 else None


def _from_osm_code(code: str) -> Point:
    """Each character holds three bits of longitude and three of latitude, interleaved."""
    bits = "".join(f"{_OSM_DIGITS.index(digit):06b}" for digit in code.replace("@", "~"))
    east, north = ((int(half, 2) + 0.5) / 2 ** len(half) for half in (bits[::2], bits[1::2]))
    return Point(round(north * 180 - 90, 7), round(east * 360 - 180, 7))


def stated_accuracy_m(point: object) -> float | None:
    """The uncertainty that a geo: URI gives its point: "geo:60.17,24.94;u=500"."""
    match = _UNCERTAINTY.search(unquote(point).replace(", ", ",")) if isinstance(point, str) else None
    return float(match[1]) if match else None
