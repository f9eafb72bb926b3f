#include "tensorcast/shape.h"

#include <algorithm>

#include "tensorcast/error.h"

namespace tensorcast {

Shape::Shape(std::initializer_list<int64_t> sizes) {
  for (const int64_t size : sizes) append(size);
}

// NOLINTNEXTLINE(bugprone-unhandled-self-assignment): copying each size onto itself is harmless.
Shape& Shape::operator=(const Shape& other) {
  rank_ = other.rank_;
  // A loop beats memory.copy, which leaves wasm, for the few axes that tensors have.
  for (int axis = 0; axis < rank_; ++axis) sizes_[axis] = other.sizes_[axis];
  return *this;
}

Shape Shape::unknown(int rank) {
  Shape shape;
  if (rank == kUnknown) shape.rank_ = kUnknown;
  for (int axis = 0; axis < rank; ++axis) shape.append(kUnknown);
  return shape;
}

bool Shape::isKnown() const { return hasRank() && std::ranges::find(*this, kUnknown) == end(); }

void Shape::insert(int axis, int64_t size) {
  if (rank_ == kMaxRank) fail(ErrorCode::LimitExceeded, "a tensor has at most {} axes", kMaxRank);
  for (int later = rank_++; later > axis; --later) sizes_[later] = sizes_[later - 1];
  set(axis, size);
}

void Shape::set(int axis, int64_t size) {
  if (size > kMaxElements) {
    fail(ErrorCode::LimitExceeded, "an axis of size {} is past the limit of {}", size, kMaxElements);
  }
  sizes_[axis] = static_cast<int32_t>(size);
}

void Shape::erase(int axis) {
  for (--rank_; axis < rank_; ++axis) sizes_[axis] = sizes_[axis + 1];
}

int64_t Shape::elements() const {
  if (!hasRank()) return kUnknown;
  int64_t count = 1;
  for (const int32_t size : *this) {
    if (size == kUnknown) return kUnknown;
    count = saturatingProduct(count, size);
  }
  return count;
}

size_t Shape::product(int first, int last) const {
  size_t count = 1;
  for (int axis = first; axis < last; ++axis) count *= static_cast<size_t>(sizes_[axis]);
  return count;
}

bool Shape::operator==(const Shape& other) const {
  return rank_ == other.rank_ && std::equal(begin(), end(), other.begin(), [](int a, int b) { return a == b; });
}

bool Shape::isCompatibleWith(const Shape& other) const {
  if (!hasRank() || !other.hasRank()) return true;
  return rank_ == other.rank_ && std::equal(begin(), end(), other.begin(), sizesAgree);
}

int64_t saturatingProduct(int64_t a, int64_t b) {
  const bool surelyFits = (a | b) <= INT32_MAX;
  return surelyFits || b == 0 || a <= INT64_MAX / b ? a * b : INT64_MAX;
}

Shape broadcastShapes(const Shape& a, const Shape& b) {
  if (!a.hasRank() || !b.hasRank()) return Shape::unknown();
  const bool firstIsLonger = a.rank() >= b.rank();
  Shape result = firstIsLonger ? a : b;
  const Shape& shorter = firstIsLonger ? b : a;
  int axis = result.rank() - shorter.rank();
  for (const int32_t size : shorter) {
    const int32_t other = result[axis];
    if (size != 1 && other != size) {
      if (other == 1 || other == kUnknown) {
        result.set(axis, size);
      } else if (size != kUnknown) {
        const bool meantScalar = a == Shape{0} || b == Shape{0};
        fail(ErrorCode::InvalidShape, "shapes {} and {} do not broadcast: {}", a, b,
             meantScalar ? "[0] is an empty vector; a scalar's shape is []"
                         : "lined up from the last axis, each pair of sizes must be equal or include a 1");
      }
    }
    ++axis;
  }
  return result;
}

int normalizeAxis(int64_t axis, int rank) {
  if (rank == 0) fail(ErrorCode::InvalidArgument, "axis {} is out of range: a scalar has no axes", axis);
  if (axis < -rank || axis >= rank) {
    fail(ErrorCode::InvalidArgument, "axis {} is out of range for rank {}; use {} to {}", axis, rank, -rank, rank - 1);
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

}  // namespace tensorcast
