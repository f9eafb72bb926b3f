"""Small Keras 3 models with random weights, exported with `model.export`."""

from collections.abc import Iterator
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers
from record import Case, saved_model_case


def exported(name: str, rng: np.random.Generator, inputs: Any, outputs: Any, samples: list[np.ndarray]) -> Case:
    model = keras.Model(inputs, outputs)
    # Biases start at 0 and scales at 1, which would hide a weight that is bound to the wrong place.
    for weight in model.weights:
        if weight.dtype == "float32" and len(weight.shape) == 1:
            weight.assign(rng.uniform(0.2, 1, weight.shape))
    return saved_model_case(f"keras/{name}", lambda path: model.export(path, verbose=False), [{"x": sample} for sample in samples])


def chain(x: Any, *steps: layers.Layer) -> Any:
    for step in steps:
        x = step(x)
    return x


def generate(rng: np.random.Generator) -> Iterator[Case]:
    def floats(*shape: int) -> np.ndarray:
        return rng.normal(size=shape).astype(np.float32)

    x = keras.Input([3], name="x")
    yield exported("dense", rng, x, {"scores": chain(x, layers.Dense(4, "relu"), layers.Dense(2, "softmax"))}, [floats(2, 3), floats(1, 3)])

    x = keras.Input([None, None, 3], name="x")
    trunk = chain(
        x, layers.Rescaling(0.5, -1), layers.ZeroPadding2D(1), layers.Conv2D(6, 3, 2), layers.BatchNormalization(), layers.ReLU(6)
    )
    branch = chain(trunk, layers.DepthwiseConv2D(3, padding="same", activation="swish"), layers.Conv2D(6, 1, groups=1), layers.Dropout(0.5))
    up = chain(trunk + branch, layers.MaxPool2D(padding="same"), layers.Conv2DTranspose(2, 3, 2, "same"), layers.Resizing(5, 7))
    pooled = chain(branch, layers.SeparableConv2D(4, 2, dilation_rate=2, padding="same"), layers.AvgPool2D(2, 1), layers.GlobalAvgPool2D())
    yield exported("convolutional", rng, x, {"picture": up, "features": pooled}, [floats(2, 9, 8, 3), floats(1, 6, 7, 3)])

    x = keras.Input([None], dtype="int32", name="x")
    embedded = layers.Embedding(10, 4, mask_zero=True)(x)
    y = chain(
        embedded, layers.Bidirectional(layers.LSTM(3, return_sequences=True)), layers.GRU(3, return_sequences=True), layers.SimpleRNN(2)
    )
    yield exported("recurrent", rng, x, y, [np.int32([[1, 5, 9, 0], [3, 0, 0, 0]]), np.int32([[2, 4, 6, 8, 1, 3, 5]])])

    x = keras.Input([None, 4], name="x")
    attended = layers.MultiHeadAttention(2, 3)(x, x, use_causal_mask=True)
    y = chain(x + attended, layers.LayerNormalization(), layers.Conv1D(5, 2, padding="causal", activation="gelu"), layers.GlobalMaxPool1D())
    yield exported("attention", rng, x, y, [floats(2, 5, 4)])

    x = keras.Input([1], dtype="string", name="x")
    vectorize = layers.TextVectorization(vocabulary=["the", "cat", "sat", "the cat"], ngrams=2, output_sequence_length=6)
    y = chain(x, vectorize, layers.Embedding(6, 3), layers.GlobalAvgPool1D())
    yield exported("text", rng, x, y, [np.array([["The cat, sat!"], ["a dog"]], object)])

    x = keras.Input([2], dtype="int64", name="x")
    outputs = {
        "lookup": layers.IntegerLookup(vocabulary=[7, 3, 12], output_mode="multi_hot")(x),
        "hashed": layers.Hashing(5)(x),
        "binned": layers.Discretization([2.5, 8.0])(keras.ops.cast(x, tf.float32.name)),
    }
    yield exported("categories", rng, x, outputs, [np.int64([[3, 99], [12, 7]])])

    # Keras leaves these layers on in an export, with their seeds in variables.
    x = keras.Input([6, 7, 2], name="x")
    y = chain(x, layers.RandomFlip(seed=1), layers.RandomRotation(0.2, seed=2), layers.RandomZoom(0.3, seed=3), layers.Conv2D(2, 3))
    yield exported("augmented", rng, x, y, [floats(2, 6, 7, 2), floats(1, 6, 7, 2)])
