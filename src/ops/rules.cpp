#include "ops/rules.h"

namespace tensorcast {

constinit const TypeRule kSameType{
    [](DType operands, DType) { return operands; },
    [](Message& reason, DType operands, DType) { reason.append("keeps its input's dtype, {}.", {operands}); },
};

constinit const TypeRule kBoolType{
    [](DType, DType) { return DType::Bool; },
    [](Message& reason, DType, DType) { reason.append("answers yes or no for each element, so it gives bool."); },
};

constinit const TypeRule kTargetType{
    [](DType, DType target) { return target; },
    [](Message& reason, DType, DType target) { explainTarget(reason, target, target, ""); },
};

void explainTarget(Message& reason, DType target, DType fallback, const char* fallbackIs) {
  if (target == DType::Invalid) {
    reason.append("gives {}, {}, unless another dtype is asked for.", {fallback, fallbackIs});
  } else if (target == DType::Float4E2M1FN) {
    reason.append("gives the dtype asked for, {}.", {target});
  } else {
    reason.append("gives the dtype asked for, {}, which is number {} in TensorFlow's enum.",
                  {target, static_cast<int>(target)});
  }
}

Shape firstInputShape(const Call& call) { return call[0].shape; }

Shape broadcastInputShapes(const Call& call) {
  Shape shape = call[0].shape;
  for (size_t i = 1; i < call.inputs.size(); ++i) shape = broadcastShapes(shape, call[i].shape);
  return shape;
}

void requireScalar(const Tensor& tensor, const char* name) {
  if (tensor.shape.rank() > 0) {
    fail(ErrorCode::InvalidShape, "{} has shape {} but must be a scalar; a scalar's shape is []", {name, tensor.shape});
  }
}

void requireDType(const Tensor& tensor, const char* name, DTypeSet allowed) {
  if (!allowed.has(tensor.dtype)) {
    fail(ErrorCode::InvalidDType, "{} cannot be {}; use {}", {name, tensor.dtype, allowed});
  }
}

IndexList::IndexList(const Tensor& tensor, const char* name) {
  requireDType(tensor, name, kIntegers - DTypeSet{DType::UInt64});
  if (tensor.shape.rank() > 1) {
    fail(ErrorCode::InvalidShape, "{} must be a flat list of integers, not one of shape {}", {name, tensor.shape});
  }
  const int64_t length = tensor.shape.elements();
  if (length > kMaxRank) {
    fail(ErrorCode::LimitExceeded, "{} has {} entries, but a tensor has at most {} axes", {name, length, kMaxRank});
  }
  count = static_cast<int>(length);
  if (tensor.hasValue()) {
    convert(entries, DType::Int64, tensor.data(), tensor.dtype, count);
  } else {
    for (int i = 0; i < count; ++i) entries[i] = kUnknownEntry;
  }
}

Shape shapeFromSizes(const Tensor& sizes, DType dtype) {
  const IndexList list(sizes, "the shape");
  int64_t elements = 1;
  for (int axis = 0; axis < list.count; ++axis) {
    if (!list.isKnown(axis)) continue;
    if (list.entries[axis] < 0) {
      fail(ErrorCode::InvalidShape, "the shape {} has a negative size, {}", {list.span(), list.entries[axis]});
    }
    elements = saturatingProduct(elements, list.entries[axis]);
  }
  checkedByteSize(dtype, elements);
  Shape shape = Shape::unknown(list.count);
  for (int axis = 0; axis < list.count; ++axis) {
    if (list.isKnown(axis)) shape.set(axis, list.entries[axis]);
  }
  return shape;
}

Shape indicesOf(size_t position, const Shape& shape) {
  Shape indices = shape;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    indices.set(axis, position % shape[axis]);
    position /= shape[axis];
  }
  return indices;
}

}  // namespace tensorcast
