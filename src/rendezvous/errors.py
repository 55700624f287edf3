"""The errors that Rendezvous raises. Each message is one line that names the cause."""


class RendezvousError(Exception):
    """The root of every error caused by input rather than by a fault in the program."""


class InputError(RendezvousError, ValueError):
    """A description, point, option or data file cannot be used."""


class MapError(RendezvousError):
    """An OpenStreetMap file or a map file cannot be read or written."""


class ModelError(RendezvousError):
    """A model file cannot be used."""


class MissingExtraError(RendezvousError, ImportError):
    """A library is absent, and the message names the extra that installs it."""
