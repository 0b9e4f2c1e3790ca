#!/usr/bin/env python3
"""Usage: profiler.py BUILD ROUNDS [PROGRAM]...

What heap profiling adds to the real programs' CPU time, in snug and in jemalloc, each at its default
of one sample in 512 KiB.

A machine's speed varies by more than that from run to run. So perf splits each run's time into the
allocator's, with the loader and the unwinder that it calls, and the program's own, which serves as
the clock. That leaves out the kernel's time; the plain ratio of whole runs is printed beside it.
"""

import random
import re
import statistics
import sys
import tempfile
from pathlib import Path

from racing import output_of
from workloads import interpreters_and_compilers

ALLOCATOR = re.compile("libsnugmalloc|libjemalloc|libgcc_s|libunwind|ld-linux")
SAMPLES_PER_SECOND = 20000


def samples(command: list[str]) -> tuple[int, int, int]:
    """Those in the allocator, those in the program, and all."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["-qBN", "--no-bpf-event", "-e", "cpu-clock", f"-F{SAMPLES_PER_SECOND}"]
        output_of(["perf", "record", *options, "-o", f"{folder}/data", *command])
        lines = output_of(["perf", "script", "-i", f"{folder}/data", "-Fip,dso"]).splitlines()
    allocator = sum(1 for line in lines if ALLOCATOR.search(line))
    return allocator, sum("kernel" not in line for line in lines) - allocator, len(lines)


def added(command: list[str], library: str, setting: str) -> tuple[float, float]:
    """As shares of a run without profiling: in the allocator, and in all."""
    runs = {
        is_on: samples(["env", f"LD_PRELOAD={library}", *([setting] if is_on else []), *command])
        for is_on in random.sample([False, True], 2)
    }
    (allocator, program, whole), (allocator_on, program_on, whole_on) = runs[False], runs[True]
    return (allocator_on * program / program_on - allocator) / whole, whole_on / whole - 1


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    allocators = [
        (str(Path(sys.argv[1], "libsnugmalloc.so").resolve()), "SNUG_PROFILE=1"),
        ("libjemalloc.so.2", "MALLOC_CONF=prof:true"),
    ]
    commands = interpreters_and_compilers()
    print("| Program | snug | snug, whole runs | jemalloc | jemalloc, whole runs |")
    print("|---|---|---|---|---|")
    for name in sys.argv[3:] or commands:
        rounds = [
            [share for each in allocators for share in added(commands[name], *each)]
            for _ in range(int(sys.argv[2]))
        ]
        medians = (f"{statistics.median(column):+.1%}" for column in zip(*rounds))
        print(f"| {name} |", " | ".join(medians), "|", flush=True)


if __name__ == "__main__":
    main()
