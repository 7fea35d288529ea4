"""Runs plain.c on all cores. It is compiled with $CC or gcc, unless a plain.so lies beside it:

    gcc -O2 -fopenmp -shared -fPIC bench/plain.c -o bench/plain.so -lm
"""

import ctypes as c
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from exported import Arrays, Steps, c_arguments, result_shape, result_type

DRAWS_AS_R = True


def load_library() -> c.CDLL:
    source = Path(__file__).resolve().with_name("plain.c")
    if source.with_suffix(".so").exists():
        return c.CDLL(str(source.with_suffix(".so")))
    with tempfile.TemporaryDirectory() as folder:
        built = str(Path(folder, "plain.so"))
        compiler = os.environ.get("CC", "gcc")
        subprocess.run([compiler, "-O2", "-fopenmp", "-shared", "-fPIC", source, "-o", built, "-lm"], check=True)
        return c.CDLL(built)


library = load_library()


def as_c(argument: np.ndarray | float) -> object:
    if isinstance(argument, np.ndarray):
        return c.c_void_p(argument.ctypes.data)
    return c.c_int(argument) if isinstance(argument, int) else c.c_double(argument)


def prepare(name: str, m: int, d: Arrays) -> Steps:
    arguments = c_arguments(name, d)

    def run(resident: list) -> np.ndarray:
        result = np.empty(result_shape(name, m), result_type(name))
        getattr(library, name)(as_c(m), as_c(result), *map(as_c, resident))
        return result

    return lambda: arguments, run, np.asarray
