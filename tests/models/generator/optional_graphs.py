"""Graphs of the optional families that one row cannot describe: several ops, refusals, and ops that need a GPU or XLA."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from optional_rows import example
from record import Case, encode_all, graph_case, ops_in, text, v1
from rows import i32, words
from tensorflow.compiler.tf2xla.ops import gen_xla_ops

ATOMS = r"a b é 日 . \w \W \d \s \b ^ $ \A \z [a-c] [^a] [[:upper:]] [[:punct:]] \pL \p{Han} \PN \x41 \Qa.\E (?i:É) (?s:.) (?m:^) (?m:$)"
TEXTS = words("", "a", "ab a.b", "Aé É\n日本 1", "baab\n", "  c,b", "\U0001f600a")


def pattern(rng: np.random.Generator, depth: int) -> str:
    kind = rng.integers(4) if depth > 0 else None
    if kind is None:
        return rng.choice(ATOMS.split())
    left, right = pattern(rng, depth - 1), pattern(rng, depth - 1)
    repeat = rng.choice(["*", "+", "?", "*?", "+?", "{2}", "{0,2}"])
    return (left + right, f"({left}|{right})", f"({left}){repeat}", f"(?:{left}){repeat}{right}")[kind]


def regular_expressions(rng: np.random.Generator) -> Iterator[Case]:
    def apply(patterns: list[str], x: tf.Tensor) -> Any:
        rewrites = [(r"<\0>", True), (r"\1\\", True), ("-", False), (r"x\qy", True)]
        replaced = [[tf.strings.regex_replace(x, each, *rewrite) for rewrite in rewrites] for each in patterns]
        return tf.stack(replaced), tf.stack([tf.strings.regex_full_match(x, each) for each in patterns])

    for i in range(10):
        yield graph_case(f"random-patterns-{i}", partial(apply, [pattern(rng, 1 + i % 3) for _ in range(20)]), [TEXTS])


def quantized(rng: np.random.Generator) -> Iterator[Case]:
    def round_trip(dtype: tf.DType, options: dict[str, Any], x: tf.Tensor, low: tf.Tensor, high: tf.Tensor) -> Any:
        codes, *ends = tf.quantization.quantize(x, low, high, dtype, **options)
        return tf.bitcast(codes, tf.as_dtype(dtype.name[1:])), ends, tf.quantization.dequantize(codes, *ends, **options)

    for dtype, mode in product((tf.quint8, tf.qint8, tf.qint16), ("MIN_COMBINED", "MIN_FIRST", "SCALED")):
        x = rng.normal(size=(3, 20)).astype(np.float32)
        whole = {"mode": mode, "narrow_range": dtype == tf.qint16}
        yield graph_case(f"Quantize-{dtype.name}-{mode}", partial(round_trip, dtype, whole), [x, np.float32(-1.1), np.float32(1.7)])
        if mode != "MIN_FIRST":
            feeds = [x, np.float32([-1, 0.2, 0]), np.float32([2, 1, 0])]
            yield graph_case(f"Quantize-{dtype.name}-{mode}-rows", partial(round_trip, dtype, {"mode": mode, "axis": 0}), feeds)


def refusals() -> Iterator[Case]:
    required = {"age": tf.io.FixedLenFeature([2], tf.int64)}
    refused: dict[str, tuple[Callable[..., Any], Any]] = {
        "singular": (tf.linalg.inv, np.float32([[1, 2], [2, 4]])),
        "not-a-number": (tf.strings.to_number, words("1.5x")),
        "too-large": (partial(tf.strings.to_number, out_type=tf.int32), words("2147483648")),
        "past-the-end": (partial(tf.strings.substr, pos=3, len=1), words("ab")),
        "malformed": (partial(tf.strings.unicode_decode, input_encoding="UTF-8", errors="strict"), b"\xff"),
        "not-web-safe": (tf.io.decode_base64, words("Pz8+Pg")),
        "uneven": (partial(tf.io.decode_raw, out_type=tf.uint8), words("a", "bc")),
        "missing-feature": (partial(tf.io.parse_example, features=required), words("")),
        "wrong-count": (partial(tf.io.parse_example, features=required), words(example(age=[1]))),
        "wrong-type": (partial(tf.io.parse_example, features=required), words(example(age=[b"a", b"b"]))),
        "not-an-example": (partial(tf.io.parse_example, features=required), words("\n\x05a")),
        "not-a-picture": (tf.io.decode_png, b"text"),
    }
    for name, (build, feed) in refused.items():
        yield graph_case(f"refusal-{name}", build, [feed], refused=True)


def sequence_examples() -> Iterator[Case]:
    def sequence(context: bytes, **lists: list[list[Any]]) -> bytes:
        message = tf.train.SequenceExample.FromString(context)
        for key, steps in lists.items():
            for step in steps:
                message.feature_lists.feature_list[key].feature.append(tf.train.Example.FromString(example(x=step)).features.feature["x"])
        return message.SerializeToString(deterministic=True)

    def build(parse: Callable[..., Any], serialized: tf.Tensor) -> Any:
        context = {"age": tf.io.FixedLenFeature([], tf.int64, 0), "tags": tf.io.VarLenFeature(tf.string)}
        lists = {
            "pairs": tf.io.FixedLenSequenceFeature([2], tf.int64, allow_missing=True),
            "words": tf.io.VarLenFeature(tf.string),
            "ids": tf.io.RaggedFeature(tf.int64),
        }
        return tf.nest.flatten(parse(serialized, context, lists), expand_composites=True)

    first = sequence(example(age=[7], tags=[b"a"]), pairs=[[1, 2], [3, 4]], words=[[b"a", b"b"], [], [b"c"]], ids=[[5], [6, 7]])
    yield graph_case("sequence-examples", partial(build, tf.io.parse_sequence_example), [words(sequence(b"", ids=[[1]]), first)], "rank")
    yield graph_case("sequence-example", partial(build, tf.io.parse_single_sequence_example), [first])


def tapes(rng: np.random.Generator) -> Iterator[Case]:
    """Gradients through a branch and through a recurrent layer, as a model that gives its own saliency holds them."""

    def branch(x: tf.Tensor) -> tf.Tensor:
        return tf.cond(tf.reduce_sum(x) > 0, lambda: tf.sin(x * x) * x, lambda: tf.exp(-x) * x)

    def recurrence(x: tf.Tensor) -> tf.Tensor:
        return tf.scan(lambda state, row: tf.tanh(state * row + row), x)

    def optionals(x: tf.Tensor) -> list[tf.Tensor]:
        optional = tf.experimental.Optional
        return [optional.from_value(x).has_value(), optional.empty(tf.TensorSpec([])).has_value()]

    x = abs(rng.normal(size=(4, 3))).astype(np.float32)
    for name, forward, feed in (("taken", branch, x), ("not-taken", branch, -x), ("recurrence", recurrence, x)):
        yield graph_case(f"tape-{name}", partial(lambda f, x: tf.gradients(f(x), x), forward), [feed], "rank")
    yield graph_case("optionals", optionals, [x])


def unrun_case(name: str, build: Callable[[tf.Tensor], Any], x: np.ndarray, want: list[Any]) -> Case:
    """A graph that this TensorFlow has no kernel for, with outputs that were worked out another way."""
    with tf.Graph().as_default() as graph:
        outputs = build(v1.placeholder(x.dtype, [None] * x.ndim, "x"))
        names = [tf.identity(output, f"y{i}").name for i, output in enumerate(outputs)]
    graph_def = graph.as_graph_def()
    recorded = {"feeds": encode_all({"x": x}), "want": encode_all(dict(zip(names, want, strict=True)))}
    return {"id": name, "ops": ops_in(graph_def), "graph": text(graph_def.SerializeToString(deterministic=True)), **recorded}


def xla_slices(rng: np.random.Generator) -> Iterator[Case]:
    def build(x: tf.Tensor) -> list[tf.Tensor]:
        starts = [i32([1, 2]), i32([-3, 9])]
        updated = [gen_xla_ops.xla_dynamic_update_slice(x, -x[:2, :2], start) for start in starts]
        return updated + [gen_xla_ops.xla_dynamic_slice(x, start, [2, 3]) for start in starts]

    x = rng.normal(size=(4, 5)).astype(np.float32)
    yield unrun_case("XlaDynamicUpdateSlice", build, x, tf.function(build, jit_compile=True)(x))


def in_cudnn_layout(layer: keras.layers.Layer) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """A layer's matrices and biases. cuDNN has a GRU's first two gates the other way round, and two biases for all."""
    kernel, recurrent, bias = layer.get_weights()
    is_gru = isinstance(layer, keras.layers.GRU)
    order = np.arange(kernel.shape[1]).reshape(3, -1)[[1, 0, 2]].ravel() if is_gru else slice(None)
    return [kernel.T[order], recurrent.T[order]], [part[order] for part in (bias if is_gru else [bias / 4, bias * 0.75])]


def cudnn_case(rng: np.random.Generator, mode: str, version: str, layers: int, directions: int) -> Case:
    """Keras's own layers give the outputs. Only version 3 takes lengths, and a batch axis that comes first."""
    kinds = {"lstm": keras.layers.LSTM, "gru": keras.layers.GRU}
    make = kinds.get(mode, partial(keras.layers.SimpleRNN, activation=mode.removeprefix("rnn_")))
    x, lengths = rng.normal(size=(3, 5, 4)).astype(np.float32), i32([5, 2, 4] if version == "V3" else [5] * 3)
    initial = rng.normal(size=(2 if mode == "lstm" else 1, layers * directions, 3, 2)).astype(np.float32)
    mask, y, weights, states = np.arange(5) < lengths[:, None], x, [], []
    for _ in range(layers):
        halves = []
        for backwards in (False, True)[:directions]:
            layer = make(2, return_sequences=True, return_state=True, bias_initializer="random_normal", zero_output_for_mask=True)
            turn = partial(tf.reverse_sequence, seq_lengths=lengths, seq_axis=1) if backwards else tf.identity
            sequence, *last = layer(turn(y), initial_state=[tf.constant(part[len(states)]) for part in initial], mask=tf.constant(mask))
            halves.append(turn(sequence))
            states.append(last)
            weights.append(in_cudnn_layout(layer))
        y = np.concatenate(halves, 2)
    params = np.concatenate([part.ravel() for group in zip(*weights, strict=True) for pair in group for part in pair])

    def as_given(array: np.ndarray) -> np.ndarray:
        return array.swapaxes(0, 1) if version == "V3" else array

    def build(inputs: tf.Tensor) -> list[tf.Tensor]:
        more = {"sequence_lengths": lengths, "time_major": False} if version == "V3" else {}
        form = {"rnn_mode": mode, "direction": ("unidirectional", "bidirectional")[directions - 1], **more}
        op = getattr(tf.raw_ops, f"CudnnRNN{version}")
        return op(input=inputs, input_h=as_given(initial[0]), input_c=as_given(initial[-1]), params=params, **form)[: 1 + len(initial)]

    want = [y.swapaxes(0, 1), *np.swapaxes(states, 0, 1)]
    return unrun_case(f"CudnnRNN{version}-{mode}", build, as_given(x.swapaxes(0, 1)), [as_given(part) for part in want])


def generate(rng: np.random.Generator) -> Iterator[Case]:
    yield from regular_expressions(rng)
    yield from quantized(rng)
    yield from refusals()
    # TensorFlow leaves the upper triangle uninitialized.
    yield graph_case("Cholesky-indefinite", lambda x: tf.linalg.band_part(tf.linalg.cholesky(x), -1, 0), [np.float32([[1, 2], [2, 1]])])
    yield from xla_slices(rng)
    yield from tapes(rng)
    yield from sequence_examples()
    for form in (("lstm", "V3", 2, 2), ("gru", "V3", 1, 2), ("rnn_tanh", "V2", 2, 1), ("rnn_relu", "", 1, 1)):
        yield cudnn_case(rng, *form)
