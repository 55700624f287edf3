"""A copy installed outside the checkout runs the demo with no torch and no network, and is small.

Installing it fetches the dependencies from the package index, as a user's install does.
"""

import os
import re
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LARGEST_MB = 400
NO_NETWORK = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.__new__", "socket.getaddrinfo") and os._exit(99))
"""
# Optimising takes most of a build's time. Every other test runs the optimised kernels.
QUICK_COMPILER = f'#!/bin/sh\nexec {os.environ.get("CXX", "c++")} "$@" -O0\n'


class Installation:
    def __init__(self, folder):
        self.folder = folder
        venv.create(folder / "venv", with_pip=True)
        (folder / "sitecustomize.py").write_text(NO_NETWORK)
        (folder / "c++").write_text(QUICK_COMPILER)
        (folder / "c++").chmod(0o755)

    def run(self, program, *arguments, offline=True):
        settings = os.environ | {"PYTHONPATH": str(self.folder) if offline else ""}
        settings["CXX"] = str(self.folder / "c++")
        command = [self.folder / "venv" / "bin" / program, *arguments]
        return subprocess.run(command, cwd=self.folder, env=settings, capture_output=True, text=True)

    def pip(self, *arguments):
        done = self.run("pip", *arguments, offline=False)
        assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Installed from the source distribution of the committed files, so that neither may lack anything."""
    if not (ROOT / ".git").exists():
        pytest.skip("this copy of the project is not a git checkout")
    folder = tmp_path_factory.mktemp("elsewhere")
    subprocess.run(["git", "clone", "--quiet", ROOT, folder / "clone"], check=True)
    build = "from setuptools.build_meta import build_sdist; build_sdist('..')"
    subprocess.run([sys.executable, "-c", build], cwd=folder / "clone", check=True, capture_output=True)
    installation = Installation(folder)
    installation.pip("install", next(folder.glob("*.tar.gz")))
    return installation


def test_the_demo_runs_with_no_torch_and_no_network(installed):
    assert installed.run("python", "-c", "import socket; socket.socket()").returncode == 99
    assert "No module named 'torch'" in installed.run("python", "-c", "import torch").stderr

    demo = installed.run("rendezvous", "demo")

    assert (demo.returncode, demo.stderr) == (0, "")
    assert len(re.findall(r"^Located.*\n  60\.1\d+, 24\.9\d+$", demo.stdout, re.MULTILINE)) >= 2
    assert str(installed.folder) in demo.stdout.splitlines()[-1]


def test_the_base_install_is_small(installed):
    """The whole virtual environment, with pip and the compiled modules, as `du -m` counts it."""
    usage = subprocess.run(
        ["du", "-sm", installed.folder / "venv"], capture_output=True, text=True, check=True
    )
    assert int(usage.stdout.split()[0]) < LARGEST_MB


def test_a_command_whose_extra_is_missing_names_it(installed):
    done = installed.run("rendezvous", "serve")
    assert done.returncode == 2
    assert re.fullmatch(r"error: .*\[server\].*\n", done.stderr)
