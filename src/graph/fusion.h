#pragma once

#include "tensorcast/ops.h"

namespace tensorcast {

/// A quicker way to do the work of several steps, for the shapes that it expects.
class Fusion {
 public:
  Fusion() = default;
  Fusion(const Fusion&) = delete;
  Fusion& operator=(const Fusion&) = delete;
  virtual ~Fusion() = default;

  /// Sets one result for each output. If it gives false or refuses, the original steps run in its place.
  virtual bool run(const Call& call, std::span<Tensor> results) = 0;
  /// Lets go of whatever it has kept from one pass of a loop for the next.
  virtual void finishRun() {}
};

}  // namespace tensorcast
