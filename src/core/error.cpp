#include "tensorcast/error.h"

namespace tensorcast {
namespace {

Message& latestRefusal() {
  static Message message;
  return message;
}

}  // namespace

Message& Message::append(const char* format, std::initializer_list<Piece> pieces) {
  const Piece* next = pieces.begin();
  for (; *format != '\0'; ++format) {
    if (format[0] == '{' && format[1] == '}' && next != pieces.end()) {
      put(*next++);
      ++format;
    } else {
      put(*format);
    }
  }
  return *this;
}

void Message::put(char character) {
  if (length_ + 1 == kCapacity) return;
  text_[length_++] = character;
  text_[length_] = '\0';
}

void Message::putInteger(int64_t number) {
  if (number < 0) put('-');
  const uint64_t magnitude = number < 0 ? 0 - static_cast<uint64_t>(number) : static_cast<uint64_t>(number);
  if (magnitude >= 10) putInteger(static_cast<int64_t>(magnitude / 10));
  put(static_cast<char>('0' + magnitude % 10));
}

void Message::putDTypes(DTypeSet set) {
  constexpr int kMostExceptions = 5;
  if (const DTypeSet missing = kNumeric - set; missing.size() <= kMostExceptions) {
    append(set.has(DType::String) ? "string or any numeric dtype" : "any numeric dtype");
    if (missing.size() > 0) append(" except ");
    set = missing;
  }
  int left = set.size();
  for (const Kind kind : {Kind::Bool, Kind::Int, Kind::UInt, Kind::Float, Kind::Complex, Kind::Other}) {
    for (unsigned bits = 0; bits <= 128; bits += 4) {
      for (int index = 0; index < kDTypeCount; ++index) {
        const DTypeInfo& type = kDTypeTable[index];
        if (!set.has(static_cast<DType>(index)) || type.kind != kind || type.bits != bits) continue;
        append(type.name);
        if (--left > 0) append(left == 1 ? " or " : ", ");
      }
    }
  }
}

void Message::put(const Piece& piece) {
  const char* separator = "";
  const auto item = [&](const Piece& member) {
    append("{}{}", {separator, member});
    separator = ", ";
  };
  switch (piece.type_) {
    case Piece::Type::Integer:
      putInteger(piece.number_);
      return;
    case Piece::Type::DType:
      append(kDTypeTable[piece.number_].name);
      return;
    case Piece::Type::DTypeSet:
      putDTypes(DTypeSet(static_cast<uint64_t>(piece.number_)));
      return;
    case Piece::Type::Text:
      append(static_cast<const char*>(piece.pointer_));
      return;
    case Piece::Type::Shape: {
      const Shape& shape = *static_cast<const Shape*>(piece.pointer_);
      append(shape.hasRank() ? "[" : "(any shape)");
      for (const int32_t size : shape) item(size == kUnknown ? Piece("null") : Piece(size));
      if (shape.hasRank()) put(']');
      return;
    }
    case Piece::Type::List:
      put('[');
      for (const int64_t number : *static_cast<const std::span<const int64_t>*>(piece.pointer_)) item(number);
      put(']');
      return;
  }
}

const char* Error::what() const noexcept { return latestRefusal().text(); }

void fail(ErrorCode code, const Message& message) {
  latestRefusal() = message;
  throw Error(code);
}

void failWithPieces(ErrorCode code, const char* format, std::initializer_list<Message::Piece> pieces) {
  fail(code, Message().append(format, pieces));
}

}  // namespace tensorcast
