"""The project's targets for speed and memory, and how each is measured."""

from __future__ import annotations

from dataclasses import dataclass
from fnmatch import fnmatch
from typing import Callable, Container

from results import ELEMENT_BYTES, Case, Machine, Result

Metric = Callable[[Machine, Case, Result], "float | None"]

TUNED_BY_HAND = ["by-hand", "split-vqsort"]


@dataclass(frozen=True)
class Bar:
    """A limit on a metric, for each measured case that the other fields select."""

    title: str
    metric: Metric
    limit: float
    rows: str  # patterns, separated by spaces
    sizes: Container[int]
    types: str = "u32"
    variant: str = ""
    is_ceiling: bool = False

    def selects(self, case: Case) -> bool:
        return (
            any(fnmatch(case.row, pattern) for pattern in self.rows.split())
            and case.log2 in self.sizes
            and case.type in self.types.split()
            and case.variant == self.variant
        )

    def values(self, machine: Machine) -> dict[Case, float | None]:
        """None stands for a call that failed."""
        chosen = {case: result for case, result in machine.results.items() if self.selects(case)}
        values = {case: self.metric(machine, case, result) if result.time else None for case, result in chosen.items()}
        return {case: value for case, value in values.items() if value is not None or not chosen[case].time}

    def is_met_by(self, value: float | None) -> bool:
        return value is not None and (value <= self.limit if self.is_ceiling else value >= self.limit)


def ratio_to(peer: str | None) -> Metric:
    return lambda machine, case, result: result.ratio(peer)


def time_over_row(row: str) -> Metric:
    def metric(machine: Machine, case: Case, result: Result) -> float | None:
        other = machine.results.get(case._replace(row=row))
        return result.time / other.time if result.time and other and other.time else None

    return metric


def ratio_to_other_code(machine: Machine, case: Case, result: Result) -> float | None:
    """A row that is timed against Impel's own built-in has a bar of its own."""
    return None if "built-in" in result.peers else result.ratio(None)


def ratio_to_libraries(machine: Machine, case: Case, result: Result) -> float | None:
    times = [time for peer, time in result.peers.items() if peer not in TUNED_BY_HAND]
    return min(times) / result.time if times and result.time else None


def time_over_built_in(machine: Machine, case: Case, result: Result) -> float | None:
    ratio = result.ratio("built-in")
    return 1 / ratio if ratio else None


def time_beyond_loop(machine: Machine, case: Case, result: Result) -> float | None:
    return result.time - result.peers["loop"] if result.time and "loop" in result.peers else None


def milliseconds(machine: Machine, case: Case, result: Result) -> float | None:
    return result.time and result.time / 1e3


def data_bytes(case: Case) -> int:
    return (ELEMENT_BYTES[case.type] + 4 * case.row.endswith("by_key")) << case.log2


def scratch_over_data(machine: Machine, case: Case, result: Result) -> float | None:
    return None if result.scratch is None else result.scratch / data_bytes(case)


def scratch_over_allowance(machine: Machine, case: Case, result: Result) -> float | None:
    return None if result.scratch is None else result.scratch / (0.02 * data_bytes(case) + 4e6)


SMALL, ANY_SIZE = range(10, 21), range(64)
OTHER_TYPES, ALL_TYPES = "u8 u64 f32 f64 rec16", " ".join(ELEMENT_BYTES)
STREAMING = "copy transform* reduce* scan* chain min_element find copy_if partition unique merge set_* histogram"
FURTHER = "merge set_* lower_bound unique partition histogram segmented_* top_k".split()

# The least ratio on an H100: to Thrust and to CUB from 2^10 to 2^20 elements, and to the best peer at 2^28.
GPU_RATIOS: dict[str, tuple[float, float | None, float | None]] = {
    "transform": (1.0, None, 0.98),
    "reduce": (1.7, 1.2, 1.0),
    "scan": (1.7, 1.2, 1.03),
    "scan_by_key": (1.5, 1.2, 1.0),
    "find": (1.7, None, None),
    "scatter": (1.0, None, 2.0),
    "copy_if": (1.7, 1.5, 1.1),
    "reduce_by_key": (1.7, 1.5, 1.05),
    "sort": (1.1, None, 1.0),
    "sort_by_key": (1.5, None, 1.0),
    "stable_sort_user": (1.1, None, 1.0),
}

# The least ratio at 2^26 elements, on 16 cores and on 2. Up to 1 it is to the best peer, and above to the best library.
CPU_RATIOS: dict[str, tuple[float, float]] = {
    "transform": (0.95, 0.95),
    "reduce": (0.95, 0.95),
    "find": (0.95, 0.95),
    "scan": (1.3, 1.1),
    "scan_by_key": (5, 1.5),
    "copy_if": (4, 3),
    "sort": (4, 1.3),
    "stable_sort_user": (1.5, 1.2),
}


# The least ratio of a program on a CPU and on an H100. Where the GPU's peer is a limit, the bar is a share of that.
PROGRAM_RATIOS: dict[str, tuple[float | None, float | None]] = {
    "tpch_q1*": (0.7, 1 / 2),
    "group_sum_few": (0.8, 1.0),
    "k_means": (0.9, 1.0),
    "conjugate_gradient": (0.8, 1.0),
    "breadth_first*": (0.7, 1.0),
    "stencil_coordinates stencil_narrow": (0.7, 0.95),
    "stencil_blocks": (0.9, 0.95),
    "column_sums*": (0.8, 1 / 1.3),
    "matrix_vector*": (0.8, 1 / 1.2),
    "transpose*": (1.0, 1 / 1.25),
    "top_k_sampling*": (1.0, 1 / 3),
    "group_sum_many group_sum_skewed": (1.0, None),
    "slow_elements* chain_*_to_* chain_running*": (0.9, None),
    "queued_calls*": (None, 0.9),
    "polynomial": (None, 0.95),
}


def program_bars(machine: Machine) -> list[Bar]:
    def bar(rows: str, limit: float, sizes: Container[int] = ANY_SIZE, peer: str | None = None) -> Bar:
        title = f"`{rows}`: ratio to {peer or 'the best peer'}"
        return Bar(title, ratio_to(peer), limit, rows, sizes, "mixed", "program")

    limits = {rows: both[not machine.threads] for rows, both in PROGRAM_RATIOS.items()}
    bars = [bar(rows, limit) for rows, limit in limits.items() if limit]
    if not machine.threads:
        return bars + [bar("group_sum*", 1, peer="sort-reduce"), bar("row_sums*", 1, peer="cub")]
    chains = "chain_stored chain_summed"
    return bars + [bar(chains, 0.45, SMALL), bar(chains, 0.9, range(21, 64)), bar("chain_function_summed", 0.7, SMALL)]


def best_peer_bar(rows: str, log2: int, limit: float) -> Bar:
    return Bar(f"`{rows}` at 2^{log2}: ratio to the best peer", ratio_to(None), limit, rows, [log2])


def cpu_ratio_bar(row: str, limit: float) -> Bar:
    if limit <= 1:
        return best_peer_bar(row, 26, limit)
    return Bar(f"`{row}` at 2^26: ratio to the best library", ratio_to_libraries, limit, row, [26])


def cpu_sort_bars() -> list[Bar]:
    large = range(24, 64)
    return [
        Bar("`sort` of `u32`, `f64` from 2^24: ratio to the best peer", ratio_to(None), 1.1, "sort", large, "u32 f64"),
        Bar("The same of Zipf keys", ratio_to(None), 1, "sort_zipf*", large, "u32 f64"),
        Bar("`sort` of `rec16` from 2^24: ratio to IPS4o", ratio_to("ips4o"), 1, "sort", large, "rec16"),
    ]


def parallel_bars(log2: int, user_cost: float) -> list[Bar]:
    """What holds on a GPU and under OpenMP alike, at the largest size."""
    at = [log2]
    bars = [best_peer_bar(rows, log2, 0.9) for rows in FURTHER]
    bars += [
        Bar("Other types: ratio to the best peer", ratio_to_other_code, 0.9, "*", at, OTHER_TYPES),
        Bar("Misaligned: ratio to the best peer", ratio_to(None), 0.9, "*", at, ALL_TYPES, "misaligned"),
        Bar("User function: time over the built-in's", time_over_built_in, user_cost, "*_user", at, is_ceiling=True),
    ]
    for row, limit in [("reduce_reproducible", 1.5), ("scan_reproducible", 2.5)]:
        title = f"`{row}`: time over `impel_plus`'s"
        bars.append(Bar(title, time_over_built_in, limit, row, at, "f32 f64", is_ceiling=True))
    for sort in ["sort"] + ["stable_sort_user"] * (log2 == 28):
        patterns = " ".join(f"{sort}_{pattern}" for pattern in ["sorted", "reversed", "few", "equal"])
        bars.append(
            Bar(f"`{sort}` of a pattern: time over random's", time_over_row(sort), 2, patterns, at, is_ceiling=True)
        )
    return bars + [
        Bar(
            "Streaming: scratch over (2% of the input + 4 MB)",
            scratch_over_allowance,
            1,
            STREAMING,
            ANY_SIZE,
            ALL_TYPES,
            is_ceiling=True,
        ),
        Bar(
            "Sorts: scratch over the data", scratch_over_data, 1.1, "sort* stable_sort*", at, ALL_TYPES, is_ceiling=True
        ),
    ]


def gpu_bars() -> list[Bar]:
    bars = []
    for row, (thrust, cub, largest) in GPU_RATIOS.items():
        bars.append(Bar(f"`{row}`, 2^10 to 2^20: ratio to Thrust", ratio_to("thrust"), thrust, row, SMALL))
        if cub:
            bars.append(Bar(f"`{row}`, 2^10 to 2^20: ratio to CUB", ratio_to("cub"), cub, row, SMALL))
        if largest:
            bars.append(best_peer_bar(row, 28, largest))
    bars.append(
        Bar("`find` at 2^28: time over `reduce`'s", time_over_row("reduce"), 0.65, "find", [28], is_ceiling=True)
    )
    bars += [
        Bar("`reduce`, 2^10 to 2^20: ratio to CUB into pinned memory", ratio_to("cub-pinned"), 1, "reduce", SMALL),
        Bar("`merge` at 2^28: ratio to CUB", ratio_to("cub"), 1, "merge", [28]),
        Bar("`lower_bound_sorted` at 2^28: ms", milliseconds, 1.33, "lower_bound_sorted", [28], is_ceiling=True),
        Bar("`sort_narrow` of `u64`: ratio to CUB", ratio_to("cub"), 1, "sort_narrow", [28], "u64"),
        best_peer_bar("top_k", 20, 1),
        best_peer_bar("staging", 26, 4),
    ]
    first_calls = [
        ("First call, compiling: ms", 500, f"{STREAMING} scatter lower_bound", "cold"),
        ("First call of a sort, compiling: ms", 1500, "*sort*", "cold"),
        ("First call, from the disk cache: ms", 20, "*", "cached"),
    ]
    return (
        bars
        + parallel_bars(28, 1.1)
        + [
            Bar(title, milliseconds, limit, rows, ANY_SIZE, variant=variant, is_ceiling=True)
            for title, limit, rows, variant in first_calls
        ]
    )


def bars_for(machine: Machine) -> list[Bar]:
    small_call = Bar("2^10 elements: µs more than the plain loop", time_beyond_loop, 1, "*", [10], is_ceiling=True)
    if machine.backend == "cuda":
        return gpu_bars()
    if machine.backend == "openmp":
        ratios = [cpu_ratio_bar(row, many if machine.threads >= 16 else few) for row, (many, few) in CPU_RATIOS.items()]
        if machine.threads >= 16:
            title = "`copy` and `transform`, 2^16 to 2^20: ratio to the best peer"
            ratios.append(Bar(title, ratio_to(None), 0.9, "copy transform", range(16, 21)))
        return ratios + cpu_sort_bars() + parallel_bars(26, 1.25) + [small_call]
    if machine.backend == "serial":
        return [
            Bar("From 2^16: ratio to Thrust's serial system", ratio_to("thrust-serial"), 1, "*", range(16, 64)),
            Bar("`sort` from 2^16: ratio to VQSort", ratio_to("vqsort"), 1, "sort", range(16, 64)),
            *cpu_sort_bars(),
            small_call,
        ]
    return []
