"""Quantization to nearest, against ONNX's reference QuantizeLinear and DequantizeLinear."""

from collections.abc import Iterator
from typing import Any

import ml_dtypes
import numpy as np
from cases import FLOATS, TINY_FLOATS, Case, gives, refuses
from onnx import helper
from onnx.reference import ReferenceEvaluator

INTEGER_TARGETS = ["int8", "uint8", "int16", "int4", "uint4"]
NOT_IN_ONNX = "float8_e4m3b11fnuz"

# Every layout, with short last blocks, a block longer than its axis, and sizes around the vector width.
LAYOUTS: list[tuple[list[int], dict[str, int]]] = [
    ([], {}),
    ([67], {}),
    ([5, 19], {"axis": 0}),
    ([5, 19], {"axis": -1}),
    ([3, 4, 17], {"axis": 1}),
    ([3, 70], {"blockSize": 32}),
    ([7, 18], {"axis": 0, "blockSize": 3}),
    ([2, 5, 3], {"axis": 1, "blockSize": 2}),
    ([3, 5], {"blockSize": 8}),
]

Layout = dict[str, int]


def limits(dtype: str) -> tuple[np.float32, np.float32]:
    info = (ml_dtypes.iinfo if dtype in INTEGER_TARGETS else ml_dtypes.finfo)(np.dtype(dtype))
    return np.float32(info.min), np.float32(info.max)


def per_group(reduce: np.ufunc, x: np.ndarray, layout: Layout) -> np.ndarray:
    if "blockSize" in layout:
        return reduce.reduceat(x, range(0, x.shape[layout["axis"]], layout["blockSize"]), layout["axis"])
    return reduce.reduce(x, tuple(axis for axis in range(x.ndim) if axis != layout.get("axis")))


def our_scales(x: np.ndarray, dtype: str, layout: Layout, symmetric: bool) -> dict[str, np.ndarray]:
    """The documented rule, in float32. With a zero point it is that of ONNX's DynamicQuantizeLinear."""
    smallest, largest = limits(dtype)
    low, high = np.minimum(per_group(np.minimum, x, layout), 0), np.maximum(per_group(np.maximum, x, layout), 0)
    scale = np.maximum(high, -low) / largest if symmetric else (high - low) / (largest - smallest)
    scale = np.where(scale == 0, np.float32(1), scale)
    if symmetric:
        return {"scale": scale}
    return {"scale": scale, "zeroPoint": np.asarray(np.clip(np.rint(smallest - low / scale), smallest, largest)).astype(dtype)}


def run_onnx(op: str, x: np.ndarray, scales: dict[str, np.ndarray], layout: Layout, **attributes: Any) -> np.ndarray:
    inputs = {"x": x, **scales}
    node = helper.make_node(op, list(inputs), ["y"], axis=layout.get("axis", 0), block_size=layout.get("blockSize", 0), **attributes)
    return np.asarray(ReferenceEvaluator(node).run(None, inputs)[0]).reshape(x.shape)


def quantize_linear(x: np.ndarray, dtype: str, scales: dict[str, np.ndarray], layout: Layout) -> dict[str, Any]:
    if dtype == NOT_IN_ONNX:
        quotient = x / run_onnx("DequantizeLinear", np.ones(x.shape, np.int8), scales, layout)
        values = np.asarray(np.clip(quotient, *limits(dtype))).astype(dtype)
    else:
        values = run_onnx("QuantizeLinear", x, scales, layout, output_dtype=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))
    return {"values": values, **scales, **layout}


def weights(rng: np.random.Generator, shape: list[int]) -> np.ndarray:
    """Rows of unlike sizes: the first all zero, and the second all positive."""
    x = np.asarray(rng.normal(size=shape) * 10 ** rng.uniform(-3, 2, [*shape[:-1], 1] if shape else []), np.float32)
    if x.ndim > 1:
        x[0], x[1] = 0, abs(x[1])
    return x


def measured(rng: np.random.Generator, dtype: str, symmetric: bool) -> Iterator[Case]:
    source = "ml_dtypes" if dtype == NOT_IN_ONNX else "onnx"
    for shape, options in LAYOUTS:
        x = weights(rng, shape)
        layout = options and {**options, "axis": options.get("axis", -1) % len(shape)}
        scales = our_scales(x, dtype, layout, symmetric)
        want = quantize_linear(x, dtype, scales, layout)
        name = f"{dtype}/{'symmetric' if symmetric else 'zero-point'}/{shape}/{options}"
        yield gives(name, "quantize", [x, dtype, {**options, "symmetric": symmetric}], want, source)
        if dtype != NOT_IN_ONNX:
            yield gives(name, "dequantize", [want], run_onnx("DequantizeLinear", want["values"], scales, layout), source)


def generate(rng: np.random.Generator) -> Iterator[Case]:
    for dtype in [*INTEGER_TARGETS, *TINY_FLOATS]:
        if not dtype.startswith("u"):
            yield from measured(rng, dtype, symmetric=True)
        if dtype in INTEGER_TARGETS:
            yield from measured(rng, dtype, symmetric=False)
        # A given scale of 1/2 makes exact ties, and leaves the largest values out of range.
        x = np.concatenate([np.arange(-40, 41) / 8, [-1e6, 1e6]]).astype(np.float32)
        scales = {"scale": np.array(0.5, np.float32)} | ({"zeroPoint": np.array(3).astype(dtype)} if dtype in INTEGER_TARGETS else {})
        yield gives(f"{dtype}/ties-and-saturation", "quantize", [x, dtype, scales], quantize_linear(x, dtype, scales, {}), "onnx")
    for dtype in FLOATS:
        x = (rng.normal(size=[4, 21]) * 3).astype(dtype)
        single, layout = x.astype(np.float32), {"axis": 0}
        want = quantize_linear(single, "int8", our_scales(single, "int8", layout, symmetric=True), layout)
        yield gives(f"from-{dtype}", "quantize", [x, "int8", layout], want, "onnx")
    yield refuses("nan", "quantize", [np.array([1] * 37 + [np.nan], np.float32), "int8"], "nan", "37")
