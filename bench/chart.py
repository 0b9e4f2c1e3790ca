"""Draws allocators as points of time against memory, or as lines of memory over time."""

import math
from dataclasses import dataclass
from xml.sax.saxutils import escape

WIDTH, HEIGHT = 720, 440
LEFT, RIGHT, TOP, BOTTOM = 70, WIDTH - 30, 60, HEIGHT - 56
LETTER_WIDTH, LINE_HEIGHT = 8, 16
INK, FAINT, GRID, ACCENT = "#24292f", "#6e7781", "#e6e9ed", "#d1410c"


@dataclass
class Axis:
    ticks: list[float]
    start: float
    end: float

    def place(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return self.start + share * (self.end - self.start)


def round_ticks(values: list[float]) -> list[float]:
    """Spans the values with room to spare, in round steps."""
    span = max(values) - min(values)
    steps = (factor * 10.0**power for power in range(-2, 6) for factor in (1, 2, 5))
    step = next(step for step in steps if span / step <= 6)
    first, last = math.floor(min(values) / step - 0.4), math.ceil(max(values) / step + 0.4)
    return [step * count for count in range(first, last + 1)]


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{escape(words)}</text>'


def grid(across: Axis, up: Axis, are_ratios: bool) -> list[str]:
    digits = 2 if are_ratios else 0

    def line(path: str, tick: float) -> str:
        dashed = f'stroke="{FAINT}" stroke-dasharray="4 4"'
        look = dashed if are_ratios and math.isclose(tick, 1) else f'stroke="{GRID}"'
        return f'<path d="{path}" {look}/>'

    parts = []
    for tick in across.ticks:
        parts.append(line(f"M{across.place(tick):.1f} {TOP}V{BOTTOM}", tick))
        parts.append(text(across.place(tick), BOTTOM + 18, f"{tick:.{digits}f}", f'fill="{FAINT}"'))
    for tick in up.ticks:
        parts.append(line(f"M{LEFT} {up.place(tick):.1f}H{RIGHT}", tick))
        parts.append(text(LEFT - 20, up.place(tick) + 4, f"{tick:.{digits}f}", f'fill="{FAINT}"'))
    return parts


def label_places(dots: dict[str, tuple[float, float]]) -> dict[str, tuple[float, float]]:
    """Centres each name beside its dot, on the side where it covers the least."""
    taken = [(x, y, 8.0) for x, y in dots.values()]  # centre and half width
    places = {}
    for name, (x, y) in dots.items():
        half = len(name) * LETTER_WIDTH / 2

        def cost(place: tuple[float, float]) -> int:
            covered = sum(
                abs(place[0] - other_x) < half + other_half
                and abs(place[1] - other_y) < LINE_HEIGHT
                for other_x, other_y, other_half in taken
            )
            return covered + 2 * (not half < place[0] < WIDTH - half)

        beside = [
            (x + half + 9, y),
            (x - half - 9, y),
            (x, y - LINE_HEIGHT - 1),
            (x, y + LINE_HEIGHT + 1),
        ]
        places[name] = min(beside, key=cost)
        taken.append((*places[name], half))
    return places


def drawing(captions: list[str], marks: list[str], dots: dict[str, tuple[float, float]]) -> str:
    """The captions are the title, a hint, and those of the two axes. Each dot gets its name."""
    title, hint, across, up = captions
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}"'
        f' viewBox="0 0 {WIDTH} {HEIGHT}"'
        f' font-family="sans-serif" font-size="13" text-anchor="middle" fill="{INK}" role="img">',
        f"<title>{escape(title)}</title>",
        '<rect width="100%" height="100%" rx="8" fill="white"/>',
        text(WIDTH / 2, 26, title, 'font-size="16" font-weight="bold"'),
        text(WIDTH / 2, 45, hint, f'fill="{FAINT}"'),
        text((LEFT + RIGHT) / 2, HEIGHT - 14, across),
        text(-(TOP + BOTTOM) / 2, 20, up, 'transform="rotate(-90)"'),
        *marks,
    ]
    for name, (x, y) in label_places(dots).items():
        look = f'fill="{ACCENT}" font-weight="bold"' if name == "snug" else f'fill="{INK}"'
        parts.append(f'<circle cx="{dots[name][0]:.1f}" cy="{dots[name][1]:.1f}" r="5" {look}/>')
        halo = 'stroke="white" stroke-width="5" paint-order="stroke"'
        parts.append(text(x, y + 4, name, f"{look} {halo}"))
    return "\n".join([*parts, "</svg>\n"])


def time_against_memory(title: str, times: dict[str, float], memories: dict[str, float]) -> str:
    across = Axis(round_ticks(list(memories.values())), LEFT, RIGHT)
    up = Axis(round_ticks(list(times.values())), BOTTOM, TOP)
    captions = [title, "Lower and further left is better"]
    captions += ["Peak RSS, as a ratio to glibc", "Time, as a ratio to glibc"]
    dots = {name: (across.place(memories[name]), up.place(times[name])) for name in times}
    return drawing(captions, grid(across, up, are_ratios=True), dots)


def memory_over_time(title: str, histories: dict[str, list[tuple[float, float]]]) -> str:
    """Each history is of seconds and MiB."""
    seconds, sizes = zip(*(point for history in histories.values() for point in history))
    across = Axis([tick for tick in round_ticks(list(seconds)) if tick >= 0], LEFT, RIGHT)
    up = Axis([tick for tick in round_ticks(list(sizes)) if tick >= 0], BOTTOM, TOP)
    marks, dots = grid(across, up, are_ratios=False), {}
    for name, history in histories.items():
        points = [(across.place(time), up.place(size)) for time, size in history]
        look = f'stroke="{ACCENT}" stroke-width="3"' if name == "snug" else f'stroke="{FAINT}"'
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        marks.append(f'<polyline points="{path}" fill="none" {look}/>')
        dots[name] = points[-1]
    hint = "Each does the same work: a lower and shorter line is better"
    return drawing([title, hint, "Seconds", "RSS, MiB"], marks, dots)
