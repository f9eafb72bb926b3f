"""Graphs that are given a NaN or an infinity, which must reach the outputs that it does in TensorFlow, and no others."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import tensorflow as tf
from record import Case, graph_case

METHODS = ("area", "bilinear", "bicubic", "lanczos3", "lanczos5", "gaussian", "mitchellcubic", "nearest")


def resizes(images: np.ndarray) -> Iterator[Case]:
    for method in METHODS:
        for antialias in (False, True):
            for size in ([7, 31], [30, 6], [15, 19]):
                resize = partial(tf.image.resize, size=size, method=method, antialias=antialias)
                yield graph_case(f"resize/{method}/{antialias}/{size}", resize, [images])


def warps(images: np.ndarray) -> Iterator[Case]:
    transforms = {
        "turned": [1.7, 0.3, -8.2, -0.4, 2.1, -3.5, 0.02, 0.01],
        "far": [1, 0, -12.5, 0, 1, 9.25, 0, 0],
        "horizon": [1, 0, 0.5, 0, 1, 0.5, -0.25, 0],
        "NaN": [1, 0, np.nan, 0, 1, 0, 0, 0],
    }
    for name, transform in transforms.items():
        for mode in ("CONSTANT", "REFLECT", "WRAP", "NEAREST"):
            for method in ("NEAREST", "BILINEAR"):

                def warp(x: tf.Tensor, terms: tf.Tensor, mode: str = mode, method: str = method) -> tf.Tensor:
                    settings = {"output_shape": [9, 14], "fill_value": 9.0, "interpolation": method, "fill_mode": mode}
                    return tf.raw_ops.ImageProjectiveTransformV3(images=x, transforms=terms, **settings)

                yield graph_case(f"warp/{name}/{mode}/{method}", warp, [images, np.float32([transform])])


def generate(rng: np.random.Generator) -> Iterator[Case]:
    images = rng.integers(0, 4, (1, 15, 19, 1)).astype(np.float32)
    images[0, 0, 0] = images[0, 11, 0] = images[0, 9, 13] = np.nan
    yield from resizes(images)
    yield from warps(images)
    for dtype in (np.float32, np.float64, np.float16):
        for channels in (1, 21):
            x = rng.integers(0, 9, (1, 4, 6, channels)).astype(dtype)
            x[:, :, ::2][rng.random(x[:, :, ::2].shape) < 0.7] = np.nan
            yield graph_case(f"maxPool/{dtype.__name__}/{channels}", lambda x: tf.nn.max_pool2d(x, 2, 2, "VALID"), [x])
