// Ops that pick, join or scatter elements.

#include <utility>

#include "kernels/movement/copy.h"
#include "kernels/reduce/axis_span.h"
#include "ops/families.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

/// Inputs: x, begin, size. A size of -1 takes the rest of its axis.
Shape sliceShape(const Call& call) {
  const Shape& input = call[0].shape;
  const IndexList begin(call[1], "begin");
  const IndexList size(call[2], "size");
  const int rank = std::max({input.rank(), begin.count, size.count});
  if (!sizesAgree(rank, input.rank()) || !sizesAgree(rank, begin.count) || !sizesAgree(rank, size.count)) {
    fail(ErrorCode::InvalidShape, "begin has shape {} and size has shape {}, but each needs an entry per axis of {}",
         {call[1].shape, call[2].shape, input});
  }
  Shape shape = Shape::unknown(rank);
  for (int axis = 0; axis < rank; ++axis) {
    const int64_t first = begin.isKnown(axis) ? begin.entries[axis] : 0;
    const int64_t count = size.isKnown(axis) ? size.entries[axis] : 0;
    const int64_t length = input[axis] == kUnknown ? kMaxElements : input[axis];
    if (first < 0 || count < -1 || first > length || count > length - first) {
      fail(ErrorCode::InvalidArgument, "begin {} and size {} reach outside axis {} of shape {}",
           {first, count, axis, input});
    }
    if (count == -1) {
      if (begin.isKnown(axis) && input[axis] != kUnknown) shape.set(axis, length - first);
    } else if (size.isKnown(axis)) {
      shape.set(axis, count);
    }
  }
  return shape;
}

void sliceKernel(const Call& call, const Tensor& result) {
  const Shape& input = call[0].shape;
  const IndexList begin(call[1], "begin");
  size_t offset = 0;
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (!begin.isKnown(axis)) fail(ErrorCode::InvalidArgument, "begin {} is negative", {begin.entries[axis]});
    offset = offset * input[axis] + static_cast<size_t>(begin.entries[axis]);
  }
  StridedView view(call[0].data() + offset * widthOf(result.dtype), widthOf(result.dtype));
  for (int axis = input.rank() - 1; axis >= 0; --axis) {
    view.addOuterAxis(result.shape[axis], input.product(axis + 1, input.rank()));
  }
  view.readAll(result.data());
}

constexpr Attribute<int64_t> kAxis{"axis"};
/// The dense shape that a sparse input was declared with.
constexpr Attribute<Integers> kDeclared{"declared"};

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
           {shape.isCompatibleWith(call[0].shape) ? merged : call[0].shape, part->shape, given.value_or(0)});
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

/// Inputs: x, indices, axis.
Shape gatherShape(const Call& call) {
  requireDType(call[1], "indices", kIntegers);
  Shape shape = call[0].shape;
  if (!shape.hasRank()) return shape;
  int axis = axisOf(call[2], shape.rank());
  if (axis == kUnknown || !call[1].shape.hasRank()) return Shape::unknown();
  shape.erase(axis);
  for (const int32_t size : call[1].shape) shape.insert(axis++, size);
  return shape;
}

void gatherKernel(const Call& call, const Tensor& result) {
  const int axis = axisOf(call[2], call[0].shape.rank());
  const auto [outer, length, inner] = AxisSpan::of(call[0].shape, axis);
  const Tensor wide = converted(call[1], DType::Int64);
  const std::span indices(wide.data<const int64_t>(), wide.size());
  for (const int64_t& index : indices) {
    if (index < 0 || std::cmp_greater_equal(index, length)) {
      fail(ErrorCode::InvalidValue, "index {}, at position {}, is outside [0, {}), the range of axis {}",
           {index, indicesOf(&index - indices.data(), wide.shape), length, axis});
    }
  }
  const size_t rowBytes = inner * widthOf(result.dtype);
  for (size_t slab = 0; slab < outer; ++slab) {
    gatherRows(result.data() + slab * indices.size() * rowBytes, call[0].data() + slab * length * rowBytes, rowBytes,
               indices.data(), indices.size());
  }
}

/// Inputs: values, default value, indices, dense shape.
Shape sparseToDenseShape(const Call& call) {
  const Shape& values = call[0].shape;
  const Shape& indices = call[2].shape;
  requireScalar(call[1], "the default value");
  requireDType(call[2], "indices", kIntegers);
  Shape shape = shapeFromSizes(call[3], call.dtype());
  if (call.attributes.has(kDeclared)) {
    Shape declared;
    for (const int64_t size : call.get(kDeclared)) declared.append(size);
    if (!shape.isCompatibleWith(declared)) {
      fail(ErrorCode::InvalidFeed, "denseShape is {}, but the input was declared {}", {shape, declared});
    }
    if (!shape.isKnown()) shape = declared;
  }
  const bool bothEmpty = values == Shape{0} && indices == values;
  if (!bothEmpty && (!sizesAgree(values.rank(), 1) || !indices.isCompatibleWith({values[0], shape.rank()}))) {
    fail(ErrorCode::InvalidShape, "values has shape {} and indices {}, but denseShape {} needs [n] and [n, {}]",
         {values, indices, shape, shape.rank()});
  }
  return shape;
}

void sparseToDenseKernel(const Call& call, const Tensor& result) {
  const size_t width = widthOf(result.dtype);
  const Tensor indices = converted(call[2], DType::Int64);
  const Buffer taken(result.shape.elements() / 8 + 1);
  std::memset(taken.data(), 0, taken.size());
  fillElements(result.data(), call[1].data(), width, result.size());
  const auto rank = static_cast<size_t>(result.shape.rank());
  for (size_t entry = 0; entry < call[0].size(); ++entry) {
    const std::span index(indices.data<const int64_t>() + entry * rank, rank);
    size_t position = 0;
    for (int axis = 0; axis < result.shape.rank(); ++axis) {
      if (index[axis] < 0 || index[axis] >= result.shape[axis]) {
        fail(ErrorCode::InvalidValue, "index {} is outside denseShape {}", {index, result.shape});
      }
      position = position * result.shape[axis] + static_cast<size_t>(index[axis]);
    }
    const std::byte bit = std::byte{1} << (position % 8);
    if ((taken.data()[position / 8] & bit) == bit) fail(ErrorCode::InvalidValue, "index {} is given twice", {index});
    taken.data()[position / 8] |= bit;
    std::memcpy(result.data() + position * width, call[0].data() + entry * width, width);
  }
}

constexpr OpDef kOps[] = {
    movingOp("slice", 1, sliceShape, sliceKernel),
    movingOp("concat", kAllButLastInput, concatShape, concatKernel),
    movingOp("stack", kAllInputs, stackShape, stackKernel, kAttributes<kAxis>),
    movingOp("gather", 1, gatherShape, gatherKernel),
    movingOp("sparseToDense", 2, sparseToDenseShape, sparseToDenseKernel, kAttributes<kDeclared>),
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
