#pragma once

#include "numeric/generators.h"

/// Philox and ThreeFry a word at a time, as their paper states them.
namespace tensorcast::test {

uint32_t wordOf(const RandomStream& stream, uint64_t index);

/// The number in [0, 1) that a stochastic cast compares the fraction of element `index` with.
double thresholdOf(const RandomStream& stream, uint64_t index, bool isFloat64);

}  // namespace tensorcast::test
