#pragma once

#include "kernels/pipeline/pipeline.h"

namespace tensorcast {

enum class UpdateRule : uint8_t { Sgd, Adam, RmsProp };

/// One step of an optimizer on one variable, in Keras's order of operations.
struct Update {
  static constexpr size_t kMostSlots = 3;

  UpdateRule rule;
  /// Nesterov's momentum for SGD, AMSGrad for Adam, and centering for RMSprop.
  bool variant;
  /// How much is kept of the running mean of the steps or gradients, and of that of their squares.
  double momentum, retention;
  double learningRate, epsilon, weightDecay;
  /// Each gradient is multiplied by `scale`, and then held within `limit` of zero.
  double scale, limit;
  /// How many steps came before.
  uint64_t step;

  size_t size;
  /// The state, in the dtype of the computation. SGD has a momentum if that is not 0. Adam has a momentum, a velocity
  /// and perhaps the greatest velocity. RMSprop has a velocity, perhaps an average gradient, and perhaps a momentum.
  const void* slots[kMostSlots];
  void* newSlots[kMostSlots];

  size_t slotCount() const {
    const size_t forMomentum = momentum == 0 ? 0 : 1;
    const size_t forVariant = variant ? 1 : 0;
    if (rule == UpdateRule::Sgd) return forMomentum;
    return rule == UpdateRule::Adam ? 2 + forVariant : 1 + forVariant + forMomentum;
  }
};

/// The new weights, from float32 or float64 ones. The loop writes the new state as it goes.
Value updateWeights(Pipeline& pipeline, Value weights, Value gradients, const Update& update);

}  // namespace tensorcast
