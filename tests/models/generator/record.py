"""Runs models and graphs in TensorFlow, and writes down what it gives."""

import base64
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.framework.meta_graph import strip_graph_default_valued_attrs

Case = dict[str, Any]
Feeds = dict[str, Any]
v1 = tf.compat.v1


def text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def encode(value: Any) -> dict[str, Any]:
    """A tensor as JSON. A lone byte string that is not text is kept as bytes."""
    array = np.asarray(value.numpy() if hasattr(value, "numpy") else value, dtype=object if isinstance(value, bytes) else None)
    if array.dtype.kind not in "OSU":
        return {"$tensor": text(array.tobytes()), "dtype": array.dtype.name, "shape": list(array.shape)}
    try:
        strings = [item.decode() if isinstance(item, bytes) else str(item) for item in array.flat]
    except UnicodeDecodeError:
        return {"$bytes": text(array.item())}
    return {"$strings": strings, "shape": list(array.shape)}


def encode_all(values: Feeds) -> dict[str, Any]:
    return {name: encode(value) for name, value in values.items()}


def files_in(folder: Path) -> dict[str, str]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file() and path.name != "fingerprint.pb")
    return {path.relative_to(folder).as_posix(): text(path.read_bytes()) for path in paths}


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def saved_model_case(name: str, save: Callable[[str], Any], calls: list[Feeds | tuple[str, Feeds]]) -> Case:
    """Saves a model, loads it as TensorFlow Serving would, and makes the calls in order."""
    with scratch() as parent:
        folder = parent / "model"
        save(str(folder))
        recorded = []
        with v1.Session(graph=tf.Graph()) as session:
            meta_graph = v1.saved_model.load(session, ["serve"], str(folder), clear_devices=True)
            for call in calls:
                key, inputs = call if isinstance(call, tuple) else ("serving_default", call)
                signature = meta_graph.signature_def[key]
                fetches = {output: info.name for output, info in signature.outputs.items()}
                want = session.run(fetches, {signature.inputs[name].name: value for name, value in inputs.items()})
                recorded.append({"signature": key, "inputs": encode_all(inputs), "want": encode_all(want)})
        return {"id": name, "files": files_in(folder), "calls": recorded}


def run_graph(graph_def: v1.GraphDef, feeds: Feeds, fetches: list[str]) -> Feeds:
    with tf.Graph().as_default(), v1.Session() as session:
        tf.import_graph_def(graph_def, name="")
        return session.run({name: name for name in fetches}, {f"{name}:0": value for name, value in feeds.items()})


def graph_case(name: str, build: Callable[..., Any], feeds: list[Any], shapes: str = "known", refused: bool = False) -> Case:
    """A graph that applies `build` to placeholders, of which the `shapes` are known, or only their rank, or nothing."""
    values = {f"x{i}": feed if isinstance(feed, bytes) else np.asarray(feed) for i, feed in enumerate(feeds)}
    with tf.Graph().as_default() as graph:
        inputs = []
        for key, value in values.items():
            dtype = tf.string if isinstance(value, bytes) or value.dtype.kind in "OSU" else tf.as_dtype(value.dtype)
            shape = {"known": np.shape(value), "rank": [None] * np.ndim(value), "unknown": None}[shapes]
            inputs.append(v1.placeholder(dtype, shape, key))
        outputs = tf.nest.flatten(build(*inputs))
        fetches = [tf.identity(output, f"y{i}").name for i, output in enumerate(outputs)]
    graph_def = graph.as_graph_def()
    case = {"id": f"{name}/{shapes}", "ops": ops_in(graph_def), "feeds": encode_all(values)}
    try:
        case["want"] = encode_all(run_graph(graph_def, values, fetches))
    except tf.errors.OpError:
        if not refused:
            raise
        case |= {"error": True, "fetches": fetches}
    assert refused == ("error" in case), f"TensorFlow runs {name}"
    # As in most real models, so that the table of defaults is put to the test.
    holder = v1.MetaGraphDef(graph_def=graph_def)
    strip_graph_default_valued_attrs(holder)
    return case | {"graph": text(holder.graph_def.SerializeToString(deterministic=True))}


def ops_in(graph_def: v1.GraphDef) -> list[str]:
    nodes = [*graph_def.node, *(node for function in graph_def.library.function for node in function.node_def)]
    return sorted({node.op for node in nodes})
