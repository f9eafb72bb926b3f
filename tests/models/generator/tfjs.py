"""TensorFlow.js graph models, laid out as its converter writes them."""

import json
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np
import tensorflow as tf
from google.protobuf.json_format import MessageToDict
from record import Case, encode_all, run_graph, text, v1
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

SHARD_BYTES = 100
Json = dict[str, Any]


def narrow(values: np.ndarray, storage: str | None) -> tuple[Json, np.ndarray, np.ndarray]:
    """A weight's manifest fields, its stored codes, and the values that those stand for."""
    if values.dtype == np.int64:
        return {"dtype": "int32"}, values.astype(np.int32), values
    if values.dtype != np.float32 or storage is None or values.size < 2:
        return {"dtype": values.dtype.name}, values, values
    if storage == "float16":
        codes = values.astype(np.float16)
        return {"dtype": "float32", "quantization": {"dtype": storage, "original_dtype": "float32"}}, codes, codes.astype(np.float32)
    low = float(values.min())
    scale = (float(values.max()) - low) / np.iinfo(storage).max
    codes = np.round((values - low) / scale).astype(storage)
    quantization = {"dtype": storage, "min": low, "scale": scale, "original_dtype": "float32"}
    return {"dtype": "float32", "quantization": quantization}, codes, (codes * scale + low).astype(np.float32)


def qualify_constants(function: Any) -> None:
    """The manifest has one space of names, so a function's constants take the function's name before their own."""
    constants = {node.name for node in function.node_def if node.op == "Const"}

    def qualify(name: str) -> str:
        return f"{function.signature.name}/{name}" if name.split(":")[0] in constants else name

    for node in function.node_def:
        node.name = qualify(node.name)
        node.input[:] = map(qualify, node.input)


class Manifest:
    def __init__(self, storage: str | None = None) -> None:
        self.storage = storage
        self.weights: list[Json] = []
        self.data = b""

    def take_constants(self, graph_def: v1.GraphDef) -> Json:
        """Gives the graph as JSON without its constants' values, and rounds those in `graph_def` as they are stored."""
        for function in graph_def.library.function:
            qualify_constants(function)
        for node in [*graph_def.node, *(node for function in graph_def.library.function for node in function.node_def)]:
            if node.op != "Const":
                continue
            values = tf.make_ndarray(node.attr["value"].tensor)
            if values.dtype == object:
                fields = {"dtype": "string"}
                self.data += b"".join(struct.pack("<I", len(item)) + item for item in values.flat)
            else:
                fields, codes, rounded = narrow(values, self.storage)
                self.data += codes.tobytes()
                node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(rounded))
            self.weights.append({"name": node.name, "shape": list(values.shape), **fields})
        topology = MessageToDict(graph_def)
        functions = topology.get("library", {}).get("function", [])
        for node in [*topology["node"], *(node for function in functions for node in function["nodeDef"])]:
            if node["op"] == "Const":
                tensor = node["attr"]["value"]["tensor"]
                node["attr"]["value"]["tensor"] = {"dtype": tensor["dtype"], "tensorShape": tensor["tensorShape"]}
        return topology

    def files(self, model: Json) -> dict[str, str]:
        starts = range(0, len(self.data), SHARD_BYTES)
        shards = {f"group1-shard{i + 1}of{len(starts)}.bin": self.data[start : start + SHARD_BYTES] for i, start in enumerate(starts)}
        model = {"format": "graph-model", **model, "weightsManifest": [{"paths": list(shards), "weights": self.weights}]}
        return {name: text(data) for name, data in {"model.json": json.dumps(model).encode(), **shards}.items()}


def port(name: str, dtype: str, shape: list[int]) -> Json:
    return {"name": name, "dtype": dtype, "tensorShape": {"dim": [{"size": str(size)} for size in shape]}}


def fuse(topology: Json, op: str, fused_op: str, name: str) -> None:
    """Replaces the nodes `name`/product, `name`/biased and `name`, a Relu, with one."""
    nodes = {node["name"]: node for node in topology["node"]}
    product, biased, result = nodes[f"{name}/product"], nodes[f"{name}/biased"], nodes[name]
    assert product["op"] == op
    steps = {"fused_ops": {"list": {"s": [text(b"BiasAdd"), text(b"Relu")]}}, "num_args": {"i": "1"}}
    result.update(op=fused_op, input=[*product["input"], biased["input"][1]], attr=product["attr"] | steps)
    topology["node"] = [node for node in topology["node"] if node is not product and node is not biased]


def classifier(rng: np.random.Generator, storage: str | None) -> Case:
    def weight(*shape: int) -> tf.Tensor:
        return tf.constant(rng.normal(size=shape), tf.float32)

    def activate(product: tf.Tensor, name: str) -> tf.Tensor:
        return tf.nn.relu(tf.raw_ops.BiasAdd(value=product, bias=weight(product.shape[-1]), name=f"{name}/biased"), name)

    with tf.Graph().as_default() as graph:
        x = v1.placeholder(tf.float32, [None, 4, 4, 2], "x")
        y = activate(tf.raw_ops.Conv2D(input=x, filter=weight(3, 3, 2, 3), strides=[1] * 4, padding="SAME", name="a/product"), "a")
        y = activate(
            tf.raw_ops.DepthwiseConv2dNative(input=y, filter=weight(2, 2, 3, 1), strides=[1, 2, 2, 1], padding="VALID", name="b/product"),
            "b",
        )
        y = activate(tf.raw_ops.MatMul(a=tf.reshape(y, [-1, 12]), b=weight(12, 5), name="c/product"), "c")
        tf.add(tf.argmax(y, 1), np.int64(10), "label")
    graph_def, manifest = graph.as_graph_def(), Manifest(storage)
    topology = manifest.take_constants(graph_def)
    fuse(topology, "Conv2D", "_FusedConv2D", "a")
    fuse(topology, "DepthwiseConv2dNative", "FusedDepthwiseConv2dNative", "b")
    fuse(topology, "MatMul", "_FusedMatMul", "c")
    outputs = {"scores": port("c:0", "DT_FLOAT", [-1, 5]), "label": port("label:0", "DT_INT64", [-1])}
    signature = {"signature": {"inputs": {"image": port("x:0", "DT_FLOAT", [-1, 4, 4, 2])}, "outputs": outputs}}
    image = rng.normal(size=(3, 4, 4, 2)).astype(np.float32)
    got = run_graph(graph_def, {"x": image}, ["c:0", "label:0"])
    call = {"inputs": encode_all({"image": image}), "want": encode_all({"scores": got["c:0"], "label": got["label:0"]})}
    # Older converters keep the signature among the user's metadata.
    model = {"modelTopology": topology, **({"userDefinedMetadata": signature} if storage == "uint8" else signature)}
    return {"id": f"tfjs/{storage or 'float32'}", "files": manifest.files(model), "calls": [call]}


def loop() -> Case:
    """Its functions have constants of their own, which the manifest lists too."""

    @tf.function(input_signature=[tf.TensorSpec([None], tf.float32, "x")])
    def double(x: tf.Tensor) -> tf.Tensor:
        return tf.while_loop(lambda y: tf.reduce_sum(y) < 100, lambda y: (y * tf.constant([2.0, 3.0]),), [x])[0]

    graph_def = convert_variables_to_constants_v2(double.get_concrete_function(), lower_control_flow=False).graph.as_graph_def()
    manifest, feeds = Manifest(), {"x": np.float32([1, 2])}
    files = manifest.files({"modelTopology": manifest.take_constants(graph_def)})
    return {
        "id": "tfjs/loop",
        "files": files,
        "calls": [{"inputs": encode_all(feeds), "want": encode_all(run_graph(graph_def, feeds, ["Identity:0"]))}],
    }


def prelu(rng: np.random.Generator) -> Case:
    """The converter has an op of its own for this."""
    x, slope = rng.normal(size=(2, 2, 3)).astype(np.float32)
    with tf.Graph().as_default() as graph:
        tf.multiply(v1.placeholder(tf.float32, [None, 3], "x"), slope[0], "y")
    manifest = Manifest()
    topology = manifest.take_constants(graph.as_graph_def())
    topology["node"][-1]["op"] = "Prelu"
    call = {"inputs": encode_all({"x": x}), "want": encode_all({"y": np.where(x < 0, x * slope[0], x)})}
    return {"id": "tfjs/prelu", "files": manifest.files({"modelTopology": topology}), "calls": [call]}


def table() -> Case:
    """A second graph fills a table, which the first takes as an input."""
    keys, values, words = ["cat", "dog"], np.int64([5, 9]), np.array(["dog", "eel", "cat"], object)
    with tf.Graph().as_default() as initializer:
        handle = tf.raw_ops.HashTableV2(key_dtype=tf.string, value_dtype=tf.int64, name="table")
        tf.raw_ops.LookupTableImportV2(table_handle=handle, keys=tf.constant(keys, name="keys"), values=tf.constant(values, name="values"))
    with tf.Graph().as_default() as graph:
        captured, x = v1.placeholder(tf.resource, [], "unknown"), v1.placeholder(tf.string, [None], "words")
        tf.raw_ops.LookupTableFindV2(table_handle=captured, keys=x, default_value=np.int64(-1), name="ids")
    manifest, resource = Manifest(), {"dtype": "DT_RESOURCE", "tensorShape": {}, "resourceId": 7}
    model = {
        "modelTopology": manifest.take_constants(graph.as_graph_def()),
        "modelInitializer": manifest.take_constants(initializer.as_graph_def()),
        "initializerSignature": {"outputs": {"table:0": {"name": "table:0", **resource}}},
        "signature": {
            "inputs": {"words": port("words:0", "DT_STRING", [-1]), "unknown:0": {"name": "unknown:0", **resource}},
            "outputs": {"ids": port("ids:0", "DT_INT64", [-1])},
        },
    }
    want = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, values), -1).lookup(tf.constant(words))
    return {
        "id": "tfjs/table",
        "files": manifest.files(model),
        "calls": [{"inputs": encode_all({"words": words}), "want": encode_all({"ids": want})}],
    }


def generate(rng: np.random.Generator) -> Iterator[Case]:
    for storage in (None, "float16", "uint8", "uint16"):
        yield classifier(rng, storage)
    yield prelu(rng)
    yield loop()
    yield table()
