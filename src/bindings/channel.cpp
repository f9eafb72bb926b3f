#include "bindings/channel.h"

#include <cstdlib>
#include <cstring>
#include <new>

#include "kernels/elementwise/cast.h"

namespace tensorcast::channel {
namespace {

/// Enough for every request but those with very many tensors, so that most never allocate.
constexpr uint32_t kStaticWords = 1024;
double staticWords[kStaticWords];
double* words = staticWords;
uint32_t capacity = kStaticWords;
constexpr uint32_t kValuesFollow = 1;
char textBuffer[Message::kCapacity];

}  // namespace

uint32_t reserveWords(uint32_t count) {
  if (count > capacity) {
    auto* larger = static_cast<double*>(std::calloc(count, sizeof(double)));
    if (larger == nullptr) return 0;
    if (words != staticWords) std::free(words);
    words = larger;
    capacity = count;
  }
  return addressOf(words);
}

uint32_t textAddress() { return addressOf(textBuffer); }
const char* text() { return textBuffer; }
void setText(const char* text) { std::memcpy(textBuffer, text, std::strlen(text) + 1); }

void reserveReply(size_t tensors) {
  constexpr size_t kTensorWords = kMaxRank + 4;
  if (reserveWords(2 + std::min<size_t>(tensors, 1U << 24) * kTensorWords) == 0) throw std::bad_alloc();
}

int report(ErrorCode code, const char* message) noexcept {
  setText(message);
  return static_cast<int>(code);
}

Reader::Reader() : next_(words) {}

void Reader::shape(Shape& shape) {
  shape.reset(static_cast<int32_t>(index()), [this] { return static_cast<int32_t>(index()); });
}

void Reader::tensor(Tensor& tensor) {
  const uint32_t address = index();
  tensor.dtype = dtype();
  shape(tensor.shape);
  if (address != kValuesFollow) {
    tensor.buffer = Buffer::share(fromAddress<std::byte>(address));
    return;
  }
  const size_t count = tensor.size();
  tensor.buffer = Buffer(static_cast<int64_t>(uint64_t{count} * widthOf(tensor.dtype)));
  if (tensor.dtype == DType::Int32) {
    for (size_t i = 0; i < count; ++i) tensor.data<uint32_t>()[i] = index();
  } else if (tensor.dtype == DType::Float32) {
    for (size_t i = 0; i < count; ++i) tensor.data<float>()[i] = static_cast<float>(number());
  } else {
    convert(tensor.data(), tensor.dtype, std::exchange(next_, next_ + count), DType::Float64, count);
  }
}

std::vector<uint32_t> Reader::indices() {
  std::vector<uint32_t> items(index());
  for (uint32_t& item : items) item = index();
  return items;
}

Numbers Reader::numbers() {
  const size_t count = index();
  return {std::exchange(next_, next_ + count), count};
}

Writer::Writer() : next_(words) {}

void Writer::type(const Tensor& tensor) {
  number(static_cast<int>(tensor.dtype));
  number(tensor.shape.rank());
  for (const int32_t size : tensor.shape) number(size);
}

void Writer::tensor(Tensor&& tensor) {
  const size_t bytes = tensor.buffer.size();
  number(addressOf(tensor.buffer.detach()));
  number(bytes);
  type(tensor);
}

}  // namespace tensorcast::channel
