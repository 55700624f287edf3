"""The commands and Python examples of every page run, in order, in a folder of that page's own."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
import typer

from rendezvous.cli import app_with
from rendezvous.locator import DEMO_MAP

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(
    r"(?P<excuse><!-- not run: \S.* -->\n+)?^```(?P<language>\w*)\n(?P<code>(?s:.*?))^```$", re.MULTILINE
)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def examples(page):
    blocks = BLOCK.finditer(page.read_text("utf-8"))
    return [
        (b["language"], b["code"]) for b in blocks if b["language"] in ("sh", "python") and not b["excuse"]
    ]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copy(DEMO_MAP, tmp_path / "helsinki.rvmap")
    shutil.copytree(ROOT / "docs" / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    names = {"__name__": "example"}
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for line in filter(str.strip, code.replace("\\\n", " ").splitlines()):
            shell = ["bash", "-o", "pipefail", "-c", line]
            done = subprocess.run(
                shell, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=300
            )
            assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"


@each_page
def test_no_example_hides_under_another_language_name(page):
    languages = {block["language"] for block in BLOCK.finditer(page.read_text("utf-8"))}
    assert languages.isdisjoint({"bash", "shell", "console", "py", "python3", "pycon"})


@each_page
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    for target, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in readme] == []


def test_the_manual_lists_every_command():
    commands = typer.main.get_command(app_with()).commands
    names = [*commands, *(f"map {name}" for name in commands["map"].commands)]
    manual = (ROOT / "docs" / "cli.md").read_text("utf-8")
    assert [name for name in names if f"`{name}" not in manual] == []
