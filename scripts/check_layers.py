#!/usr/bin/env python3
"""Usage: check_layers.py [ROOT]

Fails if a file under include/ or src/ includes one of a later layer, or if files need each other,
directly or through others. A .c file and its header count as one file.
"""

import os
import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# Each may use those before it. docs/architecture.md says what they hold.
LAYERS = [
    "include",
    "src/heap",
    "src/os",
    "src/malloc",
    "src/io",
    "src/trace",
    "src/profile",
    "src/lab",
    "src/view",
    "src/cli",
]
SUFFIXES = {".c", ".h", ".cpp", ".hpp", ".js"}
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*(["<])(.+?)[">]', re.MULTILINE)
IMPORT = re.compile(r'^import\b[^;"]*"(?:view/|\./)(.+?)"', re.MULTILINE)


def layer_of(file: Path) -> int | None:
    return next((i for i, layer in enumerate(LAYERS) if file.is_relative_to(layer)), None)


def needs(file: Path, files: list[Path]) -> Iterator[Path]:
    """The project's files that one includes or imports."""
    text = file.read_text()
    for quote, name in [*INCLUDE.findall(text), *(('"', name) for name in IMPORT.findall(text))]:
        folders = ([file.parent] if quote == '"' else []) + [Path("src"), Path("include")]
        paths = [Path(os.path.normpath(folder / name)) for folder in folders]
        found = [path for path in paths if path in files][:1]
        if not found and quote == '"':  # the build adds some folder to the search path
            found = [other for other in files if str(other).endswith(f"/{name}")]
        yield from found


def order_faults(graph: dict[Path, list[Path]]) -> Iterator[str]:
    for file, needed in graph.items():
        own = layer_of(file)
        if own is None:
            yield f"{file}: is in no layer"
            continue
        for other in needed:
            if (layer_of(other) or 0) > own:
                yield f"{file}: includes {other}, which is in a later layer"


def cycle_faults(graph: dict[Path, list[Path]]) -> Iterator[str]:
    modules: dict[str, set[str]] = {}
    for file, needed in graph.items():
        module = str(file.with_suffix(""))
        others = {str(other.with_suffix("")) for other in needed} - {module}
        modules.setdefault(module, set()).update(others)
    while True:
        try:
            TopologicalSorter({key: sorted(each) for key, each in modules.items()}).prepare()
            return
        except CycleError as error:
            cycle = error.args[1][::-1]
            yield f"these need each other: {' -> '.join(cycle)}"
            modules[cycle[0]].remove(cycle[1])  # to look for the next cycle


def main() -> int:
    os.chdir(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).resolve().parents[1])
    everything = [*Path("include").rglob("*"), *Path("src").rglob("*")]
    files = sorted(file for file in everything if file.suffix in SUFFIXES)
    if not files:
        sys.exit(f"there are no sources under {Path.cwd()}")
    graph = {file: list(needs(file, files)) for file in files}
    faults = [*order_faults(graph), *cycle_faults(graph)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
