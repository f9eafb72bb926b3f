"""Reads a TensorFlow.js graph model that has no functions into a GraphDef that TensorFlow can run."""

import json
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import tensorflow as tf
from google.protobuf.json_format import ParseDict

GraphDef = tf.compat.v1.GraphDef
NodeDef = tf.compat.v1.NodeDef

# The side of the picture for a model that takes any.
DEFAULT_SIDE = 256
CONVOLUTION_ATTRIBUTES = ("strides", "padding", "dilations", "data_format")
FUSED = {
    "_FusedConv2D": ("Conv2D", CONVOLUTION_ATTRIBUTES),
    "FusedDepthwiseConv2dNative": ("DepthwiseConv2dNative", CONVOLUTION_ATTRIBUTES),
    "_FusedMatMul": ("MatMul", ("transpose_a", "transpose_b")),
}


def weights_of(manifest: list[dict], folder: Path) -> Iterator[tuple[str, np.ndarray]]:
    for group in manifest:
        data = b"".join((folder / name).read_bytes() for name in group["paths"])
        offset = 0
        for weight in group["weights"]:
            storage = weight.get("quantization", weight)
            stored = np.frombuffer(data, storage["dtype"], math.prod(weight["shape"]), offset)
            offset += stored.nbytes
            values = stored * storage.get("scale", 1) + storage.get("min", 0)
            yield weight["name"], (values.round() if weight["dtype"] == "int32" else values).reshape(weight["shape"])


class Expansion:
    """Adds the plain ops that stand for one fused node."""

    def __init__(self, graph: GraphDef, node: NodeDef) -> None:
        self.graph = graph
        self.node = node

    def add(self, op: str, *inputs: str, attributes: tuple[str, ...] = ()) -> str:
        step = self.graph.node.add(name=f"{self.node.name}/part_{len(self.graph.node)}", op=op, input=inputs)
        step.attr["T"].type = tf.float32.as_datatype_enum
        for name in set(attributes) & set(self.node.attr):
            step.attr[name].CopyFrom(self.node.attr[name])
        return step.name

    def prelu(self, x: str, slopes: str) -> str:
        # Keras's form, which LiteRT's converter turns back into one op.
        below = self.add("Mul", self.add("Neg", slopes), self.add("Relu", self.add("Neg", x)))
        return self.add("AddV2", self.add("Relu", x), below)

    def expand(self) -> None:
        first, second, *extras = self.node.input
        if self.node.op == "Prelu":
            self.prelu(first, second)
        else:
            op, attributes = FUSED[self.node.op]
            x = self.add(op, first, second, attributes=attributes)
            for step in self.node.attr["fused_ops"].list.s:
                if step == b"BiasAdd":
                    x = self.add("AddV2", x, extras.pop(0))
                elif step == b"Prelu":
                    x = self.prelu(x, extras.pop(0))
                else:
                    x = self.add(step.decode(), x)
        self.graph.node[-1].name = self.node.name


def read_graph_model(path: Path) -> GraphDef:
    """Its input gets a batch of one, and fixed sizes."""
    model = json.loads(path.read_text())
    weights = dict(weights_of(model["weightsManifest"], path.parent))
    graph = GraphDef()
    for node in ParseDict(model["modelTopology"], GraphDef(), ignore_unknown_fields=True).node:
        node.ClearField("device")
        node.input[:] = [name for name in node.input if not name.startswith("^")]
        for name in [name for name in node.attr if name.startswith("_")]:
            del node.attr[name]
        if node.op == "Const":
            dtype = tf.as_dtype(node.attr["dtype"].type)
            node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(weights[node.name].astype(dtype.as_numpy_dtype)))
        elif node.op == "Placeholder":
            for axis, size in enumerate(node.attr["shape"].shape.dim):
                if size.size < 1:
                    size.size = DEFAULT_SIDE if axis else 1
        if node.op in FUSED or node.op == "Prelu":
            Expansion(graph, node).expand()
        else:
            graph.node.append(node)
    return graph
