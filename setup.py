"""Compiles kernels/. Everything else about the package is in pyproject.toml."""

import sys
from pathlib import Path

from pybind11.setup_helpers import Pybind11Extension
from setuptools import setup

# These let the compiler vectorise loops that hold square roots, comparisons and sums.
FLAGS = ["-O3", "-g0", "-fno-math-errno", "-fno-trapping-math", "-fopenmp-simd"]

setup(
    ext_modules=[
        Pybind11Extension(
            "rendezvous._kernels",
            ["kernels/module.cpp"],
            depends=[path.as_posix() for path in sorted(Path("kernels").glob("*.hpp"))],
            cxx_std=20,
            extra_compile_args=[] if sys.platform == "win32" else FLAGS,
        )
    ]
)
