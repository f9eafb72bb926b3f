"""SavedModels and frozen graphs written by TensorFlow 1's sessions."""

import base64
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from record import Case, Feeds, encode_all, run_graph, saved_model_case, scratch, text, v1
from tensorflow.core.protobuf import saved_model_pb2

Ports = tuple[dict[str, tf.Tensor], dict[str, tf.Tensor]]


def saver(build: Callable[[], Ports], tag_sets: tuple[list[str], ...] = (["serve"],)) -> Callable[[str], None]:
    def save(path: str) -> None:
        with tf.Graph().as_default(), v1.Session() as session:
            inputs, outputs = build()
            session.run(v1.global_variables_initializer())
            parts: dict[str, Any] = {
                "signature_def_map": {"serving_default": v1.saved_model.predict_signature_def(inputs, outputs)},
                "assets_collection": v1.get_collection(v1.GraphKeys.ASSET_FILEPATHS),
                "main_op": tf.group(v1.tables_initializer(), v1.local_variables_initializer()),
            }
            builder = v1.saved_model.Builder(path)
            builder.add_meta_graph_and_variables(session, tag_sets[0], **parts)
            for tags in tag_sets[1:]:
                builder.add_meta_graph(tags, {"serving_default": v1.saved_model.predict_signature_def(inputs, {"echo": inputs["x"]})})
            builder.save()

    return save


def regression() -> Ports:
    x = v1.placeholder(tf.float32, [None, 2], "features")
    kernel = v1.get_variable("kernel", [2, 3], use_resource=False)
    steps = v1.get_variable("steps", initializer=5, use_resource=False)
    offset = v1.get_variable("offset", initializer=[1.0, 2.0, 3.0], collections=[v1.GraphKeys.LOCAL_VARIABLES], use_resource=False)
    return {"x": x}, {"y": tf.add(tf.matmul(x, kernel, name="product"), offset), "steps": v1.assign_add(steps, 2)}


def embedding(vocabulary: Path) -> Ports:
    words = v1.placeholder(tf.string, [None], "words")
    initializer = tf.lookup.TextFileInitializer(str(vocabulary), tf.string, 1, tf.int64, 0, delimiter=",")
    ids = v1.lookup.StaticHashTable(initializer, 0).lookup(words)
    rows = v1.get_variable("rows", [200, 2], partitioner=v1.fixed_size_partitioner(2), use_resource=False)
    columns = v1.get_variable("columns", [2, 4], partitioner=v1.fixed_size_partitioner(2, axis=1))
    return {"words": words}, {"y": tf.matmul(tf.gather(tf.convert_to_tensor(rows), ids), columns)}


def as_hub_module(case: Case) -> Case:
    """The same model as TensorFlow 1's Hub wrote them: no saver and no init op, no tags, and a signature named default."""
    model = saved_model_pb2.SavedModel.FromString(base64.b64decode(case["files"]["saved_model.pb"]))
    meta_graph = model.meta_graphs[0]
    meta_graph.ClearField("saver_def")
    meta_graph.meta_info_def.ClearField("tags")
    kept = [node for node in meta_graph.graph_def.node if not node.name.startswith("save")]
    meta_graph.graph_def.CopyFrom(v1.GraphDef(node=kept, versions=meta_graph.graph_def.versions))
    meta_graph.signature_def["default"].CopyFrom(meta_graph.signature_def["serving_default"])
    meta_graph.signature_def.pop("serving_default")
    meta_graph.collection_def.pop("saved_model_main_op")
    model.meta_graphs.add().meta_info_def.tags.append("train")
    files = case["files"] | {"saved_model.pb": text(model.SerializeToString(deterministic=True)), "tfhub_module.pb": text(b"\x08\x03")}
    return {"id": "session/hub-module", "files": files, "calls": [call | {"signature": "default"} for call in case["calls"]]}


def frozen_recurrence(rng: np.random.Generator) -> Case:
    """A loop in frames, with tensor arrays, and a branch on a placeholder that has a default."""
    v1.disable_control_flow_v2()
    with tf.Graph().as_default() as graph:
        x = v1.placeholder(tf.float32, [None, 3], "x")
        training = v1.placeholder_with_default(False, [], "training")
        kernel = tf.constant(rng.normal(size=(3, 3)), tf.float32)
        states = tf.scan(lambda state, row: tf.tanh(tf.linalg.matvec(kernel, state) + row), x, tf.zeros(3))
        tf.identity(tf.cond(training, lambda: states * 0, lambda: states + 1), "y")
    v1.enable_control_flow_v2()
    graph_def = graph.as_graph_def()
    feeds: list[Feeds] = [{"x": rng.normal(size=(4, 3)).astype(np.float32)}, {"x": np.ones((1, 3), np.float32), "training": True}]
    calls = [{"inputs": encode_all(fed), "want": encode_all(run_graph(graph_def, fed, ["y:0"]))} for fed in feeds]
    return {"id": "frozen/recurrence", "files": {"graph.pb": text(graph_def.SerializeToString())}, "calls": calls}


def generate(rng: np.random.Generator) -> Iterator[Case]:
    x = {"x": np.float32([[1, 2], [3, 4]])}
    yield saved_model_case("session/regression", saver(regression, (["serve"], ["serve", "echo"])), [x, x])
    with scratch() as folder:
        (folder / "ids.csv").write_text("7,cat\n150,dog\n")
        words = {"words": np.array(["dog", "cat", "eel"], object)}
        embedded = saved_model_case("session/embedding", saver(lambda: embedding(folder / "ids.csv")), [words])
    yield embedded
    yield as_hub_module(embedded)
    yield frozen_recurrence(rng)
