#!/usr/bin/env python3
"""Usage: profiler.py BUILD ROUNDS|instructions

What heap profiling adds to the real programs, in snug and in jemalloc, each at its default of one
sample in 512 KiB. With ROUNDS, it is the median ratio of the CPU times of runs that are side by
side. With "instructions", Valgrind counts those, which leaves out the kernel and the caches.
"""

import random
import resource
import statistics
import sys
import tempfile
from pathlib import Path

from racing import Environment, output_of
from workloads import ENVIRONMENT, interpreters_and_compilers


def cpu_seconds(command: list[str], environment: Environment) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    output_of(command, environment)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def instructions(command: list[str], environment: Environment) -> float:
    with tempfile.TemporaryDirectory() as folder:
        counter = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--trace-children=yes"]
        output_of([*counter, f"--cachegrind-out-file={folder}/%p", *command], environment)
        return sum(int(file.read_text().split()[-1]) for file in Path(folder).iterdir())


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    is_counted = sys.argv[2] == "instructions"
    cost, rounds = (instructions, 1) if is_counted else (cpu_seconds, int(sys.argv[2]))
    allocators = {
        "snug": (str(Path(sys.argv[1], "libsnugmalloc.so").resolve()), {"SNUG_PROFILE": "1"}),
        "jemalloc": ("libjemalloc.so.2", {"MALLOC_CONF": "prof:true"}),
    }

    def ratio(command: list[str], library: str, setting: Environment) -> float:
        off = ENVIRONMENT | {"LD_PRELOAD": library}
        order = random.sample([False, True], 2)
        costs = {is_on: cost(command, off | setting if is_on else off) for is_on in order}
        return costs[True] / costs[False]

    def print_row(name: str, ratios: list[float]) -> None:
        print(f"| {name} |", " | ".join(f"{each - 1:+.1%}" for each in ratios), "|", flush=True)

    print("| Program |", " | ".join(allocators), "|\n|---|---|---|")
    rows = []
    for name, command in interpreters_and_compilers().items():
        runs = [[ratio(command, *each) for each in allocators.values()] for _ in range(rounds)]
        rows.append([statistics.median(column) for column in zip(*runs)])
        print_row(name, rows[-1])
    print_row("Geometric mean", [statistics.geometric_mean(column) for column in zip(*rows)])


if __name__ == "__main__":
    main()
