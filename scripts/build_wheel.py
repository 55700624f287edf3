"""Build a manylinux wheel for this Python, and try it in a clean environment outside the checkout.

Usage: python scripts/build_wheel.py [FOLDER]
The wheel goes in FOLDER, or else in dist/. It needs Linux, and neither Docker nor a compiler.
"""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# The wheels of NumPy and ONNX Runtime need as much.
GLIBC = "2.28"


def main(folder: Path) -> None:
    machine = platform.machine()
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)

        def run(environment: str, *command: object, **settings: str) -> None:
            programs = work / environment / "bin"
            if not programs.exists():
                venv.create(programs.parent, with_pip=True)
            settings |= {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": ""}
            subprocess.run(list(map(str, command)), cwd=work, env=os.environ | settings, check=True)

        run("tools", "pip", "install", "-q", "auditwheel", "build", "patchelf")
        # This goes by way of a source distribution, so nothing that was compiled before gets in.
        target = f"{machine}-linux-gnu.{GLIBC}"
        run("tools", "python", "-m", "build", "-q", "-o", "built", ROOT, RENDEZVOUS_ZIG_TARGET=target)
        tag = f"manylinux_{GLIBC.replace('.', '_')}_{machine}"
        run("tools", "auditwheel", "repair", "--plat", tag, "--only-plat", *work.glob("built/*.whl"))
        (wheel,) = work.glob("wheelhouse/*.whl")
        run("clean", "pip", "install", "-q", wheel)
        run("clean", "rendezvous", "demo")
        folder.mkdir(exist_ok=True)
        print(shutil.copy(wheel, folder))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist")
