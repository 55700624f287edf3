"""How a long job tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with a stage's name, how much of it is done, and its total if that is known."""
