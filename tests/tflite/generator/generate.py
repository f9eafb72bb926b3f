"""Writes ../cases/more-ops.jsonl.gz with the interpreter's answers, and samples/digits-int8.tflite."""

import base64
import gzip
import json
from pathlib import Path

import assembled
import converted
import numpy as np
import tensorflow as tf
from assemble import Op, Tensor, assemble, rng

HERE = Path(__file__).parent
# A second and a third call show that state is kept.
CALLS = 3


def interpreter_for(model: bytes) -> tf.lite.Interpreter:
    kernels = tf.lite.experimental.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    return tf.lite.Interpreter(model_content=model, experimental_op_resolver_type=kernels)


def text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def encode(value: np.ndarray) -> dict:
    if value.dtype.kind in "OS":
        return {"$strings": [item.decode() for item in value.ravel()], "shape": value.shape}
    return {"$tensor": text(value.tobytes()), "dtype": value.dtype.name, "shape": value.shape}


def answer(value: np.ndarray, step: float) -> dict:
    """A quantized value may be off by one step, and a float by 1e-5 of the largest."""
    if step == 0 and value.dtype.kind not in "fc":
        return encode(value)
    return {**encode(value), "tolerance": {"relative": 0, "absolute": step or 1e-5 * float(np.abs(value).max())}}


def sample(details: dict) -> np.ndarray:
    dtype, shape = np.dtype(details["dtype"]), details["shape"]
    if details["quantization"][0]:
        return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    return (rng.normal(size=shape) if dtype.kind == "f" else rng.integers(0, 2 if dtype.kind == "b" else 4, shape)).astype(dtype)


def assembled_case(name: str, ops: list[Op]) -> dict:
    model = assemble(*ops)
    interpreter = interpreter_for(model)
    interpreter.allocate_tensors()
    calls = []
    for _ in range(CALLS if any(tensor and tensor.variable for tensor in ops[0].inputs) else 1):
        inputs = {}
        for details in interpreter.get_input_details():
            interpreter.set_tensor(details["index"], value := sample(details))
            inputs[details["name"]] = encode(value)
        interpreter.invoke()
        want = {
            details["name"]: answer(interpreter.get_tensor(details["index"]), float(details["quantization"][0] != 0))
            for details in interpreter.get_output_details()
        }
        calls.append({"inputs": inputs, "want": want})
    return {"id": name, "bytes": text(model), "calls": calls}


def converted_case(name: str, model: bytes, calls: converted.Calls) -> dict:
    interpreter = interpreter_for(model)
    # The last op of an integer model dequantizes the tensor before its output.
    scales = [details["quantization"][0] for details in interpreter.get_tensor_details() if details["dtype"] == np.int8]
    step = 1.01 * scales[-1] if scales else 0
    recorded = []
    for signature, inputs in calls:
        outputs = interpreter.get_signature_runner(signature)(**inputs)
        want = {key: answer(np.asarray(value), step) for key, value in outputs.items()}
        recorded.append({"signature": signature, "inputs": {key: encode(np.asarray(value)) for key, value in inputs.items()}, "want": want})
    return {"id": name, "bytes": text(model), "calls": recorded}


def lacking_case() -> dict:
    x, y, z = (Tensor((2,)) for _ in range(3))
    model = assemble(Op("MyOwnOp", [x], [y], b""), Op("LSH_PROJECTION", [y], [z]))
    return {"id": "lacking", "bytes": text(model), "calls": []}


def main() -> None:
    cases = [assembled_case(name, ops if isinstance(ops, list) else [ops]) for name, ops in assembled.all_cases()]
    cases += [converted_case(*case) for case in converted.all_cases()]
    lines = "".join(f"{json.dumps(case)}\n" for case in [*cases, lacking_case()])
    (HERE.parent / "cases/more-ops.jsonl.gz").write_bytes(gzip.compress(lines.encode(), mtime=0))
    samples = HERE.parents[2] / "samples"
    (samples / "digits-int8.tflite").write_bytes(converted.digits(samples))


if __name__ == "__main__":
    main()
