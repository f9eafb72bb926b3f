#pragma once

#include <bit>
#include <span>
#include <string>
#include <vector>

#include "tensorcast/ops.h"

/// The shared memory that requests and replies pass through, since Embind is slow on anything but numbers.
/// src/js/runtime/core/channel.ts is its other end.
namespace tensorcast::channel {

/// Makes room for `count` doubles and gives their address, or 0 if there is no room.
uint32_t reserveWords(uint32_t count);

/// Makes room for a reply with many tensors. The words may move, so JavaScript asks for their address again.
void reserveReply(size_t tensors);

/// Holds one NUL-terminated UTF-8 text of up to Message::kCapacity bytes, in either direction.
uint32_t textAddress();
const char* text();
void setText(const char* text);

/// Reads a request from the first word on.
class Reader {
 public:
  Reader();

  double number() { return *next_++; }
  /// The low 32 bits of a whole number. The addition puts them in place faster than wasm's conversion does.
  uint32_t index() { return static_cast<uint32_t>(std::bit_cast<uint64_t>(number() + 0x1.8p52)); }
  DType dtype() { return static_cast<DType>(index()); }
  /// The rank, then the sizes.
  void shape(Shape& shape);
  /// The buffer's address or 0, the dtype, then the shape. With the address 1, the values follow.
  void tensor(Tensor& tensor);

  /// Each is a count, then the items.
  std::vector<uint32_t> indices();
  /// The numbers stay in the request, so they last until the reply is written.
  Numbers numbers();

 private:
  const double* next_;
};

/// Writes a reply over the request.
class Writer {
 public:
  Writer();

  void number(double value) { *next_++ = value; }
  void type(const Tensor& tensor);
  /// The buffer's address and size, then the type. JavaScript takes over the reference.
  void tensor(Tensor&& tensor);

 private:
  double* next_;
};

/// Puts a refusal's message in the text, and gives its code.
int report(ErrorCode code, const char* message) noexcept;

/// Runs `body` and gives 0, or else an ErrorCode with its message in the text. An exception that reached JavaScript
/// would leak stack, so every entry point that can throw goes through here.
template <class Body>
int guarded(Body body) noexcept {
  try {
    body();
    return 0;
  } catch (const Error& error) {
    return report(error.code(), error.what());
  } catch (const std::exception&) {
    // The containers of the standard library throw only for want of memory.
    return report(ErrorCode::OutOfMemory, "out of memory: the heap is full; dispose of tensors, graphs and sessions");
  }
}

template <class T>
T* fromAddress(uint32_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr): JavaScript holds addresses as numbers.
}

inline uint32_t addressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

}  // namespace tensorcast::channel
