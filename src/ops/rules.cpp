#include "ops/rules.h"

#include "kernels/movement/copy.h"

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

Tensor compose(const char* name, std::initializer_list<const Tensor*> inputs) {
  return execute(*findOp(name), {inputs});
}

void fillWithNumber(const Tensor& result, double number) {
  std::byte element[16];
  convert(element, result.dtype, &number, DType::Float64, 1);
  fillElements(result.data(), element, widthOf(result.dtype), result.size());
}

Shape scalarShape(const Call& /*call*/) { return {}; }

Shape firstInputShape(const Call& call) { return call[0].shape; }

Shape broadcastInputShapes(const Call& call) {
  Shape shape = call[0].shape;
  for (size_t i = 1; i < call.inputs.size(); ++i) shape = broadcastShapes(shape, call[i].shape);
  return shape;
}

void requireScalar(const Tensor& tensor, const char* name) {
  if (tensor.shape.rank() > 0) {
    fail(ErrorCode::InvalidShape, "{} has shape {} but must be a scalar; a scalar's shape is []", name, tensor.shape);
  }
}

void requireDType(const Tensor& tensor, const char* name, DTypeSet allowed) {
  if (!allowed.has(tensor.dtype)) {
    fail(ErrorCode::InvalidDType, "{} cannot be {}; use {}", name, tensor.dtype, allowed);
  }
}

constinit const TypeRule kIndexType{
    [](DType, DType target) { return targetOr(target, DType::Int64); },
    [](Message& reason, DType, DType target) { explainTarget(reason, target, DType::Int64, "the dtype of indices"); },
};

std::optional<int64_t> integerOf(const Tensor& tensor, const char* name) {
  requireDType(tensor, name, kIntegers);
  if (!sizesAgree(tensor.shape.elements(), 1)) {
    fail(ErrorCode::InvalidShape, "{} has shape {} but must be one integer", name, tensor.shape);
  }
  if (!tensor.hasValue()) return std::nullopt;
  return tensor.dtype == DType::Int32 ? *tensor.data<int32_t>() : firstElement<int64_t>(tensor, DType::Int64);
}

int axisOf(const Tensor& axis, int rank) {
  const auto given = integerOf(axis, "axis");
  return given && rank != kUnknown ? normalizeAxis(*given, rank) : kUnknown;
}

uint32_t axisMask(const Tensor& axes, int rank) {
  const IndexList list(axes, "axis");
  uint32_t mask = 0;
  for (const int64_t axis : list.span()) {
    const uint32_t bit = 1U << normalizeAxis(axis, rank);
    if ((mask & bit) != 0) fail(ErrorCode::InvalidArgument, "axis {} is given twice", axis);
    mask |= bit;
  }
  return mask;
}

Shape partialShapeOf(const Tensor& sizes) {
  const IndexList list(sizes, "the shape");
  Shape shape = Shape::unknown(sizes.shape.rank() == 0 ? kUnknown : list.count);
  for (int i = 0; i < list.count; ++i) {
    if (!list.isKnown(i) || list.entries[i] == kUnknown) continue;
    if (list.entries[i] < 0 || !shape.hasRank()) {
      fail(ErrorCode::InvalidShape, "{} is not a shape; it takes a list of sizes, with -1 for any", list.span());
    }
    shape.set(i, list.entries[i]);
  }
  return shape;
}

Shape mergeShapes(const Shape& a, const Shape& b) {
  if (!a.isCompatibleWith(b)) fail(ErrorCode::InvalidShape, "shapes {} and {} differ", a, b);
  Shape merged = a.hasRank() ? a : b;
  for (int axis = 0; axis < merged.rank(); ++axis) merged.set(axis, std::max(a[axis], b[axis]));
  return merged;
}

Shape withRank(const Tensor& tensor, const char* name, int rank) {
  if (!sizesAgree(tensor.shape.rank(), rank)) {
    fail(ErrorCode::InvalidShape, "{} has shape {} but must have rank {}", name, tensor.shape, rank);
  }
  return tensor.shape.hasRank() ? tensor.shape : Shape::unknown(rank);
}

bool IndexList::isKnown() const {
  return count != kUnknown && std::ranges::find(span(), kUnknownEntry) == span().end();
}

IndexList::IndexList(const Tensor& tensor, const char* name, int columns) {
  requireDType(tensor, name, kIntegers - DTypeSet{DType::UInt64});
  if (columns > 1 && !tensor.shape.isCompatibleWith({kUnknown, columns})) {
    fail(ErrorCode::InvalidShape, "{} must have a pair of integers for each axis, not shape {}", name, tensor.shape);
  }
  if (columns == 1 && tensor.shape.rank() > 1) {
    fail(ErrorCode::InvalidShape, "{} must be a flat list of integers, not one of shape {}", name, tensor.shape);
  }
  const int64_t length = tensor.shape.elements();
  if (length > columns * kMaxRank) {
    fail(ErrorCode::LimitExceeded, "{} has {} entries, but a tensor has at most {} axes", name, length, kMaxRank);
  }
  count = static_cast<int>(length);
  if (tensor.hasValue() && tensor.dtype == DType::Int32) {
    for (int i = 0; i < count; ++i) entries[i] = tensor.data<int32_t>()[i];
  } else if (tensor.hasValue()) {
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
      fail(ErrorCode::InvalidShape, "the shape {} has a negative size, {}", list.span(), list.entries[axis]);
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
