"""Every result and every bar as Markdown, machine by machine."""

from __future__ import annotations

from typing import Callable, Iterable, TypeVar

from bars import Bar, bars_for, program_bars
from results import Case, Machine, Result

T = TypeVar("T")


def distinct(items: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(items))


def figure(value: float) -> str:
    """Three significant digits, or all of a whole number's."""
    return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f}"


def size_text(size: int | None) -> str:
    if not size:
        return "" if size is None else "0"
    return f"{figure(size / 1e6)} MB" if size >= 1e6 else f"{figure(size / 1e3)} kB"


def table(caption: str, header: list[str], lines: list[list[str]]) -> str:
    cells = [header, ["---"] * len(header), *lines]
    return "\n".join([caption, ""] + [f"| {' | '.join(line)} |" for line in cells]) if lines else ""


def cell(result: Result | None) -> str:
    """A loss is in bold."""
    if not result or not result.time:
        return "**failed**" if result else ""
    ratio = result.ratio()
    if ratio is None:
        return figure(result.time)
    return f"{figure(result.time)} ({f'**{figure(ratio)}**' if round(ratio, 2) < 1 else figure(ratio)})"


def main_table(machine: Machine) -> str:
    results, largest = machine.plain(), machine.largest()
    rows = distinct(case.row for case in results if case.row != "staging")
    # Sizes that only a sweep of a few rows has would leave their columns nearly empty.
    sizes = sorted(
        n
        for n in distinct(case.log2 for case in results)
        if 2 * sum(case.log2 == n for case in results) > len(rows) or n == largest
    )
    lines = []
    for row in rows:
        found = [results.get(Case(row, "u32", n)) for n in sizes]
        last = next((result for result in reversed(found) if result), None)
        if last:
            lines.append([row, *map(cell, found), last.best_peer() or "", size_text(last.scratch)])
    caption = "Microseconds for `u32`, then the ratio to the best peer. Peer and scratch are those of the largest size."
    return table(caption, ["Row", *(f"2^{n}" for n in sizes), "Best peer", "Scratch"], lines)


def grid(caption: str, machine: Machine, column_of: Callable[[Case], str | None]) -> str:
    """The cases that `column_of` gives a column, by row and size."""
    cells = {
        (case.row, case.log2, column_of(case)): result for case, result in machine.results.items() if column_of(case)
    }
    columns = distinct(str(column) for _, _, column in cells)
    lines = [
        [row, f"2^{n}", *(cell(cells.get((row, n, column))) for column in columns)]
        for row, n in distinct((row, n) for row, n, _ in cells)
    ]
    return table(caption, ["Row", "n", *columns], lines)


def type_column(case: Case) -> str | None:
    if case.variant == "misaligned":
        return f"{case.type} misaligned"
    return case.type if case.type != "u32" and not case.variant else None


def sweep_table(machine: Machine) -> str:
    results = machine.plain()
    rows = [row for row in distinct(case.row for case in results) if sum(case.row == row for case in results) > 5]
    sizes = sorted(distinct(case.log2 for case in results if case.row in rows))
    lines = [[f"2^{n}", *(cell(results.get(Case(row, "u32", n))) for row in rows)] for n in sizes]
    return table("By size:", ["n", *rows], lines)


def program_cell(machine: Machine, row: str) -> str:
    cases = [case for case in machine.results if case.variant == "program" and case.row == row]
    return "; ".join(
        f"2^{case.log2}: {cell(machine.results[case])} {machine.results[case].best_peer() or ''}".strip()
        for case in cases
    )


def program_table(machines: list[Machine]) -> str:
    rows = distinct(case.row for machine in machines for case in machine.results if case.variant == "program")
    measured = [machine for machine in machines if any(case.variant == "program" for case in machine.results)]
    lines = [[row, *(program_cell(machine, row) for machine in measured)] for row in sorted(rows)]
    caption = "### Programs\n\nThe size, the microseconds, and then the ratio to the best peer, which is named."
    return table(caption, ["Program", *(machine.name for machine in measured)], lines)


def describe(case: Case, among: list[Case]) -> str:
    """Only what tells the case from the others."""
    parts = zip(case, zip(*among), [case.row, case.type, f"2^{case.log2}"])
    return " ".join(text for own, others, text in parts if any(other != own for other in others))


def miss_text(value: float | None) -> str:
    """A third decimal keeps a narrow miss from looking like the bar itself."""
    return "failed" if value is None else f"{value:.3f}" if value < 10 else figure(value)


def bar_line(bar: Bar, machine: Machine) -> list[str]:
    values = bar.values(machine)
    known = sorted(value for value in values.values() if value is not None)
    misses = [
        f"{describe(case, list(values))} {miss_text(value)}".strip()
        for case, value in values.items()
        if not bar.is_met_by(value)
    ]
    measured = " to ".join(distinct(figure(value) for value in known[:1] + known[-1:]))
    verdict = f"**no**: {', '.join(misses)}" if misses else "yes" if values else "not measured"
    return [bar.title, f"{'≤' if bar.is_ceiling else '≥'} {bar.limit:,g}", measured, verdict]


def bar_table(machine: Machine) -> str:
    lines = [bar_line(bar, machine) for bar in bars_for(machine) + program_bars(machine)]
    held, unknown = (sum(line[-1] == verdict for line in lines) for verdict in ["yes", "not measured"])
    caption = f"Bars: {held} held, {len(lines) - held - unknown} missed" + (
        f", {unknown} not measured." if unknown else "."
    )
    return table(caption, ["Measure", "Bar", "Measured", "Holds"], lines)


def markdown(machines: list[Machine]) -> str:
    parts = [program_table(machines)]
    for machine in machines:
        parts += [
            f"### {machine.name}: {machine.device}",
            main_table(machine),
            sweep_table(machine),
            grid("From host memory and back:", machine, lambda case: case.type if case.row == "staging" else None),
            grid("Other types, and misaligned arrays:", machine, type_column),
            grid(
                "By threads:", machine, lambda case: case.variant[8:] if case.variant.startswith("threads=") else None
            ),
            grid(
                "A process's first call:",
                machine,
                lambda case: case.variant if case.variant in ["cold", "cached"] else None,
            ),
            bar_table(machine),
        ]
    return "\n\n".join(filter(None, parts)) + "\n"
