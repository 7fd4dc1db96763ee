"""Timing and printing, the same way for every row."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best of a few runs, after one that loads and compiles."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def process(command: Sequence[object]) -> tuple[float, float]:
    """The seconds and peak megabytes of a whole process."""
    start = time.perf_counter()
    child = subprocess.Popen([*MEASURED, *map(str, command)], stdout=subprocess.PIPE)
    peak = child.communicate()[0]
    if child.returncode:
        raise SystemExit(f"failed: {command[:4]}")
    return time.perf_counter() - start, int(peak) / 1024


# A child of this large process would report our peak as its own, so a small one stands between.
MEASURED = [
    sys.executable,
    "-Sc",
    "import os, sys\n"
    "quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]\n"
    "pid = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)\n"
    "_, status, usage = os.wait4(pid, 0)\n"
    "print(usage.ru_maxrss)\n"
    "sys.exit(status != 0)",
]


def heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
