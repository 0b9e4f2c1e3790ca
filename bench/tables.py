"""Markdown tables."""

import statistics
from collections.abc import Iterable

from racing import Figures


def table(caption: str, header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] + ["--:"] * (len(header) - 1), *rows]
    cells = (" | ".join(cell.replace("|", r"\|") for cell in line) for line in lines)
    return f"{caption}\n\n" + "".join(f"| {line} |\n" for line in cells) + "\n"


def number(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def plain_table(caption: str, figures: Figures) -> str:
    names = list(next(iter(figures.values())))
    rows = ([row, *map(number, figures[row].values())] for row in figures)
    return table(caption, ["", *names], rows)


def mean_ratios(figures: Figures) -> dict[str, float]:
    """Each allocator's geometric mean of its ratios to glibc."""
    rows = list(figures.values())
    return {
        name: statistics.geometric_mean(row[name] / row["glibc"] for row in rows)
        for name in rows[0]
    }


def ratio_table(caption: str, unit: str, figures: Figures, unsure: set[tuple[str, str]]) -> str:
    """Gives glibc's figure and the others' ratios to it. `unsure` has (row, allocator) pairs."""
    means = mean_ratios(figures)
    names = list(means)[1:]

    def cell(row: str, name: str) -> str:
        mark = r"\~" if (row, name) in unsure else ""
        return f"{mark}{figures[row][name] / figures[row]['glibc']:.2f}"

    rows = [
        [row, f"{number(figures[row]['glibc'])} {unit}", *(cell(row, name) for name in names)]
        for row in figures
    ]
    if len(rows) > 1:
        rows.append(["**geometric mean**", "", *(f"**{means[name]:.2f}**" for name in names)])
    return table(caption, ["", "glibc", *names], rows)
