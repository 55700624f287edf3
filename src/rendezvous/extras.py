"""The libraries that only an extra installs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from rendezvous.errors import MissingExtraError


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import of an optional library into one line that names its extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        library = (error.name or "").partition(".")[0]
        if library == "rendezvous":
            raise
        raise MissingExtraError(
            f'{library} is not installed: add the {extra} extra (pip install ".[{extra}]" in the checkout)'
        ) from error
