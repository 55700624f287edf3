"""Write a picture's file whole or not at all."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from rendezvous.errors import InputError
from rendezvous.files import atomic_write

PAGE_ENDINGS = (".html", ".htm")


def check_ending(path: Path, endings: Sequence[str]) -> None:
    """The last of `endings` is another spelling of the one before it, so the message leaves it out."""
    if path.suffix.lower() not in endings:
        raise InputError(f"cannot write {path}: give it a name that ends in {' or '.join(endings[:-1])}")


def save(path: Path, content: bytes) -> None:
    with atomic_write(path) as draft:
        draft.write_bytes(content)
