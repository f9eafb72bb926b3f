"""SavedModels written by TensorFlow 2's `tf.saved_model.save`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from record import Case, saved_model_case, scratch

VECTOR = tf.TensorSpec([None], tf.float32, "x")
WORDS = tf.TensorSpec([None], tf.string, "words")
Outputs = dict[str, tf.Tensor]


class Counter(tf.Module):
    """Keeps state between calls, and reads it both before and after it assigns it."""

    def __init__(self) -> None:
        self.total = tf.Variable(1.0, name="same")
        self.calls = tf.Variable(0, name="same")
        self.scale = tf.Variable(2.0, name="same")
        self.label = tf.Variable(["one", "", "thrée"])

    @tf.function(input_signature=[VECTOR])
    def serving_default(self, x: tf.Tensor) -> Outputs:
        before = self.total.read_value()
        self.calls.assign_add(1)
        self.total.assign_add(self.scale * tf.reduce_sum(x))
        tf.debugging.assert_less(self.total, 1000.0, message="the total is too large")
        return {"before": before, "after": self.total.read_value(), "calls": self.calls.read_value()}

    @tf.function(input_signature=[VECTOR])
    def drain(self, x: tf.Tensor) -> Outputs:
        for value in x:
            if value > 0:
                self.total.assign_sub(value)
        return {"after": self.total.read_value(), "label": self.label.read_value()}


class Vocabulary(tf.Module):
    def __init__(self, path: Path) -> None:
        index = tf.lookup.TextFileIndex
        from_file = tf.lookup.TextFileInitializer(str(path), tf.string, index.WHOLE_LINE, tf.int64, index.LINE_NUMBER)
        self.ids = tf.lookup.StaticVocabularyTable(from_file, num_oov_buckets=3)
        self.names = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(np.int64([0, 2]), ["first", "third"]), "other")
        self.weights = tf.lookup.experimental.MutableHashTable(tf.string, tf.float32, -1.0)
        self.weights.insert(["cat", "eel"], [0.5, 4.0])

    @tf.function(input_signature=[WORDS])
    def serving_default(self, words: tf.Tensor) -> Outputs:
        ids = self.ids.lookup(words)
        return {"ids": ids, "names": self.names.lookup(ids), "weights": self.weights.lookup(words)}


class Sharded(tf.Module):
    """Saved with so small a shard size that each variable is cut across data files."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.parts = [tf.Variable(rng.normal(size=3).astype(np.float32)) for _ in range(2)]

    @tf.function(input_signature=[VECTOR])
    def serving_default(self, x: tf.Tensor) -> Outputs:
        return {"y": x * self.parts[0] + self.parts[1]}


class Collatz(tf.Module):
    """Loops for ever if it is given 0."""

    @tf.function(input_signature=[tf.TensorSpec([], tf.int32, "n")])
    def serving_default(self, n: tf.Tensor) -> Outputs:
        path = tf.TensorArray(tf.int32, 0, dynamic_size=True)
        while n != 1:
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            path = path.write(path.size(), n)
        return {"path": path.stack()}


class PartlyUnsupported(tf.Module):
    @tf.function(input_signature=[VECTOR])
    def serving_default(self, x: tf.Tensor) -> Outputs:
        return {"y": x + 1}

    @tf.function(input_signature=[VECTOR])
    def special(self, x: tf.Tensor) -> Outputs:
        return {"y": tf.math.digamma(x) + tf.math.bessel_i0e(x)}


class HalfSupported(tf.Module):
    @tf.function(input_signature=[VECTOR])
    def serving_default(self, x: tf.Tensor) -> Outputs:
        before = tf.add(x, 1, name="before")
        return {"plain": 2 * before, "special": tf.math.digamma(before, name="special") + x}


def saved(name: str, module: tf.Module, calls: list[Any], more: tuple[str, ...] = (), **options: Any) -> Case:
    signatures = {key: getattr(module, key) for key in ("serving_default", *more)}
    return saved_model_case(
        f"module/{name}", lambda path: tf.saved_model.save(module, path, signatures, tf.saved_model.SaveOptions(**options)), calls
    )


def saved_again(name: str, module: tf.Module, calls: list[Any]) -> Case:
    """Loaded in Python and saved a second time, after which its tables are made inside functions."""

    def save(path: str) -> None:
        tf.saved_model.save(module, f"{path}-first", module.serving_default)
        loaded = tf.saved_model.load(f"{path}-first")
        tf.saved_model.save(loaded, path, loaded.signatures)

    return saved_model_case(f"module/{name}", save, calls)


def generate(rng: np.random.Generator) -> Iterator[Case]:
    x = {"x": np.float32([1, -2, 4])}
    yield saved("counter", Counter(), [x, x, ("drain", x), x], ("drain",))
    with scratch() as folder:
        (folder / "words.txt").write_text("<pad>\ncat\ndog\r\nnaïve\n")
        words = {"words": np.array(["dog", "eel", "<pad>", "naïve", "cat"], object)}
        yield saved("vocabulary", Vocabulary(folder / "words.txt"), [words])
        yield saved_again("saved-again", Vocabulary(folder / "words.txt"), [words])
    policy = tf.train.experimental.MaxShardSizePolicy(max_shard_size=8)
    yield saved("sharded", Sharded(rng), [x], experimental_sharding_callback=policy)
    yield saved("collatz", Collatz(), [{"n": np.int32(6)}, {"n": np.int32(27)}])
    yield saved("half-supported", HalfSupported(), [])
    yield saved("partly-unsupported", PartlyUnsupported(), [x], ("special",))
