"""The ratios to the best peer as an SVG chart: a panel for each machine and size, on one logarithmic scale."""

from __future__ import annotations

import math
import textwrap
from html import escape

from results import Case, Machine, Result, program_of
from tables import distinct

LABELS, PANEL, TOP, LINE, FOOT = 190, 205, 112, 18, 52
ORIGIN, PER_DOUBLING = 84, 24  # where a ratio of 1 lies in a panel, and the scale
LEAST, MOST = 1 / 4, 8  # a longer bar ends in a point
LEFT_OUT = ("copy", "staging")  # their peer is a limit
PATTERNS = ("_sorted", "_reversed", "_few", "_equal", "_zipf", "_hashed", "_narrow")
LIMITS = ("read-once", "copy")

# The chart paints its own background, since a page's theme need not be the one that the image is told of.
STYLE = """text{font:12px system-ui,-apple-system,'Segoe UI',Helvetica,Arial,sans-serif;fill:#1f2328}
.title{font-size:16px;font-weight:600}.head{font-weight:600}.note{font-size:11px;fill:#59636e}.value{font-size:11px}
.page{fill:#fff}.stripe{fill:#f3f5f7}.grid{stroke:#d1d9e0}.axis{stroke:#59636e}.win{fill:#0969da}.loss{fill:#d9570f}
@media (prefers-color-scheme:dark){text{fill:#e6edf3}.note{fill:#9ea7b3}.page{fill:#0d1117}.stripe{fill:#161b22}
.grid{stroke:#30363d}.axis{stroke:#9ea7b3}.win{fill:#4493f8}.loss{fill:#f0883e}}"""


def text(x: float, y: float, words: str, style: str = "", anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" class="{style}" text-anchor="{anchor}">{escape(words)}</text>'


def offset(ratio: float) -> float:
    return PER_DOUBLING * math.log2(min(max(ratio, LEAST), MOST))


def bar(origin: float, y: float, ratio: float, mark: str) -> list[str]:
    wins = round(ratio, 2) >= 1
    side = 1 if wins else -1
    end = origin + side * max(abs(offset(ratio)), 1.5)
    tip = end + side * (0 if LEAST <= ratio <= MOST else 6)
    points = [(origin, y + 3), (end, y + 3), (tip, y + LINE / 2), (end, y + LINE - 3), (origin, y + LINE - 3)]
    outline = " ".join(f"{x:.1f},{height:.1f}" for x, height in points)
    label = f"{ratio:.{2 if ratio < 10 else 0}f}{mark}"
    return [
        f'<polygon points="{outline}" class="{"win" if wins else "loss"}"/>',
        text(tip + 4 * side, y + 13, label, "value", "start" if wins else "end"),
    ]


def charted_result(machine: Machine, row: str, log2: int) -> Result | None:
    """A program stands in the panel of the largest size, with its worst variant."""
    cases = [case for case in machine.results if case.variant == "program" and program_of(case.row) == row]
    if not cases or log2 != machine.largest() or Case(row, "u32", log2) in machine.results:
        return machine.results.get(Case(row, "u32", log2))
    return min((machine.results[case] for case in cases), key=lambda result: result.ratio() or 0)


def panel(left: float, machine: Machine, log2: int, rows: list[str]) -> list[str]:
    origin, bottom, middle = left + ORIGIN, TOP + LINE * len(rows), left + PANEL / 2
    device = textwrap.shorten(machine.device.split(",")[0].replace("(R)", ""), 28, placeholder="…")
    parts = [
        text(middle, TOP - 38, f"{machine.name}, 2^{log2}", "head", "middle"),
        text(middle, TOP - 23, device, "note", "middle"),
    ]
    for ratio, name in [(0.25, "¼"), (0.5, "½"), (1, "1"), (2, "2"), (4, "4"), (8, "8")]:
        x = origin + offset(ratio)
        parts.append(f'<path d="M{x:.1f} {TOP}V{bottom}" class="{"axis" if ratio == 1 else "grid"}"/>')
        parts.append(text(x, TOP - 5, name, "note", "middle"))
    for index, row in enumerate(rows):
        result, y = charted_result(machine, row, log2), TOP + LINE * index
        measured = result.ratio() if result else None
        if result and measured:
            sorts = row == "nth_element" and not machine.threads
            parts += bar(origin, y, measured, "*" * sorts + "†" * (result.best_peer() in LIMITS))
        else:
            parts.append(text(origin + 4, y + 13, "failed" if result and not result.time else "–", "note"))
    return parts


def is_charted(machine: Machine, case: Case) -> bool:
    return (
        case.row not in LEFT_OUT and not case.row.endswith(PATTERNS) and "built-in" not in machine.results[case].peers
    )


def draw(machines: list[Machine]) -> str:
    """A GPU has a panel for 2^20 elements too, where the cost of a call still shows."""
    shown = [machine for machine in machines if machine.backend != "serial"] or machines
    rows = distinct(case.row for machine in shown for case in machine.plain() if is_charted(machine, case))
    programs = {program_of(case.row) for machine in shown for case in machine.results if case.variant == "program"}
    rows += sorted(programs - set(rows))
    panels = [
        (machine, log2)
        for machine in shown
        for log2 in [20] * (not machine.threads and machine.largest() > 20) + [machine.largest()]
    ]
    width, height = LABELS + PANEL * max(len(panels), 3) + 16, TOP + LINE * len(rows) + FOOT
    title = "Impel's speed over that of the best peer"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" role="img"'
        f' viewBox="0 0 {width} {height}">',
        f"<title>{title}</title>",
        f"<style>{STYLE}</style>",
        f'<rect width="{width}" height="{height}" rx="8" class="page"/>',
        text(16, 28, title, "title"),
        text(
            16,
            46,
            "The scale is logarithmic. Impel is faster to the right of 1, and slower to the left.",
            "note",
        ),
    ]
    for index, row in enumerate(rows):
        y = TOP + LINE * index
        if index % 2 == 0:
            parts.append(f'<rect x="8" y="{y}" width="{width - 16}" height="{LINE}" class="stripe"/>')
        parts.append(text(16, y + 13, row))
    for index, (machine, log2) in enumerate(panels):
        parts += panel(LABELS + PANEL * index, machine, log2, rows)
    parts += [
        text(
            16,
            height - 30,
            "Algorithms come first, on 32-bit elements. Whole programs follow, each by its worst variant.",
            "note",
        ),
        text(16, height - 14, "* The peers sort instead. † The peer is a limit, which only moves the bytes.", "note"),
    ]
    return "\n".join(parts) + "\n</svg>\n"
