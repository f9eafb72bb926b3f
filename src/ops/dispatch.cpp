#include "kernels/pipeline/pipeline.h"
#include "ops/families.h"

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

}  // namespace

const OpDef* opAt(size_t index) {
  for (const auto family : {kBinaryOps, kUnaryOps, kCastOps, kCreationOps, kStochasticOps, kRandomOps, kReductionOps,
                            kShapeOps, kIndexingOps, kMatmulOps, kQuantizationOps}) {
    if (index < family.size()) return &family[index];
    index -= family.size();
  }
  return nullptr;
}

const OpDef* findOp(std::string_view name) {
  size_t index = 0;
  while (opAt(index) != nullptr && name != opAt(index)->name) ++index;
  return opAt(index);
}

DType inferDType(const OpDef& op, const Call& call) {
  const DType operands = operandType(op, call);
  const size_t count = op.operands == kAllInputs ? call.inputs.size() : op.operands;
  for (size_t i = 0; i < count; ++i) {
    const DType dtype = call[i].dtype;
    if (i >= op.conditions) {
      if (!op.accepts.has(dtype)) refuseOperand(op, dtype);
      if (dtype != operands) refuseMixture(operands, dtype);
    } else if (dtype != DType::Bool) {
      fail(ErrorCode::InvalidDType, "the condition is {}, not bool; compare first, as in notEqual(x, 0)", {dtype});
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
  if (op.operands > 0) {
    reason.append("{} takes {}{}. ", {op.name, op.operands > 1 ? "operands of one dtype: " : "", op.accepts});
  }
  if (op.targets.mask() != 0) reason.append("{} gives {}. ", {op.name, op.targets});
  reason.append("Nothing is converted implicitly.");
}

Tensor infer(const OpDef& op, const Call& call) { return {inferDType(op, call), op.shape(call), {}}; }

Tensor execute(const OpDef& op, const Call& call) {
  Tensor result = infer(op, call);
  if (!result.shape.isKnown()) fail(ErrorCode::InvalidShape, "{} is not a size", {kUnknownEntry});
  if (op.lower != nullptr) {
    runElementwise(op, call, result);
  } else if (op.kernel == nullptr) {
    checkedByteSize(result.dtype, result.shape.elements());
    result.buffer = call[0].buffer;
  } else {
    result.buffer = Buffer(checkedByteSize(result.dtype, result.shape.elements()));
    if (result.buffer.size() > 0) op.kernel(call, result);
  }
  return result;
}

}  // namespace tensorcast
