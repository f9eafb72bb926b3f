"""Rows for the families of ops that are imported only when a model holds one."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import tensorflow as tf
from rows import Floats, Row, each, i32, i64, words

PHRASES = words(" añil\t", "日本 go", "Straße \U0001f600", "\x07bell")


def text(f: Floats) -> Iterator[Row]:
    square = PHRASES.reshape(2, 2)
    yield from each("StringStrip StringLength StringUpper EncodeBase64", square)
    yield from each("StringUpper", square, encoding="utf-8")
    yield from each("StringLength", square, unit="UTF8_CHAR")
    yield from each("EncodeBase64", words("", "a", "??>>", "ÿÿÿ"), pad=True)
    yield from each("DecodeBase64", words("", "YQ", "YQ==", "Pz8-Pg", "w7_Dvw=="))
    yield from each("Substr", words("hello", "at"), i32([[-2], [0], [2]]), i32([[1], [-1], [9]]))
    yield from each("Substr", PHRASES, i32([-3, 1, 7, 5]), i32([2, 9, 1, 1]), unit="UTF8_CHAR")
    for axes, keep in (([0, -1], False), ([2, 0], True), (1, False), (np.zeros(0, i32), False)):
        yield from each("ReduceJoin", words(*"abcdefghijkl").reshape(2, 3, 2), axes, keep_dims=keep, separator="é")
    yield from each("UnsortedSegmentJoin", words(*"abcdef").reshape(3, 2), i32([2, 0, 2]), 4, separator="-")
    yield from each("StringToHashBucket", words("", "abcdefgh", *PHRASES), num_buckets=2**40)
    yield from each("StringToHashBucketStrong", words("", "abcdefgh", *PHRASES), num_buckets=2**40, key=[7, -(2**60) - 1])
    yield from each("DecodeRaw", words("abcdefgh", "éèàü"), out_type=tf.int16, little_endian=False)
    yield from each("DecodeRaw", words("abcdefgh", "12345678").reshape(2, 1), out_type=tf.float32)
    yield from each("DecodePaddedRaw", words("abcdefgh", "ab"), 4, out_type=tf.uint16)
    yield from each("StringToNumber", words("1.5", " -2e3 ", "+.5", "7.", "-inf", "NaN", "0x1F", "1e-60", "Infinity"))
    yield from each("StringToNumber", words("-9223372036854775808", " 12 ", "007"), out_type=tf.int64)
    yield from each("StringToNumber", words("4294967295"), out_type=tf.uint32)
    numbers = np.float64([0, -0.0, 0.5, 2.5, -0.125, 99999.96, 1e22, 1.5e-7, 0.0001, np.inf, np.nan, *f(3)])
    for form in ({}, {"precision": 0}, {"precision": 2, "scientific": True}, {"shortest": True}, {"precision": 3, "shortest": True}):
        yield from each("AsString", numbers, **form)
    for fill in ("", "0", " ", "+", "-"):
        yield from each("AsString", numbers[:10].astype(np.float32), precision=1, width=7, fill=fill)
        yield from each("AsString", i64([0, -12, 2**62]), width=5, fill=fill)


def unicode(f: Floats) -> Iterator[Row]:
    broken = b"a\x80\xe6\x97b\xed\xa0\x80\xc0\xaf\x01\xef\xbf\xbd\xf4\x90\x80\x80\xf0\x9f\x98"
    yield from each("UnicodeDecode", PHRASES.reshape(2, 2), input_encoding="UTF-8", Tsplits=tf.int32)
    for errors, controls in product(("replace", "ignore"), (False, True)):
        repair = {"errors": errors, "replacement_char": 63, "replace_control_characters": controls}
        yield from each("UnicodeDecodeWithOffsets", broken, input_encoding="UTF-8", **repair)
        yield from each("UnicodeTranscode", broken, input_encoding="UTF-8", output_encoding="UTF-8", **repair)
    for encoding in ("UTF-16-BE", "UTF-16-LE", "UTF-32-BE", "latin1"):
        yield from each("UnicodeDecodeWithOffsets", "añÿ\U0001f600".encode(encoding, "ignore"), input_encoding=encoding)
    codes = i32([97, 0x65E5, 0x1F600, -1, 0xD800, 0x110000, 0xFFFE, 0])
    yield from each("UnicodeEncode", codes, i64([0, 3, 3, 8]), output_encoding="UTF-8")
    for encoding in ("UTF-16-BE", "UTF-32-BE"):
        yield from each("UnicodeEncode", i32([97, 0x4E2D]), i32([0, 2]), output_encoding=encoding)
    yield from each("UnicodeScript", i32([-1, 0x110000, 0x378, *map(ord, "aЖ中ひカ한अกאا1 ́ΩᎠᚠ𐌰𞤀")]))


def example(**features: list[bytes] | list[float] | list[int]) -> bytes:
    message = tf.train.Example()
    for key, values in features.items():
        feature = message.features.feature[key]
        if values:
            {bytes: feature.bytes_list, float: feature.float_list, int: feature.int64_list}[type(values[0])].value.extend(values)
    return message.SerializeToString(deterministic=True)


def examples(f: Floats) -> Iterator[Row]:
    # Their floats are whole, so that the messages are text and can be recorded as such.
    first = example(tags=[b"a", b"bc"], pair=[2.0, 8.0], steps=[1, 2, 3, 4], age=[7])
    batch = words(first, example(tags=[], steps=[5, 6]), b"", first + example(age=[9], tags=[b"z"]))
    defaults = (np.float32([0.5, 1.5]), i64(-1), i64(3))
    dense = {"dense_shapes": [[2], [None, 2], []], "sparse_types": [tf.string]}
    keys = words("pair", "steps", "age")
    yield from each("ParseExample", batch, [b""] * 4, (b"tags",), tuple(key.encode() for key in keys), defaults, **dense)
    ragged = {"num_sparse": 1, "ragged_value_types": [tf.int64], "ragged_split_types": [tf.int32]}
    for serialized in (batch, first):
        fixed = {"dense_shapes": [[2], []], "sparse_types": [tf.string]}
        yield from each("ParseExampleV2", serialized, words(), words("tags"), keys[::2], keys[1:2], defaults[::2], **fixed, **ragged)
    yield from each("ParseSingleExample", first, defaults, num_sparse=1, sparse_keys=["tags"], dense_keys=list(keys), **dense)


def sparse(f: Floats) -> Iterator[Row]:
    places, shape = i64([[0, 0], [0, 2], [2, 1]]), i64([3, 4])
    names, numbers, grid = words("b", "é", "a"), i64([4, -2, 1]), i64([[4, 1], [9, 9], [1, -7]])
    for operation in ("a-b", "b-a", "intersection", "union"):
        a, b = (np.round(2 * f(2, 2, count)).astype(i32) for count in (5, 3))
        yield from each("DenseToDenseSetOperation", a, b, set_operation=operation)
        yield from each("DenseToSparseSetOperation", grid, places, numbers, shape, set_operation=operation)
        yield from each("SparseToSparseSetOperation", places, names, shape, places, words("z", "b", "b"), shape, set_operation=operation)
    yield from each("SetSize", places, i64([4, 4, 1]), shape)
    columns = ((places, places), (names, numbers), (shape, shape), (grid,))
    alike = ((places, places), (names, names[::-1]), (shape, shape), (names[:, None],))
    yield from each("SparseCross", *alike, hashed_output=False, num_buckets=0, hash_key=0, out_type=tf.string, internal_type=tf.string)
    for buckets in (0, 1000):
        hashed = {"hashed_output": True, "num_buckets": buckets, "hash_key": 956888297470}
        yield from each("SparseCross", *alike, **hashed, out_type=tf.int64, internal_type=tf.string)
        ragged = ((names,), (i32([0, 2, 2, 3]),), (places,), (numbers,), (shape,), (grid,))
        yield from each("RaggedCross", *ragged, input_order="DRS", **hashed, out_values_type=tf.int64, out_row_splits_type=tf.int32)
    yield from each("SparseCrossV2", *columns, b"+")
    for strong in (False, True):
        yield from each("SparseCrossHashed", (places,), (names,), (shape,), (names[:, None],), i64(997), strong, i64([137, 173]))
    for merge in (False, True):
        yield from each("CTCGreedyDecoder", f(9, 3, 4), i32([9, 0, 6]), merge_repeated=merge, blank_index=-1 if merge else 1)
        for width, paths in ((1, 1), (3, 2), (40, 4)):
            yield from each("CTCBeamSearchDecoder", f(14, 3, 5), i32([14, 3, 9]), beam_width=width, top_paths=paths, merge_repeated=merge)
    levels = (i64([0, 2, 2, 3]), i64([0, 1, 4, 5]))
    yield from each("RaggedTensorToSparse", levels, f(5, 2))
    yield from each("RaggedGather", levels, f(5, 2), i32([2, 0, 0]), OUTPUT_RAGGED_RANK=2)
    yield from each("RaggedRange", i32([0, 9, 4]), i32([5, 2, 4]), i32([2, -3, 1]))
    yield from each("RaggedRange", 0.5, np.float32([2, 0]), 0.5)
    yield from each("SparseReorder", places[[2, 0, 1]], names, shape)
    yield from each("SparseConcat", (places, places[:2]), (names, names[1:]), (shape, i64([3, 5])), concat_dim=-1)
    yield from each("SparseSlice", places, names, shape, i64([0, 1]), i64([9, 2]))
    for axes, keep in (([-1], False), (0, True), ([0, 1], False)):
        yield from each("SparseReduceSum", places, f(3), shape, axes, keep_dims=keep)
    yield from each("UniqueWithCounts", words("b", "a", "b"))
    yield from each("SparseTensorDenseMatMul", places, f(3), shape, f(4, 2))
    yield from each("SparseTensorDenseMatMul", places, f(3), shape, f(2, 3), adjoint_a=True, adjoint_b=True)


def detection(f: Floats) -> Iterator[Row]:
    corners = f(2, 40, 3, 2) / 4 + 0.4
    boxes, scores = np.concatenate([corners, corners + abs(f(2, 40, 3, 2)) / 2], -1), f(2, 40, 3)
    yield from each("CombinedNonMaxSuppression", boxes, scores, 4, 7, 0.2, -np.inf)
    yield from each("CombinedNonMaxSuppression", boxes[:, :, :1], scores, 5, 99, 0.1, 1.2, pad_per_class=True, clip_boxes=False)
    yield from each("NonMaxSuppression", boxes[0, :, 0], scores[0, :, 0], 9, iou_threshold=0.1)
    yield from each("NonMaxSuppressionWithOverlaps", f(12, 12), f(12), 5, 0.5, -0.5)


def numbers(f: Floats) -> Iterator[Row]:
    def complexes(*shape: int) -> np.ndarray:
        return (f(*shape) + 1j * f(*shape)).astype(np.complex64)

    yield from each("FFT2D IFFT2D FFT3D IFFT3D", complexes(2, 3, 4, 5))
    for rank in (2, 3):
        yield from each(f"RFFT{rank}D", f(2, 4, 5, 7), [3, 4, 6][-rank:])
        yield from each(f"IRFFT{rank}D", np.fft.rfftn(f(2, 3, 4, 7), axes=range(-rank, 0)).astype(np.complex64), [3, 4, 7][-rank:])
    image = np.concatenate([abs(np.tanh(f(2, 3, 4, 3))), np.float32([[[[0, 0, 0], [1, 1, 1], [0.5, 0.5, 0], [0, 1, 1]]]] * 2)], 1)
    yield from each("RGBToHSV HSVToRGB", image)
    for amount in (-0.3, 0.6):
        yield from each("AdjustHue", 2 * image - 1, amount)
        yield from each("AdjustSaturation AdjustContrastv2", image, 1 + amount)
    for draw in (f, complexes):
        matrix, sides = draw(2, 4, 4)[:, ::-1] / 2 + 3 * np.eye(4, dtype=np.float32)[::-1], draw(2, 4, 3)
        yield from each("MatrixDeterminant LogMatrixDeterminant", matrix)
        yield from each("Cholesky", matrix @ matrix.conj().swapaxes(1, 2))
        for adjoint in (False, True):
            yield from each("MatrixInverse", matrix, adjoint=adjoint)
            yield from each("MatrixSolve", matrix, sides, adjoint=adjoint)
            yield from each("MatrixTriangularSolve", matrix[0, ::-1], sides, lower=draw is f, adjoint=adjoint)
    yield from each("MatrixDeterminant LogMatrixDeterminant", np.float32([[[1, 2], [2, 4]], [[0, 2], [3, 0]]]))
    yield from each("MatrixDeterminant", f(2, 0, 0))
    for rows, regularizer in product((2, 7), (0.0, 0.5)):
        yield from each("MatrixSolveLs", f(2, rows, 4), f(2, rows, 3), np.float64(regularizer))
    for op, signed, given in product(("V2", "V4"), (False, True), (False, True)):
        form = {"signed_input": signed, "range_given": given, "num_bits": 4, "narrow_range": op == "V4"}
        yield from each(f"QuantizeAndDequantize{op}", abs(f(3, 9)) - signed, -float(signed), 1.5, round_mode="HALF_UP", **form)
    yield from each("QuantizeAndDequantizeV3", f(2, 3, 4), np.float32([-1, -2, -1]), np.float32([1, 1, 3]), 5, axis=1)
    yield from each("QuantizeAndDequantizeV3", f(2, 3, 4), f(3) * 0, f(3) * 0, 5, axis=1, range_given=False)


def gradients(f: Floats) -> Iterator[Row]:
    g, x = f(2, 9), 4 * f(2, 9)
    yield from each("ReluGrad Relu6Grad LeakyReluGrad EluGrad SeluGrad SoftplusGrad SoftsignGrad", g, x)
    yield from each("SigmoidGrad TanhGrad SqrtGrad RsqrtGrad ReciprocalGrad InvGrad", x, g)
    images, volumes = np.round(2 * f(2, 5, 6, 3)), f(1, 4, 5, 4, 2)
    for layout in ("NHWC", "NCHW"):
        yield from each("BiasAddGrad", images, data_format=layout)
    window = {"ksize": [1, 3, 2, 1], "strides": [1, 2, 2, 1], "padding": "SAME"}
    pooled, places = (np.asarray(part) for part in tf.nn.max_pool_with_argmax(images, **window))
    back = f(*pooled.shape)
    yield from each("MaxPoolGrad", images, pooled, back, **window)
    yield from each("MaxPoolGradV2", images, pooled, back, window["ksize"], window["strides"], padding="SAME")
    yield from each("MaxPoolGradGrad", images, pooled, f(*images.shape), **window)
    yield from each("MaxPoolGradGradV2", images, pooled, f(*images.shape), window["ksize"], window["strides"], padding="SAME")
    yield from each("MaxPoolGradWithArgmax", images, back, places, **window)
    yield from each("AvgPoolGrad", list(images.shape), back, **window)
    cube = {"ksize": [1, 2, 3, 2, 1], "strides": [1, 2, 2, 1, 1], "padding": "SAME"}
    yield from each("MaxPool3DGrad", volumes, tf.nn.max_pool3d(volumes, **cube).numpy(), f(1, 2, 3, 4, 2), **cube)
    yield from each("AvgPool3DGrad", list(volumes.shape), f(1, 2, 3, 4, 2), **cube)
    steps = {"strides": [1, 2, 2, 1], "padding": "SAME"}
    yield from each("Dilation2DBackpropInput Dilation2DBackpropFilter", images, f(2, 3, 3), back, rates=[1, 2, 1, 1], **steps)
    yield from each("DepthwiseConv2dNativeBackpropInput", list(images.shape), f(3, 3, 3, 2), f(2, 3, 3, 6), **steps)
    yield from each("DepthwiseConv2dNativeBackpropFilter", images, [3, 3, 3, 2], f(2, 3, 3, 6), **steps)
    for training in (False, True):
        statistics = (f(*images.shape), images, f(3), images.mean((0, 1, 2)), images.var((0, 1, 2)))
        yield from each("FusedBatchNormGrad FusedBatchNormGradV2", *statistics, is_training=training)
        yield from each("FusedBatchNormGradV3", *statistics, f(), is_training=training)
    yield from each("LRNGrad", f(*images.shape), images, tf.nn.lrn(images, 1).numpy(), depth_radius=1)
    for grid in ({}, {"align_corners": True}, {"half_pixel_centers": True}):
        yield from each("ResizeBilinearGrad ResizeBicubicGrad", f(2, 7, 4, 3), images, **grid)
        yield from each("ResizeNearestNeighborGrad", f(2, 7, 4, 3), [5, 6], **grid)
    boxes, owners = np.float32([[0.11, 0.23, 0.8, 0.9], [0.33, 0.07, 0.6, 1.2]]), i32([1, 0])
    yield from each("CropAndResizeGradImage", f(2, 3, 4, 3), boxes, owners, list(images.shape), T=tf.float32)
    yield from each("CropAndResizeGradBoxes", f(2, 3, 4, 3), images, boxes, owners)
    yield from each("StridedSliceGrad", [3, 4, 5], [1, 0, 4], [2, 0, 0], [1, 1, -2], f(4, 2), shrink_axis_mask=1, end_mask=2)
    yield from each("MirrorPadGrad", f(5, 6), [[1, 1], [2, 0]], mode="REFLECT")
    yield from each("ConcatOffset", -1, (i32([2, 3]), i32([2, 1]), i32([2, 4])))
    yield from each("FakeQuantWithMinMaxArgsGradient", g, x, min=-1.0, max=2.0)
    yield from each("FakeQuantWithMinMaxVarsGradient", g, x, -1.0, 2.0)
    yield from each("FakeQuantWithMinMaxVarsPerChannelGradient", g, x, -abs(f(9)), abs(f(9)))


FAMILIES = (text, unicode, examples, sparse, detection, numbers, gradients)
