"""The report's verdicts, on made-up results."""

from __future__ import annotations

import unittest
from xml.etree import ElementTree

from chart import draw
from results import COLUMNS, Machine, read_machines
from summary import summary
from tables import markdown


def case(row: str, log2: int, **times: float | None) -> list[str]:
    return [
        f'cuda,"A, <B>",0,{row},u32,{log2},,{who},{time or ""},3,,,{"ok" if time else "failed"}'
        for who, time in times.items()
    ]


def read(*cases: list[str]) -> list[Machine]:
    return read_machines(line for lines in cases for line in [COLUMNS, *lines])


class Report(unittest.TestCase):
    def test_a_bar_is_against_the_best_peer(self) -> None:
        tables = markdown(read(case("sort", 28, impel=100, thrust=300, cub=99.6)))
        self.assertIn("| `sort` at 2^28: ratio to the best peer | ≥ 1 | 1.00 | **no**: 0.996 |", tables)

    def test_a_cpu_sort_has_a_bar_against_libraries_and_one_against_all_peers(self) -> None:
        times = {"impel": 10, "ips4o": 50, "split-vqsort": 9}
        tables = markdown(read([f"openmp,A,16,sort,u32,26,,{who},{time},3,,,ok" for who, time in times.items()]))
        self.assertIn("ratio to the best library | ≥ 4 | 5.00 | yes |", tables)
        self.assertIn("from 2^24: ratio to the best peer | ≥ 1.1 | 0.90 | **no**", tables)

    def test_one_size_misses_a_bar(self) -> None:
        tables = markdown(read(case("scan", 10, impel=10, thrust=20), case("scan", 20, impel=10, thrust=15)))
        self.assertIn("ratio to Thrust | ≥ 1.7 | 1.50 to 2.00 | **no**: 2^20 1.500 |", tables)
        self.assertIn("`scan`, 2^10 to 2^20: ratio to CUB | ≥ 1.2 |  | not measured |", tables)

    def test_a_ceiling_holds_below_it(self) -> None:
        tables = markdown(read(case("find", 28, impel=60), case("reduce", 28, impel=100)))
        self.assertIn("| ≤ 0.65 | 0.60 | yes |", tables)

    def test_the_last_measurement_counts_even_if_it_failed(self) -> None:
        tables = markdown(read(case("sort", 28, impel=1, cub=2), case("sort", 28, impel=None, cub=2)))
        self.assertIn("| `sort` at 2^28: ratio to the best peer | ≥ 1 |  | **no**: failed |", tables)

    def test_a_program_has_one_line_for_all_machines(self) -> None:
        tables = markdown(
            read(
                ["cuda,A,0,heat,mixed,26,program,impel,4,3,,,ok", "cuda,A,0,heat,mixed,26,program,kernel,5,3,,,ok"],
                ["serial,B,1,heat,mixed,24,program,impel,8,3,,,ok", "serial,B,1,heat,mixed,24,program,openmp,4,3,,,ok"],
            )
        )
        self.assertIn("| heat | 2^26: 4.00 (1.25) kernel | 2^24: 8.00 (**0.50**) openmp |", tables)

    def test_the_summary_joins_variants_and_marks_missed_bars(self) -> None:
        times = {"tpch_q1_zip": 6, "tpch_q1_struct": 8}
        lines = [
            f"serial,B,1,{row},mixed,23,program,{who},{time},3,,,ok"
            for row, peer in times.items()
            for who, time in [("impel", 10), ("openmp", peer)]
        ]
        tables = summary(read(lines, case("merge", 28, impel=100, cub=95)))
        self.assertIn("| `tpch_q1`: zip, struct |  | **0.60**, 0.80 |", tables)
        self.assertIn("| merge | 0.95 (0.10 ms) |  |", tables)
        self.assertIn("| `merge` at 2^28: ratio to CUB | ≥ 1 | 0.950 |", tables)

    def test_the_chart_shows_wins_and_losses(self) -> None:
        chart = ElementTree.fromstring(draw(read(case("sort", 28, impel=2, cub=1), case("scan", 28, impel=1, cub=2))))
        self.assertEqual([bar.get("class") for bar in chart.findall("{*}polygon")], ["loss", "win"])

    def test_a_cut_line_is_refused(self) -> None:
        with self.assertRaisesRegex(ValueError, "line 2: expected the columns"):
            read(["cuda,A,0,sort"])


unittest.main()
