"""Draws allocators as points of time against memory, both as ratios to glibc."""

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


def grid(across: Axis, up: Axis) -> list[str]:
    def line(path: str, tick: float) -> str:
        dashed = f'stroke="{FAINT}" stroke-dasharray="4 4"'
        return (
            f'<path d="{path}" ' + (dashed if math.isclose(tick, 1) else f'stroke="{GRID}"') + "/>"
        )

    parts = []
    for tick in across.ticks:
        parts.append(line(f"M{across.place(tick):.1f} {TOP}V{BOTTOM}", tick))
        parts.append(text(across.place(tick), BOTTOM + 18, f"{tick:.2f}", f'fill="{FAINT}"'))
    for tick in up.ticks:
        parts.append(line(f"M{LEFT} {up.place(tick):.1f}H{RIGHT}", tick))
        parts.append(text(LEFT - 20, up.place(tick) + 4, f"{tick:.2f}", f'fill="{FAINT}"'))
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


def time_against_memory(title: str, times: dict[str, float], memories: dict[str, float]) -> str:
    across = Axis(round_ticks(list(memories.values())), LEFT, RIGHT)
    up = Axis(round_ticks(list(times.values())), BOTTOM, TOP)
    dots = {name: (across.place(memories[name]), up.place(times[name])) for name in times}
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}"'
        f' viewBox="0 0 {WIDTH} {HEIGHT}"'
        f' font-family="sans-serif" font-size="13" text-anchor="middle" fill="{INK}" role="img">',
        f"<title>{escape(title)}</title>",
        '<rect width="100%" height="100%" rx="8" fill="white"/>',
        text(WIDTH / 2, 26, title, 'font-size="16" font-weight="bold"'),
        text(WIDTH / 2, 45, "Lower and further left is better", f'fill="{FAINT}"'),
        text((LEFT + RIGHT) / 2, HEIGHT - 14, "Peak RSS, as a ratio to glibc"),
        text(-(TOP + BOTTOM) / 2, 20, "Time, as a ratio to glibc", 'transform="rotate(-90)"'),
        *grid(across, up),
    ]
    for name, (x, y) in label_places(dots).items():
        look = f'fill="{ACCENT}" font-weight="bold"' if name == "snug" else f'fill="{INK}"'
        parts.append(f'<circle cx="{dots[name][0]:.1f}" cy="{dots[name][1]:.1f}" r="5" {look}/>')
        halo = 'stroke="white" stroke-width="5" paint-order="stroke"'
        parts.append(text(x, y + 4, name, f"{look} {halo}"))
    return "\n".join([*parts, "</svg>\n"])
