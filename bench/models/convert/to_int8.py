"""to_int8.py FOLDER NAME...: writes FOLDER/NAME/int8.tflite for each graph model of the race.

Inputs and outputs stay float. The ranges come from one random input, so the files are for timing only.
"""

import sys
from pathlib import Path

import tensorflow as tf
from convert import input_for
from graph_models import read_graph_model


def to_int8(path: Path) -> bytes:
    with tf.Graph().as_default() as graph, tf.compat.v1.Session() as session:
        tf.import_graph_def(read_graph_model(path), name="")
        ops = [op for op in graph.get_operations() if op.type != "Const" and op.outputs]
        (fed,) = (op.outputs[0] for op in ops if op.type == "Placeholder")
        ends = [op.outputs[0] for op in ops if not any(tensor.consumers() for tensor in op.outputs)]
        converter = tf.compat.v1.lite.TFLiteConverter.from_session(session, [fed], ends)
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: [[input_for(fed)]]
        return converter.convert()


def main(root: str, *names: str) -> None:
    for name in names:
        Path(root, name, "int8.tflite").write_bytes(to_int8(Path(root, name, f"{name}.json")))


if __name__ == "__main__":
    main(*sys.argv[1:])
