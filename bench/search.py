"""Looks for programs on which snug loses to glibc, among known and made-up ones."""

from dataclasses import dataclass

from racing import Figures, Track, output_of
from tables import number, table

# A program is lost if it takes over this factor of glibc's figure, plus this much.
TOLERANCE = {"seconds": (1.25, 0.030), "memory": (1.15, 8.0)}
CONFIRMING_RUNS = 4  # of a program that seems lost; its best figures count, as glibc's do
SHOWN = 5
FACTORS = ("0.3", "1", "3")  # of the known patterns' block sizes


def strain(key: str, own: float, glibc: float) -> float:
    """A figure over the most that it may be."""
    factor, slack = TOLERANCE[key]
    return own / (factor * glibc + slack)


@dataclass
class Outcome:
    seed: int
    glibc: dict[str, float]
    snug: dict[str, float]

    def strain(self, key: str) -> float:
        return strain(key, self.snug[key], self.glibc[key])

    def is_lost(self) -> bool:
        return max(map(self.strain, TOLERANCE)) > 1

    def is_close(self) -> bool:
        """Whether it would hold with factors of 1.05."""
        return all(
            self.snug[key] <= 1.05 * self.glibc[key] + slack
            for key, (_, slack) in TOLERANCE.items()
        )


def try_seed(track: Track, seed: int) -> Outcome:
    outcome = Outcome(seed, {}, {})
    for _ in range(1 + CONFIRMING_RUNS):
        for name, best in [("glibc", outcome.glibc), ("snug", outcome.snug)]:
            figures = track.figures_of(track.environments[name], "invented", str(seed))
            best |= {key: min(value, best.get(key, value)) for key, value in figures.items()}
        if not outcome.is_lost():
            break
    return outcome


def worst_table(track: Track, outcomes: list[Outcome], key: str, title: str, scale: int) -> str:
    def row(outcome: Outcome) -> list[str]:
        command = [f"{track.build}/bench/bench_invented", str(outcome.seed)]
        return [
            f"`snug compare -- bench_invented {outcome.seed} quietly`",
            number(outcome.glibc[key] * scale),
            number(outcome.snug[key] * scale),
            f"{outcome.snug[key] / outcome.glibc[key]:.2f}",
            "lost" if outcome.strain(key) > 1 else "",
            output_of([*command, "describe"]).strip(),
        ]

    worst = sorted(outcomes, key=lambda outcome: -outcome.strain(key))
    shown = max(SHOWN, sum(outcome.strain(key) > 1 for outcome in outcomes))
    header = ["to repeat", "glibc", "snug", "ratio", "", "program"]
    return table(f"The worst for {title}.", header, map(row, worst[:shown]))


def report(track: Track, seeds: range) -> str:
    outcomes = [try_seed(track, seed) for seed in seeds]
    return (
        f"Of {len(seeds)} programs from seed {seeds.start} on, "
        f"{sum(outcome.is_lost() for outcome in outcomes)} are lost: snug takes over 1.25 times "
        "glibc's CPU time plus 30 ms, or over 1.15 times its peak RSS plus 8 MiB. With 1.05 for "
        f"both factors, {sum(not outcome.is_close() for outcome in outcomes)} would be.\n\n"
        + worst_table(track, outcomes, "seconds", "CPU time, in ms", 1000)
        + worst_table(track, outcomes, "memory", "peak RSS, in MiB", 1)
    )


def pattern_cell(figures: Figures, name: str) -> str:
    text = f"{number(figures['seconds'][name] * 1000)} / {number(figures['memory'][name])}"
    is_lost = any(strain(key, figures[key][name], figures[key]["glibc"]) > 1 for key in TOLERANCE)
    return f"**{text}**" if is_lost else text


def known_patterns(track: Track) -> str:
    def row(pattern: str, factor: str) -> list[str]:
        figures = track.self_timed("ordinary", pattern, factor)
        return [f"{pattern} {factor}", *(pattern_cell(figures, name) for name in track.libraries)]

    patterns = output_of([f"{track.build}/bench/bench_ordinary"]).split()
    rows = (row(pattern, factor) for pattern in patterns for factor in FACTORS)
    caption = "CPU time in ms / peak RSS in MiB. Bold is lost to glibc."
    return table(caption, ["bench_ordinary", *track.libraries], rows)
