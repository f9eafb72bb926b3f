#pragma once

#include "kernels/pipeline/pipeline.h"
#include "kernels/reduce/axis_span.h"
#include "kernels/reduce/reduce.h"

/// The groups of elements that share a quantization scale, when they are blocks along one axis.
namespace tensorcast {

struct Blocks {
  AxisSpan span;
  /// The last block along the axis may be shorter.
  size_t blockSize;
  /// One float32 per block, for spreadOverBlocks.
  const float* parameters = nullptr;

  size_t count() const { return (span.length + blockSize - 1) / blockSize; }
};

/// Reduces each block of `x` to a float32.
void reduceBlocks(Reduction reduction, float* out, const Tensor& x, const Blocks& blocks);

/// Gives each element its block's parameter. `blocks` must outlive the run.
Value spreadOverBlocks(Pipeline& pipeline, const Blocks& blocks);

}  // namespace tensorcast
