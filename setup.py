"""Compiles kernels/. Everything else about the package is in pyproject.toml.

Where the machine has no C++20 compiler, or RENDEZVOUS_ZIG_TARGET is set, the build takes Zig's from PyPI.
"""

import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

from pybind11.setup_helpers import Pybind11Extension
from setuptools import Distribution, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, CompileError, PlatformError

# These let the compiler vectorise loops that hold square roots, comparisons and sums.
FLAGS = ["-O3", "-g0", "-fno-math-errno", "-fno-trapping-math", "-fopenmp-simd"]
# The vectoriser of earlier releases crashes on kernels/nearest.hpp.
ZIG = "ziglang>=0.17.1,<0.18"
# Such as x86_64-linux-gnu.2.28, for a wheel that runs on other machines.
ZIG_TARGET = os.environ.get("RENDEZVOUS_ZIG_TARGET")
# A named C library is one that Zig brings, and the machine need not have its headers.
OWN_TARGET = f"{platform.machine()}-linux-gnu.2.28" if platform.libc_ver()[0] == "glibc" else "native"
PROBE = "#include <bit>\n#include <numbers>\n#include <span>\nstd::span<int> numbers;\n"


def has_compiler() -> bool:
    """Whether C++20 compiles and links here. A compiler on the path may be too old, or only a stub."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.cpp")
        source.write_text(PROBE + 'extern "C" void* PyInit_probe() { return nullptr; }\n')
        probe = Pybind11Extension("probe", [str(source)], cxx_std=20)
        command = build_ext(Distribution({"ext_modules": [probe]}))
        command.build_lib = command.build_temp = folder
        command.ensure_finalized()
        try:
            command.run()
        except (CCompilerError, PlatformError, OSError):
            return False
    return True


class ZigBuild(build_ext):
    def build_extension(self, ext: Pybind11Extension) -> None:
        output = Path(self.get_ext_fullpath(ext.name))
        output.parent.mkdir(parents=True, exist_ok=True)
        linking = {
            "darwin": ["-undefined", "dynamic_lookup"],
            "win32": [*(f"-L{path}" for path in self.library_dirs), "-lpython{}{}".format(*sys.version_info)],
        }
        done = subprocess.run(
            [
                *(sys.executable, "-m", "ziglang", "c++", "-std=c++20", "-shared", "-s", "-w", *FLAGS),
                # Zig would otherwise use every instruction of this processor, and pip keeps what it builds.
                *("-target", ZIG_TARGET or OWN_TARGET, "-mcpu=baseline", "-DNDEBUG", "-fvisibility=hidden"),
                *(f"-I{path}" for path in [*ext.include_dirs, *self.include_dirs]),
                *ext.sources,
                *linking.get(sys.platform, []),
                *("-o", str(output)),
            ],
            # Zig first builds its own C++ library, with thousands of warnings.
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode:
            raise CompileError(f"Zig could not compile the kernels:\n{done.stderr[-5000:]}")


needs_zig = bool(ZIG_TARGET) or not has_compiler()
setup(
    # The build backend hands these to pip, which installs them for the build alone.
    setup_requires=[ZIG] if needs_zig else [],
    cmdclass={"build_ext": ZigBuild} if needs_zig else {},
    ext_modules=[
        Pybind11Extension(
            "rendezvous._kernels",
            ["kernels/module.cpp"],
            depends=[path.as_posix() for path in sorted(Path("kernels").glob("*.hpp"))],
            cxx_std=20,
            extra_compile_args=[] if sys.platform == "win32" else FLAGS,
        )
    ],
)
