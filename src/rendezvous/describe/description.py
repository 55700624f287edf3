"""A point in words, as every way in reports it."""

from __future__ import annotations

from dataclasses import dataclass
from html import escape
from typing import Any

from rendezvous.answer import Answer


@dataclass(frozen=True)
class Description(Answer):
    """A text, and the answer that it should give: `lat` and `lon` are the point that it describes.

    The status is "located" when the locator, given the text and the same start, is sure of a spot within
    100 m. `confidence` and `alternatives` are the locator's, and `evidence` is what the text speaks of.
    """

    text: str = ""
    """Empty when the status is "not_found"."""
    error_m: float | None = None
    """How far from the point the locator's answer to the text is; None if it has none."""

    def to_dict(self) -> dict[str, Any]:
        return {"text": self.text} | super().to_dict()

    def _repr_html_(self) -> str:
        return f'<p class="tex2jax_ignore mathjax_ignore">{escape(self.text)}</p>{super()._repr_html_()}'
