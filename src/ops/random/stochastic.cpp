// Inputs: x, then a seed or else a key and a counter.

#include "kernels/random/stochastic.h"

#include "ops/families.h"
#include "ops/random/seeds.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

constexpr Attribute<int64_t> kAlg{"alg", 1};
constexpr Attribute<int64_t> kOffset{"offset"};

Algorithm algorithmOf(const Call& call) { return algorithmNumbered(call.get(kAlg)); }

bool hasSeed(const Call& call) { return call.inputs.size() == 2; }

Shape stochasticShape(const Call& call) {
  const Algorithm algorithm = algorithmOf(call);
  hasSeed(call) ? checkSeed(call[1]) : checkKeyAndCounter(call[1], call[2], algorithm);
  return call[0].shape;
}

RandomStream streamOf(const Call& call) {
  const Algorithm algorithm = algorithmOf(call);
  return hasSeed(call) ? streamFromSeed(algorithm, call[1]) : streamFromKey(algorithm, call[1], call[2]);
}

void stochasticKernel(const Call& call, const Tensor& result) {
  const RandomSource source{streamOf(call), static_cast<uint64_t>(call.get(kOffset))};
  Pipeline pipeline;
  const Value x = pipeline.input(call.dtype(), call[0].data());
  pipeline.run(stochasticCast(pipeline, x, result.dtype, source), result.data(), result.size());
}

constexpr OpDef stochastic(const char* name, DTypeSet accepts, DTypeSet targets) {
  return {.name = name,
          .operands = 1,
          .accepts = accepts,
          .targets = targets,
          .attributes = kAttributes<kAlg, kOffset>,
          .type = &kTargetType,
          .shape = stochasticShape,
          .kernel = stochasticKernel};
}

constexpr OpDef kOps[] = {
    stochastic("stochasticCastToInt", kFloats, {DType::Int8, DType::Int16, DType::Int32}),
    stochastic("stochasticCast", kFloats | kTinyFloats, kReals | kStorage),
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
