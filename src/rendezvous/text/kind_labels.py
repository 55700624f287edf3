"""The label of a place that has no name, which a map gives as its kind in English, in another language."""

from __future__ import annotations

from functools import cache

from rendezvous.maps import tags
from rendezvous.text.language import load_language
from rendezvous.text.templates import has_templates, read_templates


def label_in(code: str, label: str, category: str) -> str:
    """`category` is the place's main tag. A name stays as it is, as does a kind that the language lacks."""
    key, _, value = category.partition("=")
    word = _kind_words(code).get(category)
    return word if word and label == tags.label({key: value}) else label


@cache
def _kind_words(code: str) -> dict[str, str]:
    """By tag. A kind is not named for a tag that it only takes in: not every place of worship is a church."""
    kinds = read_templates(code, "kinds") if has_templates(code, "kinds") else {}
    keys = {one.tags[0]: one.words[0] for one in reversed(load_language().categories)}
    keys |= {key: key for key in kinds if "=" in key}
    return {tag: kinds[key][0].partition(" (")[0] for tag, key in keys.items() if key in kinds}
