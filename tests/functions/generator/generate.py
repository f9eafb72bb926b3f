"""Runs the calls under TensorFlow and writes the cases. See ../README.md."""

import argparse
import base64
import gzip
import json
import re
from collections.abc import Iterable
from functools import reduce
from pathlib import Path
from typing import Any

import calls
import families
import numpy as np
import options
import ports
import tensorflow as tf

RELATIVE = {"bfloat16": 3e-2, "float16": 4e-3, "float32": 2e-5, "complex64": 2e-5, "float64": 1e-10, "complex128": 1e-10}


def camel(name: str) -> str:
    return re.sub(r"_(\w)", lambda found: found[1].upper(), name)


def encode(value: Any, tolerant: bool = False) -> Any:
    if hasattr(value, "_asdict"):
        return {camel(key): encode(item, tolerant) for key, item in value._asdict().items()}
    if isinstance(value, tf.SparseTensor):
        return {"indices": encode(value.indices), "values": encode(value.values), "denseShape": encode(value.dense_shape)}
    if isinstance(value, tf.RaggedTensor):
        return {"values": encode(value.values), "rowSplits": encode(value.row_splits)}
    if isinstance(value, (list, tuple)):
        return [encode(item, tolerant) for item in value]
    if value is None or (isinstance(value, float) and np.isinf(value)):
        return {"$special": str(value)}
    if not isinstance(value, (np.ndarray, np.generic, tf.Tensor)):
        return value
    array = np.asarray(value)
    if array.dtype.kind in "OSU":
        return {"$strings": [x.decode() if isinstance(x, bytes) else x for x in array.flat], "shape": array.shape}
    tensor = {"$tensor": base64.b64encode(array.tobytes()).decode(), "dtype": tf.as_dtype(value.dtype).name, "shape": array.shape}
    if tolerant and array.dtype.name in RELATIVE:
        sizes, relative = np.abs(array.astype(np.complex128)), RELATIVE[array.dtype.name]
        finite = sizes[sizes < 1e29]
        typical = np.quantile(finite, 0.9, method="lower") if finite.size else 0
        tensor["tolerance"] = {"relative": relative, "absolute": relative * max(float(typical), 0.01)}
    return tensor


def run(path: str, required: list[Any], optional: dict[str, Any]) -> Any:
    arguments = tf.nest.map_structure(lambda x: tf.constant(x) if isinstance(x, (np.ndarray, np.generic)) else x, required)
    if path == "index":
        return eval(f"x[{required[1]}]", {"x": arguments[0]})
    if path in ports.PROGRAMS:
        return ports.PROGRAMS[path](*arguments)
    named = {key: tf.as_dtype(item) if key.endswith(("type", "idx")) else item for key, item in optional.items()}
    return reduce(getattr, path.split("."), tf)(*arguments, **named)


def write_suite(file: Path, suite: Iterable[calls.Call]) -> None:
    lines = []
    for i, (path, required, optional) in enumerate(suite):
        named = [{camel(key): encode(item) for key, item in optional.items()}] if optional else []
        want = encode(run(path, required, optional), tolerant=True)
        lines.append(json.dumps({"id": f"{camel(path)}/{i}", "call": camel(path), "args": encode(required) + named, "want": want}) + "\n")
    file.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))
    print(f"{file.name}: {len(lines)} cases")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--out", type=Path, default=Path(__file__).parent.parent / "cases")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for module in (calls, options, families, ports):
        write_suite(arguments.out / f"{module.__name__}.jsonl.gz", module.calls(np.random.default_rng(arguments.seed)))


if __name__ == "__main__":
    main()
