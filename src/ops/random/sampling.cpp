// Random choices among classes and orders, draw for draw as in TensorFlow's CPU kernels.

#include <algorithm>
#include <cmath>

#include "kernels/movement/rearrange.h"
#include "ops/families.h"
#include "ops/random/seeds.h"
#include "ops/random/source.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

/// Inputs: logits [batch, classes], the number of samples, and for the stateless op a seed.
Shape categoricalShape(const Call& call) {
  const Shape logits = withRank(call[0], "the logits", 2);
  requireScalar(call[1], "the number of samples");
  const auto samples = integerOf(call[1], "the number of samples");
  if ((samples && *samples < 0) || logits[1] == 0) {
    fail(ErrorCode::InvalidArgument, "there must be a class, and the number of samples must be 0 or more");
  }
  checkSource(call, 2);
  return {logits[0], samples.value_or(kUnknown)};
}

void categoricalKernel(const Call& call, const Tensor& result) {
  const size_t classes = call[0].shape[1];
  const size_t samples = result.shape[1];
  const uint64_t reserved = uint64_t{roundUp(samples, 4)} * result.shape[0] * (call.dtype() == DType::Float64 ? 2 : 1);
  const RandomSource source = takeSource(call, 2, reserved * kBlocksReservedPerElement);
  const Tensor draws = Tensor::allocate(DType::Float64, result.shape);
  Pipeline pipeline;
  pipeline.run(unitUniform(pipeline, source, DType::Float64), draws.data(), draws.size());
  const Tensor logits = Tensor::allocate(DType::Float64, {classes});
  const std::span shifted(logits.data<double>(), classes);
  Integers chosen(result.size());
  for (size_t at = 0; at < chosen.size(); at += samples) {
    convert(shifted.data(), DType::Float64, call[0].data() + at / samples * classes * widthOf(call.dtype()),
            call.dtype(), classes);
    // A class whose logit is not finite is never drawn.
    double largest = std::numeric_limits<double>::lowest();
    for (const double logit : shifted) largest = std::isfinite(logit) ? std::max(largest, logit) : largest;
    for (double& logit : shifted) logit = std::isfinite(logit) ? logit - largest : -__builtin_inf();
    const Tensor weights = compose("exp", {&logits});
    const std::span totals(weights.data<double>(), classes);
    for (size_t i = 1; i < classes; ++i) totals[i] += totals[i - 1];
    for (size_t i = at; i < at + samples; ++i) {
      chosen[i] = std::ranges::upper_bound(totals, draws.data<double>()[i] * totals.back()) - totals.begin();
    }
  }
  convert(result.data(), result.dtype, chosen.data(), DType::Int64, chosen.size());
}

/// The order in which a shuffle takes the rows of its input.
void permutationKernel(const Call& call, const Tensor& result) {
  const size_t count = result.size();
  std::vector<uint32_t> words(count);
  takeSource(call, 1, (count + 2) / 4).stream.generate(0, words.data(), count);
  auto* order = result.data<uint32_t>();
  for (size_t i = 0; i < count; ++i) order[i] = i;
  for (size_t i = 0; i + 1 < count; ++i) std::swap(order[i], order[i + words[i] % (count - i)]);
}

/// From a seed, the key and the counter of a Philox stream.
void keyCounterTypes(const Call& call, Results& types) {
  mergeShapes(call[0].shape, {2});
  types = {{DType::UInt64, {1}, {}}, {DType::UInt64, {2}, {}}};
}

void keyCounterKernel(const Call& call, Results& results) {
  const RandomStream stream = streamFromSeed(Algorithm::Philox, call[0]);
  *results[0].data<uint64_t>() = stream.key;
  results[1].data<uint64_t>()[0] = stream.counterLow;
  results[1].data<uint64_t>()[1] = stream.counterHigh;
}

constexpr OpDef categorical(const char* name, bool stateful) {
  return {.name = name,
          .operands = 1,
          .accepts = kFloats,
          .targets = kIndexTypes,
          .attributes = kAttributes<kRandomKey, kRandomStream>,
          .type = &kIndexType,
          .shape = categoricalShape,
          .kernel = categoricalKernel,
          .stateful = stateful};
}

constexpr OpDef kOps[] = {
    categorical("random.categorical", true),
    categorical("random.statelessCategorical", false),
    {.name = "random.permutation",
     .operands = 1,
     .accepts = kNumericOrString,
     .attributes = kAttributes<kRandomKey, kRandomStream>,
     .type = &kAlways<DType::Int32>,
     .shape =
         [](const Call& call) {
           return Shape{call[0].shape.hasRank() ? call[0].shape[normalizeAxis(0, call[0].shape.rank())] : kUnknown};
         },
     .kernel = permutationKernel,
     .stateful = true},
    {.name = "random.keyCounter",
     .operands = 1,
     .accepts = kIndexTypes,
     .type = &kAlways<DType::UInt64>,
     .outputs = keyCounterTypes,
     .compute = keyCounterKernel},
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
