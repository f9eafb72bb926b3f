#include "kernels/reduce/layer_norm.h"

#include <cmath>

#include "kernels/reduce/reduce_loops.h"

namespace tensorcast {
namespace {

using namespace simd;

constexpr size_t kStep = kLanes<float>;

float meanOf(const float* row, size_t length) {
  const size_t vectors = length < 4 * kStep ? 0 : length / kStep;
  float sum =
      vectors == 0
          ? 0
          : reduce_loops::acrossLanes<lane_ops::Sum>(reduce_loops::reduceVectors<float, lane_ops::Sum>(row, vectors));
  for (size_t i = vectors * kStep; i < length; ++i) sum += row[i];
  return sum / static_cast<float>(length);
}

void normalizeRow(const LayerNorm& norm, float* out, const float* in) {
  const float mean = meanOf(in, norm.length);
  mapElements(out, norm.length, [&](auto read) { return (read(in) - mean) * (read(in) - mean); });
  const float factor = 1 / std::sqrt(meanOf(out, norm.length) + norm.epsilon);
  const float* const scale = norm.scale;
  const float* const offset = norm.offset;
  mapElements(out, norm.length, [&](auto read) { return (read(in) - mean) * factor * read(scale) + read(offset); });
}

}  // namespace

void LayerNorm::run(const Context& context, float* out, const float* in, size_t rows) const {
  context.parallelFor(rows, grainFor(uint64_t{length} * 8), [&](size_t begin, size_t end, size_t /*thread*/) {
    for (size_t row = begin; row < end; ++row) normalizeRow(*this, out + row * length, in + row * length);
  });
}

}  // namespace tensorcast
