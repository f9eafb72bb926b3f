"""Files that people take for a model that can be loaded."""

from collections.abc import Iterator

import keras
import numpy as np
import onnx
import tensorflow as tf
from record import Case, files_in, scratch


def generate(rng: np.random.Generator) -> Iterator[Case]:
    model = keras.Sequential([keras.Input([1]), keras.layers.Dense(1)])
    function = tf.function(lambda x: x + 1).get_concrete_function(tf.TensorSpec([1]))
    port = onnx.helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, [1])
    with scratch() as folder:
        model.save(folder / "model.keras")
        model.save(folder / "model.h5")
        (folder / "model.tflite").write_bytes(tf.lite.TFLiteConverter.from_concrete_functions([function], tf.Module()).convert())
        onnx.save(onnx.helper.make_model(onnx.helper.make_graph([], "empty", [port], [port])), folder / "model.onnx")
        tf.io.write_graph(function.graph, str(folder), "model.pbtxt")
        tf.train.Checkpoint(w=tf.Variable(rng.normal(size=2))).save(str(folder / "ckpt"))
        (folder / "layers.json").write_text(f'{{"format": "layers-model", "modelTopology": {model.to_json()}, "weightsManifest": []}}')
        module = tf.Module()
        module.weight = tf.Variable(1.0)
        tf.saved_model.save(module, str(folder / "unsigned"))
        yield {"id": "foreign", "files": files_in(folder)}
