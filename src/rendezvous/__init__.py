"""An offline geocoder for the way people really say where they are."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rendezvous.answer import Alternative, Answer, Evidence, Place, Question, QuestionOption
    from rendezvous.describe.description import Description
    from rendezvous.errors import InputError, MapError, MissingExtraError, ModelError, RendezvousError
    from rendezvous.locator import Locator

__all__ = [
    "Alternative",
    "Answer",
    "Description",
    "Evidence",
    "InputError",
    "Locator",
    "MapError",
    "MissingExtraError",
    "ModelError",
    "Place",
    "Question",
    "QuestionOption",
    "RendezvousError",
]

_HOMES = ("errors", "answer", "describe.description", "locator")


def __getattr__(name: str) -> Any:
    """The names load on first use, so that the program can handle Ctrl-C before NumPy is imported."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    homes = (import_module(f"{__name__}.{home}") for home in _HOMES)
    value = globals()[name] = next(getattr(home, name) for home in homes if hasattr(home, name))
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
