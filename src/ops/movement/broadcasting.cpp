// Ops on shapes that are held in tensors.

#include <algorithm>

#include "kernels/movement/rearrange.h"
#include "ops/families.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

Shape lengthsShape(const Call& call) {
  const int64_t a = withRank(call[0], "a shape", 1)[0];
  const int64_t b = withRank(call[1], "a shape", 1)[0];
  return {a == kUnknown || b == kUnknown ? kUnknown : std::max(a, b)};
}

Shape knownShapeOf(const Tensor& sizes) {
  Shape shape = partialShapeOf(sizes);
  if (!shape.isKnown()) fail(ErrorCode::InvalidShape, "the shape {} has a negative size", shape);
  return shape;
}

void shapesKernel(const Call& call, Results& results) {
  const Shape shape = broadcastShapes(knownShapeOf(call[0]), knownShapeOf(call[1]));
  results[0] = integerTensor(Integers(shape.begin(), shape.end()), call.dtype());
}

/// For each of two shapes, the axes of their broadcast along which it has size 1, unless the two are the same.
void axesKernel(const Call& call, Results& results) {
  const Shape shapes[] = {knownShapeOf(call[0]), knownShapeOf(call[1])};
  const int rank = broadcastShapes(shapes[0], shapes[1]).rank();
  for (const int side : {0, 1}) {
    const int missing = rank - shapes[side].rank();
    Integers axes;
    for (int axis = 0; axis < rank && shapes[0] != shapes[1]; ++axis) {
      if (axis < missing || shapes[side][axis - missing] == 1) axes.push_back(axis);
    }
    results[side] = integerTensor(axes, call.dtype());
  }
}

void axesTypes(const Call& call, Results& types) {
  lengthsShape(call);
  types = Results(2, {call.dtype(), {kUnknown}, {}});
}

constexpr OpDef kOps[] = {
    {.name = "broadcastShapes",
     .operands = 2,
     .accepts = kIndexTypes,
     .type = &kSameType,
     .shape = lengthsShape,
     .compute = shapesKernel},
    {.name = "broadcastAxes",
     .operands = 2,
     .accepts = kIndexTypes,
     .type = &kSameType,
     .outputs = axesTypes,
     .compute = axesKernel},
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
