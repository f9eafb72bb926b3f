#pragma once

#include <span>

#include "kernels/matrix/matmul.h"

namespace tensorcast {

/// softmax(queries times keys) times values, in float32, for a few queries at a time, so that their scores stay in the
/// cache and are never whole.
class Attention {
 public:
  struct Sizes {
    size_t heads, queries, keys, depth, valueDepth;
  };
  /// The queries are [queries, depth] and the results [queries, valueDepth], both by rows. The keys are [depth, keys],
  /// and the values [keys, valueDepth].
  struct Head {
    MatrixView queries, keys, values;
    float* out;
    size_t outStride;
  };
  /// Some rows of one head's scores.
  struct Scores {
    size_t head, firstQuery, queries;
    float* data;
  };

  /// Softmax needs this many.
  static constexpr size_t kLeastKeys = 16;

  virtual Head headAt(size_t index) const = 0;
  /// Writes the scores to `out` as they are after what comes before the softmax, or after it, such as a scale and a
  /// mask. It gives false if there is nothing to do. It runs on any thread.
  virtual bool adjust(float* out, const Scores& scores, bool afterSoftmax) const = 0;

  void attend(const Context& context, const Sizes& sizes) const;

 protected:
  ~Attention() = default;
};

}  // namespace tensorcast
