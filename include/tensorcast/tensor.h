#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "tensorcast/dtype.h"
#include "tensorcast/shape.h"

namespace tensorcast {

struct Tensor;

/// What a variant tensor holds. It never changes once it is made.
struct Object {
  enum class Kind : uint8_t { List, Table, Part, Weights };

  explicit Object(Kind kind) : kind(kind) {}
  Object(const Object&) = default;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  /// Gives the keys and values of a table, and says whether it is one.
  virtual bool tableParts(Tensor* /*parts*/) const { return false; }

  Kind kind;
};

/// A counted reference to 16-byte-aligned storage.
class Buffer {
 public:
  Buffer() = default;
  /// Uninitialized storage. Refuses what the heap cannot hold, naming the bytes asked for.
  explicit Buffer(int64_t bytes);
  /// Storage that points to an object, and deletes it when the last reference goes.
  explicit Buffer(std::unique_ptr<Object> object);
  Buffer(const Buffer& other) : Buffer(share(other.data_)) {}
  Buffer(Buffer&& other) noexcept : data_(other.detach()) {}
  Buffer& operator=(Buffer other) noexcept {
    std::swap(data_, other.data_);
    return *this;
  }
  ~Buffer() { release(data_); }

  /// For owners outside C++, which hold a reference as the bare address of the data.
  static Buffer share(std::byte* data);
  static void release(std::byte* data) noexcept;
  static size_t sizeAt(std::byte* data);
  std::byte* detach() noexcept { return std::exchange(data_, nullptr); }

  std::byte* data() const { return data_; }
  size_t size() const { return sizeAt(data_); }
  size_t references() const;
  /// Null for plain storage.
  const Object* object() const;

 private:
  std::byte* data_ = nullptr;
};

struct MemoryUse {
  size_t liveBytes = 0;
  size_t peakBytes = 0;
};

/// The bytes of all buffers.
MemoryUse& memoryUse();

/// Row-major and immutable once computed. During inference it may be a type alone, with no buffer.
struct Tensor {
  DType dtype = DType::Invalid;
  Shape shape;
  Buffer buffer;

  /// Numbers are uninitialized, and strings are empty.
  static Tensor allocate(DType dtype, const Shape& shape);

  bool hasValue() const { return buffer.data() != nullptr; }
  size_t size() const { return static_cast<size_t>(shape.elements()); }
  template <class Element = std::byte>
  Element* data() const {
    return reinterpret_cast<Element*>(buffer.data());
  }
};

/// The bytes that `elements` values of `dtype` take. Refuses more than a tensor may hold.
int64_t checkedByteSize(DType dtype, int64_t elements);

}  // namespace tensorcast
