// The op that stands for those written in TypeScript: text, parsers and decoders, which need the engine's Unicode
// tables or a library, and which only the models that use them should have to download.

#include "ops/host.h"

#include "ops/families.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

/// The function's name and options, which only the host reads.
constexpr Attribute<std::string> kRequest{"request"};
/// For each result in turn: its dtype, its rank and its sizes, with -1 for what is not known.
constexpr Attribute<Integers> kResultTypes{"resultTypes"};

void hostTypes(const Call& call, Results& types) {
  const Integers words = call.get(kResultTypes);
  types.clear();
  for (size_t at = 0; at + 1 < words.size();) {
    Tensor& type = types.emplace_back(static_cast<DType>(words[at]));
    const int64_t rank = words[at + 1];
    at += 2;
    if (rank == kUnknown) type.shape = Shape::unknown();
    for (int64_t axis = 0; axis < rank && at < words.size(); ++axis) type.shape.append(words[at++]);
  }
  if (types.empty()) fail(ErrorCode::InvalidArgument, "it must have a result");
}

void hostKernel(const Call& call, Results& results) {
  if (callHost == nullptr) fail(ErrorCode::UnsupportedOp, "this op needs JavaScript");
  callHost(call.get(kRequest), call.inputs, results);
}

constexpr OpDef kOps[] = {
    {.name = "host.call",
     .operands = 0,
     .attributes = kAttributes<kRequest, kResultTypes>,
     .type = &kIndexType,
     .outputs = hostTypes,
     .compute = hostKernel},
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
