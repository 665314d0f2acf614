"""Reads the benchmark's CSV files."""

from __future__ import annotations

import csv
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterable, NamedTuple

COLUMNS = "backend,device,threads,row,type,log2_n,variant,contestant,microseconds,samples,ratio,scratch_bytes,check"
ELEMENT_BYTES = {"u8": 1, "u32": 4, "u64": 8, "f32": 4, "f64": 8, "rec16": 16}


class Case(NamedTuple):
    row: str
    type: str
    log2: int
    variant: str = ""


def program_of(row: str) -> str:
    """The folder of the program whose variant the row is."""
    folders = [path.name for path in (Path(__file__).parents[1] / "programs").iterdir()]
    return max((name for name in folders if row.startswith(f"{name}_")), key=len, default=row)


@dataclass
class Result:
    """Times in microseconds. Impel's is None if it failed."""

    time: float | None
    scratch: int | None
    peers: dict[str, float] = field(default_factory=dict)

    def best_peer(self) -> str | None:
        return min(self.peers, key=self.peers.__getitem__) if self.peers else None

    def ratio(self, peer: str | None = None) -> float | None:
        """The time of that peer, or of the best one, over Impel's."""
        time = self.peers.get(peer or self.best_peer() or "")
        return time / self.time if time and self.time else None


@dataclass
class Machine:
    backend: str
    device: str
    threads: int  # 0 on a GPU
    results: dict[Case, Result] = field(default_factory=dict)

    @property
    def name(self) -> str:
        if self.backend == "openmp":
            return f"OpenMP, {self.threads} thread{'s' * (self.threads > 1)}"
        model = self.device.split(",")[0].removeprefix("NVIDIA ").split()[0]
        return {"cuda": f"CUDA, {model}", "hip": f"HIP, {model}"}.get(self.backend, self.backend.capitalize())

    def plain(self) -> dict[Case, Result]:
        """The results for aligned u32 arrays."""
        return {case: result for case, result in self.results.items() if case.type == "u32" and not case.variant}

    def largest(self) -> int:
        return max((case.log2 for case in self.plain()), default=0)


def add_line(machines: dict[tuple[str, str, int], Machine], line: dict[str, str]) -> None:
    """Impel's line comes first in a case, and replaces any earlier measurement of it."""
    key = (line["backend"], line["device"], int(line["threads"]))
    results = machines.setdefault(key, Machine(*key)).results
    case = Case(line["row"], line["type"], int(line["log2_n"]), line["variant"])
    time = float(line["microseconds"]) if line["check"] == "ok" else None
    if case.type not in ELEMENT_BYTES and case.variant != "program":
        raise ValueError(f"unknown type '{case.type}'")
    if line["contestant"] == "impel":
        results[case] = Result(time, int(line["scratch_bytes"]) if line["scratch_bytes"] else None)
    elif case not in results:
        raise ValueError("a peer comes before Impel")
    elif time:
        results[case].peers[line["contestant"]] = time


def read_machines(text: Iterable[str]) -> list[Machine]:
    """GPUs first, then by threads. The text may be several files joined, each with its header."""
    names = COLUMNS.split(",")
    machines: dict[tuple[str, str, int], Machine] = {}
    for number, cells in enumerate(csv.reader(text), 1):
        try:
            if cells and len(cells) != len(names):
                raise ValueError(f"expected the columns {COLUMNS}")
            if cells and cells != names:
                add_line(machines, dict(zip(names, cells)))
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
    if not machines:
        raise ValueError("there are no results")
    return sorted(machines.values(), key=lambda machine: (machine.threads > 0, -machine.threads))
