"""Put one query to an Overpass server, by its rules: one at a time, with pauses, and 1 GB a day."""

from __future__ import annotations

import html
import json
import mmap
import os
import re
import time
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import httpx
from filelock import FileLock

from rendezvous.errors import InputError, MapError
from rendezvous.files import atomic_write
from rendezvous.maps.cache_folder import cache_dir, cached_path
from rendezvous.progress import Progress

QUERY_TIMEOUT_S = 180
# The public server's own guidelines.
DAILY_MB, PAUSE_AFTER_429_S = 1000, 30
WAITS_S = (30, 60, 120)
LONGEST_WAIT_S = 120
USE_A_FILE = (
    "download an extract (.osm.pbf) from download.geofabrik.de or extract.bbbike.org and give it to --map "
    "or to `rendezvous map build`"
)
_BUSY = (429, 504)
_DAY_S = 86_400


class GaveUpError(MapError):
    """The server stopped partway through a query, and said why."""


class _Usage:
    """What the processes that share a cache have taken from one server in the last 24 hours."""

    def __init__(self, url: httpx.URL) -> None:
        self._host, self._now_s = url.host, datetime.now(UTC).timestamp()
        self._path = cached_path(url.host, url.port, suffix=".usage")
        self._earlier: list[tuple[float, int]] = []
        self.resume_at_s, self.taken = 0.0, 0
        with suppress(OSError, ValueError, TypeError):
            resume_at_s, downloads = json.loads(self._path.read_bytes())
            self._earlier = [(at_s, size) for at_s, size in downloads if self._now_s - at_s < _DAY_S]
            self.resume_at_s = float(resume_at_s)
        setting = os.environ.get("RENDEZVOUS_OVERPASS_DAILY_MB") or str(DAILY_MB)
        try:
            self._daily_mb = float(setting)
        except ValueError as error:
            raise InputError(f"RENDEZVOUS_OVERPASS_DAILY_MB is {setting!r}, not a number") from error

    @property
    def wait_s(self) -> float:
        return self.resume_at_s - self._now_s

    def take(self, size: int) -> None:
        self.taken += size
        if self.taken + sum(size for _, size in self._earlier) >= self._daily_mb * 10**6:
            raise MapError(
                f"downloads from {self._host} have reached {self._daily_mb:,g} MB in a day, its limit for "
                f"fair use: try again tomorrow, or {USE_A_FILE}"
            )

    def save(self) -> None:
        with atomic_write(self._path) as draft:
            draft.write_text(json.dumps([self.resume_at_s, [*self._earlier, (self._now_s, self.taken)]]))


def download_answer(url: httpx.URL, query: str, path: Path, report: Progress) -> None:
    """Save a whole answer as `path`, or raise MapError."""
    # The public server has two slots for an address, which may be a whole office's.
    with FileLock(cache_dir() / "overpass.lock"):
        usage = _Usage(url)
        usage.take(0)
        try:
            _download(url, query, path, usage, report)
        finally:
            usage.save()
    _check_answer(url, path)


def day_of_data(path: Path) -> str | None:
    """The day up to which the server of a saved answer had OpenStreetMap's edits."""
    with path.open("rb") as file:
        as_of = re.search(rb'osm_base="(\d{4}-\d\d-\d\d)', file.read(10_000))
    return as_of[1].decode() if as_of else None


def _download(url: httpx.URL, query: str, path: Path, usage: _Usage, report: Progress) -> None:
    agent = f"Rendezvous/{version('rendezvous-geo')} (rendezvous-geo, an offline geocoder)"
    timeout = httpx.Timeout(QUERY_TIMEOUT_S + 60, connect=15)
    wait_s, status = usage.wait_s, 429
    try:
        for usual_s in (*WAITS_S, PAUSE_AFTER_429_S):
            if wait_s > LONGEST_WAIT_S:
                break
            if wait_s > 0:
                report(f"Waiting, as {url.host} is busy", 0, None)
                time.sleep(wait_s)
            usage.resume_at_s = 0
            report(f"Asking {url.host}", 0, None)
            with httpx.stream(
                "POST", url, data={"data": query}, headers={"User-Agent": agent}, timeout=timeout
            ) as response:
                if (status := response.status_code) not in _BUSY:
                    _save(response, path, usage, report)
                    return
            asked = response.headers.get("Retry-After", "")
            wait_s = min(float(asked), _DAY_S) if asked.isdecimal() else usual_s
            if status == 429:
                wait_s = max(wait_s, PAUSE_AFTER_429_S)
                # The pause holds for the next command too.
                usage.resume_at_s = datetime.now(UTC).timestamp() + wait_s
    except httpx.HTTPError as error:
        cause = str(error) or type(error).__name__
        raise MapError(
            f"cannot download from {url.host} ({cause}): on another network, {USE_A_FILE}"
        ) from error
    raise MapError(f"{url.host} is busy (HTTP {status}): try again later, or {USE_A_FILE}")


def _save(response: httpx.Response, path: Path, usage: _Usage, report: Progress) -> None:
    host = response.url.host
    if response.status_code != 200:
        said = _plain(next(response.iter_bytes(10_000), b"")) or response.reason_phrase
        raise MapError(f"{host} answered HTTP {response.status_code} ({said}): check the Overpass endpoint")
    with path.open("wb") as file:
        for chunk in response.iter_bytes():
            usage.take(len(chunk))
            file.write(chunk)
            report("Downloading (kB)", file.tell() // 1000, None)


def _check_answer(url: httpx.URL, path: Path) -> None:
    """Refuse an answer that is not a whole map."""
    if not path.stat().st_size:
        raise MapError(f"{url.host} sent nothing: try again later")
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        head = content[:10_000]
        if not re.search(rb"<osm\b", head):
            raise MapError(
                f"{url.host} sent no OpenStreetMap data ({_plain(head)}): check the Overpass endpoint"
            )
        # A query that runs out of time or memory still gets HTTP 200, with part of the data and a remark.
        if (at := content.find(b"<remark")) >= 0:
            remark = _plain(content[at : at + 1000].partition(b"</remark>")[0])
            raise GaveUpError(f"{url.host} gave up ({remark}): ask for a smaller area, or {USE_A_FILE}")
        if b"</osm>" not in content[-1000:]:
            raise MapError(f"the download from {url.host} was cut short: try again")


def _plain(markup: bytes) -> str:
    """The gist of a server's page, as a short line of text."""
    text = html.unescape(re.sub("<[^<>]*>", " ", markup.decode(errors="replace")))
    text = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    return text[max(text.find("Error:"), 0) :][:200]
