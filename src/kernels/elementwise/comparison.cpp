#include "kernels/elementwise/comparison.h"

#include <functional>

#include "kernels/elementwise/cast.h"

namespace tensorcast {
namespace {

using namespace simd;

struct Less {
  template <class V>
  TC_INLINE auto operator()(V a, V b) const {
    return less(a, b);
  }
};

/// The masks of kVectors comparisons, packed into one vector of narrower lanes.
template <size_t kVectors, class T, class Predicate>
TC_INLINE v128_t packedMasks(const T* a, const T* b) {
  if constexpr (kVectors == 1) {
    return Predicate{}(load(a), load(b));
  } else {
    constexpr size_t kHalf = kVectors / 2 * kLanes<T>;
    const v128_t low = packedMasks<kVectors / 2, T, Predicate>(a, b);
    const v128_t high = packedMasks<kVectors / 2, T, Predicate>(a + kHalf, b + kHalf);
    // Every byte of a mask is alike, so one kind of narrowing serves all widths.
    return wasm_i8x16_narrow_i16x8(low, high);
  }
}

/// The context says whether to negate the result.
template <class T, class Predicate>
void comparisonLoop(const Tile& tile) {
  const U8 negation = splat<uint8_t>(tile.with<bool>() ? 1 : 0);
  mapPointers<uint8_t, T>(tile, [=](const T* a, const T* b) {
    return (as<uint8_t>(packedMasks<sizeof(T), T, Predicate>(a, b)) & 1) ^ negation;
  });
}

/// The context is the elements' DTypeInfo.
void chooseLoop(const Tile& tile) {
  const size_t width = (tile.with<DTypeInfo>().bits + 7U) / 8U;
  const auto perVector = static_cast<uint8_t>(16 / width);
  const U8 firstOwners =
      wasm_u8x16_shr(U8{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}, std::countr_zero(width));
  auto* out = tile.output<uint8_t>();
  const auto* a = tile.input<uint8_t>(1);
  const auto* b = tile.input<uint8_t>(2);
  const auto* condition = tile.input<uint8_t>(0);
  for (const uint8_t* end = condition + tile.count; condition < end; condition += kGroup) {
    const v128_t masks = load(condition) != 0;
    U8 owners = firstOwners;
    for (size_t i = 0; i < width; ++i, owners += perVector, out += 16, a += 16, b += 16) {
      store(out, select(wasm_i8x16_swizzle(masks, owners), load(a), load(b)));
    }
  }
}

constexpr bool kNegations[2] = {false, true};

Value applyComparison(Pipeline& pipeline, Loop loop, Value a, Value b, bool negate, DType result = DType::Bool) {
  return pipeline.apply(loop, result, {a, b}, &kNegations[negate ? 1 : 0]);
}

Value equality(Pipeline& pipeline, Value a, Value b, bool negate) {
  if (kComplex.has(a.dtype)) {
    const Loop parts = a.dtype == DType::Complex64 ? onBothParts<comparisonLoop<float, std::equal_to<>>>
                                                   : onBothParts<comparisonLoop<double, std::equal_to<>>>;
    a = applyComparison(pipeline, parts, a, b, false, DType::UInt16);
    b = pipeline.constant(DType::UInt16, uint16_t{0x0101});
  }
  const Loop loop =
      withElementType(a.dtype, []<class T>(T) -> Loop { return comparisonLoop<Wrapping<T>, std::equal_to<>>; });
  return applyComparison(pipeline, loop, a, b, negate);
}

Value order(Pipeline& pipeline, Value a, Value b, bool orEqual) {
  if (orEqual && !isInteger(a.dtype)) {
    const Loop loop = a.dtype == DType::Float32 ? comparisonLoop<float, std::less_equal<>>
                                                : comparisonLoop<double, std::less_equal<>>;
    return applyComparison(pipeline, loop, a, b, false);
  }
  const Loop loop = withElementType(a.dtype, []<class T>(T) -> Loop { return comparisonLoop<T, Less>; });
  return orEqual ? applyComparison(pipeline, loop, b, a, true) : applyComparison(pipeline, loop, a, b, false);
}

}  // namespace

Value compare(Pipeline& pipeline, Comparison comparison, Value a, Value b) {
  using enum Comparison;
  a = cast(pipeline, a, computeType(a.dtype));
  b = cast(pipeline, b, a.dtype);
  if (comparison == Equal || comparison == NotEqual) return equality(pipeline, a, b, comparison == NotEqual);
  if (comparison == Greater || comparison == GreaterEqual) std::swap(a, b);
  return order(pipeline, a, b, comparison == LessEqual || comparison == GreaterEqual);
}

Value choose(Pipeline& pipeline, Value condition, Value a, Value b) {
  return pipeline.apply(chooseLoop, a.dtype, {condition, a, b}, &info(a.dtype));
}

}  // namespace tensorcast
