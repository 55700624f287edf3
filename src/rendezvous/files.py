"""Write a file whole or not at all, in place of nothing but an older one of its kind."""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from rendezvous.errors import InputError

DRAFT_SUFFIX = ".draft"
_SCRATCH_PREFIX = ".rendezvous-scratch-"


def check_replaceable(path: Path, kind: str, ending: str, is_kind: Callable[[Path], bool]) -> None:
    """Refuse to write over a file of another kind. One with the kind's own ending may be a damaged one."""
    if not path.exists():
        return
    if not path.is_file():
        raise InputError(f"cannot write {path}: it is not a plain file")
    if path.stat().st_size and path.suffix.lower() != ending and not is_kind(path):
        raise InputError(f"{path} exists and is not a {kind}: choose another name, ending in {ending}")


def keep_access(draft: Path, path: Path, *, made_from: Path | None = None) -> None:
    """Give a draft the permissions of the file that it replaces. A new file is as private as its source."""
    if path.exists():
        # The group's permissions mean something only with the same group.
        if hasattr(os, "chown"):
            with suppress(PermissionError):
                os.chown(draft, -1, path.stat().st_gid)
        shutil.copymode(path, draft)
    elif made_from is not None:
        mode, source_mode = draft.stat().st_mode, made_from.stat().st_mode
        for may_read, everything in ((stat.S_IRGRP, stat.S_IRWXG), (stat.S_IROTH, stat.S_IRWXO)):
            mode &= ~0 if source_mode & may_read else ~everything
        draft.chmod(mode)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A private folder that goes when the block ends. After a kill, the next one there removes it."""
    from filelock import FileLock

    for left in parent.glob(f"{_SCRATCH_PREFIX}*"):
        # The system frees a dead process's lock, and a live one holds it before it makes the inner folder.
        with suppress(OSError):
            if _is_own(left) and (left / "work").is_dir():
                with FileLock(left / "lock", timeout=0):
                    shutil.rmtree(left / "work")
                shutil.rmtree(left)
    # Osmium never closes its file of nodes, and Windows cannot delete an open file.
    with (
        TemporaryDirectory(dir=parent, prefix=_SCRATCH_PREFIX, ignore_cleanup_errors=True) as name,
        FileLock(Path(name) / "lock"),
    ):
        folder = Path(name) / "work"
        folder.mkdir()
        yield folder


def _is_own(folder: Path) -> bool:
    about = folder.lstat()
    return stat.S_ISDIR(about.st_mode) and (not hasattr(os, "getuid") or about.st_uid == os.getuid())


@contextmanager
def atomic_write(path: Path, *, made_from: Path | None = None) -> Iterator[Path]:
    """A file of the same name to write to, in a scratch folder. It replaces `path` only once it is whole."""
    try:
        with scratch_folder(path.parent) as folder:
            draft = folder / path.name
            yield draft
            keep_access(draft, path, made_from=made_from)
            draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


@contextmanager
def atomic_rewrite(path: Path) -> Iterator[Path]:
    """The same for a folder of resumable work: the draft has a fixed name, so killed runs leave no pile."""
    draft = path.with_suffix(DRAFT_SUFFIX)
    try:
        yield draft
        keep_access(draft, path)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
