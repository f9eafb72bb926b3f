// A short cut for elementwise calls that come down to one loop. For small tensors, reading a request, inferring and
// building a pipeline take ten times as long as the loop does, so they are done once for each op and dtype.

#include <emscripten/bind.h>
#include <emscripten/em_macros.h>

#include "bindings/channel.h"
#include "kernels/pipeline/pipeline.h"

namespace tensorcast {
namespace {

using namespace channel;

struct DirectCall {
  SingleLoop single;
  DType operands, result;
};

/// -> address of a DirectCall, which is never freed, or 0 if the op takes more than one loop; result dtype.
int prepareDirect(uint32_t opAddress, int operands, int target) {
  return guarded([=] {
    const OpDef& op = *fromAddress<const OpDef>(opAddress);
    if (widthOf(static_cast<DType>(operands)) == 0) return Writer().number(0);
    const Tensor operand{static_cast<DType>(operands), {}, {}};
    const Tensor* const inputs[] = {&operand, &operand};
    const DType result = inferDType(op, {std::span(inputs, op.operands), static_cast<DType>(target)});
    Pipeline pipeline;
    const Value values[] = {pipeline.input(operand.dtype, nullptr), pipeline.input(operand.dtype, nullptr)};
    const auto single = pipeline.singleLoop(op.lower(pipeline, values, result));
    Writer reply;
    reply.number(single ? addressOf(new DirectCall{*single, operand.dtype, result}) : 0);
    reply.number(static_cast<int>(result));
  });
}

}  // namespace

/// Runs on buffers of one size. It gives the result's address, or 0 on any failure, which `runOp` will then report.
/// Like `release`, it is a plain export, since Embind's wrapper would be a fifth of a small call.
extern "C" EMSCRIPTEN_KEEPALIVE uint32_t runDirect(uint32_t callAddress, uint32_t first, uint32_t second) {
  uint32_t address = 0;
  guarded([&] {
    const auto& [single, operands, result] = *fromAddress<const DirectCall>(callAddress);
    std::byte* const inputs[] = {fromAddress<std::byte>(first), fromAddress<std::byte>(second)};
    const size_t count = Buffer::sizeAt(inputs[0]) >> std::countr_zero(widthOf(operands));
    Buffer out(static_cast<int64_t>(uint64_t{count} * widthOf(result)));
    single.run(out.data(), widthOf(result), inputs, widthOf(operands), count);
    address = addressOf(out.detach());
  });
  return address;
}

/// Runs a reduction's kernel over all of a buffer whose dtype it accepts, and gives the scalar's address likewise.
extern "C" EMSCRIPTEN_KEEPALIVE uint32_t reduceDirect(uint32_t opAddress, int dtype, uint32_t data, int32_t count) {
  uint32_t address = 0;
  guarded([&] {
    Tensor input{static_cast<DType>(dtype), {}, Buffer::share(fromAddress<std::byte>(data))};
    input.shape.reset(1, [count] { return count; });
    Tensor result{input.dtype, {}, Buffer(static_cast<int64_t>(widthOf(input.dtype)))};
    const Tensor* const inputs[] = {&input};
    fromAddress<const OpDef>(opAddress)->kernel({inputs}, result);
    address = addressOf(result.buffer.detach());
  });
  return address;
}

EMSCRIPTEN_BINDINGS(direct) { emscripten::function("prepareDirect", prepareDirect); }

}  // namespace tensorcast
