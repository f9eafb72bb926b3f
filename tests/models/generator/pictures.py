"""JPEG and PNG files of every kind, in graphs that decode them."""

import struct
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import tensorflow as tf
from record import Case, graph_case

HEIGHT, WIDTH = 11, 13
# Each pass of Adam7: its first row and column, and its steps.
PASSES = ((0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1))
SAMPLES_BY_COLOUR_TYPE = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}


def png(samples: np.ndarray, colour_type: int, depth: int, interlaced: bool, extra: dict[bytes, bytes]) -> bytes:
    def packed(row: np.ndarray) -> bytes:
        bits = row.reshape(-1, 1) >> np.arange(depth)[::-1] & 1
        return b"\0" + np.packbits(bits.astype(np.uint8)).tobytes()

    images = [samples[top::down, left::across] for top, left, down, across in PASSES] if interlaced else [samples]
    data = zlib.compress(b"".join(packed(row) for image in images for row in image))
    chunks = {b"IHDR": struct.pack(">IIBBBBB", WIDTH, HEIGHT, depth, colour_type, 0, 0, interlaced), **extra, b"IDAT": data, b"IEND": b""}
    framed = (struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body)) for name, body in chunks.items())
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def pngs(rng: np.random.Generator) -> Iterator[Case]:
    def decode(counts: tuple[int, ...], file: tf.Tensor) -> Any:
        decoded = [tf.io.decode_png(file, channels, dtype) for channels, dtype in product(counts, (tf.uint8, tf.uint16))]
        return decoded, tf.io.decode_image(file, 3, tf.float32), tf.io.decode_jpeg(file, 3)

    kinds = [*product((0, 2, 4, 6), (8, 16)), *product((0, 3), (1, 4)), (3, 8)]
    for (colour_type, depth), fancy in product(kinds, (False, True)):
        samples = rng.integers(2**depth, size=(HEIGHT, WIDTH, SAMPLES_BY_COLOUR_TYPE[colour_type]))
        extra = {b"PLTE": rng.bytes(3 * 2**depth)} if colour_type == 3 else {}
        if fancy and colour_type < 4:
            extra[b"tRNS"] = rng.bytes(2) if colour_type == 3 else samples[1, 1].astype(">u2").tobytes()
        # TensorFlow's alpha for an opaque file of 1 or 4 bits is 1 or 15, which is nearly clear. Ours is 255.
        counts = (0, 1, 3, 4) if depth >= 8 or fancy else (0, 1, 3)
        name = f"png-type-{colour_type}-depth-{depth}{'-fancy' if fancy else ''}"
        yield graph_case(name, partial(decode, counts), [png(samples, colour_type, depth, fancy and depth >= 8, extra)])


def jpegs(rng: np.random.Generator) -> Iterator[Case]:
    def decode(file: tf.Tensor) -> Any:
        accurately = partial(tf.io.decode_jpeg, file, dct_method="INTEGER_ACCURATE")
        cropped = tf.io.decode_and_crop_jpeg(file, [0, 0, 9, 45], 3, dct_method="INTEGER_ACCURATE")
        return [accurately(channels) for channels in (0, 1, 3)], accurately(fancy_upscaling=False), cropped, tf.io.extract_jpeg_shape(file)

    picture = tf.cast(tf.image.resize(rng.integers(256, size=(9, 12, 3)), [34, 45], "nearest"), tf.uint8)
    for name, (image, options) in {
        "halved-colour": (picture, {}),
        "full-colour": (picture, {"chroma_downsampling": False}),
        "progressive": (picture, {"progressive": True}),
        "grey": (picture[..., :1], {}),
    }.items():
        yield graph_case(f"jpeg-{name}", decode, [tf.io.encode_jpeg(image, **options).numpy()]) | {"tolerance": 3}
        file = tf.io.encode_jpeg(image[:32, :32], **options).numpy()
        yield graph_case(f"jpeg-{name}-fast", tf.io.decode_jpeg, [file]) | {"tolerance": 4}
    smooth = tf.io.encode_jpeg(tf.cast(tf.image.resize(picture[::17, ::23], [34, 45]), tf.uint8)).numpy()
    yield graph_case("jpeg-smaller", lambda file: [tf.io.decode_jpeg(file, ratio=ratio) for ratio in (2, 8)], [smooth]) | {"tolerance": 8}


def generate(rng: np.random.Generator) -> Iterator[Case]:
    yield from pngs(rng)
    yield from jpegs(rng)
