// Ops that extend a tensor along its axes, or move elements round them.

#include <algorithm>

#include "kernels/movement/rearrange.h"
#include "kernels/movement/strided_view.h"
#include "ops/families.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

enum class PadMode : uint8_t { Constant, Reflect, Symmetric };
constexpr Attribute<PadMode> kMode{"mode", PadMode::Constant, "CONSTANT REFLECT SYMMETRIC"};

/// Inputs: x, the value to pad with, paddings.
Shape padShape(const Call& call) {
  requireScalar(call[1], "the value to pad with");
  const IndexList paddings(call[2], "paddings", 2);
  if (paddings.count == kUnknown) return Shape::unknown(call[0].shape.rank());
  Shape shape = withRank(call[0], "with these paddings, the input", paddings.count / 2);
  const PadMode mode = call.get(kMode);
  for (int i = 0; i < paddings.count; ++i) {
    const int axis = i / 2;
    const int64_t length = call[0].shape[axis];
    const int64_t amount = paddings.entries[i];
    if (call.building && !paddings.isKnown(i)) {
      shape.set(axis, kUnknown);
      continue;
    }
    const bool mirrors = mode != PadMode::Constant && length != kUnknown;
    const int64_t most = mirrors ? length - (mode == PadMode::Reflect ? 1 : 0) : kMaxElements;
    if (amount < 0 || amount > most) {
      fail(ErrorCode::InvalidArgument, "the padding {} of axis {} must be from 0 to {}", amount, axis, most);
    }
    if (shape[axis] != kUnknown) shape.set(axis, shape[axis] + amount);
  }
  return shape;
}

void padKernel(const Call& call, const Tensor& result) {
  padInto(result, call[0], IndexList(call[2], "paddings", 2).entries, call[1].data());
}

void mirrorKernel(const Call& call, Results& results) {
  if (results[0].size() == 0) return;
  const IndexList paddings(call[2], "paddings", 2);
  const int64_t repeated = call.get(kMode) == PadMode::Symmetric ? 1 : 0;
  Tensor x = call[0];
  for (int axis = 0; axis < x.shape.rank(); ++axis) {
    const int64_t last = x.shape[axis] - 1;
    if (results[0].shape[axis] == x.shape[axis]) continue;
    Integers indices(results[0].shape[axis]);
    int64_t index = -paddings.entries[2 * axis];
    for (int64_t& source : indices) {
      source = index < 0 ? -index - repeated : std::min(index, 2 * last + repeated - index);
      ++index;
    }
    x = taken(x, axis, indices);
  }
  results[0] = x;
}

/// Inputs: x, multiples.
Shape tileShape(const Call& call) {
  const Shape multiples = shapeFromSizes(call[1], DType::Bool);
  if (!multiples.hasRank()) return Shape::unknown(call[0].shape.rank());
  withRank(call[1], "multiples", 1);
  Shape shape = withRank(call[0], "with these multiples, the input", multiples.rank());
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const bool known = shape[axis] != kUnknown && multiples[axis] != kUnknown;
    shape.set(axis, known ? int64_t{shape[axis]} * multiples[axis] : kUnknown);
  }
  return shape;
}

void tileKernel(const Call& call, const Tensor& result) {
  const Shape& input = call[0].shape;
  StridedView view(call[0].data(), widthOf(result.dtype));
  for (int axis = input.rank() - 1; axis >= 0; --axis) {
    view.addOuterAxis(input[axis], input.product(axis + 1, input.rank()));
    view.addOuterAxis(result.shape[axis] / input[axis], 0);
  }
  view.readAll(result.data());
}

/// Inputs: x, shifts, axes.
Shape rollShape(const Call& call) {
  requireDType(call[1], "shift", kIntegers);
  requireDType(call[2], "axis", kIntegers);
  if (call[0].shape.rank() == 0 || mergeShapes(call[1].shape, call[2].shape).rank() > 1) {
    fail(ErrorCode::InvalidShape, "the input needs an axis, and shift and axis must be integers or flat lists");
  }
  return call[0].shape;
}

void rollKernel(const Call& call, Results& results) {
  Tensor x = call[0];
  const Integers shifts = integersOf(call[1]);
  const Integers axes = integersOf(call[2]);
  int64_t totals[kMaxRank] = {};
  for (size_t i = 0; i < axes.size(); ++i) {
    const int axis = normalizeAxis(axes[i], x.shape.rank());
    const int64_t length = std::max(x.shape[axis], 1);
    totals[axis] = (totals[axis] + shifts[i] % length + length) % length;
  }
  for (int axis = 0; axis < x.shape.rank() && x.size() > 0; ++axis) {
    if (totals[axis] == 0) continue;
    Integers indices(x.shape[axis]);
    for (size_t i = 0; i < indices.size(); ++i) indices[(i + totals[axis]) % indices.size()] = i;
    x = taken(x, axis, indices);
  }
  results[0] = x;
}

constexpr OpDef kOps[] = {
    movingOp("pad", 2, padShape, padKernel),
    movingOp("mirrorPad", 2, padShape, mirrorKernel, kAttributes<kMode>),
    movingOp("tile", 1, tileShape, tileKernel),
    movingOp("roll", 1, rollShape, rollKernel),
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
