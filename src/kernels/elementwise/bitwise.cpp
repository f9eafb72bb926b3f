#include "kernels/elementwise/bitwise.h"

#include <functional>

#include "kernels/elementwise/arithmetic.h"

namespace tensorcast {
namespace {

/// One loop serves every width. The context is the operands' DTypeInfo.
template <class Function>
void onBytes(const Tile& tile) {
  Tile bytes = tile;
  bytes.count *= tile.with<DTypeInfo>().bits / 8;
  binaryLoop<uint8_t, Function>(bytes);
}

template <class Function>
Value bitwise(Pipeline& pipeline, Value a, Value b) {
  return pipeline.apply(onBytes<Function>, a.dtype, {a, b}, &info(a.dtype));
}

/// Wasm shifts every lane of a vector by the same distance, so this goes an element at a time. The context is the
/// operands' DTypeInfo.
template <class T, bool kLeft>
void shiftLoop(const Tile& tile) {
  const T furthest = tile.with<DTypeInfo>().bits - 1;
  forEachStep<1, T, T>(tile, [=](T* out, const T* x, const T* distance) {
    const T places = std::clamp<T>(*distance, 0, furthest);
    *out = kLeft ? static_cast<T>(static_cast<Wrapping<T>>(*x) << places) : *x >> places;
  });
}

template <bool kLeft>
Value shift(Pipeline& pipeline, Value x, Value distance) {
  using enum DType;
  const DTypeInfo* context = &info(x.dtype);
  if (x.dtype == UInt64) return applyIn(pipeline, UInt64, shiftLoop<uint64_t, kLeft>, x, distance, context);
  if (x.dtype == Int64 || x.dtype == UInt32) {
    return applyIn(pipeline, Int64, shiftLoop<int64_t, kLeft>, x, distance, context);
  }
  return applyIn(pipeline, Int32, shiftLoop<int32_t, kLeft>, x, distance, context);
}

}  // namespace

Value bitwiseAnd(Pipeline& pipeline, Value a, Value b) { return bitwise<std::bit_and<>>(pipeline, a, b); }
Value bitwiseOr(Pipeline& pipeline, Value a, Value b) { return bitwise<std::bit_or<>>(pipeline, a, b); }
Value bitwiseXor(Pipeline& pipeline, Value a, Value b) { return bitwise<std::bit_xor<>>(pipeline, a, b); }
Value invert(Pipeline& pipeline, Value x) { return bitwiseXor(pipeline, x, pipeline.constant(x.dtype, UINT64_MAX)); }

Value leftShift(Pipeline& pipeline, Value x, Value distance) { return shift<true>(pipeline, x, distance); }
Value rightShift(Pipeline& pipeline, Value x, Value distance) { return shift<false>(pipeline, x, distance); }

}  // namespace tensorcast
