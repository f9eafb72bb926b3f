#pragma once

#include <cstring>

#include "kernels/pipeline/lane_ops.h"
#include "kernels/pipeline/loop.h"

/// The two shapes of reduction that all others are built from.
namespace tensorcast::reduce_loops {

using namespace simd;

/// No accumulator takes more than this many values in a row, which bounds rounding error as NumPy's sum does.
inline constexpr size_t kMostInSequence = 16;

template <class T, class Op>
TC_INLINE T combine(T a, T b) {
  if constexpr (std::is_floating_point_v<T> && !std::is_same_v<Op, lane_ops::Sum>) {
    return Op{}(splat(a), splat(b))[0];
  } else if constexpr (std::is_same_v<Op, lane_ops::Sum>) {
    return static_cast<T>(a + b);
  } else {
    return std::is_same_v<Op, lane_ops::Maximum> ? std::max(a, b) : std::min(a, b);
  }
}

/// Combines the lanes of a vector, by halves.
template <class Op, class V>
TC_INLINE Lane<V> acrossLanes(V x) {
  const auto with = [&x](v128_t moved) { x = Op{}(x, as<Lane<V>>(moved)); };
  with(wasm_i64x2_shuffle(x, x, 1, 0));
  if constexpr (sizeof(Lane<V>) <= 4) with(wasm_u64x2_shr(x, 32));
  if constexpr (sizeof(Lane<V>) <= 2) with(wasm_u64x2_shr(x, 16));
  if constexpr (sizeof(Lane<V>) == 1) with(wasm_u64x2_shr(x, 8));
  return x[0];
}

/// Reduces a whole number of vectors, at least four, to one.
template <class T, class Op>
Vec<T> reduceVectors(const T* in, size_t vectors) {
  constexpr size_t kStep = kLanes<T>;
  constexpr bool kRounds = std::is_floating_point_v<T> && std::is_same_v<Op, lane_ops::Sum>;
  const Op op{};
  if (kRounds && vectors > 8 * kMostInSequence) {
    const size_t half = roundUp(vectors / 2, 8);
    return op(reduceVectors<T, Op>(in, half), reduceVectors<T, Op>(in + half * kStep, vectors - half));
  }
  Vec<T> partial[4];
  TC_UNROLL for (size_t i = 0; i < 4; ++i) partial[i] = load(in + i * kStep);
  for (in += 4 * kStep, vectors -= 4; vectors >= 8; vectors -= 8, in += 8 * kStep) {
    TC_UNROLL for (size_t i = 0; i < 4; ++i) {
      partial[i] = op(partial[i], op(load(in + i * kStep), load(in + (i + 4) * kStep)));
    }
  }
  for (; vectors > 0; --vectors, in += kStep) partial[0] = op(partial[0], load(in));
  return op(op(partial[0], partial[1]), op(partial[2], partial[3]));
}

/// Reduces each of `rows` contiguous rows to one element.
template <class T, class Op>
void reduceRows(void* output, const void* input, size_t rows, size_t length) {
  const auto* in = static_cast<const T*>(input);
  auto* out = static_cast<T*>(output);
  const size_t vectors = length / kLanes<T>;
  for (; rows > 0; --rows, in += length) {
    T total = Op::template kIdentity<T>;
    if (vectors > 0) {
      Vec<T> lanes = vectors >= 4 ? reduceVectors<T, Op>(in, vectors) : load(in);
      for (size_t i = 1; vectors < 4 && i < vectors; ++i) lanes = Op{}(lanes, load(in + i * kLanes<T>));
      total = combine<T, Op>(total, acrossLanes<Op>(lanes));
    }
    for (size_t i = vectors * kLanes<T>; i < length; ++i) total = combine<T, Op>(total, in[i]);
    *out++ = total;
  }
}

/// Long rows are prefetched best this many at once: 4 or 16 take half as long again.
inline constexpr size_t kStreams = 8;
inline constexpr size_t kLeastStreamed = 64;

/// Sums rows in kStreams runs, each of which goes on where it left off. `width` is a whole number of groups.
inline void sumStreams(float* out, const float* in, size_t rows, size_t stride, size_t width) {
  std::memset(out, 0, width * sizeof(float));
  const size_t run = rows / kStreams;
  for (size_t row = 0; row < run; ++row, in += stride) {
    const float* streams[kStreams];
    TC_UNROLL for (size_t i = 0; i < kStreams; ++i) streams[i] = in + i * run * stride;
    for (float* to = out; to < out + width; advance(to, kGroup)) {
      TC_UNROLL for (size_t column = 0; column < kGroup; column += kLanes<float>) {
        F32 total = load(to + column);
        TC_UNROLL for (const float* stream : streams) total += load(stream + column);
        store(to + column, total);
      }
      TC_UNROLL for (const float*& stream : streams) advance(stream, kGroup);
    }
  }
}

/// For each of `matrices` matrices, reduces its `rows` rows, `stride` elements apart, to one row of `width`.
template <class T, class Op>
void reduceColumns(void* output, const void* input, size_t matrices, size_t rows, size_t stride, size_t width) {
  constexpr size_t kStep = kLanes<T>;
  constexpr T kIdentity = Op::template kIdentity<T>;
  const auto* in = static_cast<const T*>(input);
  auto* out = static_cast<T*>(output);
  for (; matrices > 0; --matrices, in += rows * stride, out += width) {
    if constexpr (std::is_same_v<T, float> && std::is_same_v<Op, lane_ops::Sum>) {
      if (rows % kStreams == 0 && width % kGroup == 0 && width >= kLeastStreamed) {
        sumStreams(out, in, rows, stride, width);
        continue;
      }
    }
    size_t column = 0;
    const auto band = [&]<size_t kVectors>() __attribute__((always_inline)) {
      for (; column + kVectors * kStep <= width; column += kVectors * kStep) {
        Vec<T> total[kVectors];
        TC_UNROLL for (size_t i = 0; i < kVectors; ++i) total[i] = splat(kIdentity);
        for (size_t row = 0; row < rows; ++row) {
          const T* from = in + row * stride + column;
          TC_UNROLL for (size_t i = 0; i < kVectors; ++i) total[i] = Op{}(total[i], load(from + i * kStep));
        }
        TC_UNROLL for (size_t i = 0; i < kVectors; ++i) store(out + column + i * kStep, total[i]);
      }
    };
    if constexpr (std::is_floating_point_v<T>) band.template operator()<4>();
    band.template operator()<1>();
    for (; column < width; ++column) {
      T total = kIdentity;
      for (size_t row = 0; row < rows; ++row) total = combine<T, Op>(total, in[row * stride + column]);
      out[column] = total;
    }
  }
}

}  // namespace tensorcast::reduce_loops
