// Ops that join tensors.

#include "kernels/movement/copy.h"
#include "ops/families.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

constexpr Attribute<int64_t> kAxis{"axis"};

/// Inputs: the tensors, then the axis.
Shape concatShape(const Call& call) {
  const auto parts = call.inputs.first(call.inputs.size() - 1);
  const auto given = integerOf(*call.inputs.back(), "axis");
  Shape merged = Shape::unknown();
  int64_t total = 0;
  for (const Tensor* part : parts) {
    Shape shape = given ? part->shape : Shape::unknown(part->shape.rank());
    const int axis = given && shape.hasRank() ? normalizeAxis(*given, shape.rank()) : kUnknown;
    total = axis == kUnknown || total == kUnknown || shape[axis] == kUnknown ? kUnknown : total + shape[axis];
    if (axis != kUnknown) shape.set(axis, kUnknown);
    if (!shape.isCompatibleWith(merged)) {
      fail(ErrorCode::InvalidShape, "shapes {} and {} must be alike but for axis {}",
           shape.isCompatibleWith(call[0].shape) ? merged : call[0].shape, part->shape, given.value_or(0));
    }
    merged = mergeShapes(merged, shape);
  }
  if (total != kUnknown) merged.set(axisOf(*call.inputs.back(), merged.rank()), total);
  return merged;
}

Shape stackShape(const Call& call) {
  Shape shape = Shape::unknown();
  for (const Tensor* input : call.inputs) shape = mergeShapes(shape, input->shape);
  if (shape.hasRank()) shape.insert(normalizeAxis(call.get(kAxis), shape.rank() + 1), call.inputs.size());
  return shape;
}

void join(std::span<const Tensor* const> parts, int axis, const Tensor& result) {
  const size_t rows = result.shape.product(0, axis);
  const size_t width = widthOf(result.dtype);
  std::byte* out = result.data();
  for (const Tensor* input : parts) {
    const size_t columns = input->size() / rows;
    copyMatrix(out, input->data(), width, {rows, columns, columns, 1, result.size() / rows});
    out += columns * width;
  }
}

void concatKernel(const Call& call, const Tensor& result) {
  join(call.inputs.first(call.inputs.size() - 1), axisOf(*call.inputs.back(), result.shape.rank()), result);
}

void stackKernel(const Call& call, const Tensor& result) {
  join(call.inputs, normalizeAxis(call.get(kAxis), result.shape.rank()), result);
}

constexpr OpDef kOps[] = {
    movingOp("concat", kAllButLastInput, concatShape, concatKernel),
    movingOp("stack", kAllInputs, stackShape, stackKernel, kAttributes<kAxis>),
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
