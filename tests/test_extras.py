"""With no extra installed, the everyday commands work, and the others name their extra before any work."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from servers import serving

from rendezvous.locator import DEMO_MAP

EXAMPLES = Path(__file__).parents[1] / "docs" / "examples"
ABSENT = ["distributed", "geopandas", "matplotlib", "pandas", "PIL", "pyarrow", "pyproj", "scipy", "torch"]
HIDE = f"""
import sys

class Hide:
    def find_spec(self, name, *_):
        if name in {ABSENT}:
            raise ModuleNotFoundError(f"No module named {{name!r}}", name=name)

sys.meta_path.insert(0, Hide())
"""


@pytest.fixture(autouse=True)
def _without_extras(tmp_path, monkeypatch):
    """Every process that a test starts, and every worker of that, lacks the libraries."""
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    (tmp_path / "sitecustomize.py").write_text(HIDE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("RENDEZVOUS_MAP", str(DEMO_MAP))


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize(
    "commands",
    [
        ["batch calls.csv -o a.xlsx --workers 2", "batch a.xlsx -o b.json", "batch b.json -o c.geojson"],
        ["describe --at 60.1690,24.9430", "describe --rows 2"],
        ["evaluate goals.jsonl --against center --save answers.csv"],
        [
            "map build village.osm -o village.rvmap --places landmarks.csv",
            "map graph village.rvmap -o a.graphml",
        ],
        ["paper table1 goals.jsonl", "paper table3 goals.jsonl"],
    ],
    ids=lambda commands: commands[0].split()[0],
)
def test_the_everyday_commands_need_none(commands):
    for command in commands:
        done = python("-m", "rendezvous", *command.split())
        assert done.returncode == 0, done.stderr


def test_the_server_needs_only_its_own(tmp_path):
    with serving(tmp_path) as server:
        assert server.post("/v1/locate", json={"text": "Savoy Theatre"}).json()["status"] == "located"
        assert server.post("/v1/describe", json={"at": [60.1690, 24.9430]}).json()["text"]
        assert server.get("/web/maps").json()[0]["name"] == "helsinki"


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ("locate Stockmann --plot answer.png", "plot"),
        ("evaluate goals.jsonl --report report.html", "plot"),
        ("evaluate goals.jsonl --save answers.parquet", "tables"),
        ("batch calls.csv -o located.parquet", "tables"),
        ("batch calls.parquet -o located.csv", "tables"),
        ("batch calls.csv -o located.csv --start-crs EPSG:3067", "tables"),
    ],
)
def test_a_missing_one_is_named_before_the_map_is_opened(command, extra, tmp_path):
    (tmp_path / "calls.parquet").write_bytes(b"PAR1")
    done = python("-m", "rendezvous", *command.split(), "--map", "absent.rvmap")
    assert (done.returncode, done.stdout) == (2, "")
    assert re.fullmatch(rf"error: \w+ is not installed: .*\[{extra}\].*\n", done.stderr)


@pytest.mark.parametrize(
    ("statement", "extra"),
    [
        ("from rendezvous.plot import write_plot", "plot"),
        ("Locator.from_file(DEMO_MAP).locate_many([('Stockmann', (0, 0))], start_crs='EPSG:3067')", "tables"),
    ],
)
def test_python_raises_an_error_that_names_it(statement, extra):
    done = python("-c", f"from rendezvous.locator import DEMO_MAP, Locator; {statement}")
    assert re.fullmatch(
        rf"rendezvous.errors.MissingExtraError: .*\[{extra}\].*", done.stderr.splitlines()[-1]
    )
