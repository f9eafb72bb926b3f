"""Other values of the optional arguments, the functions that calls.py leaves out, and awkward inputs."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from calls import Call


def call(path: str, *required: Any, **optional: Any) -> Call:
    return path, list(required), optional


class Samples:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def real(self, *shape: int, low: float = -2, high: float = 2) -> np.ndarray:
        return self.rng.uniform(low, high, shape).astype(np.float32)

    def whole(self, *shape: int, below: int = 5, dtype: str = "int32") -> np.ndarray:
        return self.rng.integers(0, below, shape).astype(dtype)

    def complex(self, *shape: int) -> np.ndarray:
        return (self.real(*shape) + 1j * self.real(*shape)).astype(np.complex64)


def elementwise(some: Samples) -> Iterator[Call]:
    special = np.array([0, 1, -1, 0.5, -3, 40, -120, 1e30, np.inf, -np.inf, np.nan], np.float32)
    for name in "sin cos asin acos atan sinh cosh acosh atanh erf erfc expm1 log1p sign rsqrt softplus log_sigmoid".split():
        yield call(f"math.{name}", special)
    for name in "relu6 elu selu softsign leaky_relu".split():
        yield call(f"nn.{name}", special)
    for name in "pow atan2 multiply_no_nan xdivy xlog1py".split():
        yield call(f"math.{name}", special[:, None] + 0, special[[0, 1, 3, 4, 5, 8, 9, 10]])
    for name in "sin cos tan asin acos atan sinh cosh asinh acosh atanh expm1 log1p sign rsqrt reciprocal".split():
        yield call(f"math.{name}", some.complex(9))
    for name in "pow squared_difference xlogy xdivy multiply_no_nan".split():
        yield call(f"math.{name}", some.complex(9), some.complex(9))
    for dtype in ("int8", "uint8", "uint32", "int64"):
        bits, places = (some.whole(20, below=250) - 120).astype(dtype), (some.whole(20, below=80) - 5).astype(dtype)
        yield call("bitwise.invert", bits)
        yield call("bitwise.left_shift", bits, places)
        yield call("bitwise.right_shift", bits, places)
    yield call("math.angle", some.real(6))
    yield call("math.logical_xor", some.real(9) > 0, some.real(9) > 0)
    yield call("truncatediv", some.real(9), some.real(9))
    yield call("nn.leaky_relu", some.whole(9) - 2, alpha=0.05)
    yield call("nn.silu", some.real(9), beta=1.7)
    for approximate in (False, True):
        yield call("nn.gelu", some.real(9).astype("float64"), approximate=approximate)
    for bits, narrow, (low, high) in product((2, 8), (False, True), ((-1.3, 1.1), (0.2, 1.5), (-1.5, -0.1))):
        yield call("quantization.fake_quant_with_min_max_args", some.real(40), min=low, max=high, num_bits=bits, narrow_range=narrow)
    yield call("quantization.fake_quant_with_min_max_vars", some.real(9), np.float32(0), np.float32(0))
    yield call("quantization.fake_quant_with_min_max_vars_per_channel", some.real(9, 3), some.real(3, high=0), some.real(3, low=0.1))


def reductions(some: Samples) -> Iterator[Call]:
    cube, x = some.real(4, 5, 6), some.real(3, 9)
    for name, options in product("prod logsumexp variance std".split(), ({}, {"axis": -1}, {"keepdims": True}, {"axis": []})):
        yield call(f"math.reduce_{name}", cube, **options)
    yield call("reduce_logsumexp", np.array([[-np.inf, -np.inf], [np.inf, 1], [900, 901]], np.float32), axis=1)
    yield call("reduce_mean", some.complex(0, 2), axis=0)
    yield call("nn.softmax", np.array([[np.inf, 1], [-np.inf, 1], [-np.inf, -np.inf]], np.float32))
    yield call("math.reduce_variance", some.complex(3, 4), axis=0)
    yield call("math.cumprod", cube, reverse=True)
    yield call("argmax", cube, axis=-1, output_type="int32")
    yield call("math.count_nonzero", x * (x > 0), axis=0, keepdims=True, dtype="float32")
    yield call("math.count_nonzero", np.array(["a", "", "b"]))
    yield call("math.count_nonzero", np.array([0, 1j, 2], np.complex64))
    ids = some.whole(3, 9, below=7)
    yield call("math.bincount", ids, weights=x, maxlength=4)
    yield call("math.bincount", ids, axis=-1, binary_output=True, dtype="float32", minlength=9)
    yield call("math.bincount", ids[0, :0])
    yield call("math.l2_normalize", x * 1e-3, epsilon=0.01)
    yield call("math.l2_normalize", some.complex(3, 4), axis=0)
    for order, axis in [*product((1, 2, 3.5, "inf"), (None, 1)), *product((1, "fro", "inf"), ([1, 2], [-1, 0]))]:
        yield call("norm", cube, ord=np.inf if order == "inf" else order, axis=axis, keepdims=order == 1)
    yield call("norm", some.complex(3, 4))
    yield call("nn.moments", cube.astype("float16"), [-1], keepdims=True)
    yield call("math.unsorted_segment_mean", cube, some.whole(4, 5) - 1, 6)
    yield call("math.unsorted_segment_mean", ids[0], ids[1], 8)
    yield call("math.unsorted_segment_prod", x, np.array([1, 1, 3]), 4)
    yield call("nn.softmax", cube, axis=1)
    yield call("nn.log_softmax", cube, axis=0)
    yield call("nn.softmax_cross_entropy_with_logits", some.real(4, 5, 6, low=0), cube, axis=1)
    yield call("nn.sparse_softmax_cross_entropy_with_logits", some.whole(4, 5, dtype="int64"), cube.astype("float16"))


def arrays(some: Samples) -> Iterator[Call]:
    cube, x, words = some.real(4, 5, 6), some.real(3, 9), np.array(["b", "Ärger", "", "b"])
    yield call("range", np.int32(0), 1, delta=0.25)
    yield call("eye", 2, batch_shape=[3, 1], dtype="bool")
    yield call("linspace", some.real(3), some.real(2, 1), 5, axis=-1)
    yield call("linspace", np.int32(1), np.int32(4), 5)
    for count in (0, 1, 2):
        yield call("linspace", np.float32(1), np.float32(4), count)
    for indexing in ("xy", "ij"):
        yield call("meshgrid", some.real(2), some.real(3), some.real(4), indexing=indexing)
    yield call("one_hot", some.whole(2, 3), 4, dtype="int64", axis=1)
    yield call("one_hot", some.whole(3), 4, on_value=0.9, off_value=0.025)
    yield call("one_hot", some.whole(3), 4, on_value="y", off_value="n")
    yield call("one_hot", some.whole(3), 4, on_value=True, off_value=False)
    yield call("sequence_mask", some.whole(2, 3, dtype="int64"), dtype="float32")
    yield call("shape", cube, out_type="int64")
    yield call("transpose", cube, perm=[1, 0, 2], conjugate=True)
    yield call("pad", words, [[1, 2]], mode="constant")
    yield call("repeat", x, 2)
    yield call("repeat", cube, np.array([3]), axis=-1)
    yield call("repeat", np.float32(2), 3, axis=0)
    yield call("reverse_sequence", cube, some.whole(6, below=4), seq_axis=0, batch_axis=2)
    yield call("roll", x, -20, -1)
    yield call("split", x, 3)
    yield call("split", x, np.array([4, 0, 5]), axis=-1, num=3)
    yield call("unstack", cube, num=6, axis=-1)
    yield call("strided_slice", cube, [0, 0, 2], [0, 0, 3], ellipsis_mask=1, new_axis_mask=2, shrink_axis_mask=4)
    yield call("strided_slice", cube, [2, 1], [3, 4], begin_mask=1)
    for index in ("...", "None", " 1 , -2 , 3 ,", "-99:99, ::-2", "2:None, ..., None, -1", "1:1"):
        yield call("index", cube, index)
    yield call("gather", cube, some.whole(4, 2), batch_dims=1)
    yield call("gather", cube, some.whole(4, 5, 2), axis=-1, batch_dims=-1)
    yield call("gather_nd", x, [[1], [7]], bad_indices_policy="IGNORE")
    yield call("scatter_nd", [[1], [7]], some.real(2), [3], bad_indices_policy="IGNORE")
    yield call("scatter_nd", [[1], [2]], np.array([True, True]), [4])
    yield call("boolean_mask", cube, some.real(5) > 0, axis=1)
    yield call("where", some.whole(2, 3, below=2))
    yield call("unique", words, out_idx="int64")
    yield call("searchsorted", np.sort(some.whole(2, 9)), some.whole(2, 4), out_type="int64")
    yield call("searchsorted", np.sort(x[0]), some.real(3))
    for axis, direction in product((0, 1, -1), ("ASCENDING", "DESCENDING")):
        yield call("sort", cube, axis=axis, direction=direction)
        yield call("argsort", some.whole(4, 5, 6), axis=axis, direction=direction, stable=True)
    yield call("math.top_k", x, index_type="int64")
    yield call("strings.lower", words, encoding="utf-8")
    yield call("strings.join", [words, np.array("!")])
    yield call("strings.regex_replace", words, "[bg]", r"<\0>", replace_global=False)


def matrices(some: Samples) -> Iterator[Call]:
    cube = some.real(4, 5, 6)
    yield call("matmul", some.complex(3, 4), some.complex(2, 3), adjoint_a=True, adjoint_b=True)
    yield call("matmul", some.whole(2, 3, 4, dtype="int16"), some.whole(2, 4, 2, dtype="int16"))
    yield call("matmul", some.whole(3, 4, below=120, dtype="int8"), some.whole(4, 2, below=120, dtype="int8"), output_type="int32")
    yield call("linalg.matvec", cube, some.real(4, 5), transpose_a=True)
    yield call("linalg.matvec", some.complex(3, 2), some.complex(3), adjoint_a=True)
    for other, axes in (((3,), 0), ((6, 2), 1), ((5, 6), 2), ((2, 5), [1, -1])):
        yield call("tensordot", cube, some.real(*other), axes)
    yield call("linalg.diag", some.real(2, 3), k=-1, num_rows=5, num_cols=3, padding_value=9)
    for align in ("RIGHT_LEFT", "LEFT_RIGHT"):
        yield call("linalg.diag", some.real(3, 4), k=[-1, 1], align=align)
        yield call("linalg.diag_part", cube, k=[-2, 3], padding_value=7, align=align)
    yield call("linalg.matrix_transpose", some.complex(2, 3, 4), conjugate=True)
    yield call("einsum", "ij, jk", some.real(2, 3), some.real(3, 4))
    yield call("einsum", "...ba", cube)
    yield call("einsum", "ii", some.real(3, 3))
    yield call("einsum", "ab,bc,cd,da->", *(some.real(3, 3) for _ in range(4)), optimize="greedy")


def layers(some: Samples) -> Iterator[Call]:
    image, x, seed = some.real(2, 7, 9, 4), some.real(3, 9), [7, 2]
    first, filters = image.transpose(0, 3, 1, 2), some.real(3, 2, 4, 5)
    yield call("nn.conv2d", image, filters, [2, 1], "SAME")
    yield call("nn.conv2d", image.reshape(2, 1, 7, 9, 4), filters, [1, 1, 2, 1], "VALID")
    yield call("nn.conv1d", image, filters[0], [1, 2, 1], "SAME", data_format="NWC")
    yield call("nn.depthwise_conv2d", image, filters, [1, 1, 1, 1], [[0, 0], [1, 2], [0, 1], [0, 0]])
    yield call("nn.separable_conv2d", image, filters, some.real(1, 1, 20, 3), [1, 1, 1, 1], "VALID", dilations=[2, 3])
    yield call("nn.conv2d_transpose", image, some.real(3, 3, 2, 4), np.array([2, 15, 20, 2], "int32"), 2, padding="VALID")
    yield call("nn.max_pool2d", image, [1, 3, 2, 1], 1, [[0, 0], [1, 1], [1, 0], [0, 0]])
    yield call("nn.bias_add", first, some.real(4), data_format="NCHW")
    yield call("nn.batch_normalization", image, some.real(4), some.real(4, low=0.1), None, None, 0.01)
    yield call("nn.embedding_lookup", x, some.whole(2, 4, below=3), max_norm=3.2)
    yield call("nn.embedding_lookup", [x, some.real(2, 9)], some.whole(8))
    yield call("nn.local_response_normalization", image, depth_radius=1, bias=2, alpha=0.3, beta=0.75)
    yield call("nn.experimental.stateless_dropout", image, 0.5, seed, noise_shape=[None, 1, 1, 4], rng_alg="philox")
    yield call("nn.experimental.stateless_dropout", x, np.float32(0.25), seed)
    yield call("random.stateless_categorical", x.astype("float64"), 5, seed, dtype="int32")
    yield call("random.stateless_truncated_normal", [9], seed, mean=3, stddev=0.5, dtype="float64")
    yield call("random.stateless_uniform", [9], seed, minval=-4, maxval=9, dtype="int32", alg="philox")


def images(some: Samples) -> Iterator[Call]:
    pixels, image = some.whole(13, 10, 3, below=256, dtype="uint8"), some.real(2, 7, 9, 2)
    for method, antialias in product("bilinear nearest bicubic area lanczos3 lanczos5 gaussian mitchellcubic".split(), (False, True)):
        yield call("image.resize", pixels, [5, 23], method=method, antialias=antialias)
    yield call("image.resize", image, np.array([5, 20], "int32"), preserve_aspect_ratio=True)
    yield call("image.resize_with_pad", image, 11, 5, method="nearest")
    yield call("image.resize_with_pad", pixels, 6, 9, method="bicubic", antialias=True)
    yield call("image.resize_with_crop_or_pad", image, 10, 4)
    yield call("image.central_crop", image, 0.33)
    yield call("image.crop_to_bounding_box", pixels, 2, 1, 4, 9)
    yield call("image.pad_to_bounding_box", image, 2, 0, 10, 11)
    yield call("image.flip_up_down", image)
    yield call("image.rgb_to_grayscale", some.real(2, 3, 4, 3))
    yield call("image.rgb_to_grayscale", np.repeat(np.arange(256, dtype="uint8"), 3).reshape(16, 16, 3))
    for source, target in (
        ("uint8", "uint16"),
        ("uint16", "uint8"),
        ("int16", "uint8"),
        ("uint8", "int8"),
        ("int32", "float64"),
        ("uint8", "float16"),
    ):
        for saturate in (False, True):
            yield call("image.convert_image_dtype", (some.whole(2, 5, 1, below=60000) - 9000).astype(source), target, saturate=saturate)
    yield call("image.convert_image_dtype", some.real(2, 5, 1, low=0, high=1), "uint16")
    yield call("image.per_image_standardization", np.stack([image[0], 0 * image[1] + 3]))
    boxes = some.real(30, 4, low=-0.1, high=1.1)
    for method in ("bilinear", "nearest"):
        yield call("image.crop_and_resize", image, boxes[:5], some.whole(5, below=2), [4, 1], method=method, extrapolation_value=-7.0)
    yield call("image.non_max_suppression", boxes, some.whole(30).astype("float32"), 40)
    yield call(
        "image.non_max_suppression_with_scores", boxes, some.real(30, low=0), 30, iou_threshold=0.2, score_threshold=0.3, soft_nms_sigma=0.1
    )
    yield call("image.non_max_suppression_with_scores", boxes, some.real(30), 5, iou_threshold=0.1)


def signals(some: Samples) -> Iterator[Call]:
    sound, spectra = some.real(2, 200), some.complex(2, 4, 17)
    for length in (1, 15, 256):
        yield call("signal.rfft", sound.astype("float64"), fft_length=[length])
        yield call("signal.irfft", spectra, fft_length=[length])
    yield call("signal.frame", some.whole(2, 11, 3), 4, 5, pad_end=True, pad_value=9, axis=1)
    yield call("signal.frame", sound, 300, 7)
    yield call("signal.frame", sound.T, 30, 70, axis=0)
    yield call("signal.overlap_and_add", some.real(2, 3, 4, 5), 2)
    for length, periodic in product((1, 8, 9), (False, True)):
        yield call("signal.hann_window", length, periodic=periodic, dtype="float64")
    yield call("signal.stft", sound, 50, 30, pad_end=True)
    yield call("signal.stft", sound, 50, 30, fft_length=40, window_fn=None)
    yield call("signal.inverse_stft", spectra, 40, 11, fft_length=32, window_fn=None)
    yield call("signal.inverse_stft", spectra, 20, 25)
    # In float32, TensorFlow's own rounding of narrow bands is past the tolerance.
    yield call("signal.linear_to_mel_weight_matrix", dtype="float64")
    yield call(
        "signal.linear_to_mel_weight_matrix",
        num_mel_bins=80,
        num_spectrogram_bins=201,
        sample_rate=16000,
        lower_edge_hertz=0.0,
        upper_edge_hertz=8000.0,
        dtype="float64",
    )
    yield call("signal.linear_to_mel_weight_matrix", num_mel_bins=5, num_spectrogram_bins=33)
    yield call("signal.mfccs_from_log_mel_spectrograms", some.real(2, 3, 7).astype("float64"))


def calls(rng: np.random.Generator) -> Iterator[Call]:
    for family in (elementwise, reductions, arrays, matrices, layers, images, signals):
        yield from family(Samples(rng))
