#pragma once

#include "kernels/pipeline/pipeline.h"

namespace tensorcast {

enum class UpdateRule : uint8_t { Sgd, Adam, RmsProp, Adagrad, Adadelta, Adamax, Nadam };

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
  /// For Nadam, what the new mean gradient and the gradient itself are multiplied by. See `scheduleMomentum`.
  double meanShare, gradientShare;

  size_t size;
  /// The state, in the dtype of the computation. SGD has a momentum if that is not 0. Adam has a momentum, a velocity
  /// and perhaps the greatest velocity. RMSprop has a velocity, perhaps an average gradient, and perhaps a momentum.
  /// Adagrad has a sum of squares. Adadelta has mean squares of the gradients and of the steps. Adamax has a momentum
  /// and a norm, and Nadam a momentum and a velocity.
  const void* slots[kMostSlots];
  void* newSlots[kMostSlots];

  size_t slotCount() const {
    const size_t forMomentum = momentum == 0 ? 0 : 1;
    const size_t forVariant = variant ? 1 : 0;
    if (rule == UpdateRule::Sgd) return forMomentum;
    if (rule == UpdateRule::RmsProp) return 1 + forVariant + forMomentum;
    if (rule == UpdateRule::Adam) return 2 + forVariant;
    return rule == UpdateRule::Adagrad ? 1 : 2;
  }
};

/// Sets the shares of a step of Nadam, whose momentum warms up as in Dozat (2016).
void scheduleMomentum(Update& update);

/// The new weights, from float32 or float64 ones. The loop writes the new state as it goes.
Value updateWeights(Pipeline& pipeline, Value weights, Value gradients, const Update& update);

}  // namespace tensorcast
