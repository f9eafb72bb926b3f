#pragma once

#include <array>
#include <cstddef>
#include <numbers>

namespace tensorcast {

/// Wasm's long double has 113 bits. It is used only while compiling.
using Quad = long double;

/// The coefficients of the polynomial that equals `function` at the Chebyshev nodes of [low, high], which is close to
/// the best one of its degree there.
template <class Float, size_t kTerms>
consteval std::array<Float, kTerms> chebyshevFit(Quad (*function)(Quad), Quad low, Quad high) {
  Quad nodes[kTerms];
  Quad table[kTerms];
  for (size_t i = 0; i < kTerms; ++i) {
    const Quad angle = std::numbers::pi * (2 * i + 1) / (2 * kTerms);
    Quad cosine = 1;
    for (int n = 24; n > 0; n -= 2) cosine = 1 - cosine * angle * angle / (n * (n - 1));
    nodes[i] = low + (high - low) * (1 - cosine) / 2;
    table[i] = function(nodes[i]);
  }
  // Newton's divided differences, which are then multiplied out.
  for (size_t order = 1; order < kTerms; ++order) {
    for (size_t i = kTerms - 1; i >= order; --i) table[i] = (table[i] - table[i - 1]) / (nodes[i] - nodes[i - order]);
  }
  for (size_t node = kTerms - 1; node-- > 0;) {
    for (size_t i = node; i + 1 < kTerms; ++i) table[i] -= nodes[node] * table[i + 1];
  }
  std::array<Float, kTerms> coefficients{};
  for (size_t i = 0; i < kTerms; ++i) coefficients[i] = static_cast<Float>(table[i]);
  return coefficients;
}

}  // namespace tensorcast
