// One step of an optimizer on one variable, in one pass. The results are the new weights and the new state.

#include "kernels/training/update.h"

#include "kernels/random/stochastic.h"
#include "ops/families.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

/// The inputs. The four after the gradient are scalars, and the state comes last.
enum Input : uint8_t { Weights, Gradient, LearningRate, Scale, Step, Seed, FirstSlot };

constexpr Attribute<UpdateRule> kRule{"rule", UpdateRule::Sgd, "sgd adam rmsprop adagrad adadelta adamax nadam"};
constexpr Attribute<bool> kVariant{"variant"};
constexpr Attribute<double> kMomentum{"momentum"};
constexpr Attribute<double> kRetention{"retention"};
constexpr Attribute<double> kEpsilon{"epsilon"};
constexpr Attribute<double> kWeightDecay{"weightDecay"};
constexpr Attribute<double> kLimit{"limit", __builtin_inf()};
constexpr Attribute<bool> kStochastic{"stochastic"};
/// The variable's place in its list, which gives it a part of the step's random stream to itself.
constexpr Attribute<int64_t> kPosition{"position"};

Update settingsOf(const Call& call) {
  Update update{};
  update.rule = call.get(kRule);
  update.variant = call.get(kVariant);
  update.momentum = call.get(kMomentum);
  update.retention = call.get(kRetention);
  update.epsilon = call.get(kEpsilon);
  update.weightDecay = call.get(kWeightDecay);
  update.limit = call.get(kLimit);
  return update;
}

void updateTypes(const Call& call, Results& types) {
  const size_t inputs = FirstSlot + settingsOf(call).slotCount();
  if (call.inputs.size() != inputs) fail(ErrorCode::InvalidArgument, "this update takes {} inputs", inputs);
  const Shape& shape = call[Weights].shape;
  types[0].shape = shape;
  for (size_t i = Gradient; i < inputs; ++i) {
    const bool isSlot = i >= FirstSlot;
    const char* name = isSlot ? "the state" : "the gradient";
    if (i != Gradient && !isSlot) {
      name = i == LearningRate ? "the learning rate" : "a setting";
      requireScalar(call[i], name);
    } else if (!call[i].shape.isCompatibleWith(shape)) {
      fail(ErrorCode::InvalidShape, "{} has shape {}, but the variable has shape {}", name, call[i].shape, shape);
    }
    requireDType(call[i], name, isSlot ? DTypeSet{computeType(call.dtype())} : kReals);
    if (isSlot) types.push_back({call[i].dtype, shape, {}});
  }
}

void updateKernel(const Call& call, Results& results) {
  const Tensor& result = results[0];
  if (result.size() == 0) return;
  Update update = settingsOf(call);
  update.learningRate = firstElement<double>(call[LearningRate], DType::Float64);
  update.scale = firstElement<double>(call[Scale], DType::Float64);
  update.step = firstElement<uint64_t>(call[Step], DType::UInt64);
  if (update.rule == UpdateRule::Nadam) scheduleMomentum(update);
  update.size = result.size();
  for (size_t i = 0; i < update.slotCount(); ++i) {
    update.slots[i] = call[FirstSlot + i].data();
    update.newSlots[i] = results[1 + i].data();
  }
  const auto seed = firstElement<int64_t>(call[Seed], DType::Int64);
  const RandomSource source{RandomStream::fromSeed(Algorithm::Philox, seed, static_cast<int64_t>(update.step)),
                            static_cast<uint64_t>(call.get(kPosition)) << 32};

  Pipeline pipeline;
  const auto widened = [&](const Tensor& x) {
    return cast(pipeline, pipeline.input(x.dtype, x.data()), computeType(result.dtype));
  };
  const Value weights = widened(call[Weights]);
  const Value exact = updateWeights(pipeline, weights, widened(call[Gradient]), update);
  const Value rounded = call.get(kStochastic) ? stochasticCast(pipeline, exact, result.dtype, source)
                                              : cast(pipeline, exact, result.dtype);
  pipeline.run(rounded, result.data(), result.size());
}

constexpr OpDef kOps[] = {
    {.name = "optimizer.update",
     .operands = 1,
     .accepts = kFloats,
     .attributes =
         kAttributes<kRule, kVariant, kMomentum, kRetention, kEpsilon, kWeightDecay, kLimit, kStochastic, kPosition>,
     .type = &kSameType,
     .outputs = updateTypes,
     .compute = updateKernel},
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
