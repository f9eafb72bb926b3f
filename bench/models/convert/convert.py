"""convert.py FOLDER GRAPH_MODELS NAME...: makes FOLDER/NAME for each model of the race.

It holds the model, its conversion for LiteRT, an input, TensorFlow's outputs, and last of all case.json.
"""

import json
import shutil
import sys
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from graph_models import read_graph_model
from keras_models import KERAS_MODELS
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2


def bytes_of(tensor: tf.Tensor) -> int:
    return (tensor.shape.num_elements() or 0) * 4


def needs_of(graph: tf.Graph) -> dict[str, int]:
    """The bytes of the weights, and of the most activations that are alive at once when the ops run in order."""
    ops = graph.get_operations()
    constant = set()
    for op in ops:
        if op.type == "Const" or (op.inputs and all(tensor.op in constant for tensor in op.inputs)):
            constant.add(op)
    readers = {tensor.ref(): len(tensor.consumers()) for op in ops if op not in constant for tensor in op.outputs}
    alive = most = 0
    for op in (op for op in ops if op not in constant):
        alive += sum(map(bytes_of, op.outputs))
        most = max(most, alive)
        for tensor in (tensor for tensor in op.inputs if tensor.ref() in readers):
            readers[tensor.ref()] -= 1
            alive -= 0 if readers[tensor.ref()] else bytes_of(tensor)
    return {"weightBytes": sum(bytes_of(op.outputs[0]) for op in ops if op.type == "Const"), "activationBytes": most}


def input_for(spec: tf.Tensor | tf.TensorSpec) -> np.ndarray:
    values = np.random.default_rng(1).random(spec.shape.as_list(), np.float32)
    return values if spec.dtype == tf.float32 else (values * 256).astype(np.int32)


def write_case(folder: Path, model: str, tflite: bytes, values: np.ndarray, outputs: list, graph: tf.Graph) -> None:
    (folder / "model.tflite").write_bytes(tflite)
    (folder / "input.bin").write_bytes(values.tobytes())
    (folder / "outputs.bin").write_bytes(b"".join(np.asarray(output, np.float32).tobytes() for output in outputs))
    lengths = [int(np.size(output)) for output in outputs]
    case = {"model": model, "dtype": values.dtype.name, "shape": values.shape, "lengths": lengths, **needs_of(graph)}
    (folder / "case.json").write_text(json.dumps(case))


def convert_graph_model(folder: Path, path: Path) -> None:
    for source in (path, path.with_suffix(".bin")):
        shutil.copy(source, folder)
    with tf.Graph().as_default() as graph, tf.compat.v1.Session() as session:
        tf.import_graph_def(read_graph_model(path), name="")
        ops = [op for op in graph.get_operations() if op.type != "Const" and op.outputs]
        (fed,) = (op.outputs[0] for op in ops if op.type == "Placeholder")
        ends = [op.outputs[0] for op in ops if not any(tensor.consumers() for tensor in op.outputs)]
        values = input_for(fed)
        tflite = tf.compat.v1.lite.TFLiteConverter.from_session(session, [fed], ends).convert()
        write_case(folder, path.name, tflite, values, session.run(ends, {fed: values}), graph)


def convert_keras_model(folder: Path, name: str) -> None:
    keras.utils.set_random_seed(0)
    model = KERAS_MODELS[name]()
    spec = tf.TensorSpec((1, *model.input_shape[1:]))
    model.export(folder / "saved", input_signature=[spec], verbose=False)
    frozen = convert_variables_to_constants_v2(tf.function(model).get_concrete_function(spec), lower_control_flow=False)
    values = input_for(spec)
    tflite = tf.lite.TFLiteConverter.from_concrete_functions([frozen]).convert()
    write_case(folder, "saved", tflite, values, [model(values)], frozen.graph)


def main(root: str, graph_models: str, *names: str) -> None:
    for name in names:
        folder = Path(root, name)
        folder.mkdir(parents=True, exist_ok=True)
        if name in KERAS_MODELS:
            convert_keras_model(folder, name)
        else:
            convert_graph_model(folder, Path(graph_models, f"{name}.json"))


if __name__ == "__main__":
    main(*sys.argv[1:])
