"""Templates with nested alternatives, read from the files in languages/CODE/templates/.

    (a|b)   one of them           <table.key>   another rule; <key> is one of the same table, or of [common]
    [a|b]   one of them or none   {slot}        a value from the caller
    3* a    three times as likely \\(            the character itself
    {=f}    the article of that   {slot:form}   the value with that form of its article, such as "of the",
            gender                              or that form of a compass point; see grammar.toml

An alternative that needs a slot which the caller did not give is never chosen. The first alternative
that can be chosen is the plain one, and leaves out what is optional: descriptions for people use only that.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from random import Random
from typing import Any, Literal, NamedTuple

from rendezvous.text.language import read_data

_TOKEN = re.compile(r"\\.|[()\[\]|]|<[\w.]+>|\{=?\w+(?::\w+)?\}|[^\\()\[\]|<{]+")
_WEIGHT = re.compile(r"(?:(\d+)\* )?(.*)", re.DOTALL)
# The forms that every language has: the definite article, the indefinite, and none.
THE, A, BARE = "the", "a", "bare"
NO_GENDER = "none"


class MissingSlotError(LookupError):
    """No alternative of a template can do with the slots that it was given."""


class Piece(NamedTuple):
    """A stretch of text and what it is. `row` is the site that a name or a street stands for.

    An article has a `gender` and a `form`, and no text until describe/agreement.py sees the word after it.
    """

    text: str
    role: Literal["words", "name", "category", "street", "number", "coordinate", "article"] = "words"
    row: int = -1
    gender: str = NO_GENDER
    form: str = THE
    forms: Mapping[str, str] | None = None
    """Of a word whose forms are listed."""


Text = list[Piece]
Slots = Mapping[str, str | Text]


@dataclass(frozen=True)
class _Alternative:
    parts: tuple[Piece | str | list[_Alternative], ...]
    """Fixed words, a "<rule>" or "{slot}", or a further choice."""
    needs: frozenset[str]


def article(gender: str, form: str = THE) -> Piece:
    return Piece("", "article", gender=gender, form=form)


def _in_form(text: Text, form: str) -> Text:
    first, *rest = [piece for piece in text if piece.text or piece.role == "article"]
    if first.forms:
        return [Piece(first.forms[form]), *rest]
    if first.role != "article":
        return [article(NO_GENDER, form), *text]
    return [first._replace(form=f"{A}_{form}" if first.form == A and form != BARE else form), *rest]


def has_templates(code: str, name: str) -> bool:
    return files("rendezvous").joinpath("languages", code, "templates", f"{name}.toml").is_file()


def read_templates(code: str, name: str) -> dict[str, Any]:
    return read_data(code, "templates", f"{name}.toml")


def _parse(tokens: Iterator[str], table: str, known: set[str]) -> list[_Alternative]:
    """The alternatives up to the next closing bracket."""
    branches: list[list[Piece | str | list[_Alternative]]] = [[]]
    for token in tokens:
        if token in ")]":
            break
        if token == "|":
            branches.append([])
        elif token in "([":
            inner = _parse(tokens, table, known)
            branches[-1].append([_Alternative((), frozenset())] * len(inner) * (token == "[") + inner)
        elif token[0] == "<":
            name = token[1:-1]
            rules = [rule for rule in (f"{table}.{name}", name, f"common.{name}") if rule in known]
            if not rules:
                raise LookupError(f"[{table}] uses the rule {token}, which there is not")
            branches[-1].append(rules[0])
        elif token.startswith("{="):
            branches[-1].append(article(*token[2:-1].split(":")))
        else:
            branches[-1].append(token if token[0] == "{" else Piece(token.removeprefix("\\")))
    return [_Alternative(tuple(parts), _needs(parts)) for parts in branches]


def _needs(parts: Sequence[Piece | str | list[_Alternative]]) -> frozenset[str]:
    needs = {part[1:-1].partition(":")[0] for part in parts if isinstance(part, str) and part[0] == "{"}
    for part in parts:
        if isinstance(part, list):
            needs |= frozenset.intersection(*(inner.needs for inner in part))
    return frozenset(needs)


class Grammar:
    """Rules by name: `key` in `[table]` of any of the files is the rule "table.key"."""

    def __init__(self, code: str, *file_names: str) -> None:
        lines = {
            (table, key): templates
            for name in file_names
            for table, rules in read_templates(code, name).items()
            for key, templates in rules.items()
        }
        known = {f"{table}.{key}" for table, key in lines}
        self._rules: dict[str, list[_Alternative]] = {name: [] for name in known}
        for (table, key), templates in lines.items():
            for line in templates:
                weight, template = _WEIGHT.findall(line)[0]
                parsed = _parse(iter(_TOKEN.findall(template)), table, known)
                self._rules[f"{table}.{key}"] += parsed * int(weight or 1)

    def __contains__(self, rule: str) -> bool:
        return rule in self._rules

    def expand(self, rule: str, slots: Slots, random: Random | None) -> Text:
        """Any of the rule's wordings or, with no `random`, the plain one."""
        text: Text = []
        self._expand(self._rules[rule], slots, frozenset(slots), random, text)
        return text

    def say(self, rule: str, random: Random | None, **slots: str) -> str:
        """A rule's expansion as a plain string."""
        return "".join(piece.text for piece in self.expand(rule, slots, random))

    def _expand(
        self,
        choice: list[_Alternative],
        slots: Slots,
        given: frozenset[str],
        random: Random | None,
        text: Text,
    ) -> None:
        chosen = choice[int(random.random() * len(choice)) if random else 0]
        if not chosen.needs <= given:
            possible = [other for other in choice if other.needs <= given]
            if not possible:
                raise MissingSlotError(
                    f"a template needs the slots {sorted(chosen.needs - given)}, and has {sorted(given)}"
                )
            chosen = random.choice(possible) if random else possible[0]
        for part in chosen.parts:
            if isinstance(part, Piece):
                text.append(part)
            elif isinstance(part, list):
                self._expand(part, slots, given, random, text)
            elif part[0] != "{":
                self._expand(self._rules[part], slots, given, random, text)
            else:
                name, _, form = part[1:-1].partition(":")
                value = slots[name]
                pieces = [Piece(value)] if isinstance(value, str) else value
                text += _in_form(pieces, form) if form else pieces


# What holds for the writing of every language.
WRITING = read_data("writing.toml")
