#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tensorcast {

struct Suppression {
  /// A box that overlaps a chosen one by more than this share of their union is dropped.
  float overlapThreshold;
  /// A box is chosen only while its score is above this.
  float scoreThreshold;
  /// Above zero, an overlap lowers a score by a Gaussian of this width instead of dropping the box (Soft-NMS).
  float sigma;
  /// Whether Soft-NMS still drops the boxes that overlap by more than the threshold.
  bool softDrops = false;
};

/// Chooses up to `most` boxes in order of falling score, and of equal scores the earlier one. A box is any two
/// opposite corners, as (y, x, y, x). Writes their indices and their last scores, and says how many there are.
size_t nonMaxSuppression(int32_t* indices, float* chosenScores, size_t most, const float* boxes, const float* scores,
                         size_t count, const Suppression& rule);

/// One image's boxes [count, 1 or classes, 4] and scores [count, classes].
struct ClassScores {
  const float* boxes;
  const float* scores;
  size_t count, classes;
  bool sharesBoxes;
};

struct Detection {
  const float* box;
  float score;
  size_t label;
};

/// Chooses up to `perClass` boxes of each class, and gives the best `most` of them all, by falling score.
std::vector<Detection> suppressEachClass(const ClassScores& scored, size_t perClass, size_t most,
                                         const Suppression& rule);

}  // namespace tensorcast
