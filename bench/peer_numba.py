"""The workloads as a Numba user writes them for CUDA: explicit loops, one thread per element."""

import math
from typing import Any

import numpy as np
from exported import Arrays, Steps, result_shape, result_type

vars(np).setdefault("row_stack", np.vstack)  # numba-cuda still imports this alias, which NumPy 2.5 dropped

from numba import cuda, float64, int32
from numba.cuda.random import xoroshiro128p_dtype, xoroshiro128p_normal_float64, xoroshiro128p_uniform_float64

DRAWS_AS_R = False
# An array on the device; Numba infers its type at the first launch.
Array = Any


@cuda.jit
def mandelbrot(out: Array, n: Array, maxit: Array) -> None:
    i = cuda.grid(1)
    if i < out.size:
        side, limit = int32(n[0]), int32(maxit[0])
        cr, ci = -2 + 3 * (i % side) / side, -1.5 + 3 * (i // side) / side
        zr, zi, it = 0.0, 0.0, 0
        while it < limit and zr * zr + zi * zi <= 4:
            zr, zi, it = zr * zr - zi * zi + cr, 2 * zr * zi + ci, it + 1
        out[i] = it


@cuda.jit(device=True)
def slope(s: float, v: float, b: float, g: float) -> tuple[float, float]:
    return -b * s * v, b * s * v - g * v


@cuda.jit
def epidemic_ode(out: Array, beta: Array, gamma: Array, steps: Array) -> None:
    i = cuda.grid(1)
    if i < out.size:
        b, g, s, v, h, peak = beta[i], gamma[i], 0.999, 0.001, 0.1, 0.0
        for _ in range(int32(steps[0])):
            s1, v1 = slope(s, v, b, g)
            s2, v2 = slope(s + h / 2 * s1, v + h / 2 * v1, b, g)
            s3, v3 = slope(s + h / 2 * s2, v + h / 2 * v2, b, g)
            s4, v4 = slope(s + h * s3, v + h * v3, b, g)
            s, v = s + h / 6 * (s1 + 2 * s2 + 2 * s3 + s4), v + h / 6 * (v1 + 2 * v2 + 2 * v3 + v4)
            peak = max(peak, v)
        out[i] = peak


@cuda.jit
def l1_grid(out: Array, x: Array, y: Array, grid: Array) -> None:
    i = cuda.grid(1)
    if i < out.size:
        loss = 0.0
        for r in range(y.size):
            fitted = 0.0
            for k in range(4):
                fitted += x[k, r] * grid[i, k]
            loss += abs(y[r] - fitted)
        out[i] = loss


@cuda.jit
def matmul(out: Array, A: Array, B: Array) -> None:
    cell = cuda.grid(1)
    if cell < out.size:
        column, row, total = cell // len(out), cell % len(out), 0.0
        for k in range(len(out)):
            total += A[k, row] * B[column, k]
        out[column, row] = total


@cuda.jit
def nearest(out: Array, sites: Array, queries: Array) -> None:
    i = cuda.grid(1)
    if i < out.size:
        best, where = math.inf, 0
        for s in range(len(sites)):
            distance = 0.0
            for k in range(16):
                distance += (sites[s, k] - queries[i, k]) ** 2
            if distance < best:
                best, where = distance, s
        out[i] = where + 1


@cuda.jit
def density(out: Array, x: Array, at: Array, h: Array) -> None:
    i = cuda.grid(1)
    if i < out.size:
        total, point, inverse = 0.0, at[i], 1 / h[0]
        for r in range(x.size):
            total += math.exp(-0.5 * ((point - x[r]) * inverse) ** 2)
        out[i] = total * 0.398942280401432678 * inverse / x.size


@cuda.jit
def few_long(out: Array, x: Array, y: Array, slopes: Array) -> None:
    """One block per element: one thread per element would leave the GPU idle."""
    i, total = cuda.blockIdx.x, 0.0
    for r in range(cuda.threadIdx.x, x.size, cuda.blockDim.x):
        eta = slopes[i] * x[r]
        total += y[r] * eta - math.log1p(math.exp(eta))
    if cuda.threadIdx.x == 0:
        out[i] = 0
    cuda.syncthreads()
    cuda.atomic.add(out, i, total)


@cuda.jit(device=True)
def moments(v: Array) -> tuple[float, float]:
    mean, squares = 0.0, 0.0
    for value in v:
        mean += value
    mean /= v.size
    for value in v:
        squares += (value - mean) ** 2
    return mean, squares / (v.size - 1)


@cuda.jit
def column_t(out: Array, A: Array) -> None:
    j = cuda.grid(1)
    if j < out.size:
        mean_a, var_a = moments(A[j, :500])
        mean_b, var_b = moments(A[j, 500:])
        out[j] = (mean_a - mean_b) / math.sqrt(var_a / 500 + var_b / 500)


@cuda.jit
def permutation(out: Array, x: Array, states: Array) -> None:
    i = cuda.grid(1)
    if i < out.size:
        pool, gap = cuda.local.array(200, int32), 0.0
        for k in range(200):
            pool[k] = k
        for left in range(200, 0, -1):
            k = int32(xoroshiro128p_uniform_float64(states, i) * left)
            gap += x[pool[k]] if left > 100 else -x[pool[k]]
            pool[k] = pool[left - 1]
        out[i] = gap / 100


@cuda.jit
def bootstrap_median(out: Array, x: Array, states: Array) -> None:
    i = cuda.grid(1)
    if i < out.size:
        v = cuda.local.array(501, float64)
        for k in range(501):
            v[k] = x[int32(xoroshiro128p_uniform_float64(states, i) * 501)]
        low, high = 0, 500
        while low < high:
            pivot, left, right = v[250], low, high
            while left <= right:
                while v[left] < pivot:
                    left += 1
                while pivot < v[right]:
                    right -= 1
                if left <= right:
                    v[left], v[right] = v[right], v[left]
                    left, right = left + 1, right - 1
            if right < 250:
                low = left
            if 250 < left:
                high = right
        out[i] = v[250]


@cuda.jit
def asian_option(out: Array, steps: Array, states: Array) -> None:
    i = cuda.grid(1)
    if i < out.size:
        n, walk, total = steps[0], 0.0, 0.0
        drift, volatility = 0.03 / n, 0.2 / math.sqrt(n)
        for _ in range(int32(n)):
            walk += drift + volatility * xoroshiro128p_normal_float64(states, i)
            total += 100 * math.exp(walk)
        out[i] = max(total / n - 100, 0.0)


def prepare(name: str, m: int, d: Arrays) -> Steps:
    kernel = globals()[name]
    code = kernel.py_func.__code__
    keys = [key for key in code.co_varnames[1 : code.co_argcount] if key != "states"]
    states = []
    if "stream" in d:
        # Seeded at random and left on the device: Numba's own seeding takes seconds at this size.
        words = np.random.default_rng(1).integers(1, 2**63, 2 * m, dtype=np.uint64)
        states = [cuda.to_device(words.view(xoroshiro128p_dtype))]
    out = cuda.device_array(result_shape(name, m), result_type(name))
    blocks, threads = (m, 1024) if name == "few_long" else (-(-int(out.size) // 128), 128)

    def run(resident: list) -> None:
        kernel[blocks, threads](out, *resident, *states)
        cuda.synchronize()

    return lambda: [cuda.to_device(d[key]) for key in keys], run, lambda _: out.copy_to_host()
