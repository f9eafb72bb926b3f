"""The functions of detection, text, speech, volumes, colour and linear algebra."""

from collections.abc import Iterator

import numpy as np
import tensorflow as tf
from calls import Call
from options import Samples, call

WORDS = np.array([[" añil ", "日本 go"], ["", "Straße"]], object)


def text(some: Samples) -> Iterator[Call]:
    for name in ("strings.strip", "strings.length", "strings.upper", "io.encode_base64"):
        yield call(name, WORDS)
    yield call("strings.upper", WORDS, encoding="utf-8")
    yield call("strings.length", WORDS, unit="UTF8_CHAR")
    yield call("strings.substr", WORDS, 0, 2, unit="UTF8_CHAR")
    yield call("strings.reduce_join", WORDS, separator="|")
    yield call("strings.reduce_join", WORDS, axis=0, keepdims=True)
    yield call("strings.unsorted_segment_join", WORDS, [1, 1], 2, separator=",")
    yield call("strings.regex_full_match", WORDS, r"\pL*")
    yield call("strings.to_number", np.array(["1", "-20"], object), out_type="int64")
    yield call("strings.as_string", some.real(4), precision=2, width=6, fill="0")
    yield call("strings.to_hash_bucket_strong", WORDS, 1000, [1, 2])
    yield call("strings.unicode_decode", "añil", "UTF-8")
    yield call("strings.unicode_decode", WORDS[0], "UTF-8")
    yield call("strings.unicode_encode", some.whole(2, 3, 4, below=900), "UTF-8")
    yield call("strings.unicode_encode", some.whole(4, below=900), "UTF-8")
    yield call("strings.unicode_transcode", np.array(["a\tb"], object), "UTF-8", "UTF-8", replace_control_characters=True)
    yield call("strings.unicode_script", np.int32([97, 0x4E2D]))
    yield call("io.decode_base64", np.array(["YQ", "Pz8-Pg=="], object))
    yield call("io.decode_raw", WORDS, "int16", fixed_length=4)
    yield call("sparse.cross", [WORDS, some.whole(2, 3)], separator="&")
    yield call("sparse.cross_hashed", [WORDS, some.whole(2, 3, dtype="int64")], num_buckets=100)
    for name in ("intersection", "union", "difference"):
        yield call(f"sets.{name}", some.whole(3, 4), some.whole(3, 2))
    yield call("sets.difference", WORDS, WORDS.T, aminusb=False)
    yield call("nn.ctc_greedy_decoder", some.real(8, 2, 4), np.int32([8, 5]), blank_index=0)
    yield call("nn.ctc_beam_search_decoder", some.real(8, 2, 4), np.int32([8, 5]), top_paths=2)


def layers(some: Samples) -> Iterator[Call]:
    images, volumes, kernel = some.real(2, 6, 7, 3), some.real(1, 4, 5, 6, 2), some.real(2, 3, 2, 2, 3)
    for padding in ("SAME", "VALID"):
        yield call("nn.conv3d", volumes, kernel, [1, 2, 1, 2, 1], padding)
        yield call("nn.max_pool3d", volumes, 2, [1, 2, 2], padding)
        yield call("nn.avg_pool3d", volumes, [3, 2, 2], 2, padding)
        yield call("nn.max_pool_with_argmax", images, 3, 2, padding, include_batch_in_index=padding == "SAME")
        yield call("image.extract_patches", images, [1, 2, 3, 1], [1, 2, 1, 1], [1, 1, 2, 1], padding)
        for name in ("nn.dilation2d", "nn.erosion2d"):
            yield call(name, images, some.real(2, 3, 3), [1, 1, 2, 1], padding, "NHWC", [1, 2, 1, 1])
    yield call("nn.conv3d_transpose", some.real(1, 2, 3, 3, 3), kernel, [1, 4, 5, 6, 2], 2)
    corners = some.real(2, 20, 1, 2, low=0, high=0.6)
    boxes = np.concatenate([corners, corners + 0.4], -1)
    yield call("image.combined_non_max_suppression", boxes, some.real(2, 20, 3), 3, 8, iou_threshold=0.3, score_threshold=0.5)
    yield call("image.non_max_suppression_overlaps", some.real(9, 9), some.real(9), 4)
    for name in ("bilinear", "nearest_neighbor", "bicubic"):
        for grid in ({}, {"align_corners": True}, {"half_pixel_centers": True}):
            yield call(f"compat.v1.image.resize_{name}", images, [9, 4], **grid)


def numbers(some: Samples) -> Iterator[Call]:
    image = some.real(4, 5, 3, low=0, high=1)
    yield call("image.rgb_to_hsv", image)
    yield call("image.hsv_to_rgb", image)
    for name in ("hue", "saturation", "contrast", "brightness"):
        yield call(f"image.adjust_{name}", image, 0.3)
    yield call("image.adjust_brightness", some.whole(4, 5, 3, below=256, dtype="uint8"), 0.3)
    for rank in (2, 3):
        yield call(f"signal.fft{rank}d", some.complex(2, 3, 5))
        yield call(f"signal.ifft{rank}d", some.complex(2, 3, 5))
        yield call(f"signal.rfft{rank}d", some.real(2, 3, 6))
        yield call(f"signal.rfft{rank}d", some.real(2, 3, 6), fft_length=[3, 2, 8][-rank:])
        yield call(f"signal.irfft{rank}d", np.fft.rfftn(some.real(2, 3, 6), axes=range(-rank, 0)).astype(np.complex64))
    matrix, sides = some.real(2, 3, 3) + 5 * np.eye(3, dtype=np.float32), some.real(2, 3, 2)
    for name in ("inv", "det", "slogdet"):
        yield call(f"linalg.{name}", matrix)
    yield call("linalg.cholesky", matrix @ matrix.swapaxes(1, 2))
    yield call("linalg.solve", matrix, sides, adjoint=True)
    yield call("linalg.triangular_solve", matrix, sides, lower=False)
    yield call("linalg.cholesky_solve", matrix, sides)
    yield call("linalg.lstsq", some.real(6, 3), some.real(6, 2), l2_regularizer=0.1)
    yield call("quantization.quantize", some.real(9), -1.0, 2.0, "quint8")
    yield call("quantization.dequantize", tf.constant(some.whole(9, below=100, dtype="int8"), tf.qint8), -1.0, 2.0, mode="SCALED")


def calls(rng: np.random.Generator) -> Iterator[Call]:
    for family in (text, layers, numbers):
        yield from family(Samples(rng))
