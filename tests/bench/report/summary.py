"""The manual's tables, in which all machines stand side by side."""

from __future__ import annotations

from bars import bars_for, program_bars
from results import Case, Machine, Result, program_of
from tables import bar_line, distinct, figure, table

SIZES = [10, 16, 20]  # These are shown besides a row's largest.
TYPES = [("u8", ""), ("u64", ""), ("f32", ""), ("f64", ""), ("rec16", ""), ("u32", "misaligned")]
HEADLINE_ROWS = "transform reduce scan copy_if sort merge".split()
HEADLINE_PROGRAMS = "tpch_q1_zip group_sum_few k_means conjugate_gradient stencil_blocks transpose_square".split()


def ratio_text(result: Result | None) -> str:
    if result and not result.time:
        return "failed"
    ratio = result.ratio() if result else None
    return figure(ratio) if ratio else "–"


def joined(texts: list[str]) -> str:
    return "" if set(texts) <= {"–"} else ", ".join(texts)


def largest(machine: Machine, like: Case) -> Case:
    """The machine's longest case that differs from that one only in size."""
    return max((case for case in machine.results if case._replace(log2=like.log2) == like), default=like)


def program_text(machine: Machine, case: Case) -> str:
    text = ratio_text(machine.results.get(case))
    misses = any(not bar.is_met_by(bar.values(machine).get(case, bar.limit)) for bar in program_bars(machine))
    return f"**{text}**" if misses else text


def program_line(machines: list[Machine], program: str, rows: list[str], cached: int) -> list[str]:
    """`cached` is the size at which a CPU also runs it, or 0 for the line of the usual size."""
    variants = ", ".join(row.removeprefix(f"{program}_") for row in rows if row != program)
    line = [f"`{program}`" + f" at 2^{cached}" * bool(cached) + f": {variants}" * bool(variants)]
    for machine in machines:
        cases = [Case(row, "mixed", cached, "program") for row in rows]
        line.append(joined([program_text(machine, case if cached else largest(machine, case)) for case in cases]))
    return line


def program_table(machines: list[Machine]) -> str:
    cases = [(machine, case) for machine in machines for case in machine.results if case.variant == "program"]
    lines = []
    for program in sorted(distinct(program_of(case.row) for _, case in cases)):
        own = [(machine, case) for machine, case in cases if program_of(case.row) == program]
        smaller = distinct(case.log2 for machine, case in own if case != largest(machine, case))
        rows = distinct(case.row for _, case in own)
        lines += [program_line(machines, program, rows, log2) for log2 in [*smaller, 0]]
    caption = "### Programs\n\nA cell has a ratio for each variant. One in bold misses its bar."
    return table(caption, ["Program", *(machine.name for machine in machines)], lines)


def algorithm_cell(machine: Machine, row: str) -> str:
    last = largest(machine, Case(row, "u32", 0))
    if last not in machine.results:
        return ""
    shorter = [machine.results.get(last._replace(log2=log2)) for log2 in SIZES]
    time, size = machine.results[last].time, "" if last.log2 == machine.largest() else f" at 2^{last.log2}"
    ratios = [*map(ratio_text, shorter if any(shorter) else []), ratio_text(machine.results[last])]
    return ", ".join(ratios) + (f" ({figure(time / 1e3)} ms{size})" if time else "")


def algorithm_table(machines: list[Machine]) -> str:
    rows = distinct(case.row for machine in machines for case in machine.plain())
    caption = (
        "### Algorithms\n\nA cell has the ratios for `u32` at 2^10, 2^16, 2^20 and the largest size,"
        " or at the largest alone, and then Impel's time there."
    )
    header = ["Row", *(f"{machine.name}, to 2^{machine.largest()}" for machine in machines)]
    return table(caption, header, [[row, *(algorithm_cell(machine, row) for machine in machines)] for row in rows])


def type_cell(machine: Machine, row: str) -> str:
    cases = [largest(machine, Case(row, name, 0, variant)) for name, variant in TYPES]
    return joined([ratio_text(machine.results.get(case)) for case in cases])


def type_table(machines: list[Machine]) -> str:
    rows = distinct(case.row for machine in machines for case in machine.results if (case.type, case.variant) in TYPES)
    caption = "These are the ratios at the largest size for `u8`, `u64`, `f32`, `f64`, `rec16` and misaligned `u32`."
    lines = [[row, *(type_cell(machine, row) for machine in machines)] for row in rows]
    return table(caption, ["Row", *(machine.name for machine in machines)], lines)


def missed_table(machines: list[Machine]) -> str:
    verdicts = [(machine, bar_line(bar, machine)) for machine in machines for bar in bars_for(machine)]
    lines = [
        [machine.name, title, limit, verdict.removeprefix("**no**: ")]
        for machine, (title, limit, _, verdict) in verdicts
        if verdict.startswith("**no**")
    ]
    held, unknown = (sum(line[-1] == verdict for _, line in verdicts) for verdict in ["yes", "not measured"])
    caption = f"### Missed bars\n\nOf the algorithms' bars, {held} hold"
    caption += f" and {unknown} went unmeasured." if unknown else "."
    return table(caption, ["Machine", "Measure", "Bar", "Measured"], lines)


def summary(machines: list[Machine]) -> str:
    parts = [program_table(machines), algorithm_table(machines), type_table(machines), missed_table(machines)]
    return "\n\n".join(filter(None, parts)) + "\n"


def headline(machines: list[Machine]) -> str:
    cases = [Case(row, "u32", 0) for row in HEADLINE_ROWS]
    cases += [Case(row, "mixed", 0, "program") for row in HEADLINE_PROGRAMS]
    lines = [
        [case.row, *(ratio_text(machine.results.get(largest(machine, case))) for machine in machines)] for case in cases
    ]
    return table("", ["", *(machine.name for machine in machines)], lines).lstrip() + "\n"
