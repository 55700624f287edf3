"""Serve map files that may be replaced meanwhile, by a rename or by a copy over them."""

from __future__ import annotations

import logging
import threading
import time
import weakref
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from rendezvous.errors import RendezvousError
from rendezvous.locator import Locator
from rendezvous.progress import Progress
from rendezvous.server.map_set import MapSet
from rendezvous.suggest.directory import Directory

POLL_S = 0.5
log = logging.getLogger("uvicorn.error")

FilePath = str | PathLike[str]


class WatchedFile:
    def __init__(self, name: str, path: Path, model: FilePath | None) -> None:
        self._name, self._path, self._model = name, path, model
        self._tried = self._seen = self._stamp()

    def open(self, progress: Progress | None = None) -> tuple[Locator, Directory]:
        locator = Locator.from_file(self._path, model=self._model, progress=progress)
        # A copy over the file would change it under the requests that are reading it.
        locator.map.detach()
        # The first description loads a city's tiles, which takes longer than geopy waits.
        locator.locate("a cafe")
        return locator, Directory(locator.map, progress=progress)

    def poll(self, map_set: MapSet) -> None:
        """Take up a new file once it has stopped changing. If it is broken, the old map stays."""
        before, self._seen = self._seen, self._stamp()
        if self._seen == self._tried or self._seen != before:
            return
        self._tried = self._seen
        try:
            locator, directory = self.open()
            locator.map.check()
        # Whatever a file does to its reader, the watch must go on.
        except Exception as error:
            if self._stamp() == self._tried:
                cause = str(error) if isinstance(error, RendezvousError | OSError) else repr(error)
                log.error("%s; the earlier map is still served", cause)
                map_set.problems[self._name] = cause.replace(str(self._path), self._path.name)
            return
        if self._stamp() == self._tried:
            map_set.put(self._name, locator, directory)

    def _stamp(self) -> tuple[int, ...] | None:
        try:
            about = self._path.stat()
        except OSError:
            return None
        return about.st_ino, about.st_size, about.st_mtime_ns, about.st_ctime_ns


def open_maps(
    maps: Mapping[str, Locator | FilePath], model: FilePath | None, progress: Progress | None
) -> MapSet:
    """Those given as paths are watched for as long as the set is in use."""
    map_set, files = MapSet(), []
    for name, source in maps.items():
        if isinstance(source, Locator):
            map_set.put(name, source, Directory(source.map, progress=progress))
        else:
            files.append(WatchedFile(name, Path(source).expanduser().absolute(), model))
            map_set.put(name, *files[-1].open(progress))
    if files:
        threading.Thread(target=_watch, args=(files, weakref.ref(map_set)), daemon=True).start()
    return map_set


def _watch(files: list[WatchedFile], reference: weakref.ref[MapSet]) -> None:
    while map_set := reference():
        for file in files:
            file.poll(map_set)
        del map_set
        time.sleep(POLL_S)
