"""Imports point one way, and the heavy libraries load only where they are used."""

import ast
import subprocess
import sys
from pathlib import Path

import rendezvous

PACKAGE = Path(rendezvous.__file__).parent
# A part may import those on later lines.
LAYERS = """
    __main__
    cli
    study
    server
    paper
    training
    evaluation
    __init__
    locator
    batch
    pictures
    describe
    resolve
    language
    maps
    tables
    answer notebook
    points drafts processes
    geo errors progress _kernels
"""
DEPTH = {part: depth for depth, line in enumerate(LAYERS.splitlines()) for part in line.split()}


def imports():
    """Each (file, its part of the package, module that it imports)."""
    for path in sorted(PACKAGE.rglob("*.py")):
        parts = path.relative_to(PACKAGE).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((path, parts[0], alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{path} has a relative import"
                yield from ((path, parts[0], f"{node.module}.{alias.name}") for alias in node.names)


def test_imports_point_down():
    upward = []
    for path, part, module in imports():
        assert part in DEPTH, f"give {part} a layer"
        top, _, inner = module.partition(".")
        if top == "rendezvous" and DEPTH.get(inner.partition(".")[0], DEPTH["__init__"]) < DEPTH[part]:
            upward.append(f"{path.relative_to(PACKAGE)} imports {module}")
    assert upward == []


def test_only_training_and_the_papers_models_import_torch():
    users = {part for _, part, module in imports() if module.partition(".")[0] == "torch"}
    assert users == {"training", "paper"}


def test_locating_on_a_built_map_loads_no_library_of_another_command():
    command = [sys.executable, "-X", "importtime", "-m", "rendezvous", "locate", "Stockmann"]
    done = subprocess.run([*command, "--map", rendezvous.locator.DEMO_MAP], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-500:]
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in loaded
    heavy = {"fastapi", "httpx", "matplotlib", "openpyxl", "osmium", "pandas", "pyarrow", "pyproj", "torch"}
    assert loaded & {*heavy, "scipy", "shapely"} == set()


def test_exporting_a_study_loads_no_plotting_library():
    script = "import sys, rendezvous.research.study.export; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
