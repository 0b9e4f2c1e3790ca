"""The real programs of the benchmark, and the inputs that are too large to keep in the tree."""

import os
import random
import subprocess
import sys
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"

# Python otherwise serves small blocks itself. The rest makes each run do the same work.
ENVIRONMENT = os.environ | {
    "PYTHONMALLOC": "malloc",
    "PYTHONHASHSEED": "0",
    "PERL_HASH_SEED": "0",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "LC_ALL": "C",
}


def interpreters_and_compilers() -> dict[str, list[str]]:
    """Programs that spend much of their time allocating."""
    return {
        "python": [sys.executable, f"{PROGRAMS}/orders.py"],
        "perl": ["perl", f"{PROGRAMS}/index.pl"],
        "lua": ["lua5.4", f"{PROGRAMS}/algebra.lua"],
        "sqlite": ["sqlite3", "-init", f"{PROGRAMS}/shop.sql", "-batch", ":memory:", ".quit"],
        "jq": ["jq", "-cn", "-f", f"{PROGRAMS}/requests.jq"],
        "g++": ["g++", "-std=c++17", "-O2", "-S", "-o", "-", f"{PROGRAMS}/graph.cpp"],
        "z3": ["z3", f"{PROGRAMS}/hash.smt2"],
    }


def everyday_tools(folder: Path) -> dict[str, list[str]]:
    """Programs that allocate less, leave buffers untouched or start threads. Writes their inputs."""
    draw = random.Random(1)
    (folder / "lines.txt").write_text("".join(line(draw) for _ in range(1_000_000)))
    (folder / "few-lines.txt").write_text((folder / "lines.txt").read_text()[: 2**21])
    (folder / "rules.c").write_text("".join(function(draw, number) for number in range(150)))
    git = ["git", f"--git-dir={folder}/history.git"]
    subprocess.run([*git, "init", "--quiet", "--bare"], env=ENVIRONMENT, check=True)
    subprocess.run(
        [*git, "fast-import", "--quiet"], input=history(draw).encode(), env=ENVIRONMENT, check=True
    )
    return {
        "git": [*git, "log", "--patch", "--stat", "--word-diff", "main"],
        "gcc": ["gcc", "-O2", "-S", "-o", "-", f"{folder}/rules.c"],
        "python-threads": [sys.executable, f"{PROGRAMS}/orders.py", "4"],
        "python-streams": [sys.executable, f"{PROGRAMS}/streams.py"],
        "python-workers": [sys.executable, f"{PROGRAMS}/workers.py"],
        "xz": ["xz", "-6", "--threads=8", "--block-size=64KiB", "-c", f"{folder}/few-lines.txt"],
        "sort": ["sort", "--parallel=2", "--key=2", f"{folder}/lines.txt"],
    }


def line(draw: random.Random) -> str:
    return f"{draw.getrandbits(20)} {draw.getrandbits(draw.randrange(16, 160)):x}\n"


def function(draw: random.Random, number: int) -> str:
    cases = "".join(
        f"case {case}: sum += v[i] * {draw.randrange(99)} ^ v[i + {draw.randrange(9)}]; break;\n"
        for case in range(draw.randrange(2, 12))
    )
    loop = f"for (int i = 0; i < n; i++) switch (v[i] & 15) {{\n{cases}}}"
    return f"int rule{number}(const int *v, int n) {{ int sum = 0; {loop} return sum; }}\n"


def history(draw: random.Random) -> str:
    """A stream for git fast-import, in which each commit edits a few files."""
    files = [[line(draw) for _ in range(draw.randrange(20, 400))] for _ in range(100)]
    stream = []
    for time in range(1_500):
        stream.append(f"commit refs/heads/main\ncommitter snug <> {time} +0000\ndata 4\nEdit\n")
        for number in draw.sample(range(len(files)), 3):
            at = draw.randrange(len(files[number]))
            files[number][at : at + 3] = [line(draw) for _ in range(draw.randrange(1, 7))]
            text = "".join(files[number])
            stream.append(f"M 644 inline part{number % 7}/{number}\ndata {len(text)}\n{text}")
    return "".join(stream)
