"""What `run.R --export` wrote, and the forms in which the peers take it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Arrays = dict[str, np.ndarray]
# What a peer's `prepare` gives: upload(), run(uploaded) and download(what run gave).
Steps = tuple[Callable[[], Any], Callable[[Any], Any], Callable[[Any], np.ndarray]]


def load(folder: Path) -> Arrays:
    """R's column-major matrices come back transposed, so that each R column is a contiguous row."""
    arrays = {}
    for file in folder.glob("*.f64"):
        name, shape, _ = file.name.split(".")
        arrays[name] = np.fromfile(file).reshape([int(float(n)) for n in reversed(shape.split("x"))])
    return arrays


def stream_table(first: np.ndarray) -> np.ndarray:
    """The first stream's state, then MRG32k3a's two step matrices to the powers 2^127, 2^128, ..."""
    moduli = (4294967087, 4294944443)
    last_rows = ([-810728, 1403580, 0], [-1370589, 0, 527612])
    steps = [np.array([[0, 1, 0], [0, 0, 1], row], dtype=object) for row in last_rows]
    table = [int(word) % 2**32 for word in first]
    for power in range(1, 127 + 31):
        steps = [step.dot(step) % modulus for step, modulus in zip(steps, moduli, strict=True)]
        if power >= 127:
            table += [word for step in steps for word in step.flat]
    return np.array(table, dtype=np.uint32)


def c_arguments(name: str, d: Arrays) -> list:
    """The arguments after `m` and `out` of a workload in by_hand.cl and in plain.c."""

    def whole(key: str) -> int:
        return int(d[key][0])

    table = stream_table(d["stream"]) if "stream" in d else None
    makers: dict[str, Callable[[], list]] = {
        "mandelbrot": lambda: [whole("n"), whole("maxit")],
        "epidemic_ode": lambda: [d["beta"], d["gamma"], whole("steps")],
        "l1_grid": lambda: [d["x"], d["y"], d["grid"], len(d["y"])],
        "matmul": lambda: [d["A"], d["B"]],
        "nearest": lambda: [d["sites"], d["queries"], len(d["sites"])],
        "density": lambda: [d["x"], d["at"], float(d["h"][0]), len(d["x"])],
        "few_long": lambda: [d["x"], d["y"], d["slopes"], len(d["x"])],
        "column_t": lambda: [d["A"]],
        "permutation": lambda: [d["x"], table],
        "bootstrap_median": lambda: [d["x"], table],
        "asian_option": lambda: [whole("steps"), table],
    }
    return makers[name]()


def result_shape(name: str, m: int) -> tuple[int, ...]:
    return (m, m) if name == "matmul" else (m,)


def result_type(name: str) -> np.dtype:
    return np.dtype(np.int32 if name in ("mandelbrot", "nearest") else np.float64)
