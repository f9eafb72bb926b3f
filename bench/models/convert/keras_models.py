"""The Keras models of the race, with random weights."""

from collections.abc import Callable

import keras
import numpy as np
from keras import layers


def calibrated(model: keras.Model) -> keras.Model:
    """Gives each batch norm the statistics of one batch, so that activations neither vanish nor blow up."""
    for layer in model.layers:
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = 0.0
    model(np.random.default_rng(0).random((2, *model.input_shape[1:]), np.float32), training=True)
    return model


def transformer() -> keras.Model:
    """An encoder of four blocks, for 128 tokens of width 256."""
    tokens = x = keras.Input((128, 256))
    for _ in range(4):
        x = layers.LayerNormalization()(x + layers.MultiHeadAttention(4, 64)(x, x))
        x = layers.LayerNormalization()(x + layers.Dense(256)(layers.Dense(1024, "gelu")(x)))
    return keras.Model(tokens, x)


def lstm() -> keras.Model:
    """256 units, over 100 steps of 128 features."""
    return keras.Sequential([keras.Input((100, 128)), layers.LSTM(256), layers.Dense(10)])


KERAS_MODELS: dict[str, Callable[[], keras.Model]] = {
    "MobileNetV2": lambda: calibrated(keras.applications.MobileNetV2(weights=None, classifier_activation=None)),
    "ResNet50": lambda: calibrated(keras.applications.ResNet50(weights=None, classifier_activation=None)),
    "transformer": transformer,
    "LSTM": lstm,
}
