"""Runs things under each allocator: whole commands through snug compare, others directly."""

import json
import random
import resource
import statistics
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from workloads import ENVIRONMENT

Figures = dict[str, dict[str, float]]  # by row, then by allocator
Environment = dict[str, str]


def output_of(command: list[str], environment: Environment = ENVIRONMENT) -> str:
    """Raises CalledProcessError, with the command's messages, if it fails."""
    return subprocess.run(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=True,
    ).stdout


@dataclass
class Track:
    build: Path
    scratch: Path
    runs: int
    compare_options: list[str]

    def compare(self, command: list[str], runs: int | None = None) -> list[dict[str, Any]]:
        """What snug compare reports for each allocator, with glibc first."""
        options = [*self.compare_options, "--json", f"--runs={runs or self.runs}"]
        race = json.loads(output_of([f"{self.build}/snug", "compare", *options, "--", *command]))
        if not race["output_compared"] or any(each["exit_status"] for each in race["allocators"]):
            sys.exit(f"{' '.join(command)}: fails, or its output varies")
        return list(race["allocators"])

    @cached_property
    def libraries(self) -> dict[str, Path]:
        """By name, each verified to serve malloc."""
        return {each["name"]: Path(each["library"]) for each in self.compare(["true"], runs=2)}

    @cached_property
    def environments(self) -> dict[str, Environment]:
        """Preloads through links, since LD_PRELOAD cannot hold a path with a space."""
        environments = {}
        for number, (name, library) in enumerate(self.libraries.items()):
            link = self.scratch / f"allocator{number}.so"
            link.symlink_to(library)
            environments[name] = ENVIRONMENT | {"LD_PRELOAD": str(link)}
        return environments

    def medians(self, measure: Callable[[Environment], dict[str, float]]) -> Figures:
        """Calls `measure` under each allocator, in a new order for each run."""
        results: dict[str, list[dict[str, float]]] = {name: [] for name in self.environments}
        for _ in range(self.runs):
            for name in random.sample(list(results), len(results)):
                results[name].append(measure(self.environments[name]))
        return {
            row: {name: statistics.median(run[row] for run in results[name]) for name in results}
            for row in results["glibc"][0]
        }

    def figures_of(
        self, environment: Environment, program: str, *arguments: str
    ) -> dict[str, float]:
        """What one run of a micro-benchmark prints; beside its memory, also its CPU time."""
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        text = output_of([f"{self.build}/bench/bench_{program}", *arguments], environment)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        pairs = (line.split("\t") for line in text.splitlines())
        figures = {label: float(number) for label, number in pairs}
        return figures | {"seconds": seconds} if "memory" in figures else figures

    def self_timed(self, program: str, *arguments: str) -> Figures:
        return self.medians(lambda environment: self.figures_of(environment, program, *arguments))
