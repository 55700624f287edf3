"""Keep a method's results for as long as its object lives."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from functools import lru_cache
from types import MethodType
from typing import ParamSpec, TypeVar, cast

P = ParamSpec("P")
R = TypeVar("R")


def kept(method: Callable[P, R], most: int | None) -> Callable[P, R]:
    """`lru_cache` of a bound method, less the cycle that would hold a whole area until a full collection."""
    bound = cast(MethodType, method)
    function, owner = bound.__func__, weakref.ref(bound.__self__)
    return cast(Callable[P, R], lru_cache(most)(lambda *arguments: function(owner(), *arguments)))
