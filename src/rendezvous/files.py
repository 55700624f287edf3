"""Write a file whole or not at all."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from rendezvous.errors import InputError

DRAFT_SUFFIX = ".draft"


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """A file of the same name to write to, which replaces `path` only once it is whole."""
    try:
        with TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
            yield Path(folder) / path.name
            (Path(folder) / path.name).replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


@contextmanager
def atomic_rewrite(path: Path) -> Iterator[Path]:
    """The same for a folder of resumable work: the draft has a fixed name, so killed runs leave no pile."""
    draft = path.with_suffix(DRAFT_SUFFIX)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
