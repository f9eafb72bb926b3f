// Ops that cut blocks out of a tensor.

#include <algorithm>

#include "kernels/movement/copy.h"
#include "kernels/movement/rearrange.h"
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
         call[1].shape, call[2].shape, input);
  }
  Shape shape = Shape::unknown(rank);
  for (int axis = 0; axis < rank; ++axis) {
    const int64_t first = begin.isKnown(axis) ? begin.entries[axis] : 0;
    const int64_t count = size.isKnown(axis) ? size.entries[axis] : 0;
    const int64_t length = input[axis] == kUnknown ? kMaxElements : input[axis];
    if (first < 0 || count < -1 || first > length || count > length - first) {
      fail(ErrorCode::InvalidArgument, "begin {} and size {} reach outside axis {} of shape {}", first, count, axis,
           input);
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
  const IndexList begin(call[1], "begin");
  if (!begin.isKnown()) fail(ErrorCode::InvalidArgument, "begin {} is negative", kUnknownEntry);
  sliceInto(result.data(), call[0], result.shape, begin.entries);
}

// Each has a bit for each part of the index.
constexpr Attribute<int64_t> kBeginMask{"beginMask"};
constexpr Attribute<int64_t> kEndMask{"endMask"};
constexpr Attribute<int64_t> kEllipsisMask{"ellipsisMask"};
constexpr Attribute<int64_t> kNewAxisMask{"newAxisMask"};
constexpr Attribute<int64_t> kShrinkAxisMask{"shrinkAxisMask"};

/// Python's indexing, worked out for each axis of x. Inputs: x, begin, end, strides.
class StridedSlice {
 public:
  explicit StridedSlice(const Call& call)
      : call_(call), begin_(call[1], "begin"), end_(call[2], "end"), strides_(call[3], "strides") {
    const int parts = std::max({begin_.count, end_.count, strides_.count});
    if (!sizesAgree(parts, begin_.count) || !sizesAgree(parts, end_.count) || !sizesAgree(parts, strides_.count)) {
      fail(ErrorCode::InvalidShape, "begin, end and strides have shapes {}, {} and {}, but must be alike",
           call[1].shape, call[2].shape, call[3].shape);
    }
    const int rank = call[0].shape.rank();
    if (rank == kUnknown || parts == kUnknown) {
      shape = Shape::unknown();
      return;
    }
    const uint64_t all = (uint64_t{1} << parts) - 1;
    const uint64_t ellipses = call.get(kEllipsisMask) & all;
    if (std::popcount(ellipses) > 1) fail(ErrorCode::InvalidArgument, "an index may have only one ellipsis");
    const uint64_t newAxes = call.get(kNewAxisMask) & all;
    const int named = parts - std::popcount(ellipses | newAxes);
    if (named > rank) {
      fail(ErrorCode::InvalidArgument, "the index is for {} axes, but the shape is {}", named, call[0].shape);
    }
    for (int part = 0; part < parts; ++part) {
      if (isSet(ellipses, part)) {
        for (int i = named; i < rank; ++i) takeWhole();
      } else {
        isSet(newAxes, part) ? shape.append(1) : take(part);
      }
    }
    while (sizes.rank() < rank) takeWhole();
  }

  Shape shape;
  /// The block in rising order, and a bit for each axis that then has to be reversed.
  Shape sizes;
  int64_t first[kMaxRank], steps[kMaxRank];
  uint32_t reversed = 0;

 private:
  static bool isSet(uint64_t mask, int part) { return ((mask >> part) & 1) != 0; }
  bool isKnown(const IndexList& list, int part) const { return !call_.building || list.isKnown(part); }

  void add(int64_t start, int64_t step, int64_t size) {
    first[sizes.rank()] = start;
    steps[sizes.rank()] = step;
    sizes.append(size);
  }

  void takeWhole() {
    shape.append(call_[0].shape[sizes.rank()]);
    add(0, 1, shape[shape.rank() - 1]);
  }

  void take(int part) {
    const int axis = sizes.rank();
    const int64_t length = call_[0].shape[axis];
    const int64_t step = isKnown(strides_, part) ? std::clamp(strides_.entries[part], -kMaxElements, kMaxElements) : 1;
    if (step == 0) fail(ErrorCode::InvalidArgument, "the step along axis {} is 0", axis);
    if (isSet(shrunk_, part)) {
      const int64_t index = isKnown(begin_, part) ? begin_.entries[part] : 0;
      if (step < 0) fail(ErrorCode::InvalidArgument, "a single index along axis {} cannot have a negative step", axis);
      if (length != kUnknown && (index < -length || index >= length)) {
        fail(ErrorCode::InvalidArgument, "index {} is outside axis {} of shape {}", index, axis, call_[0].shape);
      }
      return add(index < 0 ? index + length : index, 1, 1);
    }
    const bool openStart = isSet(openStarts_, part);
    const bool openEnd = isSet(openEnds_, part);
    if (length == kUnknown || !isKnown(strides_, part) || !(openStart || isKnown(begin_, part)) ||
        !(openEnd || isKnown(end_, part))) {
      shape.append(kUnknown);
      return add(0, 1, kUnknown);
    }
    const int64_t least = step > 0 ? 0 : -1;
    const int64_t most = length + least;
    const auto bound = [&](int64_t given) { return std::clamp(given < 0 ? given + length : given, least, most); };
    const auto [front, back] = step > 0 ? std::pair(least, most) : std::pair(most, least);
    const int64_t start = openStart ? front : bound(begin_.entries[part]);
    const int64_t stop = openEnd ? back : bound(end_.entries[part]);
    const int64_t size = std::max<int64_t>((stop - start + step + (step > 0 ? -1 : 1)) / step, 0);
    if (step < 0 && size > 1) reversed |= 1U << axis;
    shape.append(size);
    add(step > 0 ? start : start + (size - 1) * step, std::abs(step), size);
  }

  const Call& call_;
  const uint64_t shrunk_ = call_.get(kShrinkAxisMask);
  const uint64_t openStarts_ = call_.get(kBeginMask);
  const uint64_t openEnds_ = call_.get(kEndMask);
  IndexList begin_, end_, strides_;
};

Tensor reversedAlong(Tensor x, uint32_t axes) {
  for (int axis = 0; axis < x.shape.rank() && x.size() > 0; ++axis) {
    if (((axes >> axis) & 1U) == 0) continue;
    Integers indices(x.shape[axis]);
    for (size_t i = 0; i < indices.size(); ++i) indices[i] = indices.size() - 1 - i;
    x = taken(x, axis, indices);
  }
  return x;
}

void stridedSliceKernel(const Call& call, Results& results) {
  const StridedSlice slice(call);
  if (results[0].size() == 0) return;
  sliceInto(results[0].data(), call[0], slice.sizes, slice.first, slice.steps);
  results[0].buffer = reversedAlong(reshaped(results[0], slice.sizes), slice.reversed).buffer;
}

/// Inputs: x, axes.
void reverseKernel(const Call& call, Results& results) {
  results[0] = reversedAlong(call[0], axisMask(call[1], call[0].shape.rank()));
}

constexpr Attribute<int64_t> kCount{"count"};
constexpr Attribute<int64_t> kAxis{"axis"};

size_t partCount(const Call& call, int64_t least) {
  constexpr int64_t kMostParts = 1 << 20;
  const int64_t count = call.get(kCount);
  if (count >= least && count <= kMostParts) return count;
  fail(ErrorCode::InvalidArgument, "the number of parts is {}, but must be from {} to {}", count, least, kMostParts);
}

/// The size of each part, where one that is given as -1 takes what is left.
Integers partSizes(const Call& call, size_t count, int64_t length) {
  Integers sizes(count, kUnknown);
  if (!call.hasInput(2)) {
    if (length != kUnknown && length % count != 0) {
      fail(ErrorCode::InvalidShape, "an axis of size {} does not split into {} equal parts", length, count);
    }
    if (length != kUnknown) std::ranges::fill(sizes, length / count);
    return sizes;
  }
  requireDType(call[2], "the sizes", kIntegers);
  mergeShapes(call[2].shape, {count});
  if (!call[2].hasValue()) return sizes;
  const Integers given = integersOf(call[2]);
  if (call.building && std::ranges::count(given, kUnknownEntry) > 0) return sizes;
  int64_t rest = length;
  const auto free = std::ranges::find(given, -1);
  bool valid = true;
  for (auto size = given.begin(); size != given.end() && valid; ++size) {
    valid = size == free || (*size >= 0 && *size <= kMaxElements);
    if (valid && size != free) rest -= *size;
  }
  if (!valid || (length != kUnknown && (free == given.end() ? rest != 0 : rest < 0))) {
    fail(ErrorCode::InvalidShape, "the sizes {} do not add up to {}; one may be -1", std::span(given), length);
  }
  sizes = given;
  if (length != kUnknown && free != given.end()) sizes[free - given.begin()] = rest;
  return sizes;
}

/// Inputs: x, axis, and the sizes unless they are equal.
void splitTypes(const Call& call, Results& types) {
  const Shape& shape = call[0].shape;
  const int axis = axisOf(call[1], shape.rank());
  const Integers sizes = partSizes(call, partCount(call, 1), axis == kUnknown ? kUnknown : shape[axis]);
  types = Results(sizes.size(), {call.dtype(), axis == kUnknown ? Shape::unknown(shape.rank()) : shape, {}});
  for (size_t i = 0; axis != kUnknown && i < sizes.size(); ++i) types[i].shape.set(axis, sizes[i]);
}

void unstackTypes(const Call& call, Results& types) {
  Shape shape = call[0].shape;
  const size_t count = partCount(call, 0);
  if (shape.hasRank()) {
    const int axis = normalizeAxis(call.get(kAxis), shape.rank());
    if (!sizesAgree(shape[axis], count)) {
      fail(ErrorCode::InvalidShape, "axis {} of shape {} does not have size {}", axis, shape, count);
    }
    shape.erase(axis);
  }
  if (count == 0) fail(ErrorCode::InvalidShape, "an empty axis has no parts");
  types = Results(count, {call.dtype(), shape, {}});
}

void partsKernel(const Call& call, Results& results) {
  const Tensor& x = call[0];
  if (x.size() == 0) return;
  const int rank = x.shape.rank();
  const size_t rows =
      x.shape.product(0, call.hasInput(1) ? axisOf(call[1], rank) : normalizeAxis(call.get(kAxis), rank));
  const size_t width = widthOf(x.dtype);
  const std::byte* from = x.data();
  for (const Tensor& part : results) {
    const size_t columns = part.size() / rows;
    copyMatrix(part.data(), from, width, {rows, columns, x.size() / rows, 1, columns});
    from += columns * width;
  }
}

constexpr OpDef kOps[] = {
    movingOp("slice", 1, sliceShape, sliceKernel),
    movingOp(
        "stridedSlice", 1, [](const Call& call) { return StridedSlice(call).shape; }, stridedSliceKernel,
        kAttributes<kBeginMask, kEndMask, kEllipsisMask, kNewAxisMask, kShrinkAxisMask>),
    movingOp("reverse", 1, firstInputShape, reverseKernel),
    movingOp("split", 1, splitTypes, partsKernel, kAttributes<kCount>),
    movingOp("unstack", 1, unstackTypes, partsKernel, kAttributes<kCount, kAxis>),
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
