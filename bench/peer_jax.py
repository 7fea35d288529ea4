"""The workloads as a JAX user writes them: jit(vmap(f)) in float64."""

import os

import jax
import jax.numpy as jnp
import numpy as np
from exported import Arrays, Steps
from jax import Array

DRAWS_AS_R = False

# Read when the first array is made.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
jax.config.update("jax_enable_x64", True)
SCALARS = {"n": int, "maxit": int, "steps": int, "h": float}
BATCHES = {"l1_grid": 10_000, "nearest": 10_000}  # in one batch their intermediates take tens of GB


def key(i: Array) -> Array:
    return jax.random.fold_in(jax.random.key(42), i)


def mandelbrot(i: Array, n: int, maxit: int) -> Array:
    cr, ci = -2 + 3.0 * (i % n) / n, -1.5 + 3.0 * (i // n) / n
    return jax.lax.while_loop(
        lambda s: (s[2] < maxit) & (s[0] * s[0] + s[1] * s[1] <= 4),
        lambda s: (s[0] * s[0] - s[1] * s[1] + cr, 2 * s[0] * s[1] + ci, s[2] + 1),
        (0.0, 0.0, jnp.int32(0)),
    )[2]


def epidemic_ode(i: Array, beta: Array, gamma: Array, steps: int) -> Array:
    b, g, h = beta[i], gamma[i], 0.1

    def slope(y: Array) -> Array:
        return jnp.array([-b * y[0] * y[1], b * y[0] * y[1] - g * y[1]])

    def step(_: Array, state: tuple[Array, Array]) -> tuple[Array, Array]:
        y, peak = state
        k1 = slope(y)
        k2 = slope(y + h / 2 * k1)
        k3 = slope(y + h / 2 * k2)
        y = y + h / 6 * (k1 + 2 * k2 + 2 * k3 + slope(y + h * k3))
        return y, jnp.maximum(peak, y[1])

    return jax.lax.fori_loop(0, steps, step, (jnp.array([0.999, 0.001]), 0.0))[1]


def l1_grid(i: Array, x: Array, y: Array, grid: Array) -> Array:
    return jnp.abs(y - grid[i] @ x).sum()


def matmul(i: Array, A: Array, B: Array) -> Array:
    return B[i] @ A


def nearest(i: Array, sites: Array, queries: Array) -> Array:
    return jnp.argmin(((sites - queries[i]) ** 2).sum(axis=1)) + 1


def density(i: Array, x: Array, at: Array, h: float) -> Array:
    return jax.scipy.stats.norm.pdf(at[i], x, h).mean()


def few_long(i: Array, x: Array, y: Array, slopes: Array) -> Array:
    eta = slopes[i] * x
    return (y * eta - jnp.log1p(jnp.exp(eta))).sum()


def column_t(i: Array, A: Array) -> Array:
    a, b = A[i, :500], A[i, 500:]
    return (a.mean() - b.mean()) / jnp.sqrt(a.var(ddof=1) / 500 + b.var(ddof=1) / 500)


def permutation(i: Array, x: Array) -> Array:
    z = jax.random.permutation(key(i), x)
    return z[:100].mean() - z[100:].mean()


def bootstrap_median(i: Array, x: Array) -> Array:
    return jnp.median(jax.random.choice(key(i), x, x.shape))


def asian_option(i: Array, steps: int) -> Array:
    path = 100 * jnp.exp(jnp.cumsum(0.03 / steps + 0.2 / steps**0.5 * jax.random.normal(key(i), (steps,))))
    return jnp.maximum(path.mean() - 100, 0)


def prepare(name: str, m: int, d: Arrays) -> Steps:
    function = globals()[name]
    keys = function.__code__.co_varnames[1 : function.__code__.co_argcount]
    scalars = {k: SCALARS[k](d[k][0]) for k in keys if k in SCALARS}
    batch = BATCHES.get(name, m)

    @jax.jit
    def mapped(arrays: dict) -> Array:
        return jax.lax.map(lambda i: function(i, **arrays, **scalars), jnp.arange(m), batch_size=batch)

    def upload() -> dict:
        return jax.block_until_ready({k: jax.device_put(d[k]) for k in keys if k not in SCALARS})

    return upload, lambda resident: mapped(resident).block_until_ready(), np.asarray
