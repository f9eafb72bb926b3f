#pragma once

#include "graph/fusion.h"

namespace tensorcast {

/// Attention whose operands are read, and whose result is written, with their axes in any order. Its inputs are the
/// queries, the keys, the values, and then the operands of the adjustments.
struct FusedAttention final : Fusion {
  /// What each axis of a tensor is. The axes of the scores stand for themselves: the batch and heads, then the queries,
  /// and the keys last. The number after those is the axis that only this side of the softmax has.
  using Roles = Shape;

  /// An elementwise op on the scores, such as a scale or a mask.
  struct Adjustment {
    const OpDef* op;
    /// The position of each operand among the inputs, or kScores.
    std::vector<size_t> operands;
    bool afterSoftmax;
  };
  static constexpr size_t kScores = SIZE_MAX;

  Roles queries, keys, values, result;
  std::vector<Adjustment> adjustments;

  bool run(const Call& call, std::span<Tensor> results) override;
};

}  // namespace tensorcast
