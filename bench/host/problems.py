"""The matrices and operations of the comparison on the CPU, and SciPy's way with each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

Array: TypeAlias = np.ndarray
Matrix: TypeAlias = sparse.csr_array

WIDTH = 32
CG_TOLERANCE = 1e-8


def definite(size: int, rows: Array, columns: Array) -> Matrix:
    """Return a symmetric positive definite matrix with entries at these places."""
    weights = np.random.default_rng(1).uniform(0.5, 1, len(rows)) * (rows != columns)
    half = sparse.csr_array((weights, (rows, columns)), shape=(size, size))
    both = half + half.T
    matrix = (sparse.diags_array(both.sum(axis=1) * 1.02 + 0.01) - both).tocsr()
    matrix.sort_indices()
    matrix.indptr, matrix.indices = (a.astype(np.int32) for a in (matrix.indptr, matrix.indices))
    return matrix


def banded(size: int, steps: list[int]) -> Matrix:
    rows = np.concatenate([np.arange(size - step) for step in steps])
    return definite(size, rows, np.concatenate([np.arange(step, size) for step in steps]))


def grid(side: int) -> Matrix:
    return banded(side**2, [1, side])


def cube(side: int) -> Matrix:
    steps = [(k // 9 * side + k // 3 % 3 - 1) * side + k % 3 - 1 for k in range(18)]
    return banded(side**3, [step for step in steps if step > 0])


def scattered(size: int, each: int, reach: int = 0) -> Matrix:
    rows = np.repeat(np.arange(size), each)
    steps = np.random.default_rng(2).integers(0, reach or size, len(rows))
    return definite(size, rows, (rows + steps) % size)


def power_law(size: int) -> Matrix:
    random = np.random.default_rng(3)
    rows = np.repeat(np.arange(size), np.minimum(1 + random.pareto(1.5, size), 500).astype(int))
    return definite(size, rows, random.integers(0, size, len(rows)))


def blocks(side: int) -> Matrix:
    pattern = sparse.kron(grid(side), np.ones((3, 3)), format="coo")
    return definite(3 * side**2, pattern.row, pattern.col)


# The loops were not tuned on the last two.
MATRICES: dict[str, Callable[[], Matrix]] = {
    "grid 64²": lambda: grid(64),
    "random 2,000": lambda: scattered(2000, 5),
    "grid 1024²": lambda: grid(1024),
    "grid 64³": lambda: cube(64),
    "random 200,000": lambda: scattered(200_000, 4),
    "power law": lambda: power_law(300_000),
    "mesh 500": lambda: scattered(500, 3, 30),
    "3x3 blocks": lambda: blocks(250),
    "tridiagonal": lambda: banded(2_000_000, [1]),
    "grid 20³": lambda: banded(8000, [1, 20, 400]),
    "mesh 400,000": lambda: scattered(400_000, 6, 1500),
    "band of 41": lambda: banded(60_000, list(range(1, 21))),
}


def conjugate_gradients(matrix: Matrix, b: Array) -> Array:
    jacobi = 1 / matrix.diagonal()
    preconditioner = linalg.LinearOperator(matrix.shape, lambda r: jacobi * r, dtype=float)
    return linalg.cg(matrix, b, rtol=CG_TOLERANCE, M=preconditioner)[0]


@dataclass
class Operation:
    number: int  # in side.h
    by_scipy: Callable[[Matrix, Array], Array | Matrix]
    on_triangle: bool = False
    width: int = 1
    row_major: bool = True


OPERATIONS = {
    "SpMV": Operation(0, lambda a, x: a @ x),
    "SpMV, transposed": Operation(1, lambda a, x: a.T @ x),
    "SpMM row-major": Operation(0, lambda a, b: a @ b, width=WIDTH),
    "SpMM column-major": Operation(0, lambda a, b: a @ b, width=WIDTH, row_major=False),
    "SpGEMM": Operation(2, lambda a, _: a @ a),
    "transposition": Operation(3, lambda a, _: a.T.tocsr()),
    "solve": Operation(4, linalg.spsolve_triangular, on_triangle=True),
    "solve, transposed": Operation(
        5, lambda a, b: linalg.spsolve_triangular(a.T, b, lower=False), on_triangle=True
    ),
    "conjugate gradients": Operation(6, conjugate_gradients),
}
