"""The options and the ways of joining layers that models.py leaves out, and its recipes that a file format could get wrong."""

import re
from collections.abc import Iterator
from typing import Any

import models
import numpy as np
import tensorflow as tf
from models import WORDS, Recipe

# ruff: noqa: B023

STORED_APART = "nested|shared|Bidirectional|RNN-|TimeD|Lookup|Text|Multi|states|masked|BatchNorm|frozen|Attention|Einsum|Discret|operators"


def recipes(keras: Any, rng: np.random.Generator) -> Iterator[Recipe]:
    yield from (recipe for recipe in models.recipes(keras, rng) if re.search(STORED_APART, recipe.name))
    L, is_3, first = keras.layers, hasattr(keras, "ops"), {"data_format": "channels_first"}

    def real(*shape: int) -> np.ndarray:
        return rng.uniform(-1, 1, (5, *shape)).astype(np.float32)

    row, steps, image = real(6), real(7, 4), real(7, 6, 4)
    tokens = (rng.integers(1, 12, (5, 7)) * (np.arange(7) < np.array([[7], [4], [1], [6], [3]]))).astype(np.int32)

    def embedded(t: Any) -> Any:
        return L.Embedding(12, 4, mask_zero=True)(t)

    def adapted(layer: Any, data: Any) -> Any:
        layer.adapt(data)
        return layer

    def inner(width: int) -> Any:
        x = keras.Input([width])
        hidden = L.BatchNormalization()(L.Dense(3)(x))
        return keras.Model(x, [L.Dense(width)(hidden), hidden])

    def frozen(model: Any) -> Any:
        model.trainable = False
        return model

    trained = {
        "functional-twice": (row, lambda x: (model := inner(6))(model(x)[0])[1]),
        "functional-frozen": (row, lambda x: L.Dense(2)(frozen(inner(6))(x)[0])),
        "shared-at-two-depths": (row, lambda x: (twice := L.Dense(6))(L.Dense(6, activation="tanh")(twice(x)))),
        "branches": (row, lambda x: L.Concatenate()([L.Dense(2)(x), L.Dense(2)(L.Dense(6)(x)), L.Dense(2)(x)])),
        "activation-layer": (row, lambda x: L.Dense(3, activation=L.LeakyReLU(0.1))(x)),
        "ActivityRegularization": (row, lambda x: L.ActivityRegularization(0.1, 0.2)(L.Dense(3)(x))),
        "norm-constraints": (
            row,
            lambda x: L.Dense(3, kernel_constraint="unit_norm", bias_constraint=keras.constraints.MinMaxNorm(1, 2))(x),
        ),
        "transposed-output-padding": (image, lambda x: L.Conv2DTranspose(2, 3, 2, "same", output_padding=(0, 1))(x)),
        "transposed-wide-stride": (steps, lambda x: L.Conv1DTranspose(2, 2, 3)(x)),
        "Einsum-ellipsis": (image, lambda x: L.EinsumDense("...x,xy->...y", 3, bias_axes="y")(x)),
        "Einsum-inner": (steps, lambda x: L.EinsumDense("abc,bd->adc", (3, 4), bias_axes="d")(x)),
        "attention-axes": (image, lambda x: L.MultiHeadAttention(2, 3, attention_axes=(2,), output_shape=(2, 3))(x, x)),
        "attention-image": (image, lambda x: L.MultiHeadAttention(2, 3)(x, x, x)),
        "Attention-concat": (tokens, lambda t: L.Attention(True, "concat")([e := embedded(t), e], use_causal_mask=True)),
        "Bidirectional-apart": (steps, lambda x: L.Bidirectional(L.LSTM(2), backward_layer=L.GRU(3, go_backwards=True))(x)),
        "Bidirectional-states": (steps, lambda x: L.Concatenate()(list(L.Bidirectional(L.LSTM(2, return_state=True))(x)))),
        "backwards-masked": (tokens, lambda t: L.GRU(3, go_backwards=True, return_sequences=True)(embedded(t))),
        "masked-BatchNormalization": (tokens, lambda t: L.LSTM(2)(L.BatchNormalization()(embedded(t)))),
        "masked-TimeDistributed": (tokens, lambda t: L.LSTM(2)(L.TimeDistributed(L.Dense(3))(embedded(t)))),
        "masked-Add": (tokens, lambda t: L.GRU(2)(L.Add()([embedded(t), L.Embedding(12, 4)(t)]))),
        "masked-Concatenate": (tokens, lambda t: L.GRU(2)(L.Concatenate()([embedded(t), embedded(t)]))),
        "masked-Sequential": (tokens, lambda t: keras.Sequential([L.Dense(3), L.SimpleRNN(2)])(embedded(t))),
        "TimeDistributed-model": (image, lambda x: L.TimeDistributed(keras.Sequential([L.Conv1D(2, 2), L.Flatten()]))(x)),
        "GroupNormalization-first": (image, lambda x: L.GroupNormalization(7, axis=1)(x)),
        "Dot-two-axes": (steps, lambda x: L.Dot((1, 2))([L.Dense(7)(x), L.Dense(7)(x)])),
    }
    run_only = {
        "first-Conv2D": (image, lambda x: L.GlobalAveragePooling2D(**first)(L.UpSampling2D(**first)(L.ZeroPadding2D(**first)(x)))),
        "transposed-dilated": (image, lambda x: L.Conv2DTranspose(2, 3, dilation_rate=2)(x)),
        "Separable-dilated": (image, lambda x: L.SeparableConv2D(2, 3, dilation_rate=2, padding="same")(x)),
        "ConvLSTM1D": (image, lambda x: L.ConvLSTM1D(2, 3, strides=2, return_sequences=True)(x)),
        "attention-dropout": (tokens, lambda t: L.MultiHeadAttention(2, 3, dropout=0.1)(e := embedded(t), e)),
        "Resizing-cropped": (image, lambda x: L.Resizing(4, 9, "bicubic", crop_to_aspect_ratio=True)(x)),
        "UpSampling-bicubic": (image, lambda x: L.UpSampling2D(2, interpolation="bicubic")(x)),
        "CenterCrop-larger": (image, lambda x: L.CenterCrop(9, 4)(x)),
        "Normalization-given": (image, lambda x: L.Normalization(mean=[1, 2, 3, 4], variance=[1, 4, 9, 2], invert=True)(x)),
        "Normalization-whole": (row, lambda x: adapted(L.Normalization(axis=None), row * 3)(x)),
        "Rescaling-list": (image, lambda x: L.Rescaling([1, 2, 3, 4], 0.5)(x)),
        "float64": (row, lambda x: L.Dense(3, dtype="float64")(x)),
        "one-hot": (tokens, lambda t: L.CategoryEncoding(12, "one_hot")(L.Cropping1D((0, 6))(L.Reshape((7, 1))(t))[:, 0])),
        "Hashing-integers": (tokens, lambda t: L.Hashing(5, mask_value=0, output_mode="count")(t)),
        "IntegerLookup-buckets": (tokens, lambda t: L.IntegerLookup(vocabulary=[3, 5], num_oov_indices=3, mask_token=0)(t)),
        "IntegerLookup-inverted": (tokens, lambda t: L.IntegerLookup(vocabulary=[30, 50], invert=True)(t)),
        "StringLookup-buckets": (WORDS[:, None], lambda w: L.StringLookup(vocabulary=["the cat sat"], num_oov_indices=4, mask_token="")(w)),
        "Text-characters": (WORDS[:, None], lambda w: adapted(L.TextVectorization(9, "lower", "character"), WORDS)(w)),
        "Text-counts": (WORDS[:, None], lambda w: adapted(L.TextVectorization(30, ngrams=(2, 3), output_mode="count"), WORDS)(w)),
    }
    if is_3:
        ops = keras.ops
        trained["more-ops"] = (
            steps,
            lambda x: ops.stack(ops.split(ops.clip(ops.gelu(L.Dense(4)(x)), 0, 1), 2, -1), 1)[..., None, :] * np.array([2, 3], "f"),
        )
        trained["sliding-window"] = (steps, lambda x: L.MultiHeadAttention(2, 3, sliding_window=2)(x, x))
        trained["rms-scaling"] = (steps, lambda x: L.LayerNormalization(rms_scaling=True)(x))
        run_only["Resizing-padded"] = (image, lambda x: L.Resizing(4, 9, pad_to_aspect_ratio=True, fill_value=0.5)(x))
    else:
        run_only["tf-functions"] = (
            steps,
            lambda x: tf.concat([tf.reduce_mean(tf.nn.gelu(x), axis=1), tf.reshape(tf.transpose(x, [0, 2, 1]), [-1, 28])], -1),
        )
        run_only["tf-shapes"] = (
            steps,
            lambda x: tf.reshape(tf.split(x, 2, -1)[1], [tf.shape(x)[0], 14])[..., tf.newaxis] * tf.constant([2.0, 3.0]),
        )
    for trains, table in ((True, trained), (False, run_only)):
        yield from (Recipe(name, [x], build, trains) for name, (x, build) in table.items())

    M, optimizers, schedules = keras.metrics, keras.optimizers, keras.optimizers.schedules
    for name, activation, labels, compile in [
        ("errors", None, "real", dict(loss="log_cosh", metrics=["mse", "mape", "msle", M.CosineSimilarity(name="cosine")])),
        ("hinges", None, "one-hot", dict(loss="categorical_hinge", metrics=["squared_hinge", M.TopKCategoricalAccuracy(2, name="top")])),
        ("poisson", "softplus", "binary", dict(loss=keras.losses.Poisson(reduction="sum"), metrics=[M.AUC(curve="PR", name="area")])),
        ("focal", "softmax", "one-hot", dict(loss="categorical_focal_crossentropy", metrics=[M.Precision(top_k=2, name="precision")])),
        (
            "counts",
            "sigmoid",
            "binary",
            dict(loss=keras.losses.BinaryCrossentropy(label_smoothing=0.2), metrics=[M.FalseNegatives(name="missed")]),
        ),
        ("ignored", "softmax", "class", dict(loss=keras.losses.SparseCategoricalCrossentropy(ignore_class=1))),
        (
            "polynomial",
            None,
            "real",
            dict(optimizer=optimizers.Adam(schedules.PolynomialDecay(0.1, 4, power=2.0, cycle=True), amsgrad=True)),
        ),
        ("restarts", None, "real", dict(optimizer=optimizers.RMSprop(schedules.CosineDecayRestarts(0.02, 2, m_mul=0.5), centered=True))),
    ]:
        yield Recipe(f"compile-{name}", [row], lambda x: L.Dense(4, activation=activation)(x), compile=compile, labels=labels)
