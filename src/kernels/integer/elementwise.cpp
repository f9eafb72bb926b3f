#include "kernels/integer/elementwise.h"

#include <cmath>

namespace tensorcast {
namespace {

using namespace simd;

/// The loop of steps(a, b, first factor, second factor), on vectors of differences from the zero points.
template <class Code, class Steps>
void binaryCodeLoop(const Tile& tile) {
  const auto& terms = tile.with<CodeTerms>();
  const CodeReader<Code> readA(terms.inputs[0]);
  const CodeReader<Code> readB(terms.inputs[1]);
  const CodeWriter<Code> writer(terms.output);
  const F32 first = splat(terms.factors[0]);
  const F32 second = splat(terms.factors[1]);
  const auto eight = [&](const Code* a, const Code* b) __attribute__((always_inline)) {
    const I16 left = readA(a);
    const I16 right = readB(b);
    return writer.round(Steps{}(extended<0>(left), extended<0>(right), first, second),
                        Steps{}(extended<1>(left), extended<1>(right), first, second));
  };
  forEachStep<kGroup, Code, Code>(tile, [&](Code* out, const Code* a, const Code* b) __attribute__((always_inline)) {
    writer.write(out, eight(a, b), eight(a + kCodeLanes, b + kCodeLanes));
  });
}

struct Sum {
  TC_INLINE F32 operator()(I32 a, I32 b, F32 first, F32 second) const {
    return toFloats(a) * first + toFloats(b) * second;
  }
};

struct Product {
  TC_INLINE F32 operator()(I32 a, I32 b, F32 first, F32 /*second*/) const { return toFloats(a) * toFloats(b) * first; }
};

struct Prelu {
  TC_INLINE F32 operator()(I32 x, I32 slope, F32 first, F32 second) const {
    return toFloats(x) * select(x >> 31, toFloats(slope) * second, first);
  }
};

template <class Steps>
Value applyBinary(Pipeline& pipeline, Value a, Value b, const CodeTerms& terms) {
  const Loop loop = withCodeType(terms.output, []<class Code>(Code) -> Loop { return binaryCodeLoop<Code, Steps>; });
  return pipeline.apply(loop, terms.output.dtype, {a, b}, &terms);
}

/// Factors below 2 fit an int16 with this many bits of fraction, which puts a sum within 1/64 of a step.
constexpr int kFractionBits = 14;

/// Adds bytes in fixed point, with one dot product for both terms.
void addBytesLoop(const Tile& tile) {
  const auto& terms = tile.with<CodeTerms>();
  const CodeReader<int8_t> readA(terms.inputs[0]);
  const CodeReader<int8_t> readB(terms.inputs[1]);
  const CodeRange& range = terms.output;
  const CodeWriter<int8_t> writer(range);
  const auto fixed = [](float factor) {
    return splat(static_cast<int16_t>(std::nearbyint(factor * (1 << kFractionBits))));
  };
  const I16 factors = zip<0>(fixed(terms.factors[0]), fixed(terms.factors[1]));
  const I32 offset = splat((2 * (range.zeroPoint - range.signedOffset()) + 1) * (1 << (kFractionBits - 1)));
  const I16 low = splat(static_cast<int16_t>(range.low - range.signedOffset()));
  const auto eight = [&](const int8_t* a, const int8_t* b) __attribute__((always_inline)) {
    const I16 left = readA(a);
    const I16 right = readB(b);
    const auto four = [&](I16 pairs) __attribute__((always_inline)) {
      return (I32(wasm_i32x4_dot_i16x8(pairs, factors)) + offset) >> kFractionBits;
    };
    return max(I16(wasm_i16x8_narrow_i32x4(four(zip<0>(left, right)), four(zip<1>(left, right)))), low);
  };
  forEachStep<kGroup, int8_t, int8_t>(
      tile, [&](int8_t* out, const int8_t* a, const int8_t* b) __attribute__((always_inline)) {
        writer.write(out, eight(a, b), eight(a + kCodeLanes, b + kCodeLanes));
      });
}

template <class Code>
void dequantizeLoop(const Tile& tile) {
  const auto& terms = tile.with<CodeTerms>();
  const CodeReader<Code> read(terms.inputs[0]);
  const F32 factor = splat(terms.factors[0]);
  forEachStep<kCodeLanes, float, Code>(tile,
                                       [&](float* out, const Code* x, const Code*) __attribute__((always_inline)) {
                                         const I16 differences = read(x);
                                         store(out, toFloats(extended<0>(differences)) * factor);
                                         store(out + kLanes<float>, toFloats(extended<1>(differences)) * factor);
                                       });
}

template <class Code, bool kScales>
void quantizeLoop(const Tile& tile) {
  const auto& terms = tile.with<CodeTerms>();
  const CodeWriter<Code> writer(terms.output);
  const F32 factor = splat(kScales ? terms.factors[0] : 1.0F);
  const auto eight = [&](const float* x) __attribute__((always_inline)) {
    return writer.round(load(x) * factor, load(x + kLanes<float>) * factor);
  };
  forEachStep<kGroup, Code, float>(tile, [&](Code* out, const float* x, const float*) __attribute__((always_inline)) {
    writer.write(out, eight(x), eight(x + kCodeLanes));
  });
}

/// A swizzle gives 0 for an index past its 16 entries, so each part of the table answers for its own bytes alone.
void lookUpLoop(const Tile& tile) {
  const auto* const table = static_cast<const uint8_t*>(tile.context);
  U8 part = splat<uint8_t>(kLanes<uint8_t>);
  asm("" : "+r"(part));
  mapPointers<uint8_t, uint8_t, 1>(tile, [&](const uint8_t* x, const uint8_t*) __attribute__((always_inline)) {
    U8 indices = load(x);
    U8 entries{};
    TC_UNROLL for (size_t first = 0; first <= UINT8_MAX; first += kLanes<uint8_t>, indices -= part) {
      entries |= U8(wasm_i8x16_swizzle(load(table + first), indices));
    }
    return entries;
  });
}

}  // namespace

Value addCodes(Pipeline& pipeline, Value a, Value b, const CodeTerms& terms) {
  const auto fits = [](float factor) { return std::abs(factor) * (1 << kFractionBits) < INT16_MAX; };
  if (terms.output.isWide() || !std::ranges::all_of(terms.factors, fits))
    return applyBinary<Sum>(pipeline, a, b, terms);
  return pipeline.apply(addBytesLoop, terms.output.dtype, {a, b}, &terms);
}

Value multiplyCodes(Pipeline& pipeline, Value a, Value b, const CodeTerms& terms) {
  return applyBinary<Product>(pipeline, a, b, terms);
}

Value preluCodes(Pipeline& pipeline, Value x, Value slope, const CodeTerms& terms) {
  return applyBinary<Prelu>(pipeline, x, slope, terms);
}

Value rescaleCodes(Pipeline& pipeline, Value x, const CodeTerms& terms) {
  const bool fromCodes = x.dtype != DType::Float32;
  if (fromCodes) {
    x = pipeline.apply(terms.inputs[0].isWide() ? dequantizeLoop<int16_t> : dequantizeLoop<int8_t>, DType::Float32, {x},
                       &terms);
  }
  if (terms.output.dtype == DType::Float32) return x;
  const Loop loop = withCodeType(terms.output, [&]<class Code>(Code) -> Loop {
    return fromCodes ? quantizeLoop<Code, false> : quantizeLoop<Code, true>;
  });
  return pipeline.apply(loop, terms.output.dtype, {x}, &terms);
}

Value lookUpCodes(Pipeline& pipeline, Value x, const Tensor& table) {
  return pipeline.apply(lookUpLoop, table.dtype, {x}, table.data());
}

}  // namespace tensorcast
