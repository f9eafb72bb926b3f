// Ops that keep every element and change the axes.

#include <algorithm>

#include "kernels/movement/rearrange.h"
#include "kernels/movement/strided_view.h"
#include "ops/families.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

/// Inputs: x, shape. One size may be -1.
Shape reshapeShape(const Call& call) {
  const IndexList sizes(call[1], "the shape");
  const int64_t elements = call[0].shape.elements();
  Shape shape = Shape::unknown(sizes.count);
  int free = kUnknown;
  int64_t product = 1;
  bool allKnown = elements != kUnknown && shape.hasRank();
  for (int axis = 0; axis < sizes.count; ++axis) {
    const int64_t size = sizes.entries[axis];
    if (!sizes.isKnown(axis)) {
      allKnown = false;
    } else if (size == -1 && free == kUnknown) {
      free = axis;
    } else if (size < 0) {
      fail(ErrorCode::InvalidShape, "the shape {} has a negative size, {}; one size may be -1, to be worked out",
           sizes.span(), size);
    } else {
      shape.set(axis, size);
      product = saturatingProduct(product, size);
    }
  }
  if (!allKnown) return shape;
  if (free != kUnknown && product == 0 && elements == 0) {
    // TensorFlow settles this ambiguous case by leaving the empty axes of both shapes out of the count.
    const auto nonEmptyProduct = [](const Shape& of) {
      int64_t count = 1;
      for (const int32_t size : of) count = saturatingProduct(count, std::max(size, 1));
      return count;
    };
    shape.set(free, nonEmptyProduct(call[0].shape) / nonEmptyProduct(shape));
  } else if (free == kUnknown ? product != elements : product == 0 || elements % product != 0) {
    fail(ErrorCode::InvalidShape, "shape {} has {} elements, but shape {} needs {}{}", call[0].shape, elements,
         sizes.span(), free == kUnknown ? "" : "a multiple of ", product);
  } else if (free != kUnknown) {
    shape.set(free, elements / product);
  }
  return shape;
}

/// Inputs: x, axis.
Shape expandDimsShape(const Call& call) {
  Shape shape = call[0].shape;
  if (!shape.hasRank()) return shape;
  const int axis = axisOf(call[1], shape.rank() + 1);
  if (axis == kUnknown) return Shape::unknown(shape.rank() + 1);
  shape.insert(axis, 1);
  return shape;
}

/// None means every axis of size 1.
constexpr Attribute<Integers> kAxes{"axes"};

Shape squeezeShape(const Call& call) {
  Shape shape = call[0].shape;
  const Integers axes = call.get(kAxes);
  const bool all = axes.empty();
  if (!shape.hasRank() || (all && !shape.isKnown())) return Shape::unknown();
  uint32_t chosen = 0;
  for (const int64_t given : axes) {
    const int axis = normalizeAxis(given, shape.rank());
    if (!sizesAgree(shape[axis], 1)) {
      fail(ErrorCode::InvalidShape, "axis {} of shape {} has size {}, not 1", given, shape, shape[axis]);
    }
    chosen |= 1U << axis;
  }
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    if (all ? shape[axis] == 1 : ((chosen >> axis) & 1U) != 0) shape.erase(axis);
  }
  return shape;
}

/// Inputs: x, and a permutation unless the axes are reversed. Gives each result axis's source, as far as known.
Shape permutationOf(const Call& call) {
  const Shape& input = call[0].shape;
  Shape sources = Shape::unknown(input.rank());
  if (!call.hasInput(1)) {
    for (int axis = 0; axis < input.rank(); ++axis) sources.set(axis, input.rank() - 1 - axis);
    return sources;
  }
  const IndexList perm(call[1], "perm");
  if (perm.count == kUnknown) return sources;
  sources = Shape::unknown(perm.count);
  bool valid = sizesAgree(perm.count, input.rank());
  uint32_t seen = 0;
  for (int axis = 0; axis < perm.count && valid; ++axis) {
    if (call.building && !perm.isKnown(axis)) continue;
    sources.set(axis, normalizeAxis(perm.entries[axis], perm.count));
    valid = ((seen >> sources[axis]) & 1U) == 0;
    seen |= 1U << sources[axis];
  }
  if (!valid) fail(ErrorCode::InvalidArgument, "perm {} must name each axis of shape {} once", perm.span(), input);
  return sources;
}

Shape transposeShape(const Call& call) {
  Shape shape = permutationOf(call);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] != kUnknown) shape.set(axis, call[0].shape[shape[axis]]);
  }
  return shape;
}

void transposeKernel(const Call& call, const Tensor& result) {
  transposeInto(result.data(), call[0], permutationOf(call));
}

/// Inputs: x, shape.
Shape broadcastToShape(const Call& call) {
  const Shape target = shapeFromSizes(call[1], call.dtype());
  if (!target.hasRank() || !call[0].shape.hasRank()) return target;
  Shape shape = broadcastShapes(call[0].shape, target);
  if (!shape.isCompatibleWith(target)) {
    fail(ErrorCode::InvalidShape, "shape {} cannot grow to {}: only missing axes and those of size 1 can",
         call[0].shape, target);
  }
  for (int axis = 0; axis < target.rank(); ++axis) {
    if (target[axis] != kUnknown) shape.set(axis, target[axis]);
  }
  return shape;
}

void broadcastToKernel(const Call& call, const Tensor& result) {
  StridedView::broadcast(call[0], result.shape).readAll(result.data());
}

constexpr OpDef identityOp() {
  OpDef op = movingOp("identity", 1, firstInputShape, nullptr);
  op.accepts = op.accepts | DTypeSet{DType::Variant};
  return op;
}

constexpr OpDef kOps[] = {
    identityOp(),
    movingOp("stopGradient", 1, firstInputShape, nullptr),
    movingOp("reshape", 1, reshapeShape, nullptr),
    movingOp("expandDims", 1, expandDimsShape, nullptr),
    movingOp("squeeze", 1, squeezeShape, nullptr, kAttributes<kAxes>),
    movingOp("transpose", 1, transposeShape, transposeKernel),
    movingOp("broadcastTo", 1, broadcastToShape, broadcastToKernel),
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
