"""Imports point one way, a name means one thing, and the heavy libraries load only where they are used."""

import ast
import subprocess
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

from rendezvous.locator import DEMO_MAP

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src" / "rendezvous"
# A part may import only those on later lines. A study's pages are built from the server's parts.
LAYERS = """
    __main__
    cli
    research
    server training mcp_tools
    evaluation plot
    __init__
    locator
    batch describe suggest
    resolve
    relations
    link
    index
    text
    languages
    maps
    tables
    answer
    notebook points files processes
    _kernels
    geo extras progress
    errors
"""
DEPTH = {part: depth for depth, line in enumerate(LAYERS.splitlines()) for part in line.split()}


def nodes(path):
    return ast.walk(ast.parse(path.read_bytes()))


def module_name(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")


def part_of(module):
    return f"{module}.__init__".split(".")[1]


MODULES = {module_name(path): path for path in sorted([*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.pyi")])}


def imported_by(path):
    """Every module that a file imports: at its top, inside a function, or only for its types."""
    for node in nodes(path):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            inner = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in inner)


IMPORTS = {module: set(imported_by(path)) for module, path in MODULES.items()}
OWN_IMPORTS = {
    module: sorted(other for other in others if other.partition(".")[0] == "rendezvous")
    for module, others in IMPORTS.items()
}


def test_every_part_has_a_layer():
    assert set(map(part_of, MODULES)) - DEPTH.keys() == set()


def test_every_import_names_a_module_that_exists():
    """An import inside a function would otherwise fail only when its command is run."""
    scripts = [*ROOT.glob("benchmarks/*.py"), *ROOT.glob("scripts/*.py")]
    named = {(path.name, name) for path in [*MODULES.values(), *scripts] for name in imported_by(path)}
    assert {pair for pair in named if pair[1].startswith("rendezvous") and pair[1] not in MODULES} == set()


def test_imports_point_down():
    upward = [
        f"{module} imports {other}"
        for module, others in OWN_IMPORTS.items()
        for other in others
        if part_of(other) != part_of(module) and DEPTH[part_of(other)] <= DEPTH[part_of(module)]
    ]
    assert upward == []


def test_no_modules_import_each_other_in_a_circle():
    try:
        TopologicalSorter(OWN_IMPORTS).prepare()
    except CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])))


def test_no_private_part_of_the_locator_is_used_elsewhere():
    def private_attributes(path, *, of_self):
        for node in nodes(path):
            is_private = isinstance(node, ast.Attribute) and node.attr[0] == "_" and node.attr[-1] != "_"
            if is_private and (ast.unparse(node.value) == "self") == of_self:
                yield node.attr

    private = set(private_attributes(PACKAGE / "locator.py", of_self=True))
    assert private
    uses = [
        f"{path.name} uses {name}"
        for folder in ("src", "benchmarks", "scripts", "tests")
        for path in sorted((ROOT / folder).rglob("*.py"))
        for name in private.intersection(private_attributes(path, of_self=False))
        if path != PACKAGE / "locator.py"
    ]
    assert uses == []


def test_no_class_name_is_defined_twice():
    homes = defaultdict(list)
    for module, path in MODULES.items():
        for node in nodes(path):
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(module)
    assert {name: modules for name, modules in homes.items() if len(modules) > 1} == {}


@pytest.mark.parametrize("library", ["scipy", "torch"])
def test_only_training_and_the_papers_models_import(library):
    users = {
        module for module, others in IMPORTS.items() if any(o.partition(".")[0] == library for o in others)
    }
    assert {module.rpartition(".")[0] for module in users} == {
        "rendezvous.training",
        "rendezvous.research.paper.t5",
    }


def test_locating_on_a_built_map_loads_no_library_of_another_command():
    command = [sys.executable, "-X", "importtime", "-m", "rendezvous", "locate", "Stockmann"]
    done = subprocess.run([*command, "--map", DEMO_MAP], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-500:]
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in loaded
    heavy = {"fastapi", "httpx", "matplotlib", "openpyxl", "osmium", "pandas", "pyarrow", "pyproj", "torch"}
    assert loaded & {*heavy, "scipy", "shapely"} == set()


def test_exporting_a_study_loads_no_plotting_library():
    script = "import sys, rendezvous.research.study.export; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
