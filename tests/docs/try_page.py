#!/usr/bin/env python3
"""Usage: try_page.py BUILD PAGE.md

Follows a page's relative links, and runs its samples in order, in a scratch copy of the checkout
with build/ on PATH and an empty $HOME.

An `sh` block is run by `bash -e -o pipefail`. A `c` or `cpp` block is compiled with warnings as
errors, and run if it has a main. A comment on the line above a block changes that:

    <!-- exit status: 1 -->   the block must end with this status
    <!-- file: NAME -->       the block is saved there, to be compiled or used by later blocks
    <!-- not run: WHY -->     only for what needs root or another machine, or runs this test
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

CHECKOUT = Path(__file__).resolve().parents[2]
COMPILERS = {"c": "cc -std=c11 -xc", "cpp": "c++ -std=c++17 -xc++"}
SHOWN_ONLY = {"text", "cmake", "json"}
SECONDS_PER_SAMPLE = 120


@dataclass
class Sample:
    line: int
    language: str
    text: str
    marks: dict[str, str]


def parse(page: Path) -> Element:
    tree = subprocess.check_output(["cmark", "--to", "xml", "--sourcepos", page])
    return ElementTree.fromstring(tree)


def line_of(node: Element) -> int:
    return int(node.attrib["sourcepos"].split(":")[0])


def anchors(page: Path) -> Iterator[str]:
    """As GitHub derives them from the headings."""
    for heading in parse(page).iterfind(".//{*}heading"):
        words = "".join(node.text or "" for node in heading.iter() if len(node) == 0)
        yield re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")


def link_faults(page: Path) -> Iterator[tuple[int, str]]:
    for node in parse(page).iterfind(".//*[@destination]"):
        link = urlsplit(node.attrib["destination"])
        target = page.parent / unquote(link.path) if link.path else page
        if link.scheme:
            continue
        if not target.exists():
            yield line_of(node), f"there is no file {link.path}"
        elif link.fragment and target.suffix == ".md" and link.fragment not in anchors(target):
            yield line_of(node), f"{target.name} has no heading #{link.fragment}"


def samples(page: Path) -> Iterator[Sample]:
    above = ""
    for node in parse(page).iter():
        if node.tag.endswith("}code_block"):
            marks = dict(re.findall(r"<!-- (exit status|file|not run): (.+?) -->", above))
            yield Sample(line_of(node), node.get("info", ""), node.text or "", marks)
        above = node.text or "" if node.tag.endswith("}html_block") else ""


def script_for(sample: Sample, file: str) -> str:
    if sample.language == "sh":
        return sample.text
    compiler = f"{COMPILERS[sample.language]} -Wall -Wextra -Werror -Iinclude -Ibuild {file}"
    if not re.search(r"\bmain\(", sample.text):
        return f"{compiler} -Wno-unused-function -c -o sample.out"
    drop_in = "build/libsnugmalloc.a" if "<snug/malloc.h>" in sample.text else ""
    return f"{compiler} -xnone build/libsnug.a {drop_in} -pthread -o sample.out; ./sample.out"


def sample_fault(sample: Sample, folder: Path) -> str | None:
    file = sample.marks.get("file", "sample.in")
    (folder / file).parent.mkdir(parents=True, exist_ok=True)
    (folder / file).write_text(sample.text)
    if "not run" in sample.marks or sample.language in SHOWN_ONLY:
        return None
    if sample.language not in ("sh", *COMPILERS):
        return f"give the block a language: {', '.join(sorted({'sh', *COMPILERS, *SHOWN_ONLY}))}"
    if sample.language == "sh" and re.search(r"\bsudo\b", sample.text):
        return "a block that needs root must have <!-- not run: WHY --> above it"
    script = script_for(sample, file)
    # timeout ends the whole process group, so a sample that hangs leaves nothing.
    result = subprocess.run(
        ["timeout", str(SECONDS_PER_SAMPLE), "bash", "-exo", "pipefail", "-c", script],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    expected = int(sample.marks.get("exit status", 0))
    if result.returncode == expected:
        return None
    return f"exit status {result.returncode}, not {expected}\n{result.stdout}"


def sample_faults(page: Path, build: Path) -> Iterator[tuple[int, str]]:
    def not_source(parent: str, names: list[str]) -> list[str]:
        builds = [name for name in names if Path(parent, name, "CMakeCache.txt").exists()]
        return [".git", "node_modules", "build", *builds]

    with tempfile.TemporaryDirectory() as scratch:
        folder, home = Path(scratch, "snug"), Path(scratch, "home")
        shutil.copytree(CHECKOUT, folder, ignore=not_source)
        (folder / "build").symlink_to(build)
        home.mkdir()
        os.environ.update(HOME=str(home), TMPDIR=scratch, PATH=f"{build}:{os.environ['PATH']}")
        for sample in samples(page):
            if fault := sample_fault(sample, folder):
                yield sample.line, fault


def main() -> int:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    build, page = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
    faults = [*link_faults(page), *sample_faults(page, build)]
    for line, fault in faults:
        print(f"{page}:{line}: {fault}")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
