"""Prints the benchmark's results as Markdown tables, with each bar and whether it holds, and draws the chart."""

import argparse
import sys
from pathlib import Path

from chart import draw
from results import read_machines
from summary import headline, summary
from tables import markdown

BEGIN, END = "<!-- `make bench-report` writes from here -->\n", "<!-- to here -->\n"


def with_tables(page: Path, tables: str) -> str:
    before, begin, rest = page.read_text(encoding="utf-8").partition(BEGIN)
    _, end, after = rest.partition(END)
    if not begin or not end:
        sys.exit(f"report: {page} lacks the lines {BEGIN.strip()} and {END.strip()}")
    return f"{before}{BEGIN}\n{tables}\n{END}{after}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="report", description=__doc__)
    parser.add_argument("csv", type=Path, help="as written by bench --csv; a case's last measurement counts")
    parser.add_argument("--chart", type=Path, help="the SVG file to write")
    parser.add_argument("--page", type=Path, help="a Markdown file that gets the summary")
    parser.add_argument("--readme", type=Path, help="a Markdown file that gets the headline figures")
    options = parser.parse_args()
    try:
        machines = read_machines(options.csv.read_text(encoding="utf-8").splitlines())
        tables = markdown(machines)
        for page, part in [(options.page, summary), (options.readme, headline)]:
            if page:
                page.write_text(with_tables(page, part(machines)), encoding="utf-8")
        if options.chart:
            options.chart.write_text(draw(machines), encoding="utf-8")
    except OSError as error:
        sys.exit(f"report: {error}")
    except ValueError as error:
        sys.exit(f"report: {options.csv}: {error}")
    print(tables, end="")


main()
