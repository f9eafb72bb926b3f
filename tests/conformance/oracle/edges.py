"""The everyday ops on every dtype that TensorFlow's CPU kernels take, and at the ends of their ranges."""

from collections.abc import Callable, Iterator
from typing import Any

import ml_dtypes
import numpy as np
import tensorflow as tf
from cases import COMPLEX, FLOATS, INTEGERS, Case, close_to, gives, refuses, sample
from ops import BINARY, EXACT_UNARY, REDUCTIONS, SMOOTH_UNARY

DTYPES = ["bool", *INTEGERS, *FLOATS, *COMPLEX]
HALVES = ["float16", "bfloat16"]
# One vector loop and its tail, for the narrowest dtype.
LENGTH = 19

Function = Callable[..., Any]


def takes(function: Function, dtype: str, operands: int = 1) -> bool:
    try:
        function(*[tf.ones([2, 2], dtype)] * operands)
    except (tf.errors.OpError, TypeError, ValueError):
        return False
    return True


def in_float64(function: Function, *operands: np.ndarray) -> np.ndarray:
    """TensorFlow's answer in double precision, rounded to the precision of the operands."""
    dtype = operands[0].dtype
    wide = function(*(x.astype(np.complex128 if dtype.kind == "c" else np.float64) for x in operands)).numpy()
    return wide.astype(dtype if wide.dtype.kind == "c" else operands[0].real.dtype)


def moderate(rng: np.random.Generator, dtype: str, shape: list[int]) -> np.ndarray:
    if dtype not in FLOATS + COMPLEX:
        return sample(rng, dtype, shape)
    return (rng.uniform(-4, 4, shape) + (1j * rng.uniform(-4, 4, shape) if dtype in COMPLEX else 0)).astype(dtype)


def binary(rng: np.random.Generator) -> Iterator[Case]:
    for call, (function, covered) in BINARY.items():
        for dtype in (dtype for dtype in DTYPES if dtype not in covered):
            x, y = (sample(rng, dtype, [LENGTH], edges=False) for _ in range(2))
            if not takes(function, dtype, 2):
                yield refuses(dtype, call, [x[:1], y[:1]], dtype)
                continue
            y[::4] = 0 if call == "divideNoNan" else x[::4]
            if call.startswith("floor"):
                y[y == 0] = 3
            if dtype in COMPLEX and call in ("multiply", "divideNoNan"):
                # TensorFlow fuses the multiplications and additions on CPUs that can.
                yield gives(dtype, call, [x, y], in_float64(function, x, y), "tensorflow-float64", tolerance=close_to(dtype, 4))
            else:
                yield gives(dtype, call, [x, y], function(x, y))


def unary(rng: np.random.Generator) -> Iterator[Case]:
    exact = {**EXACT_UNARY, "real": (tf.math.real, []), "imag": (tf.math.imag, []), "relu": (tf.nn.relu, FLOATS)}
    exact["round"] = (tf.round, EXACT_UNARY["round"][1])
    for call, (function, covered) in (exact | {call: (function, FLOATS) for call, function in SMOOTH_UNARY.items()}).items():
        for dtype in (dtype for dtype in DTYPES if dtype not in covered):
            x = moderate(rng, dtype, [LENGTH])
            if not takes(function, dtype):
                yield refuses(dtype, call, [x[:1]], dtype)
            elif call in SMOOTH_UNARY or (dtype in COMPLEX and call in ("abs", "square")):
                tolerance = close_to(dtype, 8, 1 if call == "log" else 0)
                yield gives(dtype, call, [x], in_float64(function, x), "tensorflow-float64", tolerance=tolerance)
            else:
                yield gives(dtype, call, [x], function(x))
    for dtype in INTEGERS:
        x = sample(rng, dtype, [LENGTH])
        yield gives(dtype, "clipByValue", [x, 2, 100], tf.clip_by_value(x, 2, 100))
    for dtype in COMPLEX:
        limits = np.finfo(dtype)
        huge, tiny = float(limits.max) / 8, float(limits.smallest_normal) * 8
        x = np.array([complex(3, 4) * huge, complex(-3, 4) * tiny, complex(huge, tiny), 0, complex(-np.inf, 1), complex(1, np.nan)], dtype)
        yield gives(f"{dtype}/extreme", "abs", [x], np.hypot(x.real, x.imag), "numpy", tolerance=close_to(dtype, 2))


def extreme_arguments(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in FLOATS:
        limits = ml_dtypes.finfo(np.dtype(dtype))
        most, least = float(limits.max), float(limits.smallest_normal)
        sizes = [0, least, 1e-4, 1 - float(limits.epsneg), 1, 1 + float(limits.eps), 9, 20, most, np.inf, np.nan]
        # Up to where exp leaves the normal numbers, which TensorFlow flushes to zero, and then well past it.
        sizes += [*rng.uniform(0.5, 0.99, 8) * -np.log(least), 2 * np.log(most)]
        x = np.array([*sizes, *(-size for size in sizes)]).astype(dtype)
        for call in ("exp", "log", "tanh", "sigmoid"):
            want = in_float64(SMOOTH_UNARY[call], x)
            yield gives(f"{dtype}/extreme", call, [x], want, "tensorflow-float64", tolerance=close_to(dtype, 4))
        rows = [[most, most, 0], [-most, -most, -most], [most, -most, 0], [1000, 1001, 992], [-np.inf, 0, 1]]
        rows += [[-np.inf] * 3, [np.inf, 0, 1], [0, np.nan, 1]]
        x = np.array(rows).astype(dtype)
        yield gives(f"{dtype}/extreme", "softmax", [x], in_float64(tf.nn.softmax, x), "tensorflow-float64", tolerance=close_to(dtype, 4))


def along_axes(rng: np.random.Generator) -> Iterator[Case]:
    functions = {**REDUCTIONS, "argMax": tf.argmax, "argMin": tf.argmin, "cumsum": tf.cumsum}
    for call, function in functions.items():
        for dtype in (dtype for dtype in DTYPES if dtype not in ("int8", "int32", "int64", "float32", "float64")):
            x = moderate(rng, dtype, [3, LENGTH])
            if not takes(lambda x, function=function: function(x, 0), dtype):
                yield refuses(dtype, call, [x[:1, :1], 0], dtype)
                continue
            for axis in (0, 1):
                if dtype in HALVES + COMPLEX and call in ("reduceSum", "reduceMean", "cumsum"):
                    want = in_float64(lambda x, function=function, axis=axis: function(x, axis), x)
                    tolerance = close_to(dtype, 1, 1e-2) if dtype in HALVES else close_to(dtype, 4, 16)
                    yield gives(f"{dtype}/{axis}", call, [x, axis], want, "tensorflow-float64", tolerance=tolerance)
                else:
                    yield gives(f"{dtype}/{axis}", call, [x, axis], function(x, axis))
    for dtype in FLOATS:
        # Small whole numbers, whose sums are exact. The length is a power of two, so their means are too.
        x = rng.integers(1, 8, [8, 32]).astype(dtype)
        x[0, 0] = x[1, 13] = x[2, 31] = x[3] = np.nan
        x[3, 1::2], x[4, 5], x[5, 7], x[5, 9] = 1, np.inf, np.inf, -np.inf
        for call, function in functions.items():
            for axis in (0, 1):
                yield gives(f"{dtype}/nan/{axis}", call, [x, axis], function(x, axis))


def matmuls(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in HALVES + COMPLEX:
        a, b = moderate(rng, dtype, [5, 9]), moderate(rng, dtype, [9, 7])
        tolerance = close_to(dtype, 1, 0.1) if dtype in HALVES else close_to(dtype, 4, 100)
        yield gives(dtype, "matmul", [a, b], in_float64(tf.matmul, a, b), "tensorflow-float64", tolerance=tolerance)
    for dtype in ("int32", "int64"):
        a, b = sample(rng, dtype, [5, 9]), sample(rng, dtype, [9, 7])
        yield gives(f"{dtype}/wrapping", "matmul", [a, b], tf.matmul(a, b))


def generate(rng: np.random.Generator) -> Iterator[Case]:
    for part in (binary, unary, extreme_arguments, along_axes, matmuls):
        yield from part(rng)
