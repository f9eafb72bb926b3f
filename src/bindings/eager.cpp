// Entry points for dtypes, buffers and eager ops. Each comment gives the request's words, then the reply's.

#include <emscripten/bind.h>
#include <emscripten/em_macros.h>

#include <limits>

#include "bindings/channel.h"

namespace tensorcast {
namespace {

using namespace channel;

/// -> kind, bits, storage only, exponent bits, mantissa bits, has infinity, has NaN, largest, smallest normal.
/// The name is the text.
bool describeDType(int number) {
  if (number >= kDTypeCount) return false;
  const DTypeInfo& type = kDTypeTable[number];
  setText(type.name);
  Writer reply;
  reply.number(static_cast<int>(type.kind));
  reply.number(type.bits);
  reply.number(kStorage.has(static_cast<DType>(number)) ? 1 : 0);
  if (const FloatFormat* format = type.format) {
    reply.number(format->exponentBits);
    reply.number(format->mantissaBits);
    reply.number(format->hasInfinity() ? 1 : 0);
    reply.number(format->hasNan() ? 1 : 0);
    reply.number(format->largest());
    reply.number(format->smallestNormal());
  }
  return true;
}

/// Puts in the text the names of the error codes, in order.
void describeErrorCodes() { setText(kErrorCodeNames); }

/// Puts in the text the name of the op at `index`, if there is one.
bool nameOp(uint32_t index) {
  const OpDef* op = opAt(index);
  if (op != nullptr) setText(op->name);
  return op != nullptr;
}

/// For the op that the text names -> address, operands, conditions, accepted dtypes, target dtypes, whether it is
/// elementwise, whether it is stateful, and the address and type of each attribute. The text becomes a line for each
/// of those, with its name and its choices.
bool describeOp() {
  const OpDef* op = findOp(text());
  if (op == nullptr) return false;
  Writer reply;
  for (const uint32_t word : {addressOf(op), uint32_t{op->operands}, uint32_t{op->conditions}}) reply.number(word);
  static_assert(kDTypeCount <= std::numeric_limits<double>::digits, "a set of dtypes travels as one double");
  for (const DTypeSet set : {op->accepts, op->targets}) reply.number(static_cast<double>(set.mask()));
  reply.number(op->lower != nullptr ? 1 : 0);
  reply.number(op->stateful ? 1 : 0);
  Message names;
  for (const AttributeDef* attribute : op->attributes) {
    reply.number(addressOf(attribute));
    reply.number(static_cast<int>(attribute->type));
    names.append("{} {}\n", {attribute->name, attribute->choices});
  }
  setText(names.text());
  return true;
}

/// -> address.
int allocate(int dtype, double elements) {
  return guarded([=] {
    const int64_t count = elements < 0x1p63 ? static_cast<int64_t>(elements) : INT64_MAX;
    // With no dtype the count is of bytes.
    const int64_t bytes = dtype == 0 ? count : checkedByteSize(static_cast<DType>(dtype), count);
    Writer().number(addressOf(Buffer(bytes).detach()));
  });
}

/// A call read from the request: inputs, target dtype, attributes. Its storage is reused from call to call.
class RequestedCall {
 public:
  RequestedCall() = default;
  RequestedCall(const RequestedCall&) = delete;
  RequestedCall& operator=(const RequestedCall&) = delete;
  ~RequestedCall() {
    for (size_t i = 0; i < count_; ++i) Buffer::release(tensors[i].buffer.detach());
  }

  Call read() {
    Reader request;
    const size_t count = request.index();
    if (count > tensors.size()) {
      pointers = std::vector<const Tensor*>(count);
      tensors = std::vector<Tensor>(count);
    }
    for (; count_ < count; ++count_) {
      request.tensor(tensors[count_]);
      pointers[count_] = &tensors[count_];
    }
    const DType target = request.dtype();
    return {std::span(pointers).first(count), target, request.numbers()};
  }

 private:
  static inline std::vector<Tensor> tensors;
  static inline std::vector<const Tensor*> pointers;
  size_t count_ = 0;
};

/// call -> tensor.
int runOp(uint32_t op) {
  return guarded([=] {
    RequestedCall request;
    Writer().tensor(execute(*fromAddress<const OpDef>(op), request.read()));
  });
}

/// call -> count, tensors.
int runOpForAll(uint32_t op) {
  return guarded([=] {
    RequestedCall request;
    Results results = executeAll(*fromAddress<const OpDef>(op), request.read());
    reserveReply(results.size());
    Writer reply;
    reply.number(results.size());
    for (Tensor& result : results) reply.tensor(std::move(result));
  });
}

/// call -> blocks used, tensor.
int runRandomOp(uint32_t op, uint32_t keyLow, uint32_t keyHigh, double stream, double blocksUsed) {
  return guarded([=] {
    RequestedCall request;
    Call call = request.read();
    RandomState state{keyLow | (uint64_t{keyHigh} << 32), static_cast<uint64_t>(stream),
                      static_cast<uint64_t>(blocksUsed)};
    call.random = &state;
    Tensor result = execute(*fromAddress<const OpDef>(op), call);
    Writer reply;
    reply.number(static_cast<double>(state.blocksUsed));
    reply.tensor(std::move(result));
  });
}

/// call -> dtype.
int inferOpDType(uint32_t op) {
  return guarded([=] {
    RequestedCall request;
    Writer().number(static_cast<int>(inferDType(*fromAddress<const OpDef>(op), request.read())));
  });
}

/// call -> the reason, as the text.
int explainOp(uint32_t op, bool refused) {
  return guarded([=] {
    RequestedCall request;
    Message reason;
    explain(reason, *fromAddress<const OpDef>(op), request.read(), refused);
    setText(reason.text());
  });
}

uint32_t liveBytes() { return memoryUse().liveBytes; }
uint32_t peakBytes() { return memoryUse().peakBytes; }
void resetPeakBytes() { memoryUse().peakBytes = memoryUse().liveBytes; }

}  // namespace

extern "C" EMSCRIPTEN_KEEPALIVE void release(uint32_t address) { Buffer::release(fromAddress<std::byte>(address)); }

EMSCRIPTEN_BINDINGS(eager) {
  using emscripten::function;
  function("reserveWords", reserveWords);
  function("textAddress", textAddress);
  function("describeDType", describeDType);
  function("describeErrorCodes", describeErrorCodes);
  function("nameOp", nameOp);
  function("describeOp", describeOp);
  function("allocate", allocate);
  function("runOp", runOp);
  function("runOpForAll", runOpForAll);
  function("runRandomOp", runRandomOp);
  function("inferOpDType", inferOpDType);
  function("explainOp", explainOp);
  function("liveBytes", liveBytes);
  function("peakBytes", peakBytes);
  function("resetPeakBytes", resetPeakBytes);
}

}  // namespace tensorcast
