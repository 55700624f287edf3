"""Why a study refuses something that is well formed."""

from rendezvous.errors import RendezvousError


class StudyError(RendezvousError):
    """A study's file cannot be read or written."""


class NotAllowedError(RendezvousError):
    """A link or a secret does not open this."""


class TooLateError(RendezvousError):
    """The study has moved on since the page was loaded."""
