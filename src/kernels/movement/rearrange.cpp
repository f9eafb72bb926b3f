#include "kernels/movement/rearrange.h"

#include "kernels/elementwise/cast.h"
#include "kernels/movement/copy.h"
#include "kernels/movement/strided_view.h"
#include "kernels/reduce/axis_span.h"
#include "tensorcast/strings.h"

namespace tensorcast {
namespace {

constexpr std::byte kZero[16] = {};

/// Writes a padded tensor from its first element to its last.
class Padder {
 public:
  Padder(const Tensor& out, const Tensor& x, const int64_t* paddings, const void* element)
      : to_(out.data()), from_(x.data()), width_(widthOf(x.dtype)), element_(element) {
    rank_ = x.shape.rank();
    // The last padded axis is copied in one piece with those after it.
    while (rank_ > 1 && paddings[2 * rank_ - 2] == 0 && paddings[2 * rank_ - 1] == 0) --rank_;
    for (int axis = 0; axis < rank_; ++axis) {
      const size_t inner = out.shape.product(axis + 1, out.shape.rank());
      axes_[axis] = {static_cast<size_t>(paddings[2 * axis]) * inner, x.shape[axis] * (axis + 1 == rank_ ? inner : 1),
                     static_cast<size_t>(paddings[2 * axis + 1]) * inner};
    }
  }

  void write(int axis) {
    const auto [before, count, after] = axes_[axis];
    fill(before);
    if (axis + 1 == rank_) {
      copyBytes(std::exchange(to_, to_ + count * width_), std::exchange(from_, from_ + count * width_), count * width_);
    } else {
      for (size_t i = 0; i < count; ++i) write(axis + 1);
    }
    fill(after);
  }

 private:
  void fill(size_t count) {
    if (count > 0) fillElements(std::exchange(to_, to_ + count * width_), element_, width_, count);
  }

  struct Axis {
    size_t before, count, after;
  } axes_[kMaxRank];
  int rank_;
  std::byte* to_;
  const std::byte* from_;
  size_t width_;
  const void* element_;
};

}  // namespace

Tensor reshaped(const Tensor& x, const Shape& shape) { return {x.dtype, shape, x.buffer}; }

void transposeInto(std::byte* out, const Tensor& x, const Shape& sources) {
  StridedView view(x.data(), widthOf(x.dtype));
  for (int axis = sources.rank() - 1; axis >= 0; --axis) {
    view.addOuterAxis(x.shape[sources[axis]], x.shape.product(sources[axis] + 1, sources.rank()));
  }
  view.readAll(out);
}

Tensor transposed(const Tensor& x, const Shape& sources) {
  Shape shape;
  int latest = -1;
  bool moves = false;
  for (const int32_t source : sources) {
    shape.append(x.shape[source]);
    if (x.shape[source] > 1) moves |= std::exchange(latest, source) > source;
  }
  if (!moves || x.size() == 0) return reshaped(x, shape);
  Tensor result = Tensor::allocate(x.dtype, shape);
  transposeInto(result.data(), x, sources);
  return result;
}

void sliceInto(std::byte* out, const Tensor& x, const Shape& sizes, const int64_t* begin, const int64_t* steps) {
  const int rank = x.shape.rank();
  size_t offset = 0;
  for (int axis = 0; axis < rank; ++axis) offset = offset * x.shape[axis] + static_cast<size_t>(begin[axis]);
  StridedView view(x.data() + offset * widthOf(x.dtype), widthOf(x.dtype));
  for (int axis = rank - 1; axis >= 0; --axis) {
    view.addOuterAxis(sizes[axis], x.shape.product(axis + 1, rank) * (steps == nullptr ? 1 : steps[axis]));
  }
  view.readAll(out);
}

void padInto(const Tensor& out, const Tensor& x, const int64_t* paddings, const void* element) {
  if (x.shape.rank() == 0) return copyBytes(out.data(), x.data(), widthOf(x.dtype));
  Padder(out, x, paddings, element == nullptr ? kZero : element).write(0);
}

Tensor taken(const Tensor& x, int axis, std::span<const int64_t> indices) {
  Shape shape = x.shape;
  shape.set(axis, indices.size());
  Tensor result = Tensor::allocate(x.dtype, shape);
  if (result.size() == 0) return result;
  const auto [outer, length, inner] = AxisSpan::of(x.shape, axis);
  const size_t rowBytes = inner * widthOf(x.dtype);
  for (size_t slab = 0; slab < outer; ++slab) {
    gatherRows(result.data() + slab * indices.size() * rowBytes, x.data() + slab * length * rowBytes, rowBytes,
               indices.data(), indices.size());
  }
  return result;
}

Tensor picked(const Tensor& x, std::span<const int64_t> positions, const Shape& shape, size_t rowSize,
              const Tensor* fallback) {
  if (x.dtype == DType::String) {
    StringBuilder strings;
    const std::string_view other = fallback == nullptr ? "" : stringAt(*fallback, 0);
    for (const int64_t row : positions) {
      for (size_t i = 0; i < rowSize; ++i) strings.finish(row < 0 ? other : stringAt(x, row * rowSize + i));
    }
    return strings.tensor(shape);
  }
  Tensor result = Tensor::allocate(x.dtype, shape);
  const size_t width = widthOf(x.dtype);
  for (size_t start = 0, end = 0; result.size() > 0 && start < positions.size(); start = end) {
    const bool present = positions[start] >= 0;
    while (end < positions.size() && (positions[end] >= 0) == present) ++end;
    std::byte* out = result.data() + start * rowSize * width;
    if (present) {
      gatherRows(out, x.data(), rowSize * width, &positions[start], end - start);
    } else {
      fillElements(out, fallback == nullptr ? kZero : fallback->data(), width, (end - start) * rowSize);
    }
  }
  return result;
}

Integers integersOf(const Tensor& tensor) {
  Integers values(tensor.size());
  convert(values.data(), DType::Int64, tensor.data(), tensor.dtype, values.size());
  return values;
}

Tensor integerTensor(std::span<const int64_t> values, DType dtype, const Shape& shape) {
  Tensor tensor = Tensor::allocate(dtype, shape.hasRank() ? shape : Shape{values.size()});
  convert(tensor.data(), dtype, values.data(), DType::Int64, values.size());
  return tensor;
}

}  // namespace tensorcast
