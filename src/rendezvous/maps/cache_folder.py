"""Where built maps and rebuilt indexes are kept."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path

from rendezvous.errors import MapError
from rendezvous.maps.schema import FORMAT_VERSION, IMPORTER_VERSION, INDEX_VERSION


def cache_dir() -> Path:
    """The folder for built maps: RENDEZVOUS_CACHE, or the user's cache folder."""
    from platformdirs import user_cache_path

    folder = Path(os.environ.get("RENDEZVOUS_CACHE") or user_cache_path("rendezvous"))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MapError(
            f"cannot use the cache folder {folder} ({error.strerror}): set RENDEZVOUS_CACHE"
        ) from error
    return folder


def cached_path(*identity: object, suffix: str = ".rvmap") -> Path:
    """Where the cache keeps what this code makes of the thing that these values identify."""
    key = [*map(str, identity), FORMAT_VERSION, INDEX_VERSION, IMPORTER_VERSION]
    return cache_dir() / f"{hashlib.sha256(ascii(key).encode()).hexdigest()[:24]}{suffix}"
