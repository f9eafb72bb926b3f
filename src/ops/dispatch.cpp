#include "kernels/pipeline/pipeline.h"
#include "ops/string_handles.h"

namespace tensorcast {
namespace {

DType operandType(const OpDef& op, const Call& call) {
  return op.operands == 0 ? DType::Invalid : call[op.conditions].dtype;
}

[[noreturn]] void refuseOperand(const OpDef& op, DType dtype) {
  Message message;
  message.append(
      kStorage.has(dtype) ? "{} is a storage type, which is only created, cast and moved" : "{} is not supported",
      {dtype});
  message.append("; it takes {}", {op.accepts});
  if (kNumeric.has(dtype)) {
    message.append(". Cast first, as in cast(x, '{}')",
                   {op.accepts.has(DType::Float32) ? DType::Float32 : DType::Bool});
  }
  fail(ErrorCode::InvalidDType, message);
}

[[noreturn]] void refuseTarget(const OpDef& op, DType wanted) {
  Message message;
  if (wanted == DType::Invalid) {
    message.append("a target dtype is needed");
  } else if (kNumeric.has(wanted)) {
    message.append("cannot give {}", {wanted});
  } else {
    message.append("dtype {} is {}, which is not numeric", {static_cast<int>(wanted), wanted});
  }
  message.append("; use {}", {op.targets});
  if ((kNumeric - op.targets).size() == 0) message.append(", such as 'float32' (1), 'int32' (3) or 'bool' (10)");
  fail(ErrorCode::InvalidDType, message);
}

[[noreturn]] void refuseMixture(DType first, DType second) {
  Message message;
  message.append("the operands are {} and {}, and dtypes are never promoted; cast one to the other's dtype",
                 {first, second});
  if ((first == DType::Int32 && kFloats.has(second)) || (second == DType::Int32 && kFloats.has(first))) {
    message.append(
        ". JavaScript cannot tell 2.0 from 2, so constant([1.0, 2.0]) is int32; write constant([1, 2], '{}')",
        {first == DType::Int32 ? second : first});
  }
  fail(ErrorCode::InvalidDType, message);
}

void runElementwise(const OpDef& op, const Call& call, Tensor& result) {
  Pipeline pipeline;
  Value inputs[3];
  for (size_t i = 0; i < call.inputs.size(); ++i) inputs[i] = pipeline.input(call[i], result.shape);
  const Value value = op.lower(pipeline, inputs, result.dtype);
  if (pipeline.unchangedInput(value) == call[0].data()) {
    result.buffer = call[0].buffer;
    return;
  }
  const int64_t elements = result.shape.elements();
  result.buffer = Buffer(checkedByteSize(result.dtype, elements));
  pipeline.run(value, result.data(), static_cast<size_t>(elements));
}

bool worksOnHandles(const OpDef& op, const Call& call) {
  const bool isView = op.kernel == nullptr && op.compute == nullptr && op.lower == nullptr;
  return op.elements != Elements::Computed && !isView && operandType(op, call) == DType::String;
}

}  // namespace

DType inferDType(const OpDef& op, const Call& call) {
  const DType operands = operandType(op, call);
  const size_t count = op.operandCount(call);
  for (size_t i = 0; i < count; ++i) {
    const DType dtype = call[i].dtype;
    if (i >= op.conditions) {
      if (!op.accepts.has(dtype)) refuseOperand(op, dtype);
      if (dtype != operands) refuseMixture(operands, dtype);
    } else if (dtype != DType::Bool) {
      fail(ErrorCode::InvalidDType, "the condition is {}, not bool; compare first, as in notEqual(x, 0)", dtype);
    }
  }
  const DType result = op.type->result(operands, call.target);
  const DType wanted = call.target == DType::Invalid ? result : call.target;
  if (op.targets.mask() != 0 && !op.targets.has(wanted)) refuseTarget(op, wanted);
  return result;
}

void explain(Message& reason, const OpDef& op, const Call& call, bool refused) {
  if (!refused) {
    op.type->reason(reason.append("{} ", {op.name}), operandType(op, call), call.target);
    return;
  }
  const bool onlyTarget = op.operands == 1 && op.targets.mask() != 0 && op.accepts.has(operandType(op, call));
  if (op.operands > 0 && !onlyTarget) {
    reason.append("{} takes {}{}. ", {op.name, op.operands > 1 ? "operands of one dtype: " : "", op.accepts});
  }
  if (op.targets.mask() != 0) reason.append("{} gives {}. ", {op.name, op.targets});
  reason.append("Nothing is converted implicitly.");
}

Tensor infer(const OpDef& op, const Call& call) {
  if (op.outputs != nullptr) return inferAll(op, call)[0];
  return {inferDType(op, call), op.shape(call), {}};
}

Results inferAll(const OpDef& op, const Call& call) {
  Results types(1);
  types[0].dtype = inferDType(op, call);
  if (op.outputs == nullptr) {
    types[0].shape = op.shape(call);
  } else {
    op.outputs(call, types);
  }
  return types;
}

Tensor execute(const OpDef& op, const Call& call) {
  if (op.compute != nullptr || worksOnHandles(op, call)) return executeAll(op, call)[0];
  Tensor result = infer(op, call);
  if (!result.shape.isKnown()) fail(ErrorCode::InvalidShape, "{} is not a size", kUnknownEntry);
  if (op.lower != nullptr) {
    runElementwise(op, call, result);
  } else if (op.kernel == nullptr) {
    checkedByteSize(result.dtype, result.shape.elements());
    result.buffer = call[0].buffer;
  } else if (result.dtype == DType::String) {
    result = Tensor::allocate(result.dtype, result.shape);
    if (result.size() > 0) op.kernel(call, result);
  } else {
    result.buffer = Buffer(checkedByteSize(result.dtype, result.shape.elements()));
    if (result.buffer.size() > 0) op.kernel(call, result);
  }
  return result;
}

Results executeAll(const OpDef& op, const Call& call) {
  if (worksOnHandles(op, call)) return executeOnHandles(op, call);
  if (op.compute == nullptr) return {execute(op, call)};
  Results results = inferAll(op, call);
  for (Tensor& result : results) {
    if (result.shape.isKnown()) result = Tensor::allocate(result.dtype, result.shape);
  }
  op.compute(call, results);
  for (const Tensor& result : results) {
    if (!result.hasValue()) fail(ErrorCode::InvalidShape, "{} is not a size", kUnknownEntry);
  }
  return results;
}

}  // namespace tensorcast
