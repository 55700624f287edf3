"""An offline geocoder for the way people really say where they are."""

from rendezvous.answer import Alternative, Answer, Evidence, Place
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
    "RendezvousError",
]
