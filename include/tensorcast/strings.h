#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tensorcast/tensor.h"

/// A string tensor's buffer holds the uint32 offset at which each string ends, and then all their bytes.
namespace tensorcast {

std::string_view stringAt(const Tensor& tensor, size_t index);

/// A tensor of copies of `strings`, which are as many as the shape has elements.
Tensor stringTensor(const Shape& shape, std::span<const std::string_view> strings);

/// Collects strings that are made a piece at a time.
class StringBuilder {
 public:
  /// Adds to the current string.
  void append(std::string_view piece);
  /// Adds a last piece, and starts the next string.
  void finish(std::string_view piece = {});

  size_t size() const { return ends_.size(); }
  Tensor tensor(const Shape& shape) const;

 private:
  std::string bytes_;
  std::vector<uint32_t> ends_;
};

}  // namespace tensorcast
