#pragma once

#include <cstddef>

#include "tensorcast/tensor.h"

namespace tensorcast {

/// A row-major walk over another tensor's elements: a broadcast, a slice or a transpose. It is never empty.
class StridedView {
 public:
  /// Leaves the view unset, so that arrays of views cost nothing to make.
  StridedView() = default;
  /// A view of one element, to which axes are then added.
  StridedView(const void* data, size_t width) : data_(static_cast<const std::byte*>(data)), width_(width), rank_(0) {}
  static StridedView broadcast(const Tensor& tensor, const Shape& to);

  /// Adds an axis outside those so far, merging it with its neighbour where that walks the same elements.
  void addOuterAxis(size_t size, size_t stride);

  /// The number of elements after which the view repeats itself.
  size_t period() const;
  /// The address of elements [start, start + count) if they are contiguous in the source, or null.
  const std::byte* contiguous(size_t start, size_t count) const;
  /// Copies elements [start, start + count).
  void read(std::byte* out, size_t start, size_t count) const;
  /// Copies every element, in the order that suits the cache.
  void readAll(std::byte* out) const;

 private:
  struct Axis {
    size_t size, stride;
  };

  Axis axis(int index) const { return index < rank_ ? axes_[index] : Axis{1, 0}; }
  const std::byte* addressOf(size_t position) const;

  const std::byte* data_;
  size_t width_;
  int rank_;
  /// Innermost first.
  Axis axes_[kMaxRank];
};

}  // namespace tensorcast
