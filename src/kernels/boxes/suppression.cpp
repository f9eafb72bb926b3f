#include "kernels/boxes/suppression.h"

#include <algorithm>
#include <cstring>
#include <functional>

#include "numeric/elementary.h"
#include "tensorcast/tensor.h"

namespace tensorcast {
namespace {

using namespace simd;

/// Four boxes. Lanes that hold none have no area, so they overlap nothing.
struct Boxes {
  F32 top, left, bottom, right;

  static Boxes repeating(const float* corners) {
    const F32 y0 = splat(corners[0]), x0 = splat(corners[1]), y1 = splat(corners[2]), x1 = splat(corners[3]);
    return {min(y0, y1), min(x0, x1), max(y0, y1), max(x0, x1)};
  }

  void set(size_t lane, const Boxes& box) {
    const auto here = U32{0, 1, 2, 3} == static_cast<uint32_t>(lane);
    *this = {select(here, box.top, top), select(here, box.left, left), select(here, box.bottom, bottom),
             select(here, box.right, right)};
  }

  TC_INLINE F32 area() const { return (bottom - top) * (right - left); }

  /// Intersection over union.
  TC_INLINE F32 overlap(const Boxes& other) const {
    const F32 height = max(min(bottom, other.bottom) - max(top, other.top), F32{});
    const F32 width = max(min(right, other.right) - max(left, other.left), F32{});
    const F32 shared = height * width;
    return select((area() > 0) & (other.area() > 0), shared / (area() + other.area() - shared), F32{});
  }
};

struct Candidate {
  float score;
  int32_t index;
  /// How many of the chosen boxes have lowered the score already.
  size_t compared;

  bool operator<(const Candidate& other) const {
    return score == other.score ? index > other.index : score < other.score;
  }
};

bool overlapsAny(const Boxes& box, const Boxes* chosen, size_t count, float threshold) {
  // The latest boxes have the closest scores, and so are the likeliest to overlap.
  for (size_t group = (count + 3) / 4; group-- > 0;) {
    if (wasm_v128_any_true(box.overlap(chosen[group]) > threshold)) return true;
  }
  return false;
}

float softenedScore(const Candidate& candidate, const Boxes& box, const Boxes* chosen, size_t count,
                    const Suppression& rule) {
  float score = candidate.score;
  float weights[4];
  for (size_t i = count; i-- > candidate.compared && score > rule.scoreThreshold;) {
    if (i + 1 == count || i % 4 == 3) {
      const F32 overlap = box.overlap(chosen[i / 4]);
      store(weights, -0.5F / rule.sigma * overlap * overlap);
      mapInStages<Exp>(weights, weights, 4);
    }
    score *= weights[i % 4];
  }
  return score;
}

}  // namespace

size_t nonMaxSuppression(int32_t* indices, float* chosenScores, size_t most, const float* boxes, const float* scores,
                         size_t count, const Suppression& rule) {
  const Buffer queue(int64_t{sizeof(Candidate)} * count);
  const Buffer kept(int64_t{sizeof(Boxes)} * (std::min(most, count) / 4 + 1));
  std::memset(kept.data(), 0, kept.size());
  auto* const chosen = reinterpret_cast<Boxes*>(kept.data());
  auto* const first = reinterpret_cast<Candidate*>(queue.data());
  Candidate* last = first;
  const auto offer = [&](Candidate candidate) {
    if (!(candidate.score > rule.scoreThreshold)) return;
    *last++ = candidate;
    std::push_heap(first, last);
  };
  for (size_t i = 0; i < count; ++i) offer({scores[i], static_cast<int32_t>(i), 0});

  size_t found = 0;
  while (found < most && last != first) {
    std::pop_heap(first, last);
    const Candidate best = *--last;
    const Boxes box = Boxes::repeating(boxes + 4 * static_cast<size_t>(best.index));
    if (rule.sigma > 0) {
      if (rule.softDrops && overlapsAny(box, chosen, found, rule.overlapThreshold)) continue;
      const float score = softenedScore(best, box, chosen, found, rule);
      if (score != best.score) {
        offer({score, best.index, found});
        continue;
      }
    } else if (overlapsAny(box, chosen, found, rule.overlapThreshold)) {
      continue;
    }
    chosen[found / 4].set(found % 4, box);
    indices[found] = best.index;
    chosenScores[found++] = best.score;
  }
  return found;
}

std::vector<Detection> suppressEachClass(const ClassScores& scored, size_t perClass, size_t most,
                                         const Suppression& rule) {
  const size_t count = scored.count;
  const Tensor origins = Tensor::allocate(DType::Int32, {2, count});
  const Tensor numbers = Tensor::allocate(DType::Float32, {6, count});
  auto* const rows = origins.data<int32_t>();
  int32_t* const chosen = rows + count;
  auto* const scores = numbers.data<float>();
  float* const chosenScores = scores + count;
  float* const boxes = chosenScores + count;
  std::vector<Detection> best;
  for (size_t label = 0; label < scored.classes; ++label) {
    const auto boxOf = [&](size_t row) {
      return scored.boxes + 4 * (scored.sharesBoxes ? row : row * scored.classes + label);
    };
    // Once the list is full, a box below its last score can neither enter it nor suppress one that does.
    const float least = best.size() == most ? best.back().score : rule.scoreThreshold;
    size_t offered = 0;
    for (size_t row = 0; row < count; ++row) {
      const float score = scored.scores[row * scored.classes + label];
      if (!(score > least)) continue;
      rows[offered] = static_cast<int32_t>(row);
      scores[offered] = score;
      store(boxes + 4 * offered++, load(boxOf(row)));
    }
    const size_t found = nonMaxSuppression(chosen, chosenScores, perClass, boxes, scores, offered, rule);
    for (size_t i = 0; i < found; ++i) {
      const auto place = std::ranges::upper_bound(best, chosenScores[i], std::greater{}, &Detection::score);
      best.insert(place, {boxOf(rows[chosen[i]]), chosenScores[i], label});
      if (best.size() > most) best.pop_back();
    }
  }
  return best;
}

}  // namespace tensorcast
