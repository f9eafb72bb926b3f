"""Files of one op each, by the case's name."""

from collections.abc import Iterator

import numpy as np
from assemble import Op, Tensor, codes, constant, filled, rng, schema, weights

Cases = Iterator[tuple[str, Op | list[Op]]]
RELU, RELU_N1_TO_1, RELU6, TANH = 1, 2, 3, 4
SAME, VALID = 0, 1
ZERO_POINTS = {"int8": -7, "uint8": 120, "int16": 0}


def floats(*shape: int) -> Tensor:
    return Tensor(shape)


def quantized(dtype: str, shape: tuple[int, ...], scale: float) -> Tensor:
    return Tensor(shape, dtype, scale=scale / (256 if dtype == "int16" else 1), zero_point=ZERO_POINTS[dtype])


def state(*shape: int) -> Tensor:
    return Tensor(shape, variable=True)


def lstm_weights(inputs: int, cells: int, outputs: int, *, coupled: bool, peephole: bool) -> list[Tensor | None]:
    def gates(*shape: int) -> list[Tensor | None]:
        return [None if coupled else weights(*shape), *(weights(*shape) for _ in range(3))]

    peepholes = gates(cells)[:3] if peephole else [None] * 3
    projection = [weights(outputs, cells), weights(outputs)] if outputs != cells else [None] * 2
    return [*gates(cells, inputs), *gates(cells, outputs), *peepholes, *gates(cells), *projection]


def recurrent() -> Cases:
    for name, coupled, peephole, outputs, norm in [
        ("plain", False, False, 6, False),
        ("coupled with peepholes", True, True, 6, False),
        ("projected and normalized", False, True, 4, True),
    ]:
        clips = {"fusedActivationFunction": TANH, "cellClip": 0.8, "projClip": 0.5}
        rest = [*lstm_weights(5, 6, outputs, coupled=coupled, peephole=peephole), state(2, outputs), state(2, 6)]
        rest += [weights(6) if norm else None for _ in range(4)]
        yield f"LSTM {name}", Op("LSTM", [floats(2, 5), *rest], [floats(2, outputs)], ("LSTMOptions", clips))
        options = ("UnidirectionalSequenceLSTMOptions", {**clips, "timeMajor": coupled})
        steps = (3, 2) if coupled else (2, 3)
        yield f"sequence LSTM {name}", Op("UNIDIRECTIONAL_SEQUENCE_LSTM", [floats(*steps, 5), *rest], [floats(*steps, outputs)], options)
    for merges in (False, True):
        settings = {"fusedActivationFunction": TANH, "mergeOutputs": merges, "timeMajor": merges}
        steps = (3, 2) if merges else (2, 3)
        results = [floats(*steps, 12)] if merges else [floats(*steps, 6), floats(*steps, 6)]
        both = [each for _ in range(2) for each in lstm_weights(5, 6, 6, coupled=False, peephole=merges)]
        inputs = [floats(*steps, 5), *both, *(state(2, 6) for _ in range(4)), *[None] * 9]
        yield (
            f"bidirectional LSTM {merges}",
            Op("BIDIRECTIONAL_SEQUENCE_LSTM", inputs, results, ("BidirectionalSequenceLSTMOptions", settings)),
        )
        both = [each for _ in range(2) for each in (weights(6, 5), weights(6, 6), weights(6), state(2, 6))]
        inputs = [floats(*steps, 5), *both, None, None, None]
        yield (
            f"bidirectional RNN {merges}",
            Op("BIDIRECTIONAL_SEQUENCE_RNN", inputs, results, ("BidirectionalSequenceRNNOptions", settings)),
        )
    cell = [weights(6, 5), weights(6, 6), weights(6), state(2, 6)]
    relu = {"fusedActivationFunction": RELU}
    yield "RNN", Op("RNN", [floats(2, 5), *cell], [floats(2, 6)], ("RNNOptions", relu))
    yield "sequence RNN", Op("UNIDIRECTIONAL_SEQUENCE_RNN", [floats(2, 4, 5), *cell], [floats(2, 4, 6)], ("SequenceRNNOptions", relu))
    inputs = [floats(2, 5), weights(8, 5), weights(8, 3), weights(4), state(2, 24)]
    yield "SVDF", Op("SVDF", inputs, [floats(2, 4)], ("SVDFOptions", {"rank": 2, **relu}))


def layer_terms(dtype: str, x: Tensor, shape: tuple[int, ...], axis: int, filter_type: str) -> list[Tensor]:
    if dtype == "uint8":
        return [codes(shape, dtype, scale=0.004, zero_point=131), codes((shape[axis],), "int32", scale=0.004 * x.scale)]
    scales = rng.uniform(0.002, 0.004, shape[axis]) * (16 if filter_type == "int4" else 1)
    bias = codes((shape[axis],), "int64" if dtype == "int16" else "int32", scale=scales * x.scale)
    return [codes(shape, filter_type, scale=scales, axis=axis), bias]


def integer_layers() -> Cases:
    for dtype, filter_type in [("int8", "int8"), ("uint8", "uint8"), ("int16", "int8"), ("int8", "int4")]:
        name = f"{dtype} by {filter_type}"
        x = quantized(dtype, (2, 7, 6, 3), 0.02)
        window = {"padding": SAME, "strideH": 2, "strideW": 1, "fusedActivationFunction": RELU_N1_TO_1}
        inputs = [x, *layer_terms(dtype, x, (5, 3, 2, 3), 0, filter_type)]
        yield f"convolution {name}", Op("CONV_2D", inputs, [quantized(dtype, (2, 4, 6, 5), 0.02)], ("Conv2DOptions", window))
        inputs = [x, *layer_terms(dtype, x, (1, 3, 4, 9), 3, filter_type)]
        options = ("DepthwiseConv2DOptions", {**window, "strideH": 1, "depthMultiplier": 3, "dilationHFactor": 2})
        yield f"depthwise {name}", Op("DEPTHWISE_CONV_2D", inputs, [quantized(dtype, (2, 7, 6, 9), 0.02)], options)
        inputs = [x, *layer_terms(dtype, x, (5, 18), 0, filter_type)]
        options = ("FullyConnectedOptions", {"fusedActivationFunction": RELU6})
        yield f"dense {name}", Op("FULLY_CONNECTED", inputs, [quantized(dtype, (14, 5), 0.03)], options)
        for padding, taps, sizes in [(SAME, (3, 5), (14, 17)), (VALID, (3, 2), (16, 18)), (SAME, (1, 1), (13, 18))]:
            filters, bias = layer_terms(dtype, x, (4, *taps, 3), 0, filter_type)
            options = ("TransposeConvOptions", {"padding": padding, "strideH": 2, "strideW": 3})
            op = Op("TRANSPOSE_CONV", [constant((2, *sizes, 4)), filters, x, bias], [quantized(dtype, (2, *sizes, 4), 0.02)], options)
            if filter_type != "int4":
                yield f"transposed {name} {taps}", op


def on_codes() -> Cases:
    for dtype in ZERO_POINTS:

        def tensor(*shape: int, scale: float = 0.03, dtype: str = dtype) -> Tensor:
            return quantized(dtype, shape, scale)

        x = tensor(2, 5, 4, 3)
        for name in ("ADD", "SUB", "MUL"):
            options = (f"{name.title()}Options", {"fusedActivationFunction": RELU6} | ({} if name == "MUL" else {"potScaleInt16": False}))
            yield f"{name} {dtype}", Op(name, [x, tensor(4, 1, scale=0.011)], [tensor(2, 5, 4, 3, scale=0.04)], options)
        pool = (
            "Pool2DOptions",
            {"padding": SAME, "strideH": 2, "strideW": 1, "filterHeight": 3, "filterWidth": 2, "fusedActivationFunction": RELU},
        )
        for name in ("MAX_POOL_2D", "AVERAGE_POOL_2D"):
            yield f"{name} {dtype}", Op(name, [x], [tensor(2, 3, 4, 3)], pool)
        for axes, shape in [([1, 2], (2, 3)), ([-1, 3], (2, 5, 4))]:
            yield f"MEAN {dtype} {axes}", Op("MEAN", [x, constant(axes)], [tensor(*shape, scale=0.017)], ("ReducerOptions", {}))
        for name in ("RELU", "RELU6"):
            yield f"{name} {dtype}", Op(name, [x], [tensor(2, 5, 4, 3)])
        yield f"PAD {dtype}", Op("PAD", [x, constant([[0, 0], [1, 2], [0, 1], [0, 0]])], [tensor(2, 8, 5, 3)])
        yield f"SPACE_TO_BATCH_ND {dtype}", Op("SPACE_TO_BATCH_ND", [x, constant([2, 2]), constant([[1, 0], [0, 2]])], [tensor(8, 3, 3, 3)])
        yield f"BATCH_TO_SPACE_ND {dtype}", Op("BATCH_TO_SPACE_ND", [x, constant([2, 1]), constant([[1, 0], [0, 2]])], [tensor(1, 9, 2, 3)])
        yield f"QUANTIZE {dtype} to int8", Op("QUANTIZE", [x], [quantized("int8", (2, 5, 4, 3), 0.05)])
        if dtype != "int16":
            corners = ("ResizeBilinearOptions", {"alignCorners": True})
            yield f"RESIZE_BILINEAR {dtype}", Op("RESIZE_BILINEAR", [x, constant([9, 7])], [tensor(2, 9, 7, 3)], corners)
            yield f"HARD_SWISH {dtype}", Op("HARD_SWISH", [x], [tensor(2, 5, 4, 3, scale=0.025)])
            yield f"ARG_MIN {dtype}", Op("ARG_MIN", [x, constant([2])], [Tensor((2, 5, 3), "int64")], ("ArgMinOptions", {"outputType": 4}))
    parts = [quantized("uint8", (2, 3), scale) for scale in (0.02, 0.05)]
    yield "CONCATENATION rescales", Op("CONCATENATION", parts, [quantized("uint8", (2, 6), 0.04)], ("ConcatenationOptions", {"axis": -1}))
    table = codes((9, 4), scale=rng.uniform(0.01, 0.02, 9))
    mislabelled = codes((9, 4), "uint8", scale=0.01)
    yield "EMBEDDING_LOOKUP of old", Op("EMBEDDING_LOOKUP", [Tensor((5,), "int32"), mislabelled], [floats(5, 4)])
    yield "EMBEDDING_LOOKUP", Op("EMBEDDING_LOOKUP", [Tensor((5,), "int32"), table], [floats(5, 4)])


def on_floats() -> Cases:
    x = floats(2, 3, 4, 5)
    for name in ("CEIL", "FLOOR", "ROUND", "RELU_0_TO_1", "RELU_N1_TO_1"):
        yield name, Op(name, [x], [floats(2, 3, 4, 5)])
    for name in ("ATAN2", "FLOOR_DIV", "FLOOR_MOD", "ADD_N"):
        yield name, Op(name, [x, floats(2, 3, 4, 5)], [floats(2, 3, 4, 5)])
    for name in ("BITWISE_XOR", "RIGHT_SHIFT"):
        yield name, Op(name, [Tensor((6,), "int32"), Tensor((6,), "int32")], [Tensor((6,), "int32")])
    pool = ("Pool2DOptions", {"padding": VALID, "strideH": 1, "strideW": 2, "filterHeight": 2, "filterWidth": 2})
    yield "L2_POOL_2D", Op("L2_POOL_2D", [x], [floats(2, 2, 2, 5)], pool)
    options = ("LocalResponseNormalizationOptions", {"radius": 1, "bias": 1.5, "alpha": 0.3, "beta": 0.75})
    yield "LOCAL_RESPONSE_NORMALIZATION", Op("LOCAL_RESPONSE_NORMALIZATION", [x], [floats(2, 3, 4, 5)], options)
    yield "SOFTMAX with beta", Op("SOFTMAX", [x], [floats(2, 3, 4, 5)], ("SoftmaxOptions", {"beta": 0.3}))
    yield "FAKE_QUANT", Op("FAKE_QUANT", [x], [floats(2, 3, 4, 5)], ("FakeQuantOptions", {"min": -1.1, "max": 0.9, "numBits": 5}))
    yield "RESHAPE by its options", Op("RESHAPE", [x], [floats(6, 20)], ("ReshapeOptions", {"newShape": [6, -1]}))
    yield "REDUCE_MIN", Op("REDUCE_MIN", [x, constant(2)], [floats(2, 3, 1, 5)], ("ReducerOptions", {"keepDims": True}))
    yield "SELECT of rows", Op("SELECT", [Tensor((2,), "bool"), x, floats(2, 3, 4, 5)], [floats(2, 3, 4, 5)])
    yield "MATRIX_SET_DIAG", Op("MATRIX_SET_DIAG", [floats(2, 5, 3), floats(2, 3)], [floats(2, 5, 3)])
    yield "DYNAMIC_UPDATE_SLICE", Op("DYNAMIC_UPDATE_SLICE", [x, floats(1, 2, 2, 5), Tensor((4,), "int32")], [floats(2, 3, 4, 5)])
    yield (
        "REVERSE_SEQUENCE",
        Op("REVERSE_SEQUENCE", [x, Tensor((2,), "int32")], [floats(2, 3, 4, 5)], ("ReverseSequenceOptions", {"seqDim": 2})),
    )
    yield "RFFT2D", Op("RFFT2D", [x, constant([8, 4])], [Tensor((2, 3, 8, 3), "complex64")])
    yield "BUCKETIZE", Op("BUCKETIZE", [x], [Tensor((2, 3, 4, 5), "int32")], ("BucketizeOptions", {"boundaries": [-1, 0, 0.5]}))
    yield "SEGMENT_SUM", Op("SEGMENT_SUM", [floats(4, 3), constant([0, 0, 1, 2])], [floats(3, 3)])
    yield "DILATE", Op("DILATE", [floats(2, 3), constant([3, 2]), constant(9, "float32")], [floats(4, 5)])
    inputs = [Tensor((8,), "int32"), constant([0, 2]), weights(2, 3)]
    yield "HASHTABLE_LOOKUP", Op("HASHTABLE_LOOKUP", inputs, [floats(8, 3), Tensor((8,), "uint8")])
    for name in ("ADD", "AND", "MAXIMUM", "MINIMUM", "MULTIPLY", "SHIFT_LEFT"):
        yield f"STABLEHLO_{name}", Op(f"STABLEHLO_{name}", [Tensor((6,), "int32") for _ in range(2)], [Tensor((6,), "int32")])
    yield "BITCAST", Op("BITCAST", [floats(3)], [Tensor((3, 2), "int16")])
    yield "RANK", Op("RANK", [x], [Tensor((), "int32")])
    inputs = [constant([[0, 1], [2, 0]]), constant([3, 2]), floats(2), constant(0.5, "float32")]
    yield "SPARSE_TO_DENSE", Op("SPARSE_TO_DENSE", inputs, [floats(3, 2)], ("SparseToDenseOptions", {}))
    bounds = [constant([1, 1]), constant([2, 2]), constant([1, 1])]
    yield (
        "STRIDED_SLICE by offsets",
        Op("STRIDED_SLICE", [floats(4, 5), *bounds], [floats(2, 2)], ("StridedSliceOptions", {"offset": True})),
    )
    options = ("TransposeConvOptions", {"padding": VALID, "strideH": 2, "strideW": 2, "fusedActivationFunction": RELU})
    yield "TRANSPOSE_CONV with relu", Op("TRANSPOSE_CONV", [constant([2, 7, 9, 3]), weights(3, 3, 3, 5), x], [floats(2, 7, 9, 3)], options)


def sparse() -> Cases:
    """Blocks of 1 by 2, in compressed rows."""

    def level(size: int, *lists: list[int]) -> schema.DimensionMetadataT:
        table = filled(schema.DimensionMetadataT(), {"denseSize": size, "format": int(bool(lists))})
        for name, values in zip(("arraySegments", "arrayIndices"), lists, strict=False):
            filled(table, {name: filled(schema.Uint8VectorT(), {"values": values}), f"{name}Type": 3})
        return table

    levels = [level(3), level(0, [0, 2, 2, 3], [0, 3, 1]), level(2)]
    layout = filled(schema.SparsityParametersT(), {"traversalOrder": [0, 1, 2], "blockMap": [1], "dimMetadata": levels})
    dense = floats(3, 8)
    densify = Op("DENSIFY", [Tensor((3, 8), values=weights(6).values, sparsity=layout)], [dense])
    yield "DENSIFY", [densify, Op("FULLY_CONNECTED", [floats(2, 8), dense, None], [floats(2, 3)], ("FullyConnectedOptions", {}))]


def detection() -> Cases:
    anchors = constant(np.concatenate([rng.uniform(0.3, 0.7, (40, 2)), rng.uniform(0.2, 0.4, (40, 2))], 1), "float32")
    for regular, per_box in [(False, 1), (False, 2), (True, 1)]:
        options = {"max_detections": 6, "max_classes_per_detection": per_box, "detections_per_class": 3, "num_classes": 3}
        options |= {"use_regular_nms": regular, "nms_score_threshold": 0.2, "nms_iou_threshold": 0.4}
        options |= {"y_scale": 10.0, "x_scale": 9.0, "h_scale": 5.0, "w_scale": 4.0}
        outputs = [floats(1, 6 * per_box, 4), floats(1, 6 * per_box), floats(1, 6 * per_box), floats(1)]
        yield (
            f"detection {regular} {per_box}",
            Op("TFLite_Detection_PostProcess", [floats(1, 40, 4), floats(1, 40, 4), anchors], outputs, options),
        )


def all_cases() -> Cases:
    for family in (recurrent, integer_layers, on_codes, on_floats, sparse, detection):
        yield from family()
