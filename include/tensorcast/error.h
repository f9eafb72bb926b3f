#pragma once

#include <concepts>
#include <cstdint>
#include <exception>
#include <initializer_list>
#include <span>
#include <type_traits>

#include "tensorcast/dtype.h"
#include "tensorcast/shape.h"

namespace tensorcast {

enum class ErrorCode : uint8_t {
  InvalidArgument = 1,
  InvalidDType,
  InvalidShape,
  InvalidValue,
  LimitExceeded,
  OutOfMemory,
  InvalidGraph,
  InvalidFeed,
  UninitializedVariable,
  UnsupportedOp,
};

/// TypeScript's names for them, in order.
inline constexpr const char* kErrorCodeNames =
    "INVALID_ARGUMENT INVALID_DTYPE INVALID_SHAPE INVALID_VALUE LIMIT_EXCEEDED OUT_OF_MEMORY INVALID_GRAPH "
    "INVALID_FEED UNINITIALIZED_VARIABLE UNSUPPORTED_OP";

/// Text in a fixed buffer, so that it can be composed when the heap is full. What does not fit is cut off.
class Message {
 public:
  static constexpr size_t kCapacity = 2048;

  /// One value to print. It is type-erased so that each of the many refusals costs few bytes of code.
  class Piece {
   public:
    template <std::integral Integer>
    Piece(Integer number) : type_(Type::Integer), number_(static_cast<int64_t>(number)) {}
    Piece(DType dtype) : type_(Type::DType), number_(static_cast<int64_t>(dtype)) {}
    Piece(DTypeSet set) : type_(Type::DTypeSet), number_(static_cast<int64_t>(set.mask())) {}
    Piece(const char* text) : type_(Type::Text), pointer_(text) {}
    Piece(const Shape& shape) : type_(Type::Shape), pointer_(&shape) {}
    Piece(const std::span<const int64_t>& list) : type_(Type::List), pointer_(&list) {}

   private:
    friend Message;
    enum class Type : uint8_t { Integer, DType, DTypeSet, Text, Shape, List };
    Type type_;
    union {
      int64_t number_;
      const void* pointer_;
    };
  };

  Message() { clear(); }
  /// Appends `format` with each `{}` replaced by the next piece.
  Message& append(const char* format, std::initializer_list<Piece> pieces = {});
  void clear() { text_[length_ = 0] = '\0'; }
  const char* text() const { return text_; }

 private:
  void put(char character);
  void put(const Piece& piece);
  void putInteger(int64_t number);
  /// A list by kind and width, or for nearly every dtype, what is left out.
  void putDTypes(DTypeSet set);

  size_t length_;
  char text_[kCapacity];
};

/// A refusal. Its text lasts until the next one is made: keeping the text outside lets the exception fit the C++
/// runtime's emergency pool, so that running out of memory can itself be reported.
class Error : public std::exception {
 public:
  explicit Error(ErrorCode code) : code_(code) {}
  ErrorCode code() const { return code_; }
  const char* what() const noexcept override;

 private:
  ErrorCode code_;
};

[[noreturn]] void fail(ErrorCode code, const Message& message);
[[noreturn]] void failWithPieces(ErrorCode code, const char* format, std::initializer_list<Message::Piece> pieces);

/// Out of line, so that the refusals whose values have the same types share the code that makes their pieces.
template <class... Values>
[[noreturn, gnu::noinline]] void failWithValues(ErrorCode code, const char* format, Values... values) {
  failWithPieces(code, format, {values...});
}

/// Refuses with `format`, in which each `{}` stands for the next value.
template <class... Values>
[[noreturn, gnu::always_inline]] inline void fail(ErrorCode code, const char* format, const Values&... values) {
  failWithValues<std::conditional_t<std::is_class_v<Values>, const Values&, std::decay_t<const Values>>...>(
      code, format, values...);
}

}  // namespace tensorcast
