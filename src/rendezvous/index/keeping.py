"""Keep a method's results for as long as its object lives."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable, Hashable
from functools import lru_cache
from types import MethodType
from typing import ParamSpec, TypeVar, cast

P = ParamSpec("P")
R = TypeVar("R")
# Only a miss takes the lock. Threads that miss together find their result among this many of the latest.
RACING = 64


def kept(method: Callable[P, R], most: int | None) -> Callable[P, R]:
    """`lru_cache` of a bound method, less the cycle that would hold a whole area until a full collection.

    Threads get one and the same result, since referents are compared by identity.
    """
    bound = cast(MethodType, method)
    function, owner, lock = bound.__func__, weakref.ref(bound.__self__), threading.Lock()
    latest = lru_cache(RACING)(lambda *arguments: function(owner(), *arguments))

    def locked(*arguments: Hashable) -> object:
        with lock:
            return latest(*arguments)

    return cast(Callable[P, R], lru_cache(most)(locked))
