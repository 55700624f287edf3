"""What one `rendezvous` command costs in a new process. Needs Linux."""

import subprocess
import sys
from typing import NamedTuple

# A child's peak counts its parent's memory at the fork, so a small process stands in between.
_MEASURE_CHILD = """
import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6)
sys.exit(status not in (0, 1))
"""


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float
    """Of the largest process."""


def command_cost(*arguments, environment=None):
    command = [sys.executable, "-c", _MEASURE_CHILD, sys.executable, "-m", "rendezvous", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    # Status 1 is `locate` finding nothing, but also a crash.
    if done.returncode or "Traceback" in done.stderr:
        sys.exit(done.stderr)
    return Cost(*map(float, done.stdout.split()))
