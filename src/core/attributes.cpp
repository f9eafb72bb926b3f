#include "tensorcast/attributes.h"

namespace tensorcast {
namespace {

double keyOf(const AttributeDef& attribute) { return reinterpret_cast<uintptr_t>(&attribute); }

}  // namespace

Numbers Attributes::find(const AttributeDef& attribute) const {
  Numbers found;
  for (size_t at = 0; at < words_.size();) {
    const auto count = static_cast<size_t>(words_[at + 1]);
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
