#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "numeric/simd.h"
#include "tensorcast/dtype.h"

namespace tensorcast {

/// Loops work in groups of this many elements, so they need no scalar tail.
inline constexpr size_t kGroup = 16;

constexpr size_t roundUp(size_t count, size_t multiple) { return (count + multiple - 1) / multiple * multiple; }

/// A run of elements for a loop. Every array is contiguous and has room for `count` rounded up to a whole group.
struct Tile {
  void* out;
  const void* in[3];
  /// At least 1.
  size_t count;
  /// The flat index of the first element in its tensor.
  size_t position;
  const void* context;

  template <class T>
  T* output() const {
    return static_cast<T*>(out);
  }
  template <class T>
  const T* input(size_t index) const {
    return static_cast<const T*>(in[index]);
  }
  template <class T>
  const T& with() const {
    return *static_cast<const T*>(context);
  }
};

using Loop = void (*)(const Tile&);

/// Calls body(out, a, b) at every kStep elements. Inputs that the loop lacks are not to be read.
template <size_t kStep, class Out, class A, class B = A, class Body>
TC_INLINE void forEachStep(const Tile& tile, Body body) {
  static_assert(kGroup % kStep == 0);
  Out* out = tile.output<Out>();
  const A* a = tile.input<A>(0);
  const B* b = tile.input<B>(1);
  const Out* const end = out + tile.count;
  do {
    body(out, a, b);
    out += kStep;
    a += kStep;
    b += kStep;
  } while (out < end);
}

/// Fills the output with the vectors that compute(a, b) returns, kUnroll of them to an iteration where a group allows.
template <class Out, class In, size_t kUnroll = 2, class Compute>
TC_INLINE void mapPointers(const Tile& tile, Compute compute) {
  constexpr size_t kLanes = simd::kLanes<Out>;
  constexpr size_t kStep = std::min(kGroup, kUnroll * kLanes);
  forEachStep<kStep, Out, In>(tile, [&](Out* out, const In* a, const In* b) __attribute__((always_inline)) {
    TC_UNROLL for (size_t i = 0; i < kStep; i += kLanes) simd::store(out + i, compute(a + i, b + i));
  });
}

/// The loop of a stateless function from one vector of T to another.
template <class T, class Function, size_t kUnroll = 2>
void unaryLoop(const Tile& tile) {
  mapPointers<T, T, kUnroll>(tile, [](const T* a, const T*) { return Function{}(simd::load(a)); });
}

/// The loop of a stateless function from two vectors of T to a third.
template <class T, class Function, size_t kUnroll = 2>
void binaryLoop(const Tile& tile) {
  mapPointers<T, T, kUnroll>(tile, [](const T* a, const T* b) { return Function{}(simd::load(a), simd::load(b)); });
}

/// Runs a real loop over both parts of complex numbers.
template <Loop kLoop>
void onBothParts(const Tile& tile) {
  Tile parts = tile;
  parts.count *= 2;
  kLoop(parts);
}

/// Calls visit(T{}) with the C++ type of bool, a plain integer, float32 or float64.
template <class Visit>
TC_INLINE auto withElementType(DType dtype, Visit visit) {
  switch (dtype) {
    case DType::Int8:
      return visit(int8_t{});
    case DType::Int16:
      return visit(int16_t{});
    case DType::UInt16:
      return visit(uint16_t{});
    case DType::Int32:
      return visit(int32_t{});
    case DType::UInt32:
      return visit(uint32_t{});
    case DType::Int64:
      return visit(int64_t{});
    case DType::UInt64:
      return visit(uint64_t{});
    case DType::Float32:
      return visit(float{});
    case DType::Float64:
      return visit(double{});
    default:
      return visit(uint8_t{});
  }
}

/// For arithmetic that wraps, where signed and unsigned integers can share one loop.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, simd::Bits<T>, T>;

}  // namespace tensorcast
