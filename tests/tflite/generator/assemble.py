"""Writes .tflite files op by op, for what the converter no longer writes, or never did."""

from dataclasses import dataclass, field

import flatbuffers
import numpy as np
from flatbuffers import flexbuffers
from tensorflow.lite.python import schema_py_generated as schema

rng = np.random.default_rng(0)


@dataclass(eq=False)
class Tensor:
    """An input unless it has `values` or is a `variable`, or an op writes it."""

    shape: tuple[int, ...]
    dtype: str = "float32"
    values: np.ndarray | None = None
    scale: float | list[float] | None = None
    zero_point: int = 0
    axis: int = 0
    variable: bool = False
    sparsity: schema.SparsityParametersT | None = None


@dataclass
class Op:
    name: str
    inputs: list[Tensor | None]
    outputs: list[Tensor]
    """The name of its options' table and their fields; for a custom op, a FlexBuffer's entries or raw bytes."""
    options: tuple[str, dict] | dict | bytes | None = None
    intermediates: list[Tensor] = field(default_factory=list)


def constant(values: object, dtype: str = "int32") -> Tensor:
    array = np.asarray(values, dtype)
    return Tensor(array.shape, dtype, array)


def weights(*shape: int) -> Tensor:
    return constant(rng.normal(0, 0.4, shape), "float32")


def codes(shape: tuple[int, ...], dtype: str = "int8", **quantization: object) -> Tensor:
    """Random quantized weights, or a bias."""
    low, high = {"int4": (-7, 7), "int8": (-127, 127), "uint8": (0, 255)}.get(dtype, (-900, 900))
    values = rng.integers(low, high + 1, shape)
    return Tensor(shape, dtype, values.astype("int8" if dtype == "int4" else dtype), **quantization)


def bytes_of(tensor: Tensor) -> np.ndarray:
    data = np.frombuffer(tensor.values.tobytes(), np.uint8)
    if tensor.dtype != "int4":
        return data
    nibbles = np.resize(data & 15, len(data) + len(data) % 2)
    return nibbles[::2] | nibbles[1::2] << 4


def tensor_table(tensor: Tensor, index: int, buffers: list[schema.BufferT]) -> schema.TensorT:
    table = schema.TensorT()
    table.name, table.shape, table.isVariable = f"t{index}", list(tensor.shape), tensor.variable
    table.type, table.sparsity = getattr(schema.TensorType, tensor.dtype.upper()), tensor.sparsity
    if tensor.values is not None:
        table.buffer = len(buffers)
        buffers.append(schema.BufferT())
        buffers[-1].data = bytes_of(tensor)
    if tensor.scale is not None:
        table.quantization = schema.QuantizationParametersT()
        table.quantization.scale = np.ravel(tensor.scale).tolist()
        table.quantization.zeroPoint = [tensor.zero_point] * np.size(tensor.scale)
        table.quantization.quantizedDimension = tensor.axis
    return table


def filled(table: object, fields: dict) -> object:
    for name, value in fields.items():
        assert hasattr(table, name), name
        setattr(table, name, value)
    return table


def operator_tables(op: Op, position: int, tensors: list[Tensor]) -> tuple[schema.OperatorCodeT, schema.OperatorT]:
    builtin = getattr(schema.BuiltinOperator, op.name, schema.BuiltinOperator.CUSTOM)
    code = filled(schema.OperatorCodeT(), {"builtinCode": builtin, "deprecatedBuiltinCode": min(builtin, 127)})
    operator = filled(schema.OperatorT(), {"opcodeIndex": position})
    for side in ("inputs", "outputs", "intermediates"):
        setattr(operator, side, [-1 if tensor is None else tensors.index(tensor) for tensor in getattr(op, side)])
    if builtin == schema.BuiltinOperator.CUSTOM:
        code.customCode = op.name
        operator.customOptions = list(op.options if isinstance(op.options, bytes) else flexbuffers.Dumps(op.options))
    elif op.options:
        name, fields = op.options
        operator.builtinOptionsType = getattr(schema.BuiltinOptions, name)
        operator.builtinOptions = filled(getattr(schema, f"{name}T")(), fields)
    return code, operator


def serialize(model: schema.ModelT) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def assemble(*ops: Op) -> bytes:
    """The outputs are those of the last op."""
    tensors = list(dict.fromkeys(t for op in ops for t in (*op.inputs, *op.outputs, *op.intermediates) if t))
    written = {tensor for op in ops for tensor in (*op.outputs, *op.intermediates)}
    model = filled(schema.ModelT(), {"version": 3, "buffers": [schema.BufferT()], "subgraphs": [schema.SubGraphT()]})
    (graph,) = model.subgraphs
    graph.tensors = [tensor_table(tensor, index, model.buffers) for index, tensor in enumerate(tensors)]
    graph.inputs = [i for i, t in enumerate(tensors) if t.values is None and not t.variable and t not in written]
    graph.outputs = [tensors.index(tensor) for tensor in ops[-1].outputs]
    pairs = [operator_tables(op, position, tensors) for position, op in enumerate(ops)]
    model.operatorCodes, graph.operators = [code for code, _ in pairs], [operator for _, operator in pairs]
    return serialize(model)
