"""The host device beside SciPy and Eigen, at ten times the size, and with a parallel-for."""

import argparse
import os
import re
import statistics
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

# For the vector operations of SciPy's solver. It is read when NumPy is imported.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

from problems import MATRICES, OPERATIONS, grid, scattered
from sides import Compiled, Problem, SciPy, race


def print_table(heads: Iterable[str], rows: dict[str, list[str]]) -> None:
    lines = [["", *heads], *([name, *cells] for name, cells in rows.items())]
    lines.insert(1, ["---"] * len(lines[0]))
    print("".join(f"| {' | '.join(line)} |\n" for line in lines), flush=True)


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.3g} s"
    return f"{seconds * 1e3:.3g} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.3g} µs"


def against_others(ours: str, eigen: str, operations: list[str], matrices: list[str]) -> None:
    rows: dict[str, list[str]] = {name: [] for name in operations}
    gains = []
    for matrix in (MATRICES[name]() for name in matrices):
        for name in operations:
            p = Problem(OPERATIONS[name], matrix)
            by_scipy, by_eigen, by_us = race(SciPy(p), Compiled(p, eigen), Compiled(p, ours))
            best, who = min((by_scipy, "S"), (by_eigen, "E"))
            gains.append(best / by_us)
            rows[name].append(f"{duration(best)} {who}, {gains[-1]:.2f}x")
    print_table(matrices, rows)
    print(f"Geometric mean {statistics.geometric_mean(gains):.2f}x, worst {min(gains):.2f}x\n")


def on_threads(ours: str, threads: int, operations: list[str], matrices: list[str]) -> None:
    rows: dict[str, list[str]] = {name: [] for name in operations}
    for matrix in (MATRICES[name]() for name in matrices):
        for name in operations:
            p = Problem(OPERATIONS[name], matrix)
            alone, shared = race(Compiled(p, ours), Compiled(p, ours, threads))
            rows[name].append(f"{alone / shared:.1f}x")
    print(f"Gain from {threads} threads")
    print_table(matrices, rows)


def resident(field: str) -> int:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def cost(ours: str, operation: str, on_grid: bool, size: int) -> tuple[float, int]:
    """Return the time, and the most memory that the process gains, in KiB."""
    p = Problem(OPERATIONS[operation], grid(round(size**0.5)) if on_grid else scattered(size, 2))
    Path("/proc/self/clear_refs").write_text("5")
    before = resident("VmRSS")
    (seconds,) = race(Compiled(p, ours))
    return seconds, resident("VmHWM") - before


def growth(ours: str, operations: list[str]) -> None:
    os.environ["MALLOC_MMAP_THRESHOLD_"] = "65536"  # so that no freed memory hides a rise
    rows: dict[str, list[str]] = {name: [] for name in operations}
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name in operations:
            for on_grid in (True, False):
                small, large = (
                    pool.submit(cost, ours, name, on_grid, size).result()
                    for size in (1_000_000, 10_000_000)
                )
                rows[name] += [f"{b / a:.1f}x" for a, b in zip(small, large, strict=True)]
    print("From 1 to 10 million rows")
    print_table(["grid, time", "grid, memory", "random, time", "random, memory"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ours", help="the module built from ours.c")
    parser.add_argument("--eigen", help="compare, with the module built from eigen.cpp")
    parser.add_argument("--threads", type=int, help="time a parallel-for on this many")
    parser.add_argument("--growth", action="store_true", help="time two sizes")
    parser.add_argument("--operations", default="", help="a pattern for their names")
    parser.add_argument("--matrices", default="", help="a pattern for their names")
    options = parser.parse_args()
    operations = [name for name in OPERATIONS if re.search(options.operations, name)]
    matrices = [name for name in MATRICES if re.search(options.matrices, name)]
    if options.eigen:
        against_others(options.ours, options.eigen, operations, matrices)
    if options.threads:
        on_threads(options.ours, options.threads, operations, matrices)
    if options.growth:
        growth(options.ours, operations)


if __name__ == "__main__":
    main()
