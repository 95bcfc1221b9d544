"""What a child process costs, from its start to its exit."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of resident memory
    printed: str


def run(command: list[str], environment: dict[str, str]) -> Cost:
    """A child's peak starts at its parent's, so the caller must hold no data."""
    started = time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as child:
        printed = child.stdout.read()
        _, status, used = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"{command[1:]} ended with status {child.returncode}: {printed[:500]}")
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - started, used.ru_utime + used.ru_stime, peak / 1e6, printed)
