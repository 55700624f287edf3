"""The replies to questions, as one cell of a table holds them."""

from __future__ import annotations

import json
import re
import reprlib
from collections.abc import Iterable
from typing import Any

from rendezvous.errors import InputError
from rendezvous.tables.values import is_blank, parse_number


def replies_in_cell(cell: Any) -> tuple[str, ...]:
    """From a list, a JSON list, or text with "|" or a line break between replies."""
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        try:
            cell = json.loads(cell)
        except (ValueError, RecursionError) as error:
            raise InputError(f"the replies {reprlib.repr(cell)} are not a JSON list") from error
    if isinstance(cell, Iterable) and not isinstance(cell, str):
        replies = tuple(cell)
        if not all(isinstance(reply, str) for reply in replies):
            raise InputError(f"the replies {reprlib.repr(cell)} are not all text")
        return replies
    # In a table of posts, a number under "replies" is a count.
    if not isinstance(cell, str) or is_blank(cell) or parse_number(cell) is not None:
        return ()
    return tuple(reply.strip() for reply in re.split(r"[|\r\n]", cell) if reply.strip())
