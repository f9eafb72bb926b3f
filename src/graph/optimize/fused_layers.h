#pragma once

#include <memory>

#include "kernels/narrow/narrow_weights.h"
#include "kernels/products/epilogue.h"
#include "kernels/products/packed_filter.h"
#include "tensorcast/ops.h"

namespace tensorcast {

/// A float32 convolution or matrix product with constant weights, and the elementwise ops that follow it.
struct Layer {
  /// The op still checks the input's shape, and gives the output's.
  const OpDef* op;
  std::vector<double> attributes;
  /// It keeps its values only if it is depthwise, or they are narrow.
  Tensor weights;
  FilterSizes sizes;
  /// Null if `weights` are kept.
  std::shared_ptr<const PackedFilter> packed;
  bool isConvolution;
  /// Whether it may round otherwise than its op does.
  bool reassociates;
  /// Whether the step's second input is added.
  bool hasAddend = false;
  Epilogue epilogue = {};
  /// What the epilogue's arrays point into.
  Tensor scale = {}, bias = {}, slopes = {};

  const NarrowWeights* narrow() const { return NarrowWeights::in(weights); }
  bool isDepthwise() const { return packed == nullptr && narrow() == nullptr; }
};

/// One layer, or a depthwise one with its neighbours. Only the last may have an addend.
struct FusedLayers {
  std::vector<Layer> layers;

  /// If nothing needs the addend afterward, the result may be written over it.
  Tensor run(const Call& call, bool addendIsSpare) const;
};

}  // namespace tensorcast
