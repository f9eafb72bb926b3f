#pragma once

#include <cstddef>
#include <cstdint>

namespace tensorcast {

/// Rows of at least eight floats, and where their 16-bit codes go. Strides count elements.
struct RowNarrowing {
  const float* rows;
  size_t count, length, stride;
  int16_t* codes;
  size_t codeStride;
};

/// Rounds each row to whole steps, so that its largest magnitude is 32767 of them. Writes what a step of each stands
/// for, and then anything up to a multiple of four. That is NaN for a row that is not finite, or is of extreme size.
void narrowRows(const RowNarrowing& narrowing, float* steps);

}  // namespace tensorcast
