#!/usr/bin/env python3
"""Races snug against its peers, and writes a Markdown file per section and a chart."""

import json
import os
import platform
import random
import re
import signal
import statistics
import subprocess
import sys
import tempfile
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import chart
import redis_churn
import search
import workloads
from racing import Figures, Track, output_of
from tables import mean_ratios, number, plain_table, ratio_table, table

ROOT = Path(__file__).resolve().parent.parent
START_UP_RUNS = 200  # each takes about a millisecond
BYTES_PER_LIVE_BLOCK = 64  # in bench_scaling, with room for a wasteful allocator


def race(track: Track, commands: dict[str, list[str]], runs: int = 0) -> tuple[str, list[Figures]]:
    """The tables of time and of peak RSS, and their figures."""
    results = {row: track.compare(command, runs) for row, command in commands.items()}
    text, all_figures = "", []
    for key, title, unit, scale in [
        ("wall_seconds", "Time", "ms", 1000),
        ("peak_rss_bytes", "Peak RSS", "MiB", 1 / 2**20),
    ]:
        cells = {row: {each["name"]: each[key] for each in results[row]} for row in results}
        figures = {
            row: {name: cell["median"] * scale for name, cell in cells[row].items()}
            for row in cells
        }
        unsure = {
            (row, name) for row in cells for name in cells[row] if cells[row][name]["within_noise"]
        }
        caption = rf"{title}, as ratios to glibc; \~ is within the noise."
        text += ratio_table(caption, unit, figures, unsure)
        all_figures.append(figures)
    return text, all_figures


def machine(track: Track, options: Namespace) -> str:
    """The machine and the allocators"""
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    huge_pages = Path("/sys/kernel/mm/transparent_hugepage/enabled")
    facts = {
        "processor": f"{os.cpu_count()} × {models[0] if models else platform.machine()}",
        "system": f"Linux {platform.release()}, {os.confstr('CS_GNU_LIBC_VERSION')}",
        "huge pages": huge_pages.read_text().strip() if huge_pages.exists() else "none",
        "figures": f"medians of {track.runs} runs in shuffled order",
    } | {name: library.resolve().name for name, library in track.libraries.items()}
    return "".join(f"- {name}: {fact}\n" for name, fact in facts.items()) + "\n"


def programs(track: Track, options: Namespace) -> str:
    """Real programs that allocate much"""
    commands = workloads.interpreters_and_compilers()
    text, (times, memories) = race(track, commands)
    title = f"Geometric mean of {len(commands)} real programs"
    drawing = chart.time_against_memory(title, mean_ratios(times), mean_ratios(memories))
    (options.output / "chart.svg").write_text(drawing)
    return text


def tools(track: Track, options: Namespace) -> str:
    """Everyday tools and threaded programs"""
    return race(track, workloads.everyday_tools(track.scratch))[0]


def redis(track: Track, options: Namespace) -> str:
    """Redis on loopback"""
    sizes = ", ".join(map(str, redis_churn.VALUE_SIZES))
    caption = f"{redis_churn.KEYS:,} keys are overwritten with values of {sizes} bytes in turn."
    return plain_table(caption, track.medians(partial(redis_churn.measure, track.scratch)))


def redis_cache(track: Track, options: Namespace) -> str:
    """Redis as a cache with a memory cap, whose values grow"""
    histories = {
        name: redis_churn.capped_history(track.scratch, environment)
        for name, environment in track.environments.items()
    }
    title = f"Redis with a cap of {redis_churn.CAP_MIB} MiB, as its values grow"
    (options.output / "redis.svg").write_text(chart.memory_over_time(title, histories))
    figures = {
        "seconds": {name: each[-1][0] for name, each in histories.items()},
        "most RSS, MiB": {name: max(size for _, size in each) for name, each in histories.items()},
    }
    sizes = ", ".join(map(str, redis_churn.CAPPED_SIZES))
    return plain_table(f"One run, with LRU eviction and values of {sizes} bytes in turn.", figures)


def shifting(track: Track, options: Namespace) -> str:
    """Nine workloads whose sizes change"""
    text = ""
    for threads in (1, 4):
        results = {
            f"{each}": track.self_timed("shifting", f"{each}", f"{options.cap}", f"{threads}")
            for each in range(1, 10)
        }
        times, memories = (
            {row: results[row][key] for row in results} for key in ("seconds", "memory")
        )
        means = {
            name: statistics.geometric_mean(row[name] for row in memories.values())
            for name in track.environments
        }
        where = f"a cap of {options.cap} MiB and {threads} thread{'s' * (threads > 1)}"
        caption = f"Peak RSS over peak live bytes, with {where}."
        text += plain_table(caption, memories | {"**geometric mean**": means})
        text += ratio_table("CPU time, as ratios to glibc.", "s", times, set())
        if threads == 1:
            title = "Geometric mean of nine workloads whose sizes change"
            drawing = chart.time_against_memory(title, mean_ratios(times), mean_ratios(memories))
            (options.output / "shifting.svg").write_text(drawing)
    return text


def ordinary(track: Track, options: Namespace) -> str:
    """Ordinary patterns on which fast allocators lose to glibc"""
    return search.known_patterns(track)


def invented(track: Track, options: Namespace) -> str:
    """Made-up programs on which snug does worst against glibc"""
    first = random.randrange(10**9) if options.seed is None else options.seed
    return search.report(track, range(first, first + options.programs))


def pattern_commands(track: Track, *patterns: str) -> dict[str, list[str]]:
    return {each: [f"{track.build}/bench/bench_patterns", *each.split()] for each in patterns}


def patterns(track: Track, options: Namespace) -> str:
    """Orders of freeing, producer and consumer, and phases of changing size"""
    names = ["lifo", "fifo", "random", "producer-consumer", "pipeline", "phases"]
    return race(track, pattern_commands(track, *names))[0]


def threads(track: Track, options: Namespace) -> str:
    """The same work, divided among 1 to 64 threads"""
    return race(track, pattern_commands(track, *(f"threads {2**i}" for i in range(7))))[0]


def start_up(track: Track, options: Namespace) -> str:
    """A process that allocates one block"""
    return race(track, pattern_commands(track, "start-up"), START_UP_RUNS)[0]


def calls(track: Track, options: Namespace) -> str:
    """Each entry point, from 8 B to 1 GiB"""
    caption = (
        "Nanoseconds per call, with a write to each end of a new block. "
        "realloc doubles a block to the size; aligned asks for 64 bytes' alignment."
    )
    return plain_table(caption, track.self_timed("calls"))


def latency(track: Track, options: Namespace) -> str:
    """Percentiles of a call's time"""
    caption = "Nanoseconds, with one reading of the clock, for sizes from 8 B to 8 KiB."
    return plain_table(caption, track.self_timed("latency"))


def scaling(track: Track, options: Namespace) -> str:
    """Time per operation as the live set grows"""
    available = 1024 * int(
        re.findall(r"MemAvailable:\s*(\d+)", Path("/proc/meminfo").read_text())[0]
    )
    limit = min(options.max_blocks, available // BYTES_PER_LIVE_BLOCK)
    if limit < options.max_blocks:
        print(f"There is memory for only {limit:,} blocks.", file=sys.stderr)
    counts = [10**power for power in range(3, 10) if 10**power <= max(limit, 1000)]
    results = {count: track.self_timed("scaling", str(count)) for count in counts}
    figures = {
        f"{step}, {count:,} blocks": results[count][step]
        for step in results[counts[0]]
        for count in counts
    }
    caption = "Nanoseconds per block to fill a heap, to replace blocks at random, and to empty it."
    return plain_table(caption, figures)


def trace_files(folder: Path) -> list[str]:
    files = sorted(str(file) for pattern in ("*.rep", "*.rep.gz") for file in folder.glob(pattern))
    return files or sys.exit(f"{folder} holds no *.rep or *.rep.gz file")


def race_rows(track: Track, program: str, folder: Path) -> list[list[str]]:
    speeds: dict[str, list[float]] = {}
    utilizations: dict[str, list[float]] = {}
    for file in trace_files(folder):
        for line in output_of([f"{track.build}/bench/bench_{program}", file]).splitlines():
            name, operations, seconds, utilization = line.split("\t")
            speeds.setdefault(name, []).append(int(operations) / float(seconds) / 1e6)
            utilizations.setdefault(name, []).append(float(utilization))
    speed = {name: statistics.geometric_mean(speeds[name]) for name in speeds}
    snug = next(iter(speed.values()))
    return [
        [
            folder.name,
            name,
            f"{statistics.mean(utilizations[name]):.1%}" if any(utilizations[name]) else "",
            number(speed[name]),
            f"{snug / speed[name]:.2f}",
        ]
        for name in speed
    ]


def race_table(track: Track, options: Namespace, program: str, caption: str) -> str:
    header = ["traces", "allocator", "utilization", "Mops/s", "the first's speed ÷ this"]
    rows = (row for each in options.traces for row in race_rows(track, program, each))
    return table(caption, header, rows)


def region(track: Track, options: Namespace) -> str:
    """The region heap against glibc and TLSF"""
    if options.tlsf:
        output_of(["cmake", f"-DSNUG_TLSF={options.tlsf.resolve()}", str(track.build)])
        output_of(["cmake", "--build", str(track.build), "--target", "bench_region"])
    caption = (
        "The mean utilization and the geometric mean of the speed, over each set's traces. snug has "
        "the alignment of the traces' rules, and TLSF its own 8 bytes."
    )
    return race_table(track, options, "region", caption)


def arenas(track: Track, options: Namespace) -> str:
    """Created heaps against mimalloc's, and attached heaps against Boost.Interprocess"""
    created = (
        "A heap is made, replays a trace, and is dropped. Utilization is the peak payload over the "
        "most that RSS rose."
    )
    shared = (
        "In shared memory, under one robust mutex. Utilization is the peak payload over the "
        "smallest buffer in which the trace completes."
    )
    text = race_table(track, options, "created", created)
    return text + race_table(track, options, "shared", shared)


def strategies(track: Track, options: Namespace) -> str:
    """Every strategy of the region heap, by snug score"""
    text = ""
    for folder in options.traces:
        score = [f"{track.build}/snug", "score", "--strategy=all", "--json", str(folder)]
        cards = json.loads(output_of(score))["results"]
        rows = (
            [
                card["allocator"],
                f"{card['utilization']:.1%}",
                number(card["kops"] / 1000),
                f"{card['points']['total']:.1f}",
            ]
            for card in cards
        )
        caption = f"{folder.name}, under the {cards[0]['rules']} rules."
        text += table(caption, ["strategy", "utilization", "Mops/s", "points"], rows)
    return text


SECTIONS: dict[str, Callable[[Track, Namespace], str]] = {
    section.__name__.replace("_", "-"): section
    for section in [machine, programs, tools, redis, patterns, threads, start_up, calls, latency]
    + [scaling, shifting, redis_cache, ordinary, invented, region, arenas, strategies]
}


def parse_options() -> Namespace:
    parser = ArgumentParser(
        description=__doc__,
        formatter_class=RawDescriptionHelpFormatter,
        epilog="sections:\n"
        + "".join(f"  {name:12}{section.__doc__}\n" for name, section in SECTIONS.items())
        + "\nexamples:\n"
        "  make bench BENCH_FLAGS='programs redis --with ../snmalloc/build/libsnmallocshim.so'\n"
        "  make bench BENCH_FLAGS='region --tlsf ../tlsf --traces ../lab/traces'",
    )
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help="by default, all")
    add(
        "--with", dest="extra", action="append", default=[], metavar="LIB.so", help="a further peer"
    )
    add("--only", metavar="NAME,...", help="of snug and the installed peers, only these")
    add("--runs", type=int, default=5, metavar="N", help="per figure (default: 5)")
    add("--warmup", type=int, default=1, metavar="N", help="runs of a command before those")
    add("--max-blocks", type=int, default=10**8, metavar="N", help="where scaling stops")
    add("--cap", type=int, default=64, metavar="MIB", help="of shifting sizes (default: 64)")
    add("--programs", type=int, default=500, metavar="N", help="to make up (default: 500)")
    add("--seed", type=int, metavar="N", help="of the first such program (default: a fresh one)")
    add("--traces", type=Path, action="append", metavar="DIR", help="a set; by default, snug's own")
    add("--tlsf", type=Path, metavar="DIR", help="holds tlsf.c; the build remembers it")
    add("--build", type=Path, default=ROOT / "build", metavar="DIR", help="built with the tests")
    add("--output", type=Path, metavar="DIR", help="for the results (default: BUILD/results)")
    options = parser.parse_intermixed_args()
    for name in set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section '{name}'; choose from {', '.join(SECTIONS)}")
    if options.runs < 2:
        parser.error("--runs takes 2 or more")
    if options.tlsf and not (options.tlsf / "tlsf.c").is_file():
        parser.error(f"{options.tlsf} holds no tlsf.c")
    options.traces = options.traces or [ROOT / "traces"]
    options.output = options.output or options.build / "results"
    return options


def main(options: Namespace) -> None:
    compare_options = [f"--warmup={options.warmup}", *(f"--with={each}" for each in options.extra)]
    compare_options += [f"--only={options.only}"] if options.only else []
    options.output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="snug-bench-") as scratch:
        track = Track(options.build.resolve(), Path(scratch), options.runs, compare_options)
        for name in dict.fromkeys(options.sections or SECTIONS):
            heading = f"## {SECTIONS[name].__doc__}\n\n"
            print(heading, end="", flush=True)
            text = SECTIONS[name](track, options)
            print(text, end="", flush=True)
            (options.output / f"{name}.md").write_text(heading + text)
    print(f"The results are in {options.output}.", file=sys.stderr)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that Redis is stopped too
    try:
        main(parse_options())
    except subprocess.CalledProcessError as failure:
        sys.exit(f"{failure.stderr or ''}{failure}")
    except OSError as failure:
        sys.exit(str(failure))
    except KeyboardInterrupt:
        sys.exit(130)
