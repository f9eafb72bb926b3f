#include "kernels/narrow/narrow_rows.h"

#include <cmath>

#include "kernels/integer/codes.h"

namespace tensorcast {
namespace {

using namespace simd;

constexpr size_t kRows = kLanes<float>;
/// Between these, neither a step nor its square leaves the range of float32.
constexpr float kLeastLargest = 1e-12F;
constexpr float kMostLargest = 1e12F;

/// Calls visit(k) for runs of eight that cover a row. The last may overlap the one before.
template <class Visit>
TC_INLINE void forEachEight(size_t length, Visit visit) {
  const size_t last = length - kCodeLanes;
  for (size_t k = 0; k < last; k += kCodeLanes) visit(k);
  visit(last);
}

/// The largest magnitude of each of four rows, or NaN.
TC_INLINE F32 largestOf(const float* const (&rows)[kRows], size_t length) {
  // As integers, magnitudes keep their order, and NaN is above infinity.
  I32 magnitude = splat(INT32_MAX);
  asm("" : "+r"(magnitude));
  I32 most[kRows] = {};
  forEachEight(length, [&](size_t k) __attribute__((always_inline)) {
    TC_UNROLL for (size_t i = 0; i < 2 * kRows; ++i) {
      most[i / 2] = max(most[i / 2], as<int32_t>(load(rows[i / 2] + k + i % 2 * kLanes<float>)) & magnitude);
    }
  });
  transpose(most);
  return as<float>(max(max(most[0], most[1]), max(most[2], most[3])));
}

}  // namespace

void narrowRows(const RowNarrowing& narrowing, float* steps) {
  const auto [first, count, length, stride, codes, codeStride] = narrowing;
  F32 rounder = splat(FloatTraits<float>::kRounder);
  asm("" : "+r"(rounder));
  for (size_t top = 0; top < count; top += kRows) {
    const float* rows[kRows];
    TC_UNROLL for (size_t i = 0; i < kRows; ++i) rows[i] = first + std::min(top + i, count - 1) * stride;
    const F32 largest = largestOf(rows, length);
    const auto fits = (largest > kLeastLargest) & (largest < kMostLargest);
    store(steps + top, select(fits | (largest == 0), largest * (1.0F / INT16_MAX), splat(NAN)));
    float factors[kRows];
    store(factors, select(fits, float{INT16_MAX} / largest, F32{}));
    for (size_t i = 0; i < std::min(kRows, count - top); ++i) {
      const F32 factor = splat(factors[i]);
      const float* const row = first + (top + i) * stride;
      int16_t* const out = codes + (top + i) * codeStride;
      const auto four = [&](size_t k) __attribute__((always_inline)) {
        return as<int32_t>(load(row + k) * factor + rounder) - as<int32_t>(rounder);
      };
      forEachEight(length, [&](size_t k) __attribute__((always_inline)) {
        store(out + k, wasm_i16x8_narrow_i32x4(four(k), four(k + kLanes<float>)));
      });
    }
  }
}

}  // namespace tensorcast
