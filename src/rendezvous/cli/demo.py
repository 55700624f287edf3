"""`rendezvous demo`."""

from __future__ import annotations

import shlex
import tomllib
from importlib.resources import files

from rendezvous.cli.answers import say_answer
from rendezvous.cli.options import ModelOption, open_locator
from rendezvous.cli.terminal import say
from rendezvous.locator import DEMO_MAP


def demo(model: ModelOption = None) -> None:
    """Locate a few descriptions on the bundled map of central Helsinki."""
    locator = open_locator(DEMO_MAP, model)
    examples = tomllib.loads((files("rendezvous.cli") / "demo.toml").read_text("utf-8"))["examples"]
    for example in examples:
        start = example.get("start")
        say(f'"{example["text"]}"' + (f" (from {start})" if start else ""), colour="cyan")
        say_answer(locator.locate(example["text"], start=start, top=2))
        say()
    say(f"Map of central Helsinki: {locator.map.info.attribution}")
    say(f"Try your own: rendezvous locate TEXT --map {shlex.quote(str(DEMO_MAP))}")
