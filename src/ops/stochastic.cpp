// Inputs: x, then a seed or else a key and a counter.

#include "kernels/random/stochastic.h"

#include "ops/families.h"
#include "ops/rules.h"
#include "ops/seeds.h"

namespace tensorcast {
namespace {

constexpr Attribute<int64_t> kAlg{"alg", 1};
constexpr Attribute<int64_t> kOffset{"offset"};

Algorithm algorithmOf(const Call& call) {
  const int64_t number = call.get(kAlg);
  if (number < 1 || number > 3) {
    fail(ErrorCode::InvalidArgument, "alg {} is unknown; use 1 ('philox'), 2 ('threefry') or 3 ('auto')", {number});
  }
  return number == 2 ? Algorithm::ThreeFry : Algorithm::Philox;
}

bool hasSeed(const Call& call) { return call.inputs.size() == 2; }

void checkKeyAndCounter(const Tensor& key, const Tensor& counter, Algorithm algorithm) {
  requireDType(key, "the key", {DType::UInt64});
  requireDType(counter, "the counter", {DType::UInt64});
  if (key.shape.rank() > 1 || !sizesAgree(key.shape.elements(), 1)) {
    fail(ErrorCode::InvalidShape, "the key has shape {}; it must be one uint64, of shape [1]", {key.shape});
  }
  const bool philox = algorithm == Algorithm::Philox;
  const int needed = philox ? 2 : 1;
  if (counter.shape.rank() > 1 || (counter.shape.isKnown() && counter.shape.elements() < needed)) {
    fail(ErrorCode::InvalidShape, "the counter has shape {}; {} needs uint64 of shape [{}]",
         {counter.shape, philox ? "Philox" : "ThreeFry", needed});
  }
}

Shape stochasticShape(const Call& call) {
  const Algorithm algorithm = algorithmOf(call);
  hasSeed(call) ? checkSeed(call[1]) : checkKeyAndCounter(call[1], call[2], algorithm);
  return call[0].shape;
}

RandomStream streamOf(const Call& call) {
  const Algorithm algorithm = algorithmOf(call);
  if (hasSeed(call)) return streamFromSeed(algorithm, call[1]);
  const auto* counter = call[2].data<uint64_t>();
  return {algorithm, *call[1].data<uint64_t>(), counter[0], algorithm == Algorithm::Philox ? counter[1] : 0};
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
