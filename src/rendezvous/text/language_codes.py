"""The languages that there are: one for each folder of languages/."""

from __future__ import annotations

from functools import cache
from importlib.resources import files

from rendezvous.errors import InputError

ENGLISH = "en"


@cache
def language_codes() -> tuple[str, ...]:
    """English comes first."""
    folders = files("rendezvous").joinpath("languages").iterdir()
    codes = [folder.name for folder in folders if folder.joinpath("words.toml").is_file()]
    return tuple(sorted(codes, key=lambda code: (code != ENGLISH, code)))


def checked_language(value: str | None) -> str | None:
    """The code of a language that is given as "es", "ES" or "pt-BR". None or a blank gives None."""
    if value is not None and not isinstance(value, str):
        raise InputError(f"the language must be a code such as 'es', not {type(value).__name__}")
    if not (value and value.strip()):
        return None
    code = value.strip().lower().replace("_", "-").partition("-")[0]
    if code not in language_codes():
        raise InputError(f"there is no language {value[:40]!r}: use one of {', '.join(language_codes())}")
    return code
