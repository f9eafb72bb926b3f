// The core's calls back into JavaScript. src/js/runtime/core/host.ts is their other end.

#include "ops/host.h"

#include <emscripten/em_js.h>

#include "ops/rules.h"

// clang-format off
// Gives 0, or an ErrorCode after writing its message.
EM_JS(int, runInHost, (const uint32_t* words, char* message, size_t room), {
  return Module["host"]["run"](words >>> 0, message >>> 0, room);
})
// Writes the next result's rank and sizes, and gives its bytes.
EM_JS(double, describeHostResult, (double* shape), { return Module["host"]["describe"](shape >>> 0); })
EM_JS(void, takeHostResult, (std::byte* out), { Module["host"]["take"](out >>> 0); })
// clang-format on

namespace tensorcast {
namespace {

uint32_t addressOf(const void* data) { return reinterpret_cast<uintptr_t>(data); }

/// The request's address and length; the number of inputs; and each one's dtype, address, bytes, rank and sizes.
std::vector<uint32_t> describeCall(std::string_view request, std::span<const Tensor* const> inputs) {
  std::vector<uint32_t> words{addressOf(request.data()), request.size(), inputs.size()};
  for (const Tensor* input : inputs) {
    requireDType(*input, "an input", kNumericOrString);
    for (const uint32_t word : {static_cast<uint32_t>(input->dtype), addressOf(input->data()),
                                uint32_t{input->buffer.size()}, static_cast<uint32_t>(input->shape.rank())}) {
      words.push_back(word);
    }
    for (const int32_t size : input->shape) words.push_back(size);
  }
  return words;
}

void call(std::string_view request, std::span<const Tensor* const> inputs, Results& results) {
  char message[Message::kCapacity];
  const int code = runInHost(describeCall(request, inputs).data(), message, sizeof message);
  if (code != 0) fail(static_cast<ErrorCode>(code), "{}", message);
  for (Tensor& result : results) {
    double words[1 + kMaxRank];
    const auto bytes = static_cast<int64_t>(describeHostResult(words));
    Shape shape;
    for (int axis = 0; axis < words[0]; ++axis) shape.append(static_cast<int64_t>(words[1 + axis]));
    result.shape = mergeShapes(result.shape, shape);
    if (result.dtype != DType::String && bytes != checkedByteSize(result.dtype, shape.elements())) {
      fail(ErrorCode::InvalidShape, "{} bytes are not {} of shape {}", bytes, result.dtype, shape);
    }
    result.buffer = Buffer(bytes);
    takeHostResult(result.data());
  }
}

[[maybe_unused]] const auto kInstalled = callHost = call;

}  // namespace
}  // namespace tensorcast
