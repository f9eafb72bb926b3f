#include "tensorcast/tensor.h"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "tensorcast/error.h"

namespace tensorcast {
namespace {

/// Sits just before a buffer's data.
struct Header {
  void* allocation;
  size_t size;
  size_t references;
  const Object* object;
};

constexpr size_t kAlignment = 16;
/// Rounding an address up by hand costs a fraction of what aligned_alloc does.
constexpr size_t kOverhead = sizeof(Header) + kAlignment;
/// 4 GiB of address space, less room for the stack and static data.
constexpr int64_t kMaxBytes = (int64_t{1} << 32) - (int64_t{1} << 22);

Header& headerOf(std::byte* data) { return *(reinterpret_cast<Header*>(data) - 1); }

MemoryUse currentUse;

}  // namespace

MemoryUse& memoryUse() { return currentUse; }

Buffer::Buffer(int64_t bytes) {
  if (bytes > kMaxBytes) {
    fail(ErrorCode::LimitExceeded, "cannot allocate {} bytes: WebAssembly's memory ends at 4 GiB; work in pieces",
         bytes);
  }
  const auto size = static_cast<size_t>(bytes);
  auto* allocation = static_cast<std::byte*>(std::malloc(size + kOverhead));
  if (allocation == nullptr) {
    fail(ErrorCode::OutOfMemory,
         "out of memory: cannot allocate {} bytes beside the {} in use; dispose of tensors, graphs and sessions "
         "that are no longer needed, or work in pieces",
         bytes, currentUse.liveBytes);
  }
  data_ = __builtin_align_up(allocation + sizeof(Header), kAlignment);
  new (&headerOf(data_)) Header{allocation, size, 1, nullptr};
  // Without this, the slack left by aligning would hide a vector's worth of overrun from AddressSanitizer.
  ASAN_POISON_MEMORY_REGION(data_ + size, allocation + kOverhead - data_);
  currentUse.liveBytes += size;
  currentUse.peakBytes = std::max(currentUse.peakBytes, currentUse.liveBytes);
}

Buffer::Buffer(std::unique_ptr<Object> object) : Buffer(0) { headerOf(data_).object = object.release(); }

size_t Buffer::references() const { return headerOf(data_).references; }

const Object* Buffer::object() const { return data_ == nullptr ? nullptr : headerOf(data_).object; }

Buffer Buffer::share(std::byte* data) {
  if (data != nullptr) ++headerOf(data).references;
  Buffer buffer;
  buffer.data_ = data;
  return buffer;
}

void Buffer::release(std::byte* data) noexcept {
  if (data == nullptr || --headerOf(data).references > 0) return;
  currentUse.liveBytes -= headerOf(data).size;
  delete headerOf(data).object;
  std::free(headerOf(data).allocation);
}

size_t Buffer::sizeAt(std::byte* data) { return data == nullptr ? 0 : headerOf(data).size; }

Tensor Tensor::allocate(DType dtype, const Shape& shape) {
  if (dtype != DType::String) return {dtype, shape, Buffer(checkedByteSize(dtype, shape.elements()))};
  Tensor strings{dtype, shape, Buffer(checkedByteSize(DType::UInt32, shape.elements()))};
  std::fill_n(strings.data<uint32_t>(), strings.size(), 0);
  return strings;
}

int64_t checkedByteSize(DType dtype, int64_t elements) {
  const int64_t bytes = saturatingProduct(elements, static_cast<int64_t>(widthOf(dtype)));
  if (elements > kMaxElements) {
    fail(ErrorCode::LimitExceeded,
         "cannot allocate {}{} bytes of {}: a tensor holds at most {} elements and 4 GiB; work in pieces",
         bytes == INT64_MAX ? "more than " : "", bytes, dtype, kMaxElements);
  }
  return bytes;
}

}  // namespace tensorcast
