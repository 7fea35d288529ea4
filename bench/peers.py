#!/usr/bin/env python3
"""Usage: peers.py FOLDER [by_hand] [numba] [jax] [c]

Times the peers on the inputs that `run.R --export=FOLDER` wrote, and checks them against R's answers.
Without names it runs the three that use a GPU; `c` is the peer for a CPU.
Where gpuapply's timings were exported too, it ends with gpuapply's time as a ratio to the peers'.
"call" runs from ordinary host arrays to a host array; "kernel" starts and ends on the device.
"""

import importlib
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import numpy as np
from exported import Arrays, load


def median_ms(action: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        action()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times)


def verdict(result: np.ndarray, data: Arrays, own_generator: bool) -> str:
    answers = data["answers"]
    if own_generator and "stream" in data:
        near = abs(result.mean() - answers.mean()) < 5 * answers.std() / len(answers) ** 0.5
        return "same distribution" if near and 0.7 < result.std() / answers.std() < 1.3 else "WRONG"
    same = np.isclose(result[data["checked"].astype(int) - 1], answers, rtol=1e-9, atol=1e-11).mean()
    return "same as R" if same == 1 else f"{same:.1%} as R"


def print_ratios(ratios: dict[str, dict[str, float]]) -> None:
    """Each workload's ratios have the same titles. Below 1, gpuapply is the faster."""
    titles = list(next(iter(ratios.values())))
    rows = {name: list(row.values()) for name, row in ratios.items()}
    columns = list(zip(*rows.values(), strict=True))
    rows[f"geomean of {len(ratios)}"] = [statistics.geometric_mean(column) for column in columns]
    rows["worst"] = [max(column) for column in columns]
    print(f"\n{'gpuapply over':17}" + "".join(f"{title:>16}" for title in titles))
    for name, row in rows.items():
        print(f"{name:17}" + "".join(f"{ratio:16.2f}" for ratio in row))


def measure(peer: ModuleType, workload: str, data: Arrays) -> tuple[float, float, float, str]:
    """The milliseconds of the first call, a warm call and the kernel, and whether the result is right."""
    start = time.perf_counter()
    upload, run, download = peer.prepare(workload, int(data["elements"][0]), data)
    result = download(run(upload()))
    first = 1e3 * (time.perf_counter() - start)
    call = median_ms(lambda: download(run(upload())))
    resident = upload()
    return first, call, median_ms(lambda: run(resident)), verdict(result, data, own_generator=not peer.DRAWS_AS_R)


def main(folder: Path, names: list[str]) -> None:
    peers = {name: importlib.import_module(f"peer_{name}") for name in names}
    print(f"{'workload':17} {'peer':8} {'first ms':>9} {'call ms':>9} {'kernel ms':>10}  result")
    ratios = {}
    for workload in sorted(folder.iterdir()):
        data = load(workload)
        calls, kernels = {}, {}
        for name, peer in peers.items():
            first, call, kernel, said = measure(peer, workload.name, data)
            calls[name], kernels[name] = call, kernel
            print(f"{workload.name:17} {name:8} {first:9.0f} {call:9.1f} {kernel:10.2f}  {said}", flush=True)
        if "gpuapply_ms" in data:
            our_call, our_kernel = data["gpuapply_ms"]
            row = ratios[workload.name] = {f"{name} call": our_call / call for name, call in calls.items()}
            if len(peers) > 1:
                row["best call"] = our_call / min(calls.values())
            if "by_hand" in kernels:
                row["by_hand kernel"] = our_kernel / kernels["by_hand"]
    if ratios:
        print_ratios(ratios)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= {"by_hand", "numba", "jax", "c"}:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2:] or ["by_hand", "numba", "jax"])
