"""A graph for each plain op, three times: with known shapes, with known ranks, and with nothing known.

NumPy arrays are fed. Python values, such as axes, are constants, but for the third time, when they are fed too.
A tuple is an input that takes a list.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import tensorflow as tf
from optional_rows import FAMILIES
from record import Case, graph_case
from rows import Floats, Row, each, i32, i64, u64, words
from tensorflow.python.framework import op_def_library, op_def_registry

# TensorFlow cannot build these when it knows nothing of their inputs.
NEED_SETTINGS = ("SpaceToBatchND", "BatchToSpaceND", "RaggedGather")


def creation(f: Floats) -> Iterator[Row]:
    yield from each("Identity Snapshot StopGradient PreventGradient OnesLike ZerosLike Shape Size Rank", f(2, 3))
    yield from each("IdentityN ShapeN", (f(2), f(1, 3)))
    yield from each("CheckNumerics", f(3), message="checked")
    yield from each("EnsureShape", f(2, 3), shape=[None, 3])
    yield from each("PlaceholderWithDefault", f(2), shape=[None])
    yield from each("Fill", [2, 3], f())
    yield from each("Range", i32(2), i32(11), 3)
    yield from each("LinSpace", f(), f(), 4)
    yield from each("OneHot", i32([[0, 2], [-1, 1]]), 3, 5.0, -1.0, axis=1)
    yield from each("BroadcastArgs BroadcastGradientArgs", i32([2, 1, 3]), i32([4, 1]))
    yield from each("Cast", f(5) * 9, DstT=tf.int16)
    yield from each("Cast", np.float32([*f(9), np.nan]), DstT=tf.bfloat16, Truncate=True)
    yield from each("Cast", f(9).astype(np.float64) / 3, DstT=tf.float16, Truncate=True)
    yield from each("Bitcast", f(2), type=tf.uint8)
    yield from each("StochasticCastToInt", np.float32([-300, -7, 0, 5, 300]), u64([7]), u64([1, 2]), 1, Tout=tf.int8)
    yield from each("FakeQuantWithMinMaxArgs", f(9), min=-1.0, max=0.7, num_bits=4)
    yield from each("FakeQuantWithMinMaxVars", f(9), -1.0, 1.5, narrow_range=True)
    yield from each("FakeQuantWithMinMaxVarsPerChannel", f(3, 2), [-1.0, 0.0], [1.0, 0.5])


def elementwise(f: Floats) -> Iterator[Row]:
    x, unit, integers = f(2, 9), np.tanh(f(2, 9)), (f(2, 9) * 20).astype(i32)
    yield from each("Abs Neg Sign Reciprocal Inv Square Floor Ceil Round Rint Exp Expm1 Sin Cos Tan Atan Sinh Cosh Tanh Asinh Erf Erfc", x)
    yield from each("Relu Relu6 LeakyRelu Elu Selu Softplus Softsign Sigmoid Softmax LogSoftmax L2Loss", 4 * x)
    yield from each("Sqrt Rsqrt Log Log1p Acosh", abs(x) + 1)
    yield from each("Asin Acos Atanh", unit)
    yield from each("IsNan IsInf IsFinite", np.float32([1, np.nan, -np.inf]))
    yield from each("LogicalNot", x > 0)
    yield from each("Invert", integers)
    yield from each("Complex", x, unit)
    yield from each("ComplexAbs Real Imag Angle Conj", (x + 1j * unit).astype(np.complex64))
    yield from each("Add AddV2 Sub Mul MulNoNan RealDiv Div DivNoNan Atan2 SquaredDifference Maximum Minimum Xdivy", x, f(9))
    yield from each("Pow", abs(x), f(2, 1))
    yield from each("Xlogy Xlog1py", np.maximum(x, 0), abs(f(9)))
    yield from each("FloorDiv TruncateDiv FloorMod Mod TruncateMod BitwiseAnd BitwiseOr BitwiseXor", integers, i32([[7], [-3]]))
    yield from each("Equal NotEqual Less LessEqual Greater GreaterEqual LeftShift RightShift", integers % 5, i32(2))
    yield from each("LogicalAnd LogicalOr", x > 0, f(9) > 0)
    yield from each("AddN", (x, unit, x))
    yield from each("ClipByValue", x, -0.5, 1.0)
    yield from each("Select", np.array([True, False]), x, unit)
    yield from each("Select", np.array(False), x, unit)
    yield from each("Select", x > 0, x, unit)
    yield from each("Add", words("a", "")[:, None], words("b", "cd", "é"))
    yield from each("ClipByValue", (x + 1j * unit).astype(np.complex64), np.complex64(-0.5 + 0.1j), np.complex64(1 + 0.4j))
    yield from each("SelectV2", f(9) > 0, x, f())
    yield from each("SoftmaxCrossEntropyWithLogits", x, abs(unit))
    yield from each("SoftmaxCrossEntropyWithLogits", x[:1], abs(unit))
    yield from each("SparseSoftmaxCrossEntropyWithLogits", x, i64([8, 1]))


def reductions(f: Floats) -> Iterator[Row]:
    x = f(4, 3, 2)
    yield from each("Sum Mean Prod Max Min", x, [0, -1], keep_dims=True)
    yield from each("All Any", x > 0, 2)
    yield from each("ArgMax ArgMin", x, -2)
    yield from each("Cumsum Cumprod", x, 1, exclusive=True, reverse=True)
    yield from each("Bincount DenseBincount", i32([1, 4, 1, 0]), 5, f(4))
    yield from each("SegmentSum SegmentMean SegmentMax SegmentMin", x, i32([0, 0, 2, 2]))
    yield from each("UnsortedSegmentSum UnsortedSegmentProd UnsortedSegmentMax UnsortedSegmentMin", x, i32([1, 0, -1, 1]), 2)


def movement(f: Floats) -> Iterator[Row]:
    x = f(2, 3, 4)
    yield from each("Reshape", x, [-1, 6])
    yield from each("Squeeze", f(1, 2, 1), squeeze_dims=[-1])
    yield from each("ExpandDims", x, -2)
    yield from each("Transpose", x, [2, 0, 1])
    yield from each("ConjugateTranspose", (x + 2j).astype(np.complex64), [1, 0, 2])
    yield from each("Slice", x, [1, 0, 1], [1, -1, 2])
    yield from each(
        "StridedSlice", x, [0, 0, 1, 3], [0, 0, 2, 0], [1, 1, 1, -2], ellipsis_mask=1, new_axis_mask=2, shrink_axis_mask=4, end_mask=8
    )
    yield from each("Concat", 1, (x, f(2, 1, 4)))
    yield from each("ConcatV2", (x, f(2, 3, 1)), -1)
    yield from each("Pack", (x, -x), axis=-2)
    yield from each("Unpack", x, num=3, axis=1)
    yield from each("Split", -1, x, num_split=2)
    yield from each("SplitV", x, [1, -1], 2, num_split=2)
    yield from each("Tile", x, [1, 2, 1])
    yield from each("BroadcastTo", f(3, 1), [2, 3, 2])
    yield from each("Pad", x, [[0, 1], [2, 0], [0, 0]])
    yield from each("PadV2", f(2, 2), [[1, 0], [0, 2]], 7.0)
    yield from each("MirrorPad", f(2, 3), [[1, 1], [2, 0]], mode="REFLECT")
    yield from each("ReverseV2", x, [0, -1])
    yield from each("ReverseSequence", x, i64([2, 4]), seq_dim=2)
    yield from each("Roll", x, [1, -3], [1, 2])
    yield from each("DepthToSpace SpaceToDepth", f(1, 2, 4, 4), block_size=2)
    yield from each("SpaceToBatchND", f(1, 3, 4, 1), [2, 2], [[1, 0], [0, 0]])
    yield from each("BatchToSpaceND", f(4, 2, 2, 1), [2, 2], [[1, 0], [0, 1]])


def indexing(f: Floats) -> Iterator[Row]:
    x, rows = f(3, 4), i32([[2], [0]])
    yield from each("Gather GatherNd", x, rows)
    yield from each("GatherV2", x, i32([[1, 3], [0, 0], [2, 1]]), 1, batch_dims=1)
    yield from each("ScatterNd", rows, f(2, 4), [3, 4])
    yield from each("TensorScatterUpdate TensorScatterAdd", x, rows, f(2, 4))
    yield from each("Where", x > 0)
    yield from each("Unique", i64([4, 1, 4, 2, 1]))
    yield from each("TopKV2", x, 2)
    yield from each("LowerBound UpperBound", np.sort(x), x[:, :2])
    yield from each("Bucketize", x, boundaries=[-1.0, 0.0, 0.5])
    yield from each("ListDiff", i32([4, 1, 4, 2, 7]), i32([2, 1]))
    yield from each("DynamicPartition", f(2, 2, 3), i32([[2, 0], [0, 2]]), num_partitions=3)
    yield from each("DynamicStitch ParallelDynamicStitch", (i32(1), rows), (f(4), f(2, 1, 4)))
    yield from each("MatrixSetDiagV3", f(2, 3, 4), f(2, 3), 1)
    yield from each("InvertPermutation", i32([2, 0, 1]))
    yield from each("MatMul", x, f(3, 2), transpose_a=True)
    yield from each("BatchMatMul", f(2, 3, 4), f(2, 5, 4), adj_y=True)
    yield from each("BatchMatMulV2", f(2, 1, 3, 4), f(2, 4, 2))
    yield from each("BatchMatMulV3", f(2, 3, 4), f(4, 2), Tout=tf.float32)
    yield from each("Einsum", (f(2, 3, 4), f(4, 2, 5)), equation="abc,cde->abde")
    yield from each("Einsum", (f(2, 3, 4), f(4, 5)), equation="...c,cd->...d")
    yield from each("MatrixBandPart", x, 1, 0)
    yield from each("MatrixDiagV3", f(2, 3), 1, -1, -1, 9.0)
    yield from each("MatrixDiagPartV3", x, [-1, 1], 9.0)


def windows(f: Floats) -> Iterator[Row]:
    volumes, kernel, images = f(2, 5, 4, 4, 2), f(3, 2, 2, 2, 3), np.round(2 * f(2, 6, 7, 5))
    for padding, output in (("SAME", f(2, 3, 4, 2, 3)), ("VALID", f(2, 2, 3, 2, 3))):
        steps = {"strides": [1, 2, 1, 2, 1], "padding": padding}
        yield from each("Conv3DBackpropInputV2", list(volumes.shape), kernel, output, **steps)
        yield from each("Conv3DBackpropFilterV2", volumes, list(kernel.shape), output, **steps)
        yield from each("Dilation2D", f(2, 6, 7, 5), f(3, 2, 5), strides=[1, 2, 1, 1], rates=[1, 1, 3, 1], padding=padding)
        pooling = {"ksize": [1, 3, 2, 1], "strides": [1, 2, 2, 1], "padding": padding}
        yield from each("MaxPoolWithArgmax", images, include_batch_in_index=padding == "SAME", **pooling)
    yield from each("Dilation2D", images.astype(i32), images[0, :2, :2].astype(i32), strides=[1] * 4, rates=[1] * 4, padding="SAME")


def layers(f: Floats) -> Iterator[Row]:
    x, kernel, strided = f(2, 5, 6, 2), f(3, 2, 2, 3), {"strides": [1, 2, 2, 1], "padding": "SAME"}
    yield from each("BiasAdd", x, f(2))
    yield from each("Conv2D DepthwiseConv2dNative", x, kernel, **strided)
    yield from each("Conv2DBackpropInput", [2, 5, 6, 2], kernel, f(2, 3, 3, 3), **strided)
    yield from each("Conv2DBackpropFilter", x, [3, 2, 2, 3], f(2, 3, 3, 3), **strided)
    yield from each("MaxPool AvgPool", x, ksize=[1, 3, 2, 1], **strided)
    yield from each("MaxPoolV2", x, [1, 2, 2, 1], [1, 1, 2, 1], padding="VALID")
    yield from each("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", x, f(2), f(2), f(2), abs(f(2)), is_training=False)
    volumes, steps = f(2, 5, 4, 4, 2), [1, 2, 1, 2, 1]
    for padding in ("SAME", "VALID"):
        yield from each("Conv3D", volumes, f(2, 3, 2, 2, 3), strides=steps, padding=padding)
        yield from each("MaxPool3D AvgPool3D", volumes, ksize=[1, 3, 2, 3, 1], strides=steps, padding=padding)
        yield from each("ExtractImagePatches", x, ksizes=[1, 2, 3, 1], strides=[1, 2, 1, 1], rates=[1, 1, 2, 1], padding=padding)
    yield from each("ResizeArea", x, [3, 8])
    yield from each("ScaleAndTranslate", x, [10, 3], [2.0, 0.5], [0.0, 0.0], kernel_type="keyscubic")
    warps = np.float32([[1.7, 0.3, -8.2, -0.4, 2.1, -3.5, 0.02, 0.01], [1, 0, -0.5, 0, 1, 1.5, -0.25, 0]])
    for mode in ("CONSTANT", "REFLECT", "WRAP", "NEAREST"):
        for method in ("NEAREST", "BILINEAR"):
            yield from each("ImageProjectiveTransformV3", x, warps, [7, 12], 9.0, interpolation=method, fill_mode=mode)
    yield from each("ImageProjectiveTransformV3", np.uint8(abs(x) * 50), warps[:1], [3, 9], 0.0, interpolation="NEAREST")
    yield from each("LRN", f(1, 2, 2, 5), depth_radius=1)
    yield from each("ResizeBilinear ResizeNearestNeighbor ResizeBicubic", x, [3, 8], half_pixel_centers=True)
    boxes = np.float32([[0, 0, 1, 1], [0, 0.1, 0.9, 1], [0.5, 0.5, 1.2, 0.7], [0, 0, 0.2, 0.2]])
    scores = np.float32([0.9, 0.8, 0.7, 0.1])
    yield from each("CropAndResize", x, boxes, i32([0, 1, 1, 0]), [2, 3])
    yield from each("NonMaxSuppressionV2", boxes, scores, 3, 0.5)
    yield from each("NonMaxSuppressionV3 NonMaxSuppressionV4", boxes, scores, 3, 0.5, 0.2)
    yield from each("NonMaxSuppressionV4", boxes, scores, 6, 0.5, 0.2, pad_to_max_output_size=True)
    yield from each("NonMaxSuppressionV5", boxes, scores, 3, 0.9, 0.2, 0.5)


def signals(f: Floats) -> Iterator[Row]:
    spectrum = (f(2, 7) + 1j * f(2, 7)).astype(np.complex64)
    yield from each("FFT IFFT", spectrum)
    yield from each("RFFT", f(2, 12), [10])
    yield from each("IRFFT", spectrum, [12])
    yield from each("DecodeWav", tf.audio.encode_wav(np.tanh(f(9, 2)), 8000).numpy(), desired_samples=12)
    yield from each("AudioSpectrogram", f(40, 1), window_size=12, stride=8)
    yield from each("AudioSpectrogram", f(90, 2), window_size=16, stride=20, magnitude_squared=True)
    yield from each("AudioSpectrogram", f(5, 1), window_size=16, stride=2)
    yield from each("Mfcc", abs(f(2, 1, 257)), 16000)
    yield from each("Mfcc", abs(f(1, 2, 65)), 8000, lower_frequency_limit=0.0, upper_frequency_limit=3000.0)
    yield from each("Mfcc", abs(f(1, 2, 129)), 16000, filterbank_channel_count=10, dct_coefficient_count=5)


def random(f: Floats) -> Iterator[Row]:
    seeded, state = {"seed": 3, "seed2": 4}, [u64([7]), u64([1, 2]), 1]
    yield from each("RandomUniform RandomStandardNormal TruncatedNormal", [2, 3], dtype=tf.float32, **seeded)
    yield from each("RandomUniformInt", [5], -3, 40, **seeded)
    yield from each("StatelessRandomGetKeyCounter", i32([1, 2]))
    yield from each("StatelessRandomGetAlg")
    yield from each("StatelessRandomUniformV2 StatelessRandomNormalV2 StatelessTruncatedNormalV2", [2, 3], *state)
    yield from each("StatelessRandomUniformIntV2", [5], *state, -3, 40)
    yield from each("StatelessMultinomial", f(2, 4), 5, i32([1, 2]))


def text_and_sparse(f: Floats) -> Iterator[Row]:
    lines, indices = words("The  cat, sat", "", "Éa,b"), i64([[0, 1], [2, 0], [2, 2]])
    yield from each("StringSplit StringSplitV2", lines, ",")
    yield from each("StringLower", lines, encoding="utf-8")
    yield from each("StringJoin", (lines, words("x", "y", "z")), separator="-")
    padding = {"left_pad": "<", "right_pad": ">", "pad_width": 1, "preserve_short_sequences": False}
    yield from each("StringNGrams", words("a", "b", "c"), i64([0, 2, 3]), separator=" ", ngram_widths=[1, 2], **padding)
    yield from each("RegexReplace", lines, b"[a-c]+", b"<\\0>", replace_global=False)
    yield from each("RegexFullMatch", lines, b"(?i)[a-z ]*")
    yield from each("StaticRegexFullMatch", lines, pattern=r"\pL.*")
    yield from each("StaticRegexReplace", lines, pattern=r"([a-c])\w", rewrite=r"<\1>")
    yield from each("StringToHashBucketFast", lines, num_buckets=1000)
    for integers in (i64([0, -7, 1020, -(2**63), 2**63 - 1]), np.int8([-128, 100]), np.array([True, False])):
        yield from each("AsString", integers)
    for weights, binary in ((f(5), False), (f(0), False), (f(0), True)):
        yield from each("RaggedBincount", i64([0, 3, 3, 5]), i32([1, 9, 1, 0, 2]), 3, weights, binary_output=binary)
    yield from each("SparseToDense", indices, i64([3, 3]), f(3), 9.0)
    yield from each("SparseReshape", indices, i64([4, 3]), i64([-1, 2]))
    yield from each("SparseFillEmptyRows", indices, f(3), i64([4, 3]), 9.0)
    yield from each("SparseSegmentSum SparseSegmentMean SparseSegmentSqrtN", f(4, 2), i32([3, 0, 1]), i32([0, 0, 2]))
    yield from each("RaggedTensorToTensor", i64([-1, 3]), f(5), 9.0, (i64([0, 4, 4, 5]),), row_partition_types=["ROW_SPLITS"])


def op_case(name: str, inputs: list[Any], attributes: dict[str, Any], shapes: str) -> Case:
    def typed(value: Any) -> Any:
        is_setting = not isinstance(value, (np.ndarray, np.generic, bytes))
        return np.asarray(tf.constant(value).numpy()) if is_setting and shapes == "unknown" else value

    def is_fed(value: Any) -> bool:
        return isinstance(value, (np.ndarray, np.generic, bytes))

    given = [tuple(map(typed, value)) if isinstance(value, tuple) else typed(value) for value in inputs]

    def build(*placeholders: tf.Tensor) -> Any:
        unused = iter(placeholders)
        arguments = [
            [next(unused) for _ in value] if isinstance(value, tuple) else next(unused) if is_fed(value) else value for value in given
        ]
        definition = op_def_registry.get(name)
        named = {argument.name: value for argument, value in zip(definition.input_arg, arguments, strict=True)}
        inferred = {argument.type_attr for argument in definition.input_arg}
        defaults = {attr.name: None for attr in definition.attr if attr.HasField("default_value") and attr.name not in inferred}
        outputs = op_def_library.apply_op(name, **named, **defaults | attributes)
        # Batch norm's further outputs are scratch space for its gradient.
        return outputs[: 3 if "Grad" in name else 1] if name.startswith("FusedBatchNorm") else outputs

    feeds = [item for value in given for item in (value if isinstance(value, tuple) else [value]) if is_fed(item)]
    return graph_case(name, build, feeds, shapes)


def generate(rng: np.random.Generator) -> Iterator[Case]:
    def floats(*shape: int) -> np.ndarray:
        return np.asarray(rng.normal(size=shape), np.float32)

    for family in (creation, elementwise, reductions, movement, indexing, layers, signals, random, text_and_sparse, windows, *FAMILIES):
        for row in family(floats):
            for shapes in ("known", "rank") if row[0] in NEED_SETTINGS else ("known", "rank", "unknown"):
                yield op_case(*row, shapes)
