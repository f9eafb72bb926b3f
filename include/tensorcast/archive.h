#pragma once

#include <string>
#include <vector>

#include "tensorcast/tensor.h"

namespace tensorcast {

/// The contents of a graph or a session as plain buffers, which can leave the heap while nothing uses them. One pass
/// over the fields serves both to write and to read. It holds addresses of op rows, so it is never stored.
class Archive {
 public:
  /// For writing.
  Archive() = default;
  /// For reading what `finish` gave.
  explicit Archive(std::vector<Buffer> buffers) : buffers_(std::move(buffers)), reading_(true) {}

  bool isReading() const { return reading_; }
  std::vector<Buffer> finish();

  template <class... Plain>
  void plain(Plain&... fields) {
    (bytes(static_cast<void*>(&fields), sizeof fields), ...);  // NOLINT(bugprone-sizeof-expression): pointers too.
  }

  /// Passes the length of a container, which it then has.
  template <class Container>
  void length(Container& items) {
    size_t count = items.size();
    plain(count);
    if (reading_) items = Container(count, typename Container::value_type{});
  }

  /// A vector or a string of plain items.
  template <class Container>
  void list(Container& items) {
    length(items);
    bytes(items.data(), items.size() * sizeof items[0]);
  }

  void tensor(Tensor& tensor);

 private:
  void bytes(void* data, size_t count);

  /// The last holds every field but the tensors' values.
  std::vector<Buffer> buffers_;
  std::string fields_;
  bool reading_ = false;
  size_t position_ = 0, nextBuffer_ = 0;
};

}  // namespace tensorcast
