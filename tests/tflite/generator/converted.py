"""Models that TensorFlow's converter writes, each with the calls to make, as (signature, inputs)."""

import io
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

import flatbuffers
import numpy as np
import tensorflow as tf
from assemble import filled, rng, schema, serialize

Calls = list[tuple[str, dict[str, np.ndarray]]]


def normal(*shape: int) -> np.ndarray:
    return rng.normal(size=shape).astype(np.float32)


def convert(module: tf.Module | None = None, settings: dict | None = None, **signatures: tuple[Callable, list]) -> bytes:
    """Each signature is a function of `x`, and the arguments of its TensorSpec."""
    module = module or tf.Module()
    functions = [tf.function(body).get_concrete_function(tf.TensorSpec(*spec)) for body, spec in signatures.values()]
    for name, function in zip(signatures, functions, strict=True):
        setattr(module, name, function)
    with tempfile.TemporaryDirectory() as folder:
        tf.saved_model.save(module, folder, dict(zip(signatures, functions, strict=True)))
        converter = tf.lite.TFLiteConverter.from_saved_model(folder, signature_keys=list(signatures))
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS, tf.lite.OpsSet.SELECT_TF_OPS]
        return filled(converter, settings or {}).convert()


def counter() -> tuple[bytes, Calls]:
    module = tf.Module()
    module.total = tf.Variable([1.0, 2.0])

    def add(x: tf.Tensor) -> dict:
        for _ in tf.range(tf.cast(x[0] > 0, tf.int32) + 2):
            module.total.assign_add(x)
        return {"doubled": 2 * x}

    model = convert(module, add=(add, [[2]]), read=(lambda x: {"total": module.total * x}, [[]]))
    one = ("read", {"x": np.float32(1)})
    return model, [one, ("add", {"x": np.float32([1, 5])}), one, ("add", {"x": np.float32([-3, 1])}), one]


def branches() -> tuple[bytes, Calls]:
    kernel = normal(3, 3)

    def body(x: tf.Tensor) -> dict:
        return {"y": tf.cond(tf.reduce_sum(x) > 0, lambda: x @ kernel, lambda: tf.concat([x, x], 0) @ kernel)}

    return convert(serving_default=(body, [[None, 3]])), [("serving_default", {"x": np.full((2, 3), sign, np.float32)}) for sign in (1, -1)]


def table() -> tuple[bytes, Calls]:
    module = tf.Module()
    module.table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a", "é"], tf.constant([4, 9], tf.int64)), -1)
    body = lambda x: {"ids": module.table.lookup(x), "size": module.table.size()}  # noqa: E731
    return convert(module, serving_default=(body, [[3], tf.string])), [("serving_default", {"x": np.array(["é".encode(), b"z", b"a"])})]


def flex() -> tuple[bytes, Calls]:
    def body(x: tf.Tensor) -> dict:
        patches = tf.image.extract_patches(x, [1, 2, 2, 1], [1, 1, 2, 1], [1, 1, 1, 1], "SAME")
        return {"erf": tf.math.erf(x), "products": tf.math.cumprod(patches, 3, exclusive=True)}

    return convert(serving_default=(body, [[1, 3, 4, 2]])), [("serving_default", {"x": normal(1, 3, 4, 2)})]


def any_batch() -> tuple[bytes, Calls]:
    kernel, spread, dense = normal(3, 3, 2, 8), normal(3, 3, 4, 8), normal(4, 5)

    def body(x: tf.Tensor) -> dict:
        y = tf.nn.relu(tf.nn.conv2d(x, kernel, 2, "SAME"))
        y = tf.nn.conv2d_transpose(y, spread, [tf.shape(x)[0], 6, 6, 4], 2)
        return {"y": tf.reduce_mean(y, [1, 2]) @ dense}

    settings = {"optimizations": [tf.lite.Optimize.DEFAULT], "representative_dataset": lambda: [[normal(8, 6, 6, 2)]]}
    model = convert(None, settings, serving_default=(body, [[None, 6, 6, 2]]))
    return model, [("serving_default", {"x": normal(batch, 6, 6, 2)}) for batch in (3, 1)]


def with_metadata(model: bytes, name: str, labels: list[str]) -> bytes:
    """Adds what tflite-support would: metadata that names a file of labels, and that file in a zip."""
    builder = flatbuffers.Builder()

    def table_of(**fields: tuple[int, int]) -> int:
        builder.StartObject(8)
        for key, (field, value) in fields.items():
            (builder.PrependInt8Slot if key == "type" else builder.PrependUOffsetTRelativeSlot)(field, value, 0)
        return builder.EndObject()

    def list_of(item: int) -> int:
        builder.StartVector(4, 1, 4)
        builder.PrependUOffsetTRelative(item)
        return builder.EndVector()

    file = table_of(name=(0, builder.CreateString("labels.txt")), type=(2, 2))
    subgraph = table_of(outputs=(3, list_of(table_of(files=(6, list_of(file))))))
    builder.Finish(table_of(name=(0, builder.CreateString(name)), subgraphs=(3, list_of(subgraph))), b"M001")
    tables = schema.ModelT.InitFromPackedBuf(model, 0)
    tables.metadata.append(filled(schema.MetadataT(), {"name": "TFLITE_METADATA", "buffer": len(tables.buffers)}))
    tables.buffers.append(filled(schema.BufferT(), {"data": np.frombuffer(builder.Output(), np.uint8)}))
    whole = io.BytesIO(serialize(tables))
    with zipfile.ZipFile(whole, "a") as archive:
        archive.writestr(zipfile.ZipInfo("labels.txt"), "".join(f"{label}\n" for label in labels))
    return whole.getvalue()


def digits(samples: Path) -> bytes:
    """The sample classifier, in int8 from its input to its output."""
    images = np.load(samples / "digits-test.npz")["pixels"].reshape(-1, 1, 8, 8, 1).astype(np.float32)
    settings = {"optimizations": [tf.lite.Optimize.DEFAULT], "representative_dataset": lambda: ([image] for image in images[:100])}
    settings |= {"inference_input_type": tf.int8, "inference_output_type": tf.int8}
    model = filled(tf.lite.TFLiteConverter.from_saved_model(str(samples / "digits-cnn")), settings).convert()
    return with_metadata(model, "Digits", "zero one two three four five six seven eight nine".split())


def standardized() -> tuple[bytes, Calls]:
    model = convert(run=(lambda x: {"y": (x - tf.reduce_mean(x)) / tf.math.reduce_std(x)}, [[1, None]]))
    # The first has no deviation but that of its mean's rounding.
    rows = [np.full((1, 80), np.log(1e-6), np.float32), np.sin(np.arange(3000, dtype=np.float32))[None]]
    return model, [("run", {"x": row}) for row in rows]


def all_cases() -> Iterator[tuple[str, bytes, Calls]]:
    for make in (counter, branches, table, flex, any_batch, standardized):
        yield make.__name__, *make()
