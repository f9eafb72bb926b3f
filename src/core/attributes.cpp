#include "tensorcast/attributes.h"

#include <bit>

namespace tensorcast {
namespace {

double keyOf(const AttributeDef& attribute) { return reinterpret_cast<uintptr_t>(&attribute); }

/// Adding 2^52 puts a whole number in the low bits. WebAssembly's conversion, which saturates, is far slower.
size_t countIn(double word) { return static_cast<size_t>(std::bit_cast<uint64_t>(word + 0x1p52)); }

}  // namespace

Numbers Attributes::find(const AttributeDef& attribute) const {
  Numbers found;
  for (size_t at = 0; at < words_.size();) {
    const size_t count = countIn(words_[at + 1]);
    if (words_[at] == keyOf(attribute)) found = words_.subspan(at + 2, count);
    at += 2 + count;
  }
  return found;
}

double Attributes::scalar(const AttributeDef& attribute) const {
  const Numbers values = find(attribute);
  return values.empty() ? attribute.fallback : values[0];
}

Integers Attributes::integers(const AttributeDef& attribute) const {
  const Numbers values = find(attribute);
  return {values.begin(), values.end()};
}

std::string Attributes::text(const AttributeDef& attribute) const {
  std::string bytes;
  for (const double byte : find(attribute)) bytes += static_cast<char>(static_cast<uint8_t>(byte));
  return bytes;
}

void Attributes::set(std::vector<double>& words, const AttributeDef& attribute, Numbers values) {
  words.push_back(keyOf(attribute));
  words.push_back(values.size());
  for (const double value : values) words.push_back(value);
}

}  // namespace tensorcast
