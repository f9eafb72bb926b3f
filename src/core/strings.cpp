#include "tensorcast/strings.h"

#include <algorithm>

#include "tensorcast/error.h"

namespace tensorcast {

std::string_view stringAt(const Tensor& tensor, size_t index) {
  const auto* ends = tensor.data<uint32_t>();
  const uint32_t start = index == 0 ? 0 : ends[index - 1];
  return {reinterpret_cast<const char*>(ends + tensor.size()) + start, ends[index] - start};
}

Tensor stringTensor(const Shape& shape, std::span<const std::string_view> strings) {
  int64_t bytes = 0;
  for (const std::string_view string : strings) bytes += int64_t{sizeof(uint32_t)} + string.size();
  Tensor tensor{DType::String, shape, Buffer(bytes)};
  auto* ends = tensor.data<uint32_t>();
  char* const text = reinterpret_cast<char*>(ends + strings.size());
  uint32_t end = 0;
  for (const std::string_view string : strings) {
    std::ranges::copy(string, text + end);
    *ends++ = end += string.size();
  }
  return tensor;
}

void StringBuilder::append(std::string_view piece) {
  constexpr size_t kMostBytes = size_t{1} << 30;
  if (piece.size() > kMostBytes - bytes_.size()) {
    fail(ErrorCode::LimitExceeded, "the strings that one op makes are past the limit of {} bytes", kMostBytes);
  }
  bytes_ += piece;
}

void StringBuilder::finish(std::string_view piece) {
  append(piece);
  ends_.push_back(bytes_.size());
}

Tensor StringBuilder::tensor(const Shape& shape) const {
  Tensor tensor{DType::String, shape, Buffer(int64_t{sizeof(uint32_t)} * ends_.size() + bytes_.size())};
  std::ranges::copy(bytes_, reinterpret_cast<char*>(std::ranges::copy(ends_, tensor.data<uint32_t>()).out));
  return tensor;
}

}  // namespace tensorcast
