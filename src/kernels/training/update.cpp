#include "kernels/training/update.h"

#include <cmath>
#include <limits>

namespace tensorcast {
namespace {

using namespace simd;

double wholePower(double base, uint64_t exponent) {
  double power = 1;
  for (; exponent != 0; exponent >>= 1) {
    if ((exponent & 1) != 0) power *= base;
    base *= base;
  }
  return power;
}

/// The share of a running mean that is made of gradients, and not of the zero that it began at.
template <class T>
T filledShare(const Update& update, double kept) {
  return 1 - static_cast<T>(wholePower(static_cast<T>(kept), update.step + 1));
}

/// Adam's learning rate, corrected for running means that began at zero.
template <class T>
T correctedRate(const Update& update) {
  return static_cast<T>(update.learningRate) * std::sqrt(filledShare<T>(update, update.retention)) /
         filledShare<T>(update, update.momentum);
}

template <class T>
struct Slots {
  const T* before[Update::kMostSlots];
  T* after[Update::kMostSlots];

  TC_INLINE Vec<T> get(size_t slot, size_t at) const { return load(before[slot] + at); }

  /// State that fades is flushed to zero, as in TensorFlow, since subnormal arithmetic is many times slower.
  TC_INLINE Vec<T> set(size_t slot, size_t at, Vec<T> value) const {
    const Vec<T> flushed = as<T>(wasm_v128_andnot(value, abs(value) < std::numeric_limits<T>::min()));
    store(after[slot] + at, flushed);
    return flushed;
  }
};

/// Updates whole vectors, until `count` elements are covered.
template <class T>
__attribute__((noinline)) void updateVectors(const Update& update, T* out, const T* weights, const T* gradients,
                                             const Slots<T> slots, size_t count) {
  using V = Vec<T>;
  const auto all = [](double value) { return splat(static_cast<T>(value)); };
  const V rate = all(update.learningRate), momentum = all(update.momentum), epsilon = all(update.epsilon);
  const V retention = all(update.retention), renewal = all(1 - update.retention);
  const V decay = all(update.weightDecay), scale = all(update.scale), limit = all(update.limit);
  const bool variant = update.variant, hasMomentum = update.momentum != 0, decays = update.weightDecay != 0;
  const bool clips = update.scale != 1 || std::isfinite(update.limit);

  const auto descend = [&](auto stepFor) __attribute__((always_inline)) {
    for (size_t at = 0; at < count; at += kLanes<T>) {
      V weight = load(weights + at), gradient = load(gradients + at);
      if (decays) weight -= weight * decay * rate;
      if (clips) gradient = max(min(gradient * scale, limit), -limit);
      store(out + at, weight - stepFor(gradient, at));
    }
  };

  const auto renew = [&](size_t slot, size_t at, V value, V share) __attribute__((always_inline)) {
    const V old = slots.get(slot, at);
    return slots.set(slot, at, old + (value - old) * share);
  };
  const V meanRenewal = all(1 - update.momentum);

  if (update.rule == UpdateRule::Sgd) {
    descend([&](V gradient, size_t at) {
      const V step = gradient * rate;
      if (!hasMomentum) return step;
      const V moving = slots.set(0, at, slots.get(0, at) * momentum - step);
      return variant ? step - moving * momentum : -moving;
    });
  } else if (update.rule == UpdateRule::Adam) {
    const V corrected = splat(correctedRate<T>(update));
    descend([&](V gradient, size_t at) {
      const V mean = renew(0, at, gradient, meanRenewal);
      V velocity = renew(1, at, gradient * gradient, renewal);
      if (variant) velocity = slots.set(2, at, max(velocity, slots.get(2, at)));
      return mean * corrected / (sqrt(velocity) + epsilon);
    });
  } else if (update.rule == UpdateRule::Adagrad) {
    descend([&](V gradient, size_t at) {
      return rate * gradient / sqrt(slots.set(0, at, slots.get(0, at) + gradient * gradient) + epsilon);
    });
  } else if (update.rule == UpdateRule::Adadelta) {
    descend([&](V gradient, size_t at) {
      const V spread = renew(0, at, gradient * gradient, renewal);
      const V step = sqrt(slots.get(1, at) + epsilon) * gradient / sqrt(spread + epsilon);
      renew(1, at, step * step, renewal);
      return rate * step;
    });
  } else if (update.rule == UpdateRule::Adamax) {
    const V filled = splat(filledShare<T>(update, update.momentum));
    descend([&](V gradient, size_t at) {
      const V norm = slots.set(1, at, max(retention * slots.get(1, at), abs(gradient)));
      return rate * renew(0, at, gradient, meanRenewal) / (filled * (norm + epsilon));
    });
  } else if (update.rule == UpdateRule::Nadam) {
    const V meanShare = all(update.meanShare), gradientShare = all(update.gradientShare);
    const V filled = splat(filledShare<T>(update, update.retention));
    descend([&](V gradient, size_t at) {
      const V ahead = meanShare * renew(0, at, gradient, meanRenewal) + gradientShare * gradient;
      return ahead * rate / (sqrt(renew(1, at, gradient * gradient, renewal) / filled) + epsilon);
    });
  } else {
    descend([&](V gradient, size_t at) {
      V spread = slots.set(0, at, retention * slots.get(0, at) + renewal * (gradient * gradient));
      if (variant) {
        const V mean = slots.set(1, at, retention * slots.get(1, at) + renewal * gradient);
        spread -= mean * mean;
      }
      const V step = rate * gradient / sqrt(spread + epsilon);
      if (!hasMomentum) return step;
      if (variant) return slots.set(2, at, momentum * slots.get(2, at) + step);
      return slots.set(1, at, momentum * slots.get(1, at) + step);
    });
  }
}

template <class T>
void updateLoop(const Tile& tile) {
  const auto& update = tile.with<Update>();
  const size_t slotCount = update.slotCount();
  const size_t count = std::min(tile.count, update.size - tile.position);
  const size_t rest = count % kLanes<T>, whole = count - rest;
  Slots<T> slots{};
  for (size_t i = 0; i < slotCount; ++i) {
    slots.before[i] = static_cast<const T*>(update.slots[i]) + tile.position;
    slots.after[i] = static_cast<T*>(update.newSlots[i]) + tile.position;
  }
  updateVectors(update, tile.output<T>(), tile.input<T>(0), tile.input<T>(1), slots, whole);
  if (rest == 0) return;

  // The pipeline pads the weights and the gradients, but does not know of the state.
  T padded[Update::kMostSlots][kLanes<T>] = {};
  const Slots<T> last{{padded[0], padded[1], padded[2]}, {padded[0], padded[1], padded[2]}};
  for (size_t i = 0; i < slotCount; ++i) std::memcpy(padded[i], slots.before[i] + whole, rest * sizeof(T));
  updateVectors(update, tile.output<T>() + whole, tile.input<T>(0) + whole, tile.input<T>(1) + whole, last, rest);
  for (size_t i = 0; i < slotCount; ++i) std::memcpy(slots.after[i] + whole, padded[i], rest * sizeof(T));
}

}  // namespace

void scheduleMomentum(Update& update) {
  const auto momentumAt = [&](uint64_t step) { return update.momentum * (1 - 0.5 * wholePower(0.96, step + 1)); };
  // The product of all momenta so far is only taken from 1, so it stops counting once it is below a last bit.
  double product = 1;
  for (uint64_t step = 0; step <= update.step && product > 0x1p-54; ++step) product *= momentumAt(step);
  const double next = momentumAt(update.step + 1);
  update.meanShare = next / (1 - product * next);
  update.gradientShare = (1 - momentumAt(update.step)) / (1 - product);
}

Value updateWeights(Pipeline& pipeline, Value weights, Value gradients, const Update& update) {
  const Loop loop = weights.dtype == DType::Float64 ? updateLoop<double> : updateLoop<float>;
  return pipeline.apply(loop, weights.dtype, {weights, gradients}, &update);
}

}  // namespace tensorcast
