"""Running one problem with each library, checking the answers, and timing."""

import ctypes
import statistics
import time

import numpy as np
from problems import Array, Matrix, Operation
from scipy import sparse

ROUNDS = 7
BATCH_SECONDS = 0.01


class Arguments(ctypes.Structure):
    """struct problem, in side.h."""

    _fields_ = (("numbers", ctypes.c_int * 6), ("arrays", ctypes.c_void_p * 5))


class Problem:
    def __init__(self, operation: Operation, matrix: Matrix) -> None:
        self.operation = operation
        self.matrix = sparse.tril(matrix, format="csr") if operation.on_triangle else matrix
        size = matrix.shape[0]
        random = np.random.default_rng(4)
        shape = (size, operation.width) if operation.row_major else (operation.width, size)
        self.input = random.random(shape if operation.width > 1 else size)
        self.input = self.input if operation.row_major else self.input.T


class SciPy:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    def run(self, repeats: int) -> None:
        p = self.problem
        for _ in range(repeats):
            self.result = p.operation.by_scipy(p.matrix, p.input)

    def finish(self) -> Array:
        return self.result @ self.problem.input if sparse.issparse(self.result) else self.result


class Compiled:
    def __init__(self, problem: Problem, path: str, threads: int = 1) -> None:
        self.problem = problem  # its arrays are borrowed
        self.library = ctypes.CDLL(path)
        self.library.prepare.restype = ctypes.c_void_p
        self.output = np.full_like(problem.input, np.nan)
        a, op = problem.matrix, problem.operation
        arrays = a.indptr, a.indices, a.data, problem.input, self.output
        arguments = Arguments(
            (op.number, a.shape[0], a.nnz, op.width, op.row_major, threads),
            tuple(array.ctypes.data for array in arrays),
        )
        self.state = ctypes.c_void_p(self.library.prepare(ctypes.byref(arguments)))

    def run(self, repeats: int) -> None:
        self.library.run(self.state, repeats)

    def finish(self) -> Array:
        self.library.finish(self.state)
        return self.output


def seconds_each(side: SciPy | Compiled, repeats: int) -> float:
    start = time.perf_counter()
    side.run(repeats)
    return (time.perf_counter() - start) / repeats


def race(*sides: SciPy | Compiled) -> list[float]:
    """Return each side's median time. They take turns, and all must give the first one's answer."""
    for side in sides:
        side.run(1)
    repeats = [1 + int(BATCH_SECONDS / seconds_each(side, 1)) for side in sides]
    rounds = [list(map(seconds_each, sides, repeats)) for _ in range(ROUNDS)]
    wanted, *others = (side.finish() for side in sides)
    for answer in others:
        if not abs(answer - wanted).max() <= 1e-6 * abs(wanted).max():
            raise SystemExit("the answers differ")
    return [statistics.median(times) for times in zip(*rounds, strict=True)]
