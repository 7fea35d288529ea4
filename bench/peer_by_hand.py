"""Runs by_hand.cl on the first GPU, else the first device, with plain blocking copies."""

import ctypes as c
from pathlib import Path
from typing import Any

import numpy as np
from exported import Arrays, Steps, c_arguments, result_shape, result_type

DRAWS_AS_R = True

cl = c.CDLL("libOpenCL.so.1")
GPU, ANY_DEVICE, READ_WRITE, BUILD_LOG = 4, 0xFFFFFFFF, 1, 0x1183


def check(status: int) -> None:
    if status:
        raise RuntimeError(f"OpenCL error {status}")


def create(function: Any, *args: object) -> c.c_void_p:
    status = c.c_int()
    function.restype = c.c_void_p
    handle = c.c_void_p(function(*args, c.byref(status)))
    check(status.value)
    return handle


def find_device() -> c.c_void_p:
    platforms, count, found = (c.c_void_p * 8)(), c.c_uint(), c.c_void_p()
    check(cl.clGetPlatformIDs(8, platforms, c.byref(count)))
    for kind in (GPU, ANY_DEVICE):
        for platform in platforms[: count.value]:
            if cl.clGetDeviceIDs(c.c_void_p(platform), c.c_ulong(kind), 1, c.byref(found), None) == 0:
                return found
    raise RuntimeError("no OpenCL device")


def build(source: str) -> c.c_void_p:
    built = create(cl.clCreateProgramWithSource, context, 1, c.byref(c.c_char_p(source.encode())), None)
    if cl.clBuildProgram(built, 1, c.byref(device), b"-cl-std=CL1.2", None, None):
        log = c.create_string_buffer(1 << 16)
        cl.clGetProgramBuildInfo(built, device, BUILD_LOG, c.c_size_t(len(log)), log, None)
        raise RuntimeError(log.value.decode())
    return built


device = find_device()
context = create(cl.clCreateContext, None, 1, c.byref(device), None, None)
queue = create(cl.clCreateCommandQueue, context, device, c.c_ulong(0))
program = build(Path(__file__).with_name("by_hand.cl").read_text())


class Buffer:
    def __init__(self, size: int) -> None:
        self.size = c.c_size_t(size)
        self.handle = create(cl.clCreateBuffer, context, c.c_ulong(READ_WRITE), self.size, None)

    def copy(self, direction: Any, array: np.ndarray) -> "Buffer":
        check(direction(queue, self.handle, 1, c.c_size_t(0), self.size, c.c_void_p(array.ctypes.data), 0, None, None))
        return self

    def __del__(self) -> None:
        if cl is not None:
            cl.clReleaseMemObject(self.handle)


def launch(kernel: c.c_void_p, args: list, items: int, group: int) -> None:
    for index, arg in enumerate(args):
        value = arg.handle if isinstance(arg, Buffer) else c.c_int(arg) if isinstance(arg, int) else c.c_double(arg)
        check(cl.clSetKernelArg(kernel, index, c.c_size_t(c.sizeof(value)), c.byref(value)))
    total = c.c_size_t(-(-items // group) * group)
    check(cl.clEnqueueNDRangeKernel(queue, kernel, 1, None, c.byref(total), c.byref(c.c_size_t(group)), 0, None, None))
    check(cl.clFinish(queue))


def prepare(name: str, m: int, d: Arrays) -> Steps:
    args, dtype = c_arguments(name, d), result_type(name)
    shape = (m, 64) if name == "few_long" else result_shape(name, m)
    items = {"l1_grid": -(-m // 4), "matmul": m * m // 32, "few_long": m * 64 * 256, "column_t": 32 * m}.get(name, m)
    group = 256 if name in ("matmul", "few_long", "column_t") else 128
    kernel = create(cl.clCreateKernel, program, name.encode())
    out = Buffer(int(np.prod(shape)) * dtype.itemsize)

    def upload() -> list:
        return [Buffer(a.nbytes).copy(cl.clEnqueueWriteBuffer, a) if isinstance(a, np.ndarray) else a for a in args]

    def download(_: None) -> np.ndarray:
        result = np.empty(shape, dtype)
        out.copy(cl.clEnqueueReadBuffer, result)
        return result.sum(axis=1) if name == "few_long" else result

    return upload, lambda resident: launch(kernel, [m, out, *resident], items, group), download
