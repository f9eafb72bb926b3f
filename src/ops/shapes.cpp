// Ops that keep every element and change the axes.

#include <algorithm>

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
           {sizes.span(), size});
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
    fail(ErrorCode::InvalidShape, "shape {} has {} elements, but shape {} needs {}{}",
         {call[0].shape, elements, sizes.span(), free == kUnknown ? "" : "a multiple of ", product});
  } else if (free != kUnknown) {
    shape.set(free, elements / product);
  }
  return shape;
}

/// Attributes: axis.
Shape expandDimsShape(const Call& call) {
  Shape shape = call[0].shape;
  if (shape.hasRank()) shape.insert(normalizeAxis(call.attributes[0], shape.rank() + 1), 1);
  return shape;
}

/// Attributes: the axes; none means every axis of size 1.
Shape squeezeShape(const Call& call) {
  Shape shape = call[0].shape;
  const bool all = call.attributes.empty();
  if (!shape.hasRank() || (all && !shape.isKnown())) return Shape::unknown();
  uint32_t chosen = 0;
  for (const int64_t given : call.attributes) {
    const int axis = normalizeAxis(given, shape.rank());
    if (!sizesAgree(shape[axis], 1)) {
      fail(ErrorCode::InvalidShape, "axis {} of shape {} has size {}, not 1", {given, shape, shape[axis]});
    }
    chosen |= 1U << axis;
  }
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    if (all ? shape[axis] == 1 : ((chosen >> axis) & 1U) != 0) shape.erase(axis);
  }
  return shape;
}

/// Attributes: whether a permutation follows, then that. Without one, the axes are reversed.
int sourceAxis(const Call& call, int axis, int rank) {
  return call.attributes[0] != 0 ? normalizeAxis(call.attributes[axis + 1], rank) : rank - 1 - axis;
}

Shape transposeShape(const Call& call) {
  const Shape& input = call[0].shape;
  const auto perm = call.attributes.subspan(1);
  const int rank = call.attributes[0] != 0 ? static_cast<int>(perm.size()) : input.rank();
  Shape shape = Shape::unknown(rank);
  uint32_t seen = 0;
  for (int axis = 0; axis < rank && sizesAgree(rank, input.rank()); ++axis) {
    seen |= 1U << sourceAxis(call, axis, rank);
    shape.set(axis, input[sourceAxis(call, axis, rank)]);
  }
  if (!sizesAgree(rank, input.rank()) || std::popcount(seen) < rank) {
    fail(ErrorCode::InvalidArgument, "perm {} must name each axis of shape {} once", {perm, input});
  }
  return shape;
}

void transposeKernel(const Call& call, const Tensor& result) {
  const Shape& input = call[0].shape;
  StridedView view(call[0].data(), widthOf(result.dtype));
  for (int axis = input.rank() - 1; axis >= 0; --axis) {
    const int source = sourceAxis(call, axis, input.rank());
    view.addOuterAxis(input[source], input.product(source + 1, input.rank()));
  }
  view.readAll(result.data());
}

/// Inputs: x, shape.
Shape broadcastToShape(const Call& call) {
  const Shape target = shapeFromSizes(call[1], call.dtype());
  if (!target.hasRank() || !call[0].shape.hasRank()) return target;
  Shape shape = broadcastShapes(call[0].shape, target);
  if (!shape.isCompatibleWith(target)) {
    fail(ErrorCode::InvalidShape, "shape {} cannot grow to {}: only missing axes and those of size 1 can",
         {call[0].shape, target});
  }
  for (int axis = 0; axis < target.rank(); ++axis) {
    if (target[axis] != kUnknown) shape.set(axis, target[axis]);
  }
  return shape;
}

void broadcastToKernel(const Call& call, const Tensor& result) {
  StridedView::broadcast(call[0], result.shape).readAll(result.data());
}

constexpr OpDef view(const char* name, Shape (*shape)(const Call&)) {
  return {.name = name, .operands = 1, .accepts = kNumericOrString, .type = &kSameType, .shape = shape};
}

constexpr OpDef kOps[] = {
    view("reshape", reshapeShape),
    view("expandDims", expandDimsShape),
    view("squeeze", squeezeShape),
    movingOp("transpose", 1, transposeShape, transposeKernel),
    movingOp("broadcastTo", 1, broadcastToShape, broadcastToKernel),
};

}  // namespace

constinit const std::span<const OpDef> kShapeOps = kOps;

}  // namespace tensorcast
